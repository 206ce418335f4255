"""What the account, a position or a price has gained in percent, and the entries that a position's gain is from."""

import re
from decimal import Decimal
from itertools import islice, product

from msgspec.structs import replace

from tieout.base.escaping import amount
from tieout.base.times import day
from tieout.checks.growth import paid_in
from tieout.checks.narrative.facts import Facts, is_earlier
from tieout.checks.narrative.fair import Fair, Known, percent
from tieout.checks.narrative.findings import NOT_BINDING, Ruling, belied, unrecorded
from tieout.checks.narrative.profits import WITH_DEPOSITS
from tieout.checks.outcome import PASSED
from tieout.checks.trading.decision import orders_of
from tieout.checks.valuation import holdings, is_perpetual, worth
from tieout.evidence.records import ZERO
from tieout.evidence.splits import splits
from tieout.prose.claims import Claim

# In points.
NEAR = Decimal("0.25")  # what the prices of another minute can do to a return
FEEDS_APART = Decimal("1.5")  # and another feed, or another start of the day, to a price's move
EVEN = Decimal("0.5")  # a position this near its entry is neither ahead nor behind
FIRST_BAR = 2  # a benchmark may be counted from before its first mark

_AVERAGE = re.compile(r"\bav(?:g|erage)\b|basis|成本|均价", re.IGNORECASE)


def stated_return(claim: Claim, facts: Facts) -> Fair:
    if not claim.subjects:
        known = [] if claim.period == "bar" else _since_the_start(claim, facts)
        known += [] if claim.period == "start" else _of_the_day(facts)
        has_a_start = (
            facts.knows_yesterday if claim.period == "bar" else claim.period in ("start", "unstated") and facts.capital
        )
        return Fair(known, bool(has_a_start and facts.equities), near=NEAR)
    ticker = claim.subjects[0]
    priced = _entries(claim, facts) and (claim.period != "unstated" or facts.is_quoted(ticker))
    on_margin = is_perpetual(facts.round, ticker)  # its return is as often on that as on its size
    return Fair(_of_a_position(claim, facts), bool(priced) and not on_margin and claim.period != "start", near=NEAR)


def _since_the_start(claim: Claim, facts: Facts) -> Known:
    """Now, or as the last round ended. On the first capital, on all that was paid in, or weighted by time."""
    recorded = facts.round.after.total_return
    known = [] if recorded is None else [(100 * recorded, "as recorded")]
    if not (track := facts.history.track):
        return known
    ends = [end - track.now.paid_in for end in facts.equities]
    ends += (end - track.last.paid_in for end in facts.last_equities[:1])
    ends += facts.equities if WITH_DEPOSITS.search(claim.quote) else []
    if capital := facts.capital:
        bases = filter(None, (capital, capital + track.now.paid_in))
        known += ((100 * (end - capital) / base, "since the account began") for base, end in product(bases, ends))
    return known + [(percent(each.growth - 1), "since the account began") for each in track.lately if track.was_valued]


def _of_the_day(facts: Facts) -> Known:
    """Words from before the trades may call the last bar today's."""
    known: Known = []
    paid, cash = paid_in(facts.round), facts.states[-1].cash or ZERO
    for (start, how), end in product(facts.recent_equities, facts.equities):
        bases = ((start, how), (start - cash, f"{how}, of what was invested"))
        known += ((100 * (end - paid - start) / base, words) for base, words in bases if base)
    if facts.foresees and len(last := facts.last_equities) == 2:
        known.append((100 * (last[0] / last[1] - 1), "in the last round"))
    return known


def _sign(ticker: str, facts: Facts) -> int:
    return -1 if next((book[ticker] for book in facts.books if ticker in book), ZERO) < 0 else 1


def _entries(claim: Claim, facts: Facts) -> list[Decimal]:
    """On average. Words may also go by one lot, though an average of their own differs only after a sale."""
    round_, history, ticker = facts.round, facts.history, claim.subjects[0]
    costs = (costs[ticker].price for costs in (round_.closing_costs, round_.opening_costs) if ticker in costs)
    if not (averages := list(filter(None, (*costs, history.paid.get(ticker))))):
        return []
    fills = [fill for each in (round_, *history.earlier) for fill in each.fills if fill.ticker == ticker]
    lots = [fill.price for fill in fills if fill.price and fill.side.sign == _sign(ticker, facts)]
    reduced = len(lots) < len(fills) or (history.track and history.track.has_reduced(ticker))
    on_average = claim.kind == "standing" or _AVERAGE.search(claim.quote)
    return averages if on_average and not reduced else averages + lots


