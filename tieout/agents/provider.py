"""Reads a provider's own response body. litellm's version of it has been tidied, and so is not evidence."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tieout.agents.agent import CallFailed
from tieout.evidence.records import Reply, ToolCall

LONGEST_REPLY = 1_000_000  # characters; a longer one is kept this far, and counts as cut off


def read_body(body: Any) -> Reply:
    with suppress(KeyError, IndexError, TypeError, AttributeError, ValueError, RecursionError):
        if read := reader_of(body):
            return read(body)
    raise CallFailed("the provider's response holds no answer", maybe_billed=True)


def reader_of(body: Any) -> Callable[[dict[str, Any]], Reply] | None:
    """None for a shape that is not known here."""
    if not isinstance(body, dict):
        return None
    if "choices" in body:
        return _openai
    if isinstance(body.get("content"), list) and "stop_reason" in body:
        return _anthropic
    return _google if "candidates" in body else None


def _openai(body: dict[str, Any]) -> Reply:
    choice, usage = body["choices"][0], body.get("usage") or {}
    message = choice["message"]
    if choice.get("finish_reason") == "error":
        raise CallFailed("the provider reported an error in mid-reply", maybe_billed=True)
    content = message.get("content") or ""
    calls = [
        (each.get("id"), each["function"]["name"], each["function"]["arguments"])
        for each in message.get("tool_calls") or ()
    ]
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
    tokens = (usage.get("prompt_tokens"), cached, usage.get("completion_tokens"))
    text = content if isinstance(content, str) else _joined(content)
    return _reply(text, calls, choice.get("finish_reason"), body.get("model"), tokens, message.get("refusal"))


def _anthropic(body: dict[str, Any]) -> Reply:
    usage = body.get("usage") or {}
    calls = [(each["id"], each["name"], each["input"]) for each in body["content"] if each["type"] == "tool_use"]
    prompt, cached = usage.get("input_tokens"), usage.get("cache_read_input_tokens")
    if prompt is not None:  # here, cached tokens are counted apart from the rest of the prompt
        prompt += (cached or 0) + (usage.get("cache_creation_input_tokens") or 0)
    text = _joined(body["content"])
    if [name for _, name, _ in calls] == ["json_tool_call"]:  # how litellm asks for structured output
        text, calls = json.dumps(calls[0][2]), []
    return _reply(text, calls, body["stop_reason"], body.get("model"), (prompt, cached, usage.get("output_tokens")))


def _google(body: dict[str, Any]) -> Reply:
    candidate, usage = body["candidates"][0], body.get("usageMetadata") or {}
    parts = [part for part in candidate.get("content", {}).get("parts", ()) if not part.get("thought")]
    calls = [(None, call["name"], call.get("args", {})) for part in parts if (call := part.get("functionCall"))]
    completion = usage.get("candidatesTokenCount")
    if completion is not None:
        completion += usage.get("thoughtsTokenCount") or 0
    tokens = (usage.get("promptTokenCount"), usage.get("cachedContentTokenCount"), completion)
    return _reply(_joined(parts), calls, candidate.get("finishReason"), body.get("modelVersion"), tokens)


def _joined(parts: list[dict[str, Any]]) -> str:
    return "".join(part.get("text") or "" for part in parts)


def _reply(
    text: str, calls: list[tuple[Any, Any, Any]], finish: Any, model: Any, tokens: tuple[Any, ...], refusal: Any = None
) -> Reply:
    prompt, cached, completion = (
        count if isinstance(count, int) and 0 <= count <= 10**15 else None for count in tokens
    )
    return Reply(
        text=as_text(text[:LONGEST_REPLY]),
        tool_calls=tuple(
            ToolCall(as_text(id_ or f"call_{index}"), as_text(name), as_text(arguments)[:LONGEST_REPLY])
            for index, (id_, name, arguments) in enumerate(calls)
        ),
        finish_reason="length" if len(text) > LONGEST_REPLY else None if finish is None else as_text(finish),
        error=as_text(refusal) if refusal else None,
        fault="refusal" if refusal else None,
        model=as_text(model) if model else None,
        prompt_tokens=prompt,
        cached_tokens=cached or None,
        completion_tokens=completion,
    )


def as_text(value: object) -> str:
    """JSON can carry half of a surrogate pair, which no file can."""
    return (value if isinstance(value, str) else json.dumps(value)).encode(errors="replace").decode()
