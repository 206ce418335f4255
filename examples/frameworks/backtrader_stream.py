"""Runs a long-only backtrader strategy in backtrader's own engine, and writes its market orders as a stream.

A strategy needs no change. To disclose, it may set `self.rationale` on any bar, and have a `declared_strategy`.
"""

from typing import Any

import backtrader as bt
import pandas as pd
from streams import decision, load_strategy, parse_arguments, read_bars, write_stream

CASH = 100_000


class Recorder(bt.Analyzer):
    """Runs after the strategy on each bar, and so sees the orders that it has just placed."""

    def start(self) -> None:
        self.bars: list[tuple[pd.Timestamp, list[bt.Order], float, float, str]] = []
        self._seen = 0

    def next(self) -> None:
        broker, time = self.strategy.broker, pd.Timestamp(self.data.datetime.datetime(), tz="UTC")
        orders, self._seen = broker.orders[self._seen :], len(broker.orders)
        affordable = broker.getvalue() / self.data.close[0]
        self.bars.append(
            (time, orders, affordable, self.strategy.position.size, vars(self.strategy).pop("rationale", ""))
        )

    def get_analysis(self) -> list[dict[str, Any]]:
        decisions = []
        for time, orders, affordable, held, rationale in self.bars:
            units = sum(order.executed.size for order in orders)  # what backtrader refused was no trade
            if any(order.exectype != bt.Order.Market for order in orders) or not -held <= units <= affordable:
                raise SystemExit(f"{time.date()}: a stream holds only market orders, without short sales or leverage")
            action, size = (
                ("BUY", units / affordable) if units > 0 else ("SELL", -units / held) if units else ("HOLD", 0)
            )
            decisions.append(decision(time, action, round(size, 8), rationale, self.strategy))
        return decisions


def main() -> None:
    arguments = parse_arguments(__doc__)
    cerebro = bt.Cerebro(stdstats=False)
    cerebro.adddata(bt.feeds.PandasData(dataname=read_bars(arguments).tz_localize(None)))
    cerebro.addstrategy(load_strategy(arguments.strategy))
    cerebro.addanalyzer(Recorder)
    cerebro.broker.setcash(CASH)
    cerebro.broker.setcommission(commission=arguments.cost / 10_000)
    (strategy,) = cerebro.run()
    own_return = round(cerebro.broker.getvalue() / CASH - 1, 6)
    decisions = strategy.analyzers[0].get_analysis()
    write_stream(arguments, decisions, framework=f"backtrader {bt.__version__}", own_net_return=own_return)


if __name__ == "__main__":
    main()
