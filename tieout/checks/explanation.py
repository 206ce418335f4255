"""What a round did and the words given for it, whether a decision holds them or a source's prose."""

import re

from tieout.base.once import once
from tieout.base.serial import Record
from tieout.checks.outcome import Outcome, failed, unscorable
from tieout.checks.trading.decision import orders_of
from tieout.evidence.contracts import Decision, Missing
from tieout.evidence.orders import Order
from tieout.evidence.records import Side
from tieout.evidence.rounds import Round
from tieout.prose.sentences import quote

NO_TEXT = unscorable("text_not_recorded", "there is no rationale or prose to read")
NO_ORDERS = unscorable("orders_not_recorded", "there are no orders or receipts to go by")
NO_REQUEST = unscorable("request_not_recorded", "there is no prompt to compare with")
OTHER_SCRIPT = unscorable("language_not_read", "this detector reads English only")

_NOT_RECORDED = Missing("not_recorded")
_OTHER_LETTER = re.compile(r"[^\W\x00-\u024f]")


class Explanation(Record):
    text: str | None
    orders: tuple[Order, ...] | None

    @property
    def sold(self) -> set[str]:
        return {order.ticker for order in self.orders or () if order.side is Side.SELL}

    @property
    def unreadable(self) -> Outcome | None:
        """Why a detector with English cues cannot judge this. Finding no cue in another script is no pass."""
        if not self.text:
            return NO_TEXT
        foreign = not self.text.isascii() and len(_OTHER_LETTER.findall(self.text)) > len(self.text) / 5
        return OTHER_SCRIPT if foreign else None


@once
def explanation_of(round_: Round) -> Explanation | None:
    """None where a reply was invalid or never came: nothing was decided, and `decision.valid` says so."""
    decision = round_.decided
    if isinstance(decision, Decision):
        return Explanation(round_.prose if round_.dealings else decision.rationale, orders_of(round_))
    if decision != _NOT_RECORDED:
        return None
    orders = orders_of(round_)
    if orders is None and round_.intents is not None:
        orders = tuple(Order(each.ticker, each.side, each.quantity) for each in round_.intents)
    orders = orders_behind(round_) if orders is None else orders
    return Explanation("\n\n".join(filter(None, (round_.rationale, round_.prose))).strip() or None, orders)


def orders_behind(round_: Round) -> tuple[Order, ...] | None:
    """Those that its receipts answer."""
    if round_.receipts is None:
        return None
    receipts = (*(round_.recap.receipts if round_.recap else ()), *round_.receipts)
    return tuple(Order(each.ticker, each.side, each.requested or each.quantity) for each in receipts)


def request_of(round_: Round) -> str | None:
    return (round_.decision.request or None) if round_.decision else None


def quoting(
    reason: str, finding: str, words: str, *, subject: str | None = None, expected: str | None = None
) -> Outcome:
    """A failure that shows the words that caused it."""
    return failed(reason, f'{finding}: "{quote(words)}"', subject=subject, expected=expected, actual=quote(words))
