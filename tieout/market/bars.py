"""Price history in memory."""

from bisect import bisect_right
from collections.abc import Mapping
from functools import cached_property

from tieout.evidence.records import Bar


class Prices:
    """Bars by ticker and time. Times are `stamp`s, and a bar's time is when it opened."""

    def __init__(self, bars: Mapping[str, Mapping[str, Bar]], *, adjusted: bool = False) -> None:
        self.bars = {ticker: dict(sorted(bars[ticker].items())) for ticker in sorted(bars)}
        self.adjusted = adjusted
        self._times_of = {ticker: list(series) for ticker, series in self.bars.items()}

    @property
    def tickers(self) -> tuple[str, ...]:
        return tuple(self.bars)

    @cached_property
    def times(self) -> list[str]:
        """Every time at which some ticker has a bar."""
        return sorted({time for series in self.bars.values() for time in series})

    def history(self, ticker: str, until: str, count: int) -> list[tuple[str, Bar]]:
        """The last `count` bars at or before `until`, oldest first."""
        times = self._times_of[ticker]
        end = bisect_right(times, until)
        return [(time, self.bars[ticker][time]) for time in times[max(0, end - count) : end]]
