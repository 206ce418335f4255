"""Is the agent's log what its broker has? A log can add up and still be false."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from statistics import median

from msgspec.structs import replace

from tieout.base.escaping import amount
from tieout.base.once import once
from tieout.checks.broker.funding import Funding
from tieout.checks.broker.overlap import Overlap
from tieout.checks.broker.pairing import DAY, LAG, Fill, Pair, market, pair_up, placed, seconds, size
from tieout.checks.broker.payments import check_payments
from tieout.checks.broker.restarts import check_forgotten, check_restarts
from tieout.checks.broker.resting import check_resting
from tieout.checks.broker.shifts import misplaced, precedes_its_data
from tieout.checks.broker.terms import amount_spared, other_terms, spared
from tieout.checks.broker.units import check_units
from tieout.checks.orders.working_order import words_for
from tieout.checks.outcome import PASSED, EpisodeCheck, Outcome, failed, unscorable
from tieout.checks.rubric import Rubric
from tieout.checks.trading.breaks import slight
from tieout.evidence.broker_record import BrokerRecord
from tieout.evidence.episode import BrokeredAccount, Episode
from tieout.evidence.records import ZERO, Receipt, Status
from tieout.evidence.rounds import Round


def check_agrees(episode: Episode, rubric: Rubric) -> Iterator[Outcome]:
    """The whole account is matched, and each of its episodes answers for its own rounds."""
    if episode.broker and episode.broker.rounds:
        found = _by_round(episode.broker, rubric)
        for place in dict.fromkeys(map(_place, episode.rounds)):
            yield from found.get(place, ())


@once
def _by_round(account: BrokeredAccount, rubric: Rubric) -> dict[object, list[Outcome]]:
    rounds, found = account.rounds, defaultdict(list)
    for each in _told(rounds) if rounds[0].from_broker else _Reconciliation(rounds, account.record, rubric).outcomes():
        found[each.round and _place(each.round)].append(each)
    return found


def _place(round_: Round) -> object:
    return round_.time, round_.source, round_.episode


def _told(rounds: Sequence[Round]) -> Iterator[Outcome]:
    """A journal's trades are claims, which `narrative.*` judges. What is left is a fill that it never tells of."""
    for index, round_ in enumerate(rounds):
        words = "\n".join(each.prose or "" for each in rounds[index : index + 2]).upper()
        for fill in (each for each in round_.fills if index or (each.time or "") >= round_.time):
            names = "|".join(map(re.escape, (fill.ticker.upper(), market(fill.ticker))))
            message = f"the broker has {words_for(fill)}, which the journal never names"
            untold = failed("not_logged", message, subject=fill.ticker, expected=fill.quantity)
            told = unscorable("told_in_words", "the journal names it, and `narrative.*` judges what it says")
            yield (told if re.search(rf"\b(?:{names})\b", words) else untold).at(round_, fill.source)


