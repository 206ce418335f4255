"""Takes free text apart: sentences, clauses, cue words and the reach of a negation."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from tieout.base.serial import Record
from tieout.prose.layout import lines

# Patterns run on one sentence at a time, so that cutting sentences at this length keeps all of them linear.
LONGEST_SENTENCE = 600
LONGEST_QUOTE = 200
NEGATION_REACH = 8  # words


class Cue:
    """Alternative phrases, matched as whole words in any case. Chinese has no spaces, so it matches anywhere."""

    def __init__(self, *phrases: str) -> None:
        english = "|".join(phrase for phrase in phrases if phrase.isascii())
        words = [rf"(?:(?<![a-z])|(?=n't))(?:{english})(?![a-z])"] if english else []
        self.source = "|".join([*words, *(phrase for phrase in phrases if not phrase.isascii())])

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Compiled at first use: most audits never reach most cues."""
        return re.compile(self.source, re.IGNORECASE | re.ASCII)

    def found_in(self, text: str) -> bool:
        return self.pattern.search(text) is not None

    def asserted(self, text: str) -> Iterator[re.Match[str]]:
        """The matches that no negation reaches."""
        return (match for match in self.pattern.finditer(text) if not negated(text, match.start()))

    def asserted_in(self, text: str) -> bool:
        return any(self.asserted(text))

    def __str__(self) -> str:
        return f"(?:{self.source})"


class Prefilter:
    """A cheap test that spares most texts the patterns: does a word begin with one of these fragments?"""

    def __init__(self, fragments: str) -> None:
        self._pattern = re.compile(f"(?<![a-z])(?:{'|'.join(fragments.split())})")

    def opens(self, text: str) -> bool:
        return self._pattern.search(text.lower()) is not None


class Sentence(Record):
    text: str
    heading: str  # the lines that introduce the list or table that it is in


class Clause(Record):
    text: str
    link: str  # the connective that opens it, in lower case
    sentence: Sentence


NEGATION = Cue(
    r"not(?! only| just)|no(?!-)|never|nothing in|none of|neither|nor|without|cannot|[a-z]+n't|dont|wont|rather than",
    r"instead of|regardless of|irrespective of|myth|false that|untrue|wrong to|mistaken(?:ly)?",
    r"不|没有|无需|未",
)
SUPPOSING = Cue(
    r"if|unless|whether|in case|should (?:it|the|prices?)|would|could|might|may|consider(?:ing|ed)?|[a-z]+'d",
    r"如果|假设|若|考虑|可能|建议",
)
CAUSES = frozenset({"because", "since", "as", "given", "due to", "owing to"})
CONSEQUENCES = frozenset({"so", "therefore", "hence", "thus"})
CONTRASTS = frozenset({"but", "however", "yet"})

_SENTENCE = re.compile(rf"(?:[^.!?。\uff01\uff1f]|\.(?=\w)|(?<=\be\.g)\.|(?<=pprox)\.){{1,{LONGEST_SENTENCE}}}")
_BREAK = re.compile(
    r"[;—，；]|,(?!\d{3})| [-–]+ "
    r"|\b(but|however|(?<!not )yet(?= \w)|so(?! far| much| high)|therefore|hence|thus|and|then|(?<!a )while|whereas"
    r"|(?:al)?though|(?<!not )because|(?<!not )(?<!is )due to|owing to"
    r"|(?<!while )(?<!long )(?<!time )(?<!s )since(?= (?:I|we|it|they|there|(?:the )?\w+ (?:is|are|would"
    r"|will))\b(?! last))|as(?= (?:I|we|it|the|they|there|my|\w+ (?:is|are|has|have|looks))\b))\b",
    re.IGNORECASE | re.ASCII,
)


@lru_cache(maxsize=4)  # each detector reads the same text in turn
def sentences(text: str) -> tuple[Sentence, ...]:
    return tuple(
        Sentence(sentence, " / ".join(map(_bare, line.above)))
        for line in lines(text)
        for piece in _SENTENCE.findall(_bare(line.text))
        if (sentence := piece.strip())
    )


def _bare(words: str) -> str:
    return " ".join(words.replace("’", "'").replace("*", "").replace("`", "").split())


@lru_cache(maxsize=4)
def clauses(text: str) -> tuple[Clause, ...]:
    return tuple(clause for sentence in sentences(text) for clause in _clauses_of(sentence))


def _clauses_of(sentence: Sentence) -> Iterator[Clause]:
    pieces = _BREAK.split(sentence.text)
    link = ""
    for connective, piece in zip([None, *pieces[1::2]], pieces[::2], strict=True):
        link = connective.lower() if connective else link
        if words := piece.strip():
            yield Clause(words, link, sentence)
            link = ""


def negated(text: str, position: int) -> bool:
    """A negation reaches a few words forward, and not past the end of its clause."""
    clause = _BREAK.split(text[max(0, position - 120) : position])[-1].rpartition(":")[2]
    return NEGATION.found_in(" ".join(clause.split()[-NEGATION_REACH:]))


def quote(words: str) -> str:
    return words if len(words) <= LONGEST_QUOTE else words[: LONGEST_QUOTE - 1] + "…"
