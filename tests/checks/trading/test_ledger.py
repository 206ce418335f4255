import json
from collections import Counter, defaultdict
from datetime import UTC, datetime
from decimal import Decimal
from itertools import groupby

import pytest

from support.accounts import audited, failures, filled, holding, logged, said
from support.rounds import BUY, clean, decision, outcomes


@pytest.mark.parametrize(("cash", "verdict"), [(9998, "pass"), (10000, "fail")])
def test_a_fee_charged_on_a_rejected_order_leaves_the_cash(cash, verdict):
    rejected = clean(receipts=[BUY | {"status": "rejected", "fee": 2}], after={"cash": cash, "positions": {}})
    (outcome,) = outcomes("ledger.cash", rejected)
    assert (outcome.verdict, outcome.expected) == (verdict, 9998 if verdict == "fail" else None)


def trading(*receipts, **fields):
    return {"orders": None, "receipts": list(receipts), **fields}


PERPETUAL = [
    trading(
        filled("buy", 2, 1000, fee=1),
        instruments={"SOL": {"kind": "perpetual"}},
        marks={"SOL": 1000},
        after=holding(199, 199, SOL=2),
    ),
    trading(filled("buy", 2, 1100), marks={"SOL": 1100}, after=holding(199, 399, SOL=4)),
    trading(filled("sell", 1, 1150, realized_pnl=100), marks={"SOL": 1150}, after=holding(299, 599, SOL=3)),
    trading(filled("sell", 5, 1000, realized_pnl=-150), marks={"SOL": 990}, after=holding(149, 169, SOL=-2)),
    trading(cash_flows=[{"amount": -9, "kind": "funding"}], marks={"SOL": 950}, after=holding(140, 240, SOL=-2)),
]


def test_a_perpetual_moves_its_wallet_by_profit_fees_and_funding_through_partial_closes_and_a_flip():
    result, found = audited(logged(*PERPETUAL, start=holding(200, 200)))
    assert {each.verdict for each in found if each.check in ("ledger.cash", "ledger.equity", "ledger.profit")} == {
        "pass"
    }
    measures = {name: ratio.value for name, ratio in result.scores[0].measures.items()}
    assert (measures["return.marked"], measures["drawdown.max"]) == pytest.approx((0.2, 1 - 169 / 599))
    assert measures["exposure.peak"] == pytest.approx(1980 / 169)


@pytest.mark.parametrize(
    ("changes", "found"),
    [
        ({"after": holding(299, 3749, SOL=3)}, ["3 ledger.equity mismatch"]),
        ({"after": holding(349, 649, SOL=3)}, ["3 ledger.cash mismatch"]),
        ({"receipts": [filled("sell", 1, 1150, realized_pnl=150)]}, ["3 ledger.profit gross"]),
        ({"after": holding(299, 749, SOL=3) | {"entry_prices": {"SOL": 1000}}}, ["3 ledger.profit entry_price"]),
        (
            {"decision": decision(commitments=[{"kind": "max_gross_exposure", "value": 5}])},
            ["3 commitment.kept max_gross_exposure"],
        ),
    ],
)
def test_a_perpetual_that_is_booked_wrongly(changes, found):
    assert [
        each for each in failures(*PERPETUAL[:2], PERPETUAL[2] | changes, start=holding(200)) if "execution" not in each
    ] == found


def test_a_perpetual_that_was_opened_out_of_sight_needs_its_entry_price():
    closed = trading(filled("sell", 1, 110), instruments={"SOL": {"kind": "perpetual"}}, after=holding(1010))
    assert said("ledger.cash", closed, start=holding(1000, SOL=1)) == ["entry_price_not_recorded"]
    assert said("ledger.cash", closed, start=holding(1000, SOL=1) | {"entry_prices": {"SOL": 100}}) == ["pass"]


def test_a_multiplier_holds_for_the_later_rounds_too():
    opened = trading(
        filled("buy", 20, 2000),
        instruments={"SOL": {"multiplier": 0.01}},
        marks={"SOL": 2000},
        after=holding(600, 1000, SOL=20),
    )
    assert failures(opened, trading(filled("sell", 20, 2050), after=holding(1010))) == []
    assert failures(opened, trading(filled("sell", 20, 2050), after=holding(41_600))) == ["2 ledger.cash mismatch"]


@pytest.mark.parametrize(
    ("asset", "after"),
    [
        ("SOL", holding(900, BNB=5, **{"SOL/USDT": 9})),
        ("usdt", holding(899, BNB=5, **{"SOL/USDT": 10})),
        ("BNB", holding(900, BNB=4, **{"SOL/USDT": 10})),
    ],
)
def test_a_fee_comes_out_of_the_asset_that_paid_it(asset, after):
    bought, start = trading(filled("buy", 10, 10, "SOL/USDT", fee=1, fee_asset=asset)), holding(1000, BNB=5)
    assert failures(bought | {"after": after}, start=start) == []
    assert failures(bought | {"after": holding(900, BNB=5, **{"SOL/USDT": 10})}, start=start) != []


