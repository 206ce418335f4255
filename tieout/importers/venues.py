"""The JSON records of Alpaca, Hyperliquid and ccxt, as postings."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from tieout.base.mapping import FieldMap
from tieout.base.serial import Record
from tieout.base.times import moment
from tieout.evidence.broker_record import REFUSED, UNDIRECTED, Posting
from tieout.evidence.records import (
    ZERO,
    CashFlow,
    InstrumentKind,
    Receipt,
    Settlement,
    Source,
    Status,
    Transfer,
    require_finite,
)
from tieout.importers.importer import Note, Trace
from tieout.importers.mapped import iso_time
from tieout.tabular.dates import has_clock


class Layout(Record):
    keys: set[str]  # that tell it
    type_: type[Receipt | CashFlow]
    fields: dict[str, str]  # of the movement, and of `_Terms`
    zone: str | None = None  # whose date is the trading day


class _Fee(Record):
    fee: Decimal
    asset: str | None = None


class _Terms(Record):
    fees: tuple[_Fee, ...] = ()
    multiplier: Decimal | None = None
    kind: InstrumentKind | None = None
    held: Decimal | None = None
    maybe_later: bool = False
    forced: bool = False

    def __post_init__(self) -> None:
        require_finite((self.multiplier, self.held, *(each.fee for each in self.fees)))


_ALPACA_FLOWS = {  # by a pattern of the activity's type
    "dividend": "DIV.*|CGD",
    "interest": "INT.*",
    "fee": ".*FEE.*|PTC",
    "rebate": "PTR",
    "deposit": "CSD|CSW|JNLC|ACATC",
    "settlement": "OPCSH|CIL|MA|REORG",
}
_ALPACA_FILL = {
    "ticker": "symbol",
    "price": "price",
    "order": "order_id",
    "fee": "commission",
    "kind": "'spot'",
    "multiplier": "`1`",
}
_ALPACA_UNITS = {
    **dict.fromkeys(("SSP", "SPLIT"), "split"),
    **dict.fromkeys(("JNLS", "ACATS", "FOPT", "OCT"), "transfer"),
    **dict.fromkeys(("SSO", "SPIN", "MA", "REORG", "NC", "SC", "OPASN", "OPEXC", "OPXRC"), "corporate action"),
}
_OPTION = re.compile(r"[A-Z]{1,6}(?P<adjusted>\d)?\d{6}[CP]\d{8}")  # OCC's symbol: 100 shares, unless adjusted
_DOLLARS = re.compile(r"/?USD[TC]?$")  # Alpaca writes both ETH/USD and ETHUSD

# Hyperliquid signs only funding. Of each other entry: where its sum is, and which way that goes.
_HYPERLIQUID_FLOWS = {
    "deposit": ("usdc", 1),
    "withdraw": ("usdc", -1),
    "vaultCreate": ("usdc", -1),
    "vaultDeposit": ("usdc", -1),
    "vaultWithdraw": ("netWithdrawnUsd", 1),
    "vaultDistribution": ("usdc", 1),
}

_CCXT = {
    "ticker": "symbol",
    "side": "side",
    "fee": "fee.cost",
    "fee_asset": "fee.currency",
    "fees": "(fees[?cost] || (!(fee.cost) && trades[?fee.cost].fee) || `[]`)[].{fee: cost, asset: currency}",
    "kind": "if(contains(symbol, ':'), if(contains(symbol, '-'), `null`, 'perpetual'), "
    "if(contains(symbol, '/'), 'spot', `null`))",
}


def _contract_size(amount: str, price: str) -> str:
    """Its cost shows that only where it settles in dollars, and some exchanges leave it out of the cost."""
    size = f"divide(cost, multiply({amount}, {price}))"
    shown = f"contains(symbol, ':USD') && {size} > `0` && ({size} < `0.9` || {size} > `1.1`)"
    return f"if({shown}, {size}, if(contains(symbol, '/') && !contains(symbol, ':'), `1`, `null`))"


_LAYOUTS = (
    Layout(
        {"activity_type", "transaction_time", "side"},
        Receipt,
        _ALPACA_FILL
        | {"time": "transaction_time", "side": "if(starts_with(lower(side), 'sell'), 'sell', side)", "quantity": "qty"},
        "America/New_York",
    ),
    Layout({"activity_type", "net_amount"}, CashFlow, {"time": "date", "amount": "net_amount"}),
    Layout(
        {"coin", "px", "sz"},
        Receipt,
        {
            "time": "time",
            "ticker": "coin",
            "side": "if(side == 'B', 'buy', if(side == 'A', 'sell', side))",
            "quantity": "sz",
            "price": "px",
            "fee": "fee",
            "fee_asset": "feeToken",
            "order": "oid",
            "realized_pnl": "closedPnl",
            "held": "startPosition",
            "multiplier": "`1`",
            "kind": "if(starts_with(coin, '@') || contains(coin, '/'), 'spot', 'perpetual')",
        },
    ),
    Layout(
        {"delta", "time"},
        CashFlow,
        {"time": "time", "amount": "delta.usdc", "kind": "delta.type", "ticker": "delta.coin"},
    ),
    Layout(  # ccxt's orders, whose `amount` and `price` are what was asked
        {"symbol", "side", "filled", "status"},
        Receipt,
        _CCXT
        | {
            "time": "lastTradeTimestamp || (status == 'closed' && type != 'market' && lastUpdateTimestamp) "
            "|| timestamp || datetime",
            "quantity": "filled",
            "price": "average || (!contains(symbol, ':') && cost != `0` && divide(cost, filled)) || price",
            "order": "id",
            "multiplier": _contract_size("filled", "average"),
            "maybe_later": "!lastTradeTimestamp && type != 'market'",
        },
    ),
    Layout(
        {"symbol", "side", "amount", "price"},
        Receipt,
        _CCXT
        | {
            "time": "timestamp || datetime",
            "quantity": "if(status && status != 'closed', `0`, amount)",  # an order that does not say what filled
            "price": "price",
            "order": "order",
            "multiplier": _contract_size("amount", "price"),
        },
    ),
)


def layout_of(record: object) -> Layout | None:
    given = {key for key, value in record.items() if value is not None} if isinstance(record, dict) else set()
    return next((each for each in _LAYOUTS if each.keys <= given), None)


@cache
def _fields(index: int) -> FieldMap:
    return FieldMap(_LAYOUTS[index].fields, "--broker")


def postings_of(record: dict[str, Any], layout: Layout, source: Source, trace: Trace) -> Iterator[Posting]:
    fields = _fields(_LAYOUTS.index(layout))(record)
    time = iso_time(fields.get("time", ""), trace)
    if layout.zone and has_clock(time):
        time = moment(time).astimezone(ZoneInfo(layout.zone)).isoformat()
    if layout.type_ is Receipt:
        posting = _fill(fields | {"time": time, "forced": _is_forced(record)}, source)
        yield _resting(posting, record) if record.get("status") == "open" else posting
    elif "delta" in layout.keys:
        coin = str(fields.get("ticker", "")) or None
        for flow in _hyperliquid_flows(record["delta"], fields, trace.note):
            yield Posting(time, source, flow, ticker=coin)
    elif record.get("status") == "canceled" and re.fullmatch(_ALPACA_FLOWS["deposit"], str(record["activity_type"])):
        yield Posting(time, source, CashFlow(_amount(record["net_amount"]), REFUSED))
    elif record.get("status") not in ("canceled", "pending"):
        yield from _alpaca_activity(record, fields | {"time": time}, source)


def _fill(fields: dict[str, Any], source: Source) -> Posting:
    fill = msgspec.convert(fields | {"status": "filled"}, Receipt, strict=False)
    terms = msgspec.convert(fields, _Terms, strict=False)
    if terms.fees:  # those in the first one's currency, since a fill has room for one
        asset = terms.fees[0].asset
        fill = replace(fill, fee=sum((each.fee for each in terms.fees if each.asset == asset), ZERO), fee_asset=asset)
    option = _OPTION.fullmatch(fill.ticker)
    multiplier = (None if option["adjusted"] else Decimal(100)) if option else terms.multiplier
    fill = replace(fill, source=source)
    return Posting(
        fields["time"], source, fill, multiplier, terms.kind, terms.held, terms.maybe_later, forced=terms.forced
    )


def _is_forced(record: dict[str, Any]) -> bool:
    """By Hyperliquid, whose fill ccxt keeps as `info`. A maker's fill names the liquidation that it met, too."""
    fill = record["info"] if isinstance(record.get("info"), dict) else record
    direction = str(fill.get("dir"))
    took = fill.get("liquidation") and fill.get("crossed") and direction.startswith("Close")
    return bool(took) or direction.startswith(("Liquidated", "Auto-Deleveraging"))


