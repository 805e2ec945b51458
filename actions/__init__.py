"""Ready-made sets of bridge functions, run as `--actions NAME`."""
