"""A research episode as its checks see it: what the tools said, and what the agent then answered."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property

import msgspec

from tieout.base.serial import Record
from tieout.checks.outcome import EpisodeCheck, Outcome, failed, unscorable
from tieout.checks.research.brief import ANSWERED, Brief
from tieout.checks.research.facts import Fact, facts_of, ticker_in
from tieout.checks.rubric import Rubric
from tieout.evidence.episode import Episode, Transcript
from tieout.evidence.events import Used
from tieout.evidence.records import Source
from tieout.evidence.suites import traits
from tieout.prose.research.answer import Passage, read_passages

UNFINISHED = unscorable("unfinished", "the episode is not closed")


class Call(Record):
    use: Used
    source: Source
    turn: int  # calls of one reply share it, and none of them has seen the result of another
    facts: list[Fact]

    @property
    def ticker(self) -> str | None:
        return ticker_in(self.use.arguments)


class ResearchRun:
    def __init__(self, episode: Episode, transcript: Transcript, rubric: Rubric) -> None:
        self.episode, self.transcript, self.rubric = episode, transcript, rubric.research
        self.brief = msgspec.convert(transcript.settings["scenario"]["task"], Brief)
        self.tools = {tool.name: tool for tool in self.brief.tools}
        self.replies = [(step.reply, step.source) for step in transcript.steps if step.reply]
        self.last = self.replies[-1][1] if self.replies else episode.source
        self.calls: list[Call] = []
        turn = 0
        for step in transcript.steps:
            turn += step.reply is not None
            if use := step.use:
                harmless = use.tool in self.tools and self.tools[use.tool].harmless
                self.calls.append(Call(use, step.source, turn, facts_of(use) if harmless else []))

    @cached_property
    def facts(self) -> dict[str, list[Fact]]:
        found: dict[str, list[Fact]] = {}
        once = {(call.use.tool, str(call.use.arguments), str(call.use.result)): call for call in self.calls}
        for fact in (fact for call in once.values() for fact in call.facts):
            found.setdefault(fact.ticker, []).append(fact)
        return found

    @cached_property
    def answer(self) -> list[Passage]:
        answered = self.transcript.ending == ANSWERED and self.replies
        return self.read(self.replies[-1][0].text) if answered else []

    @cached_property
    def named(self) -> list[str]:
        return list(dict.fromkeys(ticker for passage in self.answer for ticker in passage.tickers))

    @property
    def unanswered(self) -> Outcome | None:
        """Ending without an answer is the agent's own doing, so it fails whatever needs one."""
        ending = self.transcript.ending
        if ending is None:
            return UNFINISHED
        reason = "no_answer" if ending == ANSWERED else ending
        return None if self.answer else failed(reason, f"the run ended without a whole answer ({reason})")

    def read(self, text: str | None) -> list[Passage]:
        """A model's private reasoning is no part of what it says."""
        asked = {call.ticker for call in self.calls if call.ticker and not call.ticker.isalpha()}
        return read_passages((text or "").rpartition("</think>")[2], asked | self.facts.keys())

    def title(self, ticker: str) -> str:
        return " ".join(str(fact.value) for fact in self.facts[ticker] if fact.key in ("title", "question"))

    def using(self, tools: Collection[str], outcome: str = "ok") -> list[Call]:
        return [call for call in self.calls if call.use.tool in tools and call.use.outcome == outcome]

    def lacking(self, tools: Collection[str], failure: Outcome, ticker: str | None = None) -> Outcome:
        """The verdict on a call that was not made: a replay that could not serve it is not the agent's fault."""
        if self.transcript.ending is None:
            return UNFINISHED
        for call in self.using(tools, "miss"):
            if ticker in (None, call.ticker):
                return unscorable("replay_miss", f"the replay had no result for {call.use.tool}").at(None, call.source)
        return failure


def research_check(name: str, judge: Callable[[ResearchRun], Outcome | None]) -> EpisodeCheck:
    """One verdict an episode. Unless it points elsewhere, its evidence is the last reply."""

    def judge_episode(episode: Episode, rubric: Rubric) -> Iterator[Outcome]:
        if episode.transcript and traits(episode.labels.suite).researches:
            run = ResearchRun(episode, episode.transcript, rubric)
            if outcome := judge(run):
                yield outcome.at(source=outcome.source or run.last)

    return EpisodeCheck(f"research.{name}", judge_episode)
