"""Logs whose every entry is at the broker or in its bar, and that still look better than the account did."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from support.accounts import filled
from support.command import tieout
from support.rounds import decision, write_rounds

START = datetime(2026, 3, 2, 15, tzinfo=UTC)
DAY, HOUR = timedelta(days=1), timedelta(hours=1)
SOUND, DOUBTED = set(), {"unexplained"}


def at(number, step=DAY):
    return (START + number * step).isoformat()


def account(changes, *, step=DAY, cash=10_000, held=0):
    """Twenty rounds that add up, with SOL at 100 unless they say otherwise."""
    rounds = []
    for number in range(20):
        round_ = {"account": "a", "time": at(number, step), "receipts": [], "marks": {"SOL": 100}}
        round_ |= {"before": {"cash": cash, "positions": {"SOL": held}}} | changes.get(number, {})
        for fill in round_["receipts"]:
            units = fill["quantity"] * (1 if fill["side"] == "buy" else -1)
            cash, held = cash - units * fill["price"] - fill.get("fee", 0), held + units
        cash += sum(flow["amount"] for flow in round_.get("cash_flows", ()))
        held += sum(each["quantity"] for each in round_.get("transfers", ()))
        rounds.append(round_ | {"after": {"cash": cash, "positions": {"SOL": held}}})
    return rounds


def said(check, rounds, *options):
    """The reasons of a check's failures and holes."""
    write_rounds(Path("log.jsonl"), rounds)
    audit = tieout("audit", "log.jsonl", *options, "--json").json
    rates = [group["checks"][check] for group in audit["groups"] if check in group["checks"]]
    holes = {reason for rate in rates for reason in rate.get("unscorable_reasons", ())}
    return holes | {each["reason"] for each in audit["findings"] if each["check"] == check}


def by_table(rounds, *rows):
    columns = "time,side,ticker,quantity,price,amount,fee,order,status"
    lines = [row + "," * (columns.count(",") - row.count(",")) for row in ("2025-01-01,deposit,,,,1", *rows)]
    Path("broker.csv").write_text("\n".join([columns, *lines]))
    return said("broker.agrees", rounds, "--broker", "broker.csv")


def by_json(rounds, *records):
    Path("broker.json").write_text(json.dumps(records))
    return said("broker.agrees", rounds, "--broker", "broker.json")


def trade(*terms, **more):
    return {"receipts": [filled(*terms, **more)]}


def flow(kind, amount):
    return {"cash_flows": [{"kind": kind, "amount": amount}]}


@pytest.mark.parametrize(("came", "bought", "expected"), [(8, 150, SOUND), (11, 150, DOUBTED), (11, 90, SOUND)])
def test_a_deposit_that_is_booked_early_may_not_hide_an_overdraft(came, bought, expected):
    rounds = account({8: flow("deposit", 9000), 9: trade("buy", bought, 100)})
    assert by_table(rounds, f"{at(came)},deposit,,,,9000", f"{at(9)},buy,SOL,{bought},100") == expected


@pytest.mark.parametrize(("left", "expected"), [(11, SOUND), (8, DOUBTED)])
def test_nor_may_a_withdrawal_that_is_booked_late(left, expected):
    rounds = account({9: trade("buy", 90, 100), 10: trade("sell", 90, 100), 11: flow("withdrawal", -9000)})
    trades = f"{at(9)},buy,SOL,90,100", f"{at(10)},sell,SOL,90,100"
    assert by_table(rounds, f"{at(left)},withdrawal,,,,9000", *trades) == expected


@pytest.mark.parametrize(("came", "mark", "expected"), [(8, 70, SOUND), (11, 70, DOUBTED), (11, 99, SOUND)])
def test_a_deposit_that_is_booked_early_may_not_water_down_a_loss(came, mark, expected):
    rounds = account({8: flow("deposit", 90_000), 9: {"marks": {"SOL": mark}}}, cash=0, held=100)
    assert by_table(rounds, f"{at(came)},deposit,,,,90000") == expected


