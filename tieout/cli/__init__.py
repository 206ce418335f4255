"""One file a command. Each parses, calls and prints, and imports its work only when it runs."""
