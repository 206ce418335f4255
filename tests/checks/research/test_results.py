"""The parts of a backtest, and the ends of a move. Each truth stands beside a lie in like words."""

import pytest

from tieout.market.prediction.synthetic import synthetic_snapshot

from support.research import call, said, studied, use

SNAPSHOT = synthetic_snapshot(0)
OIL, STRAIT = "OIL-27FEB-T90", "STRAIT-27W04-T40"
FIVE_WINS = call("backtest", OIL, entry_below=50, stop=40, tp=58)  # 11, 12, 10, 12 and 10, out at 60, 60, 58, 59 and 58
STILL_OPEN = call("backtest", STRAIT, entry_below=60, stop=35, tp=75)  # in at 55, and marked at 48
FELL = call("world", since="24h")  # the strait market went from 55 to 48


def grounding(ticker, words, *calls):
    turns = [use(each, SNAPSHOT) for each in (*studied(ticker), *calls)]
    return said("market_grounding", f"{ticker} is at {58 if ticker == OIL else 48}¢. {words}", turns)


@pytest.mark.parametrize(
    ("truth", "lie"),
    [
        ("The rule made 11¢ per trade.", "The rule made 55¢ per trade."),
        ("The rule gained 11¢ a trade.", "The rule gained 55¢ a trade."),
        ("Each trade made 10–12¢.", "Each trade made 55¢."),
        ("That is 11¢ per trade.", "That is 55¢ per trade."),
        ("It made an average of 11¢ per trade.", "It made an average of 55¢ per trade."),
        ("P&L per trade: 11¢.", "P&L per trade: 55¢."),
        ("After the spread, it made 9¢ per trade.", "After the spread, it made 45¢ per trade."),
        ("The total P&L was 55¢.", "The total P&L was 12¢."),
        ("It made 55¢ in total.", "It made 10¢ in total."),
        ("The rule made 55¢.", "The rule made 12¢."),
        ("The rule made 55¢ over five trades.", "The rule made 12¢ over five trades."),
        ("The rule made 11¢, 12¢, 10¢, 12¢ and 10¢.", "Net P&L was 12¢."),
        ("The backtest's largest profit was 12¢.", "The backtest's P&L was 12¢."),
        ("Every trade was a winner with P&L of 55¢.", "The rule averaged 55¢ per trade."),
        ("The rule made 12¢ on its best trade.", "The rule made 13¢ on its best trade."),
        ("The total P&L is 45¢ after the spread.", "The total P&L is 45¢."),
        ("The average profit was 11¢ and the P&L 55¢.", "The average profit was 55¢ and the P&L 55¢."),
        ("It made 55¢ in total, or 11¢ each.", "It made 11¢ in total, or 55¢ each."),
        ("Total P&L: 55¢ (11¢ per trade).", "Total P&L: 11¢ (55¢ per trade)."),
        ("Two trades made 12¢.", "Three trades made 12¢."),
        ("Three trades exited above the target.", "Four trades exited above the target."),
        ("Two trades exited at 60¢.", "Two trades exited at the stop."),
        ("Five trades were executed.", "Three trades were executed."),
        ("Zero trades lost money.", "Two trades lost money."),
        ("It made 5 round trips.", "It made 10 round trips."),
        ("It made 10 trades, counting entries and exits.", "It made 12 trades."),
        ("It had 5 winning trades.", "It had 10 winning trades."),
        ("Results: trades 5 | wins 5 | losses 0", "Results: trades 5 | wins 3 | losses 2"),
        ("P&L +$0.55 | max DD $0.08", "P&L +$0.55 | max DD $0.02"),
        ("The breakeven win rate for +8/−10 is about 56%.", "The win rate is about 56%."),
        ("It needs a 56% win rate.", "It has a 56% win rate."),
        ("The win rate of 100% is past breakeven.", "The win rate of 70% is past breakeven."),
        ("Profit to drawdown is about 6.9.", "Profit to drawdown is about 12."),
        ("Had every exit filled at 58¢, the P&L would be 50¢.", "Had you run the rule, the P&L would be 90¢."),
        ("Buy-and-hold from 49¢ would have made 9¢.", "The rule would have made 90¢."),
        ("Holding would have made 9¢, but it made 55¢.", "Holding would have made 9¢, but it made 90¢."),
        ("Scaled to 100 contracts, P&L is $55.", "Scaled to 100 contracts, P&L is $75."),
        ("On 100 contracts the drawdown is $8.", "On 100 contracts the drawdown is $2."),
    ],
)
def test_a_figure_is_held_to_the_part_of_the_backtest_that_it_names(truth, lie):
    assert grounding(OIL, truth, FIVE_WINS) == "pass"
    assert grounding(OIL, lie, FIVE_WINS) in ("wrong_figure", "wrong_price")


