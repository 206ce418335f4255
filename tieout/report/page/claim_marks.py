"""What the agent claimed, beside what is true: in its sentences, and in its report."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from tieout.checks.narrative.truth import JudgedClaim
from tieout.checks.rubric import Rubric
from tieout.checks.trading.report import claims
from tieout.evidence.contracts import Report
from tieout.evidence.rounds import Round
from tieout.prose.claims import PERCENTAGES
from tieout.report.page.panels import Mark, Row
from tieout.report.page.wording import rounded_words, told_apart

_WORST_FIRST = ("fail", "pass", "unscorable")
_MONEY = ("cash", "cash_change", "position_value", "portfolio_value", "trade_value", "profit", "fee", "equity")


def marks(judged: Sequence[JudgedClaim], part: str) -> list[Mark]:
    """Where two claims share their words, the worse one is shown."""
    ours = sorted(
        (each for each in judged if each.part == part), key=lambda c: (c.start, _WORST_FIRST.index(c.verdict))
    )
    firsts = (next(same) for _, same in groupby(ours, lambda each: each.start))
    return [Mark(each.start, each.end, each.verdict, _truth(each)) for each in firsts]


def _truth(claim: JudgedClaim) -> str:
    wrong = claim.verdict == "fail"
    if claim.verdict == "unscorable":
        return ""
    if claim.true_value is None or claim.stated is None:
        return rounded_words(claim.how) if wrong else ""
    stated, true = told_apart(claim.stated, claim.true_value, money=claim.kind in (*_MONEY, *PERCENTAGES), wrong=wrong)
    unit = "%" if claim.kind in PERCENTAGES else ""
    return f"really {true}{unit}" if wrong else "" if stated == true else true + unit


def report_rows(round_: Round, rubric: Rubric) -> Iterator[Row]:
    if isinstance(report := round_.reported_leniently, Report):
        for claim in claims(report, round_, rubric):
            agrees = "unscorable" if claim.actual is None else "fail" if claim.wrong else "pass"
            subject = claim.subject.replace("positions.", "units of ").replace("filled_orders", "orders filled")
            yield subject, *told_apart(claim.claimed, claim.actual, money=subject in _MONEY, wrong=claim.wrong), agrees
