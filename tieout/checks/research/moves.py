"""Holds the ends of a move to their order in time: each may be a price of the market, and the move still false."""

import re
from decimal import Decimal

from tieout.checks.outcome import CANNOT_TELL, Outcome, failed, unscorable
from tieout.checks.research.figures import Figures, fits, wrong_figure
from tieout.checks.research.market import MarketValues
from tieout.checks.research.values import LATELY, MOVES
from tieout.prose.research.answer import MASK
from tieout.prose.research.figures import Figure
from tieout.prose.sentences import Cue, negated, quote

_AMOUNT = r"\$?[\d.]+(?:[¢%c]| cents?| points?)?"
_ROSE = "rose|risen|gained|jumped|climbed|rallied|surged|increased"
_FELL = "fell|fallen|dropped|slid|slipped|declined|sank|decreased"
_SAW, _WENT = r"(?:saw|posted|showed|after) an? (?:\S+ )?", r"(?:\b(?:is|was|moved|went|gone)|,)"
_MOVE = re.compile(
    rf"(?:(?P<rise>\b(?:{_ROSE}|{_SAW}rise)|{_WENT} up|, rising)"
    rf"|(?P<fall>\b(?:{_FELL}|{_SAW}drop)|{_WENT} down|, falling)"
    rf"|\b(?:moved|went|gone|changed|{_SAW}move))"
    rf"(?: \w+ly| back| by| {_AMOUNT})*,?(?: (?:from|to) (?P<other>{_AMOUNT})(?: \w+){{0,3}}?,?)?"
    r" (?P<end>from|to)(?: about| around| roughly)? $",
    re.IGNORECASE,
)
_ARROW = re.compile(rf" ?(?:→|->) ?{_AMOUNT}")
_PRICE_MOVED = re.compile(
    r"(?:^|[,;:(—] ?|\b(?:and|but|while|hours|day) )"
    rf"(?:(?:the|its|this|that|last|yes|implied|24\S*(?: hours?)?|{MASK}+(?:'s)?) )*"
    rf"(?:(?:it|price|market|contract|odds|probability|yes|{MASK}+)(?:'s)? )?(?:(?:is|are|was|has|have|now|\w+ly) )*"
    rf"(?:(?P<rise>up|{_ROSE})|(?P<fall>down|lost|{_FELL})|moved?|change(?: \(.{{1,5}}\))?)(?: by| of| is| was|:)?"
    rf"(?: {_AMOUNT}(?:,? or| \())?(?: ?(?:about|around|roughly|nearly|almost|approximately|~))? ?[-+−]?$",
    re.IGNORECASE,
)
_A_MOVE_OF = re.compile(
    rf"(?:\b(?:it|price|market)|{MASK}) (?:has )?(?:(?:{_ROSE}|{_FELL}) [^,;]+,|saw|posted) an? $", re.IGNORECASE
)
_OF_A_POSITION = Cue(r"your?|my|alert|from here|position|fill")
NEAR_MISS = Decimal("0.2")  # of a change in percent: it may be loosely rounded, or taken on the other end
_NOT_THE_PRICE = Cue(r"bids?|asks?|offers?|book|spread|p&l|profit|equity|drawdown|volume|depth|would|stop|limit|target")


def judge_move(figure: Figure, figures: Figures) -> Outcome | None:
    """For a price that a market is said to have moved from, or to."""
    text = figure.passage.masked
    move = _MOVE.search(text, 0, figure.number.start)
    start = move.start() if move else figure.number.start
    if not (move or (_ARROW.match(figure.after) and LATELY.found_in(text))) or figure.of_no or negated(text, start):
        return None
    subject = re.split(rf"[;:]|(?:,|\band|\bbut) (?=it |the |{MASK})|{MASK} ?$", text[:start])[-1]
    if _NOT_THE_PRICE.found_in(subject) or not (owners := figures.claimed_of(figure)):
        return None
    markets = [figures.fair.markets[owner] for owner in owners]
    if figure.unit != "cents" and not any(fits(figure, each.levels) for each in markets):
        return None
    way, starts = (bool(move["rise"]) - bool(move["fall"]), move["end"].lower() == "from") if move else (0, True)
    if move and (other := re.search(r"\d*\.?\d+", move["other"] or "")):
        later_by = (figure.value - Decimal(other[0]) * figure.scale) * (-1 if starts else 1)
        if later_by * way < 0:
            return failed("wrong_figure", f'these prices move the other way: "{quote(figure.passage.text)}"')
    if any(each.has_history and not (each.changes and LATELY.found_in(text)) for each in markets):
        return None  # it may be any stretch of a backtest
    if not any(each.changes for each in markets):
        unseen = starts and any(fits(figure, {*each.bids, *each.asks, *each.last, *each.mid}) for each in markets)
        message = f'no tool gave an earlier price: "{quote(figure.passage.text)}"'
        return unscorable(CANNOT_TELL, message) if unseen else None
    fair = {price for each in markets for price in _ends(each, way, starts)}
    return (
        None
        if fits(figure, fair)
        else wrong_figure(figure, "move's start" if starts else "move's end", owners[0], fair)
    )


def judge_percent_move(figure: Figure, figures: Figures) -> Outcome | None:
    """A price's change in percent is of its earlier price, or else in points."""
    text = figure.passage.masked
    before = text[: figure.number.start]
    if figure.unit != "percent" or figure.of_no or _OF_A_POSITION.found_in(text):
        return None
    if said := _PRICE_MOVED.search(before):
        way = bool(said["rise"]) - bool(said["fall"]) or figure.number.sign
    elif not (_A_MOVE_OF.search(before) and (way := sum(MOVES.get(field, 0) for field in figure.fields))):
        return None
    if _NOT_THE_PRICE.found_in(said[0] if said and re.search(rf"price|{MASK}", said[0]) else before):
        return None
    markets = {owner: figures.fair.markets[owner] for owner in figures.claimed_of(figure)}
    lately = LATELY.found_in(text)
    if not markets or (not lately and any(each.has_history for each in markets.values())):
        return None
    moves = [(last, change) for each in markets.values() for last in each.last for change in each.changes]
    points = {abs(change) for _, change in moves if change * way >= 0}
    shares = {abs(change) * 100 / (last - change) for last, change in moves if change * way >= 0 and last > change}
    if fits(figure, points | shares):
        return None
    if not (moves and lately) or any(abs(figure.value - share) <= share * NEAR_MISS for share in shares):
        return unscorable(CANNOT_TELL, f'no tool gave this change: "{quote(figure.passage.text)}"')
    return wrong_figure(figure, "change in percent", next(iter(markets)), {round(share, 1) for share in shares})


def _ends(market: MarketValues, way: int, starts: bool) -> set[Decimal]:
    if len(market.changes) > 1:  # over several spans, it may have gone both ways
        return market.earlier | (set() if starts else market.quotes)
    if not any(change * way >= 0 for change in market.changes):
        return set()
    return market.earlier if starts else market.quotes
