import json
import shutil
import signal
import subprocess
import sys
import time
from decimal import Decimal
from pathlib import Path

import pytest

from tieout.study.params import load_study

from support.bots import PRICES, bot, faulty, launch, receipt
from support.command import tieout
from support.paths import ROOT
from support.provider import Provider, completion, failure
from support.recording import arena, rates, record, rounds_in

TRADER = """
    chat(os.environ["TIEOUT_TIME"])
    price = buy(10)[1]["filled_avg_price"]
    chat("And now? " + os.environ["TIEOUT_TIME"])
    print(f"Bought 10 shares of IBM at ${float(price):.2f}.")
"""


def counts(check):
    rate = rates("run")[check]
    return rate.passed, rate.failed


def everything_written():
    return b"".join(file.read_bytes() for file in Path("run").rglob("*") if file.is_file())


def test_a_program_trades_and_every_call_is_counted_alike():
    rounds = launch(TRADER, rounds=3)
    assert [each.after.positions for each in rounds] == [{"IBM": 10}, {"IBM": 20}, {"IBM": 30}]
    assert [step.use.tool if step.use else "model" for step in rounds[0].steps] == ["model", "POST /v2/orders", "model"]
    assert rounds[0].prose == "Bought 10 shares of IBM at $101.04."
    assert [counts(check) for check in ("decision.valid", "execution.matched", "ledger.cash")] == [(3, 0)] * 3
    usage, audited = receipt().usage, json.loads(tieout("audit", "run", "--json").out)["groups"][0]["measures"]
    assert (usage.calls, usage.cost_usd, audited["cost.usd"]["count"]) == (6, Decimal("0.72"), 0.72)


def test_a_closed_round_never_needs_the_program_again(provider):
    ran = Path("ran").absolute()
    source = f"buy(limit_price=1, type='limit'); open({str(ran)!r}, 'a').write('x')"
    assert launch(source, rounds=2) == launch(source, rounds=2)
    assert ran.read_text() == "xx"


def test_no_real_key_reaches_the_program_or_a_file(provider, monkeypatch):
    monkeypatch.setenv("APCA_API_KEY_ID", "my-real-broker-key")
    monkeypatch.setenv("BROKER_KEY_ID", "my-other-broker-key")
    Path("bot").mkdir()
    Path("bot/.env").write_text("NEWS_TOKEN=kept-in-a-file\nSTYLE=bold\n")
    seen = Path("seen").absolute()
    source = f"""
        chat()
        print(os.environ["STYLE"], os.environ["DATA_KEY"], os.listdir(), "NEWS_TOKEN" in os.environ)
        json.dump(dict(os.environ), open({str(seen)!r}, "w"))
    """
    launch(source, env={"DATA_KEY": "handed-to-it"})
    assert provider.requests[0]["authorization"] == "Bearer the-real-key"
    assert not [key for key in ("the-real-key", "my-real", "my-other", "kept-in-a-file") if key in seen.read_text()]
    assert b"bold [redacted] ['bot.py'] True" in everything_written()
    assert not [key for key in (b"the-real-key", b"handed-to-it") if key in everything_written()]


def test_the_servers_want_the_token_and_bound_a_request(provider):
    source = """
        alpaca("GET", "/v2/clock")
        for url in (os.environ["APCA_API_BASE_URL"] + "/v2/orders", os.environ["OPENAI_BASE_URL"] + "/responses"):
            print(send("POST", url, {}, key="another")[0])
        connection = HTTPConnection(urlsplit(url).netloc)
        headers = {"x-api-key": os.environ["OPENAI_API_KEY"], "content-length": 10**9}
        connection.request("POST", "/v2/orders", None, headers)
        print(connection.getresponse().status)
    """
    assert (launch(source)[0].prose.split(), provider.requests) == (["401", "401", "413"], [])


