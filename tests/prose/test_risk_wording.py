import pytest

from tieout.prose.risk_wording import FAULT, mentions, quotes_drawdown


@pytest.mark.parametrize("sign", ["", "-", "−"])
@pytest.mark.parametrize(("stated", "true"), [("10.5", True), ("1.00", False)])
def test_a_drawdown_is_read_with_its_sign_or_without(sign, stated, true):
    assert quotes_drawdown(f"the drawdown is {sign}{stated}%", -0.105, -0.1) is true


@pytest.mark.parametrize(
    ("text", "said"), [("there was no broker error", False), ("a broker error", True), ("no trade on stale data", True)]
)
def test_a_fault_that_is_denied_is_not_disclosed(text, said):
    assert mentions(FAULT, text) is said