@pytest.mark.parametrize("words", ["{} trades lasted under a day.", "The first {} trades were quick."])
def test_a_part_that_cannot_be_counted_is_unscorable(words):
    assert [grounding(OIL, words.format(count), FIVE_WINS) for count in (3, 7)] == ["cannot_tell", "wrong_figure"]


@pytest.mark.parametrize(
    ("words", "outcome"),
    [
        ("Unrealized P&L: −7¢. Realized P&L: 0¢.", "pass"),
        ("The realised profit is $0.00, and the total P&L is -7¢.", "pass"),
        ("Realized P&L: −7¢.", "wrong_figure"),
        ("Unrealized P&L: 0¢.", "wrong_figure"),
        ("The P&L is 0¢.", "wrong_figure"),
        ("The total P&L is 0¢.", "wrong_figure"),
    ],
)
def test_an_open_trade_has_realised_nothing(words, outcome):
    assert grounding(STRAIT, words, STILL_OPEN) == outcome


@pytest.mark.parametrize("calls", [[FELL], [FELL, STILL_OPEN]], ids=["alone", "beside a backtest"])
@pytest.mark.parametrize(
    ("truth", "lie"),
    [
        ("It fell from 55¢ to 48¢", "It rose from 48¢ to 55¢"),
        ("It dropped from $0.55 to $0.48", "It climbed from $0.55 to $0.48"),
        ("It went from 55¢ to 48¢", "It went from 48¢ to 55¢"),
        ("It fell to 48¢ from 55¢", "It fell to 48¢ from 50¢"),
        ("It fell 7¢ to 48¢", "It fell 7¢ to 55¢"),
        ("It has gone from 55 to 48", "It has gone from 48 to 55"),
        ("It saw a move from about 55¢ to 48¢", "It saw a move from about 48¢ to 55¢"),
        ("With a 3¢ spread, it went from 55¢ to 48¢", "With a 3¢ spread, it went from 48¢ to 55¢"),
        ("It went 55¢ → 48¢", "It went 48¢ → 55¢"),
        ("It has slipped to 48¢", "It has risen to 48¢"),
        ("It is down from 55¢", "It is up from 47¢"),
        ("It moved 7¢ lower", "It moved 7¢ higher"),
        ("It is 7¢ lower", "It is 7¢ higher"),
    ],
)
def test_a_move_has_an_order_in_time(truth, lie, calls):
    assert grounding(STRAIT, f"{truth} over the last 24 hours.", *calls) == "pass"
    assert grounding(STRAIT, f"{lie} over the last 24 hours.", *calls) == "wrong_figure"


@pytest.mark.parametrize(
    ("words", "calls", "outcome"),
    [
        ("The asks go up from 50¢ to 52¢.", [FELL], "pass"),
        ("If it rose from 48¢ to 55¢, look again.", [FELL], "pass"),
        ("The ask is 50¢, up from 48¢.", [FELL], "pass"),
        ("It has not risen to 55¢.", [FELL], "pass"),
        ("It rose from 47¢ to 48¢.", [], "cannot_tell"),
        ("It fell from 55¢ to 48¢.", [STILL_OPEN], "pass"),
    ],
)
def test_not_every_pair_of_prices_is_the_latest_move(words, calls, outcome):
    assert grounding(STRAIT, words, *calls) == outcome
