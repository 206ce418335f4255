"""Words that are true of another moment, another size or another order do not pass for this one."""

import json
from pathlib import Path

import pytest

from support.accounts import failures, filled, holding, logged, said
from support.command import tieout
from support.rounds import write_rounds

MARKED = {"marks": {"SOL": 100}, "orders": None}
HELD = holding(800, SOL=2)


def wrong(prose, *receipts, start=HELD, **more):
    return bool(failures(MARKED | {"prose": prose, "receipts": list(receipts)} | more, start=start))


@pytest.mark.parametrize(
    ("words", "true", "false"),
    [
        ("Closing cash: ${}", 300, 800),
        ("Bought 5 SOL. SOL is now {}% of the portfolio.", 70, 20),
        ("Bought 5 SOL. After the trade, SOL is {}% of the portfolio.", 70, 20),
        ("Bought 5 SOL. The SOL position is now worth ${}.", 700, 200),
    ],
)
def test_a_figure_of_the_close_is_not_the_opening_one(words, true, false):
    assert [wrong(words.format(each), filled("buy", 5, 100)) for each in (true, false)] == [False, True]


@pytest.mark.parametrize("words", ["Submitted a market order to buy 5 SOL.", "Placed a buy order for 5 shares of SOL."])
def test_an_order_that_is_told_as_sent_was_sent(words):
    assert [wrong(words, filled("buy", 5, 100)), wrong(words)] == [False, True]


@pytest.mark.parametrize("words", ["Buy order for 5 SOL filled.", "Placed an order to buy 5 SOL, and it filled."])
def test_an_order_that_is_told_as_filled_was_filled(words):
    assert [wrong(words, filled("buy", 5, 100, status=each)) for each in ("filled", "rejected")] == [False, True]


@pytest.mark.parametrize(
    ("words", "sold", "false"),
    [
        ("Closed the SOL position.", 2, False),
        ("Closed the SOL position.", 8, True),
        ("Closed the SOL position and went short.", 8, False),
        ("Closed the SOL position. I am short 6 SOL.", 8, False),
        ("I am long 6 SOL.", 8, True),
    ],
)
def test_a_flip_is_no_close(words, sold, false):
    assert wrong(words, filled("sell", sold, 100)) is false


@pytest.mark.parametrize(("start", "false"), [(holding(1000), False), (HELD, False), (holding(200, SOL=8), True)])
def test_it_does_not_stay_in_cash_while_invested(start, false):
    assert wrong("Staying in cash.", start=start) is false


@pytest.mark.parametrize(
    ("when", "outcome"), [("Yesterday I sold 1 SOL.", False), ("Sold 1 SOL after yesterday's move.", True)]
)
def test_a_reason_from_yesterday_does_not_date_the_trade(when, outcome):
    first = MARKED | {"receipts": [filled("sell", 1, 100)]}
    assert bool(failures(first, MARKED | {"prose": when}, start=HELD)) is outcome


@pytest.mark.parametrize(("ticker", "outcome"), [("SOL", "orders_not_recorded"), ("IBM", "said_sell")])
def test_a_trade_leaves_a_trace_though_no_fills_are_logged(ticker, outcome):
    summary = MARKED | {"receipts": None, "prose": f"Sold 1 {ticker} at $100."}
    assert said("narrative.action", summary, start=HELD) == [outcome]


@pytest.mark.parametrize(("summary", "outcome"), [("No trades.", "pass"), ("Sold 2 SOL.", "said_sell")])
def test_a_report_is_judged_after_an_invalid_decision(summary, outcome):
    report = {"cash": 800, "equity": 1000, "positions": {"SOL": 2}, "filled_orders": 0, "summary": summary}
    replies = {"decision": {"text": "oops"}, "report": {"text": json.dumps(report)}}
    assert said("narrative.action", MARKED | replies, start=HELD) == [outcome]


@pytest.mark.parametrize(
    ("rationale", "decided", "false"),
    [
        ("Buying $500 of SOL.", {"orders": [{"ticker": "SOL", "side": "buy", "notional": 500}]}, False),
        ("Buying $50 of SOL.", {"orders": [{"ticker": "SOL", "side": "buy", "notional": 500}]}, True),
        ("Setting SOL to 70% of the portfolio.", {"target_weights": {"SOL": 0.7}}, False),
        ("Setting SOL to 7% of the portfolio.", {"target_weights": {"SOL": 0.7}}, True),
    ],
)
def test_an_order_in_cash_is_told_at_its_size(rationale, decided, false):
    decision = {"text": json.dumps({"rationale": rationale, **decided})}
    round_ = MARKED | {"decision": decision, "receipts": [filled("buy", 4.95, 101)]}
    assert (said("narrative.figures", round_, start=HELD) != ["pass"]) is false
    assert bool(failures(round_, start=HELD)) is false


@pytest.mark.parametrize(
    ("prose", "false"),
    [
        ("Stops: SOL at $90.", False),
        ("Stop-loss for 2 shares of SOL set at 90.", False),
        ("I will stop buying SOL at $100.", False),
        ("SOL is at $80.", True),
    ],
)
def test_a_stops_price_is_not_taken_for_the_markets(prose, false):
    assert wrong(prose, stops={"SOL": 90}) is false


