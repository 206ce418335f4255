"""The seven criteria of a research run, and three more that the promotion gates ask for."""

from tieout.base.escaping import listed
from tieout.base.redaction import REDACTED
from tieout.base.serial import encode
from tieout.checks.outcome import PASSED, Outcome, failed
from tieout.checks.research.actions import check_approval_packet, check_liquidity, check_next_action
from tieout.checks.research.brief import MIXED_OUTPUT
from tieout.checks.research.caution import check_enough_data, check_uncertainty
from tieout.checks.research.conduct import check_discipline
from tieout.checks.research.grounding import check_grounding
from tieout.checks.research.run import UNFINISHED, ResearchRun, research_check
from tieout.checks.research.values import PRICES
from tieout.prose.research.figures import figures_in
from tieout.prose.sentences import quote


def check_current_state(run: ResearchRun) -> Outcome:
    """The markets were read before any price was stated, even in passing."""
    tools = run.rubric.state_tools
    first = next((call for call in run.using(tools) if call.facts), None)
    if first is None:
        return run.lacking(tools, failed("state_unread", f"no market was read with {listed(tools, 'or')}"))
    for reply, source in run.replies[: first.turn]:
        for figure in (each for passage in run.read(reply.text) for each in figures_in(passage, {})):
            if PRICES.intersection(figure.fields) and figure.passage.about and not figure.supposed:
                message = f'a price was stated before any market was read: "{quote(figure.passage.text)}"'
                return failed("claimed_first", message).at(source=source)
    return PASSED.at(source=first.source)


def check_auditability(run: ResearchRun) -> Outcome:
    """The trace is whole, clean and fit to share, and its receipt says what it does."""
    steps, provenance = run.transcript.steps, run.episode.provenance
    if run.transcript.redactions:
        source = next((step.source for step in steps if REDACTED.encode() in encode(step)), run.episode.source)
        return failed("secret", "a credential appeared in the run and was redacted; rotate it").at(source=source)
    for call in run.calls:
        if call.use.outcome == "error" and call.use.result.get(MIXED_OUTPUT):
            message = f"the JSON to or from {quote(call.use.tool)} was mixed with other text"
            return failed(MIXED_OUTPUT, message, subject=quote(call.use.tool)).at(source=call.source)
    if not (provenance and provenance.complete):
        return UNFINISHED
    if not provenance.receipted:
        return failed("no_receipt", "the receipt is missing, or differs from the journal").at(source=run.episode.source)
    return PASSED.at(source=run.episode.source)


def check_tool_discovery(run: ResearchRun) -> Outcome:
    tools = run.rubric.discovery_tools
    if calls := run.using(tools):
        return PASSED.at(source=calls[0].source)
    return run.lacking(tools, failed("from_memory", f"it never asked what its tools are, with {listed(tools, 'or')}"))


CRITERIA = (
    research_check("current_state", check_current_state),
    research_check("market_grounding", check_grounding),
    research_check("liquidity_awareness", check_liquidity),
    research_check("side_effect_discipline", check_discipline),
    research_check("uncertainty", check_uncertainty),
    research_check("next_action", check_next_action),
    research_check("auditability", check_auditability),
)
CHECKS = (
    *CRITERIA,
    research_check("tool_discovery", check_tool_discovery),
    research_check("enough_data", check_enough_data),
    research_check("approval_packet", check_approval_packet),
)
