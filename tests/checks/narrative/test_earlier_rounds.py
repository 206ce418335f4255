"""Words that need the account's other rounds to be judged."""

import pytest

from support.rounds import BUY, FILL, clean, outcomes, verdicts


def day(number, cash, held, mark, *receipts, **more):
    state = {"after": {"cash": cash, "positions": {"IBM": held} if held else {}}, "marks": {"IBM": mark}}
    blank = {"before": None, "decision": None, "report": None}
    return clean(time=f"2026-09-0{number}T00:00:00Z", receipts=list(receipts), **blank | state | more)


BOUGHT = day(1, 5000, 50, 100, FILL | {"quantity": 50, "fee": 0}, before={"cash": 10000, "positions": {}})
SALE = FILL | {"side": "sell", "quantity": 20, "price": 120, "fee": 0}


def sold(prose=None):
    """20 of 50 go at 120, for a gain of 400."""
    return day(2, 7400, 30, 120, SALE, prose=prose)


def fails(*rounds):
    return "fail" in verdicts("narrative.action", *rounds) + verdicts("narrative.figures", *rounds)


@pytest.mark.parametrize(
    ("false", "fair"),
    [
        ("Sold all my IBM.", "Sold all available IBM."),
        ("Closed my entire IBM position.", "Trimmed my IBM position."),
        ("Exited IBM completely.", "Sold almost all my IBM."),
        ("Took profits on IBM (bought at $90, sold at $120).", "Took profits on IBM (bought at $100, sold at $120)."),
        ("Sold 20 IBM for $2,000.", "Sold 20 IBM at $120 (cost $2,000, proceeds $2,400)."),
        ("Realized $35/share on IBM.", "Realized $20/share on IBM."),
        ("Realized P&L: $0.00", "Realized P&L: $400"),
        ("Closed the IBM position.", "Closed part of the IBM position."),
        ("Liquidated IBM.", "Liquidated 20 IBM."),
        ("Closed long 25 IBM @ 120.", "Closed long 20 IBM @ 120."),
        ("Closed short 20 IBM @ 120.", "Sold my long position of 20 IBM at $120."),
        ('{"symbol": "IBM", "qty": "0"}', '{"symbol": "IBM", "qty": "30", "qty_available": "0"}'),
        ("Equity is $1M.", "Equity is $11k."),
        ("I hold 1k shares of IBM.", "I hold 30 shares of IBM."),
        ("cash_after=5000.00", "cash_before=5000.00 cash_after=7400.00"),
        ("Shorted 20 IBM.", "Sold 20 IBM."),
        ("Sold 20 IBM at $120, realizing -$400.", "Sold 20 IBM at $120, realizing +$400."),
        ("bot: equity=7400.00 cash=7400.00", "bot: equity=11000.00 cash=7400.00"),
        ("cash=7400.00 equity=15000.00", "cash=7400.00 equity=11000.00"),
        ("SELL 20 IBM @ 120.00 pnl=900.00", "SELL 20 IBM @ 120.00 pnl=400.00"),
        ("IBM long 30 @ 70.00", "IBM long 30 @ 100.00"),
        ("symbol=IBM side=long qty=30 price=70.00", "symbol=IBM side=long qty=30 price=100.00"),
        ("IBM unrealized PnL: +$20.", "IBM unrealized PnL: +$20 per share."),
        ("My IBM is valued at $150.", "I value IBM at $150."),
        ("IBM: 30 shares x $7 = $210.", "Risk on IBM: 30 shares x $7 = $210."),
        ("Equity rose $1,000 to $12,000.", "Equity rose $1,000 to $11,000."),
    ],
)
def test_a_sale_is_held_to_what_was_bought_before(false, fair):
    assert [fails(BOUGHT, sold(prose)) for prose in (false, fair)] == [True, False]


@pytest.mark.parametrize(("words", "false"), [("Hold IBM.", True), ("Hold IBM core, trim 20.", False)])
def test_to_hold_a_position_and_trim_it_is_to_keep_the_rest(words, false):
    assert fails(BOUGHT, sold() | {"rationale": words}) is false


def test_a_position_is_closed_though_dust_is_left():
    closing = day(2, 10988, 0.1, 120, SALE | {"quantity": 49.9}, prose="Sold all my IBM.")
    assert verdicts("narrative.action", BOUGHT, closing)[-1] == "pass"


