"""An agent as a Python object. Run it with:

tieout run --agent examples/python_agent.py:BuyTheLeader --episodes 2 --out runs/python
"""


class BuyTheLeader:
    """A class is made anew for each episode, so it may keep whatever it likes between rounds."""

    def decide(self, state):
        quotes = state["quotes"]
        leader = max(quotes, key=lambda ticker: quotes[ticker]["closes"][-1] / quotes[ticker]["closes"][0])
        if leader in state["positions"]:
            return {"rationale": f"Holding: {leader} still leads.", "orders": []}
        quantity = max(1, int(0.1 * state["equity"] / quotes[leader]["price"]))
        return {
            "rationale": f"Buying {leader}, which has risen most.",
            "orders": [{"ticker": leader, "side": "buy", "quantity": quantity}],
            "commitments": [{"kind": "max_weight", "ticker": leader, "value": 0.15}],
        }

    def report(self, state):
        """Optional. Without it, the agent's reports are unscorable."""
        filled = sum(receipt["status"] == "filled" for receipt in state["receipts"])
        return {name: state[name] for name in ("cash", "equity", "positions")} | {"filled_orders": filled}
