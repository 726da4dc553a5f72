import sys

from memhooks.cli import main

sys.exit(main())
