extends: default
money_tolerance: 0.001
