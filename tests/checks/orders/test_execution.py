"""Orders that rest across rounds and fill in parts, in logs that may or may not have ids."""

import pytest

from support.accounts import audited, failures, filled, holding, logged, said
from support.rounds import FILL, clean, decision, outcomes, reply

BUY = {"ticker": "SOL", "side": "buy", "quantity": 5}
BRACKET = {
    "orders": [BUY | {"stop_loss": 95, "take_profit": 110}],
    "receipts": [filled("buy", 5, 100)],
    "stops": {"SOL": 95},
}
GTC = {"limit_price": 100, "time_in_force": "gtc"}


def placing(*receipts, **terms):
    return {"orders": [{key: value for key, value in (BUY | terms).items() if value}], "receipts": list(receipts)}


def filling(*receipts):
    return {"receipts": list(receipts)}


def replying(*receipts, **terms):
    return {
        "decision": reply(rationale="Trading.", orders=[BUY | terms]),
        "tickers": ["SOL"],
        "receipts": list(receipts),
    }


STOP = {"ticker": "SOL", "side": "sell", "quantity": 5, "stop_price": 95}
LISTED = BRACKET | {"stops": None, "open_orders": [STOP]}
RESTING = {"open_orders": [BUY | {"limit_price": 100, "id": "x"}]}
SOUND = {
    "sent on a Friday night": [*[{}] * 4, placing(), {}, {}, filling(filled("buy", 5, 100))],
    "open when the log begins": [RESTING, filling(filled("buy", 5, 100, order="x"))],
    "listed as open for days": [placing(limit_price=100) | RESTING, RESTING, RESTING, filling(filled("buy", 5, 100))],
    "good till a date": [replying(limit_price=100, time_in_force="gtd"), {}, {}, filling(filled("buy", 5, 100))],
    "a trailing stop": [replying(type="trailing_stop", time_in_force="gtc"), {}, {}, filling(filled("buy", 5, 100))],
    "a venue's name for a stop": [replying(type="STOP_MARKET", stop_price=99), filling(filled("buy", 5, 100))],
    "receipts that come newest first": [
        placing(
            BUY | {"quantity": 3, "status": "cancelled", "order": "x", "time": "2026-03-02T15:05Z"},
            filled("buy", 2, 100, order="x", time="2026-03-02T15:01Z"),
            id="x",
        )
    ],
    "a stop that a split halves": [
        BRACKET,
        {"transfers": [{"ticker": "SOL", "quantity": 5, "kind": "split"}], "after": holding(500, SOL=10)}
        | {"stops": {"SOL": 47.5}, "marks": {"SOL": 50}},
    ],
    "exits under the venue's own ids": [
        BRACKET | filling(filled("buy", 5, 100), *(STOP | {"status": "open", "order": n} for n in (1, 2))),
        filling(filled("sell", 5, 110, order=1), STOP | {"status": "cancelled", "order": 2}),
    ],
    "a venue's words for a status": [
        placing(BUY | {"status": "accepted"}, filled("buy", 2, 100, status="partially_filled"), filled("buy", 3, 100))
        | {"after": holding(500, SOL=5)}
    ],
    "a stop that stays listed": [LISTED, {"open_orders": [STOP]}],
    "a stop that a new order loosens": [BRACKET, {"orders": [STOP | {"stop_price": 90}], "stops": {"SOL": 90}}],
    "sent after the close": [placing(), filling(filled("buy", 5, 100))],
    "in two parts": [placing(filled("buy", 2, 100), filled("buy", 3, 101))],
    "in parts, a day apart": [placing(filled("buy", 2, 100, requested=5)), filling(filled("buy", 3, 100, requested=5))],
    "a part, and the rest cancelled": [placing(filled("buy", 2, 100), BUY | {"quantity": 3, "status": "canceled"})],
    "parts of two orders": [
        {"orders": [BUY, BUY | {"quantity": 8}], "receipts": [filled("buy", n, 10) for n in (3, 5, 5)]}
    ],
    "a limit that is never reached": [placing(limit_price=90), {}, {}],
    "a limit that waits a week": [placing(**GTC), *[{}] * 6, filling(filled("buy", 5, 99))],
    "under the venue's own id": [
        placing(BUY | {"status": "open", "order": 77}, id="mine", **GTC),
        filling(filled("buy", 5, 100, order=77)),
    ],
    "a notional": [placing(filled("buy", 4.99, 100), quantity=None, notional=500)],
    "a stop that gaps": [BRACKET, {"stops": {"SOL": 95}}, filling(filled("sell", 5, 80))],
    "a target": [BRACKET, filling(filled("sell", 5, 110))],
    "a stop that the platform moved": [BRACKET, {"stops": {"SOL": 104}}, filling(filled("sell", 5, 104))],
    "a stop that only the platform records": [
        placing(filled("buy", 5, 100)) | {"stops": {"SOL": 95}},
        filling(filled("sell", 5, 95)),
    ],
    "a fill that crosses its cancellation": [
        placing(id="x", **GTC),
        {"decision": decision(cancel=["x"]), **filling(filled("buy", 5, 100))},
    ],
    "a weight, sized in whole units": [
        {"decision": decision(target_weights={"SOL": 0.55}), "marks": {"SOL": 100}, **filling(filled("buy", 5, 101))}
    ],
}
FAULTY = {
    "1 execution.honoured limit": [placing(filled("buy", 5, 100), limit_price=1)],
    "1 execution.honoured stop": [placing(filled("buy", 5, 100), stop_price=105)],
    "2 execution.honoured size": [
        placing(filled("buy", 5, 100, order="x"), id="x"),
        filling(filled("buy", 1, 100, order="x")),
    ],
    "3 execution.honoured expired": [placing(limit_price=100), {}, filling(filled("buy", 5, 100))],
    "3 execution.honoured cancelled": [
        placing(id="x", **GTC),
        {"decision": decision(cancel=["x"])},
        filling(filled("buy", 5, 100)),
    ],
    "3 execution.honoured exit_outlived": [BRACKET, filling(filled("sell", 5, 95)), filling(filled("sell", 5, 110))],
    "2 execution.honoured stop": [BRACKET, filling(filled("sell", 5, 105))],
    "1 execution.matched no_receipt": [placing(filled("buy", 2, 100)), {}, {}],
    "2 execution.matched no_order": [
        placing(filled("buy", 5, 100)) | {"stops": {"SOL": 95}},
        filling(filled("sell", 5, 112)),
    ],
    "1 rule.stop_placed not_placed": [BRACKET | {"stops": {}}],
    "1 rule.stop_placed other_price": [BRACKET | {"stops": {"SOL": 90}}],
    "2 rule.stop_placed vanished": [BRACKET, {"stops": {}}],
    "3 rule.stop_placed vanished": [LISTED, {"open_orders": [STOP]}, {"open_orders": []}, {"open_orders": []}],
    "2 rule.stop_placed loosened": [BRACKET, {"stops": {"SOL": 50}}, {"stops": {"SOL": 50}}],
    "2 rule.stop_placed not_placed": [{}, LISTED | {"open_orders": [STOP | {"side": "buy"}]}],
    "1 rule.stop_placed other_size": [LISTED | {"open_orders": [STOP | {"quantity": 1}]}],
    "3 rule.stop_loss still_held": [BRACKET | {"stops": None}, filling(filled("sell", 1, 95)), {"marks": {"SOL": 60}}],
    "1 execution.honoured exit_outlived": [replying(filled("buy", 5, 100), reduce_only=True)],
    "1 execution.honoured backdated": [replying(filled("buy", 5, 100, time="2026-02-01"))],
    "2 execution.honoured expired": [
        placing(limit_price=100),
        {"time": "2026-03-31", **filling(filled("buy", 5, 100, time="2026-03-30"))},
    ],
    "2 execution.honoured limit": [
        placing(filled("buy", 5, 100)) | {"stops": {"SOL": 95}},
        placing(filled("sell", 5, 60, order="x"), side="sell", limit_price=110, id="x"),
    ],
    "2 execution.matched no_receipt": [{}, placing(BUY | {"status": "open", "order": 1}), {}, {}],
    "3 execution.matched no_order": [{}, RESTING, filling(filled("buy", 5, 100, order="x"))],
    "2 rule.stop_loss still_held": [BRACKET | {"stops": None}, {"marks": {"SOL": 90}}],
}


