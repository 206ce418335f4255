"""The shipped configuration. A study's own configs/ folder takes precedence, file by file."""
