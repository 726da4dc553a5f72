"""The pipeline that every caller runs: `plan`, `ask`, `select` (with its `gate`) and `render`."""