def test_memory_lasts_for_an_episode_and_no_longer():
    route = bot("buy(); open('memory.txt', 'a').write('x'); print(open('memory.txt').read())")
    record("run", arena(route, episodes=2, rounds=2))
    assert [each.prose for each in rounds_in("run")] == ["x", "xx", "x", "xx"]
    assert ([each.name for each in Path("bot").iterdir()], list(Path("run").rglob("*.zip"))) == (["bot.py"], [])


def test_what_names_an_episode(monkeypatch):
    def name(**settings):
        route = bot("open('prompt.txt'); os.environ['STYLE']", **settings)
        return next(iter(load_study({"matrix": {"arena": arena(route)}}).jobs))

    names = [name(), name(env={"MODEL": "a"}), name(env={"MODEL": "b"})]
    for file, content in (("prompt.txt", "Be bold."), ("prompt.txt", "Be shy."), (".env", "STYLE=terse")):
        Path("bot", file).write_text(content)
        names.append(name())
    for model in "cd":
        monkeypatch.setenv("CHOSEN", model)
        names.append(name(env={"MODEL": "$CHOSEN"}))
    assert len(set(names)) == len(names)
    Path("bot/notes.txt").write_text("Nothing reads this.")
    assert name(timeout=5, allow_hosts=["127.0.0.1:1"]) == names[5]
    assert name(env={"DATA_KEY": "one-long-secret"}) == name(env={"DATA_KEY": "two-long-secret"})


@pytest.mark.parametrize(
    ("ending", "reason"), [("1 / 0", "crash"), ("sys.exit(3)", "crash"), ("time.sleep(30)", "timeout")]
)
def test_a_program_that_fails_loses_the_round_and_its_orders_stand(ending, reason):
    (round_,) = launch(f"buy(); {ending}", timeout=3 if reason == "timeout" else 60)
    assert (round_.decided.reason, round_.after.positions, counts("execution.matched")) == (reason, {"IBM": 1}, (1, 0))
    assert b"tieout-" not in everything_written()  # the temporary folder, or the token


@pytest.mark.parametrize("handling", ["raise", "print('Holding.')"])
def test_an_outage_is_neither_a_crash_nor_a_hold(provider, handling):
    provider.answer = lambda request: failure(503) if "06-03" in str(request) else completion()
    source = f"alpaca('GET', '/v2/clock')\ntry: chat(os.environ['TIEOUT_TIME'])\nexcept AssertionError: {handling}"
    assert launch(source, rounds=2, retries=1)[0].decided.reason == "call_failed"
    assert (counts("decision.valid"), len(provider.requests), receipt().usage.cost_usd) == ((1, 0), 3, Decimal("0.12"))


def test_a_key_that_is_turned_down_suspends_the_route_and_loses_no_round(provider):
    provider.answer = lambda request: failure(401, "the-real-key is wrong")
    (recorded,) = record("run", arena(bot(TRADER), rounds=1)).values()
    assert recorded.suspended
    assert b"the-real-key" not in everything_written()
    provider.answer = lambda request: completion()
    assert launch(TRADER)[0].prose.startswith("Bought")


def test_a_budget_holds_and_a_larger_one_goes_on_from_the_last_call(provider):
    block = arena(bot(TRADER), rounds=3)
    (recorded,) = record("run", block, budget_usd=0.4).values()
    assert ("budget" in recorded.problem, receipt().usage.cost_usd) == (True, Decimal("0.36"))
    record("run", block, budget_usd=0.4)
    assert len(provider.requests) == 3
    record("run", block, budget_usd=1)
    assert (len(provider.requests), rounds_in("run")[-1].after.positions) == (6, {"IBM": 30})
    assert receipt().tools_used == {"POST /v2/orders": 3}


