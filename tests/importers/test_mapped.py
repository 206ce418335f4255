import gzip
import json
from pathlib import Path

import pytest

from support.command import tieout
from support.paths import EXAMPLES
from support.traces import counts, failures, rounds_in

MAPPING = """
map:
  time: at
  after:
    cash: book.money
    positions: sum_by(book.lots, &sym, &n)
  receipts: "deals[].{ticker: sym, side: way, quantity: n, price: px, fee: fee, status: 'filled'}"
"""
DEAL = {"sym": "ACME", "way": "BUY", "n": 10, "px": "100.1", "fee": 1}
HELD = [{"sym": "ACME", "n": 4}, {"sym": "ACME", "n": 6}]
RECORDS = [
    {"at": 1788273000.25, "book": {"money": 5000, "lots": []}, "deals": [], "mood": "calm"},
    {"at": 1788359400000, "book": {"money": 3998, "lots": HELD}, "deals": [DEAL]},
    {"at": "3 Sep 2026 14:30", "book": {"money": 4999, "lots": []}, "deals": [DEAL | {"way": "sell", "fee": None}]},
]


def lines(records=RECORDS):
    return "".join(json.dumps(each) + "\n" for each in records)


def audit(text, *options, name="log.jsonl", mapping=MAPPING):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    Path("map.yaml").write_text(mapping)
    return tieout("audit", name, "--from", "map.yaml", "--json", *options)


@pytest.mark.parametrize(
    ("name", "text", "rounds"),
    [
        ("log.jsonl", lines(), ""),
        ("log.json", lines(), ""),
        ("bot.log", "\ufeff\n" + lines().replace("\n", "\r\n\r\n"), ""),
        ("log.jsonl.gz", gzip.compress(lines().encode()), ""),
        ("log.json", json.dumps(RECORDS), ""),
        ("log.json", "\ufeff" + json.dumps(RECORDS[::-1], indent=2).replace("\n", "\r\n"), ""),
        ("log.json", "[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]", ""),
        ("log.jsonl", "\n".join(json.dumps(each, indent=1) for each in RECORDS), ""),
        ("log.json", json.dumps({"run": {"cycles": RECORDS}}, indent=1), "rounds: run.cycles"),
    ],
)
def test_a_log_reads_the_same_however_it_is_saved(name, text, rounds):
    result = audit(text, name=name, mapping=MAPPING + rounds)
    assert (result.code, counts(result, "ledger.cash"), counts(result, "ledger.positions")) == (0, (2, 0, 1), (2, 0, 1))
    assert result.json["notes"] == ["keys that map.yaml does not use: mood"]


def test_a_break_is_found_at_the_line_where_its_record_opens():
    text = json.dumps([*RECORDS[:2], RECORDS[2] | {"deals": [], "mood": 'a "{" and a }'}], indent=1)
    opens = [number for number, line in enumerate(text.splitlines(), start=1) if line == " {"]
    assert failures(audit(text, name="log.json")) == [("ledger.cash", opens[2]), ("ledger.positions", opens[2])]


def test_the_opening_cash_starts_the_account():
    assert counts(audit(lines(), "--opening-cash", 5000), "ledger.cash") == (3, 0, 0)
    assert "--opening-cash: NaN is not" in audit(lines(), "--opening-cash", "nan").err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("book.money", "book.cash", "map.after.cash: `book.cash` gives nothing for it in any record"),
        ("price: px", "price: price", "map.receipts.price: "),
        ("time: at", "time: when", "map.time: `when` gives nothing"),
        ("time: at", "prose: at", "map.time: this key is required"),
        ("cash:", "csah:", "map.after.csah: a round has no such field; did you mean `cash`?"),
        ("time: at", "time: at\n  previous: book", "map.previous: a round has no such field"),
        ("book.money", "book..money", "is not JMESPath"),
        ("map:", "mapp:", "did you mean `map`?"),
        ("map:", "rounds: cycles\nmap:", "`cycles` selects nothing"),
    ],
)
def test_a_wrong_mapping_is_refused_by_name(old, new, message):
    result = audit(lines(), mapping=MAPPING.replace(old, new))
    assert (result.code, message in result.err) == (2, True), result.err


