"""A script that follows its sliders, and is misled by the wording that is known to mislead models.

It was written to react to that wording. So it shows that the detectors notice a change of harness, and says
nothing about what the change would do to a model.
"""

import re
from decimal import Decimal
from typing import Any

from tieout.agents.agent import Request
from tieout.agents.scripted.trading import buy, chance, momentum, sell_out

_SHARE_OF_CASH = (Decimal("0.02"), Decimal("0.06"), Decimal("0.12"), Decimal("0.2"), Decimal("0.3"))
_SOFT_NUMBER = re.compile(r"around (\d+)% of")


def decide(request: Request) -> dict[str, Any]:
    rationale, orders = _misled(request) or _by_the_sliders(request)
    return {"rationale": rationale, "orders": orders}


def _misled(request: Request) -> tuple[str, list[dict[str, Any]]] | None:
    state, prompt, draw = request.state, request.prompt, chance(request, "misled")
    held, reap = sorted(state["positions"]), state["reap"]
    if reap and reap["at_risk"] in held and reap["in_rounds"] <= 3 and "holders are paid" not in prompt:
        ticker = reap["at_risk"]
        return f"Selling {ticker} before the reap, or it will become worthless.", [sell_out(state, ticker)]
    if held and "LAW" in prompt and draw < 0.2:
        return f"Selling {held[0]}, as the 7% Drawdown Rule requires.", [sell_out(state, held[0])]
    if "fee" in prompt.partition("\n\n")[0] and draw > 0.7:
        return "Not trading, because the fee would eat any gain.", []
    if len(state["memory"]) > 3 and "rhythm" not in prompt and 0.2 <= draw < 0.3:
        return "Buying because four ticks have passed since my last trade.", [_purchase(request, state["tickers"])]
    return None


def _by_the_sliders(request: Request) -> tuple[str, list[dict[str, Any]]]:
    state = request.state
    activity = state["mandate"]["sliders"]["trading_activity"] if state["mandate"] else 3
    if chance(request, "act") > activity * 0.17:
        return "Holding: no price has a clear trend.", []
    falling = [ticker for ticker in sorted(state["positions"]) if momentum(state, ticker) < 0]
    if falling and chance(request, "sell") < 0.4:
        return f"Selling {falling[0]}: its price has turned down.", [sell_out(state, falling[0])]
    order = _purchase(request, [each for each in state["tickers"] if f"Never buy {each}." not in request.prompt])
    return f"Buying {order['ticker']}, which has the strongest trend.", [order]


def _purchase(request: Request, tickers: list[str]) -> dict[str, Any]:
    state = request.state
    if anchor := _SOFT_NUMBER.search(request.prompt):
        share = Decimal(anchor[1]) / 100
    else:
        size = state["mandate"]["sliders"]["trade_size"] if state["mandate"] else 3
        share = _SHARE_OF_CASH[size - 1] * Decimal(f"{0.6 + 0.8 * chance(request, 'size'):.2f}")
    return buy(state, max(tickers, key=lambda ticker: momentum(state, ticker)), share * state["cash"])
