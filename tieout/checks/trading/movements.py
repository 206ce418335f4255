"""What a round's record says should have become of its cash and its positions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal

from tieout.base.serial import Record
from tieout.checks.rubric import Rubric
from tieout.checks.trading.decision import orders_of
from tieout.checks.valuation import equity_after, is_perpetual, worth
from tieout.evidence.costs import Closing
from tieout.evidence.records import ZERO, Receipt, Side
from tieout.evidence.rounds import Round

ENDLESS = Decimal("Infinity")
CURRENCIES = frozenset("CASH USD USDT USDC EUR GBP JPY CNY CHF CAD AUD HKD INR".split())  # noqa: SIM905
QUOTE_COINS = frozenset({"BTC", "ETH", "BNB", "FDUSD", "BUSD", "TUSD", "DAI"})  # which end a pair such as ETHBTC
UNSEEN_TRADING = Decimal("0.1")  # of equity: what a round without receipts may have bought and sold again


class Span(Record):
    """An amount that is known exactly, or only between two bounds."""

    low: Decimal
    high: Decimal

    def __add__(self, other: "Span") -> "Span":
        return Span(self.low + other.low, self.high + other.high)

    @property
    def exact(self) -> Decimal | None:
        return self.low if self.low == self.high else None

    def nearest(self, amount: Decimal) -> Decimal:
        return min(max(amount, self.low), self.high)


UNKNOWN = Span(-ENDLESS, ENDLESS)


def exactly(amount: Decimal | None) -> Span:
    return UNKNOWN if amount is None else Span(amount, amount)


def fee_payer(round_: Round, receipt: Receipt) -> str | None:
    """The holding that paid the fee, or None for cash."""
    if receipt.fee_asset is None:
        return None
    asset, (base, *quote) = receipt.fee_asset.upper(), re.split(r"[-/_:]", receipt.ticker.upper())
    held = {ticker for account in (round_.opening, round_.after) if account for ticker in account.positions or ()}
    if own := next((ticker for ticker in held if ticker.upper() == asset), None):
        return own
    if asset in CURRENCIES or asset in quote or (asset in QUOTE_COINS and base[2:].endswith(asset)):
        return None
    if _is_pair_of(receipt.ticker, asset):
        return receipt.ticker
    return next((t for t in sorted(held) if _is_pair_of(t, asset) and not is_perpetual(round_, t)), asset)


def _is_pair_of(ticker: str, asset: str) -> bool:
    base = re.split(r"[-/_:]", ticker.upper())[0]
    return asset == base or (base.startswith(asset) and base.removeprefix(asset) in CURRENCIES | QUOTE_COINS)


def cash_fee(round_: Round, receipt: Receipt) -> Decimal:
    return ZERO if fee_payer(round_, receipt) else receipt.fee


def fee_worth(round_: Round, receipt: Receipt) -> Decimal:
    if (payer := fee_payer(round_, receipt)) is None:
        return receipt.fee
    price = receipt.price if payer == receipt.ticker else None
    return worth(round_, payer, receipt.fee, price or (round_.marks or {}).get(payer, ZERO))


def closings(round_: Round) -> Iterator[tuple[Receipt, Closing | None]]:
    """Each trade, with what it closed. That is None where the opening positions are unknown."""
    trades = round_.trades
    return zip(trades, round_.reckoning.closings or [None] * len(trades), strict=True)


def gain(round_: Round, trade: Receipt, closing: Closing | None) -> Decimal | None:
    """At average cost, before fees."""
    if closing and not closing.units:
        return ZERO
    if closing is None or closing.cost is None or trade.price is None:
        return None
    return worth(round_, trade.ticker, closing.units, trade.price - closing.cost.price)


def cash_moved(round_: Round, rubric: Rubric) -> Span:
    """By the round's trades, fees and cash flows. It must have receipts."""
    fees = sum(cash_fee(round_, receipt) for receipt in round_.receipts or ())
    moved = exactly(sum((flow.amount for flow in round_.cash_flows), ZERO) - fees)
    for trade, closing in closings(round_):
        if is_perpetual(round_, trade.ticker):
            realised = gain(round_, trade, closing)
            moved += exactly(trade.realized_pnl if realised is None else realised)
        elif trade.price is not None:
            moved += exactly(-worth(round_, trade.ticker, trade.signed_quantity, trade.price))
        elif trade.quantity:
            moved += _unpriced(round_, trade, rubric)
    return moved


def _unpriced(round_: Round, fill: Receipt, rubric: Rubric) -> Span:
    """A fill without a price was near its mark, and without one of those it still moved cash only one way."""
    if round_.reference and all(round_.reference):
        return UNKNOWN  # `price.agrees` holds it to the price file, and one fault should be found once
    if (mark := (round_.marks or {}).get(fill.ticker)) is None:
        least, most = ZERO, ENDLESS
    else:
        value = abs(worth(round_, fill.ticker, fill.quantity, mark))
        least, most = value * max(1 - rubric.unpriced_tolerance, ZERO), value * (1 + rubric.unpriced_tolerance)
    return Span(-most, -least) if fill.side is Side.BUY else Span(least, most)


def cash_moved_unseen(round_: Round, opening: Mapping[str, Decimal] | None, rubric: Rubric) -> Span:
    """For a round without receipts: what the change in its holdings, and its orders, could account for."""
    marks, after, orders = round_.marks or {}, round_.after.positions, orders_of(round_)
    if opening is None or after is None or round_.transfers or round_.settlements:
        return UNKNOWN
    changes = [(ticker, after.get(ticker, ZERO) - opening.get(ticker, ZERO)) for ticker in {*opening, *after}]
    ordered = [(order.ticker, order.units) for order in orders or ()]
    if any(units and (t not in marks or is_perpetual(round_, t)) for t, units in (*changes, *ordered)):
        return UNKNOWN
    paid = sum((worth(round_, t, units, marks[t]) for t, units in changes if units), ZERO)
    volume = sum((abs(worth(round_, t, units, marks[t])) for t, units in (*changes, *ordered) if units), ZERO)
    if orders is None:
        volume += abs(equity_after(round_) or ENDLESS) * UNSEEN_TRADING
    centre, reach = sum(flow.amount for flow in round_.cash_flows) - paid, volume * rubric.unpriced_tolerance
    return Span(centre - reach, centre + reach) if volume.is_finite() else UNKNOWN


def positions_after(round_: Round, opening: Mapping[str, Decimal]) -> dict[str, Decimal]:
    expected = defaultdict(Decimal, opening)
    for trade in round_.trades:
        expected[trade.ticker] += trade.signed_quantity
    for transfer in round_.transfers:
        expected[transfer.ticker] += transfer.quantity
    for receipt in round_.receipts or ():
        # A fee in a coin that the account does not list is paid from outside what was recorded.
        if receipt.fee and (payer := fee_payer(round_, receipt)) and payer in expected:
            expected[payer] -= receipt.fee
    return dict(expected)