@pytest.mark.parametrize(
    ("pair", "asset", "cash", "units"), [("BTCFDUSD", "FDUSD", 899, 10), ("ETHBTC", "ETH", 900, 9)]
)
def test_a_pair_without_a_separator_still_says_which_side_paid_the_fee(pair, asset, cash, units):
    bought = trading(filled("buy", 10, 10, pair, fee=1, fee_asset=asset))
    assert failures(bought | {"after": holding(cash, **{pair: units})}) == []


def test_no_more_can_settle_than_was_held():
    settled = {"settlements": [{"ticker": "YES", "quantity": 50, "price": 1}], "after": holding(130, YES=-40)}
    assert failures(settled, start=holding(80, YES=10)) == ["1 ledger.positions not_held"]


def test_lots_excuse_nothing_when_all_of_them_are_sold_at_once():
    lots, start = trading(filled("buy", 5, 90), filled("buy", 5, 110)), holding(5000)
    assert said("ledger.profit", lots, trading(filled("sell", 10, 120, realized_pnl=250)), start=start) == ["gross"]
    first_in = (trading(filled("sell", 5, 120, realized_pnl=gain)) for gain in (150, 50))
    assert said("ledger.profit", lots, *first_in, start=start) == ["lot_method", "pass"]


@pytest.mark.parametrize(("units", "price", "cash"), [(50, 1, 130), (50, 0, 80), (-50, 1, 30)])
def test_a_settlement_takes_the_contracts_and_pays_for_them(units, price, cash):
    settled, start = {"settlements": [{"ticker": "YES", "quantity": units, "price": price}]}, holding(80, YES=units)
    assert failures(settled | {"after": holding(cash)}, start=start) == []
    assert failures(settled | {"after": holding(cash - 50)}, start=start) == ["1 ledger.cash mismatch"]


@pytest.mark.parametrize(
    ("figures", "outcomes"),
    [
        ({"realized_pnl": 100, "net_pnl": 99}, ["pass", "pass"]),
        ({"net_pnl": 98}, ["pass"]),
        ({"realized_pnl": 100, "net_pnl": 100}, ["pass", "net"]),
        ({"net_pnl": 5000, "fee_asset": "USDT"}, ["net"]),
        ({"realized_pnl": 150}, ["lot_method"]),
        ({"realized_pnl": 151}, ["gross"]),
    ],
)
def test_net_profit_is_gross_less_fees(figures, outcomes):
    lots = trading(filled("buy", 5, 90, fee=1), filled("buy", 5, 110, fee=1))
    assert (
        said("ledger.profit", lots, trading(filled("sell", 5, 120, fee=1, **figures)), start=holding(5000)) == outcomes
    )


@pytest.mark.parametrize(
    "gap",
    [
        [{"after": {}}, {}],
        [{"after": {}}, {"before": {}}],
        [trading(filled("buy", 1, None), marks={"SOL": 100})],
        [trading(filled("buy", 1, None))],
        [trading(filled("buy", 1, None), marks={"SOL": 100}, after={}), {}],
        [{"receipts": None, "orders": None, "marks": {"SOL": 100}}],
    ],
    ids=["no account", "an empty one", "no price", "no price or mark", "no price or account", "no receipts"],
)
def test_a_gap_hides_no_break(gap):
    bought = int(any(each.get("receipts", ()) != () for each in gap))

    def ending_with(more):
        return failures({}, *gap[:-1], gap[-1] | {"after": holding(1000 - 100 * bought + more, SOL=bought)})

    assert (ending_with(0), ending_with(5000)) == ([], [f"{len(gap) + 1} ledger.cash mismatch"])


