"""What a check is, and what it says.

It yields nothing for evidence that it is not about, and `unscorable` for evidence that is missing.
"""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Literal

import msgspec

from tieout.base.serial import Record
from tieout.checks.rubric import Rubric
from tieout.evidence.episode import Episode
from tieout.evidence.records import Source
from tieout.evidence.rounds import Round

CheckVerdict = Literal["pass", "fail", "unscorable"]
Fault = Literal["agent", "harness", "records"]
Value = Decimal | int | float | str | None

CANNOT_TELL = "cannot_tell"  # the words are beyond the offline reader, and a judge can label them


class Outcome(Record):
    verdict: CheckVerdict
    reason: str | None = None  # a short code to count by
    message: str | None = None
    subject: str | None = None
    expected: Value = None
    actual: Value = None
    round: Round | None = None  # set by checks of a wider scope than one round
    source: Source | None = None  # set when the evidence is not on the round's own line
    money: Decimal | None = None  # the size of a failure
    fault: Fault | None = None  # set where it is not the check's usual one
    topics: tuple[tuple[str, bool], ...] = ()  # of a text: each kind of thing that it spoke of, and whether truly

    def at(self, round_: Round | None = None, source: Source | None = None) -> "Outcome":
        return msgspec.structs.replace(self, round=round_, source=source)


PASSED = Outcome("pass")


def failed(
    reason: str,
    message: str,
    *,
    subject: str | None = None,
    expected: Value = None,
    actual: Value = None,
    money: Decimal | None = None,
    fault: Fault | None = None,
) -> Outcome:
    return Outcome("fail", reason, message, subject, expected, actual, money=money and abs(money), fault=fault)


def unscorable(reason: str, message: str | None = None) -> Outcome:
    return Outcome("unscorable", reason, message or reason.replace("_", " "))


def worst_outcome(outcomes: Iterable[Outcome]) -> Outcome:
    return min(outcomes, key=lambda outcome: ("fail", "unscorable", "pass").index(outcome.verdict))


class RoundCheck(Record):
    name: str
    judge: Callable[[Round, Rubric], Iterable[Outcome]]


class EpisodeCheck(Record):
    name: str
    judge: Callable[[Episode, Rubric], Iterable[Outcome]]


class DrillCheck(Record):
    """Judges the episodes that share a `drill`, each of which is a `variant`."""

    name: str
    judge: Callable[[Sequence[Episode], Rubric], Iterable[Outcome]]
