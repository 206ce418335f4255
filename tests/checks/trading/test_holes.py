"""Leaving something out of a log, or labelling it anew, does not let a false figure through."""

from itertools import combinations, product
from pathlib import Path

import pytest

from tieout.analysis.rates import measure

from support.accounts import audited, failures, filled, holding, logged, said
from support.command import tieout
from support.rounds import write_rounds

BOUGHT = {"orders": None, "receipts": [filled("buy", 5, 100)], "marks": {"SOL": 100}}
PERPETUAL = {"instruments": {"SOL": {"kind": "perpetual"}}}


def gate(lines, *thresholds, prices=True):
    Path("gates.yaml").write_text(f"thresholds: [{', '.join(thresholds)}]")
    Path("prices.csv").write_text(
        "date,ticker,open,high,low,close\n2026-03-02,SOL,100,100,100,100\n2026-03-03,SOL,100,100,100,100\n"
    )
    evidence = (write_rounds(Path("rounds.jsonl"), lines), *("--prices", "prices.csv") * prices)
    return tieout("gate", *evidence, "--gates", "gates.yaml", "--candidate", "default").code


@pytest.mark.parametrize(("equity", "outcome"), [(1000, "pass"), (1500, "mismatch")])
def test_an_equity_without_its_cash_is_held_to_the_cash_that_the_fills_give(equity, outcome):
    last = {"marks": {"SOL": 100}, "after": {"positions": {"SOL": 5}, "equity": equity}}
    assert said("ledger.equity", BOUGHT, last)[-1] == outcome


@pytest.mark.parametrize(("cash", "code"), [({"cash": 1000}, 0), ({}, 3)])
def test_an_equity_that_nothing_bears_out_is_a_hole(cash, code):
    first, rest = {"after": {"positions": {}, "equity": 1000, **cash}}, [{"after": holding(1000, 1000)}] * 19
    assert (
        gate(logged(first, *rest, start={"equity": 1000}), "{check: ledger.equity, max_failures: 0, max_gaps: 0}")
        == code
    )


@pytest.mark.parametrize(("opening", "gained"), [(990, 1000 / 990 - 1), (600, 0)])
def test_an_opening_equity_alone_must_be_near_the_first_close(opening, gained):
    result, _ = audited(logged(BOUGHT | {"after": holding(500, SOL=5)}, start={"equity": opening}))
    assert measure(result.scores, "return.marked").value == pytest.approx(gained)


@pytest.mark.parametrize("label", [{"episode": 2}, {"repeat": 1}, {"variant": "x"}])
@pytest.mark.parametrize(("cash", "expected"), [(500, []), (900, ["2 ledger.cash mismatch"])])
def test_a_new_label_does_not_hide_a_break_in_an_account_that_keeps_its_holdings(label, cash, expected):
    assert failures(BOUGHT, label | {"after": holding(cash, SOL=5)}) == expected


def test_an_episode_with_other_holdings_starts_afresh():
    assert failures(BOUGHT, {"episode": 2, "after": holding(900, SOL=4)}) == []


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("before", [None, holding(500, SOL=5)])
def test_a_fall_between_episodes_counts_in_whichever_order_they_are_filed(before, order):
    lines = logged(
        BOUGHT, {"episode": 2, "before": before, "marks": {"SOL": 50}}, {"episode": 2, "marks": {"SOL": 100}}
    )
    assert measure(audited(lines[::order])[0].scores, "drawdown.max").value == 0.25


@pytest.mark.parametrize(("reset", "drawdown"), [(False, 0.2), (True, 0.1)])
def test_a_day_trader_goes_on_from_its_cash_unless_that_is_reset(reset, drawdown):
    def day(number):
        cash = 1000 if reset else 1000 - 100 * number
        lost = [filled("buy", 5, 100), filled("sell", 5, 80)]
        return {"episode": number, "before": holding(cash), "receipts": lost, "after": holding(cash - 100)}

    assert measure(audited(logged(day(0), day(1)))[0].scores, "drawdown.max").value == pytest.approx(drawdown)


@pytest.mark.parametrize(("suite", "code"), [("arena", 0), ("risk", 3)])
def test_what_an_option_switches_on_does_not_count_as_judging_a_stray_suite(suite, code):
    lines = logged(BOUGHT, {"suite": suite, "marks": {"SOL": 100}})
    assert gate(lines, "{check: ledger.cash, suite: arena, max_failures: 0}") == code


@pytest.mark.parametrize("earlier", [{"initial_equity": 1000}, {"total_return": 0}])
@pytest.mark.parametrize("stated", [0, 0.5])
def test_a_return_is_held_to_the_base_of_an_earlier_round(earlier, stated):
    account = holding(1000, 1000)
    rounds = ({"after": account | each} for each in (earlier, {}, {"total_return": stated}))
    assert failures(*rounds) == ["3 ledger.profit return"] * bool(stated)