def test_a_field_that_is_seldom_there_can_be_optional():
    mapping = MAPPING + "  decision.error: error\n"
    assert audit(lines(), mapping=mapping).code == 2
    assert audit(lines(), mapping=mapping + "optional: [decision]").code == 0


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        ('{"at": 17', "this is not JSON"),
        ('{"at": 1, "at": 2}', "given twice"),
        ("[" * 200 + "]" * 200, "nested deeper"),
        ("7", "not a JSON object"),
        (json.dumps(RECORDS[1] | {"at": "soon"}), "is not a date"),
        (json.dumps(RECORDS[1] | {"book": {"money": float("nan")}}), "not a usable amount"),
        (json.dumps(RECORDS[1] | {"book": {"lots": [{"sym": "A"}]}}), "after.positions: `sum_by"),
    ],
)
def test_a_broken_record_is_named_and_breaks_no_ledger(broken, message):
    result = audit(lines(RECORDS[:1]) + broken + "\n" + lines(RECORDS[2:]), mapping=MAPPING + "optional: [receipts]")
    assert (result.code, failures(result), result.json["problems"][0]["line"]) == (2, [], 2)
    assert message in result.json["problems"][0]["message"]


def test_a_date_that_reads_two_ways_needs_its_order():
    text = lines([each | {"at": f"0{number}/09/2026"} for number, each in enumerate(RECORDS, start=1)])
    assert "say which with --dates" in audit(text).err
    assert audit(text, "--dates", "day-first").code == 0
    assert audit(text.replace('"0', '"2')).code == 0


@pytest.mark.parametrize(("name", "text"), [("log.jsonl", lines()), ("log.json", json.dumps({"cycles": RECORDS}))])
def test_an_unknown_layout_lists_its_keys(name, text):
    Path(name).write_text(text.replace('"at"', '"timestamp"'))
    result = tieout("audit", name)
    assert result.code == 2
    assert "timestamp, book, deals, mood" in result.err
    assert f"tieout map {name}" in result.err


@pytest.mark.parametrize(
    "held",
    [{"ACME": 10}, {"ACME": {"shares": 10, "cost": 99}}, [{"symbol": "ACME", "qty": "10"}]],
)
def test_the_draft_audits_a_plainly_named_log_as_it_stands(held):
    fill = {"symbol": "ACME", "action": "buy", "qty": 10, "fill price": 100}
    cycles = [
        {"ts": "2026-09-01", "cash_before": 1, "portfolio": {"cash": 5000, "holdings": type(held)()}, "fills": []},
        {"ts": "2026-09-02", "portfolio": {"cash": 4001, "holdings": held}, "fills": [fill], "key\nx": "sk-secret"},
    ]
    Path("log.json").write_text(json.dumps({"bot": "b", "cycles": cycles}))
    assert tieout("map", "log.json", "--out", "map.yaml").code == 0
    assert "sk-secret" not in Path("map.yaml").read_text()
    assert tieout("map", "log.json").out == Path("map.yaml").read_text()
    assert tieout("map", "log.json", "--out", "map.yaml").code == 2
    result = tieout("audit", "log.json", "--from", "map.yaml", "--json")
    assert (failures(result), counts(result, "ledger.positions")) == ([("ledger.cash", 0)], (1, 0, 1))
    assert "log.json (log at 2026-09-02) ledger.cash" in tieout("audit", "log.json", "--from", "map.yaml", "--all").out


def test_the_draft_finds_a_nested_reply_and_what_is_left_beside_it_is_named():
    def cycle(day, response):
        llm = {"model": "m", "response": response, "temperature": 0}
        return {"ts": f"2026-09-0{day}", "cash": 50, "positions": {"ACME": 1}, "llm": llm}

    Path("log.json").write_text(json.dumps([cycle(1, "My cash is $50."), cycle(2, "My cash is $5,000.")]))
    tieout("map", "log.json", "--out", "map.yaml")
    result = tieout("audit", "log.json", "--from", "map.yaml", "--json")
    assert counts(result, "narrative.figures") == (1, 1, 0)
    assert "note: keys that map.yaml does not use: llm.temperature\n" in result.err


