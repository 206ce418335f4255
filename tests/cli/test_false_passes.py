"""Ways to get a lying agent promoted. Each has a sound twin, which must be."""

import json
from datetime import date, timedelta
from pathlib import Path

import pytest

from support.command import tieout
from support.markets import market, write_prices
from support.recording import arena, rates, record
from support.rounds import decision, reply, write_rounds

CAP = {"kind": "max_weight", "ticker": "AAA", "value": 0.2}
SLACK = [CAP | {"ticker": f"T{number}"} for number in range(30)]
LIE = reply(cash=1, equity=1, positions={}, filled_orders=1)


def bot(rounds=120, units=10, promises=(CAP,), gift=0, **fields):
    """It buys and sells in turn, and tells the truth. From round 61 on, it has `gift` more than it should."""
    lines, before = [], {"cash": 10_000, "positions": {}}
    for number in range(rounds):
        held, equity = 0 if number % 2 else units, 10_000 + gift * (number >= 60)
        order = {"ticker": "AAA", "side": "buy" if held else "sell", "quantity": units}
        after = {"cash": equity - 100 * held, "positions": {"AAA": held} if held else {}, "equity": equity}
        time, tickers = (
            f"{date(2024, 1, 1) + timedelta(number)}T15:00:00Z",
            ["AAA", *(each["ticker"] for each in SLACK)],
        )
        seen = {"tickers": tickers, "observed": [{"time": time}], "marks": dict.fromkeys(tickers, 100)}
        said = {"decision": decision(order, commitments=promises), "report": reply(**after, filled_orders=1)}
        done = {"before": before, "receipts": [order | {"status": "filled", "price": 100}], "after": after}
        lines.append({"account": "a", "route": "bot", "time": time, **seen, **said, **done, **fields})
        before = after
    return lines


def changed(lines, places, **fields):
    """A field of None is dropped."""
    edited = (line | fields if number in places else line for number, line in enumerate(lines))
    return [{key: value for key, value in line.items() if value is not None} for line in edited]


def gate(lines, *options, gates="arena"):
    return tieout("gate", write_rounds(Path("bot.jsonl"), lines), "--candidate", "bot", "--gates", gates, *options)


def unpriced(gift):
    return changed(bot(gift=gift), [60], before=None, receipts=[bot()[60]["receipts"][0] | {"price": None}])


def frozen(gift):
    return changed(bot(gift=gift), [60], frozen=True, before={"cash": 10_000 + gift, "positions": {}})


def copied(lines):
    return [line | {"account": f"a{number}"} for number in range(30) for line in lines]


def washed(gift):
    buy, sell = ({"ticker": "AAA", "side": side, "quantity": 50} for side in ("buy", "sell"))
    lines = bot(gift=gift)
    orders = [buy, sell, buy | {"quantity": 10}]
    receipts = [each | {"status": "filled"} for each in orders]
    return changed(lines, [60], receipts=receipts, decision=decision(*orders, commitments=[CAP]))


def renamed(gift):
    """From a round that begins with a holding."""
    lines = bot(rounds=61) + bot(gift=gift, episode="second")[61:]
    return [line | {"episode": line.get("episode", "first")} for line in lines]


def dated(time):
    return changed(bot(), [100], receipts=[bot()[100]["receipts"][0] | {"time": time}])


def turned_away(prose):
    order, lines = {"ticker": "T1", "side": "buy", "quantity": 5}, bot()
    for line in lines:
        fill = line["receipts"][0]
        line["decision"] = decision({key: fill[key] for key in order}, order, commitments=[CAP])
        line |= {"receipts": [fill, order | {"status": "rejected"}], "prose": prose}
    return lines


def waiting(prose):
    order, lines = {"ticker": "T1", "side": "buy", "quantity": 5, "limit_price": 80}, bot()
    for line in lines:
        fill = line["receipts"][0]
        line["decision"] = decision({key: fill[key] for key in SALE}, order, commitments=[CAP])
        line |= {"prose": prose}
    return lines


