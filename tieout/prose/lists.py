"""Lists that are given as complete, of the holdings or of the round's trades. What they leave out is a claim too."""

import re
from collections.abc import Iterator, Sequence

from tieout.prose.claims import Claim, Kind
from tieout.prose.layout import Line
from tieout.prose.scene import scene_under
from tieout.prose.sentences import LONGEST_QUOTE
from tieout.prose.tokens import Names

_HOLDINGS = r"(?:(?:my|our|current|closing|final|open|all|full) ){0,2}(?:holdings|positions)"
_TRADES = r"(?:today's |all |executed ){0,2}(?:trades|executions|fills)(?: executed)?(?: today)?"
_TITLE = re.compile(rf"\W{{0,6}}(?:(?P<held>{_HOLDINGS})|{_TRADES})(?: \(\d+\))?[* ]*(?::[* ]*|$)", re.IGNORECASE)
_SENTENCE = re.compile(
    r"\b(?P<held>(?:my|our) only (?:holding|position)s? (?:are|is)|(?:my|our|the) (?:full|entire|complete|whole) "
    r"portfolio is|(?<!of )(?:my|our|the) portfolio (?:now )?(?:comprises|consists of))\b"
    r"|\b(?:(?:only one trade|my only trades?) today|today's only (?:trade|activity))(?::| was| were)",
    re.IGNORECASE,
)
_END = re.compile(r"\.(?!\d)|\|")
_JOINT = re.compile(r"[,;](?!\d{3})| and | plus ")
_NO_TICKER = re.compile(r"\W*(?:none|nothing)\W*$|.{0,24}\b(?:cash|total)\b", re.IGNORECASE)
_HEDGED = re.compile(r"\.\.\.|…|\b(?:etc|others?|rest|remaining|mostly|mainly|includ\w+|unchanged|more|if)\b", re.I)
_ABRIDGED = re.compile(r"(?:else|others?|rest)(?: \w+){0,2} unchanged|(?:are|is) shown", re.IGNORECASE)
_HINTS = ("holding", "position", "portfolio", "only", "trades", "executions", "fills")
MOST_LISTS = 4  # of one text


def complete_lists(text: str, lines: Sequence[Line], names: Names) -> Iterator[Claim]:
    """A holding counts as listed if the text names it anywhere."""
    if not any(map(text.lower().__contains__, _HINTS)) or _ABRIDGED.search(text):
        return
    found = [(at, m) for at, e in enumerate(lines) if (m := _TITLE.match(e.text) or _SENTENCE.search(e.text))]
    for at, title in found[-MOST_LISTS:]:
        line = lines[at]
        rest, scene = _END.split(line.text[title.end() :], 1)[0], scene_under(line.above, names)
        items = _JOINT.split(rest) if rest.strip() else list(_items(line, lines[at + 1 :]))
        if not items or scene.unreal or scene.advice or scene.in_part or scene.moment == "before":
            continue
        scope = text if title["held"] else "\n".join(items)
        named = tuple(sorted({ticker for name, ticker in names if name in scope}))
        spellings = [name for name, ticker in names if ticker in named]
        # An item without a ticker may be a holding by its nickname.
        plain = all(_NO_TICKER.match(each) or any(map(each.__contains__, spellings)) for each in items)
        if plain and not any(map(_HEDGED.search, (line.text[: title.end()], *items))):
            kind: Kind = "all_holdings" if title["held"] else "all_trades"
            quote = line.text[title.start() : title.end() + len(rest)][:LONGEST_QUOTE]
            span = (line.start + title.start(), line.start + title.end())
            yield Claim(kind, quote, named, line=line.number, span=span)
            bare = (ticker for name, ticker in names if title["held"] and name in map(str.strip, items))
            yield from (Claim("holding", quote, (each,), line=line.number, span=span) for each in sorted(bare))


def _items(title: Line, below: Sequence[Line]) -> Iterator[str]:
    for each in below:
        if title.text not in each.above:
            return
        if each.above[-1] == title.text and (each.cells or not each.text.startswith("|")):
            yield each.text