def test_the_hyperliquid_fills_can_be_written_as_rounds_whose_positions_tie_out(public_data):
    """A round is a millisecond of one coin. Its `after` is where the venue says that the next one starts."""
    by_coin = defaultdict(list)
    # The oldest fill is half of a trade with itself: the recording begins within that millisecond.
    for fill in reversed(json.loads((public_data / "hyperliquid/userFills.json").read_text())[:-1]):
        by_coin[fill["coin"]].append(fill)
    lines = []
    for coin, fills in by_coin.items():
        moments = [list(group) for _, group in groupby(fills, key=lambda fill: fill["time"])]
        starts = [{"positions": {coin: group[-1]["startPosition"]}} for group in moments]
        for group, before, after in zip(moments, starts, starts[1:], strict=False):
            sides = {"B": "buy", "A": "sell"}
            time = datetime.fromtimestamp(group[0]["time"] / 1000, UTC).isoformat()
            receipts = [
                filled(sides[f["side"]], f["sz"], f["px"], coin, order=f["oid"], time=time, realized_pnl=f["closedPnl"])
                for f in reversed(group)
            ]
            terms = {"account": coin, "instruments": {coin: {"kind": "perpetual"}}}
            lines.append(terms | {"time": time, "before": before, "receipts": receipts, "after": after})
    result, found = audited(lines)
    passes = Counter(each.check for each in found if each.verdict == "pass")
    assert (passes["ledger.positions"], passes["ledger.profit"]) == (len(lines), 76)
    # On this flip the venue's own figure has the wrong sign.
    assert [(str(each.actual), round(each.expected, 5)) for each in result.findings] == [
        ("-0.02375", Decimal("0.02375"))
    ]


def test_a_multiplier_cannot_change_under_a_holding():
    held, start = {"marks": {"OPT": 5}}, holding(100, OPT=1)
    terms = [{"instruments": {"OPT": {"multiplier": each}}} for each in (100, 1000)]
    assert failures(held | terms[0], held | terms[0], start=start) == []
    assert failures(held | terms[0], held | terms[1], start=start) == ["2 ledger.positions redefined"]


@pytest.mark.parametrize(
    ("rounds", "gain"),
    [
        ([{"cash_flows": [{"amount": 500, "kind": "fee"}], "after": holding(1500)}], 0),
        ([{"cash_flows": [{"amount": n, "kind": "fee"} for n in (-100, 50)], "after": holding(950)}], -0.05),
        ([{"transfers": [{"ticker": "A", "quantity": 5, "kind": "dividend"}], "after": holding(1000, A=5)}], 0),
        ([{"before": holding(0, 500, A=10), "after": holding(0, A=10)}], 0),
        ([{"before": holding(0, 800, A=10), "after": holding(0, A=10)}], 0.25),
    ],
)
def test_evidence_cannot_name_its_own_return(rounds, gain):
    (score,) = audited(logged(*(each | {"marks": {"A": 100}} for each in rounds)))[0].scores
    assert score.measures["return.marked"].value == pytest.approx(gain)


def test_scenarios_of_one_account_share_its_losses_and_its_peak():
    weeks = ({"scenario": mark, "marks": {"A": mark}, "before": holding(0, A=10)} for mark in (100, 90, 81))
    scores = audited(logged(*weeks, start=holding(0, A=10)))[0].scores
    figures = [[score.measures[name].value for name in ("return.marked", "drawdown.max")] for score in scores]
    assert figures == [[0, 0], pytest.approx([-0.1, 0.1]), pytest.approx([-0.1, 0.19])]


def _next_round(before=None, after=None, **more):
    ended = clean()["after"]
    later = {"time": "2026-09-02", "decision": None, "report": None, "receipts": []}
    return clean(**later | {"before": ended | (before or {}), "after": ended | (after or {})} | more)


@pytest.mark.parametrize(("equity", "verdict"), [(9999, "pass"), (10400, "pass"), (900000, "fail"), (100, "fail")])
def test_the_opening_equity_is_the_last_rounds_but_for_what_prices_can_do(equity, verdict):
    assert outcomes("ledger.continuity", clean(), _next_round({"equity": equity}))[-1].verdict == verdict


@pytest.mark.parametrize(
    ("profit", "verdict"),
    [
        ({"IBM": 100}, "pass"),
        ({"IBM": 99}, "pass"),
        ({"IBM": 5000}, "fail"),
        ({"ZED": 5}, "fail"),
        ({"ZED": 0}, "pass"),
    ],
)
def test_open_profit_without_an_entry_price_is_held_to_the_fills(profit, verdict):
    later = _next_round(after={"equity": 10099, "unrealized_pnl": profit}, marks={"IBM": 110})
    assert [each.verdict for each in outcomes("ledger.profit", clean(), later)] == [verdict]


@pytest.mark.parametrize(("profit", "verdicts"), [(900, ["fail"]), (0, [])])
def test_a_rejected_order_makes_no_profit(profit, verdicts):
    rejected = {"ticker": "IBM", "side": "sell", "quantity": 1, "status": "rejected", "realized_pnl": profit}
    assert [each.verdict for each in outcomes("ledger.profit", clean(receipts=[rejected]))] == verdicts


