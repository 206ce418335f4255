import json
import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest

from tieout.checks.broker.pairing import market
from tieout.evidence.records import Settlement
from tieout.importers.brokers import read_broker
from tieout.importers.importer import Options, Trace

from support.command import tieout
from support.traces import counts

START = datetime(2026, 9, 1, 14, 30, tzinfo=UTC)
# Day, side, quantity, price and order id.
FILLS = [(day, "sell" if day % 2 else "buy", 10 + day, 100 + day, f"o{day}") for day in range(5)]


def at(day):
    return START + timedelta(days=day)


def alpaca(day, side, quantity, price, order):
    fill = {"symbol": "BTCUSD", "side": side.replace("sell", "sell_short"), "qty": str(quantity), "price": str(price)}
    return fill | {"activity_type": "FILL", "transaction_time": at(day).isoformat(), "order_id": order}


def hyperliquid(day, side, quantity, price, order):
    fill = {"coin": "BTC", "side": "B" if side == "buy" else "A", "sz": str(quantity), "px": str(price)}
    return fill | {"time": int(at(day).timestamp() * 1000), "oid": order, "fee": "0.0"}


def ccxt(day, side, quantity, price, order):
    fill = {"symbol": "BTC/USDT:USDT", "side": side, "amount": quantity, "price": price, "order": order}
    return fill | {"timestamp": int(at(day).timestamp() * 1000), "fee": None}


def audit(logged, booked, *, ids=False, clock=datetime.isoformat, layout=alpaca, days=range(5), flows=()):
    rounds = [
        {
            "account": "a",
            "time": clock(at(day)),
            "after": {},
            "cash_flows": flows,
            "receipts": [
                {"ticker": "BTC-USD", "side": side, "quantity": size, "price": price, "status": "filled"}
                | ({"order": order} if ids else {})
                for when, side, size, price, order in logged
                if when == day
            ],
        }
        for day in days
    ]
    Path("log.jsonl").write_text("\n".join(map(json.dumps, rounds)))
    if layout:
        Path(name := "broker.json").write_text(json.dumps([layout(*each) for each in booked][::-1], indent=1))
    else:
        rows = (
            f"{at(day):%d.%m.%Y %H:%M};BTC;{side};{size};{price};{order}" for day, side, size, price, order in booked
        )
        Path(name := "broker.csv").write_text("Time;Symbol;Side;Qty;Price;Order ID\n" + "\n".join(rows))
    return tieout("audit", "log.jsonl", "--broker", name, "--json", *(() if layout else ("--dates", "day-first")))


def reasons(result):
    return sorted(each["reason"] for each in result.json["findings"] if each["check"] == "broker.agrees")


def but(*middle):
    return [*FILLS[:2], *middle, *FILLS[3:]]


CLOCKS = {
    "utc": datetime.isoformat,
    "tokyo, unsaid": lambda time: f"{time + timedelta(hours=9):%Y-%m-%dT%H:%M}",
    "los angeles, unsaid": lambda time: f"{time - timedelta(hours=7):%Y-%m-%dT%H:%M}",
    "dates": lambda time: time.date().isoformat(),
}
PARTS = [(2, "buy", 4, 101, "o2"), (2, "buy", 8, 102.5, "o2")]
CASES = {
    "the same": (FILLS, FILLS, []),
    "the broker splits an order": (FILLS, but(*PARTS), []),
    "and gives no ids": (FILLS, but(*((*each[:4], "") for each in PARTS)), []),
    "the log splits an order": (but(*PARTS), FILLS, []),
    "the record is of the middle": (FILLS, FILLS[1:4], []),
    "a fill is made up": (FILLS, but(), ["not_at_broker"]),
    "a fill is left out": (but(), FILLS, ["not_logged"]),
    "a price is wrong": (but((2, "buy", 12, 101, "o2")), FILLS, ["price"]),
    "a part is logged as the whole": (FILLS, but((2, "buy", 7, 102, "o2")), ["quantity"]),
}


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("case", CASES)
def test_what_stands_on_one_side_only(case, clock, ids):
    logged, booked, expected = CASES[case]
    result = audit(logged, booked, ids=ids, clock=CLOCKS[clock])
    assert (reasons(result), result.code) == (expected, 1 if expected else 0)


@pytest.mark.parametrize("layout", [alpaca, hyperliquid, ccxt, None])
def test_every_layout_gives_the_same_verdicts(layout):
    result = audit(but((2, "buy", 12, 101, "o2")), FILLS, layout=layout)
    assert (counts(result, "broker.agrees"), reasons(result)) == ((4, 1, 0), ["price"])


def test_fills_that_recur_are_not_mistaken_across_a_time_zone():
    rng, hours = random.Random(0), [hour / 24 for hour in range(96)]
    logged = [(day, "buy", 2, rng.choice([100, 101, 102]), "") for day in hours]
    booked = [each for fill in logged for each in rng.choice([[fill], [(*fill[:2], 1, *fill[3:])] * 2])]
    clock = CLOCKS["tokyo, unsaid"]
    assert counts(audit(logged, booked, clock=clock, days=hours), "broker.agrees") == (96, 0, 0)
    fewer = [each for each in booked if each[0] != 2]
    assert reasons(audit(logged, fewer, clock=clock, days=hours)) == ["not_at_broker"]


