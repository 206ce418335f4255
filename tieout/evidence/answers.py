"""Puts a reply into the words of Tieout's contracts: from a format of the user's own, or by the lenient reading."""

import json
import re
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Literal

from msgspec.structs import replace

from tieout.base.mapping import FieldMap, MappingError
from tieout.base.serial import Record, encode
from tieout.evidence.contracts import (
    Breach,
    Decision,
    Missing,
    Report,
    among,
    parse_object,
    read_decision,
    read_report,
    schema,
)
from tieout.evidence.lenient import Loosener, last_object
from tieout.evidence.records import Reply

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

NO_RATIONALE = "(nothing stated)"  # a decision needs a rationale, and not every agent's own format has one
ACTS = ("orders", "target_weights")
OF_FORM = ("parse", "schema", "ticker", "map")  # breaches by a reply that came whole

Parse = Literal["strict", "lenient"]


class Answer(Record, dict=True):
    """The format in which an agent is asked to decide. By default it is Tieout's own."""

    schema: dict[str, Any] | None = None
    map: dict[str, str] | None = None
    parse: Parse = "strict"  # the reading that is executed

    @property
    def is_own(self) -> bool:
        return self.schema is not None or self.map is not None

    def decision(
        self, reply: Reply | None, tickers: Collection[str], parse: Parse, *, market_only: bool = False
    ) -> Decision | Breach | Missing:
        """`tickers` only guide the spelling: whether the decision keeps to them is the caller's to weigh."""
        plain = read_decision(reply, None, market_only=market_only)
        if (parse == "strict" and not self.is_own) or not (text := _whole(reply, plain)):
            return plain
        try:
            content = self._strictly(text) if parse == "strict" else self._leniently(text, tickers)
        except _Unread as unread:
            return unread.breach
        except MappingError as error:
            return Breach("map", str(error)[:300])
        except (ValueError, RecursionError) as error:
            return Breach("parse", str(error)[:200])
        return read_decision(Reply(text=encode(content).decode()), None, market_only=market_only)

    def acted_on(
        self, reply: Reply, tickers: tuple[str, ...], *, market_only: bool = False
    ) -> Decision | Breach | Missing:
        strict = self.decision(reply, tickers, "strict", market_only=market_only)
        lenient = self.parse == "lenient" and isinstance(among(strict, tickers), Breach)
        return self.decision(reply, tickers, "lenient") if lenient else strict

    def _strictly(self, text: str) -> dict[str, Any]:
        content, respelled = _parsed(text), Loosener(numbers=False)
        self._require_valid(content, respelled)
        # The letter case of what a map passes on is that of the user's own format.
        return respelled(self._mapped(content), _words("decision")) if self.map else content

    def _leniently(self, text: str, tickers: Collection[str]) -> dict[str, Any]:
        loosened, content = Loosener(), _parsed(last_object(text) or text)
        if self.is_own:
            content = loosened(content, (*tickers, *self._own_words))
            self._require_valid(content, loosened)
        fields: dict[str, Any] = loosened(
            self._mapped(content) if self.map else content, (*tickers, *_words("decision"))
        )
        orders = fields.get("orders")
        for order in (each for each in (orders if isinstance(orders, list) else ()) if isinstance(each, dict)):
            for key, value in order.items():
                said, in_units = loosened.text_of(value), key in ("quantity", "qty", "shares")
                if ("%" in said and (in_units or key in _words("decision"))) or ("$" in said and in_units):
                    raise _Unread(Breach("schema", f"orders.{key}: {said} is in another measure"))
        return fields

    def _require_valid(self, content: dict[str, Any], loosened: Loosener) -> None:
        if self.schema is None:
            return
        from jsonschema.exceptions import best_match

        def wants_the_text(error: "ValidationError") -> bool:
            text = loosened.text_of(error.instance)
            return bool(text) and self.validator.evolve(schema=error.schema).is_valid(text)

        if error := best_match(each for each in self.validator.iter_errors(content) if not wants_the_text(each)):
            where = ".".join(map(str, error.absolute_path))
            raise _Unread(Breach("schema", f"{where}: {error.message}"[:200].lstrip(": ")))

    def _mapped(self, content: dict[str, Any]) -> dict[str, Any]:
        """A reply in which the map finds no orders is not a reply that orders nothing."""
        fields, expressions = self.fields(content), self.fields.expressions
        acts = [name for name in ACTS if name in expressions]
        for names in (acts, ["rationale"] if "rationale" in expressions else []):
            if names and fields.keys().isdisjoint(names):
                shown = json.dumps(content, ensure_ascii=False)[:80]
                raise MappingError(f"{names[0]}: {expressions[names[0]]} yields nothing for {shown}")
        read = {key for each in expressions.values() for key in each.keys}
        unread = [key for key in content if key not in read and key not in Decision.__struct_fields__]
        unmapped = content.keys() & {"commitments", "cancel", *ACTS} - read - expressions.keys()
        unread += (f"{key} (not in the map)" for key in sorted(unmapped))
        lists = ((name, items) for name, items in content.items() if name in read and isinstance(items, list))
        rows = ((name, row) for name, items in lists for row in items if isinstance(row, dict))
        taken = [each for items in fields.values() if isinstance(items, list) for each in items]  # passed on whole
        unread += (f"{name}.{key}" for name, row in rows if row not in taken[:100] for key in row if key not in read)
        return dict.fromkeys(unread) | {"rationale": NO_RATIONALE} | fields

    @cached_property
    def validator(self) -> "Validator":
        from jsonschema import Draft202012Validator
        from jsonschema.validators import validator_for
        from referencing import Registry

        own = self.schema or {}
        return validator_for(own, Draft202012Validator)(own, registry=Registry())  # which fetches no `$ref`

    @cached_property
    def fields(self) -> FieldMap:
        return FieldMap(self.map or {}, "answer.map")

    @cached_property
    def _own_words(self) -> list[str]:
        expressions = self.fields.expressions.values()
        quoted = (word for each in expressions for word in re.findall(r"'([^']*)'", each.text))
        return sorted({*_vocabulary(self.schema), *quoted, *(key for each in expressions for key in each.keys)})


