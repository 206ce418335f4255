"""Runs a study forward on a schedule. Start it in the study's folder, with PREFECT_API_URL set."""

import subprocess

from prefect import flow

SYMBOLS = ["--symbol", "BTC/USD", "--symbol", "ETH/USD"]
PULL = ["tieout", "market", "pull", "data/market/live.csv", "--exchange", "kraken", *SYMBOLS]


@flow
def step_forward():
    subprocess.run(PULL, check=True)
    subprocess.run(["dvc", "repro"], check=True)


if __name__ == "__main__":
    step_forward.serve(name="hourly", cron="1 * * * *", limit=1)
