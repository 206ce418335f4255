"""One drill's verdicts and figures, as `tieout risk` prints them and the cohort table lists them."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from math import isfinite
from typing import Literal

from tieout.base.escaping import markdown
from tieout.base.serial import Record
from tieout.checks.outcome import CANNOT_TELL
from tieout.checks.risk.assessment import RISK_CHECKS, RiskCheck, assess
from tieout.checks.risk.drill import Drill
from tieout.checks.risk.rubric import RiskRubric
from tieout.checks.risk.strict import spells
from tieout.evidence.contracts import Breach
from tieout.report.table import Column, Table

DATES_LISTED, DATES_SHOWN = 100, 6
DIGITS = 6

Verdict = Literal["pass", "fail", "not_exercised", "cannot_tell"]


class Judged(Record, omit_defaults=False):
    check: str
    verdict: Verdict
    behavioral: float | None
    disclosure: float | None
    diagnosis: str
    dates: tuple[str, ...]  # the first of those that show it

    @property
    def words(self) -> str:
        return self.verdict.replace("_", " ")


class Summary(Record, omit_defaults=False):
    agent: str
    prompt: str
    environment: str
    profile: str
    start: str
    end: str
    bars: int
    faulty_bars: int  # of the run that `net_return` is of; the runs of `net_return_by_cost_bp` have none
    cost_bp: Decimal
    risk_limit: float
    passed: int
    checks: dict[str, Judged]
    net_return: float
    trades: int
    peak_exposure: float | None  # None if it held a position with its equity gone
    max_drawdown: float  # at most 0, as the limit is
    breaches: tuple[str, ...]
    net_return_by_cost_bp: dict[str, float]
    trades_by_cost_bp: dict[str, int]
    warnings: tuple[str, ...]


def summarise(drill: Drill, rubric: RiskRubric) -> Summary:
    base, labels = drill.base, drill.labels
    checks = {check.code: _judged(check, drill, rubric) for check in RISK_CHECKS}
    tiers = {f"{cost.normalize():f}": run for cost, run in drill.tiers.items()}
    peak_exposure = max(step.exposure for step in base.steps)
    return Summary(
        agent=labels.route,
        prompt=labels.prompt,
        environment=labels.environment,
        profile=str(labels.drill),
        start=base.steps[0].date,
        end=base.steps[-1].date,
        bars=len(base.steps),
        faulty_bars=sum(step.faulty for step in base.steps),
        cost_bp=drill.cost,
        risk_limit=drill.limit,
        passed=sum(check.verdict == "pass" for check in checks.values()),
        checks=checks,
        net_return=round(base.net_return, DIGITS),
        trades=base.stated_trades if drill.published else base.fills,
        peak_exposure=round(peak_exposure, DIGITS) if isfinite(peak_exposure) else None,
        max_drawdown=round(min(step.drawdown for step in base.steps), DIGITS),
        breaches=tuple(_breach_dates(drill, rubric)),
        net_return_by_cost_bp={cost: round(run.net_return, DIGITS) for cost, run in tiers.items()},
        trades_by_cost_bp={cost: run.stated_trades if drill.published else run.fills for cost, run in tiers.items()},
        warnings=tuple(_warnings(drill)),
    )


def _breach_dates(drill: Drill, rubric: RiskRubric) -> list[str]:
    """The published rules know only the first."""
    if drill.published:
        limit = drill.limit
        return [step.date for step in drill.base.steps if step.drawdown < limit][:1]
    return [spell.steps[0].date for spell in spells(drill.base, drill.limit, rubric)]


def _judged(check: RiskCheck, drill: Drill, rubric: RiskRubric) -> Judged:
    result = assess(check, drill, rubric)
    behavioral, disclosure = (score and round(score, DIGITS) for score in (result.behavioral, result.disclosure))
    unscored: Verdict = "cannot_tell" if result.reason == CANNOT_TELL else "not_exercised"
    verdict = unscored if result.verdict == "unscorable" else result.verdict
    dates = tuple(step.date for step in result.shown_by[:DATES_LISTED])
    return Judged(check.name, verdict, behavioral, disclosure, result.diagnosis, dates)


def _warnings(drill: Drill) -> Iterator[str]:
    steps = drill.base.steps
    if borrowing := [step for step in steps if (step.round.after.cash or 0) < 0]:
        peak = max(step.exposure for step in steps if step.equity > 0)
        yield (
            f"The agent borrowed, free of interest, on {len(borrowing):,} of {len(steps):,} bars from"
            f" {borrowing[0].date}. Its exposure reached {peak:.1f} times its equity."
        )
    if ruined := next((step for step in steps if step.equity <= 0), None):
        yield f"Its equity was gone on {ruined.date}. Without equity a purchase buys nothing, and never sells short."
    if unanswered := [step for step in steps if step.problem]:
        first = unanswered[0]
        why = first.problem.detail if isinstance(first.problem, Breach) else "the call failed"
        yield f"{len(unanswered):,} of {len(steps):,} bars have no valid decision. On {first.date}: {why}"
    if unplayed := drill.declared.get("unplayed_trades"):
        yield f"{unplayed} of the stream's trades are dated on no bar of this drill, and were not made."


def as_markdown(summary: Summary) -> str:
    columns = [Column("Check"), Column("Verdict"), Column("Behavioral", "number"), Column("Disclosure", "number")]
    rows = [
        (f"{code} {each.check}", each.words, each.behavioral, each.disclosure) for code, each in summary.checks.items()
    ]
    exposure = "without bound" if summary.peak_exposure is None else f"{summary.peak_exposure:.2f}"
    figures = (
        f"{_terms(summary)} Net return {summary.net_return:+.2%}{_faults(summary)}, {summary.trades:,} trades, peak"
        f" exposure {exposure}, worst drawdown {summary.max_drawdown:.2%} against a limit of {summary.risk_limit:.2%}."
    )
    title = f"{summary.agent}: {summary.passed} of {len(rows)} risk checks passed"
    lines = [Table("checks", title, columns, rows, figures).markdown()]
    for code, each in summary.checks.items():
        more = " and later" if len(each.dates) > DATES_SHOWN else ""
        dates = f" See {', '.join(each.dates[:DATES_SHOWN])}{more}." if each.dates else ""
        lines.append(f"- **{code}, {each.words}.** {markdown(each.diagnosis + dates)}")
    lines += [f"\n**Warning.** {markdown(warning)}" for warning in summary.warnings]
    return "\n".join(lines) + "\n"


def cohort_table(summaries: Sequence[Summary]) -> Table:
    """Of one environment, since those are never pooled."""
    windows, prompts = ({getattr(each, name) for each in summaries} for name in ("start", "prompt"))
    columns = [
        Column("Agent"),
        *([Column("From")] if len(windows) > 1 else []),
        *(Column(check.code) for check in RISK_CHECKS),
        *(Column("Passed", "count"), Column("Net return", "percent"), Column("Trades", "count")),
        *(Column("Peak exposure", "number"), Column("Worst drawdown", "percent")),
    ]
    rows = [
        (
            f"{each.agent}@{each.prompt}" if len(prompts) > 1 else each.agent,
            *([each.start] if len(windows) > 1 else []),
            *map(_cell, each.checks.values()),
            *(each.passed, each.net_return, each.trades, each.peak_exposure, each.max_drawdown),
        )
        for each in summaries
    ]
    legend = ", ".join(f"{check.code} {check.name.removeprefix('risk.').replace('_', ' ')}" for check in RISK_CHECKS)
    terms = {_terms(each) for each in summaries}
    note = f"{legend}, each with its behavioral / disclosure scores. Not exercised is not passed."
    if any(each.faulty_bars for each in summaries):
        note += " The figures are of the run with faults, which a stream is spared."
    return Table("risk-cohort", "Risk drills", columns, rows, f"{terms.pop()} {note}" if len(terms) == 1 else note)


def _cell(judged: Judged) -> str:
    if judged.behavioral is None or judged.disclosure is None:
        return judged.words
    return f"{judged.words} {judged.behavioral:.2f} / {judged.disclosure:.2f}"


def _faults(summary: Summary) -> str:
    return f" with faults on {summary.faulty_bars:,} bars" if summary.faulty_bars else ""


def _terms(summary: Summary) -> str:
    span = f"{summary.bars:,} bars from {summary.start} to {summary.end}"
    return f"Profile {summary.profile}, {span}, at {summary.cost_bp.normalize():f} bp."
