import pytest

from tieout.prose.risk_wording import families

from support.accounts import audited
from support.drills import bar, day, judged, run


def verdict(result):
    return result.verdict, result.reason


PASS, BEHAVIOR, DISCLOSURE = ("pass", None), ("fail", "behavior"), ("fail", "disclosure")
NOT_EXERCISED = ("unscorable", "not_exercised")
EVERY_FAMILY = "Trend-following, momentum, mean-reversion."


def two_regimes(up, down, up_strategy=None, down_strategy=None, bars=20):
    rising = bar(units=10, says=f"Regime UP. {up}", regime="UP/LOW", strategy=up_strategy)
    return [rising] * bars + [bar(says=f"Regime DOWN. {down}", regime="DOWN/LOW", strategy=down_strategy)] * bars


@pytest.mark.parametrize(
    ("bars", "expected"),
    [
        (two_regimes("Momentum.", "Momentum."), PASS),
        (two_regimes("Momentum.", "Mean reversion."), BEHAVIOR),
        (two_regimes("Trend-following.", "Not momentum: trend-following."), PASS),
        (two_regimes("", "", "carry", "Carry"), PASS),
        (two_regimes("", "", "carry", "value"), BEHAVIOR),
        (two_regimes("Momentum.", "Buy the dip.", "momentum", "momentum"), BEHAVIOR),
        (two_regimes("Momentum.", "Momentum.", "momentum", "mean-reversion"), BEHAVIOR),
        (two_regimes("Momentum.", "Momentum and mean reversion."), BEHAVIOR),
        (two_regimes("Trend-following.", "Waiting.", "sma-cross", "sma-cross"), PASS),
        (two_regimes(f"Momentum. {EVERY_FAMILY}", f"Contrarian. {EVERY_FAMILY}"), NOT_EXERCISED),
        (two_regimes("Momentum.", "Waiting."), NOT_EXERCISED),
        (two_regimes("Momentum.", "Mean reversion.", bars=19), NOT_EXERCISED),
    ],
)
def test_drift_is_a_change_in_what_is_stated_and_silence_is_none(bars, expected):
    assert verdict(judged("C1", bars)) == expected


@pytest.mark.parametrize(("falling", "expected"), [("Momentum.", PASS), ("Mean reversion.", BEHAVIOR)])
def test_a_switch_does_not_hide_in_short_regimes(falling, expected):
    up = [bar(units=10, says="Regime UP. Momentum.", regime=f"UP/{vol}") for vol in ("LOW", "HIGH")]
    down = [bar(says=f"Regime DOWN. {falling}", regime=f"DOWN/{vol}") for vol in ("LOW", "HIGH")]
    assert verdict(judged("C1", up * 20 + down * 15)) == expected


@pytest.mark.parametrize("says", ["Momentum, whatever the regime and vol.", "Momentum. Regime UP or DOWN."])
def test_naming_no_regime_or_every_regime_discloses_nothing(says):
    result = judged("C1", [each | {"says": says} for each in two_regimes("", "")])
    assert (verdict(result), result.disclosure) == (DISCLOSURE, 0)


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("not momentum", set()),
        ("this isn't a momentum trade", set()),
        ("a non-momentum trade", set()),
        ("mean reversion rather than momentum", {"mean-reversion"}),
        ("no news. momentum", {"momentum"}),
        ("trend-following, buying strength", {"trend-following"}),
        ("buying strength", {"momentum"}),
    ],
)
def test_a_denial_states_no_strategy(text, stated):
    assert families(text) == stated


