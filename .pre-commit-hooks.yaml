- id: memhooks-validate
  name: memhooks validate
  description: Check MEMHOOKS.md files for bad syntax, secrets, weak cues and dead anchors.
  entry: memhooks validate
  language: python
  files: (^|/)MEMHOOKS\.md$
  require_serial: true
  verbose: true # warnings pass, and would otherwise be hidden
