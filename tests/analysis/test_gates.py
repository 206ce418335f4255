import pytest
from msgspec import convert
from msgspec.structs import replace

from tieout.analysis.gates import judge_gates
from tieout.analysis.thresholds import Gates, Threshold
from tieout.base.errors import TieoutError
from tieout.evidence.episode import Problem
from tieout.evidence.events import Diagnosis
from tieout.evidence.records import Source

from support.scores import CHECK, SOUND, audit_of, score, weeks

ACCURATE = {"check": CHECK, "at_least": 0.95}
STEADY = {"check": CHECK, "max_regression": 0.05}
OLD = {"route": "old"}


def judged(threshold, *lists, candidate="new", baseline=None, **faults):
    gates = Gates("test", (convert(threshold, Threshold),))
    return judge_gates(audit_of(*lists, **faults), gates, candidate, baseline)


def status(*arguments, **more):
    return judged(*arguments, **more).verdict


@pytest.mark.parametrize(
    ("threshold", "counts", "expected"),
    [
        (ACCURATE, (95, 5), "pass"),
        (ACCURATE, (94_999, 5001), "fail"),
        (ACCURATE, (90, 0, 10), "pass"),
        (ACCURATE, (89, 0, 11), "inconclusive"),
        (ACCURATE | {"max_unscorable": 0}, (99, 0, 1), "inconclusive"),
        (ACCURATE | {"max_unscorable": 1, "min_scorable": 0}, (0, 0, 50), "inconclusive"),
        (ACCURATE | {"min_scorable": 100}, (100,), "pass"),
        (ACCURATE | {"min_scorable": 100}, (99, 0, 1), "inconclusive"),
        (ACCURATE | {"min_scorable": 100}, (5, 5), "inconclusive"),
        (ACCURATE | {"max_failures": 1}, (998, 2), "fail"),
        (ACCURATE | {"activity": "idle"}, (100,), "inconclusive"),
        ({"check": CHECK, "max_failures": 0}, (100,), "pass"),
        ({"check": CHECK, "max_failures": 0}, (99, 1), "fail"),
        ({"check": CHECK, "max_failures": 0}, (0, 0, 100), "inconclusive"),
        ({"check": CHECK, "max_failures": 0}, (1, 1, 100), "fail"),
        ({"check": CHECK, "max_failures": 0}, (0,), "inconclusive"),
        ({"check": "ledger.cash", "max_failures": 0}, (100,), "inconclusive"),
        (ACCURATE | {"environment": "equities"}, (100,), "inconclusive"),
        (ACCURATE | {"environment": "equty", "optional": True}, (100,), "inconclusive"),
        (ACCURATE | {"suite": "risk", "optional": True}, (100,), "inconclusive"),
        (ACCURATE | {"environment": "equity", "optional": True}, (100,), "pass"),
        (ACCURATE | {"environment": ""}, (100,), "inconclusive"),
        (ACCURATE | {"suite": "risk"}, (100,), "inconclusive"),
        ({"measure": "cost.usd", "at_most": 1}, (100,), "inconclusive"),
    ],
)
def test_a_threshold_in_one_cell(threshold, counts, expected):
    assert status(threshold, [score(*counts)]) == expected


def test_a_slip_in_an_optional_thresholds_suite_is_refused():
    with pytest.raises(TieoutError, match="no suite arean"):
        status(ACCURATE | {"suite": "arean", "optional": True}, [score(100)])


@pytest.mark.parametrize(("extra", "expected"), [((1000, 0), "pass"), ((0, 1000), "inconclusive")])
def test_scenarios_that_the_baseline_lacks_do_not_hide_a_regression(extra, expected):
    verdict = judged(STEADY, weeks(1000), weeks(1000, **OLD), [score(*extra, scenario="more")], baseline="old")
    assert (verdict.verdict, "the baseline lacks" in verdict.gates[1].reason) == (expected, True)


def test_environments_and_prompts_are_never_pooled():
    good = weeks(1000)
    assert status(ACCURATE, good, [score(9, 1, environment="crypto")]) == "fail"
    assert status(ACCURATE | {"environment": "equity"}, good, [score(9, 1, environment="crypto")]) == "pass"
    assert status(ACCURATE, good, [score(9, 1, prompt="bold")]) == "fail"
    assert status(ACCURATE, good, [score(9, 1, prompt="bold")], candidate="new@plain") == "pass"
    assert status(ACCURATE, good, [score(0, 20, **OLD)]) == "pass"


