"""Decisions, the ledger, and what the agent reported of them."""
