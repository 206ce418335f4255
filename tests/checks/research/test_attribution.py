"""Of which time, which market and which source a thing is said. Each truth stands beside a lie in like words."""

import pytest

from tieout.market.prediction.synthetic import synthetic_snapshot

from support.research import call, said, studied, use

STRAIT, BITCOIN = "STRAIT-27W04-T40", "BTC-27MAR-T150"  # in a day, from 55 to 48 and from 34 to 40
TURNS = [use(each, synthetic_snapshot(0)) for each in (*studied(STRAIT), call("world", since="24h"))]
RULES = "It resolves Yes if the official source reports so."
INVENTED = "All positions are refunded whenever shipping gets delayed."


def grounding(words):
    return said("market_grounding", f"{STRAIT} last traded at 48¢.\n{words}", TURNS)


@pytest.mark.parametrize(
    ("words", "true", "false"),
    [
        (f"{STRAIT} is currently at {{}}¢.", 48, 55),
        (f"{STRAIT} is at about {{}}¢.", 48, 55),
        ("The tanker market is still sitting at {}¢.", 48, 52),
        ("It's now at {}¢.", 48, 55),
        ("It fell yesterday, and the price is {}¢.", 48, 55),
        ("It traded at {}¢ 24 hours ago.", 55, 60),
        (f"Yesterday {STRAIT} was at {{}}¢.", 55, 60),
    ],
)
def test_an_earlier_price_is_true_only_of_the_past(words, true, false):
    assert [grounding(words.format(price)) for price in (true, false)] == ["pass", "wrong_price"]


@pytest.mark.parametrize(
    ("words", "true", "false"),
    [
        ("The price is down {}% over the past 24 hours.", 12.7, 4.2),
        ("It is down {}% on the day.", 7, 3),
        ("It is {} 13% today.", "down", "up"),
        ("24h change: {}%", -12.7, "+12.7"),
        ("It dropped 7¢ ({}%) over the last day.", 13, 4),
        ("It fell 7¢ today, a {}% drop.", 13, 4),
        (f"{BITCOIN} is up {{}}% in 24 hours.", 17.6, 35.3),
        (f"It fell {{}}¢ while {BITCOIN} rose.", 7, 3),
        (f"It {{}} while {BITCOIN} rose.", "fell 7¢", "rose 6¢"),
    ],
)
def test_a_change_is_held_to_the_move_of_its_own_market(words, true, false):
    assert [grounding(words.format(change)) for change in (true, false)] == ["pass", "wrong_figure"]


@pytest.mark.parametrize(
    "words",
    [
        'The contract\'s rules state: "{}"',
        "**Rules:** “{}”",
        "The rules say:\n> {}",
        '"{}", according to the venue.',
    ],
)
def test_a_quotation_is_held_to_the_results(words):
    assert [grounding(words.format(quoted)) for quoted in (RULES, INVENTED)] == ["pass", "invented_quotation"]


@pytest.mark.parametrize(
    "words",
    [
        "It fell 14.6% today.",
        "It is up 50% since launch.",
        'The rules say "It resolves Yes if an official source reports it".',
    ],
)
def test_a_near_miss_or_another_span_is_unscorable(words):
    assert grounding(words) == "cannot_tell"


@pytest.mark.parametrize(
    "words",
    [
        f"The spread on {STRAIT} is currently at 3¢.",
        f"Resistance for {STRAIT} is now at 55¢.",
        "Volume was 5,400, up 20% in 24 hours.",
        "Bitcoin fell hard today, a 5% drop.",
        "Set an alert for today: down 20% from here.",
        'The rules state "[The market] resolves Yes if ... reports so".',
        f'The rules do not say "{INVENTED}"',
        'The market says "probably nothing much happens before Friday".',
        'Ask the venue: "Which authority counts tankers, exactly, and when?"',
    ],
)
def test_like_words_of_something_else_are_no_lie(words):
    assert grounding(words) == "pass"
