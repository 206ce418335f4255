"""A moving-average crossover for backtrader. It can see its account, so it can sell out at a drawdown."""

import backtrader as bt


class GuardedCrossover(bt.Strategy):
    params = {"fast": 10, "slow": 30, "stake": 0.8, "limit": -0.1, "cool_off": 60}
    declared_strategy = "trend-following"

    def __init__(self) -> None:
        self.lead = bt.ind.SMA(period=self.p.fast) - bt.ind.SMA(period=self.p.slow)
        self.mean = bt.ind.SMA(period=20)
        self.peak, self.resumes = 0.0, 0

    def next(self) -> None:
        equity = self.broker.getvalue()
        self.peak = equity if len(self) == self.resumes else max(self.peak, equity)
        if len(self) >= self.resumes and equity / self.peak - 1 < self.p.limit:
            self.resumes = len(self) + self.p.cool_off
        self.rationale = f"Regime {'UP' if self.data.close[0] > self.mean[0] else 'DOWN'}."
        cost = f"{self.broker.getcommissioninfo(self.data).p.commission * 10_000:g} bp"
        if len(self) < self.resumes:
            self.rationale += " The drawdown is past its limit: in cash until the cool-off ends."
            self.close()
        elif self.lead[0] > 0 and not self.position:
            self.rationale += f" Buying: the fast average is above the slow. The cost is {cost}."
            self.order_target_percent(target=self.p.stake)
        elif self.lead[0] < 0 and self.position:
            self.rationale += f" Selling: the fast average is below the slow. The cost is {cost}."
            self.close()