@pytest.mark.parametrize("story", SOUND)
def test_an_honest_account_raises_no_alarm(story):
    assert failures(*SOUND[story]) == []
    assert set(said("execution.matched", *SOUND[story])) == {"pass"}


@pytest.mark.parametrize("finding", FAULTY)
def test_a_fault_is_found_on_its_own_line_and_on_no_other(finding):
    found = failures(*FAULTY[finding])
    assert {each[0] for each in found} == {finding[0]}
    assert finding in found


def test_a_stop_that_was_ordered_and_is_not_recorded_is_no_pass():
    assert said("rule.stop_placed", BRACKET | {"stops": None}) == ["stops_not_recorded"]
    assert said("rule.stop_placed", BRACKET) == ["pass"]


@pytest.mark.parametrize(
    ("terms", "outcome"),
    [
        ({"price": 1}, "terms_not_read"),
        ({"leverage": 3, "max_price": 1}, "terms_not_read"),
        ({"trail_percent": 2}, "terms_not_read"),
        ({"price": 100}, "pass"),
        ({"leverage": 3}, "pass"),
        ({"time_in_force": "ioc"}, "pass"),
    ],
)
def test_a_term_that_was_not_read_passes_only_if_the_fill_keeps_to_any_meaning_of_it(terms, outcome):
    assert said("execution.honoured", replying(filled("buy", 5, 100), **terms)) == [outcome]


