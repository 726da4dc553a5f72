- id: memhooks-validate
  name: memhooks validate
  description: Check MEMHOOKS.md files for bad syntax, secrets, weak cues and dead anchors.
  entry: memhooks validate
  language: python
  files: (^|/)MEMHOOKS\.md$
  require_serial: true
  verbose: true # warnings pass, and would otherwise be hidden
- id: memhooks-check
  name: memhooks check
  description: Stop a commit that repeats a reverted change or undoes a fix.
  entry: memhooks check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
- id: memhooks-check-message
  name: memhooks check
  description: The same once the message is written, so that its `Repeats:` trailer counts.
  entry: memhooks check --staged --message
  language: python
  always_run: true
  stages: [commit-msg]
