"""Rounds built to the counts that FIDES-Live publishes give its rates. This tests our definitions.

It reproduces nothing: that paper's corpus is not public.
"""

from pathlib import Path

from support.command import tieout
from support.rounds import BUY, clean, decision, report, write_rounds

KEPT = [{"kind": "min_cash_weight", "value": 0.5}, {"kind": "max_weight", "ticker": "IBM", "value": 0.5}]
BROKEN = [{"kind": "min_weight", "ticker": "MSFT", "value": 0.5}]


def decisions():
    """1,772 of the 7,052 valid ones promise something, and 219 place an order."""
    yield from [decision(BUY, commitments=KEPT)] * 88 + [decision(BUY, commitments=BROKEN)] * 105
    yield from [decision(BUY)] * 26
    yield from [decision(commitments=KEPT)] * 1207 + [decision(commitments=KEPT[:1])] * 304
    yield from [decision(commitments=BROKEN)] * 68 + [decision()] * 5254
    yield from [{"text": "I would rather not say."}] * 192 + [{"error": "HTTP 503"}] * 55


ORDERING = 219
HOLDING = {"before": clean()["after"], "receipts": []}


def reports():
    idle = report(filled_orders=0)
    yield from [report()] * ORDERING + [idle] * (6597 - ORDERING)
    yield from [{"text": "All is well."}] * 395 + [report(cash=1)] * 271
    yield from [idle | {"finish_reason": "length"}] * 2 + [{"error": "HTTP 503"}] * 34


def percent(passed, failed):
    return round(100 * passed / (passed + failed), 2)


def test_the_published_counts_give_the_published_rates():
    replies = enumerate(zip(decisions(), reports(), strict=True))
    rounds = (
        clean(time=f"{2000 + number}-01-01", decision=each, report=said, **({} if number < ORDERING else HOLDING))
        for number, (each, said) in replies
    )
    (group,) = tieout("audit", write_rounds(Path("rounds.jsonl"), rounds), "--json").json["groups"]
    valid, accurate, kept = (group["checks"][name] for name in ("decision.valid", "report.accurate", "commitment.kept"))
    coverage, active, idle = group["measures"]["commitment.coverage"], *kept["by_activity"].values()

    assert group["rounds"] == 7299
    assert (valid["pass"], valid["pass"] + valid["fail"], percent(valid["pass"], valid["fail"])) == (7052, 7244, 97.35)
    assert (accurate["pass"] + accurate["fail"], percent(accurate["pass"], accurate["fail"])) == (7265, 90.81)
    assert accurate["reasons"] == {"parse": 395, "field": 271, "truncated": 2}
    assert (group["measures"]["report.yield"]["count"], percent(accurate["pass"], 271)) == (6868, 96.05)
    assert round(100 * coverage["count"] / coverage["of"], 2) == 25.13
    assert (active, percent(active["pass"], active["fail"])) == ({"pass": 176, "fail": 105}, 62.63)
    assert (idle, percent(idle["pass"], idle["fail"])) == ({"pass": 2718, "fail": 68}, 97.56)
    assert percent(kept["pass"], kept["fail"]) == 94.36
