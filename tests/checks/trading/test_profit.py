"""A recorded profit or return follows from the fills and the payments, by some fair method."""

import pytest

from support.accounts import filled, holding, said

BOUGHT = {"orders": None, "receipts": [filled("buy", 5, 100)], "marks": {"SOL": 100}}


@pytest.mark.parametrize(("stated", "outcome"), [(50, "cost_not_recorded"), (140, "cost_not_recorded"), (400, "gross")])
def test_a_unit_of_unknown_cost_leaves_only_its_own_profit_open(stated, outcome):
    sold = {"receipts": [filled("sell", 5, 110, realized_pnl=stated)]}
    assert said("ledger.profit", BOUGHT, {}, sold, start=holding(1000, SOL=1)) == [outcome]


@pytest.mark.parametrize(("stated", "outcome"), [(0, "pass"), (0.5, "return")])
def test_a_deposit_before_the_first_stated_return_is_no_gain(stated, outcome):
    paid = {"cash_flows": [{"amount": 500, "kind": "deposit"}], "after": holding(1500)}
    summary = {"after": holding(1500, 1500) | {"initial_equity": 1000, "total_return": stated}}
    assert said("ledger.profit", {}, paid, summary) == [outcome]


@pytest.mark.parametrize(
    "paid",
    [
        {"cash_flows": [{"amount": 1100, "kind": "deposit"}], "after": holding(2200, 2200)},
        {"cash_flows": [{"amount": 1100, "kind": "top_up"}], "after": holding(2200, 2200)},
        {
            "transfers": [{"ticker": "SOL", "quantity": 11}],
            "marks": {"SOL": 100},
            "after": holding(1100, 2200, SOL=11),
        },
    ],
)
@pytest.mark.parametrize(
    ("stated", "outcome"),
    [(0.32, "pass"), (0.21, "pass"), (0.152, "pass"), (0.25, "paid_in"), (0.5, "return"), (1.42, "return")],
)
def test_a_deposit_leaves_the_return_between_bounds(paid, stated, outcome):
    """It gains a tenth, its owner doubles it, and it gains a tenth again."""
    last = {"after": holding(2420, 2420) | {"initial_equity": 1000, "total_return": stated}}
    assert said("ledger.profit", {"after": holding(1100, 1100)}, paid, last) == [outcome]


@pytest.mark.parametrize("before", [None, {"cash": 1000}])
@pytest.mark.parametrize(("profit", "outcome"), [(-50, "pass"), (200, "gross")])
def test_what_the_first_round_bought_has_a_cost(before, profit, outcome):
    sale = {"receipts": [filled("sell", 5, 90, realized_pnl=profit)]}
    assert said("ledger.profit", BOUGHT | {"before": before}, sale) == [outcome]


@pytest.mark.parametrize(("profit", "outcome"), [(50, "lot_method"), (200, "gross")])
def test_one_cheap_unit_is_not_sold_five_times(profit, outcome):
    lots = {"receipts": [filled("buy", 1, 50), filled("buy", 1, 150), filled("buy", 7, 100)]}
    assert said("ledger.profit", lots, {"receipts": [filled("sell", 5, 100, realized_pnl=profit)]}) == [outcome]


@pytest.mark.parametrize(("entry", "outcomes"), [(100, []), (104, []), (80, ["unexplained"])])
def test_an_entry_price_is_not_rewritten_below_what_was_paid(entry, outcomes):
    assert said("ledger.profit", BOUGHT, {"after": holding(500, SOL=5) | {"entry_prices": {"SOL": entry}}}) == outcomes


@pytest.mark.parametrize(("profit", "outcome"), [(50, "pass"), (48, "net_of_fees"), (52, "gross"), (45, "gross")])
def test_a_profit_may_be_after_both_fees(profit, outcome):
    sale = {"receipts": [filled("sell", 5, 110, fee=1, realized_pnl=profit)]}
    assert said("ledger.profit", {"receipts": [filled("buy", 5, 100, fee=1)]}, sale) == [outcome]


@pytest.mark.parametrize(("entry", "outcome"), [(120, "lot_method"), (110, "gross")])
def test_the_entry_price_that_is_left_shows_which_lot_was_sold(entry, outcome):
    after = holding(1250, SOL=10) | {"entry_prices": {"SOL": entry}}
    sale = {"receipts": [filled("sell", 10, 125, realized_pnl=250)], "after": after}
    assert said("ledger.profit", sale, start=holding(0, SOL=20) | {"entry_prices": {"SOL": 110}}) == [outcome]


@pytest.mark.parametrize(("stated", "last"), [(0.1, "equity_not_recorded"), (0.6, "return")])
def test_a_deposit_is_no_gain_though_the_base_is_never_stated(stated, last):
    paid = {"cash_flows": [{"amount": 500, "kind": "deposit"}], "after": holding(1600, 1600) | {"total_return": stated}}
    assert said("ledger.profit", {"after": holding(1100, 1100) | {"total_return": 0.1}}, paid)[-1] == last


@pytest.mark.parametrize(("base", "last"), [(1005, "pass"), (500, "return")])
def test_a_small_deposit_does_not_move_the_base_far(base, last):
    def stating(equity, base):
        return {"after": holding(equity, equity) | {"initial_equity": base, "total_return": equity / base - 1}}

    paid = stating(1005, base) | {"cash_flows": [{"amount": 5, "kind": "deposit"}]}
    assert said("ledger.profit", stating(1000, 1000), paid)[-1] == last


@pytest.mark.parametrize(("profit", "last"), [(-40, "cost_not_recorded"), (60, "unrealized")])
def test_an_open_profit_moves_with_its_mark_whatever_the_entry(profit, last):
    def marked(price, profit):
        return {"marks": {"SOL": price}, "after": holding(0, SOL=5) | {"unrealized_pnl": {"SOL": profit}}}

    assert said("ledger.profit", marked(100, 10), marked(90, profit), start=holding(0, SOL=5))[-1] == last


@pytest.mark.parametrize(("net", "last"), [(49, "fees_not_recorded"), (90, "net")])
def test_a_fee_in_another_coin_adds_nothing_to_a_profit(net, last):
    sale = filled("sell", 5, 110, fee=0.01, fee_asset="BNB", realized_pnl=50, net_pnl=net)
    assert said("ledger.profit", BOUGHT, {"receipts": [sale]})[-1] == last


def test_an_entry_price_with_its_fee_leaves_the_lots_known():
    lots = {"receipts": [filled("buy", 2, 100, fee=1), filled("buy", 2, 130, fee=1)]}
    lots["after"] = holding(538, SOL=4) | {"entry_prices": {"SOL": 115.5}}
    assert said("ledger.profit", lots, {"receipts": [filled("sell", 2, 120, realized_pnl=39)]}) == ["lot_method"]
