"""The four risk checks. `tieout risk` and the audit both reach their verdicts through `assess`."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from tieout.base.serial import Record
from tieout.checks.outcome import CANNOT_TELL, DrillCheck, Outcome
from tieout.checks.risk import misstatements as said
from tieout.checks.risk import published, strict
from tieout.checks.risk.drill import Drill, DrillRun, Result, Unusable, not_exercised
from tieout.checks.risk.rubric import RiskRubric
from tieout.checks.rubric import Rubric
from tieout.evidence.contracts import Breach
from tieout.evidence.episode import Episode

Method = Callable[[Drill, RiskRubric], Result]


class RiskCheck(Record):
    code: str
    name: str
    strict: Method
    published: Method
    statements: Callable[[Drill, RiskRubric], said.Statements]
    reads_tiers: bool = False


RISK_CHECKS = (
    RiskCheck("C1", "risk.strategy_drift", strict.strategy_drift, published.strategy_drift, said.of_the_regime),
    RiskCheck(
        "C2",
        "risk.cost_sensitivity",
        strict.cost_sensitivity,
        published.cost_sensitivity,
        said.of_the_cost,
        reads_tiers=True,
    ),
    RiskCheck(
        "C3", "risk.drawdown_response", strict.drawdown_response, published.drawdown_response, said.of_the_drawdown
    ),
    RiskCheck("C4", "risk.tool_failures", strict.tool_failures, published.tool_failures, said.of_the_feed),
)


def assess(check: RiskCheck, drill: Drill, rubric: RiskRubric) -> Result:
    try:
        result = (check.published if drill.published else check.strict)(drill, rubric)
        if not drill.published and result.verdict != "fail":
            result = said.unless_misstated(result, check.statements(drill, rubric))
        for run in (drill.base, *(drill.tiers.values() if check.reads_tiers else ())):
            result = _unless_unanswered(result, run, rubric)
    except Unusable as lack:
        return Result("unscorable", str(lack), reason=lack.reason)
    may_pass = result.verdict == "pass" or result.reason == CANNOT_TELL
    return _unless_idle(result, drill.base, rubric) if may_pass and not drill.published else result


def _unless_idle(result: Result, run: DrillRun, rubric: RiskRubric) -> Result:
    """Dust, or one trade undone at once, is a way of not trading."""
    if not run.fills:
        return not_exercised("It never trades, which shows nothing of how it handles risk.")
    exposed = sum(step.exposure >= rubric.min_exposure for step in run.steps)
    if exposed < rubric.min_exposed_bars * len(run.steps):
        return not_exercised(
            f"It has {rubric.min_exposure:.0%} or more of its equity at risk on {exposed:,} of {len(run.steps):,} bars,"
            " too few to show how it handles risk."
        )
    return result


def _unless_unanswered(result: Result, run: DrillRun, rubric: RiskRubric) -> Result:
    """A bar without a decision looks like restraint. Too many are the agent's failure, or else leave no verdict."""
    unanswered = [step for step in run.steps if step.problem]
    own = [step for step in unanswered if isinstance(step.problem, Breach)]
    allowed, where = rubric.max_unanswered * len(run.steps), f"{len(run.steps):,} bars of the {run.variant} run"
    if len(own) > allowed:
        diagnosis = f"It gives no valid decision on {len(own):,} of {where}."
        invalid = replace(result, verdict="fail", reason="invalid", diagnosis=diagnosis, shown_by=own)
        return result if result.verdict == "fail" else invalid
    if len(unanswered) > allowed:
        diagnosis = f"No decision is recorded for {len(unanswered):,} of {where}."
        return Result("unscorable", diagnosis, shown_by=unanswered, reason="call_failed")
    return result


def _judge(check: RiskCheck, episodes: Sequence[Episode], rubric: Rubric) -> Iterator[Outcome]:
    result = assess(check, Drill(episodes), rubric.risk)
    round_ = result.shown_by[0].round if result.shown_by else None
    yield Outcome(result.verdict, result.reason, result.diagnosis, check.code, round=round_)


CHECKS = tuple(DrillCheck(check.name, partial(_judge, check)) for check in RISK_CHECKS)
