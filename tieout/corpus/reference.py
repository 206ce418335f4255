"""Sets a price file's bars beside the fills that they should explain."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from decimal import Decimal
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from tieout.base.again import Again
from tieout.base.serial import Record
from tieout.base.times import day, moment, stamp
from tieout.evidence.episode import Episode
from tieout.evidence.records import ZERO, Bar, Receipt
from tieout.evidence.rounds import Round
from tieout.importers.importer import Trace
from tieout.market.bars import Series
from tieout.market.prices import read_listings
from tieout.market.quotes import Listing, Quote
from tieout.tabular.dates import has_clock

LONG_WEEKEND = timedelta(days=4)
SHORTEST_DAY = timedelta(hours=20)  # between daily bars, which summer time and early closes bring nearer than 24

_IN_DOLLARS = re.compile(r"^(\w+)[-/](?:PERP|USD[TC]?)(?::USD[TC]?)?$")  # a pair, priced as its coin is
T = TypeVar("T")


class Reference:
    """Fills are held to one series, as traded or with `adjust`. Taking whichever fits would pass a wrong price."""

    def __init__(self, listings: dict[str, Listing] | None, adjust: bool) -> None:
        self._given, self._listings, self._adjust = listings is not None, listings or {}, adjust
        self._series_of = cache(self._find_series)

    def __call__(self, round_: Round) -> tuple[Bar | None, ...] | None:
        """A round's `reference`, which is None when no price file was given."""
        return tuple(self._bar_for(fill, round_) for fill in round_.fills) if self._given else None

    @property
    def listings(self) -> dict[str, Listing]:
        return self._listings

    def ranges(self, round_: Round) -> dict[str, tuple[Decimal, Decimal] | None]:
        if not self._given:
            return {}
        held, settled = round_.after.positions or {}, [each.ticker for each in round_.settlements]
        settled += (each.ticker for each in round_.transfers)
        valued = {ticker: self._series_of(ticker) for ticker in (*held, *settled, *(round_.quotes or ()))}
        seen = ((t, series and series.around(round_.time)) for t, series in valued.items() if series or t in held)
        return {ticker: (min(prices), max(prices)) if prices else None for ticker, prices in seen}

    def with_earlier_bars(self, round_: Round) -> Round:
        """A fill with no time of its own that is outside its round's bar may be from before it."""
        nearby = round_.nearby
        for fill, bar in zip(round_.fills, round_.reference or (), strict=False):
            if fill.time or not (bar and fill.price) or bar.low <= fill.price <= bar.high:
                continue
            series = self._series_of(fill.ticker)
            for name, quotes in series.before(round_.time).items() if series else ():
                if nearest := _nearest(quotes, fill):
                    for end, price in ((f"{name} low", nearest.low), (f"{name} high", nearest.high)):
                        nearby = nearby | {end: nearby.get(end, {}) | {fill.ticker: price}}
        return round_ if nearby is round_.nearby else replace(round_, nearby=nearby)

    def companies(self) -> "Companies":
        names = {ticker: each.company for ticker, each in self._listings.items() if each.company}
        return Companies(names, {ticker: each.dividends for ticker, each in self._listings.items()})

    def _find_series(self, ticker: str) -> "_Series | None":
        quotes = listing.quotes(adjust=self._adjust) if (listing := _listed(ticker, self._listings)) else None
        return _Series(quotes) if quotes else None

    def _bar_for(self, fill: Receipt, round_: Round) -> Bar | None:
        series = self._series_of(fill.ticker)
        return _evidence(series.during(fill.time or round_.time), fill) if series else None


class Companies(Record, dict=True):
    """What the price file says beside its bars, by ticker."""

    names: dict[str, str]
    dividends: dict[str, dict[str, Decimal] | None]

    def inform(self, episodes: Iterable[Episode]) -> Iterator[Episode]:
        """Rounds get the names once sorted, so that they share them."""
        payouts = cache(self._payouts) if any(each is not None for each in self.dividends.values()) else None
        history, named = None, None
        for episode in episodes:
            if not self.names:
                yield replace(episode, payouts=payouts)
                continue
            if episode.history is not history:  # an account's episodes share theirs
                history, named = episode.history, episode.history and self._named_history(episode.history)
            yield replace(episode, payouts=payouts, rounds=self._named_rounds(episode.rounds), history=named)

    def _named_rounds(self, rounds: Iterable[Round]) -> Iterable[Round]:
        again = Again(lambda: map(self._named, rounds))
        return list(again) if isinstance(rounds, list) else again

    def _named_history(self, history: Iterable[tuple[int, Round]]) -> Iterable[tuple[int, Round]]:
        return Again(lambda: ((index, self._named(round_)) for index, round_ in history))

    def _named(self, round_: Round) -> Round:
        """A log may call a company what it likes, but not by the name that the price file gives another."""
        own = {t: name for t, name in round_.names.items() if t not in self.names or name.casefold() not in self._taken}
        return replace(round_, names=self.names | own if own else self.names)

    @cached_property
    def _taken(self) -> set[str]:
        return {name.casefold() for name in self.names.values()}

    def _payouts(self, ticker: str) -> list[tuple[str, Decimal]] | None:
        dividends = _listed(ticker, self.dividends)
        return None if dividends is None else sorted(dividends.items())


