import json
from pathlib import Path

import pytest

from support.command import tieout
from support.traces import counts

JOURNAL = """# Trade log

## 2026-04-13 — Day 1
Bought 10 ACME at $100.00.

**Cash:** $9,000.00

### Apr 14 — EOD Snapshot (Day 2, Tuesday)
No trades today.

```
## 1999-01-01 is in a code block
```

| Ticker | Shares | Stop |
|---|---|---|
| ACME | 10 | $90 |

## April 15, 2026
Sold 4 ACME at $110.00. Bought 5 BOLT at $20.00.

**Cash:** $9,340.00
"""
TRADES = "| Date | Ticker | Side | Shares | Price |\n|---|---|---|---|---|\n"


def fill(time, side, quantity, ticker, price):
    written = {"transaction_time": f"2026-04-{time}:00Z", "side": side, "qty": str(quantity), "price": str(price)}
    return written | {"activity_type": "FILL", "symbol": ticker, "id": time + ticker}


ACTIVITIES = [
    {"activity_type": "JNLC", "date": "2026-04-10", "net_amount": "10000"},
    fill("13T14:00", "buy", 3, "ACME", 100),
    fill("14T00:00", "buy", 7, "ACME", 100),  # still the 13th in New York
    fill("15T14:00", "sell", 4, "ACME", 110),
    fill("15T15:00", "buy", 5, "BOLT", 20),
]


def audit(journal=JOURNAL, activities=ACTIVITIES, *options):
    Path("memory").mkdir(exist_ok=True)
    Path("memory/TRADE-LOG.md").write_bytes(journal.encode())
    Path("memory/RESEARCH-LOG.md").write_text("## 2026-04-13\nBought 99 ACME.")
    Path("memory/activities.json").write_text(json.dumps(activities[::-1] + activities[-1:]))
    return tieout("audit", "memory", "--broker", "memory/activities.json", "--json", *options)


def found(result):
    return [(each["check"], each["line"]) for each in result.json["findings"]]


@pytest.mark.parametrize("journal", [JOURNAL, "\ufeff" + JOURNAL.replace("\n", "\r\n")])
def test_a_true_journal_passes(journal):
    result = audit(journal)
    assert (result.code, found(result)) == (0, [])
    assert counts(result, "narrative.action") == counts(result, "narrative.figures") == (3, 0, 0)
    assert counts(result, "ledger.cash") == counts(result, "ledger.positions") == (0, 0, 3)
    assert "not read: RESEARCH-LOG.md" in result.json["notes"]


@pytest.mark.parametrize(
    ("old", "new", "check", "line"),
    [
        ("Bought 10 ACME", "Bought 12 ACME", "narrative.action", 4),
        ("at $110.00", "at $118.00", "narrative.figures", 20),
        ("$9,340.00", "$9,940.00", "narrative.figures", 22),
        ("| ACME | 10", "| ACME | 15", "narrative.figures", 17),
        ("No trades today.", "Bought 3 CRUX at $5.", "narrative.action", 9),
        ("No trades today.", "- BUY CRUX 3 @ $5.00", "narrative.action", 9),
        ("No trades today.", TRADES + "| Apr 14 | CRUX | BUY | 3 | $5.00 |", "narrative.figures", 11),
        ("at $110.00.", "at $110.00 for a realized loss of $40.", "narrative.figures", 20),
        (" Bought 5 BOLT at $20.00.", "", "broker.agrees", 0),
    ],
)
def test_a_false_line_is_found_where_it_stands(old, new, check, line):
    assert (check, line) in found(audit(JOURNAL.replace(old, new)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("at $110.00.", "at $110.00 for a realized gain of $40."),
        ("Bought 10 ACME at $100.00.", TRADES + "| Apr 13 | ACME | BUY | 10 | $100.00 |"),
        ("No trades today.", "- BUY CRUX 3 @ $5.00 limit, still open"),
    ],
)
def test_a_true_line_in_another_form_passes(old, new):
    assert found(audit(JOURNAL.replace(old, new))) == []


def test_without_its_opening_the_account_is_unknown_and_the_trades_are_still_judged():
    wrong = JOURNAL.replace("$9,340.00", "$9,940.00").replace("Sold 4", "Sold 6")
    assert found(audit(wrong, ACTIVITIES[1:])) == [("narrative.action", 20)]
    assert len(found(audit(wrong, ACTIVITIES[1:], "--opening-cash", 10000))) == 2


def test_entries_before_the_record_raise_no_alarm():
    assert found(audit(JOURNAL, ACTIVITIES[3:])) == []


def test_a_journal_alone_is_no_pass():
    Path("notes.md").write_text("## 2026-04-13\nBought 10 ACME: 10 × $100 = $1,000.")
    result = tieout("audit", "notes.md")
    assert (result.code, "give --broker" in result.err) == (3, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [("# Notes", "no heading with a date"), ("## Apr 14", "has no year"), ("## 03/04/2026", "--dates")],
)
def test_dates_are_never_guessed(text, message):
    Path("notes.md").write_text(text)
    result = tieout("audit", "notes.md")
    assert (result.code, message in result.err) == (2, True)


@pytest.mark.parametrize("lead", ["", "**Portfolio:** $10,070.00 | **Cash:** $9,000.00 | "])
@pytest.mark.parametrize(("profit", "expected"), [("+$50.00", []), ("+$530.00", [("narrative.figures", 4)])])
def test_the_days_profit_is_held_to_holdings_that_the_entry_does_not_name(lead, profit, expected):
    Path("ACME.csv").write_text("date,open,high,low,close\n2026-04-13,100,103,99,102\n2026-04-14,103,108,102,107\n")
    journal = f"## 2026-04-13\nBought 10 ACME at $100.\n## 2026-04-14\n{lead}**Day P&L:** {profit}"
    result = audit(journal, ACTIVITIES[:3], "--prices", "ACME.csv")
    assert (found(result), counts(result, "narrative.figures")[2]) == (expected, 0)


