"""A check and an importer of your own, without forking. From this folder's parent:

tieout audit examples/own-trace.txt --from examples/own_check.py:IMPORTER --rubric examples/own-rubric.yaml
"""

import tieout


def cash_floor(round_, rubric):
    """The account always keeps 1,000 in cash."""
    cash = round_.after.cash
    if cash is None:
        yield tieout.unscorable("cash_not_recorded")
    elif cash < 1000:
        yield tieout.failed("below_floor", f"cash is {cash}, under the floor of 1000", expected=1000, actual=cash)
    else:
        yield tieout.PASSED


def read(trace):
    """Lines such as `2026-09-01 2500.00`: a date, and the cash at the end of it."""
    for number, line in enumerate(trace.path.read_text().splitlines(), start=1):
        date, _, cash = line.partition(" ")
        yield trace.round({"account": "mine", "time": date, "after": {"cash": cash}}, trace.path, number)


CHECK = tieout.RoundCheck("house.cash_floor", cash_floor)
IMPORTER = tieout.Importer("cash-log", "a date and an amount a line", lambda path: path.suffix == ".txt", read)
