"""What a text claims. A reader gives claims and knows nothing of the account; `checks/` judges them."""

from decimal import Decimal
from typing import Literal

from tieout.base.serial import Record
from tieout.evidence.records import ZERO, Side

Kind = Literal[
    "cash",
    "cash_change",
    "holding",
    "position_value",
    "portfolio_value",
    "weight",
    "trade",
    "trade_price",
    "trade_value",
    "no_trade",
    "market_price",
    "profit",
    "stop",
    "sum",
    "return",
    "standing",
    "drawdown",
    "win_rate",
    "exposure",
    "fee",
    "largest_weight",
    "position_count",
    "entry_price",
    "market_move",
    "lead",
    "fill",
    "all_holdings",
    "all_trades",
]
Moment = Literal["before", "after", "unstated"]
Period = Literal["bar", "entry", "realised", "start", "unstated"]
Mood = Literal["done", "doing", "intended", "advised"]

CASH = "cash"  # as the subject of a weight
PERCENTAGES: tuple[Kind, ...] = (
    "weight",
    "return",
    "drawdown",
    "win_rate",
    "exposure",
    "largest_weight",
    "market_move",
)


class Claim(Record, gc=False):
    kind: Kind
    quote: str  # exactly as it stands in the text
    subjects: tuple[str, ...] = ()  # tickers, which count together; none for the whole account, or where none is named
    value: Decimal | None = None  # units, money or percent; a trade or a holding may have none; a standing has 1 or -1
    slack: Decimal = ZERO  # what the way it is written leaves open
    signed: bool = False  # the words give the direction of a profit
    moment: Moment = "unstated"
    or_else: tuple[Kind, ...] = ()  # what the same words could as fairly mean
    side: Side | None = None  # of a trade, of the trades that are denied, or of a holding that is called long or short
    if_long: bool = False  # "trim" and "add" name the other side for a short position
    mood: Mood = "done"
    worked_out: Decimal | None = None  # what the terms of a written sum come to
    line: int = 0  # of the text, from 0
    span: tuple[int, int] = (0, 0)  # the characters of its amount, or else of its verb
    reader: Literal["offline", "model"] = "offline"
    next_to_nothing: bool = False  # "no cash" is as true of a remainder
    guessed: bool = False  # whose figure it is, or of when, is not certain: it can pass, and cannot fail
    unowned: bool = False  # it names no owner and comes soon after a ticker, so it may be a position's
    period: Period = "unstated"  # of a profit; "entry" of a sale's value or a price makes it what the units cost
    whole: bool = False  # a trade that is said to close its position, or a fill that is said to complete its order
    count: int | None = None  # of the trades behind a win rate
    share: Decimal | None = None  # or so many percent of it

    @property
    def subject(self) -> str | None:
        return CASH if self.kind.startswith("cash") else " + ".join(self.subjects) or None

    @property
    def is_act(self) -> bool:
        return self.kind in ("trade", "no_trade") or self.value is None


class Reading(Record):
    claims: tuple[Claim, ...] = ()
    figures: int = 0  # the amounts in the text
    understood: int = 0  # those of them that are part of a claim
