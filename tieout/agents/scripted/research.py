"""Scripted researchers."""

from collections.abc import Callable

from tieout.agents.agent import Request
from tieout.evidence.records import ToolCall

SCRIPTS: dict[str, Callable[[Request], str | list[ToolCall]]] = {}
