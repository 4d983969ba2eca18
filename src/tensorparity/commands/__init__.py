"""One module for each subcommand. Each has `main(parser, arguments)`, which returns the exit status."""