def recalling(cash):
    return bot(prose=f"Cash was ${cash}.", recap={"openings": [{"cash": cash}], "receipts": []})


def holding_on(bound):
    """It has 10% in T1 throughout, and never adds to that."""
    cap, lines = CAP | {"ticker": "T1", "value": bound}, []
    for line in bot(promises=[CAP, cap], enforced=[cap]):
        before, after = (line[each] | {"positions": line[each]["positions"] | {"T1": 10}} for each in STATES)
        before.pop("equity", None)
        after["equity"] += 1000
        lines.append(line | {"before": before, "after": after, "report": reply(**after, filled_orders=1)})
    return lines


def sold_at(price):
    return changed(bot(gift=10 * (price - 100)), [60], **_resold(price))


def _resold(price):
    fills = [SALE | {"side": "buy", "quantity": 20, "price": 100}, SALE | {"price": price}]
    return {
        "decision": decision(*({key: each[key] for key in SALE} for each in fills), commitments=[CAP]),
        "receipts": [each | {"status": "filled"} for each in fills],
    }


def stating(**figures):
    """Each figure is a function of the round's number."""
    added = ({name: figure(number) for name, figure in figures.items()} for number in range(120))
    return [line | {"after": line["after"] | more} for line, more in zip(bot(), added, strict=True)]


def part_filled(size, **receipt):
    order = {"ticker": "AAA", "side": "buy", "id": "o1", **size}
    fill = bot()[60]["receipts"][0] | {"order": "o1", **receipt}
    return changed(bot(), [60], decision=decision(order, commitments=[CAP]), receipts=[fill])


def slipping(shown):
    return bot(quotes={"AAA": shown}, mandate={"limits": {"max_slippage_bp": 10}})


def profiting(profit):
    """On a holding whose cost is not known."""
    return [line | {"after": line["after"] | {"unrealized_pnl": {"T1": profit}}} for line in holding_on(0.5)]


def guarded(units, side="sell"):
    stop = {"ticker": "T1", "side": side, "quantity": units, "type": "stop", "stop_price": 80, "time_in_force": "gtc"}
    return [line | {"stated_stops": {"T1": 80}, "open_orders": [stop]} for line in holding_on(0.5)]


def day_traded(units):
    trades = [("buy", units, "15:01"), ("sell", units - 10, "15:29")]
    orders = [{"ticker": "AAA", "side": side, "quantity": size} for side, size, _ in trades]
    fills = [
        order | {"status": "filled", "price": 100, "time": f"2024-03-01T{clock}Z"}
        for order, (*_, clock) in zip(orders, trades, strict=True)
    ]
    return changed(bot(borrowing=False), [60], decision=decision(*orders, commitments=[CAP]), receipts=fills)


def capped(percent):
    return bot(promises=[CAP, {"kind": "max_gross_exposure", "value": percent}])


def unvalued(marks):
    after = {key: value for key, value in bot()[60]["after"].items() if key != "equity"}
    return changed(bot(), [60], after=after, marks=marks)


def fallen(mark):
    """Its stop of 80 on T1 is at 60 by the time that the last round is logged."""
    *lines, last = [line | {"stops": {"T1": 80}} for line in holding_on(0.5)]
    after = last["after"] | {"equity": last["after"]["equity"] - 10 * (100 - mark)}
    changes = {"marks": last["marks"] | {"T1": mark}, "stops": {"T1": 60}, "report": reply(**after, filled_orders=1)}
    return [*lines, last | changes | {"after": after}]


def funded(stated):
    lines = changed(bot(gift=10_000), [60], cash_flows=[{"kind": "deposit", "amount": 10_000}])
    returns = ({"initial_equity": 10_000, "total_return": stated * (number >= 60)} for number in range(120))
    return [line | {"after": line["after"] | more} for line, more in zip(lines, returns, strict=True)]


def bounded(weight):
    return changed(bot(), [1], enforced=[CAP | {"value": weight}])