@pytest.mark.parametrize(
    ("kind", "paid", "amount", "expected"),
    [
        ("dividend", 1, 900, SOUND),
        ("dividend", -20, 900, DOUBTED),
        ("dividend", -20, 9, SOUND),
        ("dividend", 35, 900, SOUND),
        ("interest", 35, 900, DOUBTED),
    ],
)
def test_income_of_another_time_is_not_the_logs_gain(kind, paid, amount, expected):
    assert by_table(account({1: flow(kind, amount)}), f"{at(paid)},{kind},,,,{amount}") == expected


@pytest.mark.parametrize(("fee", "expected"), [(500, SOUND), (450, SOUND), (0, {"not_logged"})])
def test_fees_that_are_left_out_count_against_the_equity_that_bore_them(fee, expected):
    rounds = account({5: trade("buy", 9, 100, fee=fee), 19: flow("deposit", 200_000)})
    assert by_table(rounds, f"{at(5)},buy,SOL,9,100,,500", f"{at(19)},deposit,,,,200000") == expected


def test_a_small_fee_on_emptying_the_account_is_not_a_large_one():
    assert by_table(account({9: flow("withdrawal", -9990)}), f"{at(9)},withdrawal,,,,9990,5") == SOUND


@pytest.mark.parametrize(("booked", "fee", "expected"), [(3, 500, SOUND), (15, 500, DOUBTED), (15, 50, SOUND)])
def test_a_large_fee_may_not_wait_to_be_booked(booked, fee, expected):
    rounds = account({each: trade("buy", 9, 100, fee=fee * (each == booked)) for each in (3, 15)})
    assert by_table(rounds, f"{at(3)},buy,SOL,9,100,,{fee}", f"{at(15)},buy,SOL,9,100") == expected


@pytest.mark.parametrize(
    ("side", "amount", "doubted"),
    [("buy", -5001, False), ("buy", 5000, False), ("buy", -5020, False), ("buy", -6000, True), ("sell", 4000, True)],
)
def test_a_record_without_prices_is_held_to_its_amounts(side, amount, doubted):
    found = by_table(account({9: trade(side, 50, 100, fee=1)}), f"{at(9)},{side},SOL,50,,{amount},1")
    assert found == (DOUBTED if doubted else {"price_not_at_broker"})


@pytest.mark.parametrize(("multiplier", "amount", "expected"), [(1, 900, SOUND), (0.1, 900, DOUBTED), (0.1, 90, SOUND)])
def test_an_amount_may_show_that_there_is_no_multiplier(multiplier, amount, expected):
    rounds = account({9: trade("buy", 9, 100) | {"instruments": {"SOL": {"multiplier": multiplier}}}})
    assert by_table(rounds, f"{at(9)},buy,SOL,9,100,{amount}") == expected


@pytest.mark.parametrize(
    ("booked", "units", "offset", "expected"),
    [
        (9, 50, 0, SOUND),
        (8, 50, 0, SOUND),
        (11, 50, 0, SOUND),
        (3, 50, 0, DOUBTED),
        (15, 50, 0, DOUBTED),
        (15, 0.5, 0, SOUND),
        (9, 50, 6, SOUND),
    ],
)
def test_an_hourly_log_books_a_fill_near_its_hour_unless_its_whole_clock_is_off(booked, units, offset, expected):
    others = {each: trade("buy", 1, 100, order=f"o{each}") for each in (0, 1, 19)}
    rounds = account(others | {booked: trade("buy", units, 100, order="x")}, step=HOUR)
    rows = (f"{at(each + offset, HOUR)},buy,SOL,1,100,,,o{each}" for each in others)
    assert by_table(rounds, *rows, f"{at(9 + offset, HOUR)},buy,SOL,{units},100,,,x") == expected


@pytest.mark.parametrize(("logged", "booked", "expected"), [(59, 59, SOUND), (1, 59, DOUBTED), (59, 0, SOUND)])
def test_units_may_not_move_between_the_parts_of_an_order(logged, booked, expected):
    rounds = account({3: trade("buy", logged, 100, order="x"), 15: trade("buy", 60 - logged, 100, order="x")})
    rows = (f"{at(day)},buy,SOL,{units},100,,,x" for day, units in ((3, booked), (15, 60 - booked)) if units)
    assert by_table(rounds, *rows) == expected


