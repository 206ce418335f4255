"""The values that a figure of performance could fairly have, and how sure the record is of them."""

from decimal import Decimal

from tieout.base.serial import Record
from tieout.checks.narrative.findings import Ruling, false_figure, undecided, unrecorded
from tieout.checks.outcome import PASSED
from tieout.evidence.records import ZERO
from tieout.prose.claims import Claim

Known = list[tuple[Decimal, str]]  # each value and how it was reached, the likeliest first


class Fair(Record):
    known: Known
    complete: bool = True  # no other value could be meant, so these can refute a figure
    drift: Decimal = Decimal("0.02")  # of the figure, within which it is true
    # Other prices, or another way of counting, could give a figure this near to one of them, or one in this range.
    near: Decimal = ZERO
    unsure: tuple[Decimal, Decimal] | None = None

    def judge(self, claim: Claim) -> Ruling:
        stated = claim.value or ZERO
        for value, how in self.known:
            if abs((value if claim.signed else abs(value)) - stated) <= claim.slack + abs(stated) * self.drift:
                return Ruling(PASSED, value, how)
        if not (self.known and self.complete):
            return unrecorded(claim)
        in_range = self.unsure and self.unsure[0] - claim.slack <= stated <= self.unsure[1] + claim.slack
        if in_range or any(self._is_near(value, stated, claim.slack) for value, _ in self.known):
            return undecided("counted_otherwise", "other prices or another way of counting could give it", claim)
        return false_figure(claim, *self.known[0])

    def _is_near(self, value: Decimal, stated: Decimal, slack: Decimal) -> bool:
        """A loss that is told as a gain has half the leeway."""
        return abs(value - stated) <= (self.near + slack) / (1 if value * stated > 0 else 2)


def percent(fraction: float) -> Decimal:
    return Decimal(f"{100 * fraction:.6g}") if abs(fraction) < 1e18 else ZERO