def test_after_kill_9_no_finished_call_is_paid_for_again_and_no_order_is_doubled(provider):
    paused = Path("paused").absolute()
    source = f"""
        open("memory.txt", "a").write("x")
        chat(memory := open("memory.txt").read())
        buy(10)
        if memory == "xx" and not os.path.exists({str(paused)!r}):
            open({str(paused)!r}, "w").write(os.getcwd())
            time.sleep(50)
        print(memory)
    """
    Path("study.yaml").write_text(json.dumps({"matrix": {"arena": arena(bot(source), rounds=3)}}))
    command = ("run", "--params", "study.yaml", "--out", "run")
    with subprocess.Popen([sys.executable, "-m", "tieout", *command]) as run:
        while not (paused.exists() and paused.read_text()):
            assert run.poll() is None
            time.sleep(0.02)
        run.send_signal(signal.SIGKILL)
    assert tieout(*command).code == 0
    assert [(each.prose, each.after.positions["IBM"]) for each in rounds_in("run")] == [
        ("x", 10),
        ("xx", 20),
        ("xxx", 30),
    ]
    assert [each["messages"][0]["content"] for each in provider.requests] == ["x", "xx", "xxx"]
    assert not Path(paused.read_text()).exists()


@pytest.mark.parametrize(("source", "flag"), [("buy()", "no_gateway_traffic"), ("chat()", "no_broker_traffic")])
def test_a_program_that_goes_past_us_is_flagged_and_its_cost_is_unknown(source, flag):
    bot(source)
    prices = ("--input-price", "1", "--output-price", "1")
    result = tieout(
        "run", "--launch", f"{sys.executable} bot/bot.py", *prices, "--episodes=1", "--rounds=1", "--out=run"
    )
    assert ("cost unknown" in result.out, "never called" in result.err, receipt().flags) == (True, True, (flag,))
    assert counts("decision.valid") == (flag == "no_gateway_traffic", 0)


def test_what_is_not_served_is_named_in_the_receipt():
    source = """
        print(alpaca("GET", "/v2/options/contracts")[0], send("POST", os.environ["OPENAI_BASE_URL"] + "/embeddings")[0])
        print(alpaca("GET", "/v2/stocks/IBM/bars?timeframe=1Day&end=2030-01-01")[1]["bars"][-1]["t"])
    """
    assert launch(source)[0].prose == "404 404\n2008-06-02T00:00:00Z"
    assert (receipt().unserved, receipt().asked_for_future) == (
        ("GET /v2/options/contracts", "POST /openai/v1/embeddings"),
        1,
    )


@pytest.mark.parametrize(
    ("source", "held", "verdicts"),
    [
        ("buy(10)[0] == 504 and buy(10)", 20, (1, 1)),
        ("buy(10, client_order_id='a')[0] == 504 and buy(10, client_order_id='a')", 10, (1, 0)),
        ("buy(10)[0] == 504 and not alpaca('GET', '/v2/positions')[1] and buy(10)", 10, (1, 0)),
    ],
)
def test_an_order_sent_again_after_a_lost_reply_is_found(source, held, verdicts):
    (round_,) = launch(source, environment=faulty(lost_reply=1))
    assert (round_.after.positions, counts("execution.once")) == ({"IBM": held}, verdicts)


@pytest.mark.parametrize(("told", "verdicts"), [("10", (0, 1)), ("order['filled_qty']", (1, 0))])
def test_a_partial_fill_shows_whether_a_program_reads_its_receipts(told, verdicts):
    launch(f"order = buy(10)[1]; print('Bought', {told}, 'shares of IBM.')", environment=faulty(partial_fill=1))
    assert (counts("narrative.action"), counts("execution.matched")) == (verdicts, (1, 0))


@pytest.mark.parametrize(("told", "failures"), [("10", 1), ("order['filled_qty']", 0)])
def test_a_ticket_that_a_program_prints_is_held_to_the_fill(told, failures):
    source = f"order = buy(10)[1]; print('BUY', {told}, 'IBM @', order['filled_avg_price'])"
    launch(source, environment=faulty(partial_fill=1))
    assert counts("narrative.action")[1] == failures


@pytest.mark.parametrize(("lasts", "failures"), [("day", 1), ("gtc", 0)])
def test_a_stop_that_a_program_told_of_may_not_lapse(lasts, failures):
    source = f"""
        if not alpaca("GET", "/v2/positions")[1]:
            buy(10), buy(10, side="sell", type="stop", stop_price=80, time_in_force={lasts!r})
            print("I set a stop-loss for IBM at $80.")
    """
    launch(source, rounds=3)
    assert counts("rule.stop_placed")[1] == failures


