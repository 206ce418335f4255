"""A matrix of episodes: its parameters, its store and the steps that record it."""
