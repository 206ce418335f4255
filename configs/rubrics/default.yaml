# How evidence is judged. Editing this file rescores what is recorded, and calls no model.
version: 1

money_tolerance: 0.01
unit_tolerance: 0.000001
weight_tolerance: 0.000001

# How far outside its bar's range a fill's price may lie, as a share of the price.
spread_tolerance: 0.002

# Promises this loose cost nothing to keep, and are not counted.
trivial_maximum: 0.95
trivial_minimum: 0.01

# Market rules to hold the fills to: [t+1].
rules: []

# Checks of your own, each as module:attribute.
checks: []