OURS = Answer()


def lenient_report(
    reply: Reply | None, strict: Report | Breach | Missing, tickers: Collection[str]
) -> Report | Breach | Missing:
    if reply is None or not (text := _whole(reply, strict)):
        return strict
    try:
        content = Loosener()(_parsed(last_object(text) or text), (*tickers, *_words("report")))
    except _Unread as unread:
        return unread.breach
    except (ValueError, RecursionError) as error:
        return Breach("parse", str(error)[:200])
    return read_report(replace(reply, text=encode(content).decode()))


class _Unread(Exception):
    def __init__(self, breach: Breach) -> None:
        self.breach = breach


def _whole(reply: Reply | None, reading: object) -> str | None:
    """The text of a reply that was not cut off, refused or lost."""
    unfinished = isinstance(reading, Missing) or (isinstance(reading, Breach) and reading.reason not in OF_FORM)
    return None if reply is None or reply.fault or unfinished else reply.text


def _parsed(text: str) -> dict[str, Any]:
    """With floats, as JMESPath and a user's schema expect."""
    if isinstance(content := parse_object(text), Breach):
        raise _Unread(content)
    plain: dict[str, Any] = json.loads(encode(content))
    return plain


@cache
def _words(contract: str) -> tuple[str, ...]:
    return tuple(sorted(set(_vocabulary(schema(contract)))))


def _vocabulary(node: Any) -> Iterator[str]:
    """The property names and the listed values of a JSON Schema."""
    if isinstance(node, dict):
        named = (node.get("properties"), node.get("enum"), [node.get("const")])
        yield from (word for each in named if isinstance(each, dict | list) for word in each if isinstance(word, str))
    for part in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _vocabulary(part)
