from pathlib import Path

import pytest

from support.command import tieout
from support.traces import FIXTURES, copy_of, counts, edit, failures

FAULTS = [("ledger.cash", 7), ("ledger.positions", 7)]
HEADER = "date,ticker,side,quantity,price,fee,amount\n"


def audit(fills, balances, *more):
    Path("fills.csv").write_text(fills)
    Path("balances.csv").write_text(balances)
    return tieout("audit", ".", "--json", *more)


def test_deposits_dividends_fees_and_a_short_reconcile_and_a_duplicate_is_named():
    result = tieout("audit", FIXTURES / "broker", "--prices", FIXTURES / "prices.csv", "--json")
    assert failures(result) == FAULTS
    assert "the sale of 5 ACME is logged 2 times" in result.json["findings"][0]["message"]
    assert counts(result, "ledger.equity") == counts(result, "price.agrees") == (4, 0, 0)


def test_shorting_100_at_50_leaves_equity_unchanged():
    balances = "date,ticker,quantity,price,cash,equity\n2026-03-13,X,-100,50,6000,1000\n"
    result = audit(HEADER + "2026-03-13,X,short,100,50,,\n", balances, "--opening-cash", 1000)
    assert result.code == 0
    assert [counts(result, f"ledger.{part}") for part in ("cash", "positions", "equity")] == [(1, 0, 0)] * 3


@pytest.mark.parametrize(
    ("row", "cash"),
    [
        (",withdrawal,,,,40", 60),
        (",Withdrawal,,,,-40", 60),
        (",deposit,,,1,40", 139),
        (",deposit,,,,(40.00)", 60),
        (",interest,,,,-2", 98),
        ("X,dividend,10,0.5,,", 105),
        (",fee,,,3,", 97),
        (",fee,,,3,-3", 97),
        (",tax,,,,7", 93),
        ("X,Cash Dividend,,,,5", 105),
        ("X,Withholding Tax,,,,-1", 99),
        ("X,Bought,2,10,-1,", 79),
        ("X,SLD,-2,10,1,", 119),
        ("X,,-2,10,,", 120),
    ],
)
def test_each_kind_of_row_moves_the_cash(row, cash):
    result = audit(f"{HEADER}2026-03-13,{row}\n", f"date,cash\n2026-03-13,{cash}\n", "--opening-cash", 100)
    assert counts(result, "ledger.cash") == (1, 0, 0)
    assert counts(result, "ledger.positions") == (0, 0, 1)


def test_a_dividend_in_stock_is_not_taken_for_cash():
    result = audit(f"{HEADER}2026-03-13,X,Stock Dividend,2,10,,\n", "date,cash\n2026-03-13,120\n")
    assert result.code == 2
    assert "fills.csv:2: 'Stock Dividend' is not a kind of row" in result.err


def test_a_closing_total_is_passed_over():
    fills = f"{HEADER}2026-03-13,X,buy,2,10,1,-21\nTransactions Total,,,,,1,-21\n"
    result = audit(fills, "date,cash\n2026-03-13,79\n", "--opening-cash", 100)
    assert (result.code, counts(result, "ledger.cash")) == (0, (1, 0, 0))


def test_a_split_a_cancelled_order_and_a_column_for_each_ticker():
    fills = "date,symbol,side,qty,price,status\n2026-03-16,X,split,10,,\n2026-03-16,X,buy,5,9,cancelled\n"
    result = audit(fills, "date,cash,X\n2026-03-13,50,10\n2026-03-16,50,20\n")
    assert counts(result, "ledger.positions") == counts(result, "ledger.cash") == (1, 0, 1)


def test_accounts_are_kept_apart_and_timed_balances_take_only_earlier_fills():
    fills = "account,time,ticker,side,quantity,price\na,2026-03-13 11:00,X,buy,1,10\n"
    rows = ("a,{} 10:00,CASH,50", "b,{} 10:00,CASH,7", "a,{} 12:00,CASH,40", "a,{} 12:00,X,1", "b,{} 12:00,CASH,7")
    result = audit(fills, "account,time,ticker,quantity\n" + "\n".join(row.format("2026-03-13") for row in rows))
    assert result.code == 0
    assert counts(result, "ledger.cash", 0) == counts(result, "ledger.cash", 1) == (1, 0, 1)


