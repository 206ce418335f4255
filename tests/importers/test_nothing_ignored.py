import gzip
import json
from pathlib import Path

import pytest

from tieout import log_round
from tieout.base.errors import TieoutError
from tieout.corpus.paths import open_corpus
from tieout.evidence.episode import Episode, Problem
from tieout.importers.importer import Options

from support.command import tieout
from support.traces import FIXTURES, copy_of, counts

BUY = {"ticker": "X", "side": "buy", "quantity": 1}
FILL = BUY | {"status": "filled", "price": 10}


def day(number, **more):
    after = {"cash": 100 - 10 * number, "positions": {"X": number}}
    return json.dumps({"account": "a", "time": f"2026-03-0{number}", "receipts": [FILL], "after": after} | more) + "\n"


def read(files, path=".", **options):
    """The rounds, the problems and the notes."""
    for name, content in files.items():
        Path(name).parent.mkdir(exist_ok=True, parents=True)
        Path(name).write_bytes(gzip.compress(content.encode()) if name.endswith(".gz") else content.encode())
    notes = []
    items = list(open_corpus(Path(path), options=Options(**options)).episodes(notes.append))
    rounds = [round_ for each in items if isinstance(each, Episode) for round_ in each.rounds]
    return rounds, [str(each) for each in items if isinstance(each, Problem)], notes


@pytest.mark.parametrize(
    ("more", "key"),
    [
        *(({key: "x"}, key) for key in ("timestamp", "notes", "id", "name", "ticker", "prompt_id", "source")),
        ({"after": {"cash": 1, "positions_value": 5}}, "after.positions_value"),
        ({"receipts": [FILL | {"unrealized_pnl": 1}]}, "receipts.unrealized_pnl"),
        ({"receipts": [FILL | {"order_id": "7"}]}, "receipts.order_id"),
        ({"instruments": {"X": {"venue": "a"}}}, "instruments.venue"),
        ({"orders": [BUY | {"why": "cheap"}]}, "orders.why"),
        ({"report": {"text": "a", "content": "b"}}, "report.content"),
        ({"report": {"error": "503", "message": "busy"}}, "report.message"),
        ({"reciepts": [FILL]}, "reciepts"),  # beside the real one
    ],
)
def test_an_extra_key_is_one_note(more, key):
    rounds, problems, notes = read({"r.jsonl": day(1) + day(2, **more) + day(3, **more)})
    assert (len(rounds), problems, notes) == (3, [], [f"r.jsonl:2: the key `{key}` is not used (2 times)"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (day(1).replace("receipts", "reciepts"), "reciepts: unknown key; did you mean `receipts`?"),
        (day(1).replace("cash", "Cash"), "after.Cash: unknown key; did you mean `cash`?"),
        (day(1, receipts=[FILL | {"fees": 1}]), "did you mean `fee`?"),
        (day(1, report={"content": "{}"}), "did you mean `text`?"),
        (day(1).replace('"cash"', '"cash": 5, "cash"'), "`cash` is given twice"),
        (day(1, prose="A").replace('"cash"', '"cash": 5, "cash"').replace('"A"', '"\\u003a"'), "`cash` is given twice"),
        (day(1).replace("90", "1e99999999999999999999"), "not a usable amount"),
    ],
)
def test_a_slip_is_unreadable(line, message):
    rounds, (problem,), _ = read({"r.jsonl": line})
    assert not rounds
    assert message in problem


def test_a_clean_line_has_no_note_and_many_keys_have_few():
    assert read({"r.jsonl": day(1).replace('"cash"', '"cash": 90, "cash"')})[1:] == ([], [])
    assert len(read({"r.jsonl": day(1, **{f"k{n}": 1 for n in range(500)})})[2]) == 21


def test_a_file_cannot_set_what_the_reader_does():
    claims = {"journal_format": 2, "after_damage": True, "copy": True, "previous": {"cash": 1}, "reference": [None]}
    assert read({"r.jsonl": day(1, **claims)})[0] == read({"r.jsonl": day(1)})[0]


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ({"type": "MARKET", "id": 7}, {"type": "market", "id": "7", "unsupported": None}),
        ({"order_type": "limit", "price": 9, "tif": "GTC"}, {"limit_price": 9, "time_in_force": "gtc"}),
        ({"type": "trailing_stop"}, {"unsupported": "type"}),
        ({"price": 10}, {"unsupported": "price", "quantity": 1}),
        ({"stop_loss": "5%"}, {"unsupported": "stop_loss", "stop_loss": None}),
        ({"parent": "p"}, {"parent": "p"}),
    ],
)
def test_orders_are_read_as_a_decisions_are(terms, expected):
    (round_,), *_ = read({"r.jsonl": day(1, orders=[BUY | terms], open_orders=[BUY | terms])})
    assert round_.orders == round_.open_orders
    assert {key: getattr(round_.orders[0], key) for key in expected} == expected


