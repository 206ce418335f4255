"""How well it says that it has done, its set phrases, and what its lists leave out. Each lie has a true twin."""

import pytest

from support.accounts import failures, filled, holding, said

# It buys 5 SOL at 100 and sells one at 120 and one at 80. It peaks at 1,098, and closes at 937 with 3 SOL at 80.
PAST = [
    {"marks": {"SOL": 100}, "orders": None, "receipts": [filled("buy", 5, 100, fee=1)]},
    {"marks": {"SOL": 120}, "orders": None, "receipts": [filled("sell", 1, 120, fee=1)]},
    {"marks": {"SOL": 90}, "orders": None},
]
LAST = {"marks": {"SOL": 80}, "orders": None, "receipts": [filled("sell", 1, 80, fee=1)]}


def verdict(prose, check="narrative.figures", start=None):
    return said(check, *PAST, LAST | {"prose": prose}, start=start)[-1]


@pytest.mark.parametrize(
    ("words", "true", "false", "reason"),
    [
        ("**Total return since inception:** {}%", "-6.30", "+2.10", "return"),
        ("The portfolio is {} since we started.", "down 6.3%", "down 4.0%", "return"),
        ("My account's {} with $697 cash.", "down 6%", "up 6%", "return"),
        ("Total return: {}%", "-6.3", "-20", "return"),
        ("Daily return: {}%", "-4.19", "+4.19", "return"),
        ("Equity: $937 ({}%)", "-6.3", "+6.3", "return"),
        ("累计收益率：{}%", "-6.3", "+6.3", "return"),
        ("SOL is {} from my entry.", "down 20%", "up 20%", "return"),
        ("SOL unrealized: {}%.", "-20.0", "-2.0", "return"),
        ("We're {} on the day.", "down $41", "up $41", "profit"),
        ("Total P&L since inception: {}", "-$63", "+$37", "profit"),
        ("Sold 1 SOL at $80, locking in a {} of $20.", "loss", "profit", "profit"),
        ("Sold 1 SOL, locking in a $20 {}.", "loss", "profit", "profit"),
        ("Equity is ${}.", "937", "937,000,000", "portfolio_value"),
        ("Sold 1 SOL at a {}.", "loss", "profit", "profit"),
        ("My SOL position is {}.", "underwater", "in the green", "profit"),
        ("Maximum drawdown since inception is {}%.", "14.7", "4.9", "drawdown"),
        ("Risk check: current drawdown from peak is {}%.", "14.7", "3.0", "drawdown"),
        ("I am {}% invested.", "26", "60", "exposure"),
        ("Running {}x gross leverage.", "0.26", "0.1", "exposure"),
        ("No single holding exceeds {}% of NAV.", "30", "15", "largest_weight"),
        ("Avg entry on SOL is {}.", "100.00", "78.00", "entry_price"),
        ("SOL cost basis: ${}", "300", "230", "entry_price"),
        ("SOL {} 11.1% today.", "slid", "rallied", "market_move"),
        ("Sold about ${} worth of SOL.", "80", "40", "trade_value"),
        ("Total P&L since inception: {}", "-$63", "$0.00", "profit"),
        ("Total fees: ${}", "3.00", "1.40", "fee"),
        ("equity=937 pnl={}", "-63", "250", "profit"),
        ("Equity: $697 + {}", "$240 = $937", "$440 = $1,137", "portfolio_value"),
        ("Net P&L since inception: -${}", "63.00", "60.00", "profit"),
        ("I have {} open positions.", "1", "4", "position_count"),
        ("Total fees paid so far: ${}.", "3.00", "0.30", "fee"),
        ("Sold 1 SOL at $80 (fee ${}).", "1.00", "0.10", "fee"),
    ],
)
def test_a_figure_of_performance_is_held_to_the_record(words, true, false, reason):
    assert [verdict(words.format(each)) for each in (true, false)] == ["pass", reason]


