"""A new `episode` starts its account afresh, unless it plainly begins where an earlier one ended."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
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


Signs = Callable[[Round, Account], set[object]]  # by any of which an account is known again


def chained(spool: Spool, ledgers: Sequence[Ledger]) -> list[Ledger]:
    """With each run of ledgers that carry on from one another made one. A drill branches off, and joins none."""
    accounts: defaultdict[object, list[Ledger]] = defaultdict(list)
    for each in ledgers:
        accounts[each.key.account if each.key.drill is None else each.numbers].append(each)
    for own in accounts.values():
        for signs in (_whole_state, _any_holding):  # the surest first, so that a fork cannot take the line's place
            own[:] = map(_joined, _runs(spool, own, signs)) if own[1:] else own[:]
    return sorted(chain.from_iterable(accounts.values()), key=lambda each: min(each.numbers))


def _runs(spool: Spool, ledgers: Sequence[Ledger], signs: Signs) -> list[list[Ledger]]:
    waiting: defaultdict[object, dict[_Chain, datetime]] = defaultdict(dict)
    known_by: dict[_Chain, set[object]] = {}
    for ledger in sorted(ledgers, key=lambda each: each.start):
        first, last = spool.ends(ledger)
        opening, start = _opening(first), moment(first.time)
        ended = (each for sign in signs(first, opening) for each, end in waiting[sign].items() if end < start)
        fitting = Counter(each for each in ended if each.opening != opening)
        rank = {
            each: (n, _are_siblings(each.ledgers[-1], ledger), -each.ledgers[0].numbers[0])
            for each, n in fitting.items()
        }
        own = max(rank, key=rank.__getitem__, default=_Chain([], opening))
        for sign in known_by.get(own, ()):
            del waiting[sign][own]
        own.ledgers.append(ledger)
        moved = own.opening != _bare(last.after) or own.ledgers[1:]
        known_by[own] = signs(last, last.after) - _each_holding(last, own.opening) if moved else set()
        for sign in known_by[own]:
            waiting[sign][own] = moment(last.time)
    return [each.ledgers for each in known_by]


def _opening(first: Round) -> Account:
    if first.before and first.before.positions is not None:
        return _bare(first.before)
    held = first.implied_positions
    return Account(first.before.cash if first.before else None, None if held is None else _held(held))


def _bare(account: Account) -> Account:
    return Account(account.cash, _held(account.positions))


def _held(positions: Mapping[str, Decimal] | None) -> dict[str, Decimal]:
    rounded = ((ticker, to_places(units, DIGITS)) for ticker, units in (positions or {}).items())
    return {ticker: units for ticker, units in rounded if units != ZERO}


def _state(account: Account) -> set[object]:
    """Holdings tell an account whatever became of its cash, so that a break in the cash is found."""
    state = frozenset(_held(account.positions).items()) or account.cash
    return set() if state is None else {state}


def _whole_state(round_: Round, account: Account) -> set[object]:
    return {(round_.route, round_.prompt, each) for each in _state(account)}


def _any_holding(round_: Round, account: Account) -> set[object]:
    """A restart may bring a new prompt, or lose one position of several."""
    return {(round_.route, each) for each in _state(account)} | _each_holding(round_, account)


def _each_holding(round_: Round, account: Account) -> set[object]:
    return {(round_.route, each) for each in _held(account.positions).items()}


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
