"""A new `episode` starts its account afresh, unless it plainly begins where an earlier one ended."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import chain

from msgspec.structs import replace

from tieout.base.serial import Record
from tieout.base.times import moment
from tieout.corpus.spool import Ledger, Spool
from tieout.evidence.records import ZERO, Account, to_places
from tieout.evidence.rounds import Round

DIGITS = 6  # of a holding


class _Chain(Record, eq=False):
    ledgers: list[Ledger]
    opening: Account  # another episode that begins like this is another try, though this one ended like it too


def chained(spool: Spool, ledgers: Sequence[Ledger]) -> list[Ledger]:
    """With each run of ledgers that carry on from one another made one. A drill branches off, and joins none."""
    accounts: defaultdict[object, list[Ledger]] = defaultdict(list)
    for each in ledgers:
        accounts[each.key.account if each.key.drill is None else each.numbers].append(each)
    runs = (run for own in accounts.values() for run in (_runs(spool, own) if own[1:] else [own]))
    return sorted(map(_joined, runs), key=lambda each: min(each.numbers))


def _runs(spool: Spool, ledgers: Sequence[Ledger]) -> Iterator[list[Ledger]]:
    ends: defaultdict[object, dict[_Chain, datetime]] = defaultdict(dict)
    chains = []
    for ledger in sorted(ledgers, key=lambda each: each.start):
        first, last = spool.ends(ledger)
        opening, start = _opening(first), moment(first.time)
        waiting = ends[_state(first, opening)] if opening.cash is not None or _held(opening.positions) else {}
        fitting = [each for each, end in waiting.items() if end < start and each.opening != opening]
        if own := max(fitting, key=lambda each: _are_siblings(each.ledgers[-1], ledger), default=None):
            del waiting[own]
        else:
            chains.append(own := _Chain([], opening))
        own.ledgers.append(ledger)
        if own.opening != _bare(last.after) or own.ledgers[1:]:
            ends[_state(last, last.after)][own] = moment(last.time)
    return (each.ledgers for each in chains)


def _opening(first: Round) -> Account:
    """Without a `before`, the holdings that it has and did not get."""
    if first.before and first.before.positions is not None:
        return _bare(first.before)
    held = defaultdict(Decimal, first.after.positions or {})
    for trade in first.trades:
        held[trade.ticker] -= trade.signed_quantity
    for transfer in first.transfers:
        held[transfer.ticker] -= transfer.quantity
    return Account(first.before.cash if first.before else None, None if first.after.positions is None else _held(held))


def _bare(account: Account) -> Account:
    return Account(account.cash, _held(account.positions))


def _held(positions: Mapping[str, Decimal] | None) -> dict[str, Decimal]:
    rounded = ((ticker, to_places(units, DIGITS)) for ticker, units in (positions or {}).items())
    return {ticker: units for ticker, units in rounded if units != ZERO}


def _state(round_: Round, account: Account) -> object:
    """Holdings tell an account whatever became of its cash, so that a break in the cash is found."""
    return round_.route, round_.prompt, frozenset(_held(account.positions).items()) or account.cash


def _are_siblings(one: Ledger, other: Ledger) -> bool:
    return one.key._replace(episode=None) == other.key._replace(episode=None)


def _joined(run: Sequence[Ledger]) -> Ledger:
    labels = {each.labels for each in run}
    return replace(
        run[0],
        numbers=tuple(chain.from_iterable(each.numbers for each in run)),
        rounds=sum(each.rounds for each in run),
        size=sum(each.size for each in run),
        labels=None if len(labels) > 1 else run[0].labels,
    )