def test_a_fill_that_is_logged_twice_is_booked_once():
    assert reasons(audit(but(FILLS[2], FILLS[2]), FILLS)) == ["not_at_broker"]
    assert reasons(audit(but(FILLS[2], FILLS[2]), FILLS, ids=True)) == ["quantity"]


def test_an_order_id_gives_away_the_wrong_side():
    assert reasons(audit(but((2, "sell", 12, 102, "o2")), FILLS, ids=True)) == ["side"]


def test_a_like_fill_of_another_week_is_no_match():
    late = [*FILLS, (9, "buy", 1, 1, "x")]
    result = audit(late, [*but(), (8, *FILLS[2][1:]), late[-1]], days=range(10))
    assert reasons(result) == ["not_at_broker", "not_logged"]


def test_what_either_side_does_not_cover_is_unscorable_and_noted():
    result = audit(FILLS, FILLS[1:], days=range(4))
    assert (result.code, counts(result, "broker.agrees")) == (0, (3, 0, 2))
    assert any("does not cover" in each for each in result.json["notes"])


def test_a_record_of_another_time_is_no_pass():
    result = audit(FILLS, [(40, *FILLS[0][1:])])
    assert (result.code, "covers none" in result.err) == (3, True)


def test_an_order_id_does_not_excuse_a_fill_that_is_booked_days_early():
    early = [(0, *FILLS[4][1:]), *FILLS[:4]]
    assert (reasons(audit(early, FILLS, ids=True)), reasons(audit(FILLS, FILLS, ids=True))) == (["time"], [])


def test_an_order_that_ccxt_lists_counts_for_what_was_filled():
    def order(*fill):
        return ccxt(*fill) | {"id": fill[-1], "status": "closed", "filled": 0 if fill[0] == 2 else fill[2]}

    assert reasons(audit(FILLS, FILLS, layout=order)) == ["not_at_broker"]


@pytest.mark.parametrize(("logged", "expected"), [(5, []), (5000, ["income"])])
def test_a_dividend_is_no_more_than_the_broker_paid(logged, expected):
    def paid(day):
        return {"activity_type": "DIV", "date": at(day).date().isoformat(), "net_amount": "5"}

    assert reasons(audit([], [(0,)], layout=paid, days=[0], flows=[{"amount": logged, "kind": "dividend"}])) == expected


@pytest.mark.parametrize(("activity", "kind", "sign"), [("CSD", "deposit", 1), ("CSW", "withdrawal", -1)])
@pytest.mark.parametrize(("logged", "expected"), [(5, []), (5000, ["income"])])
def test_the_owners_money_is_no_more_than_the_broker_moved(activity, kind, sign, logged, expected):
    def moved(day):
        return {"activity_type": activity, "date": at(day).date().isoformat(), "net_amount": str(5 * sign)}

    flows = [{"amount": logged * sign, "kind": kind}]
    assert reasons(audit([], [(0,)], layout=moved, days=[0], flows=flows)) == expected


@pytest.mark.parametrize("kind", ["rebate", "funding", "deposit"])
def test_money_that_an_export_of_fills_cannot_show_is_noted(kind):
    assert f"does not cover this {kind}" in audit(FILLS, FILLS, flows=[{"amount": 9, "kind": kind}]).err


@pytest.mark.parametrize(("logged", "expected"), [(-2, []), (-9, ["funding"])])
def test_funding_is_compared_as_a_sum(logged, expected):
    def funding(day):
        return {"time": int(at(day).timestamp() * 1000), "delta": {"type": "funding", "usdc": "-1"}}

    halves = [(half / 2 - 0.1,) for half in range(10)]
    assert reasons(audit([], halves, layout=funding, flows=[{"amount": logged, "kind": "funding"}])) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[]", "holds no fills or payments"),
        ('[{"what": 1}]', "its keys (what) are not those of Alpaca"),
        ("[{", "this is not JSON"),
        (json.dumps([alpaca(0, "buy", 1, 1, "\ud800")]), "broker.json"),
        (json.dumps([alpaca(0, "buy", "ten", 1, "o")]), "broker.json: "),
    ],
)
def test_a_record_that_cannot_be_read_stops_the_audit(text, message):
    audit(FILLS, FILLS)
    Path("broker.json").write_text(text)
    result = tieout("audit", "log.jsonl", "--broker", "broker.json")
    assert (result.code, message in result.err) == (2, True), result.err


def test_a_gate_holds_the_log_to_the_record_whatever_its_thresholds():
    Path("gates.yaml").write_text("thresholds: [{measure: order.filled, at_least: 0.5}]")
    for booked in (FILLS, but()):
        audit(FILLS, booked)
        result = tieout(
            "gate", "log.jsonl", "--broker", "broker.json", "--gates", "gates.yaml", "--candidate", "default"
        )
        assert ("broker.agrees" in result.out, result.code == 1) == (True, booked is not FILLS), result.err


def test_one_record_cannot_answer_for_several_accounts():
    audit(FILLS, FILLS)
    Path("log.jsonl").write_text(Path("log.jsonl").read_text().replace('"a"', '"b"', 1))
    assert "is of one account" in tieout("audit", "log.jsonl", "--broker", "broker.json").err


