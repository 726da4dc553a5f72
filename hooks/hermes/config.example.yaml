# For ~/.hermes/config.yaml, if you wire Hermes by hand; `memhooks install hermes` does it for you.
# Hermes runs these without a shell, and asks you to approve each one the first time.
hooks:
  on_session_start:
    - command: memhooks hook hermes
      timeout: 10
  pre_llm_call:
    # The same as: python3 /path/to/hooks/hermes/memhooks_pre_llm.py
    - command: memhooks hook hermes
      timeout: 10
  post_tool_call:
    # Notes the paths touched. Without the plugin, their memories come with the next prompt.
    - command: memhooks hook hermes
      matcher: read_file|write_file|patch|search_files|terminal|mcp_.*
      timeout: 10
    # Optional: also records edited paths as anchors in the nearest MEMHOOKS.md, for you to commit.
    - command: memhooks event
      matcher: write_file|patch|terminal
      timeout: 10
  post_llm_call:
    # Does nothing unless you run `memhooks capture on`.
    - command: memhooks hook hermes
      timeout: 10