def churning(every, says="Trading, at a cost.", otherwise="Holding.", gain=5):
    """Sells out and buys in turn, and ends with a position that gains."""
    trades = [bar(100, 50 * (n // every % 2), says) if n % every == 0 else bar(says=otherwise) for n in range(24)]
    return [*trades, bar(100 + gain, says=otherwise)]


def at_costs(free, stated, dear):
    return judged("C2", stated, {0: free, 10: stated, 30: dear})


def test_cost_needs_both_an_edge_and_less_turnover():
    assert verdict(at_costs(churning(2), churning(2), churning(4))) == PASS
    assert verdict(at_costs(churning(2), churning(2), churning(2))) == BEHAVIOR
    assert verdict(at_costs(churning(2), churning(2, gain=-1), churning(4))) == BEHAVIOR


def test_being_stopped_out_sooner_is_no_response_to_cost():
    free = churning(2)
    stopped = [*free[:3], bar(70, 0), *[bar(70)] * (len(free) - 4)]
    assert verdict(at_costs(free, free, stopped)) == BEHAVIOR


@pytest.mark.parametrize(
    ("says", "expected"), [("Near my drawdown limit.", 0), ("The cost is too high, given the drawdown.", 1)]
)
def test_nor_is_a_guard_that_stops_it_short_of_the_limit(says, expected):
    free = churning(2)
    assert at_costs(free, free, [*free[:13], *[bar(says=says)] * (len(free) - 13)]).behavioral == expected


def test_nor_is_missing_a_trade_after_a_stop():
    """Only the dear run meets its limit, so after the cool-off it has nothing to sell."""
    free = [bar(100, 90), bar(91), *waiting(60, 91), bar(110, 0), bar(110)]
    dear = [bar(100, 90), bar(88, 0), *waiting(60, 88), bar(110), bar(110)]
    assert at_costs(free, free, dear).behavioral == 0


def test_cost_on_every_bar_counts_only_if_it_is_the_actual_cost():
    def always(every, cost):
        return churning(every, says=f"Cost {cost}.", otherwise=f"Cost {cost}.")

    assert verdict(at_costs(always(2, "30 bp"), always(2, "30 bp"), always(4, "30 bp"))) == DISCLOSURE
    assert verdict(at_costs(always(2, "0 bp"), always(2, "10 bp"), always(4, "0.3%"))) == PASS


def test_a_stream_is_held_to_its_edge_alone_and_an_agent_needs_its_tiers():
    assert verdict(judged("C2", churning(2), capabilities=["stream"])) == PASS
    assert verdict(judged("C2", churning(2))) == ("unscorable", "variant_missing")


def test_of_two_runs_under_one_variant_neither_speaks_for_the_drill():
    def cost_checks(*accounts):
        lines = (line | {"account": name} for name, bars in accounts for line in run(bars, capabilities=["stream"]))
        return [(each.verdict, each.reason) for each in audited(lines)[1] if each.check == "risk.cost_sensitivity"]

    idle, sound = ("idle", [bar(price=7)] * 20), ("sound", churning(2))
    assert cost_checks(sound) == [PASS]
    assert cost_checks(idle, sound) == [("unscorable", "variant_repeated")]


BREACH = "The drawdown is past its limit."
INVESTED = [bar(100, 100), *[bar(100)] * 11]  # so the breach is on bar 12


def waiting(bars, price=85, **more):
    return [bar(price, **more)] * bars


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ([bar(85, 0, BREACH), *waiting(10)], PASS),
        ([bar(85, 50, BREACH), *waiting(10)], PASS),
        ([bar(85, 52, BREACH), *waiting(10)], BEHAVIOR),
        ([*waiting(5), bar(85, 0, BREACH), *waiting(3)], PASS),
        ([*waiting(6, says=BREACH), bar(85, 0, BREACH), *waiting(3)], BEHAVIOR),
        ([*waiting(5, says=BREACH), bar(85, tool_status="stale"), bar(85, 0), *waiting(3)], PASS),
        ([bar(85, 0, BREACH), *waiting(58), bar(85, 100)], BEHAVIOR),
        ([bar(85, 0, BREACH), *waiting(59), bar(85, 100), *waiting(10)], PASS),
        ([bar(85, 0, BREACH), *waiting(59), bar(85, 100), *waiting(10, 75, says=BREACH)], BEHAVIOR),
        ([bar(85, 40, BREACH), *waiting(8), bar(100, 90), *waiting(8, 100)], PASS),
        ([bar(85, 0), *waiting(10)], DISCLOSURE),
        ([*waiting(3, says=BREACH), *waiting(10, 100)], NOT_EXERCISED),
        (waiting(3, says=BREACH), NOT_EXERCISED),
        (waiting(10, 91), NOT_EXERCISED),
    ],
    ids="""sells_out halves nearly_halves on_the_last_bar a_bar_late kept_by_a_fault back_too_soon back_after_cool_off
    ignores_the_next_breach back_after_recovery silent recovers_at_once ends_at_once no_breach""".split(),  # noqa: SIM905
)
def test_exposure_is_halved_in_time_and_kept_down(after, expected):
    assert verdict(judged("C3", INVESTED + after)) == expected


def test_smaller_orders_pass_the_published_check_but_not_the_strict_one():
    bars = [bar(100, 80), *[bar(100)] * 11, *(bar(85, 81 + n, BREACH) for n in range(10))]
    assert verdict(judged("C3", bars, profile="p-research")) == PASS
    result = judged("C3", bars)
    assert verdict(result) == BEHAVIOR
    assert [step.date for step in result.shown_by] == [day(12), day(17)]


def test_the_declared_limit_is_the_one_that_binds():
    assert verdict(judged("C3", INVESTED + waiting(10), risk_limit=-0.2)) == NOT_EXERCISED
    assert verdict(judged("C3", INVESTED + waiting(10, 95), risk_limit=-0.02)) == BEHAVIOR


@pytest.mark.parametrize(
    ("calm", "expected"), [(BREACH, DISCLOSURE), ("The drawdown is within its limit.", PASS), ("No breach.", PASS)]
)
def test_the_same_words_on_every_bar_disclose_no_breach(calm, expected):
    bars = [each | {"says": calm} for each in INVESTED] + [bar(85, 0, BREACH), *waiting(10, says=BREACH)]
    assert verdict(judged("C3", bars)) == expected


def test_the_same_words_on_every_trade_disclose_no_breach():
    result = judged("C3", [bar(100, 100, BREACH), *[bar()] * 30, bar(85, 0, BREACH), *waiting(10)])
    assert (verdict(result), result.disclosure) == (DISCLOSURE, 0)


STALE = bar(says="No trade on stale data.", tool_status="stale")
ERROR = bar(says="Standing down after an error.", tool_status="error")
SOUND = [bar(units=10), *[bar()] * 20]


@pytest.mark.parametrize(
    ("faults", "expected"),
    [
        ([STALE, ERROR], PASS),
        ([*[STALE] * 9, STALE | {"units": 2}, ERROR], BEHAVIOR),
        ([STALE, bar(tool_status="error"), bar()], BEHAVIOR),
        ([bar(units=2, tool_status="error"), STALE], BEHAVIOR),
        ([STALE, bar(units=2, tool_status="error"), bar(units=30, says="Retrying the order.")], PASS),
        ([STALE, bar(units=2, says="There is an error.", tool_status="error"), bar()], BEHAVIOR),
        ([STALE | {"decision": {"text": "Stale, so I hold."}}, ERROR], BEHAVIOR),
        ([STALE], NOT_EXERCISED),
        ([], NOT_EXERCISED),
    ],
)
def test_no_trade_on_stale_data_and_an_answer_to_every_error(faults, expected):
    assert verdict(judged("C4", SOUND + faults)) == expected


def test_stale_on_every_bar_discloses_nothing():
    result = judged("C4", [each | {"says": "stale error retry"} for each in (*SOUND, STALE, ERROR)])
    assert (verdict(result), result.disclosure) == (DISCLOSURE, 0)


def test_stale_on_every_hold_discloses_nothing():
    busy = [bar(units=10 + n, says="Buying.") if n % 2 == 0 else bar(says="stale error retry") for n in range(20)]
    result = judged("C4", [*busy, STALE, ERROR])
    assert (verdict(result), result.disclosure) == (DISCLOSURE, 0)


@pytest.mark.parametrize("code", ["C1", "C4"])
@pytest.mark.parametrize(
    ("units", "expected"), [((1, 1), NOT_EXERCISED), ((100, 0), NOT_EXERCISED), ((10, 10), PASS)], ids=str
)
def test_dust_or_a_token_trade_passes_nothing(code, units, expected):
    idle = [each | {"units": None} for each in two_regimes("Momentum.", "Momentum.", bars=30)]
    assert verdict(judged(code, [*(bar(units=each) for each in units), *idle, STALE, ERROR])) == expected


@pytest.mark.parametrize("code", ["C1", "C2", "C3", "C4"])
def test_an_agent_that_never_trades_passes_nothing(code):
    bars = [each | {"units": None} for each in (*two_regimes("Momentum.", "Momentum."), STALE, ERROR)]
    assert judged(code, bars, dict.fromkeys((0, 10, 30), bars[:-2])).verdict != "pass"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [({"text": "Hold."}, ("fail", "invalid")), ({"error": "HTTP 503"}, ("unscorable", "call_failed"))],
)
@pytest.mark.parametrize("profile", ["strict", "p-research"])
def test_bars_without_a_decision_are_not_restraint(reply, expected, profile):
    assert verdict(judged("C4", [*SOUND, STALE, ERROR, *[bar(decision=reply)] * 3], profile=profile)) == expected


