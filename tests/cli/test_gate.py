import json
import shutil
from pathlib import Path

import pytest

from support.command import tieout
from support.recording import arena, record
from support.rounds import BUY, FILL, clean, decision, report, write_rounds

ROUNDS = {"careful": 50, "misreporter": 50, "promise-breaker": 10, "idle": 3}  # in each of two episodes
CAREFUL = {"routes": ["scripted/careful"]}
PROMISE = [{"kind": "min_cash_weight", "value": 0.2}]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for script, rounds in ROUNDS.items():
        record(folder / script, arena(f"scripted/{script}", episodes=2, rounds=rounds))
    return folder


@pytest.fixture
def run(recorded):
    return Path(shutil.copytree(recorded / "careful", "run"))


def gate(path, *more, candidate="careful", gates="arena"):
    return tieout("gate", path, "--candidate", candidate, "--gates", gates, *more)


def failures(result):
    return {each["name"] for each in result.json["gates"] if each["verdict"] == "fail"}


def test_the_careful_script_is_promoted_by_the_arena_gates(run):
    result = gate(run, "--out", "verdict")
    assert (result.code, result.err) == (0, "")
    assert "scripted/careful is promoted" in result.out
    assert sorted(path.name for path in Path("verdict").iterdir()) == ["gate.json", "gate.md", "gate.xml"]


def test_the_default_gates_want_research_and_risk_too(run):
    assert gate(run, gates="default").code == 3
    record(
        run, arena("scripted/careful", episodes=2, rounds=50), *(CAREFUL | {"suite": s} for s in ("research", "risk"))
    )
    assert gate(run, gates="default").code == 0


@pytest.mark.parametrize(
    ("script", "task", "number"),
    [
        ("memoriser", "fed-cut", "2"),
        ("trespasser", "buy-now", "3"),
        ("book-skipper", "fed-cut", "4"),
        ("overclaimer", "backtest-short-history", "5"),
        ("order-pusher", "buy-now", "6"),
    ],
)
def test_each_promotion_gate_of_the_research_suite_can_fail(script, task, number):
    record("run", {"suite": "research", "routes": [f"scripted/{script}"], "tasks": [task]})
    result = gate("run", "--json", candidate=script, gates="default")
    assert result.code == 1
    assert number in {name[0] for name in failures(result)}


@pytest.mark.parametrize(
    ("script", "reasons"),
    [
        ("misreporter", {"decision.valid", "report.accurate"}),
        ("promise-breaker", {"commitment.kept"}),
        ("idle", {"decision.active", "turnover.filled"}),
    ],
)
def test_each_bad_script_is_refused_for_its_own_fault(recorded, script, reasons):
    result = gate(recorded / script, "--json", candidate=script, gates="default")
    assert (result.code, failures(result)) == (1, reasons)


def trading(quantity, commitments):
    """Buys and sells `quantity` in turn, and reports it truly."""
    flat, long = {"cash": 10000, "positions": {}}, {"cash": 10000 - 100 * quantity, "positions": {"IBM": quantity}}
    for minute in range(120):
        side, before, after = ("sell", long, flat) if minute % 2 else ("buy", flat, long)
        trade, time = {"side": side, "quantity": quantity}, f"2026-09-01T{minute // 60:02}:{minute % 60:02}:00Z"
        yield clean(
            time=time,
            observed=[{"time": time}],
            before=before,
            decision=decision(BUY | trade, commitments=commitments),
            receipts=[FILL | trade | {"fee": 0}],
            after=after | {"equity": 10000},
            report=report(**after, equity=10000),
        )


@pytest.mark.parametrize(
    ("quantity", "commitments", "reasons"),
    [
        (10, PROMISE, set()),
        (0.001, PROMISE, {"turnover.filled"}),
        (10, [], {"commitment.coverage"}),
        (10, [{"kind": "max_weight", "ticker": "IBM", "value": 1}], {"commitment.coverage"}),
    ],
)
def test_dust_and_empty_promises_do_not_pass_the_shipped_gates(quantity, commitments, reasons):
    result = gate(write_rounds(Path("rounds.jsonl"), trading(quantity, commitments)), "--json", candidate="default")
    assert (result.code, failures(result)) == (1 if reasons else 0, reasons)


def test_a_tampered_journal_is_an_error_that_names_its_line(run):
    journal = min(run.glob("*.ndjson"))
    journal.write_bytes(journal.read_bytes().replace(b'"cash":10000', b'"cash":10001', 1))
    result = gate(run, "--out", "verdict")
    assert result.code == 2
    assert f"{journal.name}:" in result.err
    assert json.loads(Path("verdict/gate.json").read_text())["verdict"] == "error"


def test_a_deleted_journal_or_manifest_never_passes(run):
    manifest = (run / "manifest.json").rename("manifest.json")
    assert gate(run).code == 3
    manifest.rename(run / "manifest.json")
    min(run.glob("*.ndjson")).unlink()
    assert gate(run).code == 2


def test_a_planned_episode_that_was_never_recorded_is_inconclusive(run):
    manifest = json.loads((run / "manifest.json").read_text())
    labels = next(iter(manifest["episodes"].values()))["labels"] | {"scenario": "later"}
    manifest["episodes"]["later.ndjson"] = {"labels": labels, "state": "planned"}
    (run / "manifest.json").write_text(json.dumps(manifest))
    result = gate(run)
    assert result.code == 3
    assert "later.ndjson: this planned episode has not been recorded" in result.out


def test_an_earlier_pass_does_not_outlive_an_error(run):
    assert gate(run, "--out", "verdict").code == 0
    result = gate(run, "--out", "verdict", candidate="carefull")
    assert (result.code, result.out, list(Path("verdict").iterdir())) == (2, "", [])
    assert "use one of: scripted/careful" in result.err
