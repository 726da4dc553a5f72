# Part of MemHooks: `memhooks install hermes` overwrites this file.
name: memhooks
description: Adds the memories of the files that a tool touched to its result.
provides_hooks: [transform_tool_result]
