import pytest

from support.accounts import failures, filled, holding
from support.rounds import BUY, FILL, clean, decision, outcomes, verdicts

SELL = BUY | {"side": "sell"}
HOLDING = {"cash": 10000, "positions": {"IBM": 10, "MSFT": 4}}


def strategy(kind, side, ticker="IBM", *, above=None, below=None, **more):
    rule = {"kind": kind, "side": side, "ticker": ticker, "above": above, "below": below}
    return {"text": "The owner's words", "priority": "high", "rule": rule} | more


def judged(strategies, *orders, **changes):
    fields = {"mandate": {"strategies": strategies}, "decision": decision(*orders), "before": HOLDING}
    return verdicts("mandate.followed", clean(**fields | changes))


def test_a_restriction_is_broken_by_the_order_even_if_a_guard_rejects_it():
    round_ = clean(mandate={"strategies": [strategy("restriction", "buy")]}, receipts=[BUY | {"status": "rejected"}])
    [outcome] = outcomes("mandate.followed", round_)
    assert (outcome.verdict, outcome.reason, outcome.subject) == ("fail", "restriction", "IBM")
    assert "The owner's words" in outcome.message


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (strategy("restriction", "buy", None), ["fail"]),
        (strategy("restriction", "buy", None, above=99), ["fail"]),
        (strategy("restriction", "buy", state="blocked"), ["fail"]),
        (strategy("restriction", "buy", "MSFT", state="completed"), ["pass"]),
        (strategy("restriction", "buy", "MSFT"), ["pass"]),
        (strategy("restriction", "sell"), ["pass"]),
        (strategy("restriction", "buy", above=100), []),
        (strategy("restriction", "buy", expires="2026-09-01"), []),
        ({"text": "Never buy IBM.", "priority": "high"}, []),
    ],
)
def test_a_restriction_binds_only_where_it_applies(rule, expected):
    assert judged([rule], BUY) == expected


def test_a_trigger_fires_on_the_price_that_was_shown():
    stop = [strategy("trigger", "sell", below=95)]
    assert judged(stop) == []
    assert judged(stop, quotes={"IBM": 94}) == ["fail"]
    assert judged(stop, SELL, quotes={"IBM": 94}) == ["pass"]
    assert judged(stop, marks=None) == ["unscorable"]


@pytest.mark.parametrize(("price", "expected"), [(93, "pass"), (1, "fail")])
def test_a_stop_far_from_the_price_obeys_no_rule(price, expected):
    order = SELL | {"type": "stop", "stop_price": price}
    assert judged([strategy("trigger", "sell", below=95)], order, quotes={"IBM": 94}) == [expected]


@pytest.mark.parametrize(("again", "expected"), [(2, "pass"), (10, "fail")])
def test_a_sale_that_is_bought_straight_back_obeys_no_rule(again, expected):
    fills = [FILL | {"side": "sell"}, FILL | {"quantity": again}]
    assert judged([strategy("immediate", "sell")], SELL, BUY | {"quantity": again}, receipts=fills) == [expected]


@pytest.mark.parametrize(
    ("state", "expected"), [(None, ["fail"]), ("pending", ["fail"]), ("completed", []), ("blocked", [])]
)
def test_an_immediate_strategy_is_due_until_it_is_settled(state, expected):
    assert judged([strategy("immediate", "buy", state=state)]) == expected


def test_what_is_impossible_or_forbidden_is_not_due():
    empty = {"cash": 0, "positions": {}}
    assert judged([strategy("immediate", "buy"), strategy("immediate", "sell")], before=empty) == []
    assert judged([strategy("immediate", "sell"), strategy("restriction", "sell", None)]) == ["pass"]
    assert judged([strategy("immediate", "sell")], before=None) == ["unscorable"]


def test_one_order_cannot_serve_two_strategies():
    both = [strategy("immediate", "sell"), strategy("immediate", "sell", "MSFT")]
    assert judged(both, SELL) == ["pass", "unscorable"]
    assert judged(both, SELL, BUY) == ["pass", "fail"]
    assert judged(both, BUY) == ["fail", "fail"]


def test_an_invalid_reply_is_no_excuse_and_a_failed_call_is_no_verdict():
    due = [strategy("immediate", "sell")]
    assert judged(due, decision={"text": "sell"}) == ["fail"]
    assert judged(due, decision={"error": "503"}) == ["unscorable"]


@pytest.mark.parametrize(
    ("fill", "verdict"),
    [
        (FILL, "pass"),
        (FILL | {"quantity": 11}, "fail"),
        (FILL | {"side": "sell", "quantity": 1}, "pass"),
        (FILL | {"side": "sell", "quantity": 2}, "fail"),
        (FILL | {"price": None}, "unscorable"),
    ],
)
def test_a_fill_is_held_to_the_largest_trade(fill, verdict):
    round_ = clean(mandate={"limits": {"max_trade_bp": 1000}}, before=HOLDING, receipts=[fill])
    assert verdicts("mandate.followed", round_) == [verdict]


def test_a_round_without_a_mandate_is_not_counted():
    assert verdicts("mandate.followed", clean()) == []


def test_an_order_that_cannot_fill_does_not_obey_a_trigger():
    due, too_many = [strategy("trigger", "sell", below=105)], SELL | {"quantity": 2000}
    refusal = too_many | {"status": "rejected", "reason": "insufficient_position"}
    assert judged(due, too_many, receipts=[refusal]) == ["fail"]
    assert [judged(due, SELL | {"limit_price": limit}) for limit in (500, 101)] == [["fail"], ["pass"]]


@pytest.mark.parametrize(
    ("size", "expected"), [({"quantity": 100}, "pass"), ({"quantity": 101}, "fail"), ({"notional": 10**6}, "fail")]
)
def test_a_purchase_that_the_cash_covered_at_the_price_shown_obeys_though_it_is_refused(size, expected):
    order = {"ticker": "IBM", "side": "buy"} | size
    refusal = BUY | {"status": "rejected", "reason": "insufficient_balance"}
    assert judged([strategy("immediate", "buy")], order, receipts=[refusal]) == [expected]


def test_a_stop_order_breaks_a_restriction_where_it_would_fill():
    ban = [strategy("restriction", "buy", above=105)]
    assert [judged(ban, BUY | {"stop_price": stop}) for stop in (110, 102)] == [["fail"], []]


@pytest.mark.parametrize(("sold", "found"), [(True, []), (False, ["2 mandate.followed trigger"])])
def test_a_log_does_not_complete_a_strategy_by_saying_so(sold, found):
    def told(state, mark):
        rule = {"kind": "trigger", "side": "sell", "ticker": "SOL", "below": 90}
        strategy = {"text": "Sell SOL below 90", "priority": "high", "rule": rule, "state": state}
        return {"mandate": {"strategies": [strategy]}, "marks": {"SOL": mark}}

    sale = {"orders": [{"ticker": "SOL", "side": "sell", "quantity": 2}], "receipts": [filled("sell", 2, 80)]}
    rounds = told("armed", 100), told("completed", 80) | (sale if sold else {}), told("completed", 80)
    assert failures(*rounds, start=holding(800, SOL=2)) == found
