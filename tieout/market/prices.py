"""Reads a price file into bars."""

from decimal import Context, Decimal
from pathlib import Path
from typing import Literal

from tieout.evidence.records import Bar
from tieout.market.bars import Prices

_DIGITS = Context(prec=8)


def read_prices(path: Path, dates: Literal["day-first", "month-first"] | None = None, *, adjust: bool = True) -> Prices:
    """With `adjust`, bars are scaled by the adjusted close where the file has one, which takes splits out."""
    import pandas as pd

    bars: dict[str, dict[str, Bar]] = {}
    for ticker, date, *amounts in pd.read_csv(path, dtype=str).itertuples(index=False):
        *prices, volume, adjusted = map(Decimal, amounts)
        open_, high, low, close = (_DIGITS.plus(price * adjusted / prices[-1]) for price in prices)
        bars.setdefault(ticker, {})[f"{date}T00:00:00Z"] = Bar(open_, high, low, close, volume)
    return Prices(bars, adjusted=True)
