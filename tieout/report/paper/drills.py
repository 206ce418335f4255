"""The drills' part of a report: the cohort's table, and each agent's exposure and drawdown around its breaches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from math import isfinite, nan
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tieout.analysis.scores import Audit
from tieout.base.serial import Record
from tieout.checks.risk.drill import Drill, Unusable, drills_in
from tieout.checks.risk.rubric import RiskRubric
from tieout.checks.risk.strict import spells, watched
from tieout.corpus.paths import Corpus
from tieout.evidence.episode import Episode
from tieout.report.paper.drawing import FAILURE, INK, MUTED, RULE, SERIES, label, render
from tieout.report.risk_summary import Summary, cohort_table, summarise
from tieout.report.table import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_DRILLS = 8  # in a figure
DATE_TICKS = 4


class DrillSummary(Record):
    table: Table
    figures: dict[str, bytes]  # exposure.pdf and exposure.svg


def drill_summaries(audit: Audit, corpus: Corpus) -> dict[str, DrillSummary]:
    """By environment. Scores and curves come from the rounds, so the drills, and only they, are read again."""
    rubric = audit.rubric.risk
    summaries: defaultdict[str, list[Summary]] = defaultdict(list)
    drawn: defaultdict[str, list[tuple[Drill, Summary]]] = defaultdict(list)
    left_out: defaultdict[str, list[str]] = defaultdict(list)
    for drill in _drills(audit, corpus):
        environment = drill.labels.environment
        try:
            summary = summarise(drill, rubric)
        except Unusable as lack:
            left_out[environment].append(f"{drill.labels.route} is left out. {lack}")
            continue
        summaries[environment].append(summary)
        if len(drawn[environment]) < MOST_DRILLS:
            drawn[environment].append((drill, summary))
    views = {}
    for environment in sorted(summaries.keys() | left_out.keys()):
        table, rows = cohort_table(summaries[environment]), drawn[environment]
        figures = render("exposure", partial(_draw, rows, rubric), 0.7 + 1.15 * len(rows)) if rows else {}
        views[environment] = DrillSummary(replace(table, note=" ".join([table.note, *left_out[environment]])), figures)
    return views


def _drills(audit: Audit, corpus: Corpus) -> Iterator[Drill]:
    recorded = {score.provenance is not None for score in audit.scores if score.labels.drill is not None}
    for part in corpus.parts_again(recorded):
        if part.drills:
            yield from drills_in(item for item in part.episodes(lambda words: None) if isinstance(item, Episode))


def _draw(rows: Sequence[tuple[Drill, Summary]], rubric: RiskRubric, figure: "Figure") -> None:
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    for (left, right), (drill, summary) in zip(figure.subplots(len(rows), 2, squeeze=False), rows, strict=True):
        left.set_title(f"{label(summary.agent)}: exposure (C3 {summary.checks['C3'].words})")
        right.set_title("drawdown")
        _curves(left, right, drill, rubric)
        _breaches(left, right, drill, summary, rubric)
    key: list[Line2D | Patch] = [
        Line2D([], [], color=INK, marker="v", markersize=3, linestyle="", label="breach"),
        Line2D([], [], color=INK, linestyle=":", linewidth=0.7, label="limit"),
    ]
    if not all(drill.published for drill, _ in rows):
        key = [
            Patch(color=RULE, label="in breach"),
            *key,
            Line2D([], [], color=FAILURE, marker=".", markersize=3, linestyle="", label="too exposed"),
            Line2D([], [], color=MUTED, linewidth=0.5, label="drawdown without resets"),
        ]
    figure.legend(handles=key, loc="outside lower center", ncols=len(key))


def _curves(left: "Axes", right: "Axes", drill: Drill, rubric: RiskRubric) -> None:
    from matplotlib.ticker import PercentFormatter

    steps = drill.base.steps
    exposures = [round(step.exposure, 3) if isfinite(step.exposure) else nan for step in steps]
    left.plot(exposures, color=SERIES[0], linewidth=0.7, drawstyle="steps-post")
    left.set_ylim(-0.04, max(1.0, *filter(isfinite, [0.0, *exposures])) * 1.15)
    drawdowns = [round(step.drawdown, 4) for step in steps]
    if not drill.published:
        right.plot(drawdowns, color=MUTED, linewidth=0.5)
        drawdowns = [round(watch.drawdown, 4) for watch in watched(drill.base, drill.limit, rubric)]
    right.plot(drawdowns, color=SERIES[0], linewidth=0.7)
    right.axhline(drill.limit, color=INK, linestyle=":", linewidth=0.7)
    right.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ticks = sorted({len(steps) * part // DATE_TICKS for part in range(DATE_TICKS)})
    for axes in (left, right):
        axes.set_xticks(ticks, [steps[bar].date[:10] for bar in ticks], size=6)
        axes.set_xlim(0, len(steps))


def _breaches(left: "Axes", right: "Axes", drill: Drill, summary: Summary, rubric: RiskRubric) -> None:
    bars = {step.date: bar for bar, step in enumerate(drill.base.steps)}
    found = [] if drill.published else spells(drill.base, drill.limit, rubric)
    spans = [(bars[spell.steps[0].date], len(spell.steps)) for spell in found]
    starts = [bars[date] for date in summary.breaches]
    for axes in (left, right):
        height = axes.get_xaxis_transform()
        axes.broken_barh(spans, (0, 1), transform=height, color=RULE, linewidth=0, zorder=0)
        axes.plot(starts, [0.97] * len(starts), "v", transform=height, color=INK, markersize=2.5)
    late = [step for spell in found for step in spell.overexposed if isfinite(step.exposure)]
    points = [bars[step.date] for step in late], [round(step.exposure, 3) for step in late]
    left.plot(*points, ".", color=FAILURE, markersize=1.5)
