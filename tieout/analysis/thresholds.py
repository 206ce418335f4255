"""A gates file. Anything in it that could not be enforced as written is refused."""

from math import isfinite
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from tieout.analysis.metrics import Metric
from tieout.base.errors import TieoutError
from tieout.base.serial import Record
from tieout.base.settings import Configs, Settings, convert, read_yaml, suggest
from tieout.checks.measures import MEASURES
from tieout.checks.narrative.truth import ACTION, FIGURES
from tieout.checks.trading.decision import Activity

Cases = Annotated[int, Meta(ge=0)]
Excuse = Literal["frozen", "not_requested", "borrowing"]  # what an imported round may say, to be spared a check
PROSE_CHECKS = (ACTION, FIGURES)
SUFFIXES = (".yaml", ".yml", ".json")
_PROVENANCE = {"doctor": "every episode began with a clean doctor", "replayed": "every journal replays exactly"}


class Threshold(Settings):
    name: str | None = None
    """A title for the verdict."""
    check: str | None = None
    """The pass rate to bound."""
    measure: str | None = None
    """Or the measure."""
    provenance: Literal["doctor", "replayed"] | None = None
    """Or that each episode began with a clean doctor, or was reproduced by replay."""

    suite: str | None = None
    """Only this suite."""
    environment: str | None = None
    """Only this environment."""
    drill: str | None = None
    """Only drills of this profile."""
    activity: Activity | None = None
    """Only rounds with orders or fills, or without."""

    at_least: float | None = None
    """The lowest value; a rate runs from 0 to 1."""
    at_most: float | None = None
    """The highest."""
    max_failures: Cases | None = None
    """Cases that may fail, in each cell."""
    max_habit: Annotated[float, Meta(ge=0, le=1)] | None = None
    """Of the rounds whose prose speaks of any one topic, such as fees, the share that may be false, once three are."""
    max_regression: Annotated[float, Meta(ge=0)] | None = None
    """The loss allowed against a baseline."""

    min_scorable: Cases = 1
    """Fewer cases are inconclusive."""
    max_unscorable: Annotated[float, Meta(ge=0, le=1)] = 0.1
    """A larger unscorable share is inconclusive."""
    max_gaps: Cases | None = None
    """Cases that a hole in the record may hide, such as a report without an account to check it by."""
    confidence: Annotated[float, Meta(ge=0.5, lt=1)] | None = None
    """The whole interval, at this level, must clear the bounds."""
    optional: bool = False
    """Pass where the source keeps nothing of the kind."""

    def __post_init__(self) -> None:
        stated = {key for key, value in msgspec.to_builtins(self).items() if value is not None}
        if len(stated & {"check", "measure", "provenance"}) != 1:
            raise ValueError("give exactly one of `check`, `measure` and `provenance`")
        if self.provenance:
            if extra := sorted(stated - {"name", "provenance", "suite", "environment", "drill"}):
                raise ValueError(f"`provenance` must hold for every episode, so remove `{extra[0]}`")
            return
        if self.measure is not None:
            self._require_measurable(self.measure, stated)
        bounds = sorted(stated & {"at_least", "at_most", "max_regression"})
        if self.max_habit is not None and (self.check not in PROSE_CHECKS or self.activity):
            raise ValueError(f"`max_habit` applies to all rounds of {' and '.join(PROSE_CHECKS)}")
        if not bounds and self.max_failures is None and self.max_habit is None:
            raise ValueError("this bounds nothing; add `at_least`, `at_most`, `max_failures` or `max_regression`")
        if not bounds and self.confidence:
            raise ValueError("`confidence` applies to `at_least`, `at_most` and `max_regression`; add one")
        for key in bounds:
            if not isfinite(value := getattr(self, key)):
                raise ValueError(f"`{key}` must be a finite number")
            if self.metric.is_share and not 0 <= value <= 1:
                raise ValueError(f"`{key}` is a share from 0 to 1; write 95% as 0.95")
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            raise ValueError("`at_least` is above `at_most`, so nothing could pass")

    def _require_measurable(self, measure: str, stated: set[str]) -> None:
        if measure not in MEASURES:
            raise ValueError(f"there is no measure {measure}; {suggest(measure, MEASURES)}")
        if extra := sorted(stated & {"activity", "max_failures", "max_gaps", "optional"}):
            raise ValueError(f"`{extra[0]}` applies to a check, not to a measure")
        if self.max_regression is not None and MEASURES[measure] is None:
            raise ValueError(f"neither way is better for {measure}, so it cannot regress; use `at_least` or `at_most`")

    @property
    def metric(self) -> Metric:
        return Metric(self.check or self.measure or "", self.measure is None, self.activity)

    def __str__(self) -> str:
        metric = self.metric
        bounds = {"at least": self.at_least, "at most": self.at_most, "regresses by at most": self.max_regression}
        terms = [f"{words} {metric.words(bound)}" for words, bound in bounds.items() if bound is not None]
        if self.max_failures is not None:
            terms.append(f"fails at most {self.max_failures:,} times" if self.max_failures else "never fails")
        if self.max_habit is not None:
            terms.append(f"is false in at most {self.max_habit:.0%} on any topic")
        parts = (
            _PROVENANCE[self.provenance] if self.provenance else metric.name,
            self.activity and f"on {self.activity} rounds",
            " and ".join(terms),
            self.confidence and f"with {self.confidence * 100:g}% confidence",
            self.suite and f"in the {self.suite} suite",
            self.drill and f"in a {self.drill} drill",
            self.environment and f"in {self.environment}",
            self.optional and "where there is evidence",
        )
        return " ".join(str(part) for part in parts if part)