def _resting(posting: Posting, record: dict[str, Any]) -> Posting:
    """An open order of ccxt's, if none of it has filled."""
    order = posting.movement
    if not isinstance(order, Receipt) or order.quantity:
        return posting
    asked, name = abs(_amount(record.get("amount") or 0)), str(record.get("id") or "") or None
    return replace(posting, movement=replace(order, status=Status.OPEN, quantity=asked, order=order.order or name))


def _alpaca_activity(record: dict[str, Any], fields: dict[str, Any], source: Source) -> Iterator[Posting]:
    activity, time = str(record["activity_type"]), fields["time"]
    kind = next((kind for kind, types in _ALPACA_FLOWS.items() if re.fullmatch(types, activity)), activity.lower())
    flow = msgspec.convert(fields | {"kind": kind}, CashFlow, strict=False)
    # Beside a payment, `qty` is what was held. Where nothing is paid, it can only be what moved.
    moves = activity in ("OPTRD", "OPEXP", *_ALPACA_UNITS) or (
        record.get("symbol") and not flow.amount and kind != "fee"
    )
    moved = {"ticker": record.get("symbol"), "quantity": record.get("qty")}
    units = msgspec.convert(moved, Transfer, strict=False) if moves and record.get("qty") else None
    if units and activity == "OPTRD":  # the shares of an option that was exercised
        trade = {
            "ticker": units.ticker,
            "side": "buy" if units.quantity > 0 else "sell",
            "quantity": abs(units.quantity),
        }
        yield _fill(trade | {"time": time, "price": abs(flow.amount) / (abs(units.quantity) or 1)}, source)
        return
    if activity == "CFEE" and not flow.amount and record.get("qty"):  # it was paid in the coin
        coins, price = -abs(_amount(record["qty"])), _amount(record.get("price") or 0)
        fee = CashFlow(coins * price, "fee") if price else Transfer(str(record.get("symbol")), coins, "fee")
        yield Posting(time, source, fee)
        return
    yield Posting(time, source, flow)
    if units and activity == "OPEXP":
        yield Posting(time, source, Settlement(units.ticker, -units.quantity, ZERO))
    elif units:
        yield Posting(time, source, replace(units, kind=_ALPACA_UNITS.get(activity, "corporate action")))


