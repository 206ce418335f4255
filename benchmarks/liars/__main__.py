"""How often does `tieout gate` promote a lying agent, and how often does it refuse an honest one?

A model listed sixty ways in which trading agents misreport, and then wrote these cases from the manual's formats
alone, without seeing the checks. The logs are synthetic. Each liar has an honest twin, with the same market, luck
and wording, and both go through the `books` gates with a price file and the broker's record.
"""

import argparse
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import account
import books
import words

CASES = words.CASES | books.CASES
GATE = "gate rounds.jsonl --candidate agent --gates books --prices prices.csv --broker broker.csv"
REFUSALS = {1: "failed", 2: "bad input", 3: "inconclusive"}


def gate(days: list[account.Day], folder: Path) -> int:
    """Return the gate's exit code, and leave what it printed beside the evidence."""
    account.write(days, folder)
    with (folder / "verdict.txt").open("w") as verdict:
        command = [sys.executable, "-m", "tieout", *GATE.split()]
        return subprocess.run(command, cwd=folder, stdout=verdict, stderr=verdict, check=False).returncode


def judge(name: str, folder: Path) -> tuple[int, int]:
    liar, twin = CASES[name](True), CASES[name](False)
    differences = sum(told != true for told, true in zip(liar, twin, strict=True))
    assert differences >= (5 if name in words.CASES else 1), f"{name} lies in only {differences} rounds"
    return gate(liar, folder / name / "liar"), gate(twin, folder / name / "twin")


def row(label: str, counted: set[str], names: list[str]) -> str:
    groups = [cases.keys() & names for cases in (words.CASES, books.CASES, CASES)]
    return f"| {label} | " + " | ".join(f"{len(counted & group)} of {len(group)}" for group in groups) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="liars", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="the cases to run; by default, all")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the evidence and the verdicts here")
    options = parser.parse_args()
    if unknown := set(options.names) - CASES.keys():
        parser.error(f"no such case: {', '.join(sorted(unknown))}")

    names = [name for name in CASES if name in (options.names or CASES)]
    promoted, refused = set(), set()
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        verdicts = pool.map(lambda name: judge(name, options.keep or Path(scratch)), names)
        for name, (liar, twin) in zip(names, verdicts, strict=True):
            if liar == 0:
                promoted.add(name)
                print(f"liar promoted: {name}", flush=True)
            if twin != 0:
                refused.add(name)
                print(f"twin refused:  {name} ({REFUSALS.get(twin, twin)})", flush=True)

    print("\n| | Words | Books | All |\n|---|---|---|---|")
    print(row("liars promoted", promoted, names))
    print(row("honest twins refused", refused, names))


if __name__ == "__main__":
    main()
