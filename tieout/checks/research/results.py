"""Which part of a backtest a figure speaks of: the whole, each trade, or only some of the trades."""

import re
from decimal import Decimal

from tieout.checks.research.market import MarketValues
from tieout.prose.research.figures import Figure
from tieout.prose.sentences import SUPPOSING, Cue

_TRADE = r"(?:\w+ )?(?:trade|round[ -]trip)\b"
_SCOPE_AFTER = re.compile(
    rf"(?: per contract| (?:of |in )?(?:profit|P&L))? ?(?:(?P<each>(?:per |an? |/ ?|(?:on|for) (?:each|every) ){_TRADE}"
    r"|each\b|apiece|on average)|(?P<total>(?:in )?total\b|overall|in all$|altogether|combined))",
    re.IGNORECASE,
)
_RESULT = r"(?: \w+)? (?:p&l|pnl|profit|gain|win|loss|return|result|of)\b|\W*$"
_SCOPE_BEFORE = re.compile(
    rf"\b(?:(?P<each>(?:average[ds]?|avg|mean)(?={_RESULT})|per[ -]{_TRADE}|(?:each|every) {_TRADE} \w+ \W?$)"
    rf"|(?P<total>(?:total|overall|^cumulative)(?={_RESULT}))|(?P<open>unreali[sz]ed)|(?P<closed>reali[sz]ed))",
    re.IGNORECASE,
)
_OF_THE_WHOLE = Cue(r"(?:(?:rule|strategy|back-?test)(?: \w+ed| made| lost|'s P&L)|^net P&L)(?: was| is| of)?\W*$")
_OF_A_TRADE = Cue(r"trade|trip|entr\w+|exit\w*|best|worst|first|last|once|then|times?|each|open")
_AND_MORE = re.compile(r"[^,;]{0,6}(?:, |[-–]| to | and | or )\W?[\d.]+(?:¢| cents)")
_AFTER_COSTS = Cue(r"spreads?|net|after|costs?|slippage|fees?|fills?|leav\w+|left|would|cross\w*")
_GAINING = re.compile(r" (?:each )?(?:made|earned|gained|returned|netted|won|lost) \W?(\d+)(?:¢| cents)")
_EXITING = re.compile(
    r" (?:exited|closed|filled|sold)(?: exactly)? (at|above|below)(?: exactly)? (?:(\d+)|the (?:\S+ )?(target|stop))"
)
_WHOLE_TRADES = re.compile(
    r" ?(?:complete\w* )?(?:round[ -]trips|wins|(?:winning|losing) trades)\b(?!:)", re.IGNORECASE
)
_OF_THEM_ALL = Cue(
    r"w[io]n\w*|los[et]\w*|profit\w*|stop\w*|target|total|made|gave|executed|triggered|completed|closed|occurred"
    r"|happened|taken|took place|generated|produced|recorded|simulated|fired|resulted|placed|yielded|netted|earned"
)


def _scope_of(figure: Figure) -> str:
    """`each`, `total`, `open`, `closed`, or nothing where the words leave it open."""
    if after := _SCOPE_AFTER.match(figure.after):
        return str(after.lastgroup)
    own_words = re.split(r"[¢$%]|\d cents| and | for ", figure.before.rstrip("$+-−"))[-1]
    if named := {str(match.lastgroup) for match in _SCOPE_BEFORE.finditer(own_words)}:
        return next(scope for scope in ("each", "open", "closed", "total") if scope in named)
    # What "the rule made" is its total, unless the words go on to a part of it or to a list.
    text = figure.passage.masked
    ends = re.match(r"$| (?:over|across) ", figure.after) and not _AND_MORE.match(text, figure.number.end)
    whole = ends and _OF_THE_WHOLE.found_in(own_words) and not _OF_A_TRADE.found_in(f"{figure.passage.heading} {text}")
    return "total" if whole else ""


def results_meant(figure: Figure, market: MarketValues) -> tuple[set[Decimal], set[Decimal]]:
    """The profits that it may mean, with their signs; and what the spread would take or leave of them."""
    each, closed = market.results, sum(market.results, Decimal())
    net = market.net_profits if _AFTER_COSTS.found_in(figure.passage.masked) else set()
    match _scope_of(figure) if market.totals else "":
        case "each":
            counts = {len(each), len(market.traded_at("entry"))} - {0}
            gross = {*each, *(whole / count for whole in (closed, *market.totals) for count in counts)}
            return gross, {abs(profit - spread) for profit in gross for spread in market.spread if net}
        case "total":
            return market.totals | ({closed} if each else set()), net
        case "open":
            return {total - closed for total in market.totals}, set()
        case "closed":
            return {closed, *each}, net
    return market.profits, market.net_profits


def mistaken_totals(figure: Figure, market: MarketValues) -> set[Decimal]:
    """Those that a figure "per trade" cannot be, whatever else it is of."""
    if not re.match(rf" (?:per|a) {_TRADE}", figure.after):
        return set()
    return set(map(abs, market.totals - results_meant(figure, market)[0]))


def trades_meant(figure: Figure, market: MarketValues, rule: dict[str, Decimal]) -> set[Decimal]:
    """The count in "two trades made 12¢" is of those that did."""
    said, exits = _said_of_them(figure), market.traded_at("exit")
    if gained := _GAINING.match(said):
        count = sum(abs(result) == int(gained[1]) for result in market.results)
        return market.trades | ({Decimal(count)} if count else set())
    if (exited := _EXITING.match(said)) and (level := Decimal(exited[2]) if exited[2] else rule.get(exited[3])):
        way = {"at": 0, "above": 1, "below": -1}[exited[1]]
        count = sum(price.compare(level) == way for price in exits)
        return {Decimal(count)} | (set() if way else market.trades)  # "at the target" may also be past it
    if market.results and _WHOLE_TRADES.match(figure.after) and not SUPPOSING.found_in(figure.passage.masked):
        return market.trades - {Decimal(market.legs)}  # the tool lists each leg as a trade, but a leg is no win
    return market.trades


def is_of_some_trades(figure: Figure) -> bool:
    """It may count a part that cannot be worked out: "two trades lasted a day", "the first three trades"."""
    said = _said_of_them(figure)
    if re.search(r"\b(?:first|last|other|best|worst|remaining) $", figure.before):
        return True
    is_subject = re.fullmatch(r" ?(?:(?:and|only|just) )*", figure.before, re.IGNORECASE)
    has_verb = re.match(r"(?: were)? (?:\w+ed|took|came|ran|held) \w", said)
    return bool(is_subject and has_verb) and not (_OF_THEM_ALL.found_in(said) or _EXITING.match(said))


def _said_of_them(figure: Figure) -> str:
    return re.sub(r"^.*?(?:trades|trips|wins)", "", figure.after)
