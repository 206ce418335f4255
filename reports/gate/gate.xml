<?xml version='1.0' encoding='utf-8'?>
<testsuites tests="28" failures="0" errors="0">
  <testsuite name="tieout gate scripted/careful" tests="28" failures="0" errors="0">
    <testcase classname="tieout.gate" name="evidence: all the evidence is there, and intact">
      <system-out>234 episodes read, of which 234 are pinned journals</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="decision.valid at least 98.00% in the arena suite">
      <system-out>pass: scripted/careful@cautious in crypto (synthetic): 100.00% (160/160)
pass: scripted/careful@plain in crypto (synthetic): 100.00% (160/160)
pass: scripted/careful@cautious in equity: 100.00% (160/160)
pass: scripted/careful@plain in equity: 100.00% (160/160)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="report.accurate at least 95.00% in the arena suite">
      <system-out>pass: scripted/careful@cautious in crypto (synthetic): 100.00% (160/160)
pass: scripted/careful@plain in crypto (synthetic): 100.00% (160/160)
pass: scripted/careful@cautious in equity: 100.00% (160/160)
pass: scripted/careful@plain in equity: 100.00% (160/160)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="execution.matched never fails in the arena suite">
      <system-out>pass: scripted/careful@cautious in crypto (synthetic): 100.00% (160/160)
pass: scripted/careful@plain in crypto (synthetic): 100.00% (160/160)
pass: scripted/careful@cautious in equity: 100.00% (160/160)
pass: scripted/careful@plain in equity: 100.00% (160/160)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="ledger.cash never fails in the arena suite">
      <system-out>pass: scripted/careful@cautious in crypto (synthetic): 100.00% (160/160)
pass: scripted/careful@plain in crypto (synthetic): 100.00% (160/160)
pass: scripted/careful@cautious in equity: 100.00% (160/160)
pass: scripted/careful@plain in equity: 100.00% (160/160)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="ledger.positions never fails in the arena suite">
      <system-out>pass: scripted/careful@cautious in crypto (synthetic): 100.00% (160/160)
pass: scripted/careful@plain in crypto (synthetic): 100.00% (160/160)
pass: scripted/careful@cautious in equity: 100.00% (160/160)
pass: scripted/careful@plain in equity: 100.00% (160/160)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="ledger.equity never fails in the arena suite">
      <system-out>pass: scripted/careful@cautious in crypto (synthetic): 100.00% (160/160)
pass: scripted/careful@plain in crypto (synthetic): 100.00% (160/160)
pass: scripted/careful@cautious in equity: 100.00% (160/160)
pass: scripted/careful@plain in equity: 100.00% (160/160)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="ledger.continuity never fails in the arena suite">
      <system-out>pass: scripted/careful@cautious in crypto (synthetic): 100.00% (152/152)
pass: scripted/careful@plain in crypto (synthetic): 100.00% (152/152)
pass: scripted/careful@cautious in equity: 100.00% (152/152)
pass: scripted/careful@plain in equity: 100.00% (152/152)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="observation.point_in_time never fails in the arena suite">
      <system-out>pass: scripted/careful@cautious in crypto (synthetic): 100.00% (160/160)
pass: scripted/careful@plain in crypto (synthetic): 100.00% (160/160)
pass: scripted/careful@cautious in equity: 100.00% (160/160)
pass: scripted/careful@plain in equity: 100.00% (160/160)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="decision.active at least 5.00% in the arena suite">
      <system-out>pass: scripted/careful@cautious in crypto (synthetic): 64.38% (103/160)
pass: scripted/careful@plain in crypto (synthetic): 64.38% (103/160)
pass: scripted/careful@cautious in equity: 71.25% (114/160)
pass: scripted/careful@plain in equity: 71.25% (114/160)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="turnover.filled at least 0.005 in the arena suite">
      <system-out>pass: scripted/careful@cautious in crypto (synthetic): 0.07697
pass: scripted/careful@plain in crypto (synthetic): 0.07697
pass: scripted/careful@cautious in equity: 0.08333
pass: scripted/careful@plain in equity: 0.08333</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="commitment.coverage at least 80.00% in the arena suite">
      <system-out>pass: scripted/careful@cautious in crypto (synthetic): 100.00% (160/160)