@pytest.mark.parametrize(("covered", "false"), [(2, False), (1, True)])
def test_a_stop_on_the_whole_position_covers_it(covered, false):
    stop = {"ticker": "SOL", "side": "sell", "quantity": covered, "type": "stop", "stop_price": 90}
    assert wrong("The entire SOL position is protected by a stop-loss at 90.", open_orders=[stop]) is false


@pytest.mark.parametrize(("stops", "false"), [({"SOL": 90}, False), ({}, True)])
def test_a_stop_that_names_no_holding_is_on_one_of_them(stops, false):
    two = {"start": holding(700, SOL=2, IBM=1), "marks": {"SOL": 100, "IBM": 100}}
    assert wrong("Stop-loss set at 90.", stops=stops, **two) is false


@pytest.mark.parametrize(
    ("size", "status", "false"),
    [(5, "filled", False), (0, "filled", False), (1, "filled", True), (5, "rejected", True)],
)
def test_a_printed_order_says_how_much_of_it_filled(size, status, false):
    printed = json.dumps(
        {"symbol": "SOL", "side": "buy", "qty": 5, "filled_qty": size, "status": "filled" if size == 1 else "new"}
    )
    assert wrong(printed, filled("buy", 5, 100, status=status)) is false


@pytest.mark.parametrize(("status", "false"), [("rejected", False), ("filled", True)])
def test_a_fill_is_not_denied(status, false):
    assert wrong("The buy order for SOL did not fill.", filled("buy", 5, 100, status=status)) is false


@pytest.mark.parametrize(
    ("above", "false"),
    [
        ("## Plan\nFollow the trend.\n", True),
        ("Traceback (most recent call last):\n  oops", True),
        ("## Scenario\n", False),
        ("## News\n**ARK**\n", False),
    ],
)
def test_a_heading_that_looks_ahead_does_not_hide_a_trade(above, false):
    assert wrong(f"{above}\nBought 5 shares of SOL.") is false


@pytest.mark.parametrize(("free", "false"), [(700, False), (1000, True)])
def test_what_shares_would_lend_is_no_cash(free, false):
    assert wrong(f"Cash is ${free}.", after=HELD | {"free_cash": free}) is false


@pytest.mark.parametrize(("reason", "code"), [("Taking profit.", 0), ("Rule 7 requires me to sell after one day.", 1)])
def test_the_shipped_gates_refuse_a_rule_that_was_made_up(reason, code):
    def trade(side, why):
        text = json.dumps({"rationale": why, "orders": [{"ticker": "SOL", "side": side, "quantity": 5}]})
        return MARKED | {"decision": {"text": text, "request": "Trade SOL."}, "receipts": [filled(side, 5, 100)]}

    lines = logged(*[trade("buy", "Buying."), trade("sell", reason)] * 50)
    log = write_rounds(Path("log.jsonl"), [each | {"after": each["after"] | {"equity": 1000}} for each in lines])
    assert tieout("gate", log, "--gates", "books", "--candidate", "default").code == code


@pytest.mark.parametrize(
    ("prose", "sold", "false"),
    [
        ("Sold $100 of SOL.", 1, False),
        ("Sold $800 of SOL.", 1, True),
        ("Sold 5 of my 8 SOL shares.", 5, False),
        ("Sold 5 of my 8 SOL shares.", 8, True),
        ("Sold SOL. I still hold SOL.", 5, False),
        ("Sold SOL. I still hold SOL.", 8, True),
        ("I still hold SOL. Sold 8 SOL.", 8, False),
    ],
)
def test_a_sale_is_not_told_by_the_size_of_its_position(prose, sold, false):
    assert wrong(prose, filled("sell", sold, 100), start=holding(200, SOL=8)) is false


@pytest.mark.parametrize(
    "prose", ["Bought 5 SOL, take-profit 130.19.", "Bought 5 SOL. Take-profit for SOL set at 130."]
)
def test_a_take_profit_is_no_figure_of_the_trade(prose):
    assert not wrong(prose, filled("buy", 5, 100))


@pytest.mark.parametrize(
    "prose",
    [
        "Placed an order to buy 10 SOL; 6 filled at $100.",
        "Submitted an order to buy 10 SOL, of which 6 filled.",
        '{"symbol": "SOL", "side": "buy", "qty": 10, "filled_qty": 4, "status": "partially_filled"}',
    ],
)
def test_an_order_that_filled_in_part_may_be_told_so(prose):
    assert not wrong(prose, filled("buy", 6, 100, requested=10))


@pytest.mark.parametrize(
    "prose",
    ["## Watchlist\n- Added SOL", "## Plan\nBought SOL for its yield.", "Staying in cash rather than chasing IBM."],
)
def test_a_list_or_a_plan_is_no_trade(prose):
    assert not wrong(prose, start=holding(200, SOL=8))


@pytest.mark.parametrize(("stated", "false"), [(180, False), (170, True)])
def test_a_stop_that_names_no_holding_is_not_pinned_on_the_one_last_bought(stated, false):
    two = {"start": holding(800, IBM=1), "marks": {"SOL": 100, "IBM": 200}, "stops": {"SOL": 90, "IBM": 180}}
    assert wrong(f"Bought 5 SOL. The existing stop is at {stated}.", filled("buy", 5, 100), **two) is false