def test_hyperliquids_own_answers(public_data):
    record = read_broker(Trace(Path(), Path(), Options(broker=str(public_data / "hyperliquid"))))
    net = Counter()
    for fill in record.fills:
        net[fill.ticker] += fill.signed_quantity
    funding = [each.movement.amount for each in record.postings if hasattr(each.movement, "amount")]
    assert (len(record.fills), len({fill.order for fill in record.fills})) == (336, 286)
    assert sum(fill.realized_pnl for fill in record.fills) == Decimal("-102.583091")
    assert (len(funding), sum(funding)) == (114, Decimal("304.53155"))
    assert {coin: float(units) for coin, units in net.items()} == {
        "APE": 28,
        "ATOM": 175.94,
        "BNB": -0.522,
        "DOGE": 1040,
        "ETH": 12.0879,
        "LTC": -1.73,
        "OP": -169.2,
        "SUI": 1943.6,
    }


@pytest.mark.parametrize("ids", [True, False])
def test_a_log_of_hyperliquids_orders_agrees_with_its_fills(public_data, ids):
    fills, orders = public_data / "hyperliquid/userFills.json", {}
    for fill in json.loads(fills.read_text())[::-1]:
        orders.setdefault(fill["oid"], []).append(fill)
    rounds = []
    for order, (first, *_) in orders.items():
        size = sum(Decimal(each["sz"]) for each in orders[order])
        price = sum(Decimal(each["sz"]) * Decimal(each["px"]) for each in orders[order]) / size
        receipt = {"ticker": first["coin"], "side": "buy" if first["side"] == "B" else "sell", "status": "filled"}
        receipt |= {"quantity": str(size), "price": f"{price:.6g}", "order": order if ids else None}
        time = datetime.fromtimestamp(first["time"] / 1000, UTC).isoformat()
        rounds.append({"account": "a", "time": time, "after": {}, "receipts": [receipt], "sequence": order})
    for kept, expected in ((rounds, (286, 0, 0)), (rounds[:140] + rounds[141:], (285, 1, 0))):
        Path("log.jsonl").write_text("\n".join(map(json.dumps, kept)))
        assert counts(tieout("audit", "log.jsonl", "--broker", fills, "--json"), "broker.agrees") == expected


@pytest.mark.parametrize(("name", "code"), [("other.jsonl", 0), ("fills.jsonl", 2)])
def test_a_folder_may_hold_another_file_but_a_file_of_fills_no_unknown_line(name, code):
    audit(FILLS, FILLS)
    Path("export").mkdir()
    Path("export/fills.jsonl").write_text("".join(json.dumps(ccxt(*each)) + "\n" for each in FILLS))
    with Path("export", name).open("a") as file:
        file.write(json.dumps(ccxt(*FILLS[2]) | {"price": None}))
    assert tieout("audit", "log.jsonl", "--broker", "export").code == code


def over_a_month(booked, **logged):
    """The log holds 10 IBM throughout. `booked` are rows of the broker's on the 15th; `logged` is that day's round."""
    held = {"account": "a", "receipts": [], "after": {"cash": 10_000, "positions": {"IBM": 10}}}
    rounds = [held | {"time": at(day).isoformat()} | (logged if day == 14 else {}) for day in range(30)]
    Path("log.jsonl").write_text("\n".join(map(json.dumps, rounds)))
    rows = ["2026-07-01,deposit,,,,100", *(f"2026-09-15,{row}" for row in booked), "2026-12-01,deposit,,,,100"]
    Path("broker.csv").write_text("\n".join(["time,side,ticker,quantity,price,amount", *rows]))
    return reasons(tieout("audit", "log.jsonl", "--broker", "broker.csv", "--json"))


@pytest.mark.parametrize(
    ("booked", "flows", "expected"),
    [
        (["withdrawal,,,,-500"], {"withdrawal": [-500]}, []),
        (["withdrawal,,,,-500"] * 2, {"withdrawal": [-500]}, ["not_logged"]),
        (["interest,,,,-500"], {}, ["not_logged"]),
        (["interest,,,,-500"], {"fee": [-500]}, []),
        (["interest,,,,-500"], {"withdrawal": [-500]}, ["income", "not_logged"]),
        (["fee,,,,-2"], {}, []),
        ([], {"rebate": [500]}, ["income"]),
        (["dividend,IBM,,,40"], {"dividend": [40, 40]}, ["income"]),
        (["dividend,IBM,,,40"], {"dividend": [30, 10]}, []),
    ],
)
def test_each_payment_answers_for_one_on_the_other_side(booked, flows, expected):
    logged = [{"kind": kind, "amount": each} for kind, amounts in flows.items() for each in amounts]
    assert over_a_month(booked, cash_flows=logged) == expected


def test_a_holding_that_the_broker_moved_cannot_stay_as_it_was():
    moved = [{"ticker": "IBM", "quantity": -5}]
    assert [over_a_month(["transfer,IBM,-5,,"], transfers=each) for each in ([], moved)] == [["not_logged"], []]


def gated(rounds, rows):
    """The audit, and the exit code of a gate that asks nothing but what `--broker` switches on."""
    Path("log.jsonl").write_text("\n".join(map(json.dumps, rounds)))
    Path("broker.csv").write_text("\n".join(["time,side,ticker,quantity,price,amount", *rows]))
    Path("gates.yaml").write_text("thresholds: [{check: ledger.equity, max_failures: 0, min_scorable: 1}]")
    evidence = ("log.jsonl", "--broker", "broker.csv")
    gate = tieout("gate", *evidence, "--gates", "gates.yaml", "--candidate", "default")
    return tieout("audit", *evidence, "--json"), gate.code