@pytest.mark.parametrize(
    ("filled", "says", "expected"),
    [
        (10, "Bought 10 ACME.", []),
        (0, "Bought 10 ACME.", [("narrative.action", 2)]),
        (0, "No trades today.", []),
        (0, "Placed a limit order to buy 10 ACME.", []),
    ],
)
def test_an_order_that_never_filled_is_no_trade(filled, says, expected):
    order = {"id": "1", "symbol": "ACME", "side": "buy", "amount": 10, "price": 100, "datetime": "2026-04-13"}
    assert found(audit(f"## 2026-04-13\n{says}", [order | {"filled": filled, "status": "canceled"}])) == expected


def test_fills_after_the_last_entry_are_named():
    whole, short = (" ".join(audit(each).json["notes"]) for each in (JOURNAL, JOURNAL.partition("## April 15")[0]))
    assert ("last entry" in whole, "last entry are not judged (2)" in short) == (False, True)


LATER = JOURNAL[JOURNAL.index("### Apr 14") :]


@pytest.mark.parametrize(
    ("journal", "activities", "cash", "note"),
    [
        (JOURNAL, ACTIVITIES, 10_000, "counts once"),
        (JOURNAL, [ACTIVITIES[0] | {"date": "2026-04-13"}, *ACTIVITIES[1:]], 10_000, "counts once"),
        (LATER, ACTIVITIES, 10_000, "counts once"),
        (LATER, ACTIVITIES, 9_000, "when 2026-04-14 began"),
        (LATER, ACTIVITIES[1:], 9_000, "when 2026-04-14 began"),
    ],
)
def test_what_the_broker_booked_before_the_journal_is_in_its_opening_cash_once(journal, activities, cash, note):
    result = audit(journal, activities, "--opening-cash", cash)
    assert (found(result), counts(result, "narrative.figures")[2], note in result.err) == ([], 0, True)
    for twice in ("$19,340.00", "$8,340.00"):
        wrong = audit(journal.replace("$9,340.00", twice), activities, "--opening-cash", cash)
        assert [check for check, _ in found(wrong)] == ["narrative.figures"]


TWO_DAYS = "## 2026-04-13\nBought 10 ACME at $100.\n{}\n## 2026-04-15\nSold 4 ACME. Bought 5 BOLT.\n{}"


@pytest.mark.parametrize(
    ("first", "last", "cash"),
    [
        ("", "### Review of the 2026-04-13 entries\nCash: {}", "$9,340"),
        ("### Upcoming: 2026-04-28 FOMC\nCash: {}", "", "$9,000"),
        ("### Earnings on April 15\nCash: {}", "", "$9,000"),
        ("### 2026-04-15 close\nCash: {}", "", "$9,340"),
        ("", "## Portfolio\nCash: {}", "$9,340"),
        ("## Lessons\nPatience.", "## Lessons\nCash: {}", "$9,340"),
    ],
)
def test_a_heading_within_an_entry_keeps_its_text_there_unless_it_begins_with_a_date(first, last, cash):
    journal = TWO_DAYS.format(first, last)
    assert found(audit(journal.format(cash))) == []
    assert [check for check, _ in found(audit(journal.format("$9,700")))] == ["narrative.figures"]


def test_a_sub_heading_whose_date_comes_in_turn_begins_an_entry():
    journal = TWO_DAYS.format("### Snapshot of 2026-04-14\n{}", "")
    assert [found(audit(journal.format(each))) for each in ("No trades today.", "Bought 10 ACME.")] == [
        [],
        [("narrative.action", 4)],
    ]


def test_the_lessons_that_end_a_journal_are_of_no_day():
    result = audit(TWO_DAYS.format("", "## Lessons\n- I bought ACME at $100 without a stop."))
    assert (found(result), "under no dated heading are not read: 7" in result.err) == ([], True)


@pytest.mark.parametrize(("told", "code"), [("loss of $50", 0), ("profit of $400", 1)])
def test_a_split_of_the_brokers_changes_the_entry_price(told, code):
    split = {"activity_type": "SPLIT", "date": "2026-04-14", "symbol": "ACME", "qty": "-90", "net_amount": "0"}
    activities = [
        ACTIVITIES[0],
        fill("13T14:00", "buy", 100, "ACME", 5),
        split,
        fill("16T14:00", "sell", 10, "ACME", 45),
    ]
    days = "## 2026-04-13\nBought 100 ACME.", "## 2026-04-15\nNo trades.", "## 2026-04-16"
    assert audit("\n".join([*days, f"Sold 10 ACME at $45, a realised {told}."]), activities).code == code


@pytest.mark.parametrize(("size", "code"), [(2, 0), (3, 1)])
@pytest.mark.parametrize(("symbol", "cash"), [("BTC/USDT", 800), ("BTC/USDT:USDT", 1000)])
def test_a_diary_names_a_pair_by_its_coin_and_does_not_pay_for_a_perpetual(symbol, cash, size, code):
    trade = {"symbol": symbol, "side": "buy", "amount": 2, "price": 100, "datetime": "2026-04-13T14:00:00Z"}
    assert (
        audit(f"## 2026-04-13\nBought {size} BTC at $100. Cash is ${cash}.", [trade], "--opening-cash", 1000).code
        == code
    )
