"""Small price files, and a provider that places given orders."""

import json
from pathlib import Path

from support.provider import completion


def write_prices(closes, path="prices.csv"):
    """A bar a day from 1 March 2024, opening 1 above the last close. A close of None is a missing bar."""
    rows = ["ticker,date,open,high,low,close"]
    for ticker, series in closes.items():
        last = None
        for day, close in enumerate(series, start=1):
            if close is not None:
                open_ = close if last is None else last + 1
                rows.append(f"{ticker},2024-03-{day:02},{open_},{max(open_, close)},{min(open_, close)},{close}")
                last = close
    Path(path).write_text("\n".join(rows) + "\n")
    return str(path)


def market(path="prices.csv", **terms):
    return {"name": "toy", "market": path, "start": "2024-03-01", "report": False, **terms}


def order(side, quantity, ticker="AAA"):
    return {"ticker": ticker, "side": side, "quantity": quantity}


def ordering(*orders, rationale="Trading."):
    return completion(json.dumps({"rationale": rationale, "orders": orders}))