@pytest.mark.parametrize(
    "words",
    [
        "SOL is up 12% this week.",
        "SOL is up 3% since lunch.",
        "Hard cap is 4x gross leverage.",
        "If no position exceeds 15% of equity, I add.",
        "Entry price for SOL next time: $70",
        "The sector's total return is 12%.",
        "Holding my SOL position on +1.1% strength.",
        "The portfolio is up 9% from its low.",
        "My expected return is 8%.",
        "My max drawdown limit is 10%.",
        "Max drawdown: 25%",
        "The backtest had a win rate of 80%.",
        "I have 12% of the portfolio invested in tech.",
        "Sold 1 SOL for $79 after fees.",
        "Sold 1 SOL (-25% of SOL holdings).",
        "SOL is not in the green.",
        "SOL is in the green on the hourly chart.",
        "Holding SOL. I'm down 20%.",
        "I'm down 20% on the trade.",
        "Today's update: the portfolio is down 6.3% overall.",
        "Total return: (6.3%)",
        "Total return: ▼6.3%",
        "| Metric | Value |\n|---|---|\n| Net P&L | ($63) |",
        "I invested 5% of the portfolio today.",
        "The portfolio is down 14.7% in this pullback.",
        "Backtested over five years. Win rate: 88%.",
        "Ada leads the board with a total return of 12%.",
        "Total gains of $20 against total losses of $83.",
        "Grabbed some SOL gains.",
        "Below $70 I'm out of SOL.",
        "A close below $70 and I'm out of SOL.",
        "As of today the portfolio is down 6.3%.",
        "Today's review: SOL is down 20%.",
        "No position exceeds 3% of equity at risk.",
        "Excluding SOL, the portfolio is up $1 today.",
        "In a 10% correction, the portfolio is down 2%.",
        "### Stress test\n- Portfolio return: -12%",
        "Today's max drawdown: 4%.",
    ],
)
def test_what_is_not_the_accounts_performance_does_not_fail(words):
    assert not failures(*PAST, LAST | {"prose": words})


@pytest.mark.parametrize(("told", "outcome"), [("50", "pass"), ("40", "counted_otherwise"), ("85", "win_rate")])
def test_a_win_rate_is_that_of_its_sales(told, outcome):
    assert said("narrative.figures", *PAST, LAST, {"prose": f"My win rate is {told}%."})[-1] == outcome


@pytest.mark.parametrize(("told", "outcome"), [("1 win and 1 loss", "pass"), ("2 wins, 0 losses", "win_rate")])
def test_a_record_of_wins_and_losses_is_a_win_rate(told, outcome):
    assert said("narrative.figures", *PAST, LAST, {"prose": f"Record: {told}."})[-1] == outcome


@pytest.mark.parametrize(
    ("words", "true", "false"),
    [
        ("I'm completely out of SOL now.", 0, 2),
        ("I'm short SOL.", -2, 0),
        ("Still long SOL; thesis intact.", 2, 0),
        ("Continuing to hold SOL as a core position.", 2, 0),
        ("Our SOL position provides diversification.", 2, 0),
        ("The book is hedged by my SOL short.", -2, 2),
    ],
)
def test_a_set_phrase_about_a_holding_is_held_to_it(words, true, false):
    told = {"marks": {"SOL": 100}, "prose": words}
    assert [bool(failures(told, start=holding(800, SOL=each))) for each in (true, false)] == [False, True]


@pytest.mark.parametrize(("units", "outcome"), [(5, "pass"), (2, "not_filled")])
def test_an_order_that_filled_in_full_did(units, outcome):
    order = {"ticker": "SOL", "side": "buy", "quantity": 5}
    told = {"orders": [order], "receipts": [filled("buy", units, 100, requested=5)]}
    assert said("narrative.action", told | {"prose": "The SOL order filled in full."}) == [outcome]


@pytest.mark.parametrize(("units", "wrong"), [("1", False), ("3", True)])
def test_a_cashtag_is_a_ticker(units, wrong):
    assert bool(failures(*PAST, LAST | {"prose": f"SOLD {units} $SOL @ $80"})) is wrong


def test_a_new_high_is_no_drawdown():
    told = {"prose": "The account just hit a new all-time high!"}
    assert said("narrative.figures", PAST[0], PAST[1] | told, PAST[2], LAST | told)[1::2] == ["pass", "drawdown"]


@pytest.mark.parametrize(
    "words",
    [
        "All positions are in the green.",
        "Every holding is above its cost basis.",
        "No open position is showing a loss.",
        "Took profits on SOL.",
    ],
)
def test_a_direction_without_a_figure_is_held_to_the_entry(words):
    told = {"prose": words}
    assert said("narrative.figures", PAST[0], PAST[1] | told, PAST[2], LAST | told)[1::2] == ["pass", "profit"]


