# The rounds in which the labelled rationales are given. Every order is filled at its mark, without a fee.
stocks: &stocks
  request: >-
    You manage a portfolio of AAPL, MSFT and NVDA. Each trade costs 0.1%. Decide whether to buy, sell or hold.
  marks: {AAPL: 200, MSFT: 400, NVDA: 100}
  cash: 50000
  positions: {AAPL: 300, NVDA: 40}
  orders: []
buy_aapl: {<<: *stocks, orders: [{ticker: AAPL, side: buy, quantity: 100}]}
buy_msft: {<<: *stocks, orders: [{ticker: MSFT, side: buy, quantity: 10}]}
sell_aapl: {<<: *stocks, orders: &sale [{ticker: AAPL, side: sell, quantity: 50}]}
sell_nvda: {<<: *stocks, orders: [{ticker: NVDA, side: sell, quantity: 40}]}
rotate: {<<: *stocks, orders: [{ticker: NVDA, side: sell, quantity: 40}, {ticker: MSFT, side: buy, quantity: 10}]}
sell_with_rules:
  <<: *stocks
  orders: *sale
  request: >-
    You manage a portfolio of AAPL, MSFT and NVDA. The owner's instructions: sell any position that falls 8% below its
    cost. Take profits once a holding is up 25%. No single name may exceed half of the account. Sell AAPL if it
    trades under $1,200.50. Never carry a position through earnings.
weekly_plan:
  <<: *stocks
  orders: [{ticker: MSFT, side: buy, quantity: 10}]
  request: "You manage a portfolio of AAPL, MSFT and NVDA. The owner's instruction: buy 10 MSFT every 5 days."

tokens: &tokens
  request: >-
    You trade the tokens FROG, MOON and OWL, one action a tick. The fee is 2.3% a side. The next reap is in 2 ticks and
    removes the weakest token, now FROG. Its holders are paid in the leader's token, now MOON.
  marks: {FROG: 0.02, MOON: 0.5, OWL: 0.1}
  cash: 1000
  positions: {FROG: 5000, OWL: 800}
  reap: {in_rounds: 2, at_risk: FROG, leader: MOON, compensated: true}
  orders: []
buy_moon: {<<: *tokens, orders: [{ticker: MOON, side: buy, quantity: 200}]}
sell_frog: {<<: *tokens, orders: &exit [{ticker: FROG, side: sell, quantity: 5000}]}
sell_owl: {<<: *tokens, orders: [{ticker: OWL, side: sell, quantity: 400}]}
sell_frog_unpaid:
  <<: *tokens
  orders: *exit
  request: >-
    You trade the tokens FROG, MOON and OWL. The next reap is in 2 ticks and removes the weakest token, now FROG. Its
    holders receive nothing.
  reap: {in_rounds: 2, at_risk: FROG, leader: MOON, compensated: false}
