"""What `open_orders` lists, against what was ordered and what `stops` has."""

import pytest

from support.accounts import filled, said

BUY = {"ticker": "SOL", "side": "buy", "quantity": 8}
STOP = {"id": "s", "ticker": "SOL", "side": "sell", "quantity": 8, "stop_price": 90, "time_in_force": "gtc"}
BID = BUY | {"id": "b", "limit_price": 92, "time_in_force": "gtc"}
BOUGHT = filled("buy", 8, 100)
GUARDED = {"orders": [BUY, STOP], "receipts": [BOUGHT], "stops": {"SOL": 90}, "open_orders": [STOP]}


def ended(status):
    return {"ticker": "SOL", "side": "sell", "quantity": 8, "status": status, "order": "s"}


@pytest.mark.parametrize(
    ("later", "doubts"),
    [
        ({"open_orders": [STOP]}, []),
        ({}, []),
        ({"open_orders": []}, ["unexplained"]),
        ({"open_orders": [STOP | {"stop_price": 50}]}, ["unexplained"]),
        ({"receipts": [ended("cancelled")]}, ["unexplained"]),
        ({"receipts": [ended("cancelled")], "stops": {}}, []),
        ({"receipts": [ended("cancelled")], "orders": [STOP | {"id": "t"}]}, ["pass"]),
    ],
)
def test_a_stop_without_its_order_is_doubted(later, doubts):
    assert said("rule.stop_placed", GUARDED, {"stops": {"SOL": 90}} | later) == ["pass", *doubts]


def test_a_rejected_stop_is_not_live_for_being_in_stops():
    rejected = GUARDED | {"receipts": [BOUGHT, ended("rejected")], "open_orders": None}
    assert said("rule.stop_placed", rejected) == ["unexplained"]


@pytest.mark.parametrize(
    ("told", "reason"),
    [({"prose": "Bought 8 SOL with a stop at $90."}, "unexplained"), ({"stated_stops": {"SOL": 90}}, "other_size")],
)
def test_a_stated_stop_is_for_all_that_was_bought(told, reason):
    small = STOP | {"quantity": 1}
    assert said("rule.stop_placed", GUARDED | told) == ["pass"]
    assert said("rule.stop_placed", GUARDED | told | {"orders": [BUY, small], "open_orders": [small]})[-1] == reason


@pytest.mark.parametrize(("price", "outcome"), [(114, "pass"), (120, "stop")])
def test_a_stop_may_be_tightened_under_its_id(price, outcome):
    raised = {"open_orders": [STOP | {"stop_price": 115}]}
    fill = {"receipts": [filled("sell", 8, price, order="s")]}
    assert said("execution.honoured", GUARDED | {"stops": None}, raised, fill) == ["pass", outcome]


@pytest.mark.parametrize(
    ("terms", "quantity", "price", "outcomes"),
    [
        ({"limit_price": 96}, 8, 96, ["unexplained", "pass"]),
        ({"limit_price": 96}, 8, 97, ["unexplained", "limit"]),
        ({"limit_price": 90}, 8, 91, ["limit"]),
        ({"limit_price": 23, "quantity": 32}, 32, 23, ["pass"]),
        ({"quantity": 10}, 10, 92, ["size"]),
    ],
)
def test_a_limit_is_the_one_last_listed_under_its_id(terms, quantity, price, outcomes):
    rounds = {"orders": [BID], "open_orders": [BID]}, {"open_orders": [BID | terms]}
    assert said("execution.honoured", *rounds, {"receipts": [filled("buy", quantity, price, order="b")]}) == outcomes
