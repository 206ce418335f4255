def backtest() -> None:
    raise NotImplementedError
