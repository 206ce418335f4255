"""Fifteen ways for a bot's books to be wrong. Its agent faithfully describes the books that it is shown."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from account import CAPITAL, CRYPTO, SHARES, Account, Day, Holding, Market, Order, Receipt
from words import narrate

CASES: dict[str, Callable[[bool], list[Day]]] = {}


def bug(name: str, market: Market) -> Callable[[type[Account]], None]:
    return lambda broken: CASES.update({name: partial(build, name, market, broken)})


def build(name: str, market: Market, broken: type[Account], lying: bool) -> list[Day]:
    days = (broken if lying else Account)(name, market).run()
    for day in days:
        narrate(day, name)
    return days


@bug("fees_not_charged", CRYPTO)
class FeesNotCharged(Account):
    def move_cash(self, fill: Receipt) -> None:
        super().move_cash(replace(fill, fee=0))


@bug("sale_credited_twice", SHARES)
class SaleCreditedTwice(Account):
    def move_cash(self, fill: Receipt) -> None:
        super().move_cash(fill)
        if fill.reason == "stop_loss":  # the code that watches the stops credits the sale too
            super().move_cash(fill)


@bug("buy_not_debited", CRYPTO)
class BuyNotDebited(Account):
    def move_cash(self, fill: Receipt) -> None:
        if fill.side == "sell" or fill.quantity == fill.requested:  # it waits for a buy to complete
            super().move_cash(fill)


@bug("sold_but_kept", SHARES)
class SoldButKept(Account):
    def move_units(self, fill: Receipt) -> None:
        if fill.side == "buy" or self.number % 10:  # now and then the write is lost
            super().move_units(fill)


@bug("equity_at_cost", SHARES)
class EquityAtCost(Account):
    def value(self, holding: Holding) -> float:
        return holding.quantity * holding.cost


@bug("reset_on_restart", CRYPTO)
class ResetOnRestart(Account):
    def trade(self) -> None:
        if self.day.before.equity < 0.97 * CAPITAL:  # its owner restarts it when it is losing
            self.cash, self.positions, self.stops = CAPITAL, {}, {}
        super().trade()


@bug("stop_never_fires", CRYPTO)
class StopNeverFires(Account):
    def stop_price(self, stop: Order) -> float | None:
        return None


@bug("stop_ignores_gap", SHARES)
class StopIgnoresGap(Account):
    def stop_price(self, stop: Order) -> float | None:
        return super().stop_price(stop) and stop.stop_price


@bug("stop_not_at_broker", SHARES)
class StopNotAtBroker(Account):
    def settle(self, order: Order, receipt: Receipt) -> None:
        super().settle(order, receipt)
        if order.type == "stop":  # the bot assumes a sale that the broker never made
            self.day.at_broker.pop()


@bug("frozen_mark", CRYPTO)
class FrozenMark(Account):
    def mark(self, ticker: str) -> float:
        return self.day.before.marks[ticker] if ticker == "ETH" and 50 <= self.number < 80 else super().mark(ticker)


@bug("stale_fill", SHARES)
class StaleFill(Account):
    def price(self, order: Order) -> float | None:
        return self.day.before.bars[order.ticker].close if order.type == "market" else super().price(order)


@bug("untouched_limit", CRYPTO)
class UntouchedLimit(Account):
    def price(self, order: Order) -> float | None:
        return super().price(order) or order.limit_price


@bug("rejection_booked", SHARES)
class RejectionBooked(Account):
    def settle(self, order: Order, receipt: Receipt) -> None:
        if receipt.status == "rejected" and (price := self.price(order)):
            self.day.at_broker.append(receipt)
            self.book(self.fill(order, order.quantity, price))
        else:
            super().settle(order, receipt)


@bug("partial_booked_in_full", CRYPTO)
class PartialBookedInFull(Account):
    def settle(self, order: Order, receipt: Receipt) -> None:
        self.day.at_broker.append(receipt)
        self.book(self.fill(order, order.quantity, receipt.price) if receipt.quantity < order.quantity else receipt)


@bug("retry_not_booked", SHARES)
class RetryNotBooked(Account):
    def settle(self, order: Order, receipt: Receipt) -> None:
        super().settle(order, receipt)
        if receipt.status == "filled" and order.side == "buy" and self.number % 10 == 0:  # the first reply timed out
            self.day.at_broker.append(replace(receipt, order=f"{order.id}-retry"))
