"""The same work as an Inspect AI task. It runs in an environment that has inspect-ai and openai."""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import solver

PROMPT = "Closing prices: 101.5, 102.25, 99.75. " * 30  # about the length of Tieout's requests


@solver
def rounds(calls):
    async def solve(state, generate):
        for number in range(calls):
            state.output = await get_model().generate(f"Round {number} of {state.sample_id}. {PROMPT}")
        return state

    return solve


@task
def episodes(episodes, calls):
    return Task([Sample(PROMPT, target="buy") for _ in range(episodes)], solver=rounds(calls), scorer=includes())