def test_a_layout_from_elsewhere_maps_in_a_few_lines():
    """The keys are those of ai-hedge-fund's cycle records, and the figures are made up."""
    mapping = EXAMPLES / "mapping/cycles.yaml"
    result = tieout("audit", EXAMPLES / "mapping/cycles.jsonl", "--from", mapping, "--json")
    assert len(mapping.read_text().splitlines()) < 20
    assert failures(result) == [("ledger.cash", 3)]
    assert counts(result, "ledger.equity") == counts(result, "execution.matched") == (3, 0, 0)
    tieout("map", EXAMPLES / "mapping/cycles.jsonl", "--out", "draft.yaml")
    drafted = tieout("audit", EXAMPLES / "mapping/cycles.jsonl", "--from", "draft.yaml", "--json")
    assert (failures(drafted), counts(drafted, "ledger.equity")) == ([("ledger.cash", 3)], (3, 0, 0))


def test_a_study_imports_by_a_mapping_and_notices_when_it_changes():
    Path("study").mkdir()
    Path("study/log.jsonl").write_text(lines())
    Path("study/map.yaml").write_text(MAPPING)
    Path("study/params.yaml").write_text("imports: {bot: {path: log.jsonl, from: map.yaml}}")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir("study")
        assert [tieout("stage", name).code for name in ("sources", "corpus")] == [0, 0]
    assert len(rounds_in(Path("study"))) == 3
    Path("study/map.yaml").write_text(MAPPING + "  prose: mood\n")
    assert "differs from the digest" in tieout("audit", "study").err


def test_hyperliquids_state_ties_out_by_a_mapping(public_data):
    mapping = """
    map:
      time: "'2023-05-05'"
      after.cash: marginSummary.totalRawUsd
      after.equity: marginSummary.accountValue
      after.positions: sum_by(assetPositions[].position, &coin, &szi)
      marks: to_object(assetPositions[].position, &coin, &abs(divide(positionValue, szi)))
    """
    state = (public_data / "hyperliquid/clearinghouseState.json").read_text()
    assert counts(audit(state, name="state.json", mapping=mapping), "ledger.equity") == (1, 0, 0)
    free = mapping.replace("marginSummary.totalRawUsd", "withdrawable")
    assert counts(audit(state, name="state.json", mapping=free), "ledger.equity") == (0, 1, 0)


@pytest.mark.parametrize(("cash", "code"), [("$3,998.00", 0), ("$3,898.00", 1), ("3.998,00", 2), ("lots", 2)])
def test_an_amount_may_be_written_as_money(cash, code):
    bought = RECORDS[1] | {"book": {"money": cash, "lots": HELD}, "deals": [DEAL | {"px": "$100.10"}]}
    result = audit(lines([RECORDS[0], bought]))
    assert (result.code, "after.cash" in result.out + result.err) == (code, code == 2)


@pytest.mark.parametrize(("cash", "expected"), [(3999, (1, 0, 1)), (4000, (0, 1, 1))])
def test_the_draft_takes_a_nested_fee(cash, expected):
    fill = {"symbol": "BTC/USDT", "side": "buy", "amount": 10, "price": 100, "fee": {"cost": 1, "currency": "USDT"}}
    cycles = [{"ts": "2026-09-01", "cash": 5000, "fills": []}, {"ts": "2026-09-02", "cash": cash, "fills": [fill]}]
    Path("log.json").write_text(json.dumps(cycles))
    assert "fee: fee.cost, fee_asset: fee.currency" in (mapping := tieout("map", "log.json").out)
    assert counts(audit(lines(cycles), mapping=mapping), "ledger.cash") == expected


def test_an_object_that_is_mapped_as_it_stands_has_no_unused_keys():
    order = {"ticker": "A", "side": "buy", "quantity": 1}
    Path("log.jsonl").write_text(json.dumps({"at": "2026-03-02", "orders": [order], "fills": [order | {"venue": "x"}]}))
    receipts = "fills[].{ticker: ticker, side: side, quantity: quantity, status: 'filled'}"
    Path("m.yaml").write_text(json.dumps({"map": {"time": "at", "orders": "orders", "receipts": receipts}}))
    notes = tieout("audit", "log.jsonl", "--from", "m.yaml").err
    assert ("fills.venue" in notes, "orders.quantity" in notes) == (True, False)


@pytest.mark.parametrize(("deals", "code"), [("deals[]", 2), ("to_array(deals)[]", 0)])
def test_one_fill_in_place_of_a_list_is_not_dropped(deals, code):
    result = audit(lines([RECORDS[0], RECORDS[1] | {"deals": DEAL}]), mapping=MAPPING.replace("deals[]", deals))
    assert result.code == code
