"""One module per benchmark. Each has a `run(bench)`."""
