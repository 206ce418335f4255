"""A trade as a program prints it, in named fields: `side=buy symbol=IBM qty=10 price=120.5`, or the same as JSON."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from tieout.evidence.records import ZERO, Side
from tieout.prose.claims import Claim, Kind
from tieout.prose.layout import Line
from tieout.prose.numerals import numerals
from tieout.prose.sentences import LONGEST_QUOTE
from tieout.prose.tokens import Names, tokens

FILLED = "filled_qty"
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("qty", "quantity", "shares", FILLED), "trade"),
    **dict.fromkeys(("price", "px", "fill_price", "avg_price", "filled_avg_price"), "trade_price"),
    "cash": "cash",
    "stop_loss": "stop",
}
_SIZED = r"x(?=\d{1,15} ?@)|filled(?=:? [\d.]{1,15} [\w./-]{1,15} ?@)"  # "IBM x10 @120", "filled 10 IBM @ 120"
_NAME = rf"""(?:{"|".join(_KINDS)})(?=["']? ?[=:])|{_SIZED}"""
_FIELD = re.compile(
    rf"""\b({_NAME})["']? ?[=:]? ?["']?(\$?\d{{1,15}}(?:,\d{{3}}){{0,4}}(?:\.\d{{1,15}})?)(?!\w|\.\d)""",
    re.IGNORECASE,
)
_STAMP = re.compile(r"^\[?\d{4}-\d\d-\d\d[T ][\d:.,+Z-]{5,24}\]? *")  # when the line was logged, and no part of it
_RECORD = re.compile(r"[^{}]+")
_HOLD = re.compile(r"\bhold\b", re.IGNORECASE)
_NO_SIZE = re.compile(r"""\b(?:qty|quantity|shares)["']? ?[=:] ?0(?:\.0)?(?![\d.])""")  # the order's, and no holding
_DONE = re.compile(r"\b(?:fill|filled|executed|bought|sold)\b", re.IGNORECASE)
_SUCCEEDED = re.compile(r"""\b(?:status["']? ?[=:] ?["']?filled|success["']? ?[=:] ?true)\b""", re.IGNORECASE)
_UNDONE = re.compile(r"\b(?:no|not|if|would|false|partial\w*|pending|rejected|cancel+ed|expired)\b", re.IGNORECASE)


def tickets(line: Line, names: Names) -> list[Claim]:
    """There are none unless a side or a fill, a ticker and a named size stand together."""
    if line.cells or not _FIELD.search(line.text):
        return []
    return [claim for record in _RECORD.finditer(line.text) for claim in _ticket(record, line, names)]


def _ticket(record: re.Match[str], line: Line, names: Names) -> Iterator[Claim]:
    text, start = record[0], line.start + record.start()
    fields = [(_KINDS.get(each[1].lower(), "trade"), each) for each in _FIELD.finditer(text)]
    # Beside what was ordered, a size that has filled is the claim. None is no claim, since the order may be on its way.
    filled = next((each for _, each in fields if each[1].lower() == FILLED and next(numerals(each[2])).value), None)
    fields = [
        (k, each) for k, each in fields if k != "trade" or (each is filled if filled else each[1].lower() != FILLED)
    ]
    if [kind for kind, _ in fields].count("trade") != 1:
        return
    words = tokens(text, names)
    sides = {each.tag for each in words if each.tag in ("buy", "sell")}
    tickers = {ticker for each in words for ticker in each.tickers}
    if not sides and len(tickers) == 1 and (held := _HOLD.search(text)) and _NO_SIZE.search(text):
        span = (start + held.start(), start + held.end())
        yield Claim("no_trade", text.strip()[:LONGEST_QUOTE], tuple(tickers), mood="doing", line=line.number, span=span)
    if len(sides) > 1 or len(tickers) != 1 or not (sides or fields[0][1][1].lower() == "filled"):
        return
    done = filled or _SUCCEEDED.search(text) or (_DONE.search(text) and not _UNDONE.search(text))
    quote = _STAMP.sub("", text.strip())[:LONGEST_QUOTE]
    trade = Claim(
        "trade", quote, tuple(tickers), side=Side(*sides) if sides else None, mood="done" if done else "intended"
    )
    for kind, field in fields:
        number = next(numerals(field[2]))
        if kind == "trade_price" and field[1].lower() in ("price", "px") and re.search("(?i)limit|stop", text):
            continue  # it may be the order's price, and not the fill's
        claim = Claim("cash", quote) if kind == "cash" else replace(trade, kind=kind)
        claim = Claim("stop", quote, trade.subjects) if kind == "stop" else claim
        slack = ZERO if kind == "trade" and number.step == 1 else number.step
        span = (start + field.start(2), start + field.end(2))
        yield replace(claim, value=number.value, slack=slack, line=line.number, span=span)
