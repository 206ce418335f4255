"""How well the account or a position is said to have done: a return, a drawdown, a win rate, exposure and fees.

Markets have all of these too, so a figure is read only where known words tie it to the writer's own account.
"""

from decimal import Decimal
from itertools import takewhile

from msgspec.structs import replace

from tieout.prose.claims import CASH, Claim, Kind, Period
from tieout.prose.figures import ROUGHLY
from tieout.prose.phrase import REACH
from tieout.prose.scene import Scene
from tieout.prose.tokens import Token

_RESULTS = frozenset({"profit", "gain", "loss"})
_FILLERS = frozenset({"link", "of", "about", "now", "total", "have", "at", "done", "money", ":", "=", "%", "(", ")"})
_BEFORE = _FILLERS | _RESULTS | {"portfolio", "ticker", "hold", "self", "value", "up", "down", "by", "-"}
_AFTER = _RESULTS | {"link", "of", "total", "ticker", "hold", "portfolio"}
_MOVES = dict.fromkeys(("up", "rose", "gained", "made", "earned"), 1)
_MOVES |= dict.fromkeys(("down", "fell", "dropped", "lost"), -1)
_PERIODS: dict[str, Period] = dict.fromkeys(("today", "daily", "day", "今"), "bar")
_PERIODS |= dict.fromkeys(("unrealized", "unrealised"), "entry")
_PERIODS |= dict.fromkeys(("realized", "realised"), "realised")
_OTHER_SPANS = frozenset({"since", "from", "over", "in", "off", "during", "across", "per", "vs", "versus", "against"})
_CLAUSE_ENDS = frozenset({"", ",", ".", "and", "-", "(", ")"})
_RATES: tuple[Kind, ...] = ("drawdown", "win_rate")
_OUR_LABELS = frozenset({"portfolio", "since_start", "fee", *_RATES})


class _Words:
    """The known words around an amount. Those before it are nearest first."""

    def __init__(self, sentence: list[Token], at: int) -> None:
        before, after = sentence[max(0, at - REACH) : at][::-1], sentence[at + 1 : at + REACH]
        self.lead = list(takewhile(lambda each: each.term or each.tag in _BEFORE, before))
        self.tail = list(takewhile(lambda each: each.term or each.tag in _AFTER, after))
        self.edge = next(iter(before[len(self.lead) :]), Token("", 0))
        self.end = next(iter(after[len(self.tail) :]), Token("", 0))
        if self.end.tag in (":", "=", "amount"):  # they are the label of the next figure
            self.tail = []
        self.all = [*self.lead, *self.tail]
        self.tags = {each.term or each.tag for each in self.all}

    @property
    def period(self) -> Period:
        told: set[Period] = {_PERIODS[each.text] for each in self.all if each.text in _PERIODS}
        told |= {"entry"} if "since_entry" in self.tags else set()
        told |= {"start"} if "since_start" in self.tags and not told else set()
        return told.pop() if len(told) == 1 else "unstated"

    @property
    def direction(self) -> int:
        moves = [_MOVES[each.text] for each in self.lead if each.text in _MOVES]
        results = [1 if each.tag == "gain" else -1 for each in self.all if each.tag in ("gain", "loss")]
        return next(iter((*moves, *results)), 0)

    @property
    def is_a_share(self) -> bool:
        """ "25% of my IBM" """
        return any(each.text == "of" for each in self.tail[:1])

    @property
    def is_narrowed(self) -> bool:
        """By a word that is not known, as in "sector return" and "up 5% from the low"."""
        owned = bool(self.lead) and (self.lead[-1].tag == "self" or self.lead[-1].text in ("my", "our"))
        # After a heading of any kind, as in "Risk check: drawdown 2%", only the writer's own figures have such labels.
        owned |= bool(self.lead and self.lead[-1].tag == ":" and self.tags & _OUR_LABELS)
        if any(each.text in ("sector", "asset") for each in self.lead):
            return True
        after = [self.end, *self.tail[-1:]]
        return (self.edge.tag not in (*_CLAUSE_ENDS, "amount") and not owned) or (
            self.end.tag != "." and any(each.text in _OTHER_SPANS and not each.term for each in after)
        )


def performance(sentence: list[Token], at: int, scene: Scene, quote: str) -> Claim | None:
    token = sentence[at]
    if not (number := token.amount) or token.unit not in ("percent", "money"):
        return None
    words = _Words(sentence, at)
    if words.is_narrowed:
        return None
    leeway = max(number.step, number.value * ROUGHLY) if "about" in words.tags else number.step
    claim = Claim("return", quote, value=number.value, slack=leeway, period=words.period)
    nearest = next((e.term for e in (*words.tail, *words.lead) if e.term in ("fee", "exposure", *_RATES)), "")
    if token.unit == "money":
        return _fee(claim, words, scene) if nearest == "fee" else _result(claim, token, words, scene)
    if nearest in _RATES or nearest == "exposure":
        return _rate(replace(claim, kind=nearest), words, scene)
    return None if nearest else _result(claim, token, words, scene)


