"""Reference routes that follow a script. They are not models: they show that the instruments work."""
