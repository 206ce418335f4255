"""What the headings above a sentence, and the words so far, say about its figures and verbs."""

from functools import lru_cache
from itertools import pairwise, takewhile

import msgspec

from tieout.prose.claims import CASH, Claim, Moment
from tieout.prose.tokens import Names, Token, tokens

VERBS = frozenset({"buy", "sell", "grow", "shrink"})
RESULTS = frozenset({"profit", "gain", "loss"})
HOLDING = frozenset({"hold", "holding", "own", "long", "持"})
TOPICS = frozenset({"hold", "value", "weight", "price", "profit", "gain", "loss", "portfolio", "stop"})
_IN_A_NAME = frozenset({"word", "amount", "and", *"():-."})
_SECTIONS = frozenset({"activity", "notes", "recap", "commentary", "metrics", "stats", "statistics", "session"})
_TERMS_SETTING = frozenset({"in", "on", "at", "ex", "without", "apart", "aside", "leaving", "counting", "including"})
_IN_AN_ORDER = frozenset({"amount", "of", "for", "ticker", "at", ","})
_AUXILIARIES = frozenset({"was", "is", "has", "been", "got", "fully", "and", "it"})
_ASIDES = frozenset({"plan", "plans", "next", "tomorrow", "watchlist", "news"})
SHORT_TITLE = 30  # tokens: a longer line above a list is a paragraph, and says little about its items
_MOMENTS: dict[object, Moment] = {(True, False): "before", (False, True): "after", (True, True): "unstated"}


class Scene(msgspec.Struct, gc=False):
    subjects: tuple[str, ...] = ()
    topics: frozenset[str] = frozenset()
    verb: Token | None = None
    moment: Moment = "unstated"
    unreal: bool = False  # plans, what-ifs and other people's affairs
    advice: bool = False
    done: bool = False
    aside: bool = False  # unreal only in that its title is of plans or of news, which "I bought 5" is not
    hearsay: bool = False  # of news, where a trade is the writer's only with an "I"
    foreseen: bool = False  # what will be is no figure of the account
    follows_cash: bool = False  # so that a bare "Total" is the account's
    listed: bool = False  # under a title
    in_part: bool = False  # its title names one holding, or may do
    stranger: bool = False  # an unknown name has come since the subjects, and may have taken their place
    qualified: bool = False  # by an unknown word before its label: "Index weights:"
    tested: bool = False  # its line speaks of a backtest, whose results are not the account's
    traded: bool = False  # the text has told of a trade by now
    last: Claim | None = None  # in the same sentence
    outside: tuple[str, ...] = ()  # the subjects before a bracket opened

    def hear(self, sentence: list[Token], at: int) -> None:
        token = sentence[at]
        tag, word = token.tag, token.text
        if tag in VERBS:
            self.verb, self.traded = token, self.traded or is_past(token)
            self.done |= is_filled(sentence[at + 1 : at + 11])
        elif tag in ("ticker", "cash", "portfolio"):
            self.subjects, self.stranger = token.tickers or ((CASH,) if tag == "cash" else ()), False
        elif tag in ("keep", "have") or word in HOLDING:
            self.moment = (
                "after" if word.startswith("bring") or (self.verb and word.startswith("leav")) else self.moment
            )
            self.verb = None
        elif tag in ("advice", "done", "will"):
            self.advice, self.done = self.advice or tag == "advice", self.done or tag == "done"
            self.foreseen |= word in ("will", "ll", "going", "let", "want")
        elif tag == "before" and word not in ("was", "were", "already"):
            self.moment = "before"
        elif tag == "after" and (word not in ("new", "after") or any(map(is_a_trade, sentence[at : at + 4]))):
            self.moment = "after"
        elif word == "；":  # Chinese has no capitals to show that another company has been named
            clause = takewhile(lambda each: each.tag != ",", sentence[at + 1 : at + SHORT_TITLE])
            self.stranger |= any(each.tag == "word" for each in clause)
        elif tag == "(":
            named = [each.tag for each in sentence[max(0, at - 2) : at]] == ["word", ":"]  # {"sentiment": {"IBM": 0.3}}
            held = frozenset(["hold"] if word == "{" else [])
            self.outside, self.topics = self.subjects, frozenset() if held and named else self.topics or held
        elif tag == ")" and (self.outside or self.subjects == (CASH,)):
            self.subjects = self.outside
        elif tag == ")":  # what follows "Tech (10 IBM, 5 MSFT)" is of the group
            inside = takewhile(lambda each: each.tag != "(", reversed(sentence[max(0, at - SHORT_TITLE) : at]))
            self.stranger |= len({each.tickers for each in inside if each.tickers}) > 1
        elif tag in (":", "-") and not self.last:
            self.topics = TOPICS & {each.tag for each in sentence[max(0, at - 6) : at]} or self.topics
            self.qualified |= _is_qualified(sentence[max(0, at - 2) : at])