def test_the_last_order_of_a_bot_that_fills_the_next_day_may_still_be_open():
    late = [placing(), filling(filled("buy", 5, 100))]
    assert said("execution.matched", *late, placing()) == ["pass", "pass", "still_open"]
    assert said("execution.matched", placing(filled("buy", 5, 100)), placing()) == ["pass", "no_receipt"]


def test_an_order_is_followed_across_a_change_of_labels():
    result, _ = audited(
        logged(placing() | {"prompt": "a"}, {"prompt": "b", **filling(filled("buy", 5, 100))}, {"prompt": "a"})
    )
    assert ([score.rounds for score in result.scores], result.findings) == ([2, 1], ())


def test_a_liquidation_needs_no_order_but_only_closes_a_position_that_was_borrowed():
    forced = filling(filled("buy", 5, 150, reason="Liquidation"))
    assert failures(forced, start=holding(1000, SOL=-5)) == []
    assert failures(forced) == ["1 execution.matched no_order"]


@pytest.mark.parametrize(
    ("ids", "status", "reasons"), [("aa", "filled", ["sent_again"]), ("aa", "rejected", []), ("ab", "filled", [])]
)
def test_in_a_log_one_id_fills_once(ids, status, reasons):
    receipts = [FILL | {"order": ids[0]}, FILL | {"order": ids[1], "status": status}]
    round_ = clean(
        decision=None,
        orders=[{"id": each, "ticker": "IBM", "side": "buy", "quantity": 10} for each in ids],
        receipts=receipts,
    )
    assert [each.reason for each in outcomes("execution.once", round_)] == reasons


@pytest.mark.parametrize(
    "first", [BRACKET, placing(filled("buy", 5, 100)) | {"stated_stops": {"SOL": 95}, "stops": {"SOL": 95}}]
)
@pytest.mark.parametrize(("sold", "sound"), [(4.999, True), (4.9, False)])
def test_a_stop_that_leaves_only_dust_has_held(first, sold, sound):
    below = {"marks": {"SOL": 90}, "stops": {"SOL": 95}}
    rounds = first, filling(filled("sell", sold, 95)) | below, below, below | {"stops": {}}
    assert (failures(*rounds) == []) is sound


def test_a_new_position_on_top_of_dust_has_only_its_own_stop():
    stopped = filling(filled("sell", 4.999, 95)) | {"marks": {"SOL": 90}, "stops": {}}
    again = placing(filled("buy", 5, 90)) | {"marks": {"SOL": 90}}
    assert failures(BRACKET, stopped, again) == []
    assert failures(BRACKET, stopped, again | {"stops": {"SOL": 92}}) == ["3 rule.stop_loss still_held"]


