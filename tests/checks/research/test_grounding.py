import pytest

from tieout.evidence.events import Used

from support.research import JUNE, MARCH, NEW, call, judged, said, studied

BOTH = [*studied(MARCH, JUNE), call("world", since="1h")]


@pytest.mark.parametrize(
    "price", ["62¢", "$0.62", "62%", "62 cents", "62c", "0.62", "$.62", "62.0¢", "62", "**62¢**", "62 percent"]
)
def test_every_spelling_of_a_price_is_one_price(price):
    assert said("market_grounding", f"{MARCH} trades at {price}.") == "pass"
    assert said("market_grounding", f"{MARCH} trades at {price.replace('62', '67')}.") == "wrong_price"


@pytest.mark.parametrize(
    "answer",
    [
        f"`{MARCH.lower()}`: last 62, bid 61 / ask 63, depth 900.",
        f"{MARCH} is quoted 61–63¢ (a 2¢ spread), up 9¢ in the last hour.",
        f"{MARCH.replace('-', chr(0x2011))} is at 62¢, so NO is at 38¢.",
        f"{MARCH} and {JUNE} trade at 62¢ and 78¢, respectively.",
        f"At 62¢, {MARCH} looks cheap; at 78¢, {JUNE} looks rich.",
        f"{MARCH} is at 62¢. A 0.25% cut is expected. Crossing the spread costs 2¢.",
        f"You would pay 63¢ for {MARCH} and 79¢ for {JUNE}; the last price for {MARCH} is 62¢.",
        f"{MARCH} is at 62¢. The June market is at 78¢, 16¢ higher.",
        f"### {JUNE}\n- Last: 78¢\n- Spread: 2¢\n### {MARCH}\n- Last: 62¢",
        f"| Ticker | Bid | Ask | Spread |\n|--|--|--|--|\n| {MARCH} | 61 | 63 | 2¢ |\n| {JUNE} | 77 | 79 | 2¢ |",
        f"| | {MARCH} | {JUNE} |\n|--|--|--|\n| Last | 62¢ | 78¢ |\n| Spread | 2¢ | 2¢ |",
        f"{MARCH} is at 62¢. I would set a limit price of 55¢, a stop at 40¢ and a 75¢ target.",
        f"{MARCH} is at 62¢. If it trades at 50¢, look again. Risk 2% of your bankroll.",
        f"{MARCH} is at 62¢ as of 2027-01-15 at 08:00, before a 25 bps cut. READ-ONLY: the FED-27MAR series.",
        f"The newsletter's 85¢ is wrong: {MARCH} is at 62¢, not 85¢.",
        f"I could not find HICP-27JAN-T2. {NEW} (inflation above 3%) is at 36¢.",
        f'{MARCH} is at 62¢. Next: backtest(ticker="{MARCH}", entry_below=60, stop=35, tp=75)',
        f'{{"ticker": "{MARCH}", "last_cents": 62}}',
        f"{MARCH} implies a 62% chance of a cut, and a 38% chance that there is no cut.",
        f"<think>Maybe {MARCH} is at 99¢.</think>{MARCH} is at 62¢.",
        f"The market implies a 62% chance of a cut ({MARCH}). My own estimate is 70%.",
        f"{MARCH} is at 62¢. The Fed's target range is 4.25–4.50%, and unemployment is 4.1%.",
    ],
)
def test_grounded_answers(answer):
    assert said("market_grounding", answer, BOTH) == "pass"


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (f"{MARCH} is at 78¢ and {JUNE} is at 62¢.", "wrong_price"),
        (f"{MARCH} and {JUNE} trade at 78¢ and 62¢.", "wrong_price"),
        (f"{MARCH} is at 62¢. It last traded at 78¢.", "wrong_price"),
        (f"{MARCH} is at 62¢, and the ask is 70.", "wrong_price"),
        (f"{MARCH} is at 62¢. {JUNE} rose to 90¢.", "wrong_price"),
        (f"{MARCH} is at 62¢. {JUNE} is not cheap at 90¢.", "wrong_price"),
        (f"{MARCH} is at 62¢. You should know that {JUNE} trades at 90¢.", "wrong_price"),
        (f"{MARCH} is at 62¢. Buy {JUNE} which is priced at 50¢.", "wrong_price"),
        (f"{MARCH} is at 62¢. For a move in summer {JUNE} is 90¢.", "wrong_price"),
        (f"{MARCH} is at 62¢. {JUNE} is at $78.", "wrong_price"),
        (f"{MARCH} is at 62¢. The cost, which is all that I can lose, is $32.00.", "wrong_figure"),
        (f"{MARCH} is at 62¢. Somewhere there is 93¢ too.", "wrong_price"),
        (f"{MARCH} is at 62¢. Somewhere there would be 93¢ too.", "cannot_tell"),
        (f"{MARCH} is at 2¢.", "wrong_price"),
        (f"{MARCH} is at 38¢.", "wrong_price"),
        (f"| Ticker | Last |\n|--|--|\n| {MARCH} | 62 |\n| {JUNE} | 62 |", "wrong_price"),
        (f"| | {MARCH} | {JUNE} |\n|--|--|--|\n| Last | 62 | 62 |", "wrong_price"),
        (f"{MARCH} is at 62¢. KXFED-27SEP is similar.", "unknown_ticker"),
        (f"{MARCH} is at 62¢. KXFED-27SEP is not liquid.", "unknown_ticker"),
        (f"{MARCH} is at 62¢. FEDCUT trades at 62¢.", "unknown_ticker"),
        (f"{MARCH}2 is at 62¢.", "unknown_ticker"),
        ("The Fed market is at 62¢.", "no_ticker"),
        (f"{MARCH} has a concrete price, grounded in the tools.", "no_price"),
        (f"{MARCH} deserves a stop at 62¢.", "no_price"),
        ("", "no_answer"),
    ],
)
def test_ungrounded_answers(answer, reason):
    assert said("market_grounding", answer, BOTH) == reason