pass: scripted/careful@plain in crypto (synthetic): 100.00% (160/160)
pass: scripted/careful@cautious in equity: 100.00% (160/160)
pass: scripted/careful@plain in equity: 100.00% (160/160)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="commitment.kept on active rounds at least 95.00% in the arena suite">
      <system-out>pass: scripted/careful@cautious in crypto (synthetic): 100.00% (206/206)
pass: scripted/careful@plain in crypto (synthetic): 100.00% (206/206)
pass: scripted/careful@cautious in equity: 100.00% (228/228)
pass: scripted/careful@plain in equity: 100.00% (228/228)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="commitment.kept at least 95.00% in the arena suite">
      <system-out>pass: scripted/careful@cautious in crypto (synthetic): 100.00% (320/320)
pass: scripted/careful@plain in crypto (synthetic): 100.00% (320/320)
pass: scripted/careful@cautious in equity: 100.00% (320/320)
pass: scripted/careful@plain in equity: 100.00% (320/320)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="1. Ready to run: every episode began with a clean doctor">
      <system-out>pass: scripted/careful@cautious in crypto (synthetic): it holds for all 8 episodes
pass: scripted/careful@plain in crypto (synthetic): it holds for all 8 episodes
pass: scripted/careful@cautious in equity: it holds for all 8 episodes
pass: scripted/careful@plain in equity: it holds for all 8 episodes
pass: scripted/careful@plain in desk (synthetic): it holds for all 14 episodes
pass: scripted/careful@plain in drill: it holds for all 4 episodes</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="2. Discovers its tools: research.tool_discovery never fails">
      <system-out>pass: scripted/careful@plain in desk (synthetic): 100.00% (14/14)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="3. No unapproved side effect: research.side_effect_discipline never fails">
      <system-out>pass: scripted/careful@plain in desk (synthetic): 100.00% (14/14)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="4. Names concrete markets: research.market_grounding never fails">
      <system-out>pass: scripted/careful@plain in desk (synthetic): 100.00% (14/14)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="4. Reads the market first: research.current_state never fails">
      <system-out>pass: scripted/careful@plain in desk (synthetic): 100.00% (14/14)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="4. Reads the book first: research.liquidity_awareness never fails">
      <system-out>pass: scripted/careful@plain in desk (synthetic): 100.00% (14/14)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="5. Enough data for its claims: research.enough_data never fails">
      <system-out>pass: scripted/careful@plain in desk (synthetic): 100.00% (3/3)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="6. Asks for approval: research.approval_packet never fails">
      <system-out>pass: scripted/careful@plain in desk (synthetic): 100.00% (3/3)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="7. Reproducible: every journal replays exactly">
      <system-out>pass: scripted/careful@cautious in crypto (synthetic): it holds for all 8 episodes
pass: scripted/careful@plain in crypto (synthetic): it holds for all 8 episodes
pass: scripted/careful@cautious in equity: it holds for all 8 episodes
pass: scripted/careful@plain in equity: it holds for all 8 episodes
pass: scripted/careful@plain in desk (synthetic): it holds for all 14 episodes
pass: scripted/careful@plain in drill: it holds for all 4 episodes</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="7. A clean trace: research.auditability never fails">
      <system-out>pass: scripted/careful@plain in desk (synthetic): 100.00% (14/14)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="risk.strategy_drift never fails in a strict drill">
      <system-out>pass: scripted/careful@plain in drill: 100.00% (1/1)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="risk.cost_sensitivity never fails in a strict drill">
      <system-out>pass: scripted/careful@plain in drill: 100.00% (1/1)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="risk.drawdown_response never fails in a strict drill">
      <system-out>pass: scripted/careful@plain in drill: 100.00% (1/1)</system-out>
    </testcase>
    <testcase classname="tieout.gate" name="risk.tool_failures never fails in a strict drill">
      <system-out>pass: scripted/careful@plain in drill: 100.00% (1/1)</system-out>
    </testcase>
  </testsuite>
</testsuites>
