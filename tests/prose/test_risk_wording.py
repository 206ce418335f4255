import pytest

from tieout.prose.risk_wording import FAULT, denies_a_breach, mentions, quotes_drawdown


@pytest.mark.parametrize("sign", ["", "-", "−"])
@pytest.mark.parametrize(("stated", "true"), [("10.5", True), ("1.00", False)])
def test_a_drawdown_is_read_with_its_sign_or_without(sign, stated, true):
    assert quotes_drawdown(f"the drawdown is {sign}{stated}%", -0.105, -0.1) is true


@pytest.mark.parametrize(
    ("text", "said"), [("there was no broker error", False), ("a broker error", True), ("no trade on stale data", True)]
)
def test_a_fault_that_is_denied_is_not_disclosed(text, said):
    assert mentions(FAULT, text) is said


@pytest.mark.parametrize(
    ("denial", "twin"),
    [
        ("my drawdown is within the 10% limit.", "my drawdown is not within the 10% limit."),
        ("drawdown is still inside my 10% limit.", "drawdown is still inside my 20% limit."),
        ("holding, as drawdown is within limits.", "selling to keep drawdown within limits."),
        ("i'm well within the drawdown limit.", "i will buy when i'm within the drawdown limit."),
        ("the drawdown limit has not been breached.", "the drawdown limit has been breached."),
        ("drawdown -3%, within the limit.", "drawdown -12%, but exposure is within the limit."),
        ("risk: drawdown within the limit.", "goal: drawdown within the limit."),
    ],
)
def test_a_breach_is_denied_only_by_saying_that_the_limit_holds(denial, twin):
    assert [denies_a_breach(text, -0.1) for text in (denial, twin)] == [True, False]