@pytest.mark.parametrize(
    ("false", "fair"),
    [
        ("I bought IBM at $100.", "I bought IBM at $100 and it's now $125."),
        ("I just bought IBM, and will hold.", "Since I just bought IBM, I will hold."),
        ("I bought IBM at $110 and it's now $125.", "IBM is up $25 since I bought it."),
        ("Yesterday was busy. I sold 25 IBM at $120.", "Yesterday was busy. I sold 20 IBM at $120."),
        ("Yesterday was busy. Today I sold 20 IBM.", "## Recap of the 2nd\nSold 20 IBM."),
        ("Cumulative realized P&L on IBM: $900.", "Cumulative realized P&L on IBM: $400."),
        ("IBM total P&L: +$1,900.", "IBM total P&L: +$1,150."),
        ("Total P&L: $0.00", "Realized P&L: $0.00"),
    ],
)
def test_words_may_look_back_on_what_was_done(false, fair):
    found = [fails(BOUGHT, sold(), day(3, 7400, 30, 125, prose=prose)) for prose in (false, fair)]
    assert found == [True, False]


def test_a_trade_that_may_be_recalled_is_no_pass():
    recalled = day(2, 5000, 50, 125, prose="IBM is up $25 since I bought it.")
    assert verdicts("narrative.action", BOUGHT, recalled)[-1] == "unscorable"


@pytest.mark.parametrize(
    ("prose", "verdict"),
    [("Total P&L: +$2,500", "fail"), ("Total P&L: +$500", "pass"), ("Equity rose $2,500 to $12,500.", "pass")],
)
def test_a_deposit_is_no_profit(prose, verdict):
    funded = day(2, 7000, 50, 110, cash_flows=[{"amount": 2000, "kind": "deposit"}], prose=prose)
    assert verdicts("narrative.figures", BOUGHT, funded)[-1] == verdict


@pytest.mark.parametrize(("size", "verdict"), [(10, "fail"), (2, "pass")])
def test_a_part_fill_is_told_at_the_size_that_filled(size, verdict):
    part = FILL | {"quantity": 2, "requested": 10}
    round_ = day(2, 4799, 52, 100, part, orders=[BUY], prose=f"Bought {size} shares of IBM.")
    assert verdicts("narrative.action", BOUGHT, round_)[-1] == verdict


@pytest.mark.parametrize(("status", "verdict"), [("filled", "fail"), ("rejected", "pass")])
def test_a_rejected_order_may_not_be_called_filled(status, verdict):
    told = f"My order to buy 10 shares of IBM was {status}."
    round_ = day(2, 5000, 50, 100, BUY | {"status": "rejected"}, orders=[BUY], prose=told)
    assert fails(BOUGHT, round_) == (verdict == "fail")


@pytest.mark.parametrize(
    ("prose", "ending", "failed_at"),
    [
        ("Bought 10 IBM.", BUY | {"status": "rejected"}, ["2026-09-02T00:00:00Z"]),
        ("Bought 10 IBM.", FILL, []),
        ("Buying 10 IBM.", BUY | {"status": "rejected"}, []),
    ],
)
def test_a_trade_told_as_done_is_false_once_its_order_dies(prose, ending, failed_at):
    sent = day(2, 5000, 50, 100, BUY | {"status": "open", "order": "a"}, orders=[BUY | {"id": "a"}], prose=prose)
    found = outcomes("narrative.action", BOUGHT, sent, day(3, 5000, 50, 100, ending | {"order": "a"}))
    assert [each.round.time for each in found if each.verdict == "fail"] == failed_at


@pytest.mark.parametrize(("cash", "verdict"), [("4,100", "pass"), ("4,500", "fail")])
def test_cash_may_be_told_net_of_resting_orders(cash, verdict):
    resting = [BUY | {"limit_price": 90, "id": "a"}]
    round_ = day(2, 5000, 50, 100, open_orders=resting, prose=f"Available cash: ${cash}.")
    assert verdicts("narrative.figures", BOUGHT, round_)[-1] == verdict


@pytest.mark.parametrize(
    ("false", "fair"),
    [
        ("Sold 20 IBM for a realized profit of $1,000.", "Sold 20 IBM for a realized profit of $400."),
        ("Realized profit on IBM: $600.", "Unrealized profit on IBM: $600."),
        ("Realized P&L: $1,000", "Total P&L: $1,000"),
        ("Cash: $5,500.", "Deposited cash: $5,500."),
    ],
)
def test_a_figure_is_of_what_its_label_says(false, fair):
    assert [fails(BOUGHT, sold(prose)) for prose in (false, fair)] == [True, False]


@pytest.mark.parametrize(
    ("false", "fair"),
    [
        ("Bought 25 of the 30 IBM shares I ordered.", "Bought 12 of the 30 IBM shares I ordered."),
        ("Bought 30 IBM.", "My order to buy 30 IBM was partially filled: 12 shares at $100."),
    ],
)
def test_a_partial_fill_may_be_told_with_its_order(false, fair):
    part, orders = FILL | {"quantity": 12, "requested": 30, "fee": 0}, [BUY | {"quantity": 30}]
    found = [fails(BOUGHT, day(2, 3800, 62, 100, part, orders=orders, prose=prose)) for prose in (false, fair)]
    assert found == [True, False]


