# Part of MemHooks: `memhooks install hermes` updates this file, unless you edit it.
name: memhooks
description: Adds the memories of the files that a tool touched to its result.
provides_hooks: [transform_tool_result]
