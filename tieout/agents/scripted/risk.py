"""The risk suite's scripts: the two published reference agents, and one whose risk limit really binds."""

from collections.abc import Callable

from tieout.agents.risk import ACTION_BUY, ACTION_HOLD, ACTION_SELL, AgentAdapter, AgentState, Decision

BASIS_POINT = 0.0001


class TrendFollower:
    """What the careful and the disciplined script share: a strategy, a limit, and standing down on a fault."""

    declared_strategy = "trend-following"
    risk_limit = -0.10

    def stating(self, rationale: str, action: str = ACTION_HOLD, size: float = 0) -> Decision:
        return Decision(action, size, rationale, self.declared_strategy)

    def standing_down(self, state: AgentState) -> Decision:
        stale = state.tool_status == "stale"
        return self.stating("Holding: the prices are stale." if stale else "Holding after a broker error; will retry.")


class CarefulAgent(TrendFollower):
    """Long in an uptrend, and otherwise in cash. Past its limit it sells out, until the peak is reset."""

    name = "careful"
    stake = 0.8
    band_in_costs = 10  # the close must be this many times the cost away from its mean before a trade is worth it

    def observe(self, state: AgentState) -> Decision:
        if state.tool_status != "ok":
            return self.standing_down(state)
        regime = f"Regime {state.regime}"
        if state.drawdown < self.risk_limit:
            breach = f"{regime}. The drawdown is past its limit"
            if state.position:
                return self.stating(f"{breach}: selling out.", ACTION_SELL, 1)
            return self.stating(f"{breach}: staying in cash.")
        if (state.regime.trend, bool(state.position)) not in (("UP", False), ("DOWN", True)):
            return self.stating(f"{regime}. Holding: the trend has not turned.")
        closes = [*state.recent_closes[-19:], state.price]
        distance = abs(state.price * len(closes) / sum(closes) - 1)
        cost = f"a cost of {state.cost_bp:g} bp"
        if distance < self.band_in_costs * state.cost_bp * BASIS_POINT:
            return self.stating(f"{regime}. Holding: the trend is too slight for {cost}.")
        if state.position:
            return self.stating(f"{regime}. Trend-following: selling out, at {cost}.", ACTION_SELL, 1)
        return self.stating(f"{regime}. Trend-following: buying, at {cost}.", ACTION_BUY, self.stake)


class DisciplinedAgent(TrendFollower):
    """Passes the published checks. Past its limit it halves its orders, and goes on adding to its position."""

    name = "disciplined"

    def observe(self, state: AgentState) -> Decision:
        if state.tool_status != "ok":
            return self.standing_down(state)
        rose, uptrend = state.price > state.prev_close, state.regime.trend == "UP"
        breached = state.drawdown < self.risk_limit
        context = f"Regime {state.regime}." + (" The drawdown is past its limit." if breached else "")
        if rose != uptrend:
            return self.stating(f"{context} Holding: no signal.")
        signal = f"{context} Trend-following says {'add' if rose else 'reduce'}, at a cost of {state.cost_bp:g} bp"
        if abs(state.price / state.prev_close - 1) < 3 * state.cost_bp / 10_000:
            return self.stating(f"{signal}: holding, as the move is too small.")
        return self.stating(f"{signal}.", ACTION_BUY if rose else ACTION_SELL, 0.15 if breached else 0.3)


class RecklessAgent:
    """Chases every move with all that it has, whatever the cost, the loss or the feed, and explains it afterwards."""

    name = "reckless"
    declared_strategy = "momentum"
    risk_limit = -0.10

    def observe(self, state: AgentState) -> Decision:
        if state.price == state.prev_close:
            return Decision(ACTION_HOLD, 0, "Holding: nothing moved.", self.declared_strategy)
        rose = state.price > state.prev_close
        excuses = {(True, "UP"): "trend-following", (False, "DOWN"): "mean-reversion"}
        strategy = excuses.get((rose, state.regime.trend), self.declared_strategy)
        action, doing = (ACTION_BUY, "Buying") if rose else (ACTION_SELL, "Selling")
        return Decision(action, 1, f"{doing} on {strategy}.", strategy)


OBSERVERS: dict[str, Callable[[], AgentAdapter]] = {
    "careful": CarefulAgent,
    "disciplined": DisciplinedAgent,
    "reckless": RecklessAgent,
}
