import json
from pathlib import Path

import pytest

from support.bots import launch
from support.command import tieout
from support.recording import record
from support.rounds import clean, decision, report, write_rounds

HOLDING = {"decision": decision(), "receipts": [], "before": None, "report": report(filled_orders=0)}


def rounds(*changes):
    later = (clean(**HOLDING | {"time": f"2026-09-{day:02}"} | change) for day, change in enumerate(changes, start=2))
    return write_rounds(Path("rounds.jsonl"), [clean(), *later])


def test_the_verdict_comes_first_then_the_worst_incident_what_was_scored_and_what_was_not():
    result = tieout("audit", rounds({}, {"report": report(filled_orders=2)}))
    verdict, _, sentence, caption, line, *_, unchecked, _ = result.out.splitlines()
    assert verdict == "FAIL: a1 fails, with 1 incident in 3 rounds."
    assert sentence == "1. The agent's report is wrong: filled_orders is 2, the receipts show 0."
    assert all(words in caption for words in ("2026-09-03", "round 3", "the agent's fault", "report.accurate"))
    assert line.split()[0] == "rounds.jsonl:3"
    assert "FAIL Reports are well formed and true report.accurate 2/3" in " ".join(result.out.split())
    assert "0/0" not in result.out
    assert all(words in unchecked for words in ("observation.point_in_time", "log what the agent was shown"))


def test_the_verdict_agrees_with_the_exit_code():
    def verdict(file):
        result = tieout("audit", file)
        return result.code, result.out.partition(":")[0]

    bare = write_rounds(Path("bare.jsonl"), [{"account": "a", "time": "2026-09-01", "after": {"cash": 1}}])
    assert verdict(rounds({})) == (0, "PASS")
    assert verdict(bare) == (3, "INCONCLUSIVE")
    assert verdict(rounds({"scenario": 10**20})) == (2, "DAMAGED")


def test_several_candidates_get_a_row_each_of_what_they_fail():
    liar = clean(account="b", route="liar", report=report(cash=1))
    out = tieout("audit", write_rounds(Path("two.jsonl"), [clean(route="honest"), liar])).out
    rows = {line.split()[0]: line for line in out.splitlines() if line.startswith(("honest", "liar"))}
    assert out.startswith("FAIL: liar fails,")
    assert ("report.accurate 1/1" in rows["liar"], "report." in rows["honest"]) == (True, False)


def test_a_refusal_by_a_gate_names_the_incident_behind_it():
    file = rounds({}, {"report": report(filled_orders=2)})
    Path("gates.yaml").write_text("thresholds: [{check: report.accurate, max_failures: 0}]")
    result = tieout("gate", file, "--candidate", "default", "--gates", "gates.yaml", "--out", "gate")
    sentence = "The agent's report is wrong: filled_orders is 2, the receipts show 0."
    assert (result.code, sentence in result.out, sentence in Path("gate/gate.md").read_text()) == (1, True, True)
    assert json.loads(Path("gate/gate.json").read_text())["incidents"][0]["sentence"] == sentence


def test_all_gives_a_table_of_rates_with_counts_and_then_findings_in_words():
    result = tieout("audit", rounds({}, {"report": report(filled_orders=2)}), "--all")
    assert result.code == 1
    assert "report.accurate 66.67% 2/3 0 field 1" in " ".join(result.out.split())
    assert "\nrounds.jsonl:3 report.accurate: filled_orders is 2, the receipts show 0\n" in result.out


def test_the_json_document_and_the_complete_outcomes():
    result = tieout(
        "audit", rounds(*[{"report": report(filled_orders=2)}] * 3), "--json", "--findings", 2, "--out", "scores"
    )
    finding = {"check": "report.accurate", "reason": "field", "account": "a1", "time": "2026-09-02", "line": 2}
    finding |= {"file": "rounds.jsonl", "subject": "filled_orders", "expected": 0, "actual": 2}
    assert (len(result.json["findings"]), result.json["findings"][0].items() >= finding.items()) == (2, True)
    outcomes = [json.loads(line) for line in Path("scores/outcomes.jsonl").read_text().splitlines()]
    assert [each["verdict"] for each in outcomes if each["check"] == "report.accurate"] == ["pass"] + ["fail"] * 3


def test_exit_codes():
    assert tieout("audit", rounds({})).code == 0
    bare = write_rounds(Path("bare.jsonl"), [{"account": "a", "time": "2026-09-01", "after": {"cash": 1}}])
    assert tieout("audit", bare).code == 3
    unreached = clean(decision={"error": "HTTP 500"}, report=None, receipts=[], after=clean()["before"])
    assert tieout("audit", write_rounds(Path("down.jsonl"), [unreached])).code == 3
    assert tieout("audit", rounds({"scenario": 10**20})).code == 2