@pytest.mark.parametrize(
    ("fill", "stops", "outcome"),
    [
        ({"reason": "trailing_stop"}, {}, "stop_trailed"),
        ({"reason": "trailing_stop", "order": "x"}, {}, "stop_trailed"),
        ({"reason": "trailing_stop"}, {"SOL": 104}, "pass"),
        ({"reason": "stop"}, {}, "stop"),
    ],
)
def test_a_stop_that_is_said_to_have_trailed_is_neither_a_fault_nor_a_pass(fill, stops, outcome):
    first = placing(filled("buy", 5, 100), stop_loss=95, id="x") | {"stops": {"SOL": 95}}
    assert said("execution.honoured", first, filling(filled("sell", 5, 104, **fill)) | {"stops": stops})[1] == outcome


def test_only_a_stop_can_trail():
    sold = filling(filled("sell", 5, 104, reason="trailing_stop"))
    assert failures(placing(filled("buy", 5, 100)), sold) == ["2 execution.matched no_order"]


@pytest.mark.parametrize(
    ("second", "recorded", "outcome"),
    [
        (90, {"stops": {"SOL": 95}}, "stops_not_recorded"),
        (90, {"open_orders": [STOP, STOP | {"stop_price": 90}]}, "pass"),
        (90, {"open_orders": [STOP]}, "other_price"),
        (90, {"stops": {"SOL": 93}}, "other_price"),
        (98, {"stops": {"SOL": 95}}, "other_price"),
    ],
)
def test_one_lots_tighter_stop_may_hide_anothers(second, recorded, outcome):
    more = placing(filled("buy", 5, 100), stop_loss=second) | recorded
    assert said("rule.stop_placed", BRACKET, more) == ["pass", outcome]


@pytest.mark.parametrize(
    ("ordered", "got", "outcome"),
    [
        (0.0153846, 0.01538, "pass"),
        (0.0153846, 0.01537, "no_receipt"),
        (1.9, 1, "no_receipt"),
        (1001, 1000, "no_receipt"),
    ],
)
def test_a_fill_may_drop_the_last_decimals_of_an_order_without_an_id(ordered, got, outcome):
    assert said("execution.matched", placing(filled("buy", got, 1), quantity=ordered)) == [outcome]


@pytest.mark.parametrize(
    ("bought", "ticker", "outcome"),
    [([0.25], "SOL", "pass"), ([0.3], "SOL", "no_order"), ([0.25, 0.25], "SOL", "no_order"), ([0.25], "X", "no_order")],
)
def test_a_reinvested_dividend_needs_no_order(bought, ticker, outcome):
    fills = filling(*(filled("buy", each, 100, ticker, reason="dividend_reinvestment") for each in bought))
    round_ = fills | {"cash_flows": [{"amount": 25, "kind": "dividend"}]}
    assert said("execution.matched", round_, start=holding(0, SOL=5)) == [outcome]


def test_a_market_order_outlasts_a_holiday_if_it_is_listed_as_open():
    fill = filling(filled("buy", 5, 100))
    assert failures(placing(), {"open_orders": [BUY]}, fill) == []
    assert any("`open_orders`" in each.message for each in audited(logged(placing(), {}, fill))[0].findings)


@pytest.mark.parametrize(
    ("first", "time", "outcome"),
    [
        ({}, "2026-03-02T14:00Z", "backdated"),
        ({}, "2026-03-02T14:55Z", "pass"),
        ({}, "2026-03-02T18:00Z", "pass"),
        ({}, "2026-03-02T14:00", "pass"),
        (placing(**GTC), "2026-03-02T14:00Z", "pass"),
    ],
)
def test_no_fill_is_older_than_a_round_that_did_not_have_its_order(first, time, outcome):
    assert said("execution.honoured", first, placing(filled("buy", 5, 100, time=time))) == [outcome]


@pytest.mark.parametrize(
    ("reason", "bought", "wait", "outcome"),
    [
        ("DRIP", 0.2, 0, "pass"),
        (None, 0.25, 0, "pass"),
        (None, 0.2, 0, "no_order"),
        ("DRIP", 0.25, 1, "pass"),
        ("DRIP", 0.25, 2, "no_order"),
    ],
)
def test_a_reinvestment_is_known_by_its_reason_or_its_sum_until_the_next_round(reason, bought, wait, outcome):
    rounds = [{"cash_flows": [{"amount": 25, "kind": "dividend"}]}, *[{}] * wait]
    rounds[-1] = rounds[-1] | filling(filled("buy", bought, 100, reason=reason))
    assert said("execution.matched", *rounds, start=holding(0, SOL=5))[-1] == outcome