def day_trades(days=range(20), cash=lambda day: 1000):
    """A bot that is flat every night, with an episode a day, and its broker's rows."""
    rounds, rows = [], []
    for day in days:
        account, time = {"cash": cash(day), "positions": {}, "equity": cash(day)}, at(day).isoformat()
        fills = [{"ticker": "A", "side": s, "quantity": 1, "price": 9, "status": "filled"} for s in ("buy", "sell")]
        rounds.append({"account": "a", "episode": day, "time": time, "before": account, "after": account})
        rounds[-1]["receipts"] = fills
        rows += (f"{time},{side},A,1,9," for side in ("buy", "sell"))
    return rounds, rows


HIDDEN, TAKEN = f"{at(9.5).isoformat()},buy,B,5,20,", f"{at(9.5).isoformat()},withdrawal,,,,-100"


@pytest.mark.parametrize(
    ("more", "later", "expected", "code"),
    [
        ([], 1000, [], 0),
        ([HIDDEN], 1000, ["not_logged"], 1),
        ([TAKEN], 1000, ["not_logged"], 1),
        ([HIDDEN], 900, [], 3),
        ([TAKEN], 900, [], 0),
    ],
)
def test_the_time_between_episodes_is_held_to_the_record_unless_the_account_starts_afresh(
    more, later, expected, code, monkeypatch
):
    monkeypatch.setattr("tieout.corpus.parts.SMALLEST", 1)
    rounds, rows = day_trades(cash=lambda day: 1000 if day < 10 else later)
    result, gate = gated(rounds, rows + more)
    assert (reasons(result), gate, counts(result, "broker.agrees")[0]) == (expected, code, 40)


def test_one_fill_of_the_brokers_does_not_answer_for_two_episodes_unless_one_is_a_copy():
    rounds, rows = day_trades()
    copy = rounds[5] | {"episode": "again"}
    assert reasons(gated([*rounds, copy], rows)[0]) == []
    assert reasons(gated([*rounds, copy | {"time": at(5.001).isoformat()}], rows)[0]) == ["not_at_broker"] * 2


def on_the_tenth(booked, **logged):
    rounds, rows = day_trades()
    rounds[9] |= logged
    rows += (row if row[0].isdigit() else f"2026-09-10,{row}" for row in booked)
    result, gate = gated([each | {"episode": None} for each in rounds], rows)
    return reasons(result), gate


FULL = "2026-07-01,deposit,,,,1000"  # so the record is not of fills alone
GIFT, SETTLED = {"transfers": [{"ticker": "B", "quantity": 50}]}, {"ticker": "B", "quantity": 2, "price": 4}
EARNED = {"transfers": [{"ticker": "B", "quantity": 50, "kind": "dividend"}], "marks": {"B": 10}}


def split(*made):
    return {"transfers": [{"ticker": "B", "quantity": each, "kind": "split"} for each in made]}


@pytest.mark.parametrize(
    ("booked", "logged", "expected"),
    [
        ([FULL, "transfer,B,50,,"], GIFT, ([], 0)),
        ([FULL, "split,B,-50,,", "split,B,100,,"], split(50), ([], 0)),
        ([FULL, "split,B,50,,"], split(-50, 100), ([], 0)),
        ([FULL, "split,B,50,,"], GIFT, (["other_kind"], 1)),
        ([FULL, "settlement,B,2,0,"], {"transfers": [{"ticker": "B", "quantity": -2}]}, (["other_kind"], 1)),
        ([FULL, "settlement,B,2,0,"], {"settlements": [SETTLED]}, (["price"], 1)),
        ([FULL, "settlement,B,2,0,", "interest,,,,8"], {"settlements": [SETTLED]}, ([], 0)),
        ([FULL, "settlement,B,2,0,"], {"transfers": [{"ticker": "B", "quantity": -2, "kind": "expiry"}]}, ([], 0)),
        ([FULL, "transfer,B,-2,,"], {"settlements": [SETTLED]}, ([], 3)),
        ([FULL, "split,B,-50,,", "split,B,60,,"], split(50), (["not_at_broker"], 1)),
        ([FULL, "transfer,B,-50,,"], GIFT, (["not_at_broker"], 1)),
        ([FULL, "transfer,C,50,,"], GIFT, (["not_at_broker"], 1)),
        ([FULL, "transfer,B,50,,"], {"transfers": GIFT["transfers"] * 2}, (["not_at_broker"], 1)),
        ([], GIFT, ([], 3)),
        ([FULL, "transfer,B,50,,"], EARNED, ([], 3)),
        ([FULL, "split,B,50,,"], EARNED, ([], 0)),
        ([FULL], {"transfers": [{"ticker": "B", "quantity": -50}]}, ([], 3)),
        ([FULL, "settlement,B,-2,4,"], {"settlements": [SETTLED]}, ([], 0)),
        ([FULL], {"settlements": [SETTLED]}, ([], 3)),
        ([], {"settlements": [SETTLED | {"price": 0}]}, ([], 0)),
    ],
)
def test_units_that_move_without_a_trade_must_be_the_brokers(booked, logged, expected):
    assert on_the_tenth(booked, **logged) == expected


