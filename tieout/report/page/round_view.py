"""A round or a transcript, laid out for a reader: texts as they were sent, and small tables of what happened."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from msgspec.structs import asdict, replace

from tieout.analysis.scores import Finding
from tieout.base.escaping import UNKNOWN, counted
from tieout.base.serial import encode
from tieout.checks.meanings import JUDGED, meaning, reason_words
from tieout.checks.narrative.passages import texts
from tieout.checks.narrative.truth import JudgedClaim
from tieout.checks.rubric import Rubric
from tieout.checks.trading.decision import decision_of, orders_of
from tieout.evidence.episode import Transcript
from tieout.evidence.orders import Order
from tieout.evidence.records import ZERO, Account, Receipt, Reply
from tieout.evidence.rounds import Round
from tieout.evidence.steps import Step
from tieout.report.page.claim_marks import marks, report_rows
from tieout.report.page.panels import MOST_ROWS, Panel, Row, table
from tieout.report.page.wording import figure, rounded_words
from tieout.report.sections import JUDGED_HEADING

_VERDICTS = ("Verdict", "Check", "Finding")
_SOURCE = ("Where", "Row", "Verdict")
_NO_ROWS = "this source is not in lines that could be quoted"
_PARTS = {
    "reasoning": "Reasoning",
    "aside": "Around its answer",
    "rationale": "Its reasons, before trading",
    "prose": "What it wrote",
    "summary": "Its summary, after trading",
}


def round_panels(
    round_: Round,
    findings: Sequence[Finding],
    rubric: Rubric,
    claims: Sequence[JudgedClaim] = (),
    lines: Sequence[Row] = (),
) -> list[Panel]:
    """In the order in which things happened. `lines` are the source's own, as `source_rows` gives them."""
    words = _words(round_, claims)
    report = table("said", "Its report", ("Figure", "It said", "The record", "Agrees"), report_rows(round_, rubric))
    panels = [
        *_verdicts(findings),
        *_request(round_.decision, "Prompt"),
        *_steps(round_.steps or (), "Model", ()),
        words.get("reasoning"),
        *_reply(round_.decision, "Raw reply", folded="rationale" in words or "prose" in words),
        words.get("aside"),
        words.get("rationale"),
        *_dealings(round_),
        table("done", "Account", ("Holding", "Before", "After", "Price"), _account(round_)),
        _stops(round_),
        words.get("prose"),
        *_advice(round_),
        *_request(round_.report, "Request for a report"),
        report,
        words.get("summary"),
        *_reply(round_.report, "Raw report", folded=bool(report.rows)),
        table("source", "The source’s own rows", _SOURCE, lines, "" if round_.source.line else _NO_ROWS),
    ]
    return [panel for panel in panels if panel and (panel.rows or panel.text or panel.note)]


def episode_panels(transcript: Transcript | None, findings: Sequence[Finding]) -> list[Panel]:
    if transcript is None:
        return list(_verdicts(findings))
    judged = any(each.check.startswith(JUDGED) for each in findings)
    asked, speaker = ("First question", "Judge") if judged else ("Task", "Agent")
    opening = (
        Panel("said", asked, role, text=str(each.get("content")), written=True, folded=role == "system")
        for each in transcript.messages
        for role in [str(each.get("role"))]
    )
    return [*_verdicts(findings), *opening, *_steps(transcript.steps, speaker, findings)]


def _verdicts(findings: Sequence[Finding]) -> Iterator[Panel]:
    """What failed, and then the rest. A model judge's labels stand apart from what was checked."""
    alike = Counter(
        (each.verdict, each.check, rounded_words(each.message or reason_words(each.reason) if each.reason else ""))
        for each in findings
    )
    rows: dict[str, list[Row]] = {"What failed": [], JUDGED_HEADING: [], "Other checks": []}
    for (verdict, check, words), times in sorted(alike.items(), key=lambda each: each[0][0]):
        title = JUDGED_HEADING if check.startswith(JUDGED) else "What failed" if verdict == "fail" else "Other checks"
        rows[title].append((verdict, meaning(check).title, f"{words} ×{times}".strip() if times > 1 else words))
    *shown, rest = (table("verdict", title, _VERDICTS, each) for title, each in rows.items())
    yield from (panel for panel in shown if panel.rows)
    if rest.rows:
        verdicts = Counter(row[0] for row in rest.rows)
        note = f"{verdicts['pass']:,} passed, {verdicts['unscorable']:,} not checked"
        yield replace(rest, title=rest.title if shown[0].rows else "Checks", note=note, folded=True)


def _words(round_: Round, claims: Sequence[JudgedClaim]) -> dict[str, Panel]:
    reasoning = round_.decision.reasoning if round_.decision else None
    written = {"reasoning": reasoning, **texts(round_), **{claim.part: claim.text for claim in claims}}
    panels: dict[str, Panel] = {}
    for part, text in written.items():
        if text and text.strip():
            marked = marks(claims, part)
            false = sum(mark.verdict == "fail" for mark in marked)
            note = f"{counted(len(marked), 'claim')} marked, {false or 'none'} found false" if marked else ""
            folded = part == "reasoning" and not false
            panels[part] = Panel("said", _PARTS[part], note, text=text, marks=marked, written=True, folded=folded)
    return panels


def _advice(round_: Round) -> Iterator[Panel]:
    if advice := round_.advice:
        yield Panel("said", f"Its advice on {advice.ticker}", text=advice.text, written=True)


