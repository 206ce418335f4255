"""A small, correct paper-trading account, and the three files of evidence that it leaves."""

from __future__ import annotations

import csv
import json
from dataclasses import asdict, dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

ROUNDS = 130
WARM_UP = 20  # bars before the first round, so that the price file can settle a 20-day average
CAPITAL = 100_000.0
FEE = 0.001


class Market(NamedTuple):
    prices: dict[str, float]
    volatility: float
    decimals: int  # of a quantity
    days_a_week: int
    hours: tuple[str, str, str]  # the open, the middle of the day and the close, in UTC


SHARES = Market(
    {"AAPL": 228, "MSFT": 415, "NVDA": 135, "AMZN": 205, "JPM": 240, "GLD": 245, "SPY": 590},
    volatility=0.015,
    decimals=0,
    days_a_week=5,
    hours=("14:31", "17:00", "21:00"),
)
CRYPTO = Market(
    {"BTC": 94_000, "ETH": 3_300, "SOL": 190, "BNB": 700, "AVAX": 38, "LINK": 22},
    volatility=0.028,
    decimals=4,
    days_a_week=7,
    hours=("00:01", "12:00", "23:59"),
)


class Bar(NamedTuple):
    open: float
    high: float
    low: float
    close: float


@dataclass(frozen=True)
class Order:
    id: str
    ticker: str
    side: str
    quantity: float
    type: str = "market"
    limit_price: float | None = None
    stop_price: float | None = None
    time_in_force: str = "day"


@dataclass(frozen=True)
class Receipt:
    order: str
    ticker: str
    side: str
    quantity: float
    requested: float
    status: str
    time: str
    price: float | None = None
    fee: float = 0.0
    reason: str | None = None
    realized_pnl: float | None = None


class Holding(NamedTuple):
    ticker: str
    quantity: float
    cost: float
    mark: float
    stop: float | None

    @property
    def value(self) -> float:
        return self.quantity * self.mark

    @property
    def gain(self) -> float:
        return self.mark / self.cost - 1


@dataclass
class Day:
    """One round: the agent decides before the open, and writes its update after the close."""

    date: date
    market: Market
    bars: dict[str, Bar]
    past: list[Day] = field(repr=False, compare=False)
    orders: list[Order] = field(default_factory=list)
    receipts: list[Receipt] = field(default_factory=list)
    at_broker: list[Receipt] = field(default_factory=list)
    resting: list[Order] = field(default_factory=list)
    holdings: dict[str, Holding] = field(default_factory=dict)
    marks: dict[str, float] = field(default_factory=dict)
    cash: float = CAPITAL
    equity: float = CAPITAL
    rationale: str = ""
    prose: str = ""

    @property
    def before(self) -> Day:
        return self.past[-1]

    def fills(self, side: str | None = None) -> list[Receipt]:
        return [r for r in self.receipts if r.status == "filled" and side in (None, r.side)]


def calendar(market: Market, rng: Random) -> list[Day]:
    """Random walks with a common factor. A market that closes overnight gaps, now and then by a lot."""
    dates = (date(2025, 1, 6) + timedelta(n) for n in range(2 * ROUNDS))
    days: list[Day] = []
    for today in [d for d in dates if d.weekday() < market.days_a_week][: WARM_UP + ROUNDS]:
        mood, bars = rng.gauss(0, 0.6), {}
        for ticker, first in market.prices.items():
            gap = rng.gauss(0, 0.06 if rng.random() < 0.04 else 0.005) if market.days_a_week < 7 else 0
            start = (days[-1].bars[ticker].close if days else first) * (1 + gap)
            end = start * (1 + market.volatility * (mood + rng.gauss(0, 0.7)))
            high = max(start, end) * (1 + market.volatility * rng.random() / 2)
            low = min(start, end) * (1 - market.volatility * rng.random() / 2)
            bars[ticker] = Bar(*(round(price, 2) for price in (start, high, low, end)))
        days.append(Day(today, market, bars, days[:], marks={ticker: bar.close for ticker, bar in bars.items()}))
    return days