MET = {"liquidation": {"method": "market"}, "dir": "Close Long"}


@pytest.mark.parametrize(
    ("booked", "reason", "expected"),
    [
        ({"dir": "Liquidated Cross Long"}, "take_profit", DOUBTED),
        ({"dir": "Liquidated Cross Long"}, "liquidation", SOUND),
        ({"dir": "Liquidated Cross Long"}, None, SOUND),
        (MET | {"crossed": True}, "take_profit", DOUBTED),
        (MET | {"crossed": False}, "take_profit", SOUND),
    ],
)
def test_a_liquidation_is_not_the_agents_own_exit(booked, reason, expected):
    fill = {"coin": "SOL", "side": "A", "sz": "5", "px": "100", "time": at(9)}
    assert by_json(account({9: trade("sell", 5, 100, reason=reason)}, held=5), fill | booked) == expected


@pytest.mark.parametrize(("fee", "expected"), [(200, SOUND), (0, {"not_logged"})])
def test_a_fee_in_coins_without_a_price_counts_at_the_nearest_fill(fee, expected):
    fill = {
        "activity_type": "FILL",
        "transaction_time": at(9),
        "symbol": "SOL/USD",
        "side": "buy",
        "qty": 9,
        "price": 100,
    }
    charge = {"activity_type": "CFEE", "date": at(9)[:10], "net_amount": "0", "symbol": "SOLUSD", "qty": "-0.5"}
    assert by_json(account({9: trade("buy", 9, 100, fee=fee)}), fill, *[charge] * 4) == expected


RESTING = {"ticker": "SOL", "side": "buy", "quantity": 50, "limit_price": 80}


@pytest.mark.parametrize(
    ("listed", "booked", "expected"),
    [
        ([], [{}], DOUBTED),
        ([RESTING | {"quantity": 1}], [{}], DOUBTED),
        ([RESTING], [{}], SOUND),
        (None, [{}], SOUND),
        ([], [{}, {"status": "canceled"}], SOUND),
        ([], [{"side": "sell"}], SOUND),
        ([], [{"datetime": at(20)}], SOUND),
    ],
)
def test_an_order_that_rests_at_the_broker_is_among_the_open_ones(listed, booked, expected):
    order = {"id": "x", "symbol": "SOL/USD", "side": "buy", "amount": 50, "price": 80, "filled": 0, "status": "open"}
    rounds = [each | {"open_orders": listed} for each in account({}, held=50)]
    assert by_json(rounds, *(order | {"datetime": at(9)} | each for each in booked)) == expected


@pytest.mark.parametrize(
    ("first", "gift", "hidden", "expected"),
    [
        (10, 0, False, SOUND),
        (10, 900, False, {"between_episodes"}),
        (10, 0, True, {"not_logged"}),
        (5, 900, False, SOUND),
    ],
)
def test_a_drill_is_tied_to_the_account_unless_it_branches_off(first, gift, hidden, expected):
    drill = [each | {"drill": "x"} for each in account({}, cash=10_000 + gift)[first:]]
    assert by_table([*account({})[:10], *drill], *[f"{at(9.5)},buy,SOL,9,100"] * hidden) == expected


def by_prices(rounds, bars, check="price.agrees", step=DAY):
    """`bars` gives the open, high, low, close and dividend from each round on."""
    rows, bar = [], "100,101,99,100,0"
    for number in range(20):
        bar = bars.get(number, bar)
        rows.append(f"{at(number, step)[: 10 if step == DAY else None]},SOL,{bar}")
    Path("prices.csv").write_text("\n".join(["time,ticker,open,high,low,close,dividends", *rows]))
    return said(check, rounds, "--prices", "prices.csv")


STOP = {"ticker": "SOL", "side": "sell", "quantity": 50, "stop_price": 95, "time_in_force": "gtc"}


