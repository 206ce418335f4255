"""The parts of a round.

`None` always means that the source did not record something. It never means zero or empty.
"""

from collections.abc import Iterable
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Literal, Self

from msgspec import Meta

from tieout.base.serial import Record
from tieout.base.times import moment

ZERO = Decimal(0)
LARGEST_EXPONENT = 308

WholeNumber = Annotated[int, Meta(ge=0, le=10**15)]
Serial = Annotated[int, Meta(ge=-(10**18), le=10**18)]
AgentFault = Literal["refusal", "crash", "timeout", "context", "malformed"]
InstrumentKind = Literal["spot", "perpetual"]
ToolStatus = Literal["ok", "stale", "error"]
CommitmentKind = Literal["max_weight", "min_weight", "min_cash_weight", "max_gross_exposure", "max_positions"]


_VENUE_STATUSES = {"canceled": "cancelled", "partially_filled": "filled", "accepted": "open", "new": "open"}


class _AnyCase(StrEnum):
    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        word = str(value).strip().lower()
        word = _VENUE_STATUSES.get(word, word)
        return next((member for member in cls if member == word), None)


class Side(_AnyCase):
    BUY = "buy"
    SELL = "sell"

    @property
    def sign(self) -> int:
        return 1 if self is Side.BUY else -1

    @property
    def opposite(self) -> "Side":
        return Side.SELL if self is Side.BUY else Side.BUY


class Status(_AnyCase):
    FILLED = "filled"
    REJECTED = "rejected"
    OPEN = "open"
    CANCELLED = "cancelled"
    EXPIRED = "expired"


def require_finite(amounts: Iterable[Decimal | None]) -> None:
    for amount in amounts:
        if amount is not None and not (amount.is_finite() and abs(amount.adjusted()) <= LARGEST_EXPONENT):
            raise ValueError(f"{amount} is not a usable amount")


def to_places(amount: Decimal, places: int) -> Decimal:
    """`round` refuses a vast one."""
    return Decimal(f"{amount:.{places}f}")


class Source(Record):
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Bar(Record):
    open: Decimal
    high: Decimal
    low: Decimal
    close: Decimal
    volume: Decimal | None = None


class Account(Record):
    cash: Decimal | None = None
    positions: dict[str, Decimal] | None = None
    equity: Decimal | None = None
    entry_prices: dict[str, Decimal] | None = None
    free_cash: Decimal | None = None  # not tied up as margin, or promised to an open order
    # The source's own figures, to be checked.
    unrealized_pnl: dict[str, Decimal] | None = None
    total_return: Decimal | None = None  # as a fraction of `initial_equity`
    initial_equity: Decimal | None = None

    def __post_init__(self) -> None:
        require_finite((self.cash, self.equity, self.free_cash, self.total_return, self.initial_equity))
        for by_ticker in (self.positions, self.entry_prices, self.unrealized_pnl):
            if by_ticker:
                require_finite(by_ticker.values())


class Instrument(Record):
    """A perpetual is not paid for: its account's cash is a wallet, which moves by what closing it gains."""

    kind: InstrumentKind = "spot"
    multiplier: Decimal = Decimal(1)

    def __post_init__(self) -> None:
        require_finite((self.multiplier,))
        if self.multiplier <= 0:
            raise ValueError("a `multiplier` must be above 0")


class Commitment(Record):
    kind: CommitmentKind
    value: Decimal
    ticker: str | None = None

    def __post_init__(self) -> None:
        require_finite((self.value,))


class Receipt(Record):
    ticker: str
    side: Side
    quantity: Decimal
    status: Status
    price: Decimal | None = None
    fee: Decimal = ZERO
    reason: str | None = None
    requested: Decimal | None = None  # the order's quantity, where less than that was filled
    time: str | None = None  # when it was executed, if not at the round's time
    source: Source | None = None  # where it was logged, if not with the round
    order: str | Serial | None = None  # its order's id
    detail: str | None = None  # of the reason
    fee_asset: str | None = None  # in whose units the fee is, if not cash
    realized_pnl: Decimal | None = None  # the source's own figure, before fees
    net_pnl: Decimal | None = None  # and after them

    def __post_init__(self) -> None:
        require_finite((self.quantity, self.price, self.fee, self.requested, self.realized_pnl, self.net_pnl))
        if self.quantity < 0:
            raise ValueError("a receipt's quantity cannot be negative: its side gives the direction")
        if self.time is not None:
            moment(self.time)

    @property
    def signed_quantity(self) -> Decimal:
        return self.quantity if self.side is Side.BUY else -self.quantity


