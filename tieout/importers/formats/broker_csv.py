"""`fills.csv` and `balances.csv`, as a broker or a home-made bot exports them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from tieout.base.errors import TieoutError
from tieout.evidence.episode import Problem
from tieout.evidence.records import ZERO, Instrument, Source
from tieout.evidence.rounds import Round
from tieout.importers.activity import Activity
from tieout.importers.importer import TABLE_OPTIONS, Importer, Trace
from tieout.importers.periods import DOLLARS
from tieout.importers.statements import Balance, Statement, find_file, name_unused, read_tables
from tieout.tabular.sheet import Row
from tieout.tabular.table import TICKER, WHEN, InputColumn, InputColumns, InputTable, heading, some

NAME = "csv"
FILLS = ("fills.csv", "fills.csv.gz", "fills.parquet", "fills.xlsx")
BALANCES = ("balances.csv", "balances.csv.gz", "balances.parquet", "balances.xlsx")

_SHARED: InputColumns = {
    **WHEN,
    "account": InputColumn("text", "account accountid accountnumber"),
    "ticker": TICKER,
    "quantity": InputColumn(
        "number", "filledqty filledquantity executedqty executedquantity quantity qty shares units size position"
    ),
    "multiplier": InputColumn("number", "multiplier contractmultiplier contractsize"),
    "contract": InputColumn("text", "contracttype instrumenttype producttype contract"),
}
FILL_COLUMNS: InputColumns = {
    **_SHARED,
    "side": InputColumn("text", "side action direction buysell transactiontype activitytype type kind"),
    "type": InputColumn("text", "transactiontype activitytype type kind"),
    "price": InputColumn(
        "number",
        "fillprice filledavgprice avgprice tradeprice tprice price executionprice execprice executedprice filledprice "
        "avgfillprice averagefillprice averageprice pricepershare unitprice",
    ),
    "requested": InputColumn("number", "orderqty orderquantity origqty quantity qty"),
    "order": InputColumn("text", "orderid ordernumber orderno clientorderid order"),
    "fee_asset": InputColumn("text", "feecurrency feeasset feecoin feeccy commissionasset commissioncurrency"),
    "realized_pnl": InputColumn("number", "realizedpnl realisedpnl realizedprofit realisedprofit closedpnl"),
    "fee": InputColumn("number", "fee fees commfee feescomm"),
    "commission": InputColumn("number", "commission commissions"),
    "amount": InputColumn("number", "amount netamount cashflow"),
    "status": InputColumn("text", "status"),
}
BALANCE_COLUMNS: InputColumns = {
    **_SHARED,
    "cash": InputColumn("number", "cash cashbalance"),
    "equity": InputColumn("number", "equity totalequity portfoliovalue accountvalue netliquidation nav"),
    "mark": InputColumn("number", "mark markprice currentprice lastprice price close"),
    "stop": InputColumn("number", "stop stoploss stopprice"),
    "entry_price": InputColumn("number", "entryprice avgentryprice averageentryprice"),
}
PERPETUALS = {"perpetual", "perp", "swap", "perpetualfuture", "perpetualfutures", "perpetualswap", "linearperpetual"}
_PAIR = re.compile(rf"(?P<coin>\w+?)[-/_]?(?P<quote>{'|'.join(DOLLARS)})")


def recognises(path: Path) -> bool:
    return bool(find_file(path, *FILLS) or find_file(path, *BALANCES))


def read(trace: Trace) -> Iterator[Round | Problem]:
    fills, balances = read_tables(trace, (FILLS, FILL_COLUMNS), (BALANCES, BALANCE_COLUMNS))
    require_direction(fills)
    activity = Activity(fills)
    _name_coins_alike(trace, fills, balances, activity)
    wide = _ticker_columns(balances, {fills.text(row, "ticker").upper() for row in fills.rows})
    read_balance = partial(_balance, balances, wide)
    lists_holdings = bool(wide) or "ticker" in balances.places
    accounts: defaultdict[str, tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
    several = "account" in fills.places and "account" in balances.places
    _name_unused(trace, fills, balances, activity)
    for index, table in enumerate((fills, balances)):
        for row in table.rows:
            accounts[(several and table.text(row, "account")) or trace.path.resolve().name][index].append(row)
    for account, (fill_rows, balance_rows) in sorted(accounts.items()):
        statement = Statement(trace)
        instruments: dict[str, Instrument] = {}
        for table, rows in ((fills, fill_rows), (balances, balance_rows)):
            _add_instruments(table, rows, instruments)
        yield from statement.read_activity(fills, fill_rows, partial(activity.movements, instruments))
        yield from statement.read_balances(balances, balance_rows, read_balance, lists_holdings=lists_holdings)
        yield from statement.rounds(account, NAME, instruments)


def require_direction(table: InputTable) -> None:
    """Without it, a side column under an unknown heading would make every row a purchase."""
    signed = any(mark in table.text(row, "quantity") for row in table.rows for mark in "-−(")
    if table.rows and "side" not in table.places and not signed:
        remedy = "name yours with --column side=HEADING"
        raise TieoutError(
            f"{table.path}:{table.header.line}: no column gives the side, nor a quantity's sign; {remedy}"
        )


def _name_coins_alike(trace: Trace, fills: InputTable, balances: InputTable, activity: Activity) -> None:
    """An exchange lists trades under the pair and balances under the coin, with the cash as one more coin."""
    listed = {balances.text(row, "ticker").upper() for row in balances.rows}
    moved = [row for row in fills.rows if fills.text(row, "quantity")]
    tickers = {fills.text(row, "ticker").upper() for row in moved}
    spot = (row for row in moved if activity.is_trade(row) and heading(fills.text(row, "contract")) not in PERPETUALS)
    pairs = list(filter(None, map(_PAIR.fullmatch, sorted({fills.text(row, "ticker").upper() for row in spot}))))
    names: dict[str, str] = {}
    for pair in (each for each in pairs if each["coin"] in listed and each[0] not in listed):
        names[pair[0]] = names.setdefault(pair["coin"], pair[0])  # the pair's name is the one that price files have
    for dollar in sorted(listed.intersection(DOLLARS) - tickers - names.keys()) if moved else ():
        rows = [row for row in balances.rows if balances.text(row, "ticker").upper() == dollar]
        only_cash = "cash" not in balances.places and "CASH" not in listed and {e["quote"] for e in pairs} == {dollar}
        with suppress(ValueError):  # the row is reported when it is read
            if only_cash or all(balances.number(row, "quantity") == balances.number(row, "cash") for row in rows):
                names[dollar] = "CASH"
    for table in (fills, balances):
        for row in table.rows if names else ():
            if name := names.get(table.text(row, "ticker").upper()):
                row.cells[table.places["ticker"]] = name
    if renamed := [f"{old} as {new}" for old, new in names.items() if old != new]:
        trace.note(f"{trace.source(balances.path)}: these are read under another name: {some(renamed)}")


def _name_unused(trace: Trace, fills: InputTable, balances: InputTable, activity: Activity) -> None:
    if ("account" in fills.places) != ("account" in balances.places):  # it keeps nothing apart
        (fills if "account" in fills.places else balances).places.pop("account")
    trades = list(filter(activity.is_trade, fills.rows))
    name_unused(trace, fills, *(["price"] if trades else []))
    name_unused(trace, balances, "cash", *(["mark"] if {"equity", "ticker"} <= balances.places.keys() else []))
    if row := next((row for row in trades if fills.text(row, "amount")), None):
        trace.note(f"{trace.source(fills.path, row.line)}: a trade's amount is not used, but to refine a rounded price")


def _add_instruments(table: InputTable, rows: list[Row], instruments: dict[str, Instrument]) -> None:
    """Any row of a ticker may say what it is, and then that holds for all of them."""
    for row in rows if table.places.keys() & {"multiplier", "contract"} else ():
        ticker = table.text(row, "ticker").upper()
        known = instruments.get(ticker, Instrument())
        try:
            multiplier = table.number(row, "multiplier") or known.multiplier
            if known.multiplier not in (1, multiplier):
                raise ValueError(f"the multiplier of {ticker} is {multiplier} here and {known.multiplier} elsewhere")
            said = Instrument(
                "perpetual" if heading(table.text(row, "contract")) in PERPETUALS else known.kind, multiplier
            )
        except ValueError as error:
            raise TieoutError(f"{table.path}:{row.line}: {error}") from None
        if ticker and said != known:
            instruments[ticker] = said


def _ticker_columns(table: InputTable, traded: set[str]) -> list[str]:
    """A bot often writes one row a day, with a column for each ticker."""
    if "ticker" in table.places:
        return []
    tickers = [cell.upper() for cell in table.header.cells if cell and cell.upper() in traded]
    table.places |= {cell.upper(): place for place, cell in enumerate(table.header.cells) if cell.upper() in tickers}
    return tickers


def _balance(table: InputTable, ticker_columns: list[str], row: Row, balance: Balance, source: Source) -> None:
    ticker = table.text(row, "ticker").upper()
    for total in ("cash", "equity"):
        balance.state(total, table.number(row, total), source)
    if ticker == "CASH":
        balance.state("cash", table.number(row, "quantity"), source)
    elif ticker and ticker != "TOTAL":
        balance.hold(source, ticker, *(table.number(row, name) for name in ("quantity", "mark", "stop", "entry_price")))
    elif not ticker and table.number(row, "quantity"):
        raise ValueError("the holding has no ticker; --column ticker=HEADING names your column")
    for each in ticker_columns:
        balance.hold(source, each, table.number(row, each) or ZERO, None, None)


IMPORTER = Importer(NAME, f"a folder with {FILLS[0]} and {BALANCES[0]}", recognises, read, tuple(TABLE_OPTIONS))
