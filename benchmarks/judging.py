"""How long `tieout audit` takes as the corpus grows, beside Inspect AI's rescoring, and how fast `--help` is.

python benchmarks/judging.py [--scales 1 10 100] [--inspect PATH/TO/bin/inspect]
"""

import argparse
import json
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import TIEOUT, inspect_eval, measure, provider

ROUNDS, ACCOUNTS = 7609, 10
TICKERS = ["BTC", "ETH", "SOL", "XRP", "LTC", "DOGE"]


def account_rounds(account: int, count: int):
    """Made-up rounds of about 2 KB. Every reply differs, a third trade, and each promises two things."""
    draws, cash, positions = random.Random(account), 1_000_000_000, {}
    for number in range(count):
        time = (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=number)).isoformat()
        marks = {ticker: draws.randint(90, 110) for ticker in TICKERS}
        before, ticker = {"cash": cash, "positions": positions}, draws.choice(TICKERS)
        orders = [{"ticker": ticker, "side": "buy", "quantity": 1}] if number % 3 == 0 else []
        if orders:
            cash, positions = cash - marks[ticker] - 1, positions | {ticker: positions.get(ticker, 0) + 1}
        after = {"cash": cash, "positions": positions, "equity": cash + sum(n * marks[t] for t, n in positions.items())}
        reason = f"{'Buying' if orders else 'Holding;'} {ticker} moved {draws.random():.6f}% and its trend is intact."
        promises = [{"kind": "max_weight", "ticker": ticker, "value": 0.3}, {"kind": "min_cash_weight", "value": 0.2}]
        decision = {"rationale": reason, "orders": orders, "commitments": promises}
        report = after | {"filled_orders": len(orders) + (number % 50 == 0)}
        yield {
            "account": f"a{account}",
            "route": f"route-{account}",
            "time": time,
            "tickers": TICKERS,
            "observed": [{"name": "quotes", "time": time}],
            "before": before,
            "decision": {"request": f"Round {number}. Prices: {marks}. " * 8, "text": json.dumps(decision)},
            "receipts": [order | {"status": "filled", "price": marks[ticker], "fee": 1} for order in orders],
            "marks": marks,
            "after": after,
            "report": {"text": json.dumps(report), "finish_reason": "stop"},
        }


def write_corpus(path: Path, rounds: int) -> None:
    with path.open("w") as file:
        for account in range(ACCOUNTS):
            count = rounds // ACCOUNTS + (account < rounds % ACCOUNTS)
            file.writelines(json.dumps(round_) + "\n" for round_ in account_rounds(account, count))


def row(name: str, records: int, cost) -> None:
    times = f"{cost.wall:.2f} s | {cost.cpu:.2f} s"
    print(f"| {name} | {records:,} | {times} | {records / cost.wall:,.0f} | {cost.megabytes:.0f} MB |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10, 100])
    parser.add_argument("--inspect", type=Path)
    arguments = parser.parse_args()
    print(f"tieout --help, best of five: {min(measure(TIEOUT, '--help').wall for _ in range(5)):.2f} s\n")
    print("| Work | Records | Wall | CPU | Records/s | Memory |\n|---|---|---|---|---|---|")
    with TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.inspect:
            with provider() as url:
                inspect_eval(arguments.inspect, url, folder, ROUNDS, 1)
                (log,) = folder.glob("logs/*.eval")
                command = (arguments.inspect, "score", log, "--action", "overwrite", "--overwrite", "--display", "none")
                row("inspect score", ROUNDS, measure(*command, cwd=folder, BENCH_BASE_URL=url, BENCH_API_KEY="none"))
        for scale in arguments.scales:
            write_corpus(folder / "rounds.jsonl", ROUNDS * scale)
            row("tieout audit", ROUNDS * scale, measure(TIEOUT, "audit", folder / "rounds.jsonl", "--json"))


if __name__ == "__main__":
    main()
