"""Orders and stops, followed from the decision to the last receipt."""