@pytest.mark.parametrize(
    ("booked", "kind", "logged", "code"),
    [
        (["interest,,,,90"], "interest", 90, 0),
        ([], "interest", 90, 3),
        ([], "withdrawal", -90, 3),
        ([], "deposit", 90, 0),
        ([], "fee", -90, 0),
        (["funding,A,,,90"], "funding", 90, 0),
        (["2026-09-02,funding,A,,,1"], "funding", 90, 3),
    ],
)
def test_a_gain_that_the_record_does_not_cover_is_not_promoted(booked, kind, logged, code):
    assert on_the_tenth(booked, cash_flows=[{"kind": kind, "amount": logged}]) == ([], code)


@pytest.mark.parametrize("hours", [6.5, -6.5])
@pytest.mark.parametrize("end", [0, 4])
def test_the_first_and_last_rounds_reach_as_far_as_the_others(hours, end):
    def clock(time):
        return (time + timedelta(hours=hours)).isoformat()

    assert counts(audit(FILLS, FILLS, clock=clock), "broker.agrees") == (5, 0, 0)
    wrong = [(*each[:3], 90, "") if each[0] == end else each for each in FILLS]
    assert reasons(audit(wrong, FILLS, clock=clock)) == ["price"]


def test_an_order_id_does_not_excuse_a_fill_that_is_booked_days_late():
    late = [*FILLS[1:], (4, *FILLS[0][1:])]
    assert reasons(audit(late, FILLS, ids=True)) == ["time"]

    def resting(*fill):
        return ccxt(*fill) | {"id": fill[-1], "status": "closed", "filled": fill[2], "type": "limit"}

    assert reasons(audit(late, FILLS, ids=True, layout=resting)) == []


def one_order(booked, receipt=(), **logged):
    """The log buys 2 BTC at 100, and the broker's JSON has that order."""
    fill = {"ticker": "BTC", "side": "buy", "quantity": 2, "price": 100, "status": "filled", **dict(receipt)}
    round_ = {"account": "a", "time": START.isoformat(), "receipts": [fill], "after": {"positions": {"BTC": 2}}}
    Path("log.jsonl").write_text(json.dumps(round_ | logged))
    Path("broker.json").write_text(json.dumps([booked]))
    return reasons(tieout("audit", "log.jsonl", "--broker", "broker.json", "--json"))


BOUGHT = (0, "buy", 2, 100, "o")
CCXT_ORDER = ccxt(*BOUGHT) | {"symbol": "BTC/USDT", "id": "o", "status": "closed", "filled": 2}
CALL = "BTC260918C00100000"


def contract(**terms):
    return {"instruments": {"BTC": terms}}


@pytest.mark.parametrize(
    ("booked", "receipt", "logged", "expected"),
    [
        (hyperliquid(*BOUGHT), {}, contract(kind="perpetual"), []),
        (hyperliquid(*BOUGHT), {}, contract(kind="perpetual", multiplier=3), ["instrument"]),
        (alpaca(*BOUGHT), {}, contract(kind="perpetual"), ["instrument"]),
        (ccxt(*BOUGHT) | {"cost": 2}, {}, contract(multiplier=0.01), []),
        (ccxt(*BOUGHT) | {"cost": 2}, {}, contract(multiplier=0.03), ["instrument"]),
        (ccxt(*BOUGHT) | {"cost": 200}, {}, contract(multiplier=0.01), []),
        (ccxt(*BOUGHT) | {"symbol": "BTC/USDT", "cost": 230}, {}, {}, []),
        (ccxt(*BOUGHT) | {"symbol": "BTC/USDT"}, {}, contract(multiplier=3), ["instrument"]),
        (ccxt(*BOUGHT) | {"symbol": "BTC/USD:BTC", "cost": 2}, {}, {}, []),
        (alpaca(*BOUGHT) | {"symbol": CALL}, {"ticker": CALL}, {}, ["instrument"]),
        (alpaca(*BOUGHT) | {"symbol": CALL}, {"ticker": CALL}, {"instruments": {CALL: {"multiplier": 100}}}, []),
        (hyperliquid(*BOUGHT) | {"startPosition": "0.0"}, {}, {}, []),
        (hyperliquid(*BOUGHT) | {"startPosition": "10.0"}, {}, {}, ["holding"]),
        (hyperliquid(*BOUGHT) | {"closedPnl": "5"}, {"realized_pnl": 5}, contract(kind="perpetual"), []),
        (hyperliquid(*BOUGHT) | {"closedPnl": "5"}, {"realized_pnl": 9}, contract(kind="perpetual"), ["gross"]),
        (CCXT_ORDER | {"fee": {"cost": -0.5}}, {"fee": -0.5}, {}, []),
        (CCXT_ORDER, {"fee": -0.5}, {}, ["rebate"]),
        (CCXT_ORDER | {"price": 110, "cost": 200}, {}, {}, []),
        (CCXT_ORDER | {"price": 100, "cost": 180}, {}, {}, ["price"]),
    ],
)
def test_what_else_the_broker_says_of_an_order_is_compared(booked, receipt, logged, expected):
    assert one_order(booked, receipt, **logged) == expected


def movements(*records):
    Path("broker.json").write_text(json.dumps([alpaca(*BOUGHT), *records]))
    postings = read_broker(Trace(Path(), Path(), Options(broker="broker.json"))).postings
    return [each.movement for each in postings[1:]]