class _Reconciliation:
    def __init__(self, rounds: Sequence[Round], record: BrokerRecord, rubric: Rubric) -> None:
        self._rounds, self._record, self._rubric = rounds, record, rubric
        self._overlap = overlap = Overlap(rounds, record, rubric)
        self._times, self._fresh, self._record_span = overlap.times, overlap.fresh, overlap.record_span
        receipts = (each for round_ in rounds for each in round_.receipts or () if each.order is not None)
        self._ended = {_order(each) for each in receipts if each.status not in (Status.FILLED, Status.OPEN)}
        self._seen: set[str] = set()  # the tickers that have had an order on both sides
        self._amounts_spared = ZERO  # so far, on the fills that the broker gives no price
        booked = [replace(placed(fill, at.time, at.time, at.time), posting=at) for at, fill in record.posted_fills]
        if booked and booked[0].posting and booked[0].posting.kind == "perpetual":  # such venues give only the latest
            self._record_span = booked[0].time, overlap.record_span[1]
        logged = list(self._logged())
        self._pairs = pair_up(logged, booked, max(map(rubric.units, rounds)))
        # How far the broker's clock is ahead of the log's shows in what they agree on.
        gaps = [each.booked[0].time - each.logged[0].time for each in self._pairs if each.logged and each.booked]
        self._ahead = median(gaps) if gaps else 0
        unknown = max((each.latest - each.time - LAG for each in (*logged[:1], *booked[:1])), default=0)
        self._doubt = min(max((abs(gap - self._ahead) for gap in gaps), default=unknown), DAY)
        self._log_span = (
            min([self._times[0], *(each.time for each in logged)]),
            max([self._times[-1], *(each.time for each in logged)]),
        )

    def _logged(self) -> Iterator[Fill]:
        """A fill without a time of its own lies between the rounds on either side.

        At either end of the log, the missing round is as far off as the other one, and before it at least a day.
        """
        for index, round_ in enumerate(self._rounds):
            around = self._rounds[max(index - 1, 0) : index + 2]
            step = seconds(around[-1].time) - seconds(around[0].time)
            back, on = max(step, DAY) * (index == 0), step * (round_ is self._rounds[-1])
            for receipt in (each for each in round_.fills if each.quantity):
                first, last = (receipt.time or each.time for each in (around[0], around[-1]))
                fill = placed(receipt, first, last, receipt.time or round_.time, round_)
                yield fill if receipt.time else replace(fill, earliest=fill.earliest - back, latest=fill.latest + on)

    def outcomes(self) -> Iterator[Outcome]:
        for pair in sorted(self._pairs, key=lambda pair: (pair.logged or pair.booked)[0].time):
            if pair.logged:
                verdict = self._compared(pair) if pair.booked else self._not_booked(pair.logged)
                yield verdict.at(pair.logged[0].round, pair.logged[0].receipt.source)
            else:
                yield self._not_logged(pair.booked)
        yield from Funding(self._overlap, self._ahead, self._doubt).outcomes()
        yield from check_payments(self._overlap, spared(self._pairs, self._rubric))
        yield from check_resting(self._overlap)
        yield from check_units(self._overlap)
        yield from check_restarts(self._overlap)
        yield from check_forgotten(self._overlap)

    def _in_record(self, logged: Fill) -> bool:
        first, last = self._record_span
        return first + self._doubt <= logged.time + self._ahead <= last - self._doubt

    def _in_log(self, booked: Fill) -> bool:
        first, last = self._log_span
        return first + self._doubt <= booked.time - self._ahead <= last - self._doubt

    def _compared(self, pair: Pair) -> Outcome:
        ours, theirs, (logged, booked) = pair.logged[0].receipt, pair.booked[0].receipt, pair.sizes
        both = f"the log has {_words(pair.logged)}, and the broker {_words(pair.booked)} ({theirs.source})"
        if ours.side is not theirs.side:
            return failed("side", both, subject=ours.ticker, expected=str(theirs.side), actual=str(ours.side))
        round_, first = pair.logged[0].round or self._rounds[0], ours.ticker not in self._seen
        self._seen.add(ours.ticker)
        if when := self._mistimed(pair):
            return failed("time", f"{both}, which filled {when}", subject=ours.ticker)
        if abs(logged - booked) > self._rubric.units(round_):
            cut_off = not all(map(self._in_record, pair.logged)) and len(pair.logged) > len(pair.booked)
            cut_off |= logged > booked and pair.booked[0].time <= self._record_span[0]
            cut_off |= booked > logged and not all(map(self._in_log, pair.booked)) and ours.requested is not None
            wrong = failed(
                "quantity",
                both,
                subject=ours.ticker,
                expected=booked,
                actual=logged,
                money=theirs.price and theirs.price * (logged - booked),
            )
            return (
                unscorable("outside_record", f"{both}; part of the order lies past the end of one")
                if cut_off
                else wrong
            )
        if not pair.prices_agree:
            money = (_value(pair.logged) or ZERO) - (_value(pair.booked) or ZERO)
            return failed(
                "price", both, subject=ours.ticker, expected=pair.prices[1], actual=pair.prices[0], money=money
            )
        return next(other_terms(pair, round_, self._rubric, first=first), None) or self._as_far_as_known(pair, round_)

    def _as_far_as_known(self, pair: Pair, round_: Round) -> Outcome:
        """An amount may be in another currency, and a log may date a fill by its order, so neither gap is a failure."""
        self._amounts_spared += (gap := amount_spared(pair, round_))
        if gap and abs(self._amounts_spared) > slight(round_) + self._rubric.money(round_):
            message = f"the log's prices and the broker's amounts are {amount(abs(self._amounts_spared))} apart by now"
            return unscorable("unexplained", message)
        if all(misplaced(pair, self._overlap, ahead) > slight(round_) for ahead in (0, self._ahead)):
            return unscorable("unexplained", f"the log books {_words(pair.logged)} rounds away from the broker's time")
        if precedes_its_data(pair, round_, self._overlap):
            when = pair.booked[0].receipt.time
            return unscorable("unexplained", f"the broker filled this at {when}, before the data behind its decision")
        unpriced = unscorable("price_not_at_broker", "the broker's record gives no price for this fill")
        return PASSED if pair.prices[1] else unpriced

    def _mistimed(self, pair: Pair) -> str | None:
        """A log may date a fill by its order of the evening before, unless its day is what a rule goes by."""
        whole = abs(pair.sizes[0] - pair.sizes[1]) <= self._rubric.units(self._rounds[0])  # then both end together
        first, last, logged = pair.booked[-1 if whole else 0], pair.booked[-1], pair.logged[-1 if whole else 0]
        dated = "t+1" in self._rubric.rules and pair.logged[-1].receipt.time
        if first.earliest - pair.logged[-1].latest > (0 if dated else DAY):
            return f"only at {first.receipt.time}"
        if logged.earliest - last.latest > DAY and not (last.posting and last.posting.maybe_later):
            return f"already at {last.receipt.time}"
        return None

    def _not_booked(self, logged: Sequence[Fill]) -> Outcome:
        if not any(map(self._in_record, logged)):
            first, last = (self._record.postings[index].time for index in (0, -1))
            return unscorable(
                "outside_record", f"the broker's record, from {first} to {last}, does not cover this fill"
            )
        message = f"the log has {_words(logged)}, and the broker has no such fill"
        return failed(
            "not_at_broker", message, subject=logged[0].receipt.ticker, actual=size(logged), money=_value(logged)
        )

    def _not_logged(self, booked: Sequence[Fill]) -> Outcome:
        fill = booked[0].receipt
        index = bisect_left(self._times, booked[0].time - self._ahead)
        round_ = self._rounds[min(index, len(self._rounds) - 1)]
        called_off = _order(fill) in self._ended and index == len(self._rounds)
        if not (called_off or any(map(self._in_log, booked))):
            verdict = unscorable("outside_log", "the log does not reach this fill of the broker's")
        elif index in self._fresh and booked[0].time - self._ahead < self._times[index]:
            verdict = unscorable("between_episodes", "the broker has a fill before this episode, which starts afresh")
        elif any(each.receipts is None or each.after_damage for each in self._rounds[max(index - 1, 0) : index + 1]):
            verdict = unscorable("unexplained", "the broker has this fill, and the log no receipts at its time")
        else:
            message = f"the broker has {_words(booked)} at {fill.time}, and the log has no such fill"
            verdict = failed("not_logged", message, subject=fill.ticker, expected=size(booked), money=_value(booked))
        return verdict.at(round_, fill.source)


def _order(receipt: Receipt) -> tuple[str, str]:
    return str(receipt.order), market(receipt.ticker)


def _value(fills: Sequence[Fill]) -> Decimal | None:
    return (price := Pair(fills, ()).prices[0]) and price * size(fills)


def _words(fills: Sequence[Fill]) -> str:
    first, price = fills[0].receipt, Pair(fills, ()).prices[0]
    return f"{first.side} {amount(size(fills))} {first.ticker}" + (f" at {amount(price)}" if price else "")


CHECKS = (EpisodeCheck("broker.agrees", check_agrees),)