def test_a_european_export_newest_first_gives_the_same_findings():
    folder = copy_of("broker")
    for file in folder.iterdir():
        header, *rows = file.read_text().replace(",", ";").replace(".", ",").splitlines()
        rows = [f"{row[8:10]}.03.2026{row[10:]}" for row in reversed(rows)]
        file.write_text("\r\n".join(["Kontoauszug", "", header.upper(), *rows]))
    assert failures(tieout("audit", folder, "--json")) == [
        ("ledger.cash", 5),
        ("ledger.positions", 5),
    ]


def test_a_user_maps_their_own_columns():
    folder = copy_of("broker")
    edit(folder / "fills.csv", "time,ticker,side", "Booked On,ticker,Way")
    assert "--column time=HEADING" in tieout("audit", folder).err
    mapped = ("audit", folder, "--json", "--column", "time=Booked On")
    assert "--column side=HEADING" in tieout(*mapped).err
    assert failures(tieout(*mapped, "--column", "side=way")) == FAULTS
    assert "did you mean `side`" in tieout(*mapped, "--column", "sides=way").err
    assert "--column fee: no file" in tieout(*mapped, "--column", "fee=Charges").err


def test_an_amount_is_never_turned_into_a_price():
    result = audit(HEADER + "2026-03-13,X,buy,2,,,-20\n", "date,cash\n2026-03-13,80\n", "--opening-cash", 100)
    assert counts(result, "ledger.cash") == (0, 0, 1)


def test_a_fill_after_the_last_balance_is_inconclusive():
    result = audit(HEADER + "2026-03-16,X,buy,2,10,,\n", "date,cash\n2026-03-13,100\n", "--opening-cash", 100)
    assert result.code == 3
    assert "fills.csv:2: no balance" in result.err


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("fills.csv", "dividend", "gift", "fills.csv:5: 'gift' is not a kind of row"),
        ("fills.csv", "buy,20", "buy,-20", "fills.csv:2: a purchase cannot be of -20"),
        ("fills.csv", "1500.00", "", "fills.csv:4: a deposit needs an amount"),
        ("balances.csv", "13,BOLT", "13,", "balances.csv:4: the holding has no ticker"),
        ("balances.csv", "1040.00,10048.00", "1040.00,5", "balances.csv:4: the cash at 2026-03-13 is 5 here"),
    ],
)
def test_a_bad_row_is_reported_and_causes_no_false_break(name, old, new, message):
    folder = copy_of("broker")
    edit(folder / name, old, new)
    result = tieout("audit", folder, "--json")
    assert (result.code, failures(result)) == (2, FAULTS)
    assert message in result.err


def test_no_balances_or_an_unusable_opening_cash_is_an_error():
    assert "balances.csv: has no rows" in audit(HEADER + "2026-03-16,X,buy,2,10,,\n", "date,cash\n").err
    assert "not a usable amount" in audit(HEADER, "date,cash\n2026-03-13,1\n", "--opening-cash", "NaN").err


def ledger(fills, balances):
    result = audit(fills, balances, "--opening-cash", 1000)
    assert result.code != 2, result.err
    return [check for check, _ in failures(result)], counts(result, "ledger.cash")[0]


ORDERS = "date,side,ticker,qty,filled_qty,Execution Price,status,order id\n"
COINS = "date,side,ticker,quantity,price,fee,fee currency\n"
OPTIONS = "date,side,ticker,quantity,price,multiplier\n2026-03-02,buy,X,2,1.5,100\n"
PERPS = "date,side,ticker,quantity,price,amount,contract,realized pnl\n2026-03-02,buy,X,2,100,,PERPETUAL,0\n"


@pytest.mark.parametrize(
    ("fills", "cash", "units"),
    [
        (ORDERS + "2026-03-02,buy,X,20,10,5,canceled,a\n", 950, 10),
        (ORDERS + "2026-03-02,buy,X,20,0,,expired,a\n2026-03-02,buy,X,20,,,open,b\n", 1000, 0),
        (ORDERS + "2026-03-02,buy,X,20,5,5,partial,a\n2026-03-02,buy,X,20,15,5,filled,a\n", 900, 20),
        (HEADER + "2026-03-02,,fee,,,,-5\n2026-03-02,,fee,,,,5\n", 1000, 0),
        (HEADER + "2026-03-01,,fee,,,,5\n2026-03-02,,fee,,,,-2\n", 997, 0),
        (HEADER + "2026-03-01,,fee,,,,-5\n2026-03-02,,Fee Refund,,,,2\n", 997, 0),
        (COINS + "2026-03-02,buy,X,1000,0.2,1,X\n", 800, 999),
        (COINS + "2026-03-02,buy,X,1000,0.2,1,usd\n", 799, 1000),
        (OPTIONS + "2026-03-02,expiry,X,-2,,\n", 700, 0),
        (OPTIONS + "2026-03-02,Cash Settlement,X,2,4,\n", 1500, 0),
        (PERPS + "2026-03-02,Funding Fee,X,,,-3,,\n2026-03-02,sell,X,1,110,,,10\n", 1007, 1),
    ],
)
def test_a_sound_account_ties_out_and_its_twin_does_not(fills, cash, units):
    balances = "date,cash,ticker,quantity\n2026-03-02,{},X,{}\n"
    assert ledger(fills, balances.format(cash, units)) == ([], 1)
    assert ledger(fills, balances.format(cash + 1, units + 1))[0][:2] == ["ledger.cash", "ledger.positions"]


