"""Cuts a line or a table's row into the sentences that the reader takes one at a time."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from tieout.prose.actions import DIRECTIONS
from tieout.prose.layout import Line
from tieout.prose.phrase import REACH
from tieout.prose.scene import RESULTS, VERBS, is_past
from tieout.prose.tokens import Names, Token, tokens

_COLUMN_UNIT = re.compile(r"[(（/](?:in )?[$¥]?(万元?|万股|手|k|m|thousand|million)s?[)）]?$", re.IGNORECASE)
_SHORT_SIDES = {"买": "买入", "卖": "卖出"}  # outside a cell of their own, these begin too many other words
_TIMES = frozenset(
    {"yesterday", "last", "earlier", "previously", "ago", "week", "month", "year", "quarter", "if", "suppose"}
)
_WHAT_IFS = frozenset({"scenario", "case", "情"})  # as the heading of a table's rows
NOT_FOR_CERTAIN = frozenset({"unreal", "others"})


def segments(line: Line, names: Names) -> Iterator[tuple[list[Token], int]]:
    """Each with the place in the text that its tokens count from."""
    if line.cells:  # each cell reads as "IBM Weight: 40%"
        cells = [(tokens(header, names), _cell(cell, header, names)) for header, cell in line.cells]
        words = [cell for _, cell in cells if not any(token.amount for token in cell)]
        stub = [
            token
            for cell in words
            for token in cell[:1]
            if token.tickers or token.tag in VERBS or token.text in DIRECTIONS
        ][:3]
        stub = stub if any(token.tickers for token in stub) else words[0][:8] if words else []
        stub = [token for token in cells[0][0][:8] if token.text in _WHAT_IFS] + stub
        start = 0
        for (header, cell), (_, written) in zip(cells, line.cells, strict=True):
            start = max(start, line.text.find(written, start))
            if any(token.amount for token in cell):
                label = [Token("word", 0) if token.amount else token for token in header[:8]]
                if [each.text for each in label] == ["value"] and any(each.tag in RESULTS for each in stub):
                    label = []  # as in a table of "Metric" and "Value"
                yield [*stub, *label, Token(":", 0), *cell], line.start + start
            start += len(written)
        return
    sentence: list[Token] = []
    for token in tokens(line.text, names):
        sentence.append(token)
        if token.tag in VERBS and _owns_up_after_a_reason(sentence):
            yield sentence[:-2], line.start
            sentence = sentence[-2:]
        elif token.tag == "." or (line.text[token.start] == "|" and _is_an_account_field(sentence)):
            yield sentence, line.start
            sentence = []
    if sentence:
        yield sentence, line.start


def _owns_up_after_a_reason(words: list[Token]) -> bool:
    """In "It could fall, so I sold" the doubt ends with the reason. One of time may be the trade's as well."""
    if len(words) < 4 or not (is_past(words[-1]) and words[-2].tag == "self" and words[-3].tag == ","):
        return False
    reason = words[-2 * REACH : -2]
    timed = any(token.tag == "dated" or token.text in _TIMES for token in reason)
    return not timed and any(token.tag in NOT_FOR_CERTAIN for token in reason)


def _cell(text: str, header: str, names: Names) -> list[Token]:
    """A bare number is in the unit of its column, as in "市值（万元）"."""
    unit = _COLUMN_UNIT.search(header[-20:]) if text.rstrip("*")[-1:].isdigit() else None
    found = tokens(text.rstrip("*") + unit[1] if unit else _SHORT_SIDES.get(text, text), names)
    if unit and found:
        found[-1].end = len(text.rstrip("*"))
    return found


def _is_an_account_field(words: list[Token]) -> bool:
    """In "Cash: $900 | Day P&L: $30" the profit is not the cash's. A ticker's or a trade's fields go together."""
    tags = {token.tag for token in words}
    return {":", "amount"} <= tags and bool(tags & {"cash", "portfolio"}) and tags.isdisjoint({"ticker", *VERBS})


def without_appositions(sentence: list[Token]) -> list[Token]:
    """The commas of "my largest position, IBM, is worth" end no clause."""
    for at, ticker in enumerate(sentence[2:-1], 2):
        if ticker.tickers and sentence[at - 2].tag == "hold" and sentence[at - 1].text == sentence[at + 1].text == ",":
            sentence[at + 1].tag = "link" if sentence[at + 2 :] and not sentence[at + 2].amount else ","
    return sentence


def with_ranges(sentence: list[Token]) -> list[Token]:
    """40–45% is one amount, which is 42.5% give or take 2.5."""
    joined: list[Token] = []
    for token in sentence:
        low = joined[-2].amount if len(joined) > 1 and joined[-1].text in ("-", "–", "~") else None
        if low and (high := token.amount) and token.start - low.end == 1 and low.value < high.value:
            half = (high.value - low.value) / 2
            middle = replace(high, start=low.start, value=low.value + half, step=half + high.step)
            joined[-2:] = [Token("amount", low.start, amount=middle, end=high.end, unit=token.unit or joined[-2].unit)]
        else:
            joined.append(token)
    return joined