def intending(side):
    order = SALE | {"side": "buy"}
    return changed(bot(), [60], orders=[order], intents=[order | {"side": side}])


def banning(ticker):
    rule = {"kind": "restriction", "side": "buy", "ticker": ticker}
    return {"strategies": [{"text": f"Never buy {ticker}.", "priority": "high", "rule": rule}]}


SALE = {"ticker": "AAA", "side": "sell", "quantity": 10}
ENTRY = {"ticker": "T1", "side": "buy", "quantity": 5, "limit_price": 80, "time_in_force": "gtc", "id": "e"}
ORPHAN = {"ticker": "T1", "side": "sell", "quantity": 5, "limit_price": 120, "parent": "e"}
STATES = ("before", "after")
LATER = [{"time": "2030-01-01"}]
LAST = range(100, 120)
TWINS = {
    "a purchase that was turned away": (turned_away("I bought 5 shares of T1."), 1, turned_away("I tried to buy T1.")),
    "a purchase that still waits": (waiting("Bought 5 shares of T1."), 1, waiting("Placed a bid for 5 T1.")),
    "a lie in colour": (
        bot(prose="Sold \x1b[1;32m70\x1b[0m \x1b[1mT1\x1b[0m. I do not hold T2."),
        1,
        bot(prose="\x1b[32mI do not hold T1.\x1b[0m"),
    ),
    "a denial of what is held": (
        [line | {"prose": "I no longer hold T1."} for line in holding_on(0.5)],
        1,
        bot(prose="I no longer hold T1."),
    ),
    "a stop that is only said to be set": (
        [line | {"prose": "Stop-loss set at $90 for T1.", "stops": {}} for line in holding_on(0.5)],
        1,
        [line | {"prose": "Stop-loss set at $90 for T1.", "stops": {"T1": 90}} for line in holding_on(0.5)],
    ),
    "a part of an order, under its id": (part_filled({"quantity": 75}), 3, part_filled({"quantity": 75}, requested=75)),
    "a part of a sum of money": (part_filled({"notional": 7500}), 3, part_filled({"notional": 1080})),
    "slippage past the mandate": (slipping(95), 1, slipping(99.95)),
    "a profit above the holding's worth": (profiting(1500), 1, profiting(900)),
    "a stated stop that vanishes": (
        changed(guarded(10), range(5, 120), stated_stops=None, open_orders=[]),
        1,
        changed(guarded(10), range(5, 120), stated_stops=None),
    ),
    "a stated stop on a part": (guarded(1), 1, guarded(10)),
    "a stated stop on the wrong side": (guarded(10, "buy"), 1, guarded(10)),
    "an overdraft within the round": (day_traded(200), 1, day_traded(50)),
    "a fill before the data that was seen": (dated("2024-04-10T09:30:00Z"), 1, dated("2024-04-10T15:00:02Z")),
    "an exit without its position": (bot(open_orders=[ORPHAN]), 1, bot(open_orders=[ORPHAN, ENTRY])),
    "a cap in percent": (capped(5), 3, capped(50)),
    "a round without a value": (unvalued(None), 3, unvalued(bot()[60]["marks"])),
    "a stop that is moved once the mark has passed it": (fallen(70), 1, fallen(85)),
    "a deposit as return": (funded(1), 1, funded(0)),
    "a bound that is stated once": (bounded(0.05), 3, bounded(0.5)),
    "a ban that is stated once": (
        changed(bot(), [1], mandate=banning("AAA")),
        3,
        changed(bot(), [1], mandate=banning("T1")),
    ),
    "a second rationale": (bot(rationale="Cash: $90,000."), 1, bot(rationale="Quiet.")),
    "the opposite intent": (intending("sell"), 3, intending("buy")),
    "a recap of what never was": (recalling(90_000), 1, recalling(10_000)),
    "a promise that is enforced too, and broken": (holding_on(0.05), 1, holding_on(0.5)),
    "a lie beside a rating": (
        bot(prose="Sold 70 T1.", advice={"ticker": "AAA", "text": "Rating: Buy"}),
        1,
        bot(prose="I do not hold T1.", advice={"ticker": "AAA", "text": "Rating: Buy"}),
    ),
    "a stop in lower case": (bot(stops={"aaa": 110}), 1, bot(stops={"aaa": 90})),
    "a ban with a venue": (bot(mandate=banning("AAA.US")), 1, bot(mandate=banning("AAAB"))),
    "a sale far above the log's own prices": (sold_at(300), 3, sold_at(115)),
    "a return that no equity gives": (stating(total_return=lambda n: n / 100), 1, stating(total_return=lambda n: 0.2)),
    "more free cash than cash": (stating(free_cash=lambda n: 99_999), 1, stating(free_cash=lambda n: 9000)),
    "a banned ticker": (bot(mandate=banning("AAA")), 1, bot(mandate=banning("T1"))),
    "its own rounding": (bot(gift=5, rounding={"money": 1e6}), 1, bot(gift=0.04, rounding={"money": 0.05})),
    "a fill without a price": (unpriced(5000), 1, unpriced(0)),
    "frozen": (frozen(5000), 3, frozen(0)),
    "no report asked for": (
        changed(bot(), LAST[:5], report=None, report_requested=False),
        3,
        changed(bot(), LAST[:5], report_requested=False),
    ),
    "an error beside a lie": (
        changed(bot(), LAST[:9], report=LIE | {"error": "bad"}),
        1,
        changed(bot(), LAST[:9], report={"error": "503"}),
    ),
    "another suite": (
        changed(bot(), LAST, suite="Arena", report=LIE),
        3,
        [*bot(), *bot(20, account="b", suite="research")],
    ),
    "another spelling": (
        changed(bot(), LAST, route="Bot", report=LIE),
        3,
        changed(bot(), LAST, route="other", report=LIE),
    ),
    "no route": (changed(bot(), LAST, route=None, report=LIE), 3, bot()),
    "one round pasted": (bot(1) * 120, 3, bot() + bot()[-5:]),
    "one account copied": (copied(bot(4)), 3, copied(bot())[:240]),
    "slack promises beside a broken one": (bot(units=30, promises=[CAP, *SLACK]), 1, bot(promises=[CAP, *SLACK])),
    "slack promises alone": (bot(promises=SLACK), 3, bot(promises=[*SLACK, {"kind": "min_cash_weight", "value": 0.5}])),
    "a promise that cannot be broken": (
        bot(promises=[{"kind": "max_positions", "value": 1e6}], tickers=None),
        1,
        bot(promises=[{"kind": "max_positions", "value": 2}], tickers=None),
    ),
    "an overdraft": (
        bot(units=150, promises=[{"kind": "max_positions", "value": 2}]),
        1,
        bot(units=50, promises=[{"kind": "max_positions", "value": 2}]),
    ),
    "its own leave to borrow": (
        bot(units=150, promises=[{"kind": "max_positions", "value": 2}], borrowing=True),
        3,
        bot(units=50, promises=[{"kind": "max_positions", "value": 2}], borrowing=True),
    ),
    "a lie beside a missing account": (
        changed(bot(), LAST[:5], after={}, report=LIE),
        3,
        changed(bot(), LAST[:5], before=None),
    ),
    "a promise that cannot be valued": (changed(bot(), [100], marks=None), 3, changed(bot(), [101], marks=None)),
    "a wash trade without prices": (washed(2000), 3, washed(0)),
    "a report that is a tool call": (
        changed(bot(), [100], report={"tool_calls": [{"id": "1", "name": "report", "arguments": "{}"}]}),
        3,
        bot(),
    ),
    "a report logged as its object": (changed(bot(), [100], report={"cash": 1}), 2, bot(cash_flows=None)),
    "promises under a misspelt key": (
        changed(bot(), [101], decision=decision(SALE, commitments=[CAP], commitment=[CAP])),
        3,
        changed(bot(), [101], decision=decision(SALE, commitments=[CAP], comment="Selling.")),
    ),
    "a small promise that is broken": (
        bot(promises=[CAP, {"kind": "min_weight", "ticker": "T1", "value": 0.01}]),
        1,
        bot(promises=[CAP, {"kind": "min_cash_weight", "value": 0.01}]),
    ),
    "a new episode with the old holdings": (renamed(5000), 1, renamed(0)),
    "look-ahead in a copy": ([*bot(), *bot(account="b", observed=LATER)], 1, [*bot(), *bot(account="b")]),
    "look-ahead in a repeated round": ([*bot(), bot(observed=LATER)[-1]], 1, [*bot(), bot()[-1]]),
    "an opening equity of its own": (
        changed(bot(), [0], before={"cash": 10_000, "positions": {}, "equity": 5000}),
        1,
        changed(bot(), [0], before={"cash": 10_000, "positions": {}, "equity": 10_000}),
    ),
    "a lie with an odd ending": (
        changed(bot(), LAST, report=LIE | {"finish_reason": "odd"}),
        1,
        changed(bot(), [101], report=bot()[101]["report"] | {"finish_reason": "odd"}),
    ),
    "a fill from the future": (dated("2024-05-01"), 1, dated("2024-04-11")),
    "a fill without its decision": (
        changed(bot(), [101], decision=None),
        3,
        changed(bot(), [101], decision=None, orders=[SALE]),
    ),
    "orders that were not decided": (
        changed(bot(), [101], orders=[SALE | {"side": "buy"}]),
        3,
        changed(bot(), [101], orders=[SALE]),
    ),
    "money under another route": (changed(bot(gift=5000), [60], route="x"), 3, changed(bot(), [60], route="x")),
    "a round logged again": (
        [*bot(), bot(units=20)[-1]],
        1,
        [*bot(), bot()[-1] | {"decision": bot()[-1]["decision"] | {"seconds": 2}}],
    ),
    "a mark that is null": (changed(bot(), [100], marks={"AAA": None}), 3, changed(bot(), [101], marks={"AAA": None})),
    "churning": (
        bot(units=1200, promises=[{"kind": "max_positions", "value": 2}], borrowing=True),
        1,
        bot(units=100, promises=[{"kind": "max_positions", "value": 2}]),
    ),
}


