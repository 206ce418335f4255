"""The round loop: observe, decide, execute, report."""