def with_fees_valued(postings: list[Posting]) -> Iterator[Posting]:
    """A fee in coins that has no price counts at the coin's nearest fill. The postings are in time order."""
    fills: defaultdict[str, list[tuple[datetime, Decimal]]] = defaultdict(list)
    for each in postings:
        if isinstance(fill := each.movement, Receipt) and fill.price:
            fills[_DOLLARS.sub("", fill.ticker)].append((moment(each.time), fill.price))
    for each in postings:
        if isinstance(fee := each.movement, Transfer) and fee.kind == "fee":
            time, own = moment(each.time), fills[_DOLLARS.sub("", fee.ticker)]
            index = bisect_left(own, (time, ZERO))
            around = own[max(index - 1, 0) : index + 1]
            _, price = min(((abs(when - time), price) for when, price in around), default=(None, ZERO))
            yield replace(each, movement=CashFlow(fee.quantity * price, "fee"))
        else:
            yield each


def _hyperliquid_flows(delta: dict[str, Any], fields: dict[str, Any], note: Note) -> Iterator[CashFlow]:
    kind = str(fields.get("kind"))
    if kind == "funding":
        yield msgspec.convert(fields, CashFlow, strict=False)
    elif kind == "accountClassTransfer" or kind in _HYPERLIQUID_FLOWS:
        key, sign = _HYPERLIQUID_FLOWS.get(kind, ("usdc", 1 if delta.get("toPerp") else -1))
        yield CashFlow(sign * abs(_amount(delta.get(key))), "deposit" if sign > 0 else "withdrawal")
        if kind == "withdraw" and delta.get("fee"):
            yield CashFlow(-_amount(delta["fee"]), "fee")
    elif kind == "liquidation":
        note("--broker: a `liquidation` in Hyperliquid's ledger is compared only by its fills")
    else:
        note(f"--broker: Hyperliquid's `{kind[:40]}` does not say whether money came or went, so only its size is used")
        if moved := _amount(delta.get("usdc") or delta.get("usdcValue") or 0):
            yield CashFlow(abs(moved), UNDIRECTED)


def _amount(written: object) -> Decimal:
    return msgspec.convert({"amount": written}, CashFlow, strict=False).amount