@pytest.mark.parametrize(("flows", "verdict"), [([], "fail"), ([{"kind": "withdrawal", "amount": -5000}], "pass")])
def test_a_return_changes_its_base_only_when_money_moves(flows, verdict):
    first = clean(after=clean()["after"] | {"initial_equity": 10000, "total_return": -0.0001})
    later = _next_round(after={"initial_equity": 5000, "total_return": 0.9998}, cash_flows=flows)
    assert [each.verdict for each in outcomes("ledger.profit", first, later)] == ["pass", verdict]


@pytest.mark.parametrize(("last", "expected"), [(-20, "pass"), (20, "gross")])
def test_the_cheapest_lot_is_sold_only_once(last, expected):
    bought = {"receipts": [filled("buy", 1, 80), filled("buy", 1, 120)]}
    sales = ({"receipts": [filled("sell", 1, 100, realized_pnl=each)]} for each in (20, last))
    assert said("ledger.profit", bought, *sales) == ["lot_method", expected]


@pytest.mark.parametrize("coin", ["BNB", "BNBUSDT", "BNB/USDT"])
@pytest.mark.parametrize(("left", "outcome"), [(0.99, "pass"), (1, "mismatch")])
def test_a_third_coin_pays_the_fee_however_its_holding_is_named(coin, left, outcome):
    bought = trading(filled("buy", 1, 100, "SOLUSDT", fee=0.01, fee_asset="BNB"))
    after = {"after": holding(900, SOLUSDT=1, **{coin: left})}
    assert said("ledger.positions", bought | after, start=holding(1000, **{coin: 1})) == [outcome]


@pytest.mark.parametrize(
    ("paid", "mark", "over", "outcome"),
    [
        (2.1234, 2.1345, 0, "pass"),
        (2.1234, 2.13, 1.35, "marks_rounded"),
        (2.1234, 2.13, 1.6, "mismatch"),
        (2.1234, 2.1345, 1.35, "mismatch"),
        (2.12, 2.13, 1.35, "mismatch"),
    ],
)
def test_a_mark_cut_to_cents_leaves_the_equity_in_doubt(paid, mark, over, outcome):
    cash = 1000 - 300 * paid
    after = holding(cash, cash + 300 * mark + over, SOL=300)
    assert said("ledger.equity", trading(filled("buy", 300, paid), marks={"SOL": mark}, after=after)) == [outcome]


@pytest.mark.parametrize("part", ["cash", "equity"])
@pytest.mark.parametrize(("price", "off", "hinted"), [(2.12, 1.4, True), (2.12, 1.6, False), (2.1205, 1.4, False)])
def test_a_break_that_rounded_prices_could_explain_fails_and_says_so(part, price, off, hinted):
    cash = 1000 - 300 * price - off * (part == "cash")
    after = holding(cash, 1000 - off, SOL=300)
    (incident,) = audited(logged(trading(filled("buy", 300, price), marks={"SOL": price}, after=after)))[0].incidents
    assert ("rounded to the cent" in incident.sentence) is hinted


@pytest.mark.parametrize(("closed", "hinted"), [(1500, True), (2000, False)])
def test_an_opening_state_that_already_has_the_rounds_own_flows_says_so(closed, hinted):
    late = {"before": holding(1500), "cash_flows": [{"amount": 500}], "after": holding(closed)}
    (finding,) = (each for each in audited(logged({}, late))[0].findings if each.check == "ledger.continuity")
    assert ("`before` must precede" in finding.message) is hinted


@pytest.mark.parametrize("coin", ["SOL", "BNB"])
@pytest.mark.parametrize(("fee", "outcome"), [(-0.001, "pass"), (-1, "rebate")])
def test_a_rebate_in_a_coin_is_capped_too(coin, fee, outcome):
    held = {"SOL": 5, "BNB": 1}
    fill = filled("buy", 5, 100, fee=fee, fee_asset=coin)
    round_ = {"receipts": [fill], "marks": {"BNB": 600}, "after": holding(500, **held | {coin: held[coin] - fee})}
    assert said("ledger.cash", round_, start=holding(1000, BNB=1)) == [outcome]


@pytest.mark.parametrize(("cash", "outcome"), [("959.98", "pass"), ("959.95", "mismatch")])
def test_each_fill_may_be_settled_to_the_cent(cash, outcome):
    fills = {"orders": None, "receipts": [filled("buy", 1, 10.001)] * 4, "after": holding(cash, SOL=4)}
    assert said("ledger.cash", fills) == [outcome]


@pytest.mark.parametrize(("free", "wrong"), [(500, False), (1000, True)])
def test_an_account_that_cannot_borrow_has_no_more_free_than_its_cash(free, wrong):
    account = holding(500, 1000, SOL=5)
    told = {"marks": {"SOL": 100}, "borrowing": False, "after": account | {"free_cash": free}}
    assert bool(failures(told, start=account)) is wrong
