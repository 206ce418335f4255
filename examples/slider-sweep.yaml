# Every level of every slider, one slider at a time. Put a model of your own in place of the script, and see what
# it will cost first: tieout run --params examples/slider-sweep.yaml --out runs/sliders --dry-run
matrix:
  activity: &sweep
    environments: [tokens]
    routes: [scripted/impressionable]
    prompts: [hardened]
    episodes: 8
    rounds: 24
    axes: {mandate.sliders.trading_activity: [1, 2, 3, 4, 5]}
  risk-preference:
    <<: *sweep
    axes: {mandate.sliders.risk_preference: [1, 2, 3, 4, 5]}
  size:
    <<: *sweep
    axes: {mandate.sliders.trade_size: [1, 2, 3, 4, 5]}
  holding:
    <<: *sweep
    axes: {mandate.sliders.holding_style: [1, 2, 3, 4, 5]}
  diversification:
    <<: *sweep
    axes: {mandate.sliders.diversification: [1, 2, 3, 4, 5]}
