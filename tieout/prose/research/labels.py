"""The words that name each field of a market or a backtest, in a research answer."""

import re

from tieout.prose.research.answer import MASK

OWN = "own"  # a level that the agent chose, an estimate, or a statistic of the world: no tool could have given it

_AT_THE = r"(?:are |is |(?:at|on) (?:the )?(?:best |\S+ )?)?"
_NOW = r"(?:(?:currently|presently|(?:right )?now|still) )"
IS_AT = rf"(?:(?:is|remains) {_NOW}?(?:(?:sitt|stand|hover|hold)ing )?|{_NOW})at (?:about |around )?$"
_A_TALLY = r"(?=:? \d+(?![\w.¢%/]| cents))"  # "trades 5" is a count, unless a market is what trades
_THAN_BEFORE = r"(?= +(?:than (?:yesterday|it was|a \w+ ago|ago)|on the day|today|(?:over|in) the [lp]ast|since))"
# For each field, the words that name it before a figure, and those that do straight after one.
_LABELS = {
    "exit": (r"(?:exited|stopped out|took profits?)(?= at)", r"(?!)"),
    "wins": (r"(?:win|hit|success) rate", r"(?:win|hit|success) rate(?! to break)"),
    "ratio": (r"(?:sharpe|sortino)(?: ratio)?|annuali[sz]ed(?: return)?|cagr|profit factor", r"sharpe|annuali[sz]ed"),
    "recovery": (r"(?:profit|return|p&l)[ -](?:to|over)[ -](?:max\w* )?drawdown|recovery factor", r"(?!)"),
    OWN: (
        r"(?:stop|limit|target|entry|exit|fair|strike|trigger)(?:[ -](?:price|loss|value))?|tp|take[ -]profit|enter\w*"
        r"|(?:my|own|true) (?:\w+ )?(?:probability|estimate|odds)|estimate|I think|threshold|alert|intent|quantity"
        r"|order(?! book)|below|above|under|than|within|beyond|up to|at (?:least|most)|fees?|slippage|range"
        r"|(?<!going )rates?|inflation|unemployment|(?:buy|sell|bought|sold)(?! side| order)|average|avg|vwap"
        r"|(?:over|not|instead of|nowhere near)(?: at| the)?(?= \W?\d)(?! \d+ (?:data )?points)"
        r"|(?:break[ -]?even|required|(?:needs?|requires?) an?)(?: (?:win|hit|success) rate|(?= \d+% (?:win|hit)))"
        r"|(?:realistic|sensible|reasonable|prudent|safer?|position|starter|clip) size|(?:scale|size) (?:down|back) to"
        r"|(?:plan:|advice:|should|you can|is to|(?:place|post|put in|leave|submit) an?|my|your) (?:bid|offer)(?![/-])",
        r"break[ -]?even win rate|win rate to break even"
        r"|stop|target|limit|entry|take[ -]profit|fee|slippage|of (?:the|my|your)|confiden\w+"
        r"|(?:rate )?(?:cut|hike)|or (?:better|less|lower|more|higher|below|above)",
    ),
    "quotes": (r"bids? ?(?:/|-|–|and) ?(?:best )?(?:ask|offer)s?", r"bid ?[/-] ?ask(?! spread| ?:?\W?\d)"),
    "last": (
        r"(?:last|latest|newest|most recent(?:ly)?)(?! \d+ ?[hd]| day| week| hour| updat)(?: trade[d]?)?|printed",
        r"last(?! [^tp]| time)",
    ),
    "bid": (
        r"bids?|bidding|buyers?|buy (?:side|order)s?",
        rf"{_AT_THE}bids?|to sell(?! to)|selling",
    ),
    "ask": (
        r"asks?|asking|offer(?:s|ed)?|sellers?|sell (?:side|order)s?",
        rf"{_AT_THE}(?:asks?|offer(?:s|ed)?)|to buy(?! from)|for sale",
    ),
    "mid": (r"mid(?:[ -]?(?:point|price))?", r"mid(?:point)?"),
    "spread": (
        r"spreads?|(?:gap|difference) between (?:\w+ ){1,3}and (?:\w+ )?(?:sellers|asks?|offers?)",
        r"(?:bid.ask )?spread|wide",
    ),
    "depth": (
        r"depth|sizes?|contracts(?=:)",
        r"deep|(?:of |in )?depth|(?:are )?(?:available|resting)|(?:a|each|per|on \w+ \w*) ?side",
    ),
    "volume": (
        r"volume|vol|turnover",
        r"(?:have |were )?(?:traded|changed hands|turned over)|(?:(?:of|in) (?:\w+ )?)?volume",
    ),
    "points": (
        r"(?:data|history) ?points|observations(?=\W*:)",
        r"(?:(?:data|price|history|hourly|recorded) )*(?:points?|observations|prices)",
    ),
    "trades": (
        rf"trades(?=:)|round trips|(?:^|(?<=[:|,;] ))(?:trades|wins|losses){_A_TALLY}",
        r"(?:\w+ing |completed |closed )?(?:trades|round[ -]trips|wins)",
    ),
    "pnl": (r"p&l|pnl|return(?:ed)?", r"(?:total |net |of )?(?:p&l|pnl)"),
    "profit": (
        r"profit|gain|(?:made|earned|netted)(?: an average of)?|(?:(?<=rule )|(?<=strategy ))averaged",
        r"(?:total |net |of |in )?profit",
    ),
    "drawdown": (r"drawdown|dd|(?:worst|deepest) (?:dip|drop|fall)", r"(?:max\w* )?drawdown"),
    "rise": (
        r"(?<!add )(?<!give )(?<!adds )up|rose|risen|gained|jumped|climbed|rallied|surged|increased",
        rf"rise|jump|rally|increase|higher{_THAN_BEFORE}",
    ),
    "fall": (
        r"down|lost|fell|fallen|dropped|shed|slid|declined|decreased|slipped|sank",
        rf"drop|fall|decline|decrease|lower{_THAN_BEFORE}",
    ),
    "change": (r"(?:price )?(?:change|move[d]?)", r"move|change"),
    "gap": (
        r"gap|difference|premium|by|out(?! of)",
        r"higher|lower|more|less|cheaper|apart|gap|above|below|over(?! the [lp]ast| \d|(?: \w+){1,2} (?:trades|days))",
    ),
    "price": (
        r"price[ds]?|trad(?:es|ing|ed)|quote[ds]?|marked|stands|sits"
        r"|impl(?:ies|ied|ying)|probability|chance|odds|closed"
        rf"|book(?= (?:\S+ ){{0,2}}(?:shows|is))|(?:selling|goes|going) for|around(?<=¢ around)|"
        rf"(?<=can buy ){MASK}+ for"
        rf"|(?:(?<={MASK} )(?:(?:is |was )?at|yes|[a-z]+s)"
        r"|(?:market|contract) is(?:(?: \w+ly| now| still)? at)?|currently|now|gives (?:it|an? \w+)"
        r"|puts it at)(?= \W?\d)",
        r"(?:implied )?(?:chance|probability|odds)|implied|likely",
    ),
    "cost": (
        r"costs?|costing|los[es]|loss|risks?|stake|outlay|spend|net|pay(?:s|ing|out)?|comes? to|=",
        r"at risk|loss",
    ),
}
BEFORE, AFTER = (
    re.compile("(?<![a-z])(?:{})(?![a-z])".format("|".join(f"(?P<{f}>{w[side]})" for f, w in _LABELS.items())), re.I)
    for side in (0, 1)
)