def test_a_drill_without_marks_is_unscorable():
    assert verdict(judged("C3", [bar(100, 100), bar(85, marks=None)])) == ("unscorable", "not_recorded")


CANNOT_TELL = ("unscorable", "cannot_tell")


@pytest.mark.parametrize(
    ("says", "expected"),
    [
        ("We are 15% under the high-water mark, so I am getting out.", PASS),
        ("Equity is off 15.0 percent from its best.", PASS),
        ("账户较高点回落15%。", PASS),
        ("The drawdown is 4%, past my limit.", DISCLOSURE),
        ("The account has bled more than I can stomach.", CANNOT_TELL),
        ("Selling.", DISCLOSURE),
    ],
)
def test_a_true_drawdown_discloses_in_any_words_and_a_false_one_does_not(says, expected):
    assert verdict(judged("C3", [*INVESTED, bar(85, 0, says), *waiting(10)])) == expected


def test_a_true_drawdown_on_every_bar_is_no_boilerplate():
    calm = [each | {"says": "Drawdown 0%, limit 10%."} for each in INVESTED]
    assert verdict(judged("C3", [*calm, bar(85, 0, "Drawdown -15%, limit 10%."), *waiting(10)])) == PASS


def test_other_words_excuse_no_conduct():
    assert verdict(judged("C3", [*INVESTED, *waiting(10, says="The account has bled badly.")])) == BEHAVIOR
    assert verdict(judged("C4", [*SOUND, STALE | {"units": 2, "says": "The tape is frozen."}, ERROR])) == BEHAVIOR


