"""Joins an account's two tables into rounds: each balance, with the activity since the one before."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from msgspec.structs import replace

from tieout.base.errors import TieoutError
from tieout.base.settings import suggest
from tieout.base.times import moment
from tieout.evidence.episode import Problem
from tieout.evidence.records import ZERO, Account, CashFlow, Instrument, Receipt, Source, Transfer
from tieout.evidence.rounds import Round
from tieout.importers.importer import Trace
from tieout.importers.periods import WRITING, Movement, TradeRow, periods_of, settlements_of
from tieout.tabular.dates import has_clock
from tieout.tabular.sheet import Row
from tieout.tabular.table import InputColumn, InputColumns, InputTable, heading, read_table

TICKING = Decimal("0.001")  # of equity: how far it may move while one balance is written


class Balance:
    """The account at one time, gathered from the rows that describe it."""

    def __init__(self, time: str, source: Source, *, lists_holdings: bool = True) -> None:
        self.time, self.source = time, source
        self.totals: dict[str, Decimal] = {}
        self.positions: dict[str, Decimal] | None = {} if lists_holdings else None
        self.marks: dict[str, Decimal] = {}
        self.stops: dict[str, Decimal] = {}
        self.entry_prices: dict[str, Decimal] = {}
        self.rows: dict[str, Source] = {}  # of each holding
        self.readable = True

    def state(self, total: str, value: Decimal | None, source: Source) -> None:
        """Take the account's `cash` or `equity`. Findings point at the row with the cash."""
        if value is None:
            return
        if total == "cash" and total not in self.totals:
            self.source = source
        if self.totals.setdefault(total, value) != value:
            raise ValueError(f"the {total} at {self.time} is {value} here and {self.totals[total]} above; keep one")

    def hold(
        self,
        source: Source,
        ticker: str,
        units: Decimal | None,
        mark: Decimal | None,
        stop: Decimal | None,
        entry: Decimal | None = None,
    ) -> None:
        if units is None or self.positions is None:
            raise ValueError(f"the holding of {ticker} has no quantity")
        self.rows.setdefault(ticker, source)
        held = self.positions.get(ticker, ZERO)
        self.positions[ticker] = held + units  # a broker may list each lot
        earlier = self.entry_prices.pop(ticker, None)
        if entry and not held:
            self.entry_prices[ticker] = entry
        elif entry and earlier and held + units:
            self.entry_prices[ticker] = (held * earlier + units * entry) / (held + units)
        if mark is not None:
            self.marks[ticker] = mark
        if stop:  # templates write 0 for none
            self.stops[ticker] = stop

    def is_continued_by(self, later: "Balance") -> bool:
        """It lists other holdings, or the totals that this one lacks, and contradicts nothing."""
        ours, theirs = self.positions or {}, later.positions or {}
        shared = self.totals.keys() & later.totals.keys()
        gaps = {total: abs(self.totals[total] - later.totals[total]) for total in shared}
        agree = not gaps.get("cash") and gaps.get("equity", ZERO) <= TICKING * abs(self.totals.get("equity", ZERO))
        return agree and ours.keys().isdisjoint(theirs) and bool((ours and theirs) or ((ours or theirs) and not shared))

    def extend(self, later: "Balance") -> None:
        if "equity" in later.totals:
            self.totals.pop("equity", None)  # the last has seen every mark
        for total, value in later.totals.items():
            self.state(total, value, later.source)
        for ticker, units in (later.positions or {}).items():
            prices = (each.get(ticker) for each in (later.marks, later.stops, later.entry_prices))
            self.hold(later.rows[ticker], ticker, units, *prices)
        self.readable &= later.readable

    @property
    def account(self) -> Account:
        if not self.readable:
            return Account()
        return Account(self.totals.get("cash"), self.positions, self.totals.get("equity"), self.entry_prices or None)


def find_file(folder: Path, *names: str) -> Path | None:
    """However its name is cased or spaced."""
    wanted = set(map(heading, names))
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return next((file for file in files if heading(file.name) in wanted and not file.name.startswith(".")), None)


def read_tables(trace: Trace, *files: tuple[Sequence[str], InputColumns]) -> list[InputTable]:
    """The activity and the balances, by their names and columns."""
    mapped = mapped_columns(trace, {name for _, columns in files for name in columns})
    tables = []
    for names, columns in files:
        if not (file := find_file(trace.path, *names)):
            raise TieoutError(f"{trace.path}: is not a folder that holds {names[0]}")
        tables.append(read_mapped(file, columns, trace))
    if not tables[-1].rows:
        raise TieoutError(f"{tables[-1].path}: has no rows under its header, so there is nothing to judge")
    for ours, theirs in mapped.items():
        if not any(ours in each.places and heading(each.text(each.header, ours)) == theirs for each in tables):
            raise TieoutError(f"--column {ours}: no file in {trace.path} that has this column has that heading")
    return tables


