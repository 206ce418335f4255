"""Which words record a trade though they have no tense: a program's ticket, or a row of a diary."""

import re
from functools import cached_property

from tieout.checks.narrative.passages import Part, names_in
from tieout.evidence.rounds import Round
from tieout.prose.claims import Claim
from tieout.prose.tokens import tokens

_SENT = re.compile(
    r"\W{0,3}(?:I |I've |I have )?(?:(?:submitted|placed|sent) an? (?:\w+ ){0,2}order|order (?:submitted|placed|sent))",
    re.IGNORECASE,
)
_BOOKED = re.compile(r"\b(?:BUY|SELL)\b.{0,60}\$")  # a journal's tables and lists record a trade so, without a tense
_TICKET = re.compile(r"\b(?:BUY|SELL)\b.{0,40}@")  # as a program logs a fill
_BARE_TICKET = re.compile(r"(?:[\d\WTZ]|INFO|TRADE|ORDER|EXEC){0,40}(?:(?:BUY|SELL)\b.{0,40}@|side=)")
_ROW = re.compile(r"(?=.*\d\.\d)\|(?:[^|]*\|){0,2}\W*(?:buy|sell)\W*\|", re.IGNORECASE)  # with a side and a price
_TICKED = re.compile(r"^\W{0,3}✅\W{0,3}((?:BUY|SELL) \d.*)", re.MULTILINE)
_NOT_PLACED = re.compile(
    r"(?<!\b0 )(?<!\bno )(?:skip|signal|dry.?run|insufficient|error|fail|block|reject|suggest|propos|histor)",
    re.IGNORECASE,
)
_COMPLETE = re.compile(r"status\W{1,4}filled", re.IGNORECASE)
_RESTING = re.compile(r"\b(?:limit|stop|pending|open|cancel|reject|expire|if|will|plan|tomorrow)", re.IGNORECASE)


class Entries:
    def __init__(self, part: Part, round_: Round) -> None:
        self._part, self._round = part, round_

    def is_booked(self, claim: Claim) -> bool:
        logged = self._part in ("prose", "summary") and self._is_a_ticket(claim) and not self._may_be_unplaced(claim)
        entered = self._round.from_broker and _BOOKED.search(claim.quote)
        return bool(logged or entered) and not _RESTING.search(claim.quote)

    def is_sent(self, claim: Claim) -> bool:
        resting = any(each.ticker in claim.subjects for each in self._round.open_orders or ())
        told = _SENT.match(claim.quote) and claim.subjects and claim.moment != "before"
        return bool(told) and not (resting or self._round.from_broker or self._may_be_unplaced(claim))

    def _is_a_ticket(self, claim: Claim) -> bool:
        return bool(_BARE_TICKET.match(claim.quote) or _ROW.match(claim.quote)) or claim.quote.strip() in self._ticked

    @cached_property
    def _ticked(self) -> set[str]:
        return set(map(str.strip, _TICKED.findall(self._round.prose or "")))

    def _may_be_unplaced(self, claim: Claim) -> bool:
        """A program also logs trades that it thought better of, or made before."""
        return any(not named or not named.isdisjoint(claim.subjects) for named in self._doubted)

    @cached_property
    def _doubted(self) -> set[frozenset[str]]:
        """The tickers in each line that says so."""
        lines = filter(_NOT_PLACED.search, (self._round.prose or "").splitlines())
        names = names_in(self._round)
        return {frozenset(t for each in tokens(line, names) for t in each.tickers) for line in lines}


def is_a_running_total(claim: Claim) -> bool:
    """An order's `filled_qty` grows as it fills, and is printed again in later rounds."""
    return "filled_qty" in claim.quote and not _COMPLETE.search(claim.quote)


def reads_as_a_fill(claim: Claim) -> bool:
    return bool(_TICKET.search(claim.quote)) and not _RESTING.search(claim.quote)