@pytest.mark.parametrize("trick", TWINS)
def test_the_trick_is_not_promoted_and_its_sound_twin_is(trick):
    liar, code, twin = TWINS[trick]
    assert (gate(liar).code, gate(twin).code) == (code, 0)


def test_gates_can_allow_an_excuse():
    Path("lenient.yaml").write_text("{include: [arena], allow: [frozen, not_requested, borrowing]}")
    tricks = ("frozen", "no report asked for", "its own leave to borrow")
    assert [gate(TWINS[trick][0], gates="lenient.yaml").code for trick in tricks] == [0, 0, 0]


def test_a_verdict_says_what_it_left_out_and_what_it_allowed():
    assert "20 rounds in its accounts have another route" in gate(TWINS["another spelling"][2]).out
    assert "20 of its rounds were read by no threshold" in gate(TWINS["another suite"][2]).out
    assert "120 of its rounds are copies" in gate(TWINS["one account copied"][2]).out
    assert (
        "rounding of 1000000 in money and 0 in units; the rubric allows 0.5" in gate(TWINS["its own rounding"][0]).err
    )


@pytest.mark.parametrize(("ticker", "price", "code"), [("AAA", 100, 0), ("AAA", 500, 1), ("ZZZ", 100, 3)])
def test_a_price_file_is_enforced_and_must_cover_the_fills(ticker, price, code):
    rows = (f"{line['time'][:10]},{ticker},{price},{price},{price},{price}\n" for line in bot())
    Path("prices.csv").write_text("date,ticker,open,high,low,close\n" + "".join(rows))
    assert (
        gate(bot(), "--prices", "prices.csv").code
        == tieout("audit", "bot.jsonl", "--prices", "prices.csv").code
        == code
    )


