"""The ruling on one claim, and its wording."""

from decimal import Decimal

from msgspec.structs import replace

from tieout.base.escaping import amount
from tieout.base.serial import Record
from tieout.checks.explanation import quoting
from tieout.checks.outcome import Outcome, failed, unscorable
from tieout.evidence.records import ZERO
from tieout.prose.claims import PERCENTAGES, Claim


class Ruling(Record):
    outcome: Outcome | None  # None for a claim that binds its writer to nothing in this round
    true_value: Decimal | None = None
    how: str = ""

    @property
    def passes(self) -> bool:
        return self.outcome is not None and self.outcome.verdict == "pass"

    @property
    def fails(self) -> bool:
        return self.outcome is not None and self.outcome.verdict == "fail"


NOT_BINDING = Ruling(None, how="it need not be about this round's trades")


def undecided(reason: str, why: str, claim: Claim) -> Ruling:
    return Ruling(unscorable(reason, f'{why}: "{claim.quote}"'), how=why)


def unrecorded(claim: Claim) -> Ruling:
    return undecided("account_not_recorded", "there is no record to compare with", claim)


def belied(reason: str, fact: str, claim: Claim, size: Decimal | None, instead: str | None = None) -> Ruling:
    """An act that the record does not bear out. One with a size gives both amounts."""
    subject, said = next(iter(claim.subjects), None), "said" if instead else "it said"
    outcome = quoting(reason, f"{fact}, and {said}", claim.quote, subject=subject, expected=instead)
    if claim.value is None:
        return Ruling(outcome, how=fact)
    return Ruling(replace(outcome, expected=size, actual=claim.value), size, fact)


def false_figure(claim: Claim, value: Decimal, how: str) -> Ruling:
    what = claim.kind.replace("_", " ") + (f" of {' + '.join(claim.subjects)}" if claim.subjects else "")
    true = (
        value
        if claim.kind in ("cash", "holding")
        else value.quantize(Decimal("0.0001"))
        if abs(value) < 10**20
        else value
    )
    unit = "%" if claim.kind in PERCENTAGES else ""
    stated = amount(claim.value or ZERO)
    message = f'the {what} is stated as {stated}{unit}, and is {amount(true)}{unit} ({how}): "{claim.quote}"'
    return Ruling(failed(claim.kind, message, subject=claim.subject, expected=true, actual=claim.value), true, how)