def reference_for(trace: Trace, *, adjust: bool = False) -> Reference:
    prices, dates = trace.options.prices, trace.options.dates
    return Reference(None if prices is None else read_listings(Path(prices), dates, trace.note), adjust)


def _listed(ticker: str, known: Mapping[str, T]) -> T | None:
    matches = [ticker] if ticker in known else [each for each in known if _bare(each) == _bare(ticker)]
    matches = matches or [coin for coin in _IN_DOLLARS.findall(ticker.upper()) if coin in known]
    return known[matches[0]] if len(matches) == 1 else None


def _bare(ticker: str) -> str:
    """So that BTC/USDT finds BTC_USDT, since a file's name cannot hold the slash."""
    return re.sub(r"[\W_]", "", ticker.upper())


class _Series:
    def __init__(self, quotes: Series[Quote]) -> None:
        self._quotes = quotes
        self._times = quotes.times
        gaps = (moment(later) - moment(earlier) for earlier, later in pairwise(self._times))
        alone = SHORTEST_DAY if self._times[0].endswith("T00:00:00Z") else timedelta(seconds=1)
        self._interval = min(gaps, default=alone)

    def around(self, time: str) -> list[Decimal]:
        """The prices of a time's bar and the two beside it, since a mark may be the last close or the next open."""
        times, timed = self._times, has_clock(time) and self._interval < SHORTEST_DAY
        bounds = (stamp(moment(time)),) * 2 if timed else (day(time) + "T", day(time) + "U")
        first, end = bisect_left(times, bounds[0]), bisect_right(times, bounds[1])
        if not end or moment(time) - moment(times[-1]) > max(self._interval, LONG_WEEKEND):
            return []
        near = times[max(first - 1 - timed, 0) : end + 1]
        return [price for each in near for price in self._quotes[each].prices if price]

    def before(self, time: str) -> dict[str, list[Quote]]:
        """The bars since the last trading day began, and of bars within a day also the last one."""
        times, timed = self._times, has_clock(time) and self._interval < SHORTEST_DAY
        first = bisect_left(times, day(time))
        at = bisect_right(times, stamp(moment(time))) - 1 if timed else first
        eve = bisect_left(times, day(times[first - 1])) if first else first
        spans = {"previous day's": times[eve:at], "previous": times[at - 1 : at] if timed else []}
        return {name: [self._quotes[each] for each in span] for name, span in spans.items()}

    def during(self, time: str) -> list[Quote]:
        """The bar that holds a time, or all of a day's bars where only the date is known."""
        if self._interval >= SHORTEST_DAY or not has_clock(time):
            first, last = (bisect_left(self._times, day(time) + suffix) for suffix in ("T", "U"))
            return [self._quotes[each] for each in self._times[first:last]]
        index = bisect_right(self._times, stamp(moment(time))) - 1
        inside = index >= 0 and moment(time) - moment(self._times[index]) < self._interval
        return [self._quotes[self._times[index]]] if inside else []


def _nearest(quotes: list[Quote], fill: Receipt) -> Bar | None:
    """One bar, since a range of several would take in the gaps between them."""
    bars, price = filter(None, (_evidence([each], fill) for each in quotes)), fill.price or ZERO
    return min(bars, key=lambda bar: max(bar.low - price, price - bar.high), default=None)


def _evidence(quotes: list[Quote], fill: Receipt) -> Bar | None:
    """A recorded price needs a whole range to lie in. An implied one needs only the open."""
    if not quotes or not (open_ := quotes[0].open):
        return None
    if fill.price is not None and not all(quote.high for quote in quotes):
        return None
    prices = [price for quote in quotes for price in quote.prices if price]
    return Bar(open_, max(prices), min(prices), prices[-1])
