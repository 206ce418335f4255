import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tieout.analysis.intervals import independent, metric_interval, share_interval
from tieout.analysis.metrics import Metric
from tieout.checks.measures import Ratio

from support.scores import CHECK, SOUND, score, weeks


def rate_interval(scores, check, activity=None):
    return metric_interval(scores, Metric(check, True, activity))


def sizes(scores):
    return sorted(map(len, independent(scores)))


def test_repeats_of_a_scenario_are_one_unit():
    assert sizes([score(repeat=repeat, week=week) for repeat in range(3) for week in range(2)]) == [3, 3]


@pytest.mark.parametrize(
    ("windows", "expected"),
    [
        ([(0, 6), (7, 13)], [1, 1]),
        ([(0, 7), (7, 14)], [1, 1]),
        ([(0, 8), (7, 14)], [2]),
        ([(0, 6), (0, 6)], [2]),
        ([(3, 3), (3, 3)], [2]),
        ([(0, 30), (2, 3), (10, 12), (31, 40)], [1, 3]),
        ([(0, 10), (5, 15), (12, 20)], [3]),
    ],
)
def test_overlapping_windows_are_one_unit(windows, expected):
    assert sizes([score(week=week, days=days) for week, days in enumerate(windows)]) == expected


def test_generated_scenarios_are_independent_unless_they_are_windows_of_the_arenas_one_path():
    assert sizes(weeks(number=2, days=(0, 6), synthetic=True)) == [1, 1]
    assert sizes(weeks(number=2, days=(0, 6), synthetic=True, provenance=SOUND)) == [2]


def test_tasks_without_times_are_independent():
    assert sizes(weeks(number=3, first=None, last=None)) == [1, 1, 1]


def test_one_scenario_has_no_interval_however_long():
    assert rate_interval([score(90_000, 10_000, repeat=repeat) for repeat in range(9)], CHECK) is None


def test_an_interval_covers_only_the_activity_asked_for():
    scores = weeks(20, activity="idle") + weeks(0, 20)
    assert rate_interval(scores, CHECK, "active")[0] == 0
    assert rate_interval(scores, CHECK, "idle")[1] == 1


@pytest.mark.parametrize("passed", [0, 1, 7, 12])
def test_single_cases_give_clopper_pearson(passed):
    ratios = [Ratio(int(index < passed), 1) for index in range(12)]
    assert share_interval(ratios) == pytest.approx(tuple(stats.binomtest(passed, 12).proportion_ci()), abs=1e-6)


def test_more_rounds_do_not_narrow_an_interval_and_more_scenarios_do():
    assert rate_interval(weeks(20), CHECK) == rate_interval(weeks(2000), CHECK) == (0.630583, 1)
    assert rate_interval(weeks(20, number=72), CHECK)[0] > 0.95 > rate_interval(weeks(20, number=71), CHECK)[0]


def test_it_covers_a_rate_whose_failures_all_fall_in_rare_scenarios():
    draw = random.Random(1)
    intervals = [share_interval([Ratio(20 * (draw.random() > 0.1), 20) for _ in range(8)]) for _ in range(500)]
    assert sum(low <= 0.9 <= high for low, high in intervals) >= 475


@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 10_000)).filter(any), min_size=2, max_size=30))
def test_an_interval_holds_the_pooled_rate(counts):
    low, high = share_interval([Ratio(passed, passed + failed) for passed, failed in counts])
    assert 0 <= low <= sum(passed for passed, _ in counts) / sum(map(sum, counts)) + 1e-6
    assert sum(passed for passed, _ in counts) / sum(map(sum, counts)) - 1e-6 <= high <= 1


def test_a_mean_has_students_interval():
    returns = [0.02, -0.01, 0.03, 0.0, 0.05, -0.02]
    scores = [score(week=week, measures={"return.marked": (value, 1)}) for week, value in enumerate(returns)]
    metric = Metric("return.marked", False)
    assert metric_interval(scores, metric) == pytest.approx(tuple(stats.ttest_1samp(returns, 0).confidence_interval()))
    assert metric_interval(scores[:5], metric) is None