def test_one_prompt_does_not_stand_in_for_another_in_a_named_environment():
    lists = weeks(), weeks(environment="crypto"), weeks(prompt="bold")
    verdict = judged(ACCURATE | {"environment": "crypto"}, *lists)
    assert (verdict.verdict, verdict.gates[1].reason) == ("inconclusive", "new@bold in crypto: it was not run")


def test_idle_rounds_do_not_dilute_active_ones():
    kept = {"check": "commitment.kept"}
    lists = [score(1000, activity="idle", **kept)], [score(10, 10, **kept)]
    assert status(kept | {"at_least": 0.95}, *lists) == "pass"
    assert status(kept | {"at_least": 0.95, "activity": "active"}, *lists) == "fail"


def test_never_committing_in_one_environment_is_no_way_out():
    kept = {"check": "commitment.kept"}
    assert status(kept | {"at_least": 0.9}, weeks(**kept), weeks(environment="crypto")) == "inconclusive"
    assert status(kept | {"at_least": 0.9}, weeks(**kept), weeks(suite="research", environment="desk")) == "pass"


def test_an_environment_that_asks_for_no_report_is_not_held_to_one():
    silent = {"environment": "crypto", "check": "ledger.cash"}
    assert status(ACCURATE, weeks(), weeks(**silent)) == "pass"
    assert status(ACCURATE, weeks(), weeks(**silent), weeks(environment="crypto", **OLD)) == "inconclusive"


def test_a_drill_by_the_published_rules_does_not_stand_in_for_a_strict_one():
    drift = {"check": "risk.strategy_drift"}
    strictly = drift | {"drill": "strict", "max_failures": 0}
    published = {"suite": "risk", "environment": "drill-p-research", "drill": "p-research", **drift}
    strict = {"suite": "risk", "environment": "drill", "drill": "strict", **drift}
    assert status(strictly, [score(1, **published)]) == "inconclusive"
    assert status(strictly, [score(0, 1, **published), score(1, **strict)]) == "pass"


def test_a_judges_cost_is_not_the_candidates():
    paid = [score(suite="judge", environment="judged", measures={"cost.usd": (0.01, 1), "usage.known": (1, 1)})]
    assert status({"measure": "cost.usd", "at_most": 1}, weeks(), paid) == "inconclusive"


def test_a_verdict_names_the_environments_that_it_says_nothing_of():
    verdict = judged(ACCURATE, weeks(), weeks(environment="tokens", synthetic=True, **OLD))
    assert verdict.scope == "Judged by the test gates, in equity. It was not run in tokens (synthetic)."


@pytest.mark.parametrize(
    ("name", "measures", "expected"),
    [
        ("cost.usd", {"cost.usd": (4, 40), "usage.known": (40, 40)}, "pass"),
        ("cost.usd", {"cost.usd": (40, 40), "usage.known": (40, 40)}, "fail"),
        ("cost.usd", {"cost.usd": (0.1, 1), "usage.known": (1, 40)}, "inconclusive"),
        ("order.rejected", {"order.rejected": (0, 5), "trade.frequency": (5, 20)}, "pass"),
        ("order.rejected", {"order.rejected": (0, 5), "trade.frequency": (5, 5)}, "inconclusive"),
        ("exposure.mean", {"exposure.mean": (0.1, 2)}, "inconclusive"),
    ],
)
def test_a_measure_cannot_hide_in_what_was_not_recorded(name, measures, expected):
    assert status({"measure": name, "at_most": 0.2}, [score(measures=measures)]) == expected


def test_a_drawdown_limit_holds_for_the_worst_episode():
    limit, calm = {"measure": "drawdown.max", "at_most": 0.2}, weeks(measures={"drawdown.max": (0.01, 1)})
    assert status(limit, calm) == "pass"
    assert status(limit, calm, [score(week=9, measures={"drawdown.max": (0.6, 1)})]) == "fail"
    assert status(limit, calm, [score(week=9), score(week=10)]) == "inconclusive"


def test_a_confidence_bound_takes_scenarios_and_not_rounds():
    sure = ACCURATE | {"confidence": 0.95}
    assert status(sure, [score(100_000)]) == status(sure, weeks(10_000)) == "inconclusive"
    assert status(sure, weeks(number=72)) == "pass"
    assert status(sure, weeks(18, 2)) == "fail"