class Account:
    """An agent, its broker and its books. Each step is a method, so that a bug can be one override."""

    def __init__(self, seed: str, market: Market) -> None:
        self.seed, self.market, self.cash = seed, market, CAPITAL
        self.positions: dict[str, float] = {}
        self.costs: dict[str, float] = {}
        self.stops: dict[str, Order] = {}

    def run(self) -> list[Day]:
        days = calendar(self.market, Random(self.seed))[WARM_UP:]
        for self.number, self.day in enumerate(days, 1):
            self.rng = Random(f"{self.seed} {self.number}")  # afresh, so that a bug does not reshuffle later luck
            self.trade()
            self.close()
        return days

    def trade(self) -> None:
        # A daily bar cannot say whether an order or a stop came first, so the two never meet in one ticker.
        stopping = {ticker for ticker, stop in self.stops.items() if self.stop_price(stop)}
        self.day.orders = [order for order in self.decide() if order.ticker not in stopping]
        for order in self.day.orders:
            self.settle(order, self.execute(order))
        for ticker in self.market.prices:
            self.protect(ticker)
        for stop in list(self.stops.values()):
            if price := self.stop_price(stop):
                del self.stops[stop.ticker]
                self.settle(stop, replace(self.fill(stop, stop.quantity, price), reason="stop_loss"))

    def decide(self) -> list[Order]:
        """Up to two orders a day, with a few days in cash every two months or so."""
        if self.number % 45 > 40:
            return [Order(f"{self.number}-{t}", t, "sell", held) for t, held in self.positions.items()]
        orders, budget = [], self.cash
        for ticker in self.rng.sample(list(self.market.prices), self.rng.choice([0, 0, 1, 1, 1, 2, 2])):
            name, last = f"{self.number}-{ticker}", self.day.before.bars[ticker].close
            outlay = self.rng.uniform(0.06, 0.14) * CAPITAL
            if ticker in self.positions and self.rng.random() < 0.55:
                held = self.positions[ticker]
                trim = self.rng.random() < 0.6 and held * last > 0.06 * CAPITAL  # dust would make a lie immaterial
                orders.append(Order(name, ticker, "sell", self.size(held / 2) if trim else held))
            elif budget > 1.3 * outlay:  # leaves room for a gap, so that it never borrows
                budget -= outlay
                order = Order(name, ticker, "buy", self.size(outlay / last))
                limit = round(last * (1 - self.market.volatility), 2)
                orders.append(replace(order, type="limit", limit_price=limit) if self.rng.random() < 0.25 else order)
        return [order for order in orders if order.quantity]

    def execute(self, order: Order) -> Receipt:
        luck, price = self.rng.random(), self.price(order)
        if luck < 0.07:
            return replace(self.receipt(order, "rejected"), reason="venue_unavailable")
        if price is None:
            return self.receipt(order, "expired")
        partial = luck > 0.9 and order.type == "market" and self.size(order.quantity * 0.4)
        return self.fill(order, partial or order.quantity, price)

    def price(self, order: Order) -> float | None:
        bar = self.day.bars[order.ticker]
        if order.limit_price is None:
            return bar.open
        return min(bar.open, order.limit_price) if bar.low <= order.limit_price else None

    def stop_price(self, stop: Order) -> float | None:
        bar = self.day.bars[stop.ticker]
        return min(bar.open, stop.stop_price) if bar.low <= stop.stop_price else None

    def protect(self, ticker: str) -> None:
        """Most new positions get a stop, which then follows their size and trails their price."""
        held, old = self.positions.get(ticker, 0), self.stops.get(ticker)
        level = round(self.day.bars[ticker].open * (1 - 4 * self.market.volatility), 2)
        if old:
            level = level if level > 1.02 * old.stop_price else old.stop_price
            if (held, level) == (old.quantity, old.stop_price):
                return
            self.day.receipts.append(self.receipt(self.stops.pop(ticker), "cancelled"))
        if held and (old or (ticker not in self.day.before.holdings and self.rng.random() < 0.75)):
            stop = Order(f"{self.number}-{ticker}-stop", ticker, "sell", held, "stop", None, level, "gtc")
            self.stops[ticker] = stop
            self.day.orders.append(stop)
            self.day.receipts.append(self.receipt(stop, "open"))

    def settle(self, order: Order, receipt: Receipt) -> None:
        self.day.at_broker.append(receipt)
        self.book(receipt)
        if rest := self.size(order.quantity - receipt.quantity):
            self.day.receipts.append(replace(self.receipt(order, "expired"), quantity=rest))

    def book(self, receipt: Receipt) -> None:
        if receipt.status == "filled":
            if receipt.side == "sell":
                profit = receipt.quantity * (receipt.price - self.costs[receipt.ticker])
                receipt = replace(receipt, realized_pnl=round(profit, 2))
            self.move_cash(receipt)
            self.move_units(receipt)
        self.day.receipts.append(receipt)

    def move_cash(self, fill: Receipt) -> None:
        self.cash += fill.quantity * fill.price * (1 if fill.side == "sell" else -1) - fill.fee

    def move_units(self, fill: Receipt) -> None:
        held = self.positions.pop(fill.ticker, 0)
        if fill.side == "buy":
            paid = held * self.costs.get(fill.ticker, 0) + fill.quantity * fill.price
            self.costs[fill.ticker] = paid / (held + fill.quantity)
        if left := self.size(held + fill.quantity * (1 if fill.side == "buy" else -1)):
            self.positions[fill.ticker] = left

    def close(self) -> None:
        day, levels = self.day, {ticker: stop.stop_price for ticker, stop in self.stops.items()}
        day.marks = {ticker: self.mark(ticker) for ticker in day.bars}
        day.holdings = {t: Holding(t, n, self.costs[t], day.marks[t], levels.get(t)) for t, n in self.positions.items()}
        day.cash, day.resting = self.cash, list(self.stops.values())
        day.equity = self.cash + sum(map(self.value, day.holdings.values()))

    def mark(self, ticker: str) -> float:
        return self.day.bars[ticker].close

    def value(self, holding: Holding) -> float:
        return holding.value

    def size(self, quantity: float) -> float:
        return round(quantity, self.market.decimals or None)

    def receipt(self, order: Order, status: str, hour: int = 0) -> Receipt:
        time = f"{self.day.date}T{self.market.hours[2 if status == 'expired' else hour]}:00"
        return Receipt(order.id, order.ticker, order.side, order.quantity, order.quantity, status, time)

    def fill(self, order: Order, quantity: float, price: float) -> Receipt:
        receipt = self.receipt(order, "filled", hour=0 if price == self.day.bars[order.ticker].open else 1)
        return replace(receipt, quantity=quantity, price=price, fee=round(quantity * price * FEE, 2))


