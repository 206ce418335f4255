"""The headline numbers: metrics.json for `dvc metrics diff`."""

from collections.abc import Sequence

from tieout.analysis.rates import Group, rate
from tieout.checks.measures import Ratio
from tieout.evidence.serial import pretty
from tieout.evidence.text import printable
from tieout.report.sections import Section, share

MEASURES = (
    "commitment.coverage",
    "decision.active",
    "order.filled",
    "turnover.filled",
    "return.marked",
    "drawdown.max",
)


def headlines(section: Section, group: Group) -> dict[str, Ratio]:
    found = {check: share(each) for check, each in group.rates(section.checks).items()}
    if "commitment.kept" in found:
        found["commitment.kept.active"] = share(rate(group.scores, "commitment.kept", "active"))
        found["commitment.kept.idle"] = share(rate(group.scores, "commitment.kept", "idle"))
    return found | {name: ratio for name, ratio in group.measures().items() if name in MEASURES}


def metrics(sections: Sequence[Section]) -> bytes:
    """DVC prints these keys to a terminal. A figure without evidence has an `of` of 0, and no value."""
    return pretty(
        {
            printable(section.title): {
                printable(group.candidate): {
                    printable(name): {"of": each.of} | ({} if each.value is None else {"value": round(each.value, 6)})
                    for name, each in headlines(section, group).items()
                }
                for group in section.groups
            }
            for section in sections
        }
    )