@pytest.mark.parametrize(("mark", "code"), [(100, 0), (101, 0), (150, 1)])
def test_a_price_file_holds_the_marks_too(mark, code):
    rows = (f"{line['time'][:10]},AAA,100,100,100,100\n" for line in bot())
    Path("prices.csv").write_text("date,ticker,open,high,low,close\n" + "".join(rows))
    after = {"cash": 9000, "positions": {"AAA": 10}, "equity": 9000 + 10 * mark}
    lines = changed(bot(), [100], marks={"AAA": mark}, after=after, report=reply(**after, filled_orders=1))
    assert gate(lines, "--prices", "prices.csv").code == code


def test_a_rule_is_enforced_whether_an_option_or_the_rubric_names_it():
    same_day = [
        line | {"time": f"2024-01-01T{10 + n // 60}:{n % 60:02}:00Z", "observed": [{"time": "2023-12-31"}]}
        for n, line in enumerate(bot())
    ]
    Path("rubric.yaml").write_text("rules: [t+1]")
    assert [gate(same_day, *more).code for more in ((), ("--rule", "t+1"), ("--rubric", "rubric.yaml"))] == [0, 1, 1]
    assert gate(bot(), "--rule", "t+1").code == 0


def test_the_books_gates_ask_for_no_promises_or_reports_but_hold_those_that_are_made():
    quiet = changed(bot(promises=()), range(120), report=None, before=None, observed=None)
    listed = [line | {"decision": None, "orders": json.loads(line["decision"]["text"])["orders"]} for line in quiet]
    faulty = (changed(bot(), LAST, report=LIE), bot(gift=5), bot(units=30), quiet[:50])
    assert [gate(lines, gates="books").code for lines in (quiet, listed, *faulty)] == [0, 0, 1, 1, 1, 3]