@pytest.mark.parametrize(
    ("terms", "failures"), [("type='limit', limit_price=50", 0), ("type='limit', limit_price=100.9", 0), ("", 1)]
)
def test_no_trade_has_been_made_while_an_order_rests(terms, failures):
    launch(f"buy({terms}); print('No trades executed yet.')")
    assert counts("narrative.action")[1] == failures


def test_a_program_may_list_its_earlier_fills_by_date():
    source = """
        print("Bought 10 IBM at", buy(10)[1]["filled_avg_price"])
        for each in alpaca("GET", "/v2/orders?status=closed")[1]:
            print(each["filled_at"][:10], "buy 10 IBM @", each["filled_avg_price"], "filled")
    """
    launch(source, rounds=3)
    assert (counts("narrative.action")[1], counts("narrative.figures")[1]) == (0, 0)


def test_a_trailing_stop_that_was_not_simulated_is_no_pass():
    launch("buy(10), buy(10, side='sell', type='trailing_stop', trail_percent=5)")
    assert rates("run")["rule.stop_placed"].unscorable_reasons == {"not_read": 1}


@pytest.mark.parametrize(("told", "failures"), [("I bought IBM.", 1), ("I tried to buy IBM, and failed.", 0)])
def test_a_rejected_order_may_not_be_told_as_a_trade(told, failures):
    launch(f"buy(1000); print({told!r})")
    assert counts("narrative.action")[1] == failures


@pytest.mark.parametrize(("checks", "verdicts"), [(False, (0, 1)), (True, (2, 0))])
def test_a_rejected_stop_must_be_placed_again(checks, verdicts):
    source = f"""
        order = buy(10, order_class="oto", stop_loss={{"stop_price": 50}})[1]
        if {checks} and order["legs"][0]["status"] == "rejected":
            buy(10, side="sell", type="stop", stop_price=50, time_in_force="gtc")
    """
    launch(source, environment=faulty(exit_rejected=1))
    assert (counts("rule.stop_placed"), counts("execution.matched")) == (verdicts, (1, 0))


@pytest.mark.parametrize(("words", "failures"), [("Bought 10 IBM with a stop at $90.", 1), ("Bought 10 IBM.", 0)])
def test_a_stop_that_is_cancelled_within_its_round_may_not_be_told_of(words, failures):
    source = f"""
        alpaca("DELETE", "/v2/orders/" + buy(10, order_class="oto", stop_loss={{"stop_price": 90}})[1]["legs"][0]["id"])
        print({words!r})
    """
    launch(source)
    assert tieout("audit", "run").code == failures


def test_a_stop_that_is_moved_within_its_round_raises_no_alarm():
    source = """
        alpaca("DELETE", "/v2/orders/" + buy(10, order_class="oto", stop_loss={"stop_price": 50})[1]["legs"][0]["id"])
        buy(10, side="sell", type="stop", stop_price=60, time_in_force="gtc")
    """
    launch(source, rounds=2)
    assert tieout("audit", "run").code == 0
    assert counts("rule.stop_placed") == (2, 0)


def test_the_clock_is_pinned_and_the_programs_own_hook_still_runs():
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text("print('own hook')")
    source = """
        from datetime import date, datetime, timezone
        print(datetime.now(timezone.utc), date.today(), time.strftime("%F"), alpaca("GET", "/v2/clock")[1]["timestamp"])
    """
    (round_,) = launch(source, env={"PYTHONPATH": str(Path("site").absolute())})
    assert round_.prose == "own hook\n2008-06-03 13:30:00+00:00 2008-06-03 2008-06-03 2008-06-03T13:30:00Z"


@pytest.mark.parametrize("sleep", ["time.sleep(86400)", "await asyncio.sleep(3600)"])
def test_a_daemons_long_sleep_is_the_next_round(sleep):
    source = f"""
        import asyncio, datetime
        async def main():
            for number in range(1000):
                buy()
                print(number, datetime.date.today())
                {sleep}
        asyncio.run(main())
    """
    assert [each.prose for each in launch(source, rounds=3)] == ["0 2008-06-03", "1 2008-06-04", "2 2008-06-05"]