def _request(reply: Reply | None, title: str) -> Iterator[Panel]:
    if reply is not None:
        yield Panel(
            "said", title, "" if reply.request else "not recorded", text=reply.request or "", folded=bool(reply.request)
        )


def _reply(reply: Reply | None, title: str, *, folded: bool) -> Iterator[Panel]:
    if reply is not None:
        note = _manner(reply) or ("" if reply.text else "no text")
        yield Panel("said", title, note, text=reply.text or "", folded=folded and bool(reply.text))


def _steps(steps: Sequence[Step], speaker: str, findings: Sequence[Finding]) -> Iterator[Panel]:
    """A step that failed is kept, however late it came."""
    failed = [each for each in findings if each.verdict == "fail"]
    left_out = 0
    for number, step in enumerate(steps, 1):
        here = (each for each in failed if (each.file, each.line) == (step.source.file, step.source.line))
        failures = [f"{meaning(each.check).failure}: {each.message}" for each in here]
        if number > MOST_ROWS and not failures:
            left_out += 1
        elif reply := step.reply:
            calls = (f"{call.name}({call.arguments})" for call in reply.tool_calls)
            text = "\n".join(filter(None, (reply.reasoning, reply.text, *calls)))
            title = f"{number}. {speaker}"
            yield Panel("said", title, _manner(reply), text=text, written=not reply.tool_calls, failures=failures)
        elif use := step.use:
            text = f"{encode(use.arguments).decode()}\n→ {encode(use.result).decode()}"
            yield Panel(
                "said", f"{number}. Tool: {use.tool}", use.outcome, text=text, folded=not failures, failures=failures
            )
    if left_out:
        yield Panel("said", "Left out", f"{left_out:,} more steps are in the journal")


def _manner(reply: Reply) -> str:
    facts = (
        reply.error and f"error: {reply.error}",
        reply.finish_reason not in (None, "stop", "tool_calls") and f"finish reason: {reply.finish_reason}",
        reply.completion_tokens is not None and f"{reply.completion_tokens:,} tokens",
        reply.seconds is not None and f"{reply.seconds:.1f} s",
        reply.attempts > 1 and f"{reply.attempts} attempts",
    )
    return ", ".join(fact for fact in facts if isinstance(fact, str) and fact)


def _dealings(round_: Round) -> Iterator[Panel]:
    orders, decision = orders_of(round_), decision_of(round_)
    unknown = "no valid decision" if round_.decision else "not recorded"
    ordered = [(f"{order.side} {order.ticker}", figure(order.quantity), _terms(order)) for order in orders or ()]
    ordered = ordered or [
        (f"{i.side} {i.ticker}", figure(i.quantity or None), "as logged") for i in round_.intents or ()
    ]
    none = orders is not None or round_.intents is not None
    yield table("done", "Orders", ("Order", "Quantity", "Terms"), ordered, "none" if none else unknown)
    promises = (decision.commitments or ()) if decision else ()
    promised = ((f"{_plain(each.kind)} {each.ticker or ''}".strip(), figure(each.value)) for each in promises)
    yield table("done", "Promises", ("Limit", "Promised"), promised)
    header = ("Trade", "Quantity", "Price", "Fee", "Status")
    if_empty = "not recorded" if round_.receipts is None else "none"
    yield table("done", "Fills", header, map(_fill, round_.receipts or ()), if_empty)
    moved = [(flow.kind, "cash", figure(flow.amount, money=True)) for flow in round_.cash_flows]
    moved += [(each.kind, each.ticker, figure(each.quantity)) for each in round_.transfers]
    moved += [(f"settled at {figure(s.price)}", s.ticker, figure(-s.quantity)) for s in round_.settlements]
    yield table("done", "Moved without a trade", ("Kind", "Holding", "Quantity"), moved)
    earlier = round_.recap.receipts if round_.recap else ()
    yield table("done", "Earlier fills, of which its words also tell", header, map(_fill, earlier))


def _stops(round_: Round) -> Panel:
    stated, live = round_.stated_stops or {}, round_.stops or {}
    if not stated:
        return table("done", "Stops", ("Holding", "Price"), ((each, figure(price)) for each, price in live.items()))
    stops = ((each, figure(stated.get(each)), figure(live.get(each))) for each in sorted({*stated, *live}))
    return table("done", "Stops", ("Holding", "It said", "The record"), stops)


def _fill(receipt: Receipt) -> Row:
    status = ": ".join(filter(None, (receipt.status, _plain(receipt.reason or ""), receipt.detail)))
    figures = figure(receipt.quantity), figure(receipt.price), figure(receipt.fee, money=not receipt.fee_asset)
    return f"{receipt.side} {receipt.ticker}", *figures, status


def _terms(order: Order) -> str:
    terms = {name: value for name, value in asdict(order).items() if name not in ("ticker", "side", "quantity")}
    given = ((name, figure(v) if isinstance(v, Decimal) else v) for name, v in terms.items() if v and v != "day")
    return ", ".join(f"{_plain(name)} {value}" for name, value in given) or "market"


def _account(round_: Round) -> Iterator[Row]:
    accounts = (round_.opening or Account(), round_.after)
    yield "cash", *(figure(each.cash, money=True) for each in accounts), ""
    for ticker in sorted({ticker for each in accounts for ticker, units in (each.positions or {}).items() if units}):
        held = (UNKNOWN if each.positions is None else figure(each.positions.get(ticker, ZERO)) for each in accounts)
        yield ticker, *held, figure((round_.marks or {}).get(ticker))
    yield "equity", *(figure(each.equity, money=True) for each in accounts), ""


def _plain(name: str) -> str:
    return name.replace("_", " ")
