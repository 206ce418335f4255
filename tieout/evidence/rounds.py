"""The round: what every source becomes, and all that a check sees."""

from collections import defaultdict
from collections.abc import Collection
from decimal import Decimal
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from tieout.base.serial import Record
from tieout.base.times import moment
from tieout.evidence.answers import OURS, Answer, Parse, lenient_report
from tieout.evidence.contracts import Breach, Decision, Missing, Report, among, read_dealings, read_report
from tieout.evidence.costs import Cost, Reckoning, as_recorded, reckon
from tieout.evidence.events import MARKET_ONLY
from tieout.evidence.mandate import Mandate
from tieout.evidence.orders import Dealings, Order
from tieout.evidence.records import (
    Account,
    Advice,
    Bar,
    CashFlow,
    Commitment,
    Instrument,
    Intent,
    Observation,
    Reap,
    Recap,
    Receipt,
    Reply,
    Rounding,
    Serial,
    Settlement,
    Source,
    Status,
    ToolStatus,
    Transfer,
    require_finite,
)
from tieout.evidence.splits import is_split, splits
from tieout.evidence.steps import Step
from tieout.evidence.suites import DEFAULT_SUITE

SET_BY_READER = (
    "source",
    "previous",
    "reference",
    "ranges",
    "journal_format",
    "costs",
    "after_damage",
    "copy",
    "answer",
    "nearby",
    "prose_sources",
    "from_broker",
    "ordinal",
    "part_sources",
)
_SPOT = Instrument()