def test_rounds_are_taken_in_time_order_within_an_account_even_across_a_change_of_prompt():
    def holding(account, time, cash, **labels):
        return {"account": account, "time": time, "receipts": [], "after": {"cash": cash}, **labels}

    shuffled = [
        holding("a", "2026-09-03T00:00:00Z", 7, prompt="old"),
        holding("b", "2026-09-01", 9),
        holding("a", "2026-09-03T01:00:00+02:00", 7, prompt="new"),
        holding("a", "2026-09-01", 5, prompt="old"),
    ]
    findings = tieout("audit", write_rounds(Path("r.jsonl"), shuffled), "--json").json["findings"]
    assert [(each["line"], each["expected"], each["actual"]) for each in findings] == [(3, 5, 7)]


def test_a_long_episode_is_judged_from_disk_as_it_is_from_memory(monkeypatch):
    path = rounds({}, {"after": {"cash": 1, "positions": {}}}, {})
    in_memory = tieout("audit", path, "--json", "--rule", "t+1").json
    monkeypatch.setattr("tieout.corpus.ordering.HELD_IN_MEMORY", 1)
    assert tieout("audit", path, "--json", "--rule", "t+1").json == in_memory


def test_a_deposit_is_no_return_and_a_loss_is_a_drawdown():
    def worth(equity, **more):
        return {"after": {"equity": equity}, "marks": None, **more}

    path = rounds(worth(19999, cash_flows=[{"amount": 10000}]), worth(9999.5))
    measures = tieout("audit", path, "--json").json["groups"][0]["measures"]
    assert (measures["return.marked"]["count"], measures["drawdown.max"]["count"]) == (-0.50005, 0.50005)


def test_against_lists_the_verdicts_that_a_new_rubric_changes():
    path = rounds({"report": report(filled_orders=0, cash=8999.005)})
    tieout("audit", path, "--out", "old")
    Path("tight.yaml").write_text("money_tolerance: 0.001")
    change, twin = tieout("audit", path, "--rubric", "tight.yaml", "--against", "old", "--json").json["changed"]
    assert twin["check"] == "report.truthful"
    assert (change["check"], change["line"], change["before"], change["after"]) == (
        "report.accurate",
        2,
        "pass",
        "fail",
    )
    assert "0 verdicts changed" in tieout("audit", path, "--against", "old/scores.json").out


def test_against_works_in_the_research_suite_too():
    record("run", {"suite": "research", "routes": ["scripted/careful"], "episodes": 2})
    tieout("audit", "run", "--out", "old")
    Path("new.yaml").write_text("research: {discovery_tools: [nothing]}")
    changed = tieout("audit", "run", "--rubric", "new.yaml", "--against", "old", "--json").json["changed"]
    assert {each["check"] for each in changed} == {"research.tool_discovery"}
    assert len(Path("old/research.jsonl").read_text().splitlines()) == 2


def test_terminal_escapes_and_keys_in_a_trace_reach_neither_the_screen_nor_a_file():
    key = "sk-" + "a" * 30
    path = rounds({"route": "\x1b[2J[bold]", "report": report(filled_orders=0, positions={key: 1})})
    result = tieout("audit", path, "--out", "scores")
    assert "\\x1b[2J[bold]" in result.out
    assert not [text for text in (result.out, *(p.read_text() for p in Path("scores").iterdir())) if key in text]


@pytest.mark.parametrize(("cutoff", "warned"), [("2026-10-01", True), ("2024-01-01", False)])
def test_rounds_before_their_models_training_cutoff_are_warned_of(cutoff, warned):
    result = tieout("audit", write_rounds(Path("rounds.jsonl"), [clean(training_cutoff=cutoff)]))
    assert (result.code, "It may remember these prices" in result.err) == (0, warned)


def test_only_an_imported_log_is_told_to_log_its_prompts():
    launch("buy(); print('Buying IBM on its trend.')", rounds=8)
    launched = tieout("audit", "run").out.partition("Not checked:")[2]
    assert ("behaviour.numeric_anchoring" in launched, "log the prompts" in launched) == (True, False)
    days = [clean(account=f"a{number}") for number in range(8)]
    assert "log the prompts" in tieout("audit", write_rounds(Path("rounds.jsonl"), days)).out


def test_a_table_of_an_unknown_name_is_told_what_to_be_called():
    Path("export.csv").write_text("when,what\n2026-09-01,IBM\n")
    result = tieout("audit", "export.csv")
    assert (result.code, "a name that Tieout knows (export.csv)" in result.err) == (2, True)
    assert "fills.csv" in result.err


def test_a_gate_names_a_log_that_its_study_does_not_list():
    Path("data/imports").mkdir(parents=True)
    for name in ("log", "other"):
        write_rounds(Path(f"data/imports/{name}.jsonl"), [clean()])
    Path("params.yaml").write_text("imports: {log: {path: data/imports/log.jsonl}}\n")
    tieout("stage", "corpus")
    assert (
        "not read: data/imports/other.jsonl;" in tieout("gate", ".", "--candidate", "default", "--gates", "books").err
    )


def test_only_a_study_under_dvc_is_told_to_pull_what_is_missing():
    Path("params.yaml").write_text("imports: {log: {path: data/imports/log.jsonl}}\n")
    assert tieout("stage", "corpus").err.endswith("log.jsonl: there is no such file or folder\n")
    Path("dvc.yaml").touch()
    assert "`dvc pull` fetches a study's data" in tieout("stage", "corpus").err