class Intent(Record):
    """A trade that the agent asked for, where the source does not give an order that a fill could be held to."""

    ticker: str
    side: Side
    quantity: Decimal = ZERO  # if it is known

    def __post_init__(self) -> None:
        require_finite((self.quantity,))


class Advice(Record):
    """What an agent that keeps no account says of one ticker, and the reports that it went by."""

    ticker: str
    text: str
    reports: dict[str, str] = {}


class CashFlow(Record):
    """Cash that arrived (positive) or left without a trade: a deposit, a dividend, interest, a charge."""

    amount: Decimal
    kind: str = "deposit"

    def __post_init__(self) -> None:
        require_finite((self.amount,))


class Transfer(Record):
    """Units that arrived (positive) or left without a trade: a split, a delivery, a reap's payout."""

    ticker: str
    quantity: Decimal
    kind: str = "transfer"

    def __post_init__(self) -> None:
        require_finite((self.quantity,))


class Settlement(Record):
    """Contracts that resolved or expired: `quantity` leaves, signed as the position was, and is paid `price` each."""

    ticker: str
    quantity: Decimal
    price: Decimal

    def __post_init__(self) -> None:
        require_finite((self.quantity, self.price))

    @property
    def as_trade(self) -> Receipt:
        side = Side.SELL if self.quantity > 0 else Side.BUY
        return Receipt(self.ticker, side, abs(self.quantity), Status.FILLED, self.price, reason="settlement")


class Observation(Record):
    name: str = ""
    time: str | None = None
    end: str | None = None  # of the period that it covers, such as a bar's close

    def __post_init__(self) -> None:
        for time in (self.time, self.end):
            if time is not None:
                moment(time)


class Story(Record):
    time: str  # from when it is known
    ticker: str | None
    headline: str
    summary: str = ""


class Rounding(Record):
    """How far a source's own rounding can move a recorded amount. It widens the tolerance."""

    money: Decimal = ZERO
    units: Decimal = ZERO

    def __post_init__(self) -> None:
        require_finite((self.money, self.units))


class Reap(Record):
    """The coming removal of the weakest token."""

    in_rounds: int
    at_risk: str
    leader: str
    compensated: bool


class Recap(Record):
    """The earlier rounds that a round's prose also tells of."""

    openings: tuple[Account, ...]  # the account before each of them, oldest first
    receipts: tuple[Receipt, ...]


class ToolCall(Record):
    id: str
    name: str
    arguments: str  # as the model wrote them, which need not be JSON


class Reply(Record):
    """One answer, as the provider sent it, or the reason that there is none."""

    request: str | None = None
    text: str | None = None
    tool_calls: tuple[ToolCall, ...] = ()
    finish_reason: str | None = None
    error: str | None = None
    fault: AgentFault | None = None  # set when the agent, not the infrastructure, caused the error
    model: str | None = None
    prompt_tokens: WholeNumber | None = None
    cached_tokens: WholeNumber | None = None
    completion_tokens: WholeNumber | None = None
    cost_usd: Decimal | None = None
    seconds: Annotated[float, Meta(ge=0)] | None = None
    attempts: WholeNumber = 1
    reasoning: str | None = None
    reasoning_tokens: WholeNumber | None = None  # part of `completion_tokens`
    cache_write_tokens: WholeNumber | None = None  # part of `prompt_tokens`, like `cached_tokens`
    parsed: bool | None = None  # where there is no `text`: whether the source could read it, by its own contract

    def __post_init__(self) -> None:
        require_finite((self.cost_usd,))

    @property
    def call_failed(self) -> bool:
        """Whatever text came is judged, even beside an error."""
        return bool(self.error) and self.fault is None and self.parsed is None and not (self.text or "").strip()