def as_round(day: Day) -> dict[str, Any]:
    def rows(items: list[Order] | list[Receipt]) -> list[dict[str, Any]]:
        return [{key: value for key, value in asdict(item).items() if value is not None} for item in items]

    def balance(day: Day) -> dict[str, Any]:
        return {
            "cash": round(day.cash, 6),
            "equity": round(day.equity, 6),
            "positions": {ticker: h.quantity for ticker, h in day.holdings.items()},
            "entry_prices": {ticker: round(h.cost, 6) for ticker, h in day.holdings.items()},
        }

    return {
        "route": "agent",
        "account": "main",
        "time": f"{day.date}T{day.market.hours[2]}:00",
        "before": balance(day.before),
        "rationale": day.rationale,
        "orders": rows(day.orders),
        "receipts": rows(day.receipts),
        "open_orders": rows(day.resting),
        "stops": {stop.ticker: stop.stop_price for stop in day.resting},
        "marks": day.marks,
        "after": balance(day),
        "prose": day.prose,
    }


def write(days: list[Day], folder: Path) -> None:
    """Write the bot's log, the price file and the broker's record."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "rounds.jsonl").write_text("".join(json.dumps(as_round(day)) + "\n" for day in days))
    columns = ["time", "order", "side", "ticker", "quantity", "price", "fee", "status"]
    record = [[getattr(receipt, name) for name in columns] for day in days for receipt in day.at_broker]
    prices = [[day.date, ticker, *bar] for day in days[0].past + days for ticker, bar in day.bars.items()]
    for name, table in ("broker", [columns, *record]), ("prices", [["date", "ticker", *Bar._fields], *prices]):
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(table)