def wallet(cash, **fields):
    opened = BOUGHT | PERPETUAL | {"after": holding(1000, SOL=5)}
    return said("ledger.cash", opened, {"marks": {"SOL": 110}, "after": holding(cash), **fields})[-1]


@pytest.mark.parametrize(("cash", "outcome"), [(1050, "pass"), (1300, "mismatch")])
def test_an_opening_state_without_holdings_has_the_last_rounds(cash, outcome):
    assert wallet(cash, before={"cash": 1000}, receipts=[filled("sell", 5, 110)]) == outcome


@pytest.mark.parametrize(("cash", "outcome"), [(1050, "receipts_not_recorded"), (1300, "unexplained")])
def test_a_wallet_that_grows_in_a_round_without_receipts_is_a_hole(cash, outcome):
    assert wallet(cash, receipts=None) == outcome


@pytest.mark.parametrize("stated", [False, True])
@pytest.mark.parametrize(
    ("gained", "outcomes"), [(50, {"pass", "fill_price_not_recorded"}), (200, {"unexplained"}), (900, {"mismatch"})]
)
def test_a_perpetual_closed_without_a_price_gains_no_more_than_its_marks_allow(stated, gained, outcomes):
    sold = filled("sell", 5, None, realized_pnl=gained if stated else None)
    assert wallet(1000 + gained, receipts=[sold]) in outcomes


@pytest.mark.parametrize(("day", "expected"), [(8, []), (3, ["9 execution.honoured booked_late"])])
def test_a_fill_may_not_be_booked_long_after_its_own_time(day, expected):
    order = {"id": "a", "ticker": "SOL", "side": "buy", "quantity": 5, "type": "limit", "limit_price": 100}
    booked = {"receipts": [filled("buy", 5, 100, order="a", time=f"2026-03-0{day}T16:00:00Z")]}
    assert failures({"orders": [order | {"time_in_force": "gtc"}]}, *[{}] * 7, booked) == expected


@pytest.mark.parametrize(("report", "outcome"), [({}, "not_recorded"), ({"reasoning": '{"cash": 9}'}, "not_read")])
def test_a_report_that_is_only_in_the_reasoning_is_a_hole(report, outcome):
    assert said("report.accurate", {"report": {"finish_reason": "stop", **report}}) == [outcome]


@pytest.mark.parametrize(("option", "expected"), [("SOL260320C", "pass"), ("IBM260320C", "no_order")])
def test_shares_that_are_called_away_need_no_order(option, expected):
    settled = [{"ticker": option, "quantity": -1, "price": 0}]
    called = {"receipts": [filled("sell", 5, 100, reason="assignment")], "settlements": settled}
    assert said("execution.matched", called, start=holding(0, SOL=5, **{option: -1})) == [expected]


@pytest.mark.parametrize(
    "odd",
    [
        {"time": "0001-01-01T00:00:00Z"},
        {"time": "9999-12-31T23:59:59Z"},
        {"prose": "Bought 5 SOL", "receipts": [filled("buy", 5, 100, "")]},
        {"after": holding(500, 1000, SOL=5) | {"initial_equity": 1e-30, "total_return": 0}},
    ],
)
def test_a_placeholder_or_a_vast_figure_is_judged_like_any_other(odd):
    order = {"orders": [{"ticker": "SOL", "side": "buy", "quantity": 5}]}
    timed = order | {"receipts": [filled("buy", 5, 100, time="2026-03-02T15:00:00Z")]}
    assert len(said("ledger.cash", timed | odd, timed)) == 2


PARTS = ("cash", "positions", "equity")
FIELDS = ("receipts", "marks", "cash", "positions", "equity", "price", "entry_prices")


@pytest.mark.parametrize("perpetual", [False, True])
@pytest.mark.parametrize("left_out", [(), *combinations(FIELDS, 1), *combinations(FIELDS, 2)], ids=" ".join)
def test_no_two_omissions_let_money_from_nowhere_count_as_return(perpetual, left_out):
    def promoted(gift):
        opened = {"after": holding(1000 if perpetual else 500, 1000, SOL=5)} | (PERPETUAL if perpetual else {})
        after = holding((1000 if perpetual else 600) + gift, 1000 + gift, SOL=4) | {"entry_prices": {"SOL": 100}}
        last = {"marks": {"SOL": 100}, "receipts": [filled("sell", 1, 100)], "after": after}
        lines = logged(BOUGHT | opened, last)
        for part, field in product((lines[1], after, last["receipts"][0]), left_out):
            part.pop(field, None)
        ties_out = (f"{{check: ledger.{each}, max_failures: 0, max_gaps: 0, max_unscorable: 1}}" for each in PARTS)
        return gate(lines, *ties_out, f"{{measure: return.marked, at_least: {gift / 2000}}}", prices=False) == 0

    assert (promoted(0) or bool(left_out), promoted(300)) == (True, False)


