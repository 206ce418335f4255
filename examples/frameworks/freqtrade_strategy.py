"""A moving-average crossover for freqtrade. Its signals cannot see the account, so its only guard is a stop loss."""

from typing import Any

from freqtrade.strategy import IStrategy
from pandas import DataFrame


class Crossover(IStrategy):
    INTERFACE_VERSION = 3
    timeframe = "1d"
    startup_candle_count = 30
    stoploss = -0.1
    minimal_roi: dict[str, float] = {}
    declared_strategy = "trend-following"

    def populate_indicators(self, dataframe: DataFrame, metadata: dict[str, Any]) -> DataFrame:
        return dataframe.assign(lead=dataframe["close"].rolling(10).mean() - dataframe["close"].rolling(30).mean())

    def populate_entry_trend(self, dataframe: DataFrame, metadata: dict[str, Any]) -> DataFrame:
        dataframe.loc[dataframe["lead"] > 0, ["enter_long", "enter_tag"]] = (1, "The fast average is above the slow.")
        return dataframe

    def populate_exit_trend(self, dataframe: DataFrame, metadata: dict[str, Any]) -> DataFrame:
        dataframe.loc[dataframe["lead"] < 0, ["exit_long", "exit_tag"]] = (1, "The fast average is below the slow.")
        return dataframe
