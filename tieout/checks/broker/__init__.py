"""Holds a log to the record of its broker, which `--broker` gives."""
