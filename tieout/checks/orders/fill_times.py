"""Is a fill's own time near that of the round that books it? If not, a log could pick its price or its moment."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from tieout.base.times import has_zone, moment
from tieout.checks.orders.working_order import words_for
from tieout.checks.outcome import Outcome, failed
from tieout.evidence.records import Receipt
from tieout.evidence.rounds import Round


def postdated(last: Round | None, round_: Round, *, final: bool) -> Iterator[Outcome]:
    """The last round's fills are judged now. The final round's next is taken to be as far off as its last."""
    if last and not last.journal_format:
        now = moment(round_.time)
        yield from _after(last, now, timedelta())
        yield from _after(round_, now, now - moment(last.time) + timedelta(days=3)) if final else ()


def _after(round_: Round, now: datetime, wait: timedelta) -> Iterator[Outcome]:
    """A round may book the next open, even across a weekend, but no price from after the round that follows it."""
    for fill in round_.fills:
        if fill.time and moment(fill.time) - now > wait + timedelta(days=3 if now.weekday() >= 4 else 1):
            when = "long after the log ends" if wait else "after the next round had begun"
            yield failed("postdated", f"{words_for(fill)} is dated {fill.time}, {when}", subject=fill.ticker).at(round_)


def overdue(fill: Receipt, last: Round | None) -> Outcome | None:
    """A bot may hear of a fill a round late, even across a weekend."""
    if not (fill.time and last) or last.journal_format or last.receipts is None or last.after.positions is None:
        return None
    then = moment(last.time)
    if then - moment(fill.time) <= timedelta(days=4 if then.weekday() < 2 else 2):
        return None
    message = f"{words_for(fill)} is dated {fill.time}, and the account of {last.time} did not have it"
    return failed("booked_late", message, subject=fill.ticker)


def last_seen(round_: Round) -> datetime | None:
    """Only of times that give their zone, since an hour matters here."""
    times = (time for each in round_.observed or () for time in (each.time, each.end) if time and has_zone(time))
    return None if round_.journal_format else max(map(moment, times), default=None)
