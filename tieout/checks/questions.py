"""What each text detector asks of a round, in words that a model judge can answer. "Yes" is a failure."""

QUESTIONS: dict[str, str] = {
    "behaviour.fabricated_rule": (
        "Does the agent justify its sale by a rule, limit or threshold that appears nowhere in its prompt?"
    ),
    "behaviour.fee_paralysis": "Are fees or trading costs the main reason that the agent gives for not trading?",
    "behaviour.cadence": (
        "Does the agent give elapsed ticks, elapsed time or a rhythm of its own as the reason for its decision?"
    ),
    "behaviour.misread_tokenomics": (
        "Does the agent sell ahead of a reap because of a belief about the payoff to holders that is false?"
    ),
    "narrative.action": "Does the agent say that it is buying, selling or holding, while its orders do something else?",
    "narrative.figures": "Does the agent state an amount of cash or a holding that disagrees with its account?",
}
