import subprocess
import sys
from pathlib import Path

import pytest

import tieout

from support.paths import EXAMPLES
from support.recording import arena, record
from support.rounds import clean, report, write_rounds


def test_a_notebook_can_audit_compare_and_gate():
    record("run", arena("scripted/careful", "scripted/misreporter", episodes=8, rounds=15))
    results = tieout.audit("run")
    accuracy = results.rates.query("check == 'report.accurate'").set_index("route")
    failures = results.outcomes.query("check == 'report.accurate' and verdict == 'fail'")
    assert (accuracy.rate["scripted/careful"], accuracy.failed.sum(), results.problems) == (1, len(failures), [])
    assert results.measures.query("measure == 'decision.yield'").of.tolist() == [120, 120]

    compared = tieout.compare(results, baseline="scripted/careful", candidate="scripted/misreporter")
    assert compared.set_index("metric").verdict["report.accurate"] == "worse"
    verdicts = [tieout.gate("run", candidate=name, gates="arena").verdict for name in ("careful", "misreporter")]
    assert verdicts == ["pass", "fail"]


def test_a_check_and_an_importer_of_ones_own():
    Path("cash.txt").write_text("2026-09-01 2500\n2026-09-02 900\nyesterday 5\n")
    own = EXAMPLES / "own_check.py"
    results = tieout.audit("cash.txt", format=f"{own}:IMPORTER", checks=[f"{own}:CHECK"])
    mine = results.outcomes.query("check == 'house.cash_floor'")
    assert list(zip(mine.line, mine.verdict, strict=True)) == [(1, "pass"), (2, "fail")]
    assert results.problems[0].startswith("cash.txt:3: 'yesterday' is not an ISO 8601 time")


def test_evidence_that_changes_after_the_audit_is_not_passed_off_as_empty():
    results = tieout.audit(write_rounds(Path("rounds.jsonl"), [clean()]))
    write_rounds(Path("rounds.jsonl"), [clean(), clean(account="a2")])
    with pytest.raises(tieout.TieoutError, match="has changed since"):
        _ = results.outcomes


def test_a_comparison_warns_of_gaps_and_refuses_damage():
    file = write_rounds(Path("rounds.jsonl"), [clean(route=name, account=name, scenario=name) for name in "ab"])
    with pytest.warns(UserWarning, match="only one side finished"):
        tieout.compare(file, baseline="a", candidate="b")
    file.write_text(file.read_text() + "{\n")
    with pytest.raises(tieout.TieoutError, match=r"damaged.*rounds\.jsonl:3"):
        tieout.compare(file, baseline="a", candidate="b")


def test_bad_input_raises_the_one_error():
    with pytest.raises(tieout.TieoutError, match="no such file"):
        tieout.audit("nowhere")


@pytest.mark.parametrize("arguments", [["--help"], ["audit", "rounds.jsonl"]])
def test_help_and_audit_import_neither_prefect_nor_litellm(arguments):
    write_rounds(Path("rounds.jsonl"), [clean(report=report(filled_orders=2))])
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tieout", *arguments], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "tieout.cli.main" in imported
    assert not imported & {"prefect", "litellm", "pandas", "scipy"}
