"""The names and units in which the page gives a check's rate or a measure."""

from tieout.analysis.metrics import Metric
from tieout.base.escaping import UNKNOWN
from tieout.checks.meanings import meaning, measure
from tieout.report.page.wording import percent, share

ACTIVITIES = {"active": "in rounds with an order or a fill", "idle": "in rounds with neither"}


def metric_title(metric: Metric) -> str:
    title = meaning(metric.name).title if metric.is_check else measure(metric.name).title
    return f"{title}, {ACTIVITIES[metric.activity]}" if metric.activity else title


def metric_words(metric: Metric, value: float | None, sign: str = "") -> str:
    if value is None:
        return UNKNOWN
    if metric.is_share:
        return f"{100 * value:+z.{1 if abs(value) < 0.01 else 0}f} pts".replace("-", "−") if sign else share(value)
    exact = metric.words(value, sign)
    return percent(value, sign) if exact.endswith("%") else exact.replace("-", "−")
