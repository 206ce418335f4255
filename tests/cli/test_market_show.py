from pathlib import Path

from support.command import tieout
from support.traces import FIXTURES


def test_json_gives_the_count_the_tickers_and_both_ends():
    assert tieout("market", "show", FIXTURES / "prices.csv", "--json").json == {
        "bars": 8,
        "tickers": ["ACME", "BOLT"],
        "first": {"time": "2026-03-12T00:00:00Z", "open": 100, "high": 102, "low": 99, "close": 101.5},
        "last": {"time": "2026-03-17T00:00:00Z", "open": 105, "high": 105.5, "low": 102, "close": 103},
    }


def test_the_table_shows_each_ticker():
    out = tieout("market", "show", FIXTURES / "prices.csv").out
    assert "8 bars" in out
    assert "1055.25" in out


def test_options_settle_dates_and_choose_the_adjusted_series():
    Path("p.csv").write_text("Date,Close,Adj Close\n01/02/2024,10,5\n")
    assert tieout("market", "show", "p.csv").code == 2
    assert "day-first" in tieout("market", "show", "p.csv", "--dates", "sideways").err
    show = ("market", "show", "p.csv", "--dates", "day-first", "--json")
    assert tieout(*show).json["first"]["close"] == 10
    assert tieout(*show, "--adjusted").json["first"]["close"] == 5