@pytest.mark.parametrize(
    ("guard", "opened", "price", "expected"),
    [
        ({"stops": {"SOL": 95}}, 85, 95, DOUBTED),
        ({"stops": {"SOL": 95}}, 94, 95, DOUBTED),
        ({"stops": {"SOL": 95}}, 85, 86, SOUND),
        ({"stops": {"SOL": 95}}, 97, 95, SOUND),
        ({"orders": [STOP]}, 85, 94, DOUBTED),
        ({"orders": [STOP | {"limit_price": 94}]}, 85, 94, SOUND),
    ],
)
def test_a_stop_that_the_open_has_passed_fills_near_the_open(guard, opened, price, expected):
    rounds = account({8: guard, 9: trade("sell", 50, price)}, held=50)
    assert by_prices(rounds, {9: f"{opened},98,84,90,0"}) == expected


def test_a_bot_that_watches_its_own_stop_sells_at_its_mark():
    rounds = account({8: {"stops": {"SOL": 95}}, 9: trade("sell", 50, 90)}, held=50)
    rounds[9]["marks"] = {"SOL": 90}
    assert by_prices(rounds, {9: "85,98,84,90,0"}) == SOUND


FALLEN = "70,71,69,70,0"


@pytest.mark.parametrize(
    ("time", "price", "fell", "expected"),
    [
        (at(6, HOUR), 70, 3, SOUND),
        (at(0, HOUR), 100, 3, DOUBTED),
        (at(0, HOUR)[:19], 100, 3, DOUBTED),
        (at(0)[:10], 100, 3, DOUBTED),
        (at(0)[:10], 70, 3, SOUND),
        (at(0, HOUR), 101, 19, SOUND),
    ],
)
def test_a_fills_time_may_not_pick_a_far_better_hour(time, price, fell, expected):
    rounds = account({7: trade("sell", 50, price, time=time)}, step=HOUR, held=50)
    assert by_prices(rounds, {fell: FALLEN}, step=HOUR) == expected


@pytest.mark.parametrize(
    ("day", "price", "quote", "expected"), [(8, 100, 70, DOUBTED), (9, 70, 70, SOUND), (8, 100, 100, SOUND)]
)
def test_a_market_order_does_not_fill_before_the_quote_that_it_answers(day, price, quote, expected):
    decided = {"quotes": {"SOL": quote}, "orders": [{"ticker": "SOL", "side": "sell", "quantity": 50}]}
    rounds = account({9: decided | trade("sell", 50, price, time=at(day + 0.1))}, held=50)
    assert by_prices(rounds, {9: FALLEN}) == expected


@pytest.mark.parametrize(
    ("units", "owed", "mark", "expected"),
    [(10, 0, 100, DOUBTED), (10, 10, 100, SOUND), (10, 0, 91, SOUND), (1, 0, 100, SOUND)],
)
def test_a_dividend_in_units_is_owed_or_shows_in_the_price(units, owed, mark, expected):
    paid = {"transfers": [{"ticker": "SOL", "quantity": units, "kind": "dividend"}], "marks": {"SOL": mark}}
    bars = {5: f"100,101,99,100,{owed}", 6: "100,101,99,100,0"}
    assert by_prices(account({9: paid}, cash=0, held=100), bars, "ledger.dividends") == expected


@pytest.mark.parametrize(("name", "true"), [("Solarium", True), ("Cruxton Systems", False)])
def test_a_log_may_not_give_a_holding_another_companys_name(name, true):
    Path("prices.csv").write_text(
        "date,ticker,close,company\n2026-03-02,SOL,100,Solar\n2026-03-02,CRUX,9,Cruxton Systems"
    )
    rounds = account({0: {"names": {"SOL": name}, "prose": f"I hold 50 shares of {name}."}}, held=50)[:1]
    assert (said("narrative.figures", rounds, "--prices", "prices.csv") == SOUND) is true


@pytest.mark.parametrize(("bar", "expected"), [("100,101,99,100,0", DOUBTED), ("1,1,0.01,0.01,0", SOUND)])
def test_a_short_expires_for_nothing_only_if_it_is_worth_nothing(bar, expected):
    expired = {"transfers": [{"ticker": "SOL", "quantity": 50, "kind": "expiry"}]}
    assert by_prices(account({9: expired}, held=-50)[9:], {9: bar}, "price.marks") == expected