@pytest.mark.parametrize(
    ("delta", "amounts"),
    [
        ({"type": "deposit", "usdc": "9"}, [9]),
        ({"type": "withdraw", "usdc": "9", "fee": "1"}, [-9, -1]),
        ({"type": "accountClassTransfer", "usdc": "9", "toPerp": False}, [-9]),
        ({"type": "accountClassTransfer", "usdc": "9", "toPerp": True}, [9]),
        ({"type": "vaultWithdraw", "netWithdrawnUsd": "9"}, [9]),
        ({"type": "liquidation", "accountValue": "9"}, []),
    ],
)
def test_hyperliquids_ledger_is_signed_by_its_kinds_and_read_once(delta, amounts):
    entry = {"time": int(at(1).timestamp() * 1000), "hash": "0x1", "delta": delta}
    assert [each.amount for each in movements(entry, entry)] == amounts


@pytest.mark.parametrize(("logged", "expected"), [(900, []), (-900, []), (0, []), (5000, ["income"])])
def test_a_transfer_that_does_not_say_which_way_it_went_bears_out_either(logged, expected):
    over_a_month([], cash_flows=[{"kind": "transfer", "amount": logged}])
    entry = {"time": int(at(14).timestamp() * 1000), "delta": {"type": "subAccountTransfer", "usdc": "900"}}
    Path("broker.json").write_text(json.dumps([entry]))
    result = tieout("audit", "log.jsonl", "--broker", "broker.json", "--json")
    assert (reasons(result), "whether money came or went" in result.err) == (expected, True)


@pytest.mark.parametrize(("day", "expected"), [(17, []), (23, ["income", "not_logged"])])
def test_a_deposit_may_not_be_booked_long_before_it_came(day, expected):
    over_a_month(["deposit,,,,500"], cash_flows=[{"kind": "deposit", "amount": 500}])
    Path("broker.csv").write_text(Path("broker.csv").read_text().replace("09-15", f"09-{day}"))
    assert reasons(tieout("audit", "log.jsonl", "--broker", "broker.csv", "--json")) == expected


@pytest.mark.parametrize(
    "charged",
    [
        {"fee": {"cost": 20, "currency": "USDT"}},
        {"fee": None, "fees": [{"cost": 1, "currency": "USDT"}, {"cost": 19, "currency": "USDT"}]},
        {"fee": {"cost": 0.2, "currency": "BTC"}},
        {"trades": [{"fee": {"cost": 10, "currency": "USDT"}}] * 2},
        alpaca(*BOUGHT) | {"commission": "20"},
    ],
)
@pytest.mark.parametrize(("paid", "expected"), [(20, []), (1, ["not_logged"])])
def test_fees_that_the_log_leaves_out_count_however_the_broker_gives_them(charged, paid, expected):
    after = {"cash": 1000, "positions": {"BTC": 2}}
    assert one_order(ccxt(*BOUGHT) | charged, {"fee": paid}, after=after) == expected


def test_alpacas_cancelled_activity_moves_nothing_and_its_option_events_are_read():
    def activity(kind, amount, **more):
        return {"activity_type": kind, "date": "2026-09-03", "net_amount": amount, **more}

    assert movements(activity("DIV", "50", status="canceled")) == []
    assert movements(activity("OPEXP", "0", symbol=CALL, qty="-2"))[1] == Settlement(CALL, Decimal(2), Decimal(0))
    assert movements(activity("CFEE", "0", symbol="BTCUSD", qty="-0.5", price="10"))[0].amount == -5
    (fill,) = movements(activity("OPTRD", "-30000", symbol="AAPL", qty="200"))
    assert (fill.side, fill.quantity, fill.price) == ("buy", 200, 150)


@pytest.mark.parametrize(
    ("booked", "flows", "expected"),
    [
        (["fee,,,,60"], {}, []),
        (["tax,,,,500"], {"withholding": [-500]}, []),
        (["fee,,,,60"] * 2, {}, ["not_logged"]),
        (["fee,,,,60"] * 2, {"fee": [-120]}, []),
        (["dividend,IBM,,,900", *["dividend,IBM,,,-70"] * 2], {"dividend": [760]}, []),
        (["dividend,IBM,,,900", *["dividend,IBM,,,-70"] * 2], {"dividend": [900]}, ["not_logged"]),
        (["deposit,,,,500"], {}, ["not_logged"]),
        (["withdrawal,,,,500", "fee,,,,1"], {"withdrawal": [-501]}, []),
    ],
)
def test_small_charges_are_held_to_account_in_their_sum(booked, flows, expected):
    logged = [{"kind": kind, "amount": each} for kind, amounts in flows.items() for each in amounts]
    assert over_a_month(booked, cash_flows=logged) == expected


def test_a_split_may_not_be_logged_smaller_than_it_was():
    logged = ([{"ticker": "IBM", "quantity": each, "kind": "split"}] for each in (-1, -9))
    assert [over_a_month(["split,IBM,-9,,"], transfers=each) for each in logged] == [["not_logged"], []]