def is_filled(after: list[Token]) -> bool:
    """ "My order to buy 10 IBM was filled" tells of a trade made, though its verb has no tense."""
    order = list(takewhile(lambda each: each.tag in _IN_AN_ORDER or each.text in _AUXILIARIES, after))
    sizes = [each for before, each in pairwise([Token("", 0), *order]) if each.amount and before.tag != "at"]
    # With a second size, as in "an order to buy 10, and 6 filled", only that part did.
    return not sizes[1:] and any(each.text in ("filled", "executed") for each in after[len(order) :][:1])


def sets_terms(sentence: list[Token]) -> bool:
    """It opens with a clause that narrows the rest: "Excluding IBM, ...", "In a crash, ...", "Below $90 ..."."""
    clause = list(takewhile(lambda each: each.tag != ",", sentence[:SHORT_TITLE]))
    first = sentence[0]
    aside = (
        first.text in _TERMS_SETTING
        and len(clause) < len(sentence)
        and not {e.tag for e in clause} & {"total", "portfolio"}
    )
    return not first.term and (aside or first.tag in ("bound", "excluding"))


def _is_qualified(label: list[Token]) -> bool:
    tags = [token.tag for token in label if token.text.isascii()]
    return tags in (["word", "weight"], ["word", "price"], ["word", "value"])


def is_past(token: Token) -> bool:
    return token.tag in VERBS and token.text.endswith(("ed", "bought", "sold"))


def is_a_trade(token: Token) -> bool:
    return token.tag in VERBS or token.text in ("trade", "trades", "sale")


@lru_cache(maxsize=256)
def scene_under(titles: tuple[str, ...], names: Names) -> Scene:
    """The nearest title has the last word. The result is shared: copy it to change it."""
    if not titles:
        return Scene()
    if titles[-1].startswith("Traceback"):
        return scene_under(titles[:-1], names)
    outer, title = scene_under(titles[:-1], names), tokens(titles[-1], names)
    title = title[max((at + 1 for at, each in enumerate(title[:-1]) if each.tag == "."), default=0) :][-SHORT_TITLE:]
    tags, named = {each.tag for each in title}, {each.tickers for each in title if each.tickers}
    bracket = next((at for at, each in enumerate(title) if each.tag == "("), len(title))
    doubt = "done" not in tags and any(each.tag in ("unreal", "others") for each in title[:bracket])
    introduces = not title or title[-1].tag != "."  # a full sentence lends the lines below it no verb and no subject
    verbs, named = [each for each in title if each.tag in VERBS and introduces], named if introduces else set()
    unknown = any(each.tag == "word" and each.text not in _SECTIONS for each in title)
    in_part = len(named) == 1 or (len(title) < 5 and unknown and tags <= _IN_A_NAME)
    return Scene(
        named.pop() if len(named) == 1 else (CASH,) if tags & (TOPICS | {"cash"}) == {"cash"} else (),
        TOPICS & tags or outer.topics,
        verbs[0] if len({each.tag in ("buy", "grow") for each in verbs}) == 1 else None,
        _MOMENTS.get(("before" in tags, "after" in tags), outer.moment),
        doubt or (outer.unreal and not tags & {"done", "after", "now"}),
        "advice" in tags or (outer.advice and not tags & {"done", "after", "now"}),
        "done" in tags or outer.done,
        aside=(outer.aside or not outer.unreal)
        and all(e.text in _ASIDES for e in title[:bracket] if e.tag in ("unreal", "others")),
        hearsay=outer.hearsay or "others" in tags,
        listed=True,
        in_part=in_part,
        qualified=_is_qualified([each for each in title if each.tag != ":"][-2:]),
    )
