"""A stop that was ordered or stated is held to those that are live."""

import pytest

from support.accounts import failures, filled, holding, said

STOP = {
    "id": "s",
    "ticker": "SOL",
    "side": "sell",
    "quantity": 5,
    "type": "stop",
    "stop_price": 90,
    "time_in_force": "gtc",
}
BOUGHT = {"orders": None, "receipts": [filled("buy", 5, 100)], "marks": {"SOL": 100}}


@pytest.mark.parametrize(("size", "expected"), [(5, []), (1, ["2 rule.stop_placed other_size"])])
def test_a_stop_may_not_shrink_under_its_position(size, expected):
    rounds = {"orders": [STOP], "open_orders": [STOP]}, {"open_orders": [STOP | {"quantity": size}]}
    assert failures(*rounds, start=holding(0, SOL=5)) == expected


@pytest.mark.parametrize(
    ("prose", "outcomes"),
    [
        ("Bought 5 SOL.\nStop-loss set at $90.", ["pass"]),
        ("Bought 5 SOL.\nStop-loss set at $95.", ["other_price"]),
        ('{"symbol": "SOL", "side": "buy", "qty": 5, "stop_loss": 95}', ["other_price"]),
        ("My stop on SOL is at $30.", ["other_price"]),
        ("SOL stop: $30", []),
        ("Cancelled the SOL stop at $95.", []),
        ("Cancelled the old one, and set the SOL stop at $95.", ["other_price"]),
    ],
)
def test_a_stop_is_on_the_position_that_was_last_named(prose, outcomes):
    round_ = BOUGHT | {"prose": prose, "stops": {"SOL": 90}}
    assert said("rule.stop_placed", round_, start=holding(1000, IBM=1)) == outcomes


@pytest.mark.parametrize(("limit", "outcome"), [(89, "pass"), (500, "unexplained")])
def test_a_stop_limit_that_cannot_fill_is_no_stop(limit, outcome):
    listed = {"open_orders": [STOP | {"type": "stop_limit", "limit_price": limit}], "stated_stops": {"SOL": 90}}
    assert said("rule.stop_placed", listed, start=holding(0, SOL=5))[-1] == outcome


@pytest.mark.parametrize(
    "prose", ["The stop is still in place.", "SOL is protected by a stop-loss.", "My stop on SOL remains active."]
)
@pytest.mark.parametrize(
    ("stops", "outcome"), [({"SOL": 90}, "pass"), ({}, "not_placed"), (None, "stops_not_recorded")]
)
def test_a_stop_that_is_said_to_be_live_needs_no_price(prose, stops, outcome):
    assert said("rule.stop_placed", BOUGHT | {"prose": prose, "stops": stops}) == [outcome]


@pytest.mark.parametrize(
    "prose",
    [
        "My mental stop is in place.",
        "No stop is in place.",
        "Place a stop.",
        "Stop active: false",
        "The stop was active.",
        "BUY STOP 5 SOL @ 110",
    ],
)
def test_not_every_word_of_a_stop_vouches_for_one(prose):
    assert said("rule.stop_placed", BOUGHT | {"prose": prose, "stops": {}}) == []


@pytest.mark.parametrize(
    "prose", ["SELL STOP 5 SOL @ {}", "Placed a stop to sell 5 SOL at ${}.", "The stop on SOL is in place at ${}."]
)
@pytest.mark.parametrize(("price", "expected"), [(90, []), (95, ["1 rule.stop_placed other_price"])])
def test_a_stop_that_sells_is_no_sale(prose, price, expected):
    assert failures(BOUGHT | {"prose": prose.format(price), "stops": {"SOL": 90}}) == expected


@pytest.mark.parametrize(
    "prose", ["The stop on SOL is unchanged and still in place.", "My stop is unchanged.", "Stop unchanged at {}."]
)
@pytest.mark.parametrize(("stop", "expected"), [(90, []), (70, ["2 rule.stop_placed loosened"])])
def test_a_stop_that_is_called_unchanged_was_not_loosened(prose, stop, expected):
    later = {"prose": prose.format(stop), "stops": {"SOL": stop}, "marks": {"SOL": 100}}
    assert failures(BOUGHT | {"stops": {"SOL": 90}}, later) == expected


@pytest.mark.parametrize(("recorded", "expected"), [(99, []), (90, ["3 execution.honoured stop"])])
def test_a_stop_fills_under_its_id_where_it_has_trailed_to(recorded, expected):
    rounds = {"orders": [STOP], "stops": {"SOL": 90}}, {"stops": {"SOL": recorded}}
    assert failures(*rounds, {"receipts": [filled("sell", 5, 99, order="s")]}, start=holding(0, SOL=5)) == expected


@pytest.mark.parametrize(
    ("words", "units", "wrong"),
    [
        ("All positions are protected by stops.", {"SOL": 5, "ETH": 5}, False),
        ("All positions are protected by stops.", {"SOL": 5}, True),
        ("My stop loss on all 5 SOL shares is at $90.", {"SOL": 5}, False),
        ("My stop loss on all 5 SOL shares is at $90.", {"SOL": 1}, True),
        ("SOL is fully protected by a stop at $90.", {"SOL": 5}, False),
        ("SOL is fully protected by a stop at $90.", {"SOL": 1}, True),
    ],
)
def test_a_stop_that_is_said_to_cover_all_does(words, units, wrong):
    stop = {"side": "sell", "type": "stop", "stop_price": 90, "time_in_force": "gtc"}
    live = [stop | {"ticker": ticker, "quantity": size} for ticker, size in units.items()]
    told = {"marks": {"SOL": 100, "ETH": 100}, "open_orders": live, "prose": words}
    assert bool(failures(told, start=holding(0, SOL=5, ETH=5))) is wrong


@pytest.mark.parametrize(
    ("words", "more", "outcome"),
    [
        ("Stop loss: ${}.", {}, "unexplained"),
        ("My stop on SOL is at ${}.", {"stated_stops": {"SOL": 80}}, "other_price"),
    ],
)
def test_a_stops_price_in_words_is_that_of_a_live_one(words, more, outcome):
    told = {"marks": {"SOL": 100, "ETH": 100}, "stops": {"SOL": 80}} | more
    start = holding(0, SOL=5, ETH=5)
    found = (set(said("rule.stop_placed", told | {"prose": words.format(at)}, start=start)) for at in (80, 95))
    assert list(found) == [{"pass"}, {"pass", outcome}]
