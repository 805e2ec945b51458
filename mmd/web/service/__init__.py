"""The HTTP service behind `mmd serve`. Its modules, but for `settings`, need the `web` extra."""