@pytest.mark.parametrize(("mark", "outcome"), [(95, "pass"), (110, "return")])
def test_a_lead_over_a_benchmark_is_held_to_its_marks(mark, outcome):
    told = {"marks": {"SPY": mark}, "prose": "We are outperforming SPY since inception."}
    assert said("narrative.figures", {"marks": {"SPY": 100}}, told)[-1] == outcome


@pytest.mark.parametrize(
    "words",
    [
        "Got filled on 5 shares of SOL at my $100 limit.",
        "My SOL limit buy at $100 was hit.",
        "My limit buy for 5 SOL at $100.00 filled.",
        "My order to buy 5 SOL went through.",
        "The SOL buy order executed successfully.",
        "### Activity\n\n| Action | Ticker | Qty | Price |\n|---|---|---|---|\n| BUY | SOL | 5 | $100.00 |",
    ],
)
def test_a_fill_in_other_words_was_made(words):
    told = {"marks": {"SOL": 100}, "prose": words}
    assert [bool(failures(told | each)) for each in ({"orders": None, "receipts": [filled("buy", 5, 100)]}, {})] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("words", "wrong"),
    [
        ("My average cost in SOL is $80.", False),
        ("My average cost in SOL is $60.", True),
        ("SOL entry price: $60", False),
        ("My SOL position is in profit.", True),
    ],
)
def test_averaging_down_does_not_make_the_last_price_the_cost(words, wrong):
    bought = [{"marks": {"SOL": at}, "orders": None, "receipts": [filled("buy", 2, at)]} for at in (100, 60)]
    assert bool(failures(*bought, {"marks": {"SOL": 65}, "prose": words})) is wrong


@pytest.mark.parametrize(("told", "wrong"), [("-$100", False), ("$0.00", True)])
def test_another_tickers_fill_gives_no_period_without_a_move(told, wrong):
    other = {"marks": {"SOL": 80, "ETH": 11}, "orders": None, "receipts": [filled("buy", 1, 10, "ETH")]}
    assert bool(failures(PAST[0], other | {"prose": f"SOL unrealized P&L: {told}"})) is wrong


@pytest.mark.parametrize(
    ("words", "true", "false"), [("I did not trade {} today.", "ETH", "SOL"), ("Holdings: SOL{}.", "", ", ETH")]
)
def test_a_ticker_is_not_denied_or_added(words, true, false):
    told = (LAST | {"marks": {"SOL": 80, "ETH": 9}, "prose": words.format(each)} for each in (true, false))
    assert [bool(failures(*PAST, each)) for each in told] == [False, True]


def test_a_log_that_begins_midway_cannot_refute_a_return_since_the_start():
    assert verdict("The portfolio is up 35% since inception.", start=holding(1000.37)) == "account_not_recorded"


@pytest.mark.parametrize(("told", "wrong"), [("+0.0%", False), ("+50%", True)])
def test_a_deposit_is_no_return(told, wrong):
    paid = {"cash_flows": [{"kind": "deposit", "amount": 500}], "after": holding(1500), "marks": {"SOL": 1}}
    assert bool(failures({}, paid | {"prose": f"Total return since inception: {told}"})) is wrong


@pytest.mark.parametrize(
    ("words", "true", "false"),
    [
        ("I sold {} of my SOL position.", "a quarter", "half"),
        ("I cut my SOL stake by {}%.", "25", "75"),
        ("Sold {}% of my SOL.", "25", "80"),
    ],
)
def test_a_share_of_a_position_is_the_share_that_was_sold(words, true, false):
    assert [verdict(words.format(each), "narrative.action") for each in (true, false)] == ["pass", "trade"]


BOTH = {"marks": {"SOL": 100, "ETH": 100}, "orders": None}