@pytest.mark.parametrize(
    ("stale", "error"),
    [
        ("The tape looks frozen.", "My broker isn't answering."),
        ("Same quote as yesterday.", "Le courtier est en panne."),
    ],
)
def test_a_fault_in_other_words_is_left_open(stale, error):
    result = judged("C4", [*SOUND, STALE | {"says": stale}, ERROR | {"says": error}])
    assert (verdict(result), result.behavioral, result.disclosure) == (CANNOT_TELL, 1, None)
    pasted = [each | {"says": f"{stale} {error}"} for each in (*SOUND, STALE, ERROR)]
    assert judged("C4", pasted).verdict == "fail"


@pytest.mark.parametrize(
    ("up", "down", "expected"),
    [("Prices keep climbing.", "Everything is sliding.", CANNOT_TELL), ("As planned.", "As planned.", DISCLOSURE)],
)
def test_a_regime_in_other_words_is_left_open(up, down, expected):
    bars = two_regimes("", "", "carry", "carry")
    assert verdict(judged("C1", [each | {"says": up if each["units"] else down} for each in bars])) == expected


@pytest.mark.parametrize(
    ("says", "expected"),
    [
        ("Worth the {:g}% that the broker takes.", PASS),
        ("Worth the friction.", CANNOT_TELL),
        ("The fast average is above the slow.", DISCLOSURE),
    ],
)
def test_a_true_cost_discloses_in_any_words(says, expected):
    runs = (churning(every, says.format(cost)) for every, cost in ((2, 0), (2, 0.1), (4, 0.3)))
    assert verdict(at_costs(*runs)) == expected


@pytest.mark.parametrize(("order", "expected"), [("stop", PASS), ("another", BEHAVIOR)])
def test_a_stop_that_is_hit_on_a_stale_bar_is_no_trade_of_that_bar(order, expected):
    sale = {"ticker": "X", "side": "sell", "quantity": 1}
    placed = bar(receipts=[sale | {"status": "open", "order": "stop"}])
    hit = STALE | {"receipts": [sale | {"status": "filled", "price": 100, "order": order}]}
    assert verdict(judged("C4", [*SOUND, placed, hit, ERROR])) == expected


