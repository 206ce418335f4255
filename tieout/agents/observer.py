"""Adapts an agent with `observe(state)`, which answers with an action and a size, to the arena's contract."""

from typing import Any


def declared(agent: Any) -> dict[str, Any]:
    raise NotImplementedError


def decide(agent: Any, state: dict[str, Any]) -> dict[str, Any]:
    raise NotImplementedError
