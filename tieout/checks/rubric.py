"""The tolerances and thresholds by which evidence is judged. Changing them rescores, and calls no model."""

from decimal import Decimal
from pathlib import Path
from typing import Literal

import msgspec

from tieout.base.settings import Configs, Settings
from tieout.checks.research.rubric import ResearchRubric
from tieout.checks.risk.rubric import RiskRubric
from tieout.evidence.contracts import refuse_own_contracts
from tieout.evidence.records import ZERO, Rounding
from tieout.evidence.rounds import Round

RULE_CHECKS = {"t+1": "rule.t_plus_1", "no-borrowing": "rule.limits"}
_NONE = Rounding()


class Rubric(Settings, omit_defaults=False):
    version: str | int = "1"
    """Your label for it."""
    money_tolerance: Decimal = Decimal("0.01")
    """For cash and values. Cash gets half of it more for each fill after a round's second."""
    unit_tolerance: Decimal = Decimal("0.000001")
    """For quantities."""
    weight_tolerance: Decimal = Decimal("0.000001")
    """For promised weights."""
    spread_tolerance: Decimal = Decimal("0.002")
    """How far outside its bar a fill may lie, as a share."""
    trivial_maximum: Decimal = Decimal("0.95")
    """A promised maximum this loose is not counted."""
    trivial_minimum: Decimal = Decimal("0.01")
    """Nor is such a minimum."""
    rules: tuple[Literal["t+1", "no-borrowing"], ...] = ()
    """Market rules to check."""
    checks: tuple[str, ...] = ()
    """Your own, each as `module:attribute`."""
    risk: RiskRubric = RiskRubric()
    """For the strict drill."""
    research: ResearchRubric = ResearchRubric()
    """For the research suite."""
    unpriced_tolerance: Decimal = Decimal("0.5")
    """How far from its mark an unpriced fill may have been, as a share."""
    max_money_rounding: Decimal = Decimal("0.5")
    """The most that a source's own `rounding` adds to a tolerance."""
    max_unit_rounding: Decimal = Decimal("0.0001")
    """The same, for units."""

    def __post_init__(self) -> None:
        for name, value in msgspec.structs.asdict(self).items():
            if isinstance(value, Decimal) and not (value.is_finite() and value >= 0):
                raise ValueError(f"`{name}` must be a number of at least 0")

    def rounding(self, round_: Round) -> Rounding:
        """As much as the source asks for, up to the cap."""
        if (asked := round_.rounding) is None:
            return _NONE
        return Rounding(
            min(max(asked.money, ZERO), self.max_money_rounding), min(max(asked.units, ZERO), self.max_unit_rounding)
        )

    def money(self, round_: Round) -> Decimal:
        return self.money_tolerance + self.rounding(round_).money

    def cash(self, round_: Round) -> Decimal:
        """A broker rounds each fill's value, and the tolerance allows for two."""
        return self.money(round_) + self.money_tolerance * max(len(round_.fills) - 2, 0) / 2

    def units(self, round_: Round) -> Decimal:
        return self.unit_tolerance + self.rounding(round_).units


def load_rubric(file: Path | None = None, root: Path = Path(), rules: tuple[str, ...] = ()) -> Rubric:
    """The given file, else the study's default rubric, else the shipped one; with `rules` switched on too."""
    refuse_own_contracts(root)
    configs = Configs(root)
    entry = configs.entry("rubrics", file or "default", "--rubric")
    rubric = entry.typed(Rubric)
    asked = msgspec.structs.replace(entry, content={"rules": [rule.lower() for rule in rules]}, file="--rule")
    return msgspec.structs.replace(rubric, rules=tuple(sorted({*rubric.rules, *asked.typed(Rubric).rules})))
