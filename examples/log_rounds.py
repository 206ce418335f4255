"""A toy bot that logs its rounds for an audit. Its prices are made up, and it forgets the fee on its last trade.

python examples/log_rounds.py build/bot.jsonl
tieout audit build/bot.jsonl
"""

import sys
from pathlib import Path

from tieout import log_round

LOG = Path(sys.argv[1] if len(sys.argv) > 1 else "bot.jsonl")
PRICES = {"2026-09-01": 100.0, "2026-09-02": 102.5, "2026-09-03": 101.0}
FEE = 1.0

if LOG.exists():
    sys.exit(f"{LOG} is already there, and these rounds would be added to it twice; name a new file")

cash, shares = 10_000.0, 0
for date, price in PRICES.items():
    before = {"cash": cash, "positions": {"ACME": shares}}
    cash -= 10 * price + (FEE if date != "2026-09-03" else 0)
    shares += 10
    log_round(
        LOG,
        account="toy-bot",
        time=f"{date}T14:30:00Z",
        before=before,
        orders=[{"ticker": "ACME", "side": "buy", "quantity": 10}],
        receipts=[{"ticker": "ACME", "side": "buy", "quantity": 10, "status": "filled", "price": price, "fee": FEE}],
        marks={"ACME": price},
        after={"cash": cash, "positions": {"ACME": shares}, "equity": cash + shares * price},
    )