def test_a_perpetuals_entry_price_values_it_and_its_profit_is_checked():
    balances = "date,cash,equity,ticker,quantity,mark,entry price\n2026-03-02,1010,1030,X,1,120,100\n"
    fills = PERPS + "2026-03-02,sell,X,1,110,,,{}\n"
    assert counts(audit(fills.format(10), balances, "--opening-cash", 1000), "ledger.equity") == (1, 0, 0)
    assert ledger(fills.format(25), balances)[0] == ["ledger.profit"]


@pytest.mark.parametrize(("kind", "code"), [("Wire Transfer", 1), ("Funding", 1), ("Interest", 0)])
def test_money_paid_in_is_no_return(kind, code):
    audit(f"{HEADER}2026-03-03,,{kind},,,,100\n", "date,cash,ticker\n2026-03-02,100,\n2026-03-03,200,\n")
    Path("g.yaml").write_text("thresholds: [{measure: return.marked, at_least: 0.1}]")
    assert tieout("gate", ".", "--candidate", Path.cwd().name, "--gates", "g.yaml").code == code


def statement(fills, *balances):
    """Each balance is a time in March, the cash and the units of X."""
    rows = (f"2026-03-{time},{cash},X,{units}" for time, cash, units in balances)
    result = audit(
        HEADER + "".join(f"2026-03-{row}\n" for row in fills), "\n".join(["time,cash,ticker,quantity", *rows])
    )
    return result.code


BUY, PAID_IN = "02,X,buy,1,10,,", "02,,deposit,,,,5"
START, END = ("01 10:00", 100, 0), ("03 10:00", 95, 1)


@pytest.mark.parametrize("opening", ["01", "01 10:00"])
def test_one_balance_with_a_date_alone_does_not_move_timed_fills(opening):
    fills, first = ["02 10:00:20,X,buy,1,10,,"], (opening, 100, 0)
    assert statement(fills, first, ("02 10:00", 100, 0), ("03 10:00", 90, 1)) == 0
    assert statement(fills, first, ("02 10:00", 90, 1), ("03 10:00", 90, 1)) == 1
    assert statement(fills, first, ("02", 90, 1)) == 0


@pytest.mark.parametrize(
    "balances",
    [
        [START, ("02 16:00", 95, 1)],
        [START, ("02 09:00", 100, 0)],
        [START, ("02 09:00", 105, 0)],
        [START, ("02 12:00", 90, 1)],
        [START, ("02 09:00", 105, 0), ("02 12:00", 95, 1), ("02 16:00", 95, 1)],
        [("02 09:00", 100, 0)],
        [("02 16:00", 95, 1)],
    ],
)
def test_a_row_with_a_date_alone_lies_on_either_side_of_that_days_balances_and_counts_once(balances):
    assert statement([BUY, PAID_IN], *balances, END) == 0
    assert statement([BUY, PAID_IN], *balances, (END[0], 105, 1)) == 1


def test_a_row_with_a_date_alone_is_neither_booked_twice_nor_a_day_late_nor_never():
    assert statement([PAID_IN], START, ("02 09:00", 105, 0), ("03 09:00", 110, 0)) == 1
    assert statement([PAID_IN], START, ("02 09:00", 100, 0), ("03 09:00", 100, 0), ("04 09:00", 105, 0)) == 1
    assert statement([PAID_IN], START, ("02 09:00", 100, 0)) == 3