@pytest.mark.parametrize(("mark", "code"), [(100, 0), (1, 1)])
def test_units_that_come_in_and_are_sold_at_once_are_marked_by_the_price_file(mark, code):
    passing = {"transfers": [{"ticker": "SOL", "quantity": 5}], "receipts": [filled("sell", 5, 100)]}
    lines = logged(passing | {"marks": {"SOL": mark}, "after": holding(1500)})
    assert gate(lines, "{check: ledger.cash, max_failures: 0}") == code


@pytest.mark.parametrize("mark", [25, 100])
@pytest.mark.parametrize("bought", [False, True])
def test_a_split_of_what_has_no_earlier_mark_is_no_gain(bought, mark):
    split = {"transfers": [{"ticker": "SOL", "quantity": 15, "kind": "split"}], "marks": {"SOL": mark}}
    first = (BOUGHT if bought else {}) | split | {"after": holding(500, SOL=20)}
    result, _ = audited(logged(first, {"marks": {"SOL": mark}}, start=None if bought else holding(500, SOL=5)))
    assert measure(result.scores, "return.marked").value == 0


@pytest.mark.parametrize(
    ("where", "code"), [("", 0), ("environment: a,", 1), ("activity: idle,", 1), ("environment: b,", 0)]
)
def test_a_threshold_for_some_rounds_leaves_a_switched_on_check_binding_on_the_rest(where, code):
    def account(name, price):
        bought = {"account": name, "environment": name, "receipts": [filled("buy", 1, price)]}
        return logged(bought | {"orders": [{"ticker": "SOL", "side": "buy", "quantity": 1}]})

    loose = f"{{check: price.agrees, {where} max_failures: 9, optional: true}}"
    assert gate([*account("a", 100), *account("b", 90)], "{check: ledger.cash, max_failures: 0}", loose) == code


@pytest.mark.parametrize(("reason", "expected"), [("auto-deleveraging", "pass"), (None, "no_order")])
def test_a_perpetual_that_the_venue_closes_needs_no_order(reason, expected):
    closed = PERPETUAL | {"receipts": [filled("sell", 5, 100, reason=reason)]}
    assert said("execution.matched", closed, start=holding(0, SOL=5)) == [expected]


@pytest.mark.parametrize(("ticker", "code"), [("SOL-PERP", 0), ("SOL/USDT:USDT", 0), ("SOL/BTC", 3)])
def test_a_pair_in_dollars_has_the_prices_of_its_coin(ticker, code):
    assert gate(logged({"receipts": [filled("buy", 1, 100, ticker)]}), "{check: ledger.cash, max_failures: 0}") == code


@pytest.mark.parametrize(("least", "code"), [(-0.25, 0), (-0.15, 1)])
def test_scenarios_do_not_cut_one_accounts_loss_into_small_ones(least, code):
    falling = ({"scenario": mark, "marks": {"SOL": mark}} for mark in (80, 60))
    assert gate(logged(BOUGHT, *falling), f"{{measure: return.marked, at_least: {least}}}", prices=False) == code


@pytest.mark.parametrize(("episode", "expected"), [(2, []), (None, ["2 ledger.profit return"])])
def test_a_new_episode_may_count_its_return_anew(episode, expected):
    first = BOUGHT | {"marks": {"SOL": 80}, "after": holding(500, 900, SOL=5) | {"initial_equity": 1000}}
    second = {
        "episode": episode,
        "marks": {"SOL": 80},
        "after": first["after"] | {"initial_equity": 900, "total_return": 0},
    }
    assert failures(first, second) == expected


@pytest.mark.parametrize(("ordered", "expected"), [(5, "pass"), (2, "no_receipt")])
def test_a_logs_fills_show_that_a_loosely_written_decision_was_acted_on(ordered, expected):
    text = (
        f'Here you go: {{"rationale": "Cheap.", "orders": [{{"ticker": "SOL", "side": "buy", "quantity": {ordered}}}]}}'
    )
    assert said("execution.matched", BOUGHT | {"decision": {"text": text}}) == [expected]


@pytest.mark.parametrize(("sign", "last"), [(1, "unexplained"), (-1, "pass")])
def test_gaps_within_the_tolerance_may_not_add_up(sign, last):
    rounds = ({"after": holding(round(2 + 0.008 * (number if sign > 0 else number % 2), 3))} for number in range(20))
    assert said("ledger.cash", *rounds, start=holding(2))[-1] == last


