"""What each row of a broker's activity moves: a trade, cash, units or expired contracts."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal

from tieout.base.times import moment
from tieout.evidence.records import (
    ZERO,
    CashFlow,
    Instrument,
    Receipt,
    Settlement,
    Side,
    Source,
    Status,
    Transfer,
    to_places,
)
from tieout.importers.periods import CENT, Movement
from tieout.tabular.sheet import Row
from tieout.tabular.table import InputTable, heading

BUYS = {"buy", "b", "bot", "bought", "purchase", "cover", "buytocover", "buytoopen", "buytoclose", "reinvestshares"}
SELLS = {"sell", "s", "sld", "sold", "sale", "short", "sellshort", "shortsell", "selltoopen", "selltoclose"}
TRADES = {"", *BUYS, *SELLS}
SIGNED_FLOWS = {
    **{kind: kind for kind in ("deposit", "dividend", "interest", "transfer", "rebate")},
    **dict.fromkeys(("funding", "fundingfee", "fundingpayment"), "funding"),
    **dict.fromkeys(("feerefund", "feerebate", "commissionrefund", "commissionrebate"), "rebate"),
    **dict.fromkeys(("div", "cdiv"), "dividend"),
    "ach": "transfer",
}
OUTFLOWS = {"withdrawal": "withdrawal", "withdraw": "withdrawal", "fee": "fee", "commission": "fee", "tax": "tax"}
# How brokers qualify a kind without changing it: "Cash Dividend", "Stock Split". "Stock Dividend" is not cash.
QUALIFIED = re.compile(
    r"^(?:cash|qualified|nonqualified|ordinary|special|credit|bank|ach|wire|withholding|service"
    r"|(?:stock|reverse|forward)(?=split)|you(?=bought|sold)|reinvest(?=div)|margin(?=interest))"
)
TRANSFERS = {"split", "transfer"}
EXPIRIES = {"expiry", "expiration", "expire", "expired"}
SETTLEMENTS = {"settlement", "settle", "settled", *EXPIRIES}
STATUSES = {
    **dict.fromkeys(("", "filled", "fill", "partiallyfilled", "partial", "executed"), Status.FILLED),
    **dict.fromkeys(("complete", "completed", "closed", "done"), Status.FILLED),
    **dict.fromkeys(("open", "new", "accepted", "working"), Status.OPEN),
    **dict.fromkeys(("canceled", "cancelled"), Status.CANCELLED),
    "rejected": Status.REJECTED,
    "expired": Status.EXPIRED,
}
LARGEST_FEE = Decimal("0.1")  # of a trade; beyond that, the amount is more likely that of a contract
CONTRACT_SIZES = tuple(map(Decimal, (5, 10, 20, 25, 50, 100, 250, 500, 1000, 5000)))


class Activity:
    def __init__(self, table: InputTable) -> None:
        self._table = table
        self.lists_orders = heading(table.text(table.header, "quantity")).startswith(("filled", "executed"))
        self._fee_sign = self._sign_of_charges(table.rows, "fee", "commission")
        charges: dict[str, list[Row]] = {"fee": [], "tax": []}
        for row in table.rows:
            charges.get(OUTFLOWS.get(self._kind(row), ""), []).append(row)
        self._charge_signs = {kind: self._sign_of_charges(rows, "amount") for kind, rows in charges.items()}

    def is_trade(self, row: Row) -> bool:
        return self._kind(row) in TRADES

    def movements(self, instruments: Mapping[str, Instrument], row: Row, time: str, source: Source) -> list[Movement]:
        table, kind = self._table, self._kind(row)
        ticker, quantity = table.text(row, "ticker").upper(), table.number(row, "quantity")
        if (status := STATUSES.get(heading(table.text(row, "status")))) is None:
            known = "filled, open, rejected, cancelled or expired"
            raise ValueError(f"{table.text(row, 'status')[:40]!r} is not a status; use {known}")
        fee = self._sum(row, "fee", "commission") * self._fee_sign
        if self.is_trade(row):
            return [self._receipt(row, status, fee, time, source)]
        if status is not Status.FILLED and not (kind in SETTLEMENTS and status is Status.EXPIRED):
            return []
        charged: list[Movement] = [CashFlow(-fee, "fee")] if fee else []
        if kind in SETTLEMENTS:
            price = table.number(row, "price")
            worthless = kind in EXPIRIES and not table.number(row, "amount")
            if not ticker or quantity is None or (price is None and not worthless):
                raise ValueError("a settlement needs a ticker, a quantity and a price")
            return [Settlement(ticker, quantity, price or ZERO), *charged]
        if kind in TRANSFERS and ticker and quantity is not None:
            return [Transfer(ticker, quantity, kind), *charged]
        if kind == "funding" and not ticker and not any(each.kind == "perpetual" for each in instruments.values()):
            kind = "deposit"  # a stockbroker's word for paying in, which must not count as a gain
        if kind not in SIGNED_FLOWS and kind not in OUTFLOWS:
            known = "buy, sell, deposit, withdrawal, dividend, interest, funding, fee, rebate, tax, split, transfer"
            raise ValueError(
                f"{self._written(row)[:40]!r} is not a kind of row; use one of: {known}, settlement, expiry"
            )
        return [*self._cash_flows(row, kind, fee), *charged]

    def _receipt(self, row: Row, status: Status, fee: Decimal, time: str, source: Source) -> Receipt:
        table, kind = self._table, self._kind(row)
        ticker, quantity = table.text(row, "ticker").upper(), table.number(row, "quantity")
        requested = table.number(row, "requested") if self.lists_orders else None
        if self.lists_orders and quantity and status is not Status.REJECTED:
            status = Status.FILLED  # whatever became of the rest of the order
        elif status is not Status.FILLED:
            quantity = quantity or requested or quantity
        if not ticker or quantity is None:
            raise ValueError("a trade needs a ticker and a quantity; --column ticker=HEADING names your column")
        if kind in BUYS and quantity < 0:
            raise ValueError(f"a purchase cannot be of {quantity}; make the quantity positive, or the side a sale")
        side = Side.SELL if kind in SELLS or quantity < 0 else Side.BUY
        return Receipt(
            ticker,
            side,
            abs(quantity),
            status,
            self._price(row, side, abs(quantity), fee),
            fee,
            requested=abs(requested) if requested and abs(requested) > abs(quantity) else None,
            time=time,
            source=source,
            order=table.text(row, "order") or None,
            fee_asset=table.text(row, "fee_asset").upper() or None,
            realized_pnl=table.number(row, "realized_pnl"),
        )

    def _price(self, row: Row, side: Side, quantity: Decimal, fee: Decimal) -> Decimal | None:
        """An average price is rounded. The row's amount, with or without its fee, gives the digits that it lacks."""
        price, amount = self._table.number(row, "price"), self._table.number(row, "amount")
        if not (price and amount and quantity):
            return price
        values = [abs(amount) + each for each in (ZERO, -fee, fee)]
        if any(abs(value - price * quantity) <= CENT for value in values):
            return price
        # A price below 1 is quoted to more than cents.
        half_digit = Decimal(5).scaleb(min(int(price.as_tuple().exponent), -2 if price >= 1 else -4) - 1)
        is_net = heading(self._table.text(self._table.header, "amount")).startswith("net") or amount < 0
        sells = side is Side.SELL
        exact = values[(2 if sells else 1) if is_net or sells else 0] / quantity
        return to_places(exact, 12) if abs(exact - price) <= half_digit else price

    def refused_deposit(self, row: Row) -> Decimal | None:
        refused = STATUSES.get(heading(self._table.text(row, "status"))) in (Status.CANCELLED, Status.REJECTED)
        paid_in = SIGNED_FLOWS.get(self._kind(row)) in ("deposit", "transfer")
        return self._table.number(row, "amount") if refused and paid_in else None

    def multiplier(self, row: Row) -> Decimal | None:
        """Without a column for it, a trade's amount may show that it is of contracts."""
        stated, *terms = (self._table.number(row, name) for name in ("multiplier", "amount", "quantity", "price"))
        amount, quantity, price = (abs(each or ZERO) for each in terms)
        fitting = (each for each in CONTRACT_SIZES if abs(amount - quantity * price * each) < amount * LARGEST_FEE)
        return stated or next(fitting, None)

    def fee_in_amount(self, row: Row, fill: Receipt) -> Decimal:
        """What a trade's net amount says was charged, if that is more than its fee."""
        amount, multiplier = self._table.number(row, "amount"), self.multiplier(row) or 1
        if fill.fee_asset or not (amount and fill.price):
            return fill.fee
        value = fill.quantity * fill.price * multiplier
        charged = fill.side.sign * (abs(amount) - value)
        return charged if abs(fill.fee) + CENT < charged < value * LARGEST_FEE else fill.fee

    def _cash_flows(self, row: Row, kind: str, fee: Decimal) -> list[CashFlow]:
        amount, quantity, price = (self._table.number(row, name) for name in ("amount", "quantity", "price"))
        if OUTFLOWS.get(kind) in self._charge_signs and amount is not None:
            amount *= self._charge_signs[OUTFLOWS[kind]]
        elif amount is None and quantity is not None and price is not None:
            amount = quantity * price
        if OUTFLOWS.get(kind) == "fee" and fee and (amount is None or abs(amount) == abs(fee)):
            return []  # one charge, in the fee column or in both
        if amount is None:
            raise ValueError(f"a {kind} needs an amount")
        if kind in OUTFLOWS:
            return [CashFlow(-amount if OUTFLOWS[kind] in self._charge_signs else -abs(amount), OUTFLOWS[kind])]
        return [CashFlow(amount, SIGNED_FLOWS[kind])]

    def _written(self, row: Row) -> str:
        return self._table.text(row, "side") or self._table.text(row, "type")

    def _kind(self, row: Row) -> str:
        kind = heading(self._written(row))
        return QUALIFIED.sub("", kind) or kind

    def _sum(self, row: Row, *columns: str) -> Decimal:
        return sum((self._table.number(row, name) or ZERO for name in columns), ZERO)

    def _sign_of_charges(self, rows: Iterable[Row], *columns: str) -> int:
        """Some brokers write a charge as 1.00 and others as -1.00. The rarer sign is a refund, or else the later."""
        signs = []
        for row in rows:
            with suppress(ValueError):  # the row is reported when it is read
                if amount := self._sum(row, *columns):
                    signs.append((moment(self._table.time(row)), 1 if amount > 0 else -1))
        balance = sum(sign for _, sign in signs)
        return min(signs)[1] if signs and not balance else -1 if balance < 0 else 1