def _of_a_position(claim: Claim, facts: Facts) -> Known:
    ticker = claim.subjects[0]
    prices = {name: each[ticker] for name, each in facts.prices.items() if each.get(ticker)}
    if claim.kind == "standing" and not facts.foresees:
        prices = {name: price for name, price in prices.items() if not is_earlier(name)}
    if claim.period == "realised" and "fill price" in prices and facts.fills_of(claim):
        prices = {"fill price": prices["fill price"]}
    spans = [(("entry", entry), end) for entry in _entries(claim, facts) for end in prices.items()]
    if claim.period == "unstated":
        spans += ((a, b) for a, b in product(prices.items(), repeat=2) if a[1] != b[1] and not is_earlier(b[0]))
    sign = _sign(ticker, facts)
    return [(100 * sign * (end / start - 1), f"from the {a} to the {b}") for (a, start), (b, end) in spans]


def entry_price(claim: Claim, facts: Facts) -> Fair:
    """Of a unit, or of the whole position. That of a ticker which is not held, or is being ordered, is a plan."""
    round_, ticker, entries = facts.round, claim.subjects[0], _entries(claim, facts)
    known = [(price, "as it was filled") for price in entries]
    sizes = (abs(book[ticker]) for book in facts.books[:2] if ticker in book)
    known += ((worth(round_, ticker, units, price), "in all") for units, price in product(sizes, entries))
    ordered = facts.foresees and any(each.ticker == ticker for each in orders_of(round_) or ())
    between = (min(entries), max(entries)) if entries else None
    return Fair(known, ticker in facts.held and not ordered, drift=Decimal("0.005"), unsure=between)


def market_move(claim: Claim, facts: Facts) -> Fair:
    ticker, today = claim.subjects[0], day(facts.round.time)
    prices = {name: each[ticker] for name, each in facts.recorded_prices.items() if each.get(ticker)}
    marks = ((each.marks or {}).get(ticker) for each in facts.history.earlier if day(each.time) < today)
    closes = list(islice(filter(None, marks), 2))
    starts = (price for name, price in prices.items() if is_earlier(name) or name.endswith(("open", "shown")))
    known = [
        (100 * (end / start - 1), f"from {amount(start)} to the {name}")
        for start, (name, end) in product(dict.fromkeys((*closes[:1], *starts)), prices.items())
        if end != start and not is_earlier(name)
    ]
    if facts.foresees and closes[1:]:
        known.append((100 * (closes[0] / closes[1] - 1), "in the last round"))
    # Without a price file, part of the move since the last mark may have been yesterday's.
    moves = [value for value, _ in known] + ([] if known and facts.round.nearby else [ZERO])
    complete = bool(closes) and facts.knows_yesterday and ticker not in splits(facts.round)
    return Fair(known, complete, unsure=(min(moves) - FEEDS_APART, max(moves) + FEEDS_APART))


def standing(claim: Claim, facts: Facts) -> Ruling:
    """Without a ticker, it is said of every holding."""
    if not claim.subjects:
        rulings = [standing(replace(claim, subjects=(each,)), facts) for each in holdings(facts.round.after)]
        return min(rulings, key=lambda each: (each.passes, not each.fails), default=NOT_BINDING)
    ticker, sign = claim.subjects[0], claim.value or ZERO
    if claim.period == "realised" and not facts.fills_of(claim):
        return NOT_BINDING
    gains = [value for value, _ in _of_a_position(claim, facts)]
    if not gains or (claim.period == "entry" and ticker not in facts.held):
        return unrecorded(claim)
    if max(sign * each for each in gains) > -EVEN:
        return Ruling(PASSED, how="as its entry shows")
    fact = f"{ticker} is {abs(gains[0]):.1f}% {'behind' if sign > 0 else 'ahead of'} its entry"
    return belied("profit", fact, replace(claim, value=None), None)


def lead(claim: Claim, facts: Facts) -> Ruling:
    """Over a ticker that was marked as the account began."""
    ticker, track = claim.subjects[0], facts.history.track
    first, now = track and track.first_marks.get(ticker), (facts.round.marks or {}).get(ticker)
    if not (first and now and facts.capital and facts.equities):
        return unrecorded(claim)
    behind = 100 * (now / first - 1) - max(value for value, _ in _since_the_start(claim, facts))
    if behind <= FIRST_BAR:
        return Ruling(PASSED, how="as its marks show")
    return belied("return", f"the account is {behind:.1f} points behind {ticker}", replace(claim, value=None), None)