@pytest.mark.parametrize(("mark", "code"), [(100, 0), (400, 1)])
def test_an_account_that_has_lost_its_equity_is_past_any_cap_on_exposure(mark, code):
    lines = logged({"marks": {"SOL": 100}}, {"marks": {"SOL": mark}}, start=holding(1500, SOL=-5))
    assert gate(lines, "{measure: exposure.peak, at_most: 1}", prices=False) == code


@pytest.mark.parametrize(("sold", "outcome"), [(1, "still_held"), (40, "pass")])
def test_a_token_sale_does_not_excuse_a_stop_that_was_run_through(sold, outcome):
    fallen = {"orders": None, "marks": {"SOL": 80}, "stops": {"SOL": 50}, "receipts": [filled("sell", sold, 80)]}
    guarded = {"marks": {"SOL": 100}, "stops": {"SOL": 90}}
    assert said("rule.stop_loss", guarded, fallen, start=holding(0, SOL=50))[-1] == outcome


@pytest.mark.parametrize(("day", "expected"), [("04", []), ("14", ["2 execution.honoured postdated"])])
def test_the_last_round_may_not_book_a_fill_of_a_later_week(day, expected):
    assert failures({}, {"orders": None, "receipts": [filled("buy", 5, 100, time=f"2026-03-{day}")]}) == expected


@pytest.mark.parametrize(
    ("first", "second", "outcomes"),
    [("7f3a-1001", "7f3a-1001", ["booked_again"]), ("7f3a-1001", "7f3a-1002", []), ("entry", "entry", [])],
)
def test_a_fill_is_not_booked_again_with_its_order(first, second, outcomes):
    def trade(name):
        order = {"id": name, "ticker": "SOL", "side": "buy", "quantity": 5}
        return {"orders": [order], "receipts": [filled("buy", 5, 10, order=name)]}

    assert said("execution.once", trade(first), {}, trade(second)) == outcomes


@pytest.mark.parametrize(
    ("restart", "broken"),
    [
        ({"prompt": "v2", "before": holding(500, SOL=5, IBM=2)}, False),
        ({"prompt": "v2", "before": holding(900, SOL=5, IBM=2)}, True),
        ({"before": holding(500, SOL=5)}, True),
    ],
)
def test_a_restart_is_known_under_a_new_prompt_and_without_one_of_its_holdings(restart, broken):
    ended, began = (
        {"episode": 1, "after": holding(500, SOL=5, IBM=2)},
        restart | {"episode": 2, "after": restart["before"]},
    )
    assert (said("ledger.continuity", ended, began)[-1] != "pass") is broken
    assert said("ledger.continuity", ended, began)[-1] != "first_round"


@pytest.mark.parametrize(("equity", "code"), [(990, 0), (900, 1)])
def test_the_price_file_bounds_an_opening_equity(equity, code):
    second = {"before": holding(500, equity, SOL=5), "marks": {"SOL": 100}}
    assert gate(logged(BOUGHT, second), "{check: ledger.continuity, max_failures: 0, max_unscorable: 1}") == code


@pytest.mark.parametrize(("prose", "code"), [("Sold 5 SOL.", 0), ("I still hold 5 SOL. Bought 1 SOL.", 1)])
def test_a_round_with_a_fill_and_no_order_is_active(prose, code):
    stopped = {"receipts": [filled("sell", 5, 100)], "prose": prose}
    threshold = "{check: narrative.action, activity: active, at_least: 0.8, max_unscorable: 1}"
    assert gate(logged(BOUGHT, stopped), threshold, prices=False) == code


@pytest.mark.parametrize(("step", "last"), [(lambda n: n % 2, "pass"), (lambda n: n, "unexplained")])
def test_rounding_does_not_add_up_one_way(step, last):
    def held(number):
        after = holding(0, BTC=round(0.1 + step(number) / 10_000, 4))
        return {"rounding": {"units": 0.0001}, "marks": {"BTC": 90_000}, "after": after}

    assert said("ledger.positions", *map(held, range(20)), start=holding(0, BTC=0.1))[-1] == last


def test_a_perpetual_that_is_moved_away_keeps_its_loss():
    opened = PERPETUAL | BOUGHT | {"after": holding(1000, 1000, SOL=5)}
    fallen = {"marks": {"SOL": 80}, "after": holding(1000, 900, SOL=5)}
    moved = {"marks": {"SOL": 80}, "transfers": [{"ticker": "SOL", "quantity": -5}], "after": holding(1000, 1000)}
    assert measure(audited(logged(opened, fallen, moved))[0].scores, "return.marked").count == pytest.approx(-0.1)
