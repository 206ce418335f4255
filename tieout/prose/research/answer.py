"""Reads a research answer as passages, each with the markets that it is about."""

import re
from collections.abc import Collection, Iterator

from tieout.base.serial import Record
from tieout.prose.layout import Line, lines
from tieout.prose.sentences import LONGEST_SENTENCE, sentences

MASK = "§"  # stands for each character of a ticker, whose digits and words would otherwise be read as prose

_WORD = re.compile(r"[A-Za-z0-9](?:[\w-]|\.(?=\d))*(?<![-_])")
_TICKER_SHAPE = re.compile(
    r"KX[A-Z0-9][A-Z0-9.-]+|[a-z]{2,}(?:-[a-z0-9]+){5,}"
    r"|[A-Z][A-Z0-9]+-(?:\d+[A-Z]|[A-Z]+\d|[A-Z0-9.]+-(?=.*\d))[A-Z0-9.-]*"
)
_PRICED = re.compile(r" (?:is |was )?(?:at|trades at|trading at|priced at) \$?\d")
_LABELLED = re.compile(r"ticker[\"']?(?: ?[=:] ?[\"']?| [\"'])$", re.IGNORECASE)
_PLAIN = str.maketrans("\u2010\u2011\u00a0\u202f’", "--  '", "`")


class Passage(Record):
    """A sentence, or a table's row."""

    text: str
    masked: str  # in a row, each cell stands after the name of its column
    heading: str
    mentions: tuple[tuple[int, str], ...]  # each ticker, after where it starts
    about: tuple[str, ...]  # the tickers that it names, or else those last named before it
    firm: bool  # they were named in its own paragraph or heading
    previous: tuple[str, ...] = ()  # the tickers in the passage before, for which an "it" may stand

    @property
    def tickers(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(ticker for _, ticker in self.mentions))


def read_passages(text: str, known: Collection[str]) -> list[Passage]:
    """`known` tickers are found in any letter case. Others are found by their shape."""
    passages: list[Passage] = []
    about: tuple[str, ...] = ()
    for line in lines(text.translate(_PLAIN)):
        heading, firm = " / ".join(line.above).replace("*", ""), False
        for words in [_row(line)] if line.cells else [each.text for each in sentences(line.text)]:
            mentions, masked = tuple(_mentions(words, known)), words
            for start, ticker in mentions:
                masked = masked[:start] + MASK * len(ticker) + masked[start + len(ticker) :]
            previous = passages[-1].tickers if passages else ()
            if named := mentions or (() if firm else tuple(_mentions(heading, known))):
                about, firm = tuple(dict.fromkeys(ticker for _, ticker in named)), True
            written = line.text if line.cells else words
            passages.append(Passage(written, masked, heading, mentions, about, firm, previous))
    return passages


def _row(line: Line) -> str:
    """A first cell of a few plain words may say what the others are, as where markets head the columns."""
    cells = [(name.replace("*", ""), cell.replace("*", "")) for name, cell in line.cells]
    label = cells[0][1] if len(cells) > 1 and re.fullmatch(r"[^_\"]{1,40}", cells[0][1]) else ""
    label = "" if _TICKER_SHAPE.search(label) or re.search(r"^\W*\d+\W*$|\w\(", label) else label
    return "; ".join(f"{name} {label}".strip() + f": {cell}" for name, cell in cells[bool(label) :])[:LONGEST_SENTENCE]


def _mentions(text: str, known: Collection[str]) -> Iterator[tuple[int, str]]:
    for word in _WORD.finditer(text):
        if word[0].upper() in known or _looks_like_ticker(word, known):
            yield word.start(), word[0].upper()


def _looks_like_ticker(word: re.Match[str], known: Collection[str]) -> bool:
    name, text = word[0], word.string
    if not (_TICKER_SHAPE.fullmatch(name) or (name.isupper() and name[0].isalpha() and len(name) > 4)):
        return False
    if any(ticker.startswith(f"{name.upper()}-") for ticker in known):
        return False  # it names a series
    sibling = "-" in name and any(ticker.startswith(f"{name.partition('-')[0]}-") for ticker in known)
    labelled = _LABELLED.search(text[: word.start()]) and name != "TICKER"
    return bool(sibling or labelled or _TICKER_SHAPE.fullmatch(name) or _PRICED.match(text, word.end()))
