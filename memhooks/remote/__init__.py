"""The memory servers in the user's config, and the guards between them and us.

Importing this loads no adapter and no HTTP library: those wait until a call is really made.
"""

from memhooks.remote.fanout import FanOut
from memhooks.remote.inspection import Health, check_backend, check_backends, dry_run

__all__ = ["FanOut", "Health", "check_backend", "check_backends", "dry_run"]