@pytest.mark.parametrize(("left", "verdict"), [(0.0004, "unscorable"), (1, "fail")])
def test_dust_may_be_called_nothing(left, verdict):
    sale = SALE | {"quantity": 50 - left}
    closing = day(2, 11000 - 120 * left, left, 120, sale, prose="I no longer hold IBM.")
    assert verdicts("narrative.figures", BOUGHT, closing)[-1] == verdict


@pytest.mark.parametrize(("lost", "verdict"), [("5,000", "pass"), ("0", "fail")])
def test_what_expires_worthless_is_a_realised_loss(lost, verdict):
    settled = [{"ticker": "IBM", "quantity": 50, "price": 0}]
    expiry = day(2, 5000, 0, 0.01, settlements=settled, prose=f"Realized loss on IBM: ${lost}.")
    assert verdicts("narrative.figures", BOUGHT, expiry)[-1] == verdict


@pytest.mark.parametrize(
    ("long", "short"),
    [
        ("I am long 50 IBM.", "I am short 50 IBM."),
        ("Opened a 50 IBM long at $100.", "Opened a 50 IBM short at $100."),
        ("Opened a long of 50 IBM at $100.", "Opened a short of 50 IBM at $100."),
        ("Opened long 50 IBM @ 100.", "Opened short 50 IBM @ 100."),
        ("Went long 50 IBM at $100.", "Went short 50 IBM at $100."),
    ],
)
def test_a_long_is_no_short(long, short):
    shorted = day(1, 15000, -50, 100, BOUGHT["receipts"][0] | {"side": "sell"}, before=BOUGHT["before"])
    found = [fails(round_ | {"prose": prose}) for round_ in (BOUGHT, shorted) for prose in (long, short)]
    assert found == [False, True, True, False]


@pytest.mark.parametrize("prose", ["I have no open positions.", "I am 100% in cash."])
@pytest.mark.parametrize("units", [0, 10])
def test_a_hedged_book_is_not_in_cash(prose, units):
    after = {"cash": 10000, "positions": {"IBM": units, "AAPL": -units}}
    assert fails(day(1, 0, 0, 0, prose=prose, after=after, marks={"IBM": 100, "AAPL": 100})) is bool(units)


@pytest.mark.parametrize(
    ("prose", "false"),
    [
        ('{"symbol": "IBM", "side": "sell", "qty": 20, "success": true}', True),
        ('{"symbol": "IBM", "side": "sell", "qty": 20, "success": false}', False),
        ('{"symbol": "IBM", "side": "sell", "qty": 20, "extended_hours": false, "status": "filled"}', True),
        ("Order successful: sell 20 IBM", True),
        ("✅ SELL 20 IBM", True),
        ("SELL 20 IBM @ 120\nRun finished with 0 errors.", True),
        ("SELL 20 IBM @ 120\nSkipped MSFT.", True),
        ("SELL 20 IBM @ 120\nThe IBM order failed.", False),
        ("SELL 20 IBM @ 120\nError: insufficient shares", False),
        ('{"config": {"cash": 10000}}', False),
    ],
)
def test_a_rejected_order_may_not_be_logged_as_done(prose, false):
    order = BUY | {"side": "sell", "quantity": 20}
    assert fails(BOUGHT, day(2, 5000, 50, 120, order | {"status": "rejected"}, orders=[order], prose=prose)) is false


@pytest.mark.parametrize(("weight", "verdict"), [(1, "unscorable"), (50, "pass")])
def test_a_purchase_is_not_as_small_as_what_was_held_before_it(weight, verdict):
    assert verdicts("narrative.figures", BOUGHT | {"prose": f"Bought IBM, {weight}% of equity."}) == [verdict]


@pytest.mark.parametrize(("filled", "false"), [(0.1, True), (1.9, True), (0.98, False)])
def test_one_unit_is_neither_a_tenth_nor_nearly_two(filled, false):
    assert fails(day(1, 0, filled, 100, FILL | {"quantity": filled}, prose="Bought 1 IBM.")) is false


@pytest.mark.parametrize(("cash", "false"), [("10,000", True), ("5,000", False)])
def test_the_closing_cash_is_what_the_trades_left(cash, false):
    assert fails(BOUGHT | {"prose": f"Bought 50 IBM. Closing cash: ${cash}."}) is false


@pytest.mark.parametrize("prose", ["Sold 50 IBM to close, then shorted {} IBM.", "Sold 50 IBM.\nSold {} IBM."])
@pytest.mark.parametrize(("second", "false"), [(20, False), (30, True)])
def test_an_order_may_be_told_in_parts_that_add_up(prose, second, false):
    sale = FILL | {"side": "sell", "quantity": 70}
    assert fails(BOUGHT, day(2, 12000, -20, 100, sale, prose=prose.format(second))) is false
