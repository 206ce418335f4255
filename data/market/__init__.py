"""The shipped prices; README.md gives their provenance."""
