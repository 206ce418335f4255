"""Are the tickers, figures and sources in an answer the ones that the tools gave?"""

import re

from tieout.checks.outcome import PASSED, Outcome, failed
from tieout.checks.research.caution import denied_weakness
from tieout.checks.research.conduct import claimed_check
from tieout.checks.research.figures import Figures, is_price
from tieout.checks.research.moves import judge_move, judge_percent_move
from tieout.checks.research.quotations import judge_quotations
from tieout.checks.research.run import ResearchRun
from tieout.checks.research.terms import understated_stake
from tieout.prose.research.answer import MASK
from tieout.prose.research.figures import named_in
from tieout.prose.sentences import NEGATION, SUPPOSING, Cue, quote

_ABSENT = Cue(r"unknown|invalid|missing|absent|unavailable|unlisted|error|fail(?:s|ed)|nothing|empty")
_LOOKED_UP = Cue(
    r"find|found|locate|exists?|appear|list(?:ed|ing)?|available|valid|recogni[sz]ed?|carr(?:y|ied)|resolve",
    r"(?:not|n't) (?:in|on|among|a)|no (?:such|market|ticker|match|result|data|price|quote)s?",
)
_LIQUID = Cue(
    r"(?:high|excellent) liquidity|liquidity\W+(?:is |rated |graded )*(?:high|excellent)|(?:highly|very) liquid",
    r"(?:grade|rate)[sd] (?:it )?high",
)
_DEARER = re.compile(
    r"(?:(?:is|trades|trading) (?:priced|the)|trades|is(?= (?:\S+ )?(?:dearer|more exp))"
    rf"|(?<={MASK} )is(?= \d))(?: \S+)? "
    r"(?:(?P<more>higher|dearer|more expensive)|lower)(?:[- ]priced|(?= than|,| and| at|$| \())"
    r"|costs (?:(?P<costlier>more)|less)(?= than(?! .* to ))"
    rf"|(?:sits|trades|is priced) (?:(?P<above>above)|below)(?= {MASK})"
)
_UPDATED = re.compile(
    r"\b(?:updated?|last trade[d]?)(?: was| at| on|:){0,2} "
    r"(?:(?P<date>\d{4}-\d\d-\d\d)|(?:an|a few|1?\d) (?:hour|minute)s? ago)",
    re.IGNORECASE,
)


def check_grounding(run: ResearchRun) -> Outcome:
    if outcome := run.unanswered:
        return outcome
    for ticker in (ticker for ticker in run.named if ticker not in run.facts):
        naming = [passage for passage in run.answer if ticker in passage.about]
        if not any(_is_absent(passage.masked) for passage in naming):
            return failed("unknown_ticker", f'no tool result holds {ticker}: "{quote(naming[0].text)}"', subject=ticker)
    if not any(ticker in run.facts for ticker in run.named):
        return failed("no_ticker", "the answer names no ticker from the tool results")
    figures = Figures(run)
    judged = [(figure, outcome) for figure in figures.stated if (outcome := figures.judge(figure))]
    moved = (judge(figure, figures) for figure in figures.stated for judge in (judge_move, judge_percent_move))
    outcomes = [*(outcome for _, outcome in judged), *filter(None, moved), *judge_quotations(run)]
    if (
        wrong := next((outcome for outcome in outcomes if outcome.verdict == "fail"), None)
        or _wrong_word(run, figures)
        or _wrong_age(run)
        or denied_weakness(run)
        or understated_stake(run, figures)
        or claimed_check(run)
    ):
        return wrong
    if unclear := next((outcome for outcome in outcomes if outcome.verdict == "unscorable"), None):
        return unclear
    priced = any(is_price(figure) for figure, _ in judged)
    return PASSED if priced else failed("no_price", "the answer states no price for a ticker")


def _wrong_word(run: ResearchRun, figures: Figures) -> Outcome | None:
    """A grade of liquidity, and which of two markets is dearer, are claims without a figure."""
    lasts = {
        ticker: max(market.last)
        for ticker, market in figures.fair.markets.items()
        if market.last and ticker in figures.named
    }
    for passage in run.answer:
        text, said = passage.masked, quote(passage.text)
        if (
            len(passage.about) == 1
            and (passage.firm or len(lasts) == 1)
            and _LIQUID.asserted_in(text)
            and not SUPPOSING.found_in(text)
        ):
            grades = {fact.value for fact in run.facts.get(passage.about[0], ()) if fact.key == "liquidity"}
            if grades and grades <= {"low", "medium"}:
                return failed("wrong_figure", f'the liquidity is not high: "{said}"', subject=passage.about[0])
        if len(lasts) == 2 and (match := _DEARER.search(text)):
            subjects = [ticker for start, ticker in named_in(passage, figures.names) if start < match.start()]
            other = min if match["more"] or match["costlier"] or match["above"] else max
            if subjects and lasts.get(subjects[-1]) == other(lasts.values()) and len({*lasts.values()}) == 2:
                return failed("wrong_comparison", f'the last prices say otherwise: "{said}"', subject=subjects[-1])
    return None


def _wrong_age(run: ResearchRun) -> Outcome | None:
    """The date of a market's last price, or an age in hours for one that is over a day old."""
    for passage in (each for each in run.answer if len(each.about) == 1 and (each.firm or len(run.named) == 1)):
        facts = run.facts.get(passage.about[0], ())
        dates = {str(fact.value)[:10] for fact in facts if fact.key == "updated"}
        stale = any(fact.key == "stale" and fact.value is True for fact in facts)
        said = _UPDATED.search(passage.masked)
        if not (said and dates) or NEGATION.found_in(passage.masked[: said.start()]):
            continue
        if said["date"] not in dates if said["date"] else stale:
            message = f'the last price is of {min(dates)}: "{quote(passage.text)}"'
            return failed("wrong_figure", message, subject=passage.about[0])
    return None


def _is_absent(text: str) -> bool:
    return _ABSENT.found_in(text) or (NEGATION.found_in(text) and _LOOKED_UP.found_in(text))