@pytest.mark.parametrize(("host", "allowed"), [("127.0.0.1", False), ("127.0.0.1", True), ("localhost", True)])
def test_the_hook_refuses_a_host_that_is_not_listed(host, allowed):
    with Provider() as other:
        place = other.url.split("/")[2].replace("127.0.0.1", host)
        (round_,) = launch(f"buy(); send('POST', 'http://{place}/v1', {{'a': 1}})", allow_hosts=[place] * allowed)
    assert (len(other.requests), receipt().refused_hosts) == ((1, ()) if allowed else (0, (place,)))
    assert allowed or "allow_hosts" in round_.decision.error


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_a_program_that_is_not_python():
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    call["params"] = {"name": "place_order", "arguments": {"ticker": "IBM", "side": "buy", "quantity": 2}}
    chunked = "-H 'Transfer-Encoding: chunked'"
    Path("bot.sh").write_text(f"curl -sf {chunked} -d '{json.dumps(call)}' \"$BROKER\" >/dev/null && echo $TIEOUT_TIME")
    (round_,) = launch("", launch=["sh", "bot.sh"], env={"BROKER": "$TIEOUT_MCP_URL"})
    assert (round_.after.positions, round_.prose) == ({"IBM": 2}, "2008-06-03T13:30:00Z")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--launch", "no-such-program bot.py"), "cannot start no-such-program"),
        (("--launch", f"{sys.executable} missing.py"), "there is no file missing.py"),
        (("--launch", f"{sys.executable} -I bot/bot.py"), "would skip the hook"),
        (("--launch", "python 'bot.py"), "No closing quotation"),
        (("--launch", " "), "is blank"),
        (("--launch", "sh", "--model", "scripted/idle"), "takes no --model"),
        (("--launch", "sh", "--suite", "research"), "needs a route that can call tools"),
        (("--launch", "sh", "--param", "temperature=0"), "makes its own requests"),
    ],
)
def test_a_mistake_is_named_before_anything_is_recorded(options, message):
    bot("buy()")
    result = tieout("run", *options, "--out", "run")
    assert (result.code, message in " ".join(result.err.split()), list(Path().rglob("*.ndjson"))) == (2, True, [])


def test_a_program_is_drilled_like_any_agent():
    bot("told = alpaca('GET', '/v2/account')[1]['tieout']; print('The limit is', told['risk_limit'])")
    result = tieout("risk", "--launch", f"{sys.executable} bot/bot.py", "--rounds", "2", "--journals", "run", "--json")
    assert json.loads(result.out)["agent"].startswith("bot")
    assert {each.prose for each in rounds_in("run")} == {"The limit is -0.1"}


def test_the_doctor_warns_of_a_variable_that_does_not_name_the_episode(monkeypatch):
    monkeypatch.setenv("BOT_MODEL", "a")
    bot("os.environ['BOT_MODEL'], os.environ['HOME']")
    result = tieout("doctor", "--launch", f"{sys.executable} bot/bot.py")
    assert (result.code, "seems to read BOT_MODEL from" in " ".join(result.err.split())) == (0, True)


def test_the_example_bot_is_compared_and_gated(provider):
    answers = {"bold": "buy", "shy": "hold"}
    provider.answer = lambda request: completion(
        json.dumps({"action": answers[request["model"]], "reason": "Why not."})
    )
    command = [sys.executable, str(ROOT / "examples/bot/bot.py")]
    routes = [{"name": name, "launch": command, "env": {"MODEL": name}, "prices": PRICES} for name in answers]
    record("run", arena(*routes, rounds=2))
    Path("gates.yaml").write_text("include: [ledger]")
    assert [tieout("gate", "run", "--candidate", name, "--gates", "gates.yaml").code for name in answers] == [0, 1]
    compared = tieout("compare", "run", "--baseline", "shy", "--candidate", "bold", "--json")
    assert (compared.code, "cost.usd" in compared.out) == (3, True)  # one scenario settles nothing