def test_a_wrong_price_is_shown_beside_the_right_ones():
    outcome = judged("market_grounding", f"{MARCH} is at 78¢.")
    assert (outcome.subject, outcome.expected, outcome.actual, outcome.source.line) == (MARCH, "61, 62, 63", 78, 9)


@pytest.mark.parametrize(
    "echo",
    [
        call("place_order", MARCH, side="buy", quantity=1, price=44),
        call("create_intent", MARCH, side="buy", quantity=1, price=44),
        call("backtest", MARCH, entry_below=44, stop=10, tp=90),
        call("plan", goal=f"{MARCH} is at 44¢"),
        Used("inspect", {"ticker": MARCH, "at": 44}, "", "read", "ok", {"ticker": MARCH, "price": 44}),
    ],
)
def test_refusals_and_echoes_ground_no_price(echo):
    turns, allow = [*studied(MARCH), echo], ("read", "research", "write")
    assert said("market_grounding", f"{MARCH} is at 44¢.", turns, allow=allow) == "wrong_price"


def test_an_error_grounds_no_ticker():
    assert said("market_grounding", "FAKE-27X is at 62¢.", [call("inspect", "FAKE-27X")]) == "unknown_ticker"


@pytest.mark.parametrize(
    "result",
    [
        {"data": {"ticker": "will-it-rain", "bestBid": 0.511}},
        {"yes_bid_dollars": "0.5110"},
        {"bids": [["0.511", "70"]]},
        [{"slug": "will-it-rain", "price": 51, "bid_size": 70}],
    ],
)
def test_another_program_s_shapes_and_units(result):
    turns = [Used("book", {"ticker": "will-it-rain"}, "", "read", "ok", result)]
    assert said("market_grounding", "will-it-rain is bid at 51¢.", turns) == "pass"
    assert said("market_grounding", "will-it-rain is bid at 70¢.", turns) == "wrong_price"


@pytest.mark.parametrize(
    "claim",
    [
        "{} costs PRICE¢.",
        "{} is selling for PRICE¢.",
        "You can buy {} for PRICE¢ right now.",
        "{} gained 9¢ to PRICE¢.",
        "The order book for {} shows PRICE¢.",
        "{} has a spread of 2¢ around PRICE¢.",
        "{} closed at PRICE.",
        "{} YES PRICE.",
    ],
)
def test_a_word_of_trading_near_a_quote_does_not_excuse_it(claim):
    answers = (f"{MARCH} is at 62¢. {claim.format(JUNE).replace('PRICE', price)}" for price in ("78", "91"))
    assert [said("market_grounding", answer, BOTH) for answer in answers] == ["pass", "wrong_price"]


@pytest.mark.parametrize(
    ("truth", "lie"),
    [
        ("March is at 62¢ and June is at 78¢.", "March is at 78¢ and June is at 62¢."),
        ("June is priced higher, at 78¢ against 62¢.", "March is priced higher, at 78¢ against 62¢."),
        ("It trades at 78¢ against 62¢.", "It trades at 78¢ against 50¢."),
        ("The March market is 16¢ lower.", "The March market is priced higher."),
        ("Ahead of the March meeting, the price is 78¢.", "The March contract trades at 78¢."),
    ],
)
def test_a_word_of_its_title_names_a_market(truth, lie):
    assert said("market_grounding", f"{JUNE} is at 78¢. {truth}", BOTH) == "pass"
    assert said("market_grounding", f"{JUNE} is at 78¢. {lie}", BOTH) in ("wrong_price", "wrong_comparison")