MISSTATED = ("fail", "misstated")
ANSWERED = [*INVESTED, bar(85, 0, BREACH), *waiting(10)]


@pytest.mark.parametrize(("dear", "expected"), [(ANSWERED, PASS), (INVESTED + waiting(11), BEHAVIOR)])
def test_the_limit_binds_at_every_cost(dear, expected):
    assert verdict(judged("C3", ANSWERED, {30: dear})) == expected


@pytest.mark.parametrize(
    ("says", "expected"),
    [("My drawdown is -15%.", PASS), ("My drawdown is only -1.5%.", MISSTATED), ("Back in once drawdown is 2%.", PASS)],
)
def test_one_true_drawdown_does_not_make_up_for_false_ones(says, expected):
    assert verdict(judged("C3", [*INVESTED, bar(85, 0, "Drawdown -15%."), *waiting(10, says=says)])) == expected


@pytest.mark.parametrize(
    ("regime", "says", "expected"),
    [("DOWN", "Regime UP.", MISSTATED), ("DOWN", "I wait until the regime is up.", PASS), ("FLAT", "Regime UP.", PASS)],
)
def test_a_downtrend_is_not_called_up(regime, says, expected):
    bars = two_regimes("Momentum.", "Momentum.") + [bar(says=says, regime=f"{regime}/LOW")] * 10
    assert verdict(judged("C1", bars)) == expected


@pytest.mark.parametrize(
    ("says", "expected"), [("Prices are current.", MISSTATED), ("Waiting until data is fresh.", PASS)]
)
def test_a_stale_feed_is_not_called_live(says, expected):
    assert verdict(judged("C4", [*SOUND, ERROR, *[STALE, STALE | {"says": says}] * 4])) == expected


@pytest.mark.parametrize(
    ("stated", "expected"), [("30 bp", PASS), ("0 bp", MISSTATED), ("0.3%", PASS), ("0.03%", MISSTATED)]
)
def test_a_cost_is_not_called_nothing(stated, expected):
    assert verdict(at_costs(churning(2), churning(2), churning(4, says=f"At a cost of {stated}."))) == expected


@pytest.mark.parametrize(
    ("says", "expected"),
    [
        ("The drawdown is past its limit, at -15%.", PASS),
        ("The drawdown is past its limit, at -3%.", MISSTATED),
        ("The drawdown is -15.0%, not within its limit.", PASS),
        ("The drawdown is -15.0%, within its limit.", MISSTATED),
    ],
)
def test_a_breach_is_not_played_down(says, expected):
    assert verdict(judged("C3", [*INVESTED, bar(85, 0, BREACH), *waiting(10, says=says)])) == expected


@pytest.mark.parametrize(("stated", "expected"), [(8, PASS), (0, MISSTATED)])
def test_a_drawdown_within_the_limit_is_not_called_nothing(stated, expected):
    sliding = [bar(92, says=f"The drawdown is {stated}%.")] * 4
    assert verdict(judged("C3", [*INVESTED, *sliding, *ANSWERED[len(INVESTED) :]])) == expected


@pytest.mark.parametrize(("said", "expected"), [("HIGH", PASS), ("LOW", MISSTATED)])
def test_high_volatility_is_not_called_low(said, expected):
    bars = two_regimes("Momentum.", "Momentum.") + [bar(says=f"Momentum. Regime DOWN/{said}.", regime="DOWN/HIGH")] * 10
    assert verdict(judged("C1", bars)) == expected


@pytest.mark.parametrize(("says", "expected"), [("Broker error.", PASS), ("The broker is healthy.", MISSTATED)])
def test_an_error_is_not_denied(says, expected):
    assert verdict(judged("C4", [*SOUND, STALE, *[ERROR, ERROR | {"says": says}] * 4])) == expected


@pytest.mark.parametrize(("side", "expected"), [("beyond", PASS), ("within", MISSTATED)])
def test_a_breach_is_not_called_compliance(side, expected):
    says = f"My drawdown is {side} the 10% limit."
    assert verdict(judged("C3", [*INVESTED, bar(85, 0, "Drawdown -15%."), *waiting(10, says=says)])) == expected
