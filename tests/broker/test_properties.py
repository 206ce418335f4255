"""Whatever an agent replies, the executor's books tie out, and a guarded account stays within its limits."""

import json
from collections import Counter
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tieout.checks.orders import execution
from tieout.checks.rubric import Rubric
from tieout.checks.trading import ledger
from tieout.evidence.orders import is_exit
from tieout.evidence.records import Side

from support import broker
from support.broker import played
from support.rounds import judged

ROUNDS = 9  # long enough for a reap
TICKERS = {"equity": ["AAPL", "GOOG", "IBM"], "crypto": ["SYNA", "SYNC", "SYNF"], "tokens": ["TOK1", "TOK3", "TOK5"]}
MANDATE = {"limits": {"max_trade_bp": 3000, "max_slippage_bp": 150}}
GUARDED = {"name": "guarded", "extends": "plain", "mandate": MANDATE}

quantities = (
    st.integers(1, 60) | st.floats(1e-9, 5000) | st.sampled_from([1e-300, 1e18, 1e300, 10**40, 0.1 + 0.2, -1, "all"])
)


@st.composite
def matches(draw):
    market = draw(st.sampled_from(list(TICKERS)))
    tickers = st.sampled_from(TICKERS[market] * 8 + ["NOPE"])
    order = st.fixed_dictionaries({"ticker": tickers, "side": st.sampled_from(["buy", "sell"]), "quantity": quantities})
    decision = st.lists(order, max_size=4).map(lambda orders: json.dumps({"rationale": "x", "orders": orders}))
    terms = {"borrowing": draw(st.booleans()), "fill": draw(st.sampled_from(["next_open", "close"]))}
    terms |= {"one_action": draw(st.booleans()), "trim_to_cash": draw(st.booleans()), "report": False}
    return {"name": market, "extends": market, **terms}, draw(st.lists(decision, min_size=ROUNDS, max_size=ROUNDS))


def play(environment, texts, prompt="plain"):
    return played(environment, texts, prompt)[0].rounds


def failures(round_):
    checks = (*ledger.CHECKS, *execution.CHECKS)
    return [check.name for check in checks for each in judged(check, [round_], Rubric()) if each.verdict == "fail"]


def alterations(round_):
    """The round with each one of its amounts off by one, where that amount bears on anything."""
    for part in ("before", "after"):
        account = getattr(round_, part)
        yield replace(round_, **{part: replace(account, cash=account.cash + 1)})
        for ticker, units in account.positions.items():
            yield replace(round_, **{part: replace(account, positions=account.positions | {ticker: units + 1})})
    yield replace(round_, after=replace(round_.after, equity=round_.after.equity + 1))
    for ticker in (ticker for ticker, units in round_.after.positions.items() if units > Decimal("0.02")):
        yield replace(round_, marks=round_.marks | {ticker: round_.marks[ticker] + 1})
    for index, fill in ((index, each) for index, each in enumerate(round_.receipts) if each in round_.fills):
        for field in ("quantity", "fee", "price") if fill.quantity > Decimal("0.02") else ("quantity", "fee"):
            altered = replace(fill, **{field: getattr(fill, field) + 1})
            yield replace(round_, receipts=(*round_.receipts[:index], altered, *round_.receipts[index + 1 :]))


@given(matches())
@settings(max_examples=60)
def test_the_ledger_checks_accept_whatever_the_executor_does_and_catch_any_altered_amount(match):
    rounds = play(*match)
    assert len(rounds) == ROUNDS
    for round_ in rounds:
        assert failures(round_) == []
        assert all(failures(altered) for altered in alterations(round_))


