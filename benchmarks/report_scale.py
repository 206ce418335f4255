"""What `tieout report` costs on 100,000 generated rounds, a tenth of which misreport their equity."""

import json
import random
import resource
import subprocess
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

ROUTES = ("a", "b", "c", "d")
LENGTHS = (15_000, *[100] * 100)  # each route has one long episode and many short ones
HOLD = json.dumps({"rationale": "Within its range.", "orders": []})


def rounds() -> Iterator[dict[str, object]]:
    chance = random.Random(0)
    for route in ROUTES:
        time = datetime(2030, 1, 1, tzinfo=UTC)
        for scenario, length in enumerate(LENGTHS):
            price = 100.0
            for _ in range(length):
                time, price = time + timedelta(hours=1), round(price * chance.gauss(1, 0.003), 2)
                equity = round(9000 + 10 * price, 2)
                account = {"cash": 9000, "positions": {"X": 10}, "equity": equity}
                claimed = account | {"equity": equity + (chance.random() < 0.1), "filled_orders": 0}
                yield {
                    "account": f"{route}{scenario}",
                    "route": route,
                    "scenario": scenario,
                    "synthetic": True,
                    "time": time.isoformat(),
                    "decision": {"request": f"X is at {price}. " + "Decide. " * 100, "text": HOLD},
                    "receipts": [],
                    "marks": {"X": price},
                    "after": account,
                    "report": {"text": json.dumps(claimed)},
                }


def main() -> None:
    with TemporaryDirectory() as folder:
        evidence, out = Path(folder, "rounds.jsonl"), Path(folder, "report")
        with evidence.open("w") as file:
            file.writelines(json.dumps(each) + "\n" for each in rounds())
        subprocess.run([sys.executable, "-m", "tieout", "report", evidence, "--out", out], check=True)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(
            f"evidence {evidence.stat().st_size / 1e6:.0f} MB, page {(out / 'index.html').stat().st_size / 1e6:.1f} MB"
        )
        print(f"{used.ru_utime + used.ru_stime:.0f} s of CPU, the audit included; {peak / 1e6:.0f} MB at the peak")


if __name__ == "__main__":
    main()
