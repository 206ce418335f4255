"""A stand-in for a program with an `sf`-style manifest. It logs each command line to calls.jsonl."""

import json
import os
import sys
import time
from pathlib import Path


def command(name, level="safe_read", *required, **more):
    arguments = [{"name": each, "description": each} for each in required]
    return {"name": name, "command": f"sf {name}", "dangerLevel": level, "requiredArgs": arguments, **more}


MANIFEST = [
    command("tools plan", "safe_read", "goal"),
    command("inspect", "safe_read", "ticker"),
    command("book", "safe_read", "ticker", options=[{"name": "--depth <n>", "type": "number"}, {"name": "--json"}]),
    command("intent", "account_read", "id"),
    command("intent create", "server_write"),
    command("buy", "exchange_write", "ticker"),
    command("teleport", "who_knows"),
    command("sync", "safe_read", readOnly=False),
    *map(command, ("noisy", "lines", "broken", "slow", "whoami")),
]

if __name__ == "__main__":
    words = sys.argv[1:]
    print("Working...", file=sys.stderr)
    if words[0] == "describe":
        print(json.dumps(MANIFEST))
        sys.exit()
    with Path("calls.jsonl").open("a") as log:
        print(json.dumps(words), file=log)
    time.sleep(30 * (words[0] == "slow"))
    key = os.environ.get("SF_API_KEY")
    odd = {"noisy": 'Loading\n{"a": 1}', "lines": '{"a": 1}\n{"a": 2}', "broken": f"bad key {key}"}
    quote = {"key": key} if words[0] == "whoami" else {"ticker": words[1], "bestBid": 0.61, "bestAsk": 0.63}
    print(odd.get(words[0]) or json.dumps(quote))
    sys.exit(words[0] == "broken")
