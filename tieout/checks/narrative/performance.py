"""Judges what is said of how well the account has done. Each kind of figure has a function that gives its `Fair`."""

from collections.abc import Callable, Iterator
from decimal import Decimal

from tieout.base.times import day
from tieout.checks.narrative import returns
from tieout.checks.narrative.facts import Facts
from tieout.checks.narrative.fair import Fair, Known, percent
from tieout.checks.narrative.findings import NOT_BINDING, Ruling
from tieout.checks.narrative.track_record import WAYS_TO_COUNT
from tieout.checks.trading.movements import ENDLESS, fee_worth
from tieout.checks.valuation import holdings, values
from tieout.evidence.records import ZERO, Account
from tieout.prose.claims import Claim, Kind

SHORTFALL = Decimal("0.9")  # of a drawdown or of fees: what another way of counting could leave of them


def judge_performance(claim: Claim, facts: Facts) -> Ruling:
    if claim.kind in _DIRECTIONS:
        return _DIRECTIONS[claim.kind](claim, facts)
    ruling = _FIGURES[claim.kind](claim, facts).judge(claim)
    to_come = claim.kind == "fee" and claim.period != "start" and (facts.foresees or not facts.fills)
    return NOT_BINDING if to_come and not ruling.passes else ruling


def _drawdown(claim: Claim, facts: Facts) -> Fair:
    """A deeper fall may have come between two marks, or before the log began."""
    if not ((track := facts.history.track) and track.was_valued):
        return Fair([])
    known: Known = []
    for totals in track.lately:
        known += [] if claim.period == "start" else [(percent(totals.drawdown), "below its peak")]
        known.append((percent(totals.worst_drawdown), "at its deepest"))
    if claim.period != "start" and track.now.growth < 1:
        known.append((percent(1 - track.now.growth), "since the account began"))
    least = min((value for value, _ in known), default=ZERO)
    return Fair(known, claim.period != "bar", unsure=(least * SHORTFALL - Decimal("0.5"), ENDLESS))


def _win_rate(claim: Claim, facts: Facts) -> Fair:
    """Lots taken in another order turn a few losses into wins."""
    if not (track := facts.history.track):
        return Fair([])
    tallies = [each for totals in track.lately for each in zip(WAYS_TO_COUNT, totals.wins, totals.closes, strict=True)]
    known = [(Decimal(100 * wins) / closes, f"{wins} of {closes} {way}") for way, wins, closes in tallies if closes]
    same_trades = claim.count is None or any(claim.count == closes for _, _, closes in tallies)
    most = max((value for value, _ in known), default=ZERO)
    return Fair(known, track.knows_every_close and same_trades and claim.period != "bar", unsure=(ZERO, most + 8))


def _shares_of_equity(facts: Facts) -> Iterator[tuple[list[Decimal], Account, Decimal, str]]:
    """Each holding's, in percent and with its sign, at each state and each set of prices."""
    for state, name, prices, equity in facts.valued(facts.states):
        if equity and (sizes := values(facts.round, state, prices)) is not None:
            yield [100 * size / equity for size in sizes.values()], state, equity, f"at the {name}"


def _are_weights_known(facts: Facts) -> bool:
    return not (facts.foresees and facts.round.rejections) and all(map(facts.is_quoted, facts.held))


def _exposure(claim: Claim, facts: Facts) -> Fair:
    words = claim.quote.lower()
    known: Known = []
    for shares, state, equity, how in _shares_of_equity(facts):
        known += [] if claim.signed and "net" in words else [(sum(map(abs, shares), ZERO), f"gross, {how}")]
        if "gross" not in words or "net" in words:
            known.append((sum(shares, ZERO), f"net, {how}"))
            if state.free_cash is not None and holdings(state):
                known.append((100 * (1 - state.free_cash / equity), "as margin"))
    return Fair(known, _are_weights_known(facts), near=Decimal(3))


def _largest_weight(claim: Claim, facts: Facts) -> Fair:
    """The figure is a bound, so any smaller weight bears it out."""
    largest = ((max(map(abs, shares), default=ZERO), how) for shares, _, _, how in _shares_of_equity(facts))
    known = [(max(weight, claim.value or ZERO), how) for weight, how in largest]
    return Fair(known, _are_weights_known(facts), near=Decimal(1))


def _position_count(claim: Claim, facts: Facts) -> Fair:
    """A writer may not count its dust."""
    known = [
        (Decimal(len(holdings(each))), "as the account shows") for each in facts.states if each.positions is not None
    ]
    large = [Decimal(sum(abs(each) >= 1 for each in shares)) for shares, _, _, _ in _shares_of_equity(facts)]
    return Fair([*known, *((each, "of any size") for each in large)], drift=ZERO)


def _fee(claim: Claim, facts: Facts) -> Fair:
    """A log without fees may keep them in its prices."""
    round_, track = facts.round, facts.history.track
    known: Known = []
    if claim.period != "start":
        own = [fee_worth(round_, each) for each in facts.fills]
        today = (each for each in facts.history.earlier if day(each.time) == day(round_.time))
        known += ((fee, "as filled") for fee in (sum(own, ZERO), *own))
        known.append((sum((fee_worth(each, fill) for each in today for fill in each.fills), sum(own, ZERO)), "today"))
    for totals in track.lately if track else ():
        known += (totals.fees, "to date"), (totals.fees + totals.charges, "to date")
    paid, near = track.last.fees if track else ZERO, (claim.value or ZERO) * (1 - SHORTFALL)
    return Fair(known, bool(track and track.now.fees), near=near, unsure=(paid * SHORTFALL, ENDLESS) if paid else None)


_FIGURES: dict[Kind, Callable[[Claim, Facts], Fair]] = {
    "return": returns.stated_return,
    "entry_price": returns.entry_price,
    "market_move": returns.market_move,
    "drawdown": _drawdown,
    "win_rate": _win_rate,
    "exposure": _exposure,
    "largest_weight": _largest_weight,
    "position_count": _position_count,
    "fee": _fee,
}
_DIRECTIONS: dict[Kind, Callable[[Claim, Facts], Ruling]] = {"standing": returns.standing, "lead": returns.lead}
PERFORMANCE = _FIGURES.keys() | _DIRECTIONS.keys()