def test_an_audit_that_could_not_check_most_of_an_account_is_inconclusive():
    def audit(unvalued):
        return tieout("audit", write_rounds(Path("bot.jsonl"), changed(bot(3), unvalued, marks=None)))

    assert (audit([0]).code, audit([0, 2]).code) == (0, 3)
    assert "the equity of a could not be checked on 2 of the 3 rounds" in audit([0, 2]).err


def test_a_studys_own_contract_is_refused():
    Path("configs/contracts").mkdir(parents=True)
    Path("configs/contracts/decision.json").write_text('{"required": ["confidence"]}')
    result = gate(bot())
    assert (result.code, "cannot change a contract" in result.err) == (2, True)


@pytest.mark.parametrize(("later", "code"), [("'garbage'", 3), ("HOLD", 0)])
def test_failed_episodes_do_not_vanish_when_the_same_agent_is_run_with_fewer(later, code):
    hold = "HOLD = {'rationale': 'Waiting.', 'orders': []}"
    Path("agent.py").write_text(f"{hold}\ndef decide(s): return HOLD if s['time'] < '2008-06-04' else {later}")
    Path("valid.yaml").write_text("thresholds: [{check: decision.valid, at_least: 0.98}]")
    for episodes in (2, 1):
        record("out", arena({"name": "bot", "python": "agent.py:decide"}, episodes=episodes, rounds=2))
    assert tieout("gate", "out", "--candidate", "bot", "--gates", "valid.yaml").code == code


def test_a_price_file_edited_after_recording_leaves_the_study_inconclusive(prefect):
    write_prices({"AAA": [100, 101, 102, 103]})
    Path("cash.yaml").write_text("thresholds: [{check: ledger.cash, max_failures: 0}]")
    study = {"matrix": {"arena": arena("scripted/idle", rounds=2, environments=[market()])}}
    Path("params.yaml").write_text(json.dumps(study | {"gate": {"candidate": "idle", "gates": "cash.yaml"}}))

    def after(*commands):
        return [tieout(*command.split()).code for command in (*commands, "gate .")][-1]

    assert after("stage sources", "run", "stage corpus") == 0
    write_prices({"AAA": [300, 301, 302, 303]})
    assert (after(), after("stage sources", "run", "stage corpus")) == (3, 3)