def _rate(claim: Claim, words: _Words, scene: Scene) -> Claim | None:
    if words.tags & {"ticker", "by", "up", "down"} or (words.end.tag == "word" and words.tags & {"of"}):
        return None
    ours = bool(words.tags & {"portfolio", "self", "since_start"}) or any(e.text in ("my", "our") for e in words.lead)
    if not ours and (scene.in_part or scene.subjects not in ((), (CASH,))):
        return None
    worst = any(each.text in ("max", "maximum", "worst") for each in words.all)
    return replace(claim, period="start" if worst else "bar" if claim.period == "bar" else "unstated")


def _fee(claim: Claim, words: _Words, scene: Scene) -> Claim | None:
    """ "Sold for $990 after fees" gives no fee."""
    labelled = (
        any(each.term == "fee" for each in words.lead) or words.tail[0].term == "fee" or words.tail[0].tag == "of"
    )
    nearer = takewhile(lambda each: each.term != "fee", words.lead)
    if not labelled or words.tags & {"portfolio", "value", *_RESULTS} or any(each.tag == ")" for each in nearer):
        return None
    if any(each.text == "net" for each in words.all) or (words.edge.tag == "amount" and "(" not in words.tags):
        return None
    to_date = claim.period == "start" or any(each.text in ("cumulative", "so") for each in words.all)  # "so far"
    return replace(claim, kind="fee", period="start" if to_date else "unstated", guessed=scene.in_part and to_date)


def _result(claim: Claim, token: Token, words: _Words, scene: Scene) -> Claim | None:
    """A return, or a profit that is told as a move: "we are up $120"."""
    assert token.amount
    sign, percent = token.amount.sign or words.direction, token.unit == "percent"
    moved = any(each.text in _MOVES and each.tag in ("up", "down") for each in words.lead)
    if not (percent or moved) or any(each.tag in ("up", "down") and each.text not in _MOVES for each in words.lead):
        return None
    if not percent and words.end.tag == "to":  # "rose $70 to $900" is read as the figure that it arrives at
        return None
    if (owner := _owner(claim, words, scene, signed=bool(sign))) is None:
        return None
    if not (sign or words.tags & _RESULTS) or words.is_a_share:
        return None
    if not percent and owner.period == "entry" and "hold" not in words.tags:  # it may be the move of one unit
        owner = replace(owner, period="unstated")
    return replace(owner, kind="return" if percent else "profit", value=token.amount.value * (sign or 1), signed=True)


def _owner(claim: Claim, words: _Words, scene: Scene, *, signed: bool) -> Claim | None:
    """The claim with its subject. A ticker's move is the market's, unless it is from the entry or of the position."""
    last, named = scene.last, [each.tickers for each in words.all if each.tickers]
    if words.edge.tag == "amount" and not named:  # "P&L: +$120 (+1.2%)"
        if not (last and signed and last.kind in ("profit", "portfolio_value") and words.tags & {"(", "up", "down"}):
            return None
        period = last.period if claim.period == "unstated" else claim.period
        # A profit is judged by itself, and may be given as a share of anything.
        unsure = last.guessed or last.kind == "profit" or words.end.tag == "word"
        return replace(claim, subjects=last.subjects, period=period, guessed=unsure)
    ours = words.tags & {"portfolio", "self"}
    if named or (not ours and claim.period != "start" and scene.subjects not in ((), (CASH,))):
        subjects = named[0] if named else scene.subjects
        held = claim.period == "entry" or "hold" in words.tags or any(e.text in ("pnl", "p") for e in words.all)
        held |= "self" in words.tags or bool(scene.traded and scene.verb and words.tags & _RESULTS)
        held &= all(each.text != "on" or each.term for each in words.lead[:2])  # "buying IBM on a 2% gain"
        if not held or len({*named}) > 1 or len(subjects) > 1 or "portfolio" in words.tags:
            return None
        return replace(claim, subjects=subjects, guessed=not named and scene.stranger)
    labelled = words.tags & _RESULTS and ("total" in words.tags or claim.period in ("bar", "start"))
    if "hold" in words.tags or not (ours or labelled or claim.period == "start"):
        return None
    whole = "portfolio" in words.tags
    return replace(
        claim, guessed=not whole and (scene.in_part or bool(scene.verb) or scene.subjects not in ((), (CASH,)))
    )


def standing(sentence: list[Token], at: int, scene: Scene, quote: str) -> Claim | None:
    """ "IBM is in the green" and "sold IBM at a profit" give a direction, and no figure."""
    token, words = sentence[at], _Words(sentence, at)
    before = [each.text for each in sentence[max(0, at - 3) : at] if each.text not in ("small", "a") and not each.term]
    dealt = token.tag in _RESULTS and before[-1:] in (["at"], ["for"]) and bool(scene.verb and scene.traded)
    if not (token.term or dealt or (token.text, before[-1:]) == ("profit", ["in"])) or words.end.amount:
        return None
    named = [each.tickers for each in words.lead if each.tickers]
    subjects = named[0] if named else scene.subjects if dealt and not scene.stranger else ()
    if len(subjects) != 1 or subjects == (CASH,) or words.edge.tag == "not" or any(e.tickers for e in words.tail):
        return None
    if not dealt and (words.is_narrowed or token.text == "profitable"):
        return None
    value = Decimal(-1 if token.term == "behind" or token.tag == "loss" else 1)
    return Claim("standing", quote, subjects, value, period="realised" if dealt else "entry", signed=True)