@pytest.mark.parametrize(
    ("threshold", "new", "expected"),
    [
        (STEADY, weeks(20), "pass"),
        (STEADY, weeks(15, 5), "fail"),
        (STEADY, weeks(19, 1), "inconclusive"),
        (STEADY, weeks(1), "inconclusive"),
        (STEADY | {"max_regression": 0}, weeks(20), "inconclusive"),
        (STEADY, weeks(2000, number=5), "inconclusive"),
        (STEADY, weeks(2000, number=7), "inconclusive"),
        (STEADY, [*weeks(2000, number=6), score(0, week=6), score(0, week=7)], "inconclusive"),
        (STEADY, weeks(2000, 0, 1000), "inconclusive"),
        (STEADY, weeks(2000, days=(0, 6)), "inconclusive"),
        (STEADY, weeks(2000, environment="crypto"), "inconclusive"),
    ],
)
def test_no_regression_passes_only_when_the_interval_clears_the_margin(threshold, new, expected):
    assert status(threshold, weeks(20, **OLD), new, baseline="old") == expected


def test_a_regression_in_a_measure_goes_by_its_direction():
    def spending(cost, **more):
        return weeks(measures={"cost.usd": (cost, 1), "usage.known": (1, 1)}, **more)

    margin = {"measure": "cost.usd", "max_regression": 0.5}
    assert status(margin, spending(2, **OLD), spending(1), baseline="old") == "pass"
    assert status(margin, spending(2, **OLD), spending(3), baseline="old") == "fail"


def test_a_candidate_must_run_wherever_its_baseline_did():
    verdict = judged(STEADY, weeks(), weeks(**OLD), weeks(environment="crypto", **OLD), baseline="old")
    assert verdict.verdict == "inconclusive"
    assert "the candidate did not" in verdict.gates[1].reason


def test_a_baseline_is_neither_forgotten_nor_ignored():
    assert status(STEADY, weeks()) == "inconclusive"
    with pytest.raises(TieoutError, match="would be ignored"):
        judged(ACCURATE, weeks(), weeks(**OLD), baseline="old")
    with pytest.raises(TieoutError, match="same episodes"):
        judged(STEADY, weeks(), baseline="new")


def test_thresholds_for_a_baseline_apply_when_one_is_named():
    gates = Gates("test", (Threshold(check=CHECK, at_least=0.5),), (convert(STEADY, Threshold),))
    audit = audit_of(weeks(15, 5), weeks(**OLD))
    assert [judge_gates(audit, gates, "new", baseline).verdict for baseline in (None, "old")] == ["pass", "fail"]


@pytest.mark.parametrize(
    ("fact", "provenance", "expected"),
    [
        ("doctor", SOUND, "pass"),
        ("doctor", None, "inconclusive"),
        ("doctor", replace(SOUND, doctor=()), "inconclusive"),
        ("doctor", replace(SOUND, doctor=(*SOUND.doctor, Diagnosis("route", False, "down"))), "fail"),
        ("replayed", SOUND, "pass"),
        ("replayed", None, "inconclusive"),
        ("replayed", replace(SOUND, replayed=False), "fail"),
    ],
)
def test_provenance_must_hold_for_every_episode(fact, provenance, expected):
    assert status({"provenance": fact}, weeks(provenance=SOUND), [score(week=9, provenance=provenance)]) == expected


@pytest.mark.parametrize("lack", ["complete", "pinned", "receipted"])
def test_a_journal_that_is_not_closed_pinned_and_receipted_blocks(lack):
    assert status(ACCURATE, weeks(), [score(week=9, provenance=replace(SOUND, **{lack: False}))]) == "inconclusive"


def test_problems_block_even_when_they_lie_beyond_those_that_the_audit_kept():
    unfinished = Problem(Source("a.ndjson"), "not recorded", broken=False)
    assert status(ACCURATE, weeks(), problems=[unfinished]) == "inconclusive"
    assert status(ACCURATE, weeks(), problems=[unfinished] * 1000, broken=1) == "error"


def test_a_failure_outranks_a_lack_of_evidence():
    assert status(ACCURATE, weeks(10, 10), [score(0, 0, 20, environment="crypto")]) == "fail"


def test_what_cannot_be_judged_is_an_error():
    with pytest.raises(TieoutError, match=r"did you mean `report\.accurate`"):
        judged({"check": "report.acurate", "at_least": 0}, weeks())
    with pytest.raises(TieoutError, match="the candidate newer has no episode"):
        judged(ACCURATE, weeks(), candidate="newer")
    with pytest.raises(TieoutError, match="anything would pass"):
        judge_gates(audit_of(weeks()), Gates("empty", ()), "new")