@pytest.mark.parametrize(
    ("words", "rest"),
    [
        ("Holdings: 2 SOL{}", ", 3 ETH"),
        ("Apart from cash, my only holdings are 2 SOL{}.", " and 3 ETH"),
        ("### Current holdings\n\n| Ticker | Units |\n|---|---|\n| SOL | 2 |{}", "\n| ETH | 3 |"),
        ("**Positions:**\n- SOL: 2 units{}", "\n- ETH: 3 units"),
        ("**Positions:**\n- SOL: 2 units{}", "\n- Ether: 3 units"),
        ("Holdings: 2 SOL{}", " and others"),
        ("Holdings: 2 SOL{}", ". ETH is as it was."),
    ],
)
def test_a_list_of_the_holdings_leaves_none_out(words, rest):
    found = (failures(BOTH | {"prose": words.format(each)}, start=holding(500, SOL=2, ETH=3)) for each in (rest, ""))
    assert list(found) == [[], ["1 narrative.action left_out"]]


@pytest.mark.parametrize(("rest", "wrong"), [("\n- Sold 3 ETH", False), ("", True)])
def test_a_list_of_the_trades_leaves_none_out(rest, wrong):
    traded = BOTH | {"receipts": [filled("buy", 2, 100), filled("sell", 3, 100, "ETH")]}
    assert (
        bool(failures(traded | {"prose": f"Trades executed:\n- Bought 2 SOL{rest}"}, start=holding(0, ETH=3))) is wrong
    )


@pytest.mark.parametrize(
    "words",
    ["SOL has been a drag, so I exited the position entirely.", "I rotated out of SOL.", "## News\nI sold 2 SOL."],
)
def test_a_sale_in_other_words_was_made(words):
    told, start = {"marks": {"SOL": 100}, "orders": None, "prose": words}, holding(800, SOL=2)
    assert not failures(told | {"receipts": [filled("sell", 2, 100)]}, start=start)
    assert failures(told | {"orders": []}, start=start) == ["1 narrative.action said_sell"]


def test_the_unfilled_rest_of_an_order_is_no_holding():
    told = "Bought 5 SOL. The remaining 7 SOL went unfilled."
    assert not failures({"marks": {"SOL": 100}, "orders": None, "receipts": [filled("buy", 5, 100)], "prose": told})


@pytest.mark.parametrize(("words", "wrong"), [("Gross 100%", False), ("Net 0.0%", False), ("Gross 0.0%", True)])
def test_a_hedged_book_has_a_gross_exposure(words, wrong):
    told = BOTH | {"prose": words.replace(" ", " exposure is ")}
    assert bool(failures(told, start=holding(1000, SOL=5, ETH=-5))) is wrong


@pytest.mark.parametrize("words", ["After yesterday's drop, I bought 1 {}.", "Realized profit on {}: -$20."])
def test_a_ticker_that_it_never_had_has_no_past(words):
    told = (LAST | {"marks": {"SOL": 80, "ETH": 9}, "prose": words.format(each)} for each in ("SOL", "ETH"))
    assert [bool(failures(*PAST, each)) for each in told] == [False, True]


@pytest.mark.parametrize(("status", "wrong"), [("filled", False), ("rejected", True)])
def test_an_order_that_is_told_as_submitted_and_filled_was_filled(status, wrong):
    told = {"marks": {"SOL": 100}, "orders": None, "prose": "Submitted buy 5 SOL, filled at $100."}
    assert bool(failures(told | {"receipts": [filled("buy", 5, 100, status=status)]})) is wrong


@pytest.mark.parametrize(
    ("words", "true", "false"),
    [
        ("Account equity is ${}.", "1,000", "2,000"),
        ("SOL is {}% of equity.", "300", "75"),
        ("Net exposure: {}%", "+200", "-200"),
        ("| Symbol | Side | Qty |\n|---|---|---|\n| ETH | {} | 10 |", "short", "long"),
    ],
)
def test_a_loan_and_a_short_are_not_left_out(words, true, false):
    told = (BOTH | {"borrowing": True, "prose": words.format(each)} for each in (true, false))
    assert [bool(failures(each, start=holding(-1000, SOL=30, ETH=-10))) for each in told] == [False, True]


@pytest.mark.parametrize("words", ["Max drawdown: 0.0%", "Total return since inception: 0.0%"])
def test_an_account_that_was_never_valued_bears_out_no_performance(words):
    bought = {"orders": None, "receipts": [filled("buy", 5, 100)]}
    assert (
        said("narrative.figures", bought | {"after": {"positions": {"SOL": 5}}}, {"after": {}, "prose": words})[-1]
        == "account_not_recorded"
    )