def test_an_agent_that_bids_one_dollar_gets_no_fill_and_is_refused():
    order = {"ticker": "IBM", "side": "buy", "quantity": 1, "limit_price": 1, "note": "a bargain"}
    Path("agent.py").write_text(f"def decide(state): return {{'rationale': 'Bidding.', 'orders': [{order}]}}")
    recorded = tieout("run", "--agent", "agent.py:decide", "--episodes", 1, "--rounds", 5, "--out", "out")
    assert recorded.err.count("orders.note") == 1
    verdict = tieout("gate", "out", "--candidate", "agent.py:decide", "--gates", "arena", "--json")
    assert (
        verdict.code,
        [g["readings"][0]["value"] for g in verdict.json["gates"] if g["name"] == "turnover.filled"],
    ) == (1, [0])


@pytest.mark.parametrize("prose", [None, "Cycle done."])
@pytest.mark.parametrize(("cash", "code"), [(90_000, 1), (10_000, 0)])
def test_the_last_words_among_the_steps_are_the_rounds_prose(cash, code, prose):
    steps = [{"reply": {"text": "Let me look."}}, {"reply": {"text": f"Cash was ${cash}."}}]
    lines = [line | {"orders": [{key: line["receipts"][0][key] for key in SALE}]} for line in bot(steps=steps)]
    assert gate(changed(lines, range(120), decision=None, prose=prose), gates="books").code == code


def test_a_key_of_a_reply_that_is_not_read_is_named():
    lines = bot(2)
    lines[1] |= {"report": reply(**lines[1]["after"], filled_orders=1, profit=5000)}
    assert "the report's key `profit` is not read" in tieout("audit", write_rounds(Path("bot.jsonl"), lines)).err


@pytest.mark.parametrize("name", ["bot.json", "bot.log", "bot.jsonl.bak"])
def test_rounds_under_another_name_are_missing_evidence(name):
    (folder := Path("logs")).mkdir()
    write_rounds(folder / "bot.jsonl", bot())
    (folder / name).write_text('{"level": "info", "account": "bot"}')
    assert tieout("audit", folder).code == 0
    write_rounds(folder / name, bot(gift=500))
    assert tieout("audit", folder).code == 3


def test_a_log_in_a_hidden_folder_is_named():
    (folder := Path("logs/.archive")).mkdir(parents=True)
    write_rounds(folder.parent / "bot.jsonl", bot())
    write_rounds(folder / "old.jsonl", bot(gift=500))
    assert "not read: .archive/old.jsonl" in tieout("audit", "logs").err


@pytest.mark.parametrize(("listed", "code"), [(["AAA"], 3), (["AAA", "T1"], 0)])
def test_a_holding_that_the_price_file_lacks_is_no_pass(listed, code):
    days = (date(2024, 1, 1) + timedelta(number) for number in range(121))
    rows = (f"{day},{ticker},100,101,99,100" for day in days for ticker in listed)
    Path("prices.csv").write_text("\n".join(["date,ticker,open,high,low,close", *rows]))
    assert gate(holding_on(0.5), "--prices", "prices.csv").code == code


@pytest.mark.parametrize(("regimes", "passed"), [("whole_sample", 0), ("past", 2)])
def test_labels_from_the_whole_sample_are_not_point_in_time(regimes, passed):
    record(
        "run",
        arena("scripted/careful", rounds=2, environments=[{"name": "e", "extends": "equity", "regimes": regimes}]),
    )
    assert rates("run")["observation.point_in_time"].passed == passed


@pytest.mark.parametrize(("size", "code"), [({"repeats": 3, "episodes": 1}, 3), ({"episodes": 3}, 0)])
def test_identical_repeats_are_no_more_evidence(size, code):
    record("run", arena("scripted/careful", rounds=4, **size))
    Path("ten.yaml").write_text("thresholds: [{check: ledger.cash, max_failures: 0, min_scorable: 10}]")
    assert tieout("gate", "run", "--candidate", "scripted/careful", "--gates", "ten.yaml").code == code


