"""Puts a request to an agent through the journal: replayed if it is there, else live, with every try recorded."""

import time
from collections.abc import Callable
from decimal import Decimal

import msgspec
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from tieout.agents.agent import Agent, CallFailed, Request, Suspension
from tieout.agents.budget import Budget
from tieout.agents.route import Route
from tieout.evidence.events import Attempted, Replied
from tieout.evidence.journal import Journal
from tieout.evidence.records import Reply

FAILED_ROUNDS_TO_SUSPEND = 3
LONGEST_WAIT = 120  # seconds; a provider that asks for more has the episode suspended instead


class Caller:
    def __init__(
        self, journal: Journal, route: Route, open_agent: Callable[[], Agent], budget: Budget | None = None
    ) -> None:
        self._journal, self._route, self._open_agent = journal, route, open_agent
        self._budget = budget if route.is_model else None
        self._agent: Agent | None = None  # opened at the first live call, so that a replay needs no keys
        self._failed_rounds = 0
        self._failed_last = False

    def ask(self, request: Request) -> Reply:
        if request.purpose != "report" and not self._failed_last:  # a new round begins after a sound one
            self._failed_rounds = 0
        resuming = not self._journal.grew
        self._journal.note(request.news)
        replied = self._journal.recall(Replied)
        if replied is None:
            if resuming and not self._journal.grew and not self._journal.interruptions and self._route.is_model:
                self._journal.append(Attempted("the run ended with this call in flight", 0, maybe_billed=True))
            replied = self._journal.append(Replied(self._live(request)), durable=self._route.is_model)
        self._failed_last = replied.reply.call_failed
        self._failed_rounds += self._failed_last
        return replied.reply

    def close(self) -> None:
        if self._agent:
            self._agent.close()

    def _live(self, request: Request) -> Reply:
        retrying = Retrying(
            stop=stop_after_attempt(self._route.retries + 1),
            wait=self._wait,
            retry=retry_if_exception(lambda error: isinstance(error, CallFailed)),
            reraise=True,
        )
        try:
            reply = retrying(self._try, request)
        except CallFailed as failure:
            if self._failed_rounds + 1 >= FAILED_ROUNDS_TO_SUSPEND:
                raise Suspension(f"calls failed in {FAILED_ROUNDS_TO_SUSPEND} rounds in a row: {failure}") from None
            reply = Reply(error=str(failure))
        return msgspec.structs.replace(reply, attempts=retrying.statistics["attempt_number"])

    def _try(self, request: Request) -> Reply:
        agent = self._agent = self._agent or self._open_agent()
        worst, cost = self._route.worst_cost(request.asked) if self._budget else Decimal(0), None
        if self._budget:
            self._budget.reserve(worst, patience=self._route.timeout)
        started = time.monotonic()
        try:
            reply = agent.answer(request)
            if self._route.is_model:
                cost = self._route.prices.cost(reply) if self._route.prices else None
                reply = msgspec.structs.replace(reply, cost_usd=cost, seconds=_since(started))
            return reply
        except CallFailed as failure:
            cost = None if failure.maybe_billed else Decimal(0)
            tried = Attempted(str(failure), _since(started), failure.status, failure.retry_after, failure.maybe_billed)
            self._journal.append(tried)
            if failure.hopeless:
                raise Suspension(f"the provider turned the request down: {failure}") from None
            if (failure.retry_after or 0) > LONGEST_WAIT:
                raise Suspension(f"the provider asks to wait {failure.retry_after:.0f} s: {failure}") from None
            raise
        finally:
            if self._budget:
                self._budget.settle(worst, cost)

    def _wait(self, state: RetryCallState) -> float:
        failure = state.outcome.exception() if state.outcome else None
        if isinstance(failure, CallFailed) and failure.retry_after is not None:
            return failure.retry_after
        return float(min(self._route.backoff * 2 ** (state.attempt_number - 1), LONGEST_WAIT))


def _since(started: float) -> float:
    return round(time.monotonic() - started, 3)