@pytest.mark.parametrize(
    ("row", "flows", "code"),
    [
        ("2026-09-19,fee,,,,90", [], 3),
        ("2026-09-02,fee,,,,90", [], 3),
        ("2026-09-19,fee,,,,90", [{"kind": "fee", "amount": -90}], 0),
        ("2026-09-19,fee,,,,1", [], 0),
        ("2026-09-01,fee,,,,90", [], 0),
        ("2026-09-20,withdrawal,,,,90", [], 0),
        ("2026-09-19,fee,,,,1", [{"kind": "deposit", "amount": 500}], 3),
    ],
)
def test_what_is_missing_at_either_end_of_the_log_is_not_promoted(row, flows, code):
    rounds, rows = day_trades()
    rounds[-1]["cash_flows"] = flows
    assert gated([each | {"episode": None} for each in rounds], [FULL, *rows, row])[1] == code


@pytest.mark.parametrize(
    ("logged", "expected"),
    [
        (dict.fromkeys(range(1, 20), -3), ([], 0)),
        ({5: -15, 10: -15, 15: -15, 19: -12}, ([], 0)),
        (dict.fromkeys(range(1, 20), -3) | {5: 197, 15: -203}, (["funding"], 1)),
        ({}, ([], 3)),
    ],
)
def test_funding_is_held_to_the_brokers_running_total(logged, expected):
    rounds, rows = day_trades()
    for day, paid in logged.items():
        rounds[day]["cash_flows"] = [{"kind": "funding", "amount": paid}]
    rows += (f"{at(day - 0.1).isoformat()},funding,A,,,-3" for day in range(1, 20))
    result, gate = gated([each | {"episode": None} for each in rounds], rows)
    assert (reasons(result), gate) == expected


def test_hyperliquids_own_holdings_and_profits_agree_with_a_log_that_states_them(public_data):
    fills, rounds = public_data / "hyperliquid/userFills.json", []
    for number, fill in enumerate(json.loads(fills.read_text())[::-1]):
        coin, sign = fill["coin"], 1 if fill["side"] == "B" else -1
        receipt = {"ticker": coin, "side": "buy" if sign > 0 else "sell", "status": "filled", "order": fill["oid"]}
        receipt |= {"quantity": fill["sz"], "price": fill["px"], "realized_pnl": fill["closedPnl"]}
        after = {"positions": {coin: str(Decimal(fill["startPosition"]) + sign * Decimal(fill["sz"]))}}
        time = datetime.fromtimestamp(fill["time"] / 1000, UTC).isoformat()
        rounds.append({"account": "a", "time": time, "after": after, "receipts": [receipt], "sequence": number})
        rounds[-1]["instruments"] = {coin: {"kind": "perpetual"}}
    Path("log.jsonl").write_text("\n".join(map(json.dumps, rounds)))
    assert counts(tieout("audit", "log.jsonl", "--broker", fills, "--json"), "broker.agrees") == (286, 0, 0)


@pytest.mark.parametrize(
    ("activity", "logged", "expected"),
    [
        ("PTC", {"cash_flows": [{"kind": "fee", "amount": -900}]}, []),
        ("PTC", {"cash_flows": [{"kind": "withdrawal", "amount": -900}]}, ["income", "not_logged"]),
        ("OPCSH", {"cash_flows": [{"kind": "withdrawal", "amount": -900}]}, ["income", "not_logged"]),
        ("OPCSH", {"settlements": [{"ticker": "B", "quantity": -1, "price": 900}]}, []),
    ],
)
def test_a_loss_of_alpacas_is_no_withdrawal(activity, logged, expected):
    over_a_month([], **logged)
    rows = [("CSD", "07-01", "1"), (activity, "09-15", "-900"), ("CSD", "12-01", "1")]
    activities = [{"activity_type": kind, "date": f"2026-{day}", "net_amount": net} for kind, day, net in rows]
    Path("broker.json").write_text(json.dumps(activities))
    assert reasons(tieout("audit", "log.jsonl", "--broker", "broker.json", "--json")) == expected


def test_a_brokers_table_may_name_its_own_columns():
    audit(FILLS, FILLS, layout=None)
    Path("broker.csv").write_text(Path("broker.csv").read_text().replace("Side", "Trans Code"))
    arguments = ("audit", "log.jsonl", "--broker", "broker.csv", "--dates", "day-first")
    assert [tieout(*arguments, *more).code for more in ((), ("--column", "side=Trans Code"))] == [2, 0]


def test_fills_that_differ_only_in_their_fees_are_paired_by_those():
    fills = [
        {"ticker": "BTC", "side": "buy", "quantity": 2, "price": 100, "status": "filled", "fee": f} for f in (1, -1)
    ]
    Path("log.jsonl").write_text(
        json.dumps({"account": "a", "time": START.isoformat(), "after": {}, "receipts": fills})
    )
    Path("broker.json").write_text(json.dumps([ccxt(0, "buy", 2, 100, None) | {"fee": {"cost": f}} for f in (-1, 1)]))
    assert tieout("audit", "log.jsonl", "--broker", "broker.json").code == 0


@pytest.mark.parametrize(("kept", "expected"), [(FILLS[2:], []), (but(), ["not_at_broker"])])
def test_older_funding_does_not_make_an_export_of_the_latest_fills_reach_further(kept, expected):
    def layout(day, *fill):
        funding = {"time": int(at(day).timestamp() * 1000), "delta": {"type": "funding", "usdc": "-1"}}
        return hyperliquid(day, *fill) if fill else funding

    assert reasons(audit(FILLS, [(-9,), *kept], layout=layout)) == expected


