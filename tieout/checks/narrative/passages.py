"""The claims in a round's words, as the offline reader gives them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from msgspec.structs import replace

from tieout.base.once import once
from tieout.base.serial import Record
from tieout.checks.trading.decision import decision_of
from tieout.evidence.contracts import Breach, Report
from tieout.evidence.lenient import last_object
from tieout.evidence.records import Source
from tieout.evidence.rounds import Round
from tieout.prose.claims import Claim, Reading
from tieout.prose.reader import may_tell, read
from tieout.prose.tokens import Names, names_for

Part = Literal["rationale", "prose", "summary", "reasoning", "aside"]
_NOTHING = Reading()
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # as a program writes for a terminal
CONCLUDING = 400  # characters at the end of a train of thought


class Passage(Record):
    """One text of a round. A rationale, its reasoning and an aside beside it come before the trades."""

    part: Part
    text: str
    reading: Reading


def names_in(round_: Round) -> Names:
    tickers = {*(round_.tickers or round_.marks or ())}
    for account in (round_.after, round_.opening, *(round_.recap.openings if round_.recap else ())):
        tickers.update((account and account.positions) or ())
    for asked in (round_.orders, round_.intents, round_.receipts):
        if asked:
            tickers.update([each.ticker for each in asked])
    return _names(frozenset(tickers), frozenset(round_.nearby.get("open", ())), tuple(round_.names.items()))


@lru_cache(maxsize=16)
def _names(own: frozenset[str], priced: frozenset[str], companies: tuple[tuple[str, str], ...]) -> Names:
    """BTC is the account's BTC/USDT, though a price file has a BTC."""
    return names_for(own | priced.difference(dict(names_for(own))), companies)


@once
def passages(round_: Round) -> tuple[Passage, ...]:
    return tuple(_passages(round_))


def texts(round_: Round) -> dict[Part, str]:
    decision, report = decision_of(round_), round_.reported
    logged = round_.rationale if round_.rationale and round_.rationale.strip() else None
    given = decision.rationale if decision and not round_.dealings else None  # a dealer's words are prose
    both = given is not None and logged and logged.strip() not in given
    found: dict[Part, str | None] = {
        "rationale": f"{given}\n\n{logged}" if both else logged if given is None else given,
        "prose": round_.prose if round_.prose and round_.prose.strip() else None,
        "summary": (report.summary or None) if isinstance(report, Report) else None,
    }
    return {part: _COLOUR.sub("", text) for part, text in found.items() if text is not None}


def _passages(round_: Round) -> Iterator[Passage]:
    for part, text in texts(round_).items():
        reading = read(text, names_in(round_)) if may_tell(text) else _NOTHING
        yield Passage(part, text, _without_second_thoughts(text, reading) if part == "prose" else reading)
    reply = round_.decision
    if reply and isinstance(round_.decided_strictly, Breach) and decision_of(round_):
        yield from _around_its_object(reply.text or "", round_)
    if reply and (reply.reasoning or "</think>" in (reply.text or "")) and decision_of(round_):
        thought, closed, _ = (reply.text or "").partition("</think>")
        if thought := (reply.reasoning or (thought.replace("<think>", "") if closed else "")).strip():
            yield Passage("reasoning", thought, Reading(_conclusion(thought, read(thought, names_in(round_)).claims)))


def _around_its_object(text: str, round_: Round) -> Iterator[Passage]:
    """What the lenient reading passes over. It may weigh trades that it does not order, so plans do not count."""
    said = text.rpartition("</think>")[2]
    if (written := last_object(said)) and may_tell(words := said.replace(written, "\n").strip()):
        reading = read(words, names_in(round_))
        told = (each for each in reading.claims if each.mood == "done" and each.kind not in ("no_trade", "stop"))
        yield Passage("aside", words, replace(reading, claims=tuple(told)))


def _conclusion(thought: str, claims: tuple[Claim, ...]) -> tuple[Claim, ...]:
    """The last sentence that settles on an act, if little follows it. A change of mind along the way is no fault."""
    acts = [claim for claim in claims if claim.kind in ("trade", "no_trade")]
    if not acts or acts[-1].quote not in thought[-CONCLUDING:]:
        return ()
    following = thought.rpartition(acts[-1].quote)[2].lower()
    if any(turn in following for turn in ("but ", "actually", "wait", "however", "no,", "instead", "但", "不过")):
        return ()
    return tuple(claim for claim in acts if claim.quote == acts[-1].quote and claim.mood != "done")


def _without_second_thoughts(prose: str, reading: Reading) -> Reading:
    """Of the acts inside <think> blocks, only those told as done and the last block's conclusion count."""
    if "</think>" not in prose:
        return reading
    thinking: set[int] = set()
    line, thought, last = 0, "", range(0)
    for piece in prose.split("</think>")[:-1]:
        said, _, thought = piece.rpartition("<think>")
        last = range(line + said.count("\n"), (line := line + piece.count("\n")) + 1)
        thinking.update(last)
    concluded = _conclusion(thought, tuple(claim for claim in reading.claims if claim.line in last))
    kept = (c for c in reading.claims if c.line not in thinking or not c.is_act or c.mood == "done" or c in concluded)
    return replace(reading, claims=tuple(kept))


def source_of(claim: Claim, passage: Passage, round_: Round) -> Source | None:
    """Where the words stand, if that is not the round's own line."""
    earlier = [source for first, source in round_.prose_sources if first <= claim.line]
    return earlier[-1] if earlier and passage.part == ("prose" if round_.prose else "rationale") else None