class GatesFile(Settings):
    thresholds: tuple[Threshold, ...] | None = None
    """All must hold."""
    with_baseline: tuple[Threshold, ...] | None = None
    """More thresholds, enforced only when a baseline is named."""
    include: tuple[str, ...] | str = ()
    """Other gates files to add."""
    allow: tuple[Excuse, ...] = ()
    """Excuses that an imported round may make; any other is inconclusive."""


class Gates(Record):
    name: str
    thresholds: tuple[Threshold, ...]
    with_baseline: tuple[Threshold, ...] = ()
    allow: frozenset[Excuse] = frozenset()


def load_gates(file_or_name: Path | str = "default", root: Path = Path()) -> Gates:
    """A file, or a name in the study's configs/gates/, or a shipped one."""
    path = _locate(str(file_or_name), Path(), root, "gates")
    files = _with_includes(path, root, {})
    thresholds = tuple(threshold for file in files for threshold in file.thresholds or ())
    if not thresholds:
        raise TieoutError(f"{path}: has no gates, and would pass anything; list some under `thresholds`")
    with_baseline = tuple(threshold for file in files for threshold in file.with_baseline or ())
    return Gates(path.stem, thresholds, with_baseline, frozenset(excuse for file in files for excuse in file.allow))


def _locate(reference: str, folder: Path, root: Path, asked_at: str) -> Path:
    path = folder / reference
    if path.suffix.lower() in SUFFIXES or Path(reference).name != reference or path.is_file():
        return path
    return Configs(root).find("gates", reference, asked_at)


def _read(path: Path) -> GatesFile:
    """A key left blank would mean the same as none, and loosen its gate without a word."""
    content = read_yaml(path)
    file = convert(content, GatesFile, str(path))
    for part in ("thresholds", "with_baseline"):
        for index, written in enumerate(content.get(part) or ()):
            if blank := next((key for key, value in written.items() if value is None), None):
                raise TieoutError(f"{path}: {part}[{index}].{blank}: has no value; give it one, or remove it")
    return file


def _with_includes(path: Path, root: Path, seen: dict[Path, bool]) -> list[GatesFile]:
    """Each file once, after those that it includes. `seen` says of each whether it has been read to its end."""
    if path.resolve() in seen:
        if seen[path.resolve()]:
            return []
        raise TieoutError(f"{path}: include: leads in a circle; include a file of another name")
    seen[path.resolve()] = False
    file, files = _read(path), []
    for reference in (file.include,) if isinstance(file.include, str) else file.include:
        files += _with_includes(_locate(reference, path.parent, root, f"{path}: include"), root, seen)
    seen[path.resolve()] = True
    return [*files, file]