class Round(Record, dict=True):
    account: str
    time: str
    after: Account

    suite: str = DEFAULT_SUITE
    environment: str = "default"
    route: str = "default"
    prompt: str = "default"
    scenario: str | Serial | None = None
    episode: str | Serial | None = None
    repeat: Serial = 0
    drill: str | None = None
    variant: str | None = None
    synthetic: bool = False

    tickers: tuple[str, ...] | None = None
    observed: tuple[Observation, ...] | None = None
    before: Account | None = None
    decision: Reply | None = None
    orders: tuple[Order, ...] | None = None
    receipts: tuple[Receipt, ...] | None = None
    cash_flows: tuple[CashFlow, ...] = ()
    transfers: tuple[Transfer, ...] = ()
    marks: dict[str, Decimal] | None = None
    report: Reply | None = None
    prose: str | None = None
    recap: Recap | None = None
    stops: dict[str, Decimal] | None = None

    mandate: Mandate | None = None
    quotes: dict[str, Decimal] | None = None  # the prices that the agent was shown
    tool_status: ToolStatus | None = None
    regime: str | None = None
    reap: Reap | None = None
    enforced: tuple[Commitment, ...] = ()  # bounds that the platform imposes, so that promising them is empty
    borrowing: bool | None = None
    report_requested: bool = True
    frozen: bool = False  # the account was put in this state, and did not get there by its own trades
    rounding: Rounding | None = None
    declared: dict[str, Any] | None = None  # what the agent says of itself, such as its `risk_limit`

    # The reader sets these, whatever a file says.
    source: Source = Source()
    previous: Account | None = None
    reference: tuple[Bar | None, ...] | None = None  # the price file's bar for each fill
    journal_format: int | None = None  # None for a round that Tieout did not record
    costs: dict[str, Cost] | None = None  # of the positions that it began with
    after_damage: bool = False  # part of its source since the last round could not be read
    copy: bool = False  # an earlier round of the evidence says just the same
    answer: Answer = OURS

    instruments: dict[str, Instrument] = {}  # they hold for the account's later rounds too
    settlements: tuple[Settlement, ...] = ()
    open_orders: tuple[Order, ...] | None = None  # as the round ended
    steps: tuple[Step, ...] | None = (
        None  # every model call and tool call, where there is more than a reply of each kind
    )
    dealings: Dealings | None = None  # where the agent traded by calls; `decision` is then how it ended
    training_cutoff: str | None = None
    names: dict[str, str] = {}  # each ticker's company, where the source or the price file gives it
    ranges: dict[str, tuple[Decimal, Decimal] | None] = {}  # the price file's low and high then, for what is valued
    nearby: dict[str, dict[str, Decimal]] = {}  # the price file's "open", "previous close" and so on, by ticker
    prose_sources: tuple[tuple[int, Source], ...] = ()  # each part of the prose: its first line, and where it is logged
    # For a log in its own shape, which has no raw reply that Tieout's contract could read.
    rationale: str | None = None  # what the agent said before its trades, as `prose` is what it said after them
    intents: tuple[Intent, ...] | None = None
    stated_stops: dict[str, Decimal] | None = None  # as against `stops`, which are live
    advice: Advice | None = None
    sequence: Serial | None = None  # tells apart two rounds that say the same at one time
    from_broker: bool = False  # its receipts are the broker's, and the agent's own record is its prose
    ordinal: int = 1  # its place in its account
    part_sources: dict[str, Source] = {}  # where a part, or a holding's row, is logged on a line of its own

    def __post_init__(self) -> None:
        moment(self.time)
        if self.training_cutoff:
            moment(self.training_cutoff)
        for prices in (self.marks, self.stops, self.quotes, self.stated_stops):
            if prices:
                require_finite(prices.values())

    @cached_property
    def decided(self) -> Decision | Breach | Missing:
        """The decision's raw text as it was executed, parsed once for every check. A log's fills show that it was."""
        lenient = self.answer.parse == "lenient" or (not self.journal_format and self.fills)
        return self.decided_leniently if lenient else self.decided_strictly

    @cached_property
    def decided_strictly(self) -> Decision | Breach | Missing:
        return self._decision("strict")

    @cached_property
    def decided_leniently(self) -> Decision | Breach | Missing:
        strict = self.decided_strictly
        return self._decision("lenient") if isinstance(strict, Breach) else strict

    def _decision(self, parse: Parse) -> Decision | Breach | Missing:
        if self.dealings:
            return read_dealings(self.decision, self.dealings)
        market_only = self.journal_format == MARKET_ONLY
        return among(self.answer.decision(self.decision, self._spelt, parse, market_only=market_only), self.tickers)

    @property
    def _spelt(self) -> Collection[str]:
        return self.tickers or self.marks or ()

    @cached_property
    def reported(self) -> Report | Breach | Missing:
        return read_report(self.report)

    @property
    def calls(self) -> list[Reply]:
        """The replies over which usage and cost are summed."""
        replies = (self.decision, self.report) if self.steps is None else (step.reply for step in self.steps)
        return list(filter(None, replies))

    @cached_property
    def reported_leniently(self) -> Report | Breach | Missing:
        return lenient_report(self.report, self.reported, self._spelt)

    @cached_property
    def reckoning(self) -> Reckoning:
        """What each of `trades` closed, and the costs that are left."""
        held = (self.opening or Account()).positions
        held = self.implied_positions if held is None and not self.transfers else held
        if held is None or self.receipts is None:
            return Reckoning((), {})
        return reckon(held, self.opening_costs, self.trades, splits(self))

    @property
    def implied_positions(self) -> dict[str, Decimal] | None:
        """As the round began, for one that does not say: those that it ended with, and did not get."""
        if self.after.positions is None:
            return None
        held = defaultdict(Decimal, self.after.positions)
        for trade in self.trades:
            held[trade.ticker] -= trade.signed_quantity
        for transfer in self.transfers:
            held[transfer.ticker] -= transfer.quantity
        return dict(held)

    @property
    def opening_costs(self) -> dict[str, Cost]:
        return as_recorded(self.costs or {}, self.opening)

    @cached_property
    def closing_costs(self) -> dict[str, Cost]:
        """Units that came or went, by no trade or split, leave a position's cost unknown."""
        moved = {each.ticker for each in self.transfers if not (is_split(each) and each.ticker in splits(self))}
        return as_recorded({t: cost for t, cost in self.reckoning.costs.items() if t not in moved}, self.after)

    def instrument(self, ticker: str) -> Instrument:
        return self.instruments.get(ticker, _SPOT)

    def following(self, last: "Round | None") -> "Round":
        """With what carries over from the account's last round."""
        if last is None:
            return replace(self, previous=None, costs=None, ordinal=1)
        instruments = last.instruments | self.instruments if self.instruments else last.instruments
        costs, ordinal = last.closing_costs, last.ordinal + 1
        return replace(self, previous=last.after, costs=costs, instruments=instruments, ordinal=ordinal)

    @property
    def opening(self) -> Account | None:
        """The account as the round began."""
        if self.before and self.before.positions is None and self.previous and self.previous.positions is not None:
            return replace(self.before, positions=self.previous.positions)
        return self.before or self.previous

    @property
    def fills(self) -> list[Receipt]:
        return [receipt for receipt in self.receipts if receipt.status is Status.FILLED] if self.receipts else []

    @property
    def trades(self) -> list[Receipt]:
        """The fills, and then the settlements."""
        return [*self.fills, *(each.as_trade for each in self.settlements)] if self.settlements else self.fills

    @property
    def rejections(self) -> list[Receipt]:
        return [receipt for receipt in self.receipts or () if receipt.status is Status.REJECTED]
