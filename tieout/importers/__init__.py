"""One file a format. Each yields `Round`s that carry their source file and line."""
