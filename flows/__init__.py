"""Prefect flows: packets over the matrix, and scoring over the corpus."""