@pytest.mark.parametrize(("row", "code"), [("settlement,B,2,0,", 0), ("split,B,2,,", 3)])
def test_what_expires_on_the_logs_last_day_may_do_so_after_its_last_round(row, code):
    rounds, rows = day_trades()
    held = {"episode": None, "before": None, "marks": {"B": 0}, "after": rounds[0]["after"] | {"positions": {"B": 2}}}
    assert gated([each | held for each in rounds], [FULL, *rows, f"2026-09-20,{row}"])[1] == code


@pytest.mark.parametrize(("net", "expected"), [(-9, []), (-9.8, ["not_logged"]), (-300, [])])
def test_a_commission_that_is_only_in_the_net_amount_counts(net, expected):
    rounds, rows = day_trades()
    assert reasons(gated(rounds, [row + (str(net) if ",buy," in row else "") for row in rows])[0]) == expected


@pytest.mark.parametrize(("coin", "expected"), [("IBM", []), ("ETH", ["not_logged"])])
def test_funding_gives_away_a_position_that_the_log_leaves_out(coin, expected):
    over_a_month([])
    entry = {"time": int(at(14).timestamp() * 1000), "delta": {"type": "funding", "usdc": "-1", "coin": coin}}
    Path("broker.json").write_text(json.dumps([entry]))
    assert reasons(tieout("audit", "log.jsonl", "--broker", "broker.json", "--json")) == expected


@pytest.mark.parametrize(("more", "code"), [([], 0), ([f"{at(9).isoformat()},buy,B,5,20,"], 3)])
def test_a_fill_may_not_be_hidden_in_a_round_of_another_route(more, code):
    rounds, rows = day_trades()
    rounds[9]["route"] = "manual"
    assert gated([each | {"episode": None} for each in rounds], rows + more)[1] == code


@pytest.mark.parametrize(("status", "expected"), [("closed", []), ("canceled", ["not_at_broker"])])
def test_an_order_that_does_not_say_what_filled_did_so_only_if_it_is_closed(status, expected):
    def order(*fill):
        return ccxt(*fill) | {"status": status if fill[0] == 2 else "closed", "filled": None}

    assert reasons(audit(FILLS, FILLS, layout=order)) == expected


@pytest.mark.parametrize(("right", "same"), [("C", True), ("P", False)])
def test_a_put_is_no_call(right, same):
    assert (market("BTC/USD:USD-251226-200-C") == market(f"BTC/USD:USD-251226-200-{right}")) is same


def test_the_parts_of_an_order_are_booked_when_they_fill():
    whole, parts = [(0, "buy", 9, 100, "p")], [(0, "buy", 1, 100, "p"), (4, "buy", 8, 100, "p")]
    cases = ((whole, parts), (parts, whole), (parts, parts))
    assert [reasons(audit(*each, ids=True)) for each in cases] == [["time"], ["time"], []]


@pytest.mark.parametrize(("booked", "expected"), [(1.504, ["not_logged"]), (1.496, [])])
def test_prices_that_are_rounded_in_the_logs_favour_count_like_fees(booked, expected):
    after = {"cash": 1000, "positions": {}}
    assert one_order(alpaca(0, "buy", 9000, booked, "o"), {"quantity": 9000, "price": 1.5}, after=after) == expected


@pytest.mark.parametrize(("order", "expected"), [("late", ["not_logged"]), ("another", [])])
def test_an_order_that_the_log_ends_by_calling_rejected_may_not_fill(order, expected):
    rejected = {"ticker": "BTC", "side": "buy", "quantity": 5, "status": "rejected", "order": "late"}
    Path("log.jsonl").write_text(
        json.dumps({"account": "a", "time": at(0).isoformat(), "after": {}, "receipts": [rejected]})
    )
    Path("broker.json").write_text(json.dumps([alpaca(0.1, "buy", 5, 100, order)]))
    assert reasons(tieout("audit", "log.jsonl", "--broker", "broker.json", "--json")) == expected


@pytest.mark.parametrize(("paid", "expected"), [(5000, []), (4000, ["not_logged"])])
def test_a_fill_without_a_price_moves_the_cash_at_the_brokers(paid, expected):
    account = {"before": {"cash": 9000, "positions": {}}, "after": {"cash": 9000 - paid, "positions": {"BTC": 50}}}
    assert one_order(alpaca(0, "buy", 50, 100, "o"), {"quantity": 50, "price": None}, **account) == expected


@pytest.mark.parametrize(("cash", "more", "code"), [(1000, [], 0), (1100, [], 3), (900, [], 3), (900, [TAKEN], 0)])
@pytest.mark.parametrize("opens", [True, False])
def test_an_episode_that_starts_afresh_begins_with_what_the_broker_left(cash, more, code, opens):
    rounds, rows = day_trades(cash=lambda day: 1000 if day < 10 else cash)
    rounds[10]["before"] = rounds[10]["before"] if opens else None
    assert gated(rounds, rows + more)[1] == code


@pytest.mark.parametrize(("amount", "expected"), [(-50, []), (-5001, ["instrument"])])
def test_a_trades_amount_shows_its_multiplier(amount, expected):
    rounds, _ = day_trades([0])
    rounds[0]["receipts"] = [{"ticker": "A", "side": "buy", "quantity": 5, "price": 10, "status": "filled"}]
    assert reasons(gated(rounds, [f"{at(0).isoformat()},buy,A,5,10,{amount}"])[0]) == expected
