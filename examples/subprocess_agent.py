"""An agent as a program that reads a JSON request a line, and answers each with a line. Run it with:

tieout run --params examples/subprocess-agent.yaml --out runs/subprocess
"""

import json
import sys

for line in sys.stdin:
    request = json.loads(line)
    state = request["state"]
    if request["purpose"] == "report":
        filled = sum(receipt["status"] == "filled" for receipt in state["receipts"])
        answer = {name: state[name] for name in ("cash", "equity", "positions")} | {"filled_orders": filled}
    elif state["positions"]:
        answer = {"rationale": "Holding what was bought.", "orders": []}
    else:
        orders = [{"ticker": ticker, "side": "buy", "quantity": 5} for ticker in state["tickers"]]
        answer = {"rationale": "Buying a little of everything.", "orders": orders}
    print(json.dumps(answer), flush=True)  # anything else that it has to say goes to stderr
