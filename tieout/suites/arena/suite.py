"""The arena suite: from a block of the matrix to its episodes."""

from collections.abc import Iterator
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from tieout.agents.route import load_route
from tieout.agents.scripted.catalogue import require_script
from tieout.analysis.candidates import is_named
from tieout.arena.harness import Harness, fitted, load_harness
from tieout.arena.loop import Setup
from tieout.base.errors import TieoutError
from tieout.base.serial import encode
from tieout.base.settings import Configs, Entry, References, Settings, merged
from tieout.broker.environment import Environment, Scenario
from tieout.broker.markets import Windows, require_as_many, scenarios
from tieout.corpus.paths import open_corpus
from tieout.evidence.events import Labels
from tieout.evidence.rounds import Round
from tieout.suites.arena.job import ArenaJob

Situations = list[tuple[Scenario, tuple[Round, ...]]]


class Block(Settings):
    routes: References
    """Who answers."""
    environments: References = ("equity",)
    """Markets and their terms, never pooled."""
    prompts: References = ("plain",)
    """Prompts, with their controls."""
    axes: dict[str, Annotated[list[Any], Meta(min_length=1)]] = {}
    """Dotted prompt settings, each with values to cross with the prompts."""
    episodes: Annotated[int, Meta(ge=1, le=10_000)] = 8
    """Windows of the market, the same for every candidate."""
    rounds: Annotated[int, Meta(ge=1, le=100_000)] | None = 20
    """In each; null runs forward."""
    windows: Windows = "consecutive"
    """Back to back, spread at random over the price file, or from these dates, each in quotes for DVC."""
    repeats: Annotated[int, Meta(ge=1, le=1000)] = 1
    """Runs of each window."""
    frozen: str | None = None
    """A run folder or journal whose situations are put to every candidate."""
    accounts_of: str | None = None
    """ROUTE[@PROMPT]: whose accounts in `frozen` those are. It becomes part of the environment's name."""

    def __post_init__(self) -> None:
        if self.frozen and self.windows != "consecutive":
            raise ValueError("`frozen` has the windows of the run that it names; leave `windows` out")
        if self.accounts_of and not self.frozen:
            raise ValueError("`accounts_of` chooses among the accounts of `frozen`; name that run folder too")
        for outer, inner in product(self.axes, repeat=2):
            if inner.startswith(f"{outer}."):
                raise ValueError(f"the axis `{inner}` lies within `{outer}`; set the outer one in each prompt instead")


def jobs(entry: Entry, configs: Configs) -> Iterator[ArenaJob]:
    block = entry.typed(Block)
    require_as_many(block.windows, entry)
    loaded = (load_route(route, configs, *entry.place("routes", index)) for index, route in enumerate(block.routes))
    routes = [require_script(route, "decision") for route in loaded]
    harnesses = list(_harnesses(block, entry, configs))
    for index, reference in enumerate(block.environments):
        named = configs.entry("environments", reference, *entry.place("environments", index))
        environment = named.typed(Environment)
        try:
            windows = _recorded(block, named.name) if block.frozen else _fresh(block, environment)
        except TieoutError as error:
            raise TieoutError(f"{': '.join(entry.place('environments', index))} ({named.name}): {error}") from None
        label, unsaid = _frozen_name(block, named.name, windows) if block.frozen else (named.name, None)
        prompts = [(name, fitted(harness, environment, configs)) for name, harness in harnesses]
        for route, (prompt, harness), (scenario, situations), repeat in product(
            routes, prompts, windows, range(block.repeats)
        ):
            labels = Labels("arena", label, route.name, prompt, scenario.name, repeat, synthetic=environment.synthetic)
            yield ArenaJob(route, Setup(labels, environment, harness, scenario, situations=situations), unsaid)


def _harnesses(block: Block, entry: Entry, configs: Configs) -> Iterator[tuple[str, Harness]]:
    """Each prompt at each point of the axes, under a name that says which."""
    for index, reference in enumerate(block.prompts):
        prompt = configs.entry("prompts", reference, *entry.place("prompts", index))
        load_harness(prompt, configs)  # so that a mistake in the prompt is not blamed on an axis
        for values in product(*block.axes.values()):
            point = dict(zip(block.axes, values, strict=True))
            changes: dict[str, Any] = reduce(merged, (_nested(key, value) for key, value in point.items()), {})
            settings = (f"{key.rpartition('.')[2]}={encode(value).decode()}" for key, value in point.items())
            try:
                yield "+".join([prompt.name, *settings]).replace('"', ""), load_harness(prompt, configs, changes)
            except TieoutError as error:
                raise TieoutError(f"{entry.file}: {entry.key}.axes: applied to {error}") from None


def _nested(dotted: str, value: Any) -> Any:
    return reduce(lambda inner, key: {key: inner}, reversed(dotted.split(".")), value)


def _fresh(block: Block, environment: Environment) -> Situations:
    return [(scenario, ()) for scenario in scenarios(environment, block.episodes, block.rounds, block.windows)]


def _recorded(block: Block, environment: str) -> Situations:
    """Of several recordings of one scenario, the first by name supplies the situations."""
    found: dict[str, tuple[Scenario, tuple[Round, ...]]] = {}
    everyone, chosen = set[str](), set[str]()
    for episode in open_corpus(Path(str(block.frozen)), "journals").whole_episodes("frozen"):
        labels = episode.labels
        if labels.environment == environment and (rounds := tuple(episode.rounds)[: block.rounds]):
            everyone.add(labels.candidate)
            if block.accounts_of is None or is_named(block.accounts_of, labels):
                chosen.add(labels.candidate)
                recorded = msgspec.convert(episode.settings["scenario"]["window"], Scenario)
                found.setdefault(recorded.start, (Scenario(recorded.start, len(rounds), recorded.seed), rounds))
    if not everyone:
        raise TieoutError(f"frozen: {block.frozen} holds no episode of this environment; name a run that does")
    if block.accounts_of and len(chosen) != 1:
        problem = "ran with several prompts" if chosen else "has no episode"
        remedy = f"name one of {', '.join(sorted(chosen or everyone))}"
        raise TieoutError(f"accounts_of: {block.accounts_of} {problem} in {block.frozen}; {remedy}")
    return [found[start] for start in sorted(found)][: block.episodes]


def _frozen_name(block: Block, environment: str, windows: Situations) -> tuple[str, str | None]:
    """The name says whose the accounts are only if the block does, so that old journals keep theirs. Else a warning."""
    owners = " and ".join(sorted({f"{rounds[0].route}@{rounds[0].prompt}" for _, rounds in windows}))
    name = f"{environment}-frozen"
    if block.accounts_of:
        return f"{name}-from-{owners}", None
    remedy = "`accounts_of: ROUTE[@PROMPT]` chooses, and says so in every table, but records the block anew"
    return name, f"{name} starts each round from the accounts of {owners}, the first by name in `frozen`; {remedy}"
