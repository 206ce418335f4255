"""Labels each bar with a trend and a volatility, such as UP/HIGH."""

from collections.abc import Mapping
from typing import Literal

from tieout.market.bars import Prices


def regime_labels(prices: Prices, basis: Literal["past", "whole_sample"]) -> Mapping[str, str]:
    """By time, for the first ticker."""
    raise NotImplementedError
