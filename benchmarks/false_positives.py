"""How often `tieout compare` calls equal agents different, how often it finds a real difference, and whether a
rate's interval covers the truth. Seeded, so every run prints the same.

python benchmarks/false_positives.py [--trials 10000]

Whether a round passes is a threshold on an AR(1) series, so failures come in streaks. Half of the series' variance is
the market's, which both agents of a pair share, and the rest is each agent's own.
"""

import argparse
import sys

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtri

from tieout.analysis.comparison import Paired
from tieout.analysis.intervals import CONFIDENCE, share_interval
from tieout.analysis.metrics import Metric
from tieout.checks.measures import Ratio

SEED, EPISODES, ROUNDS, PASS_RATE = 7, 8, 250, 0.8
AUTOCORRELATIONS = (0, 0.5, 0.9)
GAINS = (0.05, 0.1)
FAMILY = 10  # tests in one comparison
MOST_FALSE = 0.06
BATCH = 250
CHECK, RETURN = Metric("decision.valid", True), Metric("return.marked", False)


def series(random: np.random.Generator, trials: int, autocorrelation: float) -> np.ndarray:
    """Stationary and of unit variance, as [trial, agent, episode, round]."""
    noise = random.standard_normal((trials, 3, EPISODES, ROUNDS))
    noise[..., 1:] *= np.sqrt(1 - autocorrelation**2)
    paths = lfilter([1], [1, -autocorrelation], noise)
    return (paths[:, :1] + paths[:, 1:]) / np.sqrt(2)


def passes(paths: np.ndarray, rate: float) -> np.ndarray:
    return (paths < ndtri(rate)).sum(axis=-1)


def called(metric: Metric, baseline: np.ndarray, candidate: np.ndarray, tests: int = 1) -> np.ndarray:
    """For each trial, 1 if the product's interval calls the candidate better, -1 if worse, and else 0."""
    of, calls = ROUNDS if metric.is_share else 1, []
    for theirs, ours in zip(baseline.tolist(), candidate.tolist(), strict=True):
        pairs = tuple((Ratio(a, of), Ratio(b, of)) for a, b in zip(theirs, ours, strict=True))
        low, high = Paired(metric, pairs).interval(1 - (1 - CONFIDENCE) / tests)
        calls.append((low > 0) - (high < 0))
    return np.array(calls)


def batch(paths: np.ndarray) -> dict[str, np.ndarray]:
    theirs, ours = passes(paths, PASS_RATE).swapaxes(0, 1)
    pooled = (theirs + ours).sum(axis=1) / (2 * EPISODES * ROUNDS)
    naive = (ours - theirs).sum(axis=1) / (EPISODES * ROUNDS)
    low, high = np.array([share_interval([Ratio(count, ROUNDS) for count in row]) for row in ours.tolist()]).T
    return {
        "equal, a check": called(CHECK, theirs, ours) != 0,
        "equal, a return": called(RETURN, *paths.mean(axis=-1).swapaxes(0, 1)) != 0,
        f"equal, any of {FAMILY} checks": called(CHECK, theirs, ours, FAMILY).reshape(-1, FAMILY).any(axis=1),
        "rounds as samples, for contrast": abs(naive) > 1.96 * np.sqrt(2 * pooled * (1 - pooled) / EPISODES / ROUNDS),
        **{
            f"power, +{gain * 100:g} points, {tests} test{'s' * (tests > 1)}": (
                called(CHECK, theirs, passes(paths[:, 1], PASS_RATE + gain), tests) == 1
            )
            for gain in GAINS
            for tests in (1, FAMILY)
        },
        "a rate's interval covers it": (low <= PASS_RATE) & (high >= PASS_RATE),
        "that interval's mean width": high - low,
    }


def simulate(trials: int, autocorrelation: float) -> dict[str, float]:
    random = np.random.default_rng([SEED, round(autocorrelation * 100)])
    batches = [batch(series(random, BATCH, autocorrelation)) for _ in range(-(-trials // BATCH))]
    return {name: float(np.concatenate([each[name] for each in batches]).mean()) for name in batches[0]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=10_000)
    trials = parser.parse_args().trials
    columns = [simulate(trials, autocorrelation) for autocorrelation in AUTOCORRELATIONS]
    print(f"{trials:,} trials of {EPISODES} scenarios of {ROUNDS} rounds, at a pass rate of {PASS_RATE:.0%}\n")
    print(f"| Autocorrelation | {' | '.join(map(str, AUTOCORRELATIONS))} |\n|---|{'---|' * len(columns)}")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(f'{column[name]:.1%}' for column in columns)} |")
    worst = max(share for column in columns for name, share in column.items() if name.startswith("equal"))
    return int(worst > MOST_FALSE)


if __name__ == "__main__":
    sys.exit(main())
