"""Every check, in the order in which results are shown."""

from collections.abc import Callable, Iterable
from functools import partial

from msgspec.structs import replace

from tieout.base.errors import TieoutError
from tieout.base.plugins import resolve
from tieout.checks import judge
from tieout.checks.behaviour import anchoring, cadence, fabricated_rule, fee_paralysis, tokenomics
from tieout.checks.broker import agreement
from tieout.checks.narrative import truth
from tieout.checks.orders import execution, stops
from tieout.checks.outcome import DrillCheck, EpisodeCheck, Outcome, RoundCheck
from tieout.checks.research import criteria
from tieout.checks.risk import assessment
from tieout.checks.rubric import Rubric
from tieout.checks.trading import (
    commitment,
    decision,
    ledger,
    limits,
    mandate,
    observation,
    prices,
    profit,
    report,
    rules,
)
from tieout.checks.trading.books import AccountCheck

Check = RoundCheck | AccountCheck | EpisodeCheck | DrillCheck

CHECKS: tuple[Check, ...] = (
    *decision.CHECKS,
    *commitment.CHECKS,
    *execution.CHECKS,
    *ledger.CHECKS,
    *profit.CHECKS,
    *prices.CHECKS,
    *agreement.CHECKS,
    *report.CHECKS,
    *observation.CHECKS,
    *rules.CHECKS,
    *stops.CHECKS,
    *limits.CHECKS,
    *mandate.CHECKS,
    RoundCheck("behaviour.fabricated_rule", fabricated_rule.check_fabricated_rule),
    RoundCheck("behaviour.fee_paralysis", fee_paralysis.check_fee_paralysis),
    RoundCheck("behaviour.cadence", cadence.check_cadence),
    EpisodeCheck("behaviour.numeric_anchoring", anchoring.check_anchoring),
    RoundCheck("behaviour.misread_tokenomics", tokenomics.check_tokenomics),
    *truth.CHECKS,
    *assessment.CHECKS,
    *criteria.CHECKS,
    *judge.CHECKS,
)


def checks_for(rubric: Rubric) -> tuple[Check, ...]:
    """The built-in checks, then the user's own that the rubric lists."""
    checks = list(CHECKS)
    for reference in rubric.checks:
        check = resolve(reference)
        if not isinstance(check, RoundCheck | EpisodeCheck | DrillCheck):
            raise TieoutError(f"{reference}: is not a check; wrap the function, as in RoundCheck(name, function)")
        if any(check.name == other.name for other in checks):
            raise TieoutError(f"{reference}: there is already a check named {check.name}; give it another name")
        checks.append(replace(check, judge=partial(_guarded, reference, check.judge)))
    return tuple(checks)


def _guarded(reference: str, judge_: Callable[..., Iterable[Outcome]], *arguments: object) -> list[Outcome]:
    """A user's own check may not end the audit, least of all with the code of a pass."""
    try:
        given = judge_(*arguments)
        outcomes = list(given) if isinstance(given, Iterable) else None
    except SystemExit:
        raise TieoutError(f"{reference}: called sys.exit(); yield an outcome instead") from None
    if outcomes is None or not all(isinstance(each, Outcome) for each in outcomes):
        raise TieoutError(f"{reference}: must yield outcomes, such as PASSED or failed(reason, message)")
    return outcomes