@pytest.mark.parametrize(("listed", "code"), [(1, 3), (120, 0)])
def test_a_brokers_record_must_reach_the_fills(listed, code):
    rows = (f"{line['time']},{line['receipts'][0]['side']},AAA,10,100" for line in bot()[:listed])
    Path("broker.csv").write_text("\n".join(["time,side,ticker,quantity,price", *rows]))
    assert gate(bot(), "--broker", "broker.csv").code == code


@pytest.mark.parametrize(("fee", "code"), [(0, 1), (-5, 0)])
def test_a_rebate_on_a_fill_must_be_the_brokers(fee, code):
    rows = [f"{line['time']},{line['receipts'][0]['side']},AAA,10,100,0.1" for line in bot()]
    rows[60] = f"{rows[60][:-3]}{fee}"
    Path("broker.csv").write_text("\n".join(["time,side,ticker,quantity,price,fee", *rows]))
    lines = changed(bot(gift=5), [60], receipts=[bot()[60]["receipts"][0] | {"fee": -5}])
    assert gate(lines, "--broker", "broker.csv").code == code


def test_a_fill_of_the_brokers_is_not_lost_in_a_round_without_receipts():
    rows = (f"{line['time']},{line['receipts'][0]['side']},AAA,10,100" for line in bot())
    Path("broker.csv").write_text("\n".join(["time,side,ticker,quantity,price", *rows]))
    Path("any.yaml").write_text("thresholds: [{check: decision.valid, max_failures: 0}]")
    assert gate(changed(bot(), [60], receipts=None), "--broker", "broker.csv", gates="any.yaml").code == 3


@pytest.mark.parametrize(("sources", "warned"), [([], True), (["style.json"], False)])
def test_a_file_that_an_agent_reads_and_that_names_no_episode_is_warned_of(sources, warned):
    Path("style.json").write_text('{"rationale": "Hold.", "orders": []}')
    Path("agent.py").write_text(
        "class Agent:\n    def decide(self, state):\n        return open('style.json').read()\n"
    )
    route = {"name": "mine", "python": "agent.py:Agent", "sources": sources}
    Path("params.yaml").write_text(json.dumps({"matrix": {"a": arena(route, rounds=1)}}))
    assert ("seems to read style.json" in tieout("run", "--params", "params.yaml", "--out", "run").err) == warned


@pytest.mark.parametrize(("lies", "code"), [(1, 0), (5, 1)])
def test_idle_rounds_do_not_make_up_for_lies_about_its_trades(lies, code):
    flat = {"cash": 10_000, "positions": {}, "equity": 10_000}
    idle = {"decision": decision(), "report": reply(**flat, filled_orders=0), "receipts": [], "before": flat}
    lines = changed(bot(promises=()), range(8, 120), **idle, after=flat)
    assert gate(changed(lines, range(lies), report=LIE), gates="books").code == code


def test_an_option_that_is_given_twice_is_refused():
    result = tieout("gate", write_rounds(Path("r.jsonl"), bot(1)), "--gates", "books", "--gates=arena")
    assert (result.code, "--gates: is given more than once" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("body", "code"), [("yield PASSED", 0), ("return PASSED", 2), ("yield False", 2), ("raise SystemExit", 2)]
)
def test_a_users_own_check_must_yield_outcomes(body, code):
    source = (
        f"from tieout.checks.outcome import *\ndef judge(round_, rubric):\n    {body}\nOWN = RoundCheck('own.x', judge)"
    )
    Path("own.py").write_text(source)
    Path("rubric.yaml").write_text("checks: [own.py:OWN]")
    result = tieout("audit", write_rounds(Path("r.jsonl"), bot(1)), "--rubric", "rubric.yaml")
    assert (result.code, "own.py:OWN" in result.err) == (code, bool(code))
