"""One file per subcommand. Each has `configure(parser)`, `run(args)` and `EXAMPLES`."""