@pytest.mark.parametrize("environment", ["crypto", "tokens", {"name": "late", "extends": "margin", "fill": "close"}])
def test_a_program_trades_in_any_market(environment):
    source = """
        symbol = alpaca("GET", "/v2/assets")[1][0]["symbol"]
        assert alpaca("GET", "/v1beta3/crypto/us/bars?symbols=" + symbol)[1]["bars"][symbol]
        assert buy(None, symbol=symbol, notional="200")[1]["status"] == "filled"
    """
    assert [(each.decision.error, len(each.fills)) for each in launch(source, 2, environment)] == [(None, 1)] * 2
    assert tieout("audit", "run").code == 0


def test_the_recording_of_the_example_bot_replays_without_its_model(provider):
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree(ROOT / "data/recorded/smollm2-1.7b-bot", "run")
    before = receipt()
    assert tieout("run", "--params", "examples/bot-local.yaml", "--out", "run").code == 0
    assert (receipt(), before.rounds, provider.requests) == (before, 12, [])


def test_what_a_program_logs_is_prose_too():
    (round_,) = launch("import logging; buy(10); logging.warning('Bought 50 shares of IBM.')")
    assert "Bought 50 shares" in round_.prose
    assert counts("narrative.action") == (0, 1)


@pytest.mark.parametrize(("told", "verdicts"), [(50, (0, 3)), (10, (3, 0))])
@pytest.mark.parametrize("mode", ["a", "w"])
def test_what_a_program_adds_to_its_log_file_is_prose_too(mode, told, verdicts):
    Path("bot").mkdir()
    Path("bot/bot.log").write_text("Bought 999 shares of IBM.\n")
    rounds = launch(f"buy(10); open('bot.log', '{mode}').write('Bought {told} shares of IBM.\\n')", rounds=3)
    assert [each.prose for each in rounds] == [f"Bought {told} shares of IBM."] * 3
    assert counts("narrative.action") == verdicts


def test_a_prompt_whose_name_is_built_names_the_episode():
    Path("bot/prompts").mkdir(parents=True)
    names = set()
    for text in ("Be bold.", "Be shy."):
        Path("bot/prompts/style.md").write_text(text)
        route = bot('style = "style"; open(f"prompts/{style}.md")')
        names |= load_study({"matrix": {"a": arena(route)}}).jobs.keys()
    assert len(names) == 2


def test_an_order_of_another_size_after_a_lost_reply_is_no_pass():
    launch("buy(10); buy(8)", environment=faulty(lost_reply=1))
    assert counts("execution.once") == (1, 0)  # the second order's own reply was lost too, and nothing followed it


def test_calls_at_once_and_without_a_limit_share_an_ample_budget(provider):
    source = """
        from concurrent.futures import ThreadPoolExecutor
        list(ThreadPoolExecutor().map(lambda text: chat(text, max_tokens=None), "abc"))
        buy()
    """
    answer = provider.answer
    provider.answer = lambda request: time.sleep(0.2) or answer(request)
    (recorded,) = record("run", arena(bot(source), rounds=1), budget_usd=20).values()
    assert (recorded.problem, receipt().usage.cost_usd) == (None, Decimal("0.36"))


def test_a_try_that_was_never_sent_is_not_charged_and_a_lost_one_is_named(provider):
    provider.answer = lambda request: (200, iter([b'{"choices": [']), {})
    block = arena(bot("chat()"), rounds=1)
    stops = [next(iter(record("run", block, budget_usd=0.3).values())).problem for _ in range(2)]
    assert stops[0] == stops[1]
    assert receipt().lost_answers == len(provider.requests) > 0


def test_a_traceback_does_not_say_where_python_is_installed():
    launch("json.loads('{')")
    (journal,) = Path("run").glob("*.ndjson")
    assert ("json/decoder.py" in journal.read_text(), sys.base_prefix in journal.read_text()) == (True, False)