@pytest.mark.parametrize(
    ("rows", "code"),
    [
        (["00.1,A,1,10,70,100", "00.2,B,1,20,70,100"], 0),
        (["00,A,1,10,,", "01,B,1,20,,", "02,TOTAL,,,70,100"], 0),
        (["00.1,A,1,10,70,100", "00.2,B,1,20,70,100", "01.1,A,1,10,70,100", "01.2,B,1,20,70,100"], 0),
        (["00,A,1,10,70,100", "01,B,1,20.02,70,100.02"], 0),
        (["00,A,1,10,70,100", "01,B,1,20,70,100.05"], 1),
        (["00,A,1,10,70,110", "01,B,1,20,70,100"], 1),
        (["00.1,A,1,10,70,100", "00.2,B,2,20,70,100"], 1),
        (["00.1,A,1,10,70,100", "00.2,B,1,20,75,100"], 1),
        (["00,A,1,10,70,100", "30,B,1,20,70,100"], 1),
        (["00,A,1,10,70,100", "00,B,1,20,70,100", "01,,,,70,100"], 1),
    ],
)
def test_rows_of_one_balance_may_be_stamped_moments_apart(rows, code):
    fills = HEADER + "2026-03-02 10:00,A,buy,1,10,,\n2026-03-02 10:00,B,buy,1,20,,\n"
    balances = "time,ticker,quantity,mark,cash,equity\n" + "".join(f"2026-03-02T16:00:{row}\n" for row in rows)
    assert audit(fills, balances, "--opening-cash", 100).code == code


@pytest.mark.parametrize(
    ("filled_at", "cash", "code"),
    [
        ("16:00:00.4", (90, 90), 0),
        ("16:00:00.4", (100, 90), 0),
        ("15:59:59", (100, 90), 0),
        ("16:00:00.4", (90, 80), 1),
        ("15:59:59", (100, 100), 1),
        ("16:01:00", (90, 90), 1),
        ("15:59:00", (100, 90), 1),
    ],
)
def test_a_fill_within_moments_of_a_balance_lies_on_either_side_and_counts_once(filled_at, cash, code):
    fills = f"{HEADER}2026-03-02 {filled_at},A,buy,1,10,,\n"
    balances = "time,cash\n2026-03-02 16:00:00,{}\n2026-03-03 16:00:00,{}\n".format(*cash)
    assert audit(fills, balances, "--opening-cash", 100).code == code


@pytest.mark.parametrize("pairs", [("BTC/USDT",) * 2, ("BTCUSDT",) * 2, ("BTC-USDT", "BTC/USDC")])
@pytest.mark.parametrize("cash_row", ["", "2026-03-02,USDT,{cash},1,{cash},1000\n"])
def test_trades_under_a_pair_move_the_balance_of_its_coin(pairs, cash_row):
    fills = HEADER + "".join(f"2026-03-02,{pair},buy,1,100,,\n" for pair in pairs)
    balances = "date,ticker,quantity,mark,cash,equity\n2026-03-02,BTC,{held},100,{cash},1000\n" + cash_row
    assert ledger(fills, balances.format(held=2, cash=800)) == ([], 1)
    assert ledger(fills, balances.format(held=3, cash=700))[0] == ["ledger.cash", "ledger.positions"]


def test_a_dollar_coin_is_the_cash_only_if_nothing_else_is():
    fills, balances = HEADER + "2026-03-02,BTC/USDT,buy,2,100,,\n", "date,ticker,quantity\n2026-03-02,BTC,2\n"
    assert ledger(fills, balances + "2026-03-02,USDT,800") == ([], 1)
    assert ledger(fills, balances + "2026-03-02,USDT,900")[0] == ["ledger.cash"]
    assert ledger(fills, balances + "2026-03-02,USDT,800\n2026-03-02,USDC,50")[0] == ["ledger.positions"]
    assert ledger(fills, balances + "2026-03-02,CASH,800\n2026-03-02,USDT,800")[0] == ["ledger.positions"]


@pytest.mark.parametrize(
    ("row", "cash", "ties"),
    [
        ("buy,700,10.02,,-7011", -6011, True),
        (",-700,10.02,1,7010", 8010, True),
        ("buy,700,10.02,,-7011", -6014, False),
        ("buy,700,10.02,,-7009", -6009, False),
        ("buy,700,10.0200,,-7011", -6011, False),
        ("buy,700,10,,-7011", -6011, False),
        ("buy,700,0.02,,-11", 989, False),
    ],
)
def test_an_amount_gives_the_digits_of_a_price_that_is_rounded_to_cents(row, cash, ties):
    assert ledger(f"{HEADER}2026-03-02,X,{row}\n", f"date,cash\n2026-03-02,{cash}\n")[1] == ties
