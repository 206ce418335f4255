"""The one way to turn foreign JSON into ours: a JMESPath expression for each field.

Records are plain JSON values. JMESPath knows floats and not `Decimal`, so amounts become that after mapping.
"""

import json
import math
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError, JMESPathTypeError, ParseError
from jmespath.functions import Functions, signature

from tieout.base.errors import TieoutError
from tieout.base.settings import suggest


class MappingError(ValueError):
    """An expression could not be applied to one record."""


class _Functions(Functions):
    """What logs need beyond the standard functions. Null goes through them, as it does through a missing key."""

    @signature({"types": []}, {"types": []}, {"types": []})
    def _func_if(self, condition: Any, then: Any, otherwise: Any) -> Any:
        return otherwise if condition is False or condition in (None, "", [], {}) else then

    @signature({"types": ["string", "null"]})
    def _func_lower(self, text: str | None) -> str | None:
        return text and text.lower()

    @signature({"types": ["string", "null"]})
    def _func_upper(self, text: str | None) -> str | None:
        return text and text.upper()

    @signature({"types": ["number", "string", "null"]}, {"types": ["number", "string", "null"]})
    def _func_multiply(self, left: float | str | None, right: float | str | None) -> float | None:
        return None if left is None or right is None else float(_number(left) * _number(right))

    @signature({"types": ["number", "string", "null"]}, {"types": ["number", "string", "null"]})
    def _func_divide(self, left: float | str | None, right: float | str | None) -> float | None:
        return None if left is None or right is None or not _number(right) else float(_number(left) / _number(right))

    @signature({"types": ["string", "null"]})
    def _func_from_json(self, text: str | None) -> Any:
        return json.loads(text) if text and text.strip() else None

    @signature({"types": ["object", "null"]})
    def _func_entries(self, table: dict[str, Any] | None) -> list[dict[str, Any]] | None:
        return None if table is None else [{"key": key, "value": value} for key, value in table.items()]

    @signature({"types": ["array", "null"]}, {"types": ["expref"]}, {"types": ["expref"]})
    def _func_to_object(self, rows: list[Any] | None, key: Any, value: Any) -> dict[str, Any] | None:
        """A null value leaves its row out. Two values for one key are refused, since either could be meant."""
        if rows is None:
            return None
        table: dict[str, Any] = {}
        for row in rows:
            name, item = (each.visit(each.expression, row) for each in (key, value))
            if name is None:
                raise ValueError("a row has no key")
            if item is not None and table.setdefault(str(name), item) != item:
                raise ValueError(f"two rows have the key {str(name)[:40]}; sum_by() adds such rows up")
        return table

    @signature({"types": ["array", "null"]}, {"types": ["expref"]}, {"types": ["expref"]})
    def _func_sum_by(self, rows: list[Any] | None, key: Any, value: Any) -> dict[str, float] | None:
        if rows is None:
            return None
        totals: dict[str, Decimal] = {}
        for row in rows:
            name, item = (each.visit(each.expression, row) for each in (key, value))
            if name is None or item is None:
                raise ValueError(f"a row has no {'key' if name is None else 'amount'}")
            totals[str(name)] = totals.get(str(name), Decimal(0)) + _number(item)
        return {name: float(total) for name, total in totals.items()}


def _number(value: object) -> Decimal:
    try:
        if math.isfinite(number := Decimal(str(value))):
            return number
    except ArithmeticError:
        pass
    raise ValueError(f"{str(value)[:40]!r} is not a number")


_OPTIONS = jmespath.Options(custom_functions=_Functions())


class Expression:
    def __init__(self, text: str, asked_at: str) -> None:
        self.text = " ".join(text.split())
        try:
            self._parsed = jmespath.compile(text)
        except (JMESPathError, RecursionError) as error:
            place = f" at character {error.lex_position + 1}" if isinstance(error, ParseError) else ""
            hint = "text goes in 'single quotes', a number in `backticks`, and a key with spaces in \"double quotes\""
            raise TieoutError(f"{asked_at}: {self} is not JMESPath{place}; {hint}") from None
        nodes = list(_nodes(self._parsed.parsed))
        for name in (node["value"] for node in nodes if node["type"] == "function_expression"):
            if name not in _Functions.FUNCTION_TABLE:
                raise TieoutError(f"{asked_at}: there is no {name}(); {suggest(name, _Functions.FUNCTION_TABLE)}")
        self.keys = frozenset(node["value"] for node in nodes if node["type"] == "field")  # read at any depth
        flattened = (node["children"][0] for node in nodes if node["type"] == "flatten")
        self._lists = [node["value"] for node in flattened if node["type"] == "field"]

    def __str__(self) -> str:
        return f"`{self.text[:80]}{'...' * (len(self.text) > 80)}`"

    def __call__(self, record: object) -> Any:
        try:
            found = self._parsed.search(record, _OPTIONS)
        except JMESPathTypeError as error:
            given, wanted = json.dumps(error.current_value, default=str)[:40], " or ".join(error.expected_types)
            raise MappingError(f"{self} failed: {error.function_name}() takes {wanted}, and got {given}") from None
        except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
            raise MappingError(f"{self} failed: {error}") from None
        # JMESPath makes null of `fills[]` where `fills` is one object, which would drop that fill in silence.
        fields = record if found in (None, []) and isinstance(record, dict) else {}
        for key in self._lists:
            if fields.get(key) and isinstance(fields[key], dict):
                raise MappingError(f"{self} takes `{key}` for a list, and it is an object; use to_array({key})")
        return found


def _nodes(root: Any) -> Iterator[dict[str, Any]]:
    pending = [root]
    while pending:
        if isinstance(node := pending.pop(), dict):
            yield node
            pending += node["children"]


class FieldMap:
    """Fields by name, which nest either as mappings or with dots. Text is an expression, and other values constants."""

    def __init__(self, fields: Mapping[str, object], asked_at: str) -> None:
        self.expressions = {
            name: Expression(value if isinstance(value, str) else f"`{json.dumps(value)}`", f"{asked_at}.{name}")
            for name, value in _flat(fields)
        }
        for name in self.expressions:
            if inner := next((other for other in self.expressions if other.startswith(f"{name}.")), None):
                raise TieoutError(f"{asked_at}: both `{name}` and `{inner}` are mapped; keep one")

    def __call__(self, record: object) -> dict[str, Any]:
        """The fields that the record gives. One whose expression yields null is left out."""
        fields: dict[str, Any] = {}
        for name, expression in self.expressions.items():
            try:
                value = expression(record)
            except MappingError as error:
                raise MappingError(f"{name}: {error}") from None
            if value is not None:
                *outer, last = name.split(".")
                place = fields
                for part in outer:
                    place = place.setdefault(part, {})
                place[last] = value
        return fields

    def absent(self, fields: Mapping[str, Any]) -> list[str]:
        """The names whose expressions yielded nothing, given what this map made of a record."""
        return [name for name in self.expressions if not _holds(fields, name.split("."))]


def _flat(fields: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in fields.items():
        if isinstance(value, dict) and value:
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _holds(fields: Mapping[str, Any], path: list[str]) -> bool:
    return not path or (path[0] in fields and _holds(fields[path[0]], path[1:]))