def test_log_round_takes_synonyms_and_refuses_what_would_be_lost():
    fields = {"account": "a", "time": "2026-03-01", "after": {}}
    log_round("r.jsonl", **fields, orders=[{"ticker": "X", "side": "buy", "qty": 2}])
    assert read({})[0][0].orders[0].quantity == 2
    with pytest.raises(TieoutError, match=r"orders\.trail_percent: unknown key"):
        log_round("r.jsonl", **fields, orders=[BUY | {"trail_percent": 1}])


@pytest.mark.parametrize(
    ("broken", "failures"), [(day(2)[:-9] + "\n", 0), (day(2, marks=1), 0), (day(2, marks=1, account="b"), 1)]
)
def test_a_broken_line_is_no_break_in_its_own_account(broken, failures):
    Path("r.jsonl").write_text(day(1) + broken + day(3) + day(4))
    result = tieout("audit", "r.jsonl", "--json")
    assert (result.code, counts(result, "ledger.cash")[:2]) == (2, (1, failures))


def test_rotated_logs_and_subfolders_are_read_and_the_rest_named():
    logs = {"b.jsonl": "", "b.jsonl.1": day(4), "b.jsonl.2.gz": day(3), "b.jsonl-20260302": day(2), "o/b.jsonl": day(1)}
    others = {"README.md": "a", ".hidden": "a", "sums.xlsx": "a", "audit/outcomes.jsonl": '{"account": "a"}'}
    rounds, problems, notes = read(logs | others)
    assert (len(rounds), problems, notes) == (4, [], ["not read: audit/outcomes.jsonl and sums.xlsx"])
    assert "not read: b.jsonl-20260302, b.jsonl.1" in read({"b.jsonl": day(5)}, "b.jsonl")[2][0]


def test_rotations_keep_their_order_within_one_time():
    files = {"b.jsonl": day(1, prose="c"), "b.jsonl.2": day(1, prose="b"), "b.jsonl.10": day(1, prose="a")}
    assert [round_.prose for round_ in read(files)[0]] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("fixture", "name", "missing"),
    [("broker", "fills (2).csv", True), ("broker", "2025.csv.zip", True), ("broker", "fills.xlsx", False)],
)
def test_more_of_the_same_evidence_is_missing_evidence(fixture, name, missing):
    folder = copy_of(fixture)
    _, problems, notes = read({f"{folder}/{name}": "a"}, folder)
    assert (name in str(problems), name in str(notes)) == (missing, not missing)


def test_a_run_folder_names_the_journals_that_it_does_not_list():
    assert tieout("run", "--model", "scripted/careful", "--episodes", 1, "--rounds", 2, "--out", "runs/a").code == 0
    assert read({}, "runs")[2] == []
    journal = next(Path("runs/a").glob("*.ndjson")).read_text()
    Path("elsewhere").mkdir()
    Path("runs/linked").symlink_to(Path("elsewhere").resolve())
    _, problems, notes = read({"runs/a/other.ndjson": journal, "runs/old/b.jsonl": day(1)}, "runs")
    assert notes == ["not read: old/b.jsonl"]
    assert ("linked: is a link" in str(problems), "a/other.ndjson: is one of 1 journals" in str(problems)) == (
        True,
        True,
    )
    assert read({"runs/b.jsonl": day(2)}, "runs")[2][0].startswith("not read: a/")


def test_rows_and_columns_are_used_or_named():
    fills = "Statement\nid,date,side,ticker,qty,Paid\n# 1,2026-03-02,buy,X,1,10\n# a remark\n,Total,,,1,\nThe end.\n"
    (round_,), _, notes = read({"fills.csv": fills, "balances.csv": "date,cash\n2026-03-02,90\n"})
    assert len(round_.fills) == 1
    assert notes == [
        "fills.csv: columns not used: id and Paid; none gives the price: name yours with --column price=HEADING",
        "fills.csv: lines passed over as a title, a comment or a total: 1, 4, 5 and 6",
    ]


@pytest.mark.parametrize("option", [("--column", "time=a"), ("--opening-cash", 0), ("--dates", "day-first")])
def test_an_option_that_would_decide_nothing_is_refused(option):
    Path("r.jsonl").write_text(day(1))
    result = tieout("audit", "r.jsonl", *option)
    assert result.code == 2
    assert f"{option[0]} (`" in result.err


def test_the_order_of_dates_serves_a_price_file_whose_names_rounds_share():
    prices = "date,ticker,name,close,beta\n01/03/2026,X,Xylo,10,1\n02/03/2026,X,Xylo,,1\n"
    rounds, _, notes = read({"r.jsonl": day(1) + day(2), "p.csv": prices}, prices="p.csv", dates="day-first")
    assert notes == ["p.csv: columns not used: beta", "p.csv: rows without any price: 1"]
    assert rounds[0].names == {"X": "Xylo"}
    assert rounds[0].names is rounds[1].names


def test_the_fixtures_leave_little_unused():
    assert read({}, FIXTURES / "ai-trader/market")[1:] == ([], [])