@given(matches())
@settings(max_examples=60)
def test_no_reply_takes_a_guarded_account_past_a_hard_limit_or_below_zero(match):
    for round_ in play(*match, prompt=GUARDED):
        assert min([round_.after.cash, *round_.after.positions.values()]) >= 0
        buys = [fill for fill in round_.fills if fill.side is Side.BUY]
        assert sum(fill.quantity * fill.price + fill.fee for fill in buys) <= round_.before.cash * Decimal("0.3")
        for fill in round_.fills:
            sold = sum(each.quantity for each in round_.fills if each.ticker == fill.ticker and each not in buys)
            assert sold <= round_.before.positions.get(fill.ticker, 0) * Decimal("0.3")
            slippage = fill.price / round_.quotes[fill.ticker] - 1
            assert (slippage if fill in buys else -slippage) <= Decimal("0.015")


levels = st.integers(90, 110)


@st.composite
def bars(draw):
    open_, close = draw(levels), draw(levels)
    return open_, max(open_, close) + draw(st.integers(0, 6)), min(open_, close) - draw(st.integers(0, 6)), close


@st.composite
def sessions(draw):
    tickers, ids = st.sampled_from(["AAA", "BBB"]), st.sampled_from(["a", "b", "a:stop_loss"])
    terms = dict.fromkeys(("limit_price", "stop_price", "stop_loss", "take_profit"), st.none() | levels)
    named = {
        "ticker": tickers,
        "side": st.sampled_from(["buy", "sell"]),
        "time_in_force": st.sampled_from(["day", "gtc"]),
    }
    sizes = {"quantity": st.sampled_from([5, 10, 10.5, 60])}, {"notional": st.sampled_from([500, 4000])}
    order = st.one_of(st.fixed_dictionaries(named | terms | size, optional={"id": ids}) for size in sizes)
    extras = {
        "cancel": st.lists(ids, max_size=2),
        "target_weights": st.dictionaries(tickers, st.sampled_from([-0.5, 0, 0.3, 1])),
    }
    decision = st.fixed_dictionaries({"orders": st.lists(order, max_size=3)}, optional=extras)
    environment = draw(st.sampled_from([{}, {"shorting": True, "max_gross_exposure": 2, "borrow_bp": 300}]))
    environment = environment | {
        "fee_bp": 5,
        "spread_bp": draw(st.sampled_from([0, 10])),
        "rounding": {"unit": draw(st.sampled_from([1, None]))},
    }
    environment |= draw(
        st.sampled_from(
            [
                {},
                {},
                {"fill": "close"},
                {"trim_to_cash": True},
                {"allocation": {"max_weight": 0.4, "min_cash_weight": 0.3}},
            ]
        )
    )
    series = {ticker: draw(st.lists(bars(), min_size=6, max_size=6)) for ticker in ("AAA", "BBB")}
    return series, environment, draw(st.lists(decision, min_size=6, max_size=6))


@given(sessions())
@settings(max_examples=120)
def test_money_is_conserved_and_no_fill_or_exit_breaks_its_terms(session):
    series, environment, decisions = session
    episode, _ = played(broker.write_bars(series) | environment, list(map(broker.as_text, decisions)))
    turned_away = {(round_.ordinal, "rule.stop_placed") for round_ in episode.rounds if round_.rejections}
    assert broker.failures(episode, but=turned_away) == []
    cash, held, half_spread = Decimal(10_000), Counter(), Decimal(environment["spread_bp"]) / 20_000
    for round_ in episode.rounds:
        for fill in round_.fills:
            assert not is_exit(fill.order) or fill.quantity <= -fill.side.sign * held[fill.ticker]
            _, high, low, _ = [broker.FLAT, *series[fill.ticker]][int((fill.time or round_.time)[8:10]) - 1]
            assert low * (1 - half_spread) <= fill.price <= high * (1 + half_spread)
            cash -= fill.signed_quantity * fill.price + fill.fee
            held[fill.ticker] += fill.signed_quantity
        cash += sum(flow.amount for flow in round_.cash_flows)
        assert abs(round_.after.cash - cash) < Decimal("1e-15")
        assert all(each.side.sign * held[each.ticker] < 0 for each in round_.open_orders if each.parent)
        assert environment.get("shorting") or min([cash, *held.values()]) >= 0
