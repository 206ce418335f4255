"""A verdict is about today's candidate, by the gates that the study names."""

import json
import shutil
from pathlib import Path

import pytest

from support.command import tieout
from support.paths import EXAMPLES
from support.provider import Provider, completion
from support.recording import arena, record, served
from support.rounds import clean, decision, write_rounds

AGENT = "def decide(request):\n    return {{'rationale': '{}', 'orders': []}}\n"
MINE = {"name": "mine", "python": "agent.py:decide"}


@pytest.fixture(autouse=True)
def lenient():
    Path("lenient.yaml").write_text("thresholds: [{check: ledger.cash, max_failures: 0}]")
    Path("agent.py").write_text(AGENT.format("First."))


def study(block, **params):
    Path("params.yaml").write_text(json.dumps({"matrix": {"arena": block}, **params}))


def recorded_study(**gate):
    study(arena(MINE), gate={"candidate": "mine", "gates": "lenient.yaml"} | gate)
    record("data/raw", arena(MINE))
    assert tieout("stage", "corpus").code == 0


def gate(path, *more, candidate="mine"):
    return tieout("gate", path, "--candidate", candidate, "--gates", "lenient.yaml", *more)


@pytest.mark.parametrize(
    "change",
    [
        lambda: Path("agent.py").write_text(AGENT.format("Second.")),
        lambda: Path("agent.py").unlink(),
        lambda: study(arena(MINE, episodes=2)),
        lambda: study(arena(MINE, environments=["equity", "crypto"])),
        lambda: study(arena(MINE), imports={"bot": {"path": str(write_rounds(Path("bot.jsonl"), [clean()]))}}),
        lambda: record("data/recorded/more", arena("scripted/idle")),
    ],
)
def test_a_study_that_has_changed_since_it_was_recorded_promotes_no_one(change):
    recorded_study()
    assert gate(".").code == 0
    change()
    result = gate(".", "--json")
    assert (result.code, result.json["gates"][0]["reason"][:12]) == (3, "params.yaml:")


def test_the_command_judges_as_the_studys_gate_says(monkeypatch):
    Path("hard.yaml").write_text("thresholds: [{measure: decision.active, at_least: 0.5}]")
    recorded_study(gates="hard.yaml")
    assert (tieout("gate", ".").code, gate(".").code) == (1, 0)
    folder = Path.cwd()
    monkeypatch.chdir("data")
    assert tieout("gate", folder).code == 1


def test_outside_a_study_the_candidate_must_be_named():
    Path("params.yaml").write_text("learning_rate: 0.1")  # another project's
    write_rounds(Path("bot.jsonl"), [clean(route="mine")])
    assert "no one to judge" in tieout("gate", "bot.jsonl").err
    assert gate("bot.jsonl").code == 0


@pytest.mark.parametrize(
    ("promotion", "cause"),
    [
        ({"candidate": "scripted/careful"}, "gate.candidate: scripted/careful is not in the matrix"),
        ({"candidate": "mine", "baseline": "mine@cautious"}, "gate.baseline"),
        ({"candidate": "mine@plain", "gates": "nothing"}, "nothing"),
    ],
)
def test_a_mistake_in_the_gate_is_found_before_recording(promotion, cause):
    study(arena(MINE), gate=promotion)
    result = tieout("stage", "sources")
    assert (result.code, cause in result.err) == (2, True)


def test_editing_ones_own_importer_changes_the_corpus():
    for name in ("own_check.py", "own-trace.txt"):
        shutil.copy(EXAMPLES / name, name)
    Path("params.yaml").write_text("imports: {mine: {path: own-trace.txt, from: 'own_check.py:IMPORTER'}}")
    tieout("stage", "corpus")
    before = Path("data/corpus.json").read_text()
    Path("own_check.py").write_text(Path("own_check.py").read_text() + "\n")
    tieout("stage", "corpus")
    assert Path("data/corpus.json").read_text() != before


def test_an_earlier_version_of_the_agent_earns_nothing_for_this_one():
    record("runs/a", arena(MINE))
    record("runs/b", arena(MINE, environments=["crypto"]))
    assert gate("runs").code == 0
    Path("agent.py").write_text(AGENT.format("Second."))
    record("runs/b", arena(MINE, environments=["crypto"]))
    result = gate("runs")
    assert (result.code, "mine is another agent here" in result.out) == (3, True)


def test_a_judges_labels_of_an_earlier_recording_do_not_count():
    record("runs/played", arena(MINE))
    with Provider(lambda _: completion('{"quote": "", "answer": "no"}')) as provider:
        record("runs/labels", {"suite": "judge", "routes": [served(provider)], "evidence": "runs/played"})
    assert gate("runs").code == 0
    Path("agent.py").write_text(AGENT.format("Second."))
    record("runs/played", arena(MINE))
    result = gate("runs")
    assert (result.code, "labels are of an earlier recording" in result.out) == (3, True)


def test_a_run_that_has_lost_its_manifest_is_still_read():
    record("runs/a", arena(MINE))
    record("runs/older/b", arena(MINE, environments=["crypto"]))
    Path("runs/older/b/manifest.json").unlink()
    result = gate("runs")
    assert (result.code, "no manifest pins" in result.out) == (3, True)


def test_a_folder_of_rounds_is_read_under_either_suffix():
    Path("logs").mkdir()
    write_rounds(Path("logs/a.jsonl"), [clean(route="mine")])
    write_rounds(Path("logs/b.ndjson"), [clean(route="mine", account="b", before={"cash": 1, "positions": {}})])
    assert gate("logs").code == 1


def test_candidates_that_saw_other_prices_are_not_paired():
    for name, slope in (("careful", 1), ("idle", -1)):
        bars = "".join(f"2026-01-{day:02},X{f',{100 + slope * day}' * 4}\n" for day in range(1, 29))
        Path(f"{name}.csv").write_text(f"date,ticker,open,high,low,close\n{bars}")
        record(f"runs/{name}", arena(f"scripted/{name}", environments=[{"name": "own", "market": f"{name}.csv"}]))
    result = tieout("compare", "runs", "--baseline", "idle", "--candidate", "careful")
    assert (result.code, "with different prices" in result.err) == (2, True)


def test_the_verdict_names_only_the_environments_that_a_gate_read():
    Path("lenient.yaml").write_text("thresholds: [{check: ledger.cash, suite: arena, max_failures: 0}]")
    live = clean(route="mine", account="b", suite="live", environment="prod")
    result = gate(write_rounds(Path("bot.jsonl"), [clean(route="mine", environment="paper"), live]))
    assert "in paper. No gate applies in prod." in result.out


def test_a_threshold_on_one_drill_counts_no_other():
    Path("lenient.yaml").write_text("thresholds: [{check: decision.valid, drill: strict, at_least: 0.9}]")
    rounds = [clean(route="mine", drill="other", variant="base", decision=decision(), repeat=n) for n in range(19)]
    rounds.append(clean(route="mine", drill="strict", variant="base", decision={"text": "Junk."}))
    assert gate(write_rounds(Path("bot.jsonl"), rounds)).code == 1