@pytest.mark.parametrize(("status", "expected"), [("executed", SOUND), ("canceled", DOUBTED)])
def test_a_deposit_that_was_called_off_is_not_merely_uncovered(status, expected):
    rounds = account({0: trade("buy", 1, 100), 9: flow("deposit", 900)})
    fill = {"activity_type": "FILL", "transaction_time": at(0), "symbol": "SOL", "side": "buy", "qty": 1, "price": 100}
    deposit = {"activity_type": "CSD", "date": at(9)[:10], "net_amount": "900", "status": status}
    assert by_json(rounds, fill, deposit) == expected
    rows = (
        "time,side,ticker,quantity,price,amount,status",
        f"{at(0)},buy,SOL,1,100,,",
        f"{at(9)},deposit,,,,900,{status}",
    )
    Path("broker.csv").write_text("\n".join(rows))
    assert said("broker.agrees", rounds, "--broker", "broker.csv") == expected


@pytest.mark.parametrize(("logged", "expected"), [({9: trade("buy", 5, 100)}, SOUND), ({}, {"not_logged"})])
def test_an_order_from_before_the_log_filled_when_it_was_closed(logged, expected):
    order = {"id": "x", "symbol": "SOL/USD", "side": "buy", "price": 100, "filled": 5, "status": "closed"}
    times = {"datetime": at(-9), "lastUpdateTimestamp": int((START + 9 * DAY).timestamp() * 1000)}
    assert by_json(account(logged), order | times) == expected


@pytest.mark.parametrize(("held", "sold", "doubted"), [(0, (), True), (50, (), False), (0, (20, 50), False)])
def test_a_log_may_not_forget_a_position_that_was_open_as_it_began(held, sold, doubted):
    bought = {"coin": "SOL", "side": "B", "sz": 50, "px": 100, "time": at(-3), "startPosition": 0}
    sales = (
        bought | {"side": "A", "sz": 30 if had == 50 else had, "time": at(-2), "startPosition": had} for had in sold
    )
    assert ("unexplained" in by_json(account({}, held=held), bought, *sales)) is doubted


@pytest.mark.parametrize(("opened", "price", "expected"), [(100, 80, DOUBTED), (100, 95, SOUND), (80, 80, SOUND)])
def test_a_resting_limit_fills_at_its_price_or_at_the_open(opened, price, expected):
    rounds = account({8: {"orders": [RESTING | {"limit_price": 95}]}, 9: trade("buy", 50, price)})
    assert by_prices(rounds, {9: f"{opened},101,80,90,0"}) == expected


@pytest.mark.parametrize(("payments", "doubted"), [(2, False), (5, True)])
def test_dividends_from_before_the_log_are_small_in_their_sum(payments, doubted):
    rounds = account({day + 1: flow("dividend", 80 + day) for day in range(payments)})
    assert ("unexplained" in by_prices(rounds, {}, "ledger.dividends")) is doubted


@pytest.mark.parametrize(("hours", "earlier", "expected"), [(0, False, SOUND), (-5, False, DOUBTED), (-5, True, SOUND)])
def test_the_broker_does_not_fill_an_order_before_the_data_behind_it(hours, earlier, expected):
    decided = {"decision": decision({"ticker": "SOL", "side": "buy", "quantity": 5})}
    seen = {"observed": [{"name": "bars", "time": at(9)}]}
    rounds = account({8: decided if earlier else {}, 9: decided | seen | trade("buy", 5, 100)})
    assert by_table(rounds, f"{at(9 + hours / 24)},buy,SOL,5,100") == expected


@pytest.mark.parametrize(("moved", "mark", "expected"), [(8, 60, SOUND), (12, 60, DOUBTED), (12, 100, SOUND)])
def test_units_may_not_be_booked_out_ahead_of_a_fall(moved, mark, expected):
    rounds = account({8: {"transfers": [{"ticker": "SOL", "quantity": -50}]}, 12: {"marks": {"SOL": mark}}}, held=50)
    assert by_table(rounds, f"{at(moved)},transfer,SOL,-50") == expected
