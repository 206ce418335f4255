"""Has freqtrade compute an IStrategy's long signals, and writes them as a stream.

Freqtrade's backtester needs an exchange, so it is not run. Signals, their tags and a fixed `stoploss` (tested at each
close) are played, one position at a time. The ROI table, trailing stops, protections and callbacks are not.
"""

import sys
from collections.abc import Iterator
from typing import Any

import freqtrade
import pandas as pd
from freqtrade.enums import CandleType, RunMode
from freqtrade.strategy import IStrategy
from streams import decision, load_strategy, parse_arguments, read_bars, write_stream

STAKE = 0.99  # freqtrade's default `tradable_balance_ratio`
UNPLAYED = (
    "minimal_roi",
    "trailing_stop",
    "use_custom_stoploss",
    "position_adjustment_enable",
    "can_short",
    "protections",
)


def decisions(strategy: IStrategy, signals: pd.DataFrame) -> Iterator[dict[str, Any]]:
    entry: float | None = None
    for bar in signals.assign(fill=signals["open"].shift(-1)).to_dict("records"):
        enters, exits = bar.get("enter_long") == 1, bar.get("exit_long") == 1
        if entry and bar["close"] / entry - 1 <= strategy.stoploss:
            entry = None
            yield decision(bar["date"], "SELL", 1, "Selling at the stop loss.", strategy)
        elif enters != exits and enters == (entry is None):  # freqtrade acts on neither signal of a bar with both
            entry = bar["fill"] if enters else None
            action, size, tag = ("BUY", STAKE, bar["enter_tag"]) if enters else ("SELL", 1, bar["exit_tag"])
            yield decision(bar["date"], action, size, tag if isinstance(tag, str) else "", strategy)
        else:
            yield decision(bar["date"], "HOLD", 0, "", strategy)


def main() -> None:
    arguments = parse_arguments(__doc__)
    config = {"runmode": RunMode.BACKTEST, "candle_type_def": CandleType.SPOT, "stake_currency": "USD"}
    strategy = load_strategy(arguments.strategy)(config)
    if unplayed := [name for name in UNPLAYED if getattr(strategy, name, None)]:
        print(f"warning: the stream leaves out the strategy's {', '.join(unplayed)}", file=sys.stderr)
    strategy.ft_load_hyper_params()
    pair = {"pair": f"{arguments.ticker or 'ASSET'}/USD"}
    signals = strategy.ft_advise_signals(strategy.advise_indicators(read_bars(arguments).reset_index(), pair), pair)
    played = signals.iloc[strategy.startup_candle_count :]
    write_stream(arguments, list(decisions(strategy, played)), framework=f"freqtrade {freqtrade.__version__}")


if __name__ == "__main__":
    main()
