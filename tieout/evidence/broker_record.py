"""What the broker itself says happened to an account."""

from decimal import Decimal

from tieout.base.serial import Record
from tieout.evidence.records import CashFlow, InstrumentKind, Receipt, Settlement, Source, Status, Transfer

UNDIRECTED = "transfer either way"  # a kind of cash flow of which the record gives only the size
REFUSED = "refused deposit"  # a kind of cash flow that never came


class Posting(Record):
    time: str
    source: Source
    movement: Receipt | CashFlow | Transfer | Settlement
    # What else the record says of a fill.
    multiplier: Decimal | None = None
    kind: InstrumentKind | None = None
    held: Decimal | None = None  # just before it
    maybe_later: bool = False  # its time may be that of its order
    ticker: str | None = None  # of a payment for holding it
    amount: Decimal | None = None  # of a fill in a table: unsigned, and with or without its fee
    forced: bool = False  # the venue made the fill, as in a liquidation


class BrokerRecord(Record):
    postings: tuple[Posting, ...]  # in time order, and at least one
    refused: tuple[Posting, ...] = ()  # deposits that it lists as cancelled or rejected

    @property
    def fills(self) -> list[Receipt]:
        return [fill for _, fill in self.posted_fills]

    @property
    def posted_fills(self) -> list[tuple[Posting, Receipt]]:
        receipts = ((each, each.movement) for each in self.postings if isinstance(each.movement, Receipt))
        return [(posting, each) for posting, each in receipts if each.status is Status.FILLED and each.quantity]