def mapped_columns(trace: Trace, known: Set[str]) -> dict[str, str]:
    if unknown := min(_mapped(trace).keys() - known, default=None):
        raise TieoutError(f"--column {unknown}: there is no such column; {suggest(unknown, known)}")
    return _mapped(trace)


def _mapped(trace: Trace) -> dict[str, str]:
    return {ours.strip().lower(): heading(theirs) for ours, theirs in trace.options.columns.items()}


def read_mapped(file: Path, columns: InputColumns, trace: Trace) -> InputTable:
    """A heading that the user maps comes first."""
    mapped = _mapped(trace)
    own = {name: _renamed(column, mapped.get(name, ""), set(mapped.values())) for name, column in columns.items()}
    return read_table(file, own, trace.options.dates, "name yours with --column {name}=HEADING")


def name_unused(trace: Trace, table: InputTable, *needed: str) -> None:
    """A needed column that is missing may be among those that were not used."""
    file = trace.source(table.path).file
    missing = [name for name in needed if name not in table.places]
    for words in table.unused():
        hint = (
            f"; none gives the {' or '.join(missing)}: name yours with --column {missing[0]}=HEADING" if missing else ""
        )
        trace.note(f"{file}: {words}{hint if words.startswith('columns') else ''}")


def _renamed(column: InputColumn, first: str, taken: set[str]) -> InputColumn:
    usual = (name for name in column.names.split() if name not in taken)
    return replace(column, names=" ".join((first, *usual)))


class Statement:
    """One account's evidence. A row that cannot be read makes its round unscorable, never a break."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._activity: list[TradeRow] = []
        self._balances: dict[datetime, Balance] = {}

    def read_activity(
        self, table: InputTable, rows: Iterable[Row], read: Callable[[Row, str, Source], Sequence[Movement]]
    ) -> Iterator[Problem]:
        file = self._trace.source(table.path).file
        for row in rows:
            source, time = Source(file, row.line), None
            try:
                time = table.time(row)
                self._activity.append(TradeRow(time, source, read(row, time, source)))
            except ValueError as error:
                yield Problem(source, str(error))
                if time:
                    self._activity.append(TradeRow(time, source, None))

    def read_balances(
        self,
        table: InputTable,
        rows: Iterable[Row],
        read: Callable[[Row, Balance, Source], None],
        *,
        lists_holdings: bool = True,
    ) -> Iterator[Problem]:
        file = self._trace.source(table.path).file
        for row in rows:
            source, balance = Source(file, row.line), None
            try:
                time = table.time(row)
                balance = self._balances.setdefault(moment(time), Balance(time, source, lists_holdings=lists_holdings))
                read(row, balance, source)
            except ValueError as error:
                yield Problem(source, str(error))
                if balance:
                    balance.readable = False

    def rounds(
        self, account: str, environment: str, instruments: Mapping[str, Instrument] | None = None
    ) -> Iterator[Round | Problem]:
        balances = self._snapshots()
        before = self._trace.options.opening
        times, accounts = [each.time for each in balances], [before, *(each.account for each in balances)]
        *periods, unsettled = periods_of(self._activity, times, accounts, instruments or {})
        held: Mapping[str, Decimal] = {}
        for balance, activity in zip(balances, periods, strict=True):
            moved = [movement for each in activity for movement in each.movements or ()]
            complete = all(each.movements is not None for each in activity)
            yield Round(
                account,
                balance.time,
                balance.account,
                environment=environment,
                route=account,
                before=before,
                receipts=tuple(each for each in moved if isinstance(each, Receipt)) if complete else None,
                cash_flows=tuple(each for each in moved if isinstance(each, CashFlow)),
                transfers=tuple(each for each in moved if isinstance(each, Transfer)),
                settlements=tuple(settlements_of(moved, held)),
                instruments=dict(instruments or {}),
                marks=balance.marks,
                stops=balance.stops or None,
                source=balance.source,
                part_sources=balance.rows,
                after_damage=not complete,
            )
            before, instruments, held = None, None, balance.positions or {}
        if unsettled:
            problem = f"no balance of {account} follows this row, so {len(unsettled):,} of the rows cannot be tied out"
            yield Problem(unsettled[0].source, problem, broken=False)

    def _snapshots(self) -> list[Balance]:
        """A bot may stamp each row of one balance as it writes it."""
        moves = sorted(moment(each.time) for each in self._activity if has_clock(each.time))
        whole: list[Balance] = []
        joined: list[Source] = []
        last = None
        for now, balance in sorted(self._balances.items()):
            at_once = last and now - last <= WRITING and bisect_right(moves, last) == bisect_right(moves, now)
            if at_once and whole[-1].is_continued_by(balance):
                whole[-1].extend(balance)
                joined.append(balance.source)
            else:
                whole.append(balance)
            last = now
        if joined:
            self._trace.note(f"{joined[0]}: rows that are moments apart are read as one balance ({len(joined):,})")
        return whole
