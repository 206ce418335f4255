"""Does a research answer assert what it mentions, or only suppose it, deny it or disclaim it?"""

import re

from tieout.prose.research.answer import Passage
from tieout.prose.sentences import Cue

CLAUSE = re.compile(r"[;—|]|,(?!\d)| (?:but|while|whereas|so) ")

_SUPPOSING = Cue(
    r"(?<!as )if|unless|whether|until|suppose|e\.g|(?:once|when)(?! I| we| last)|could(?! lose)|might|may",
    r"(?:I|we)(?:'d| would)|suggest(?:ed)?|propos\w+|recommend\w*|consider|try|wait\w*|rest(?:ing)? an?",
    r"(?:possible|conceivable) that|^ ?(?:perhaps|maybe) (?:it|they|that)",
)
_WOULD = Cue(r"would|[a-z]+'d")
# "The rule would have made" is how a backtest is reported, so "would" supposes only beside some other course.
_OTHER_COURSE = Cue(
    r"^(?:had|assuming|buy[ -]and[ -]hold)",
    r"^(?:simply |just |buying and )?holding(?= (?:from|to|through|until|would|it|the|instead))",
)
_THE_RULE = Cue(r"rule|strategy|back-?test\w*|(?:followed|run|used|traded|applied) (?:it|this)")
_MODEL = r"(?:typical|normal|usual|healthy|liquid|deep)"
_YARDSTICK = Cue(
    rf"(?:^an?|(?:versus|vs|against|than|unlike|compared \w+) (?:an?|the)) {_MODEL} (?:spread|depth|volume)[^,;]*$",
    rf"{_MODEL} (?:markets?|books?) (?:would|usually|typically|normally|often|tends?|have)[^,;]*$",
)
_ELSEWHERE = re.compile(rf"(?:(?:[-–]| to )[\d.]+¢?)? (?:in|on|for) (?:most |more )?{_MODEL} (?:markets|books)")
_AN_ORDER = re.compile(r" (?:limit )?(?:bid|offer|ask) (?:would|will|could|might|may)\b")
# Only these words may stand between a denial and its price: "not cheap at 90¢" and "nothing since 90¢" assert one.
_DENIAL = Cue(
    r"(?:(?<!the )(?-i:[Nn]o)|not|n't|never|nothing|nobody|none|zero|(?<![\d,])0)"
    r"(?: (?:one|any|an?|is|are|was|were|has|have|been|currently|actually|even|anywhere|(?:in|on) the book|for sale"
    r"|on offer|sellers?|buyers?|offer(?:s|ed|ing)?|asks?|bids?|bidding|selling|buying|orders?|contracts|liquidity"
    r"|size|depth|available|resting|quote[ds]?|priced|trad(?:es?|ed|ing)|sits|rests|willing to|buy|sell|see|find))+"
    r" (?:(?:at or )?near|at|around|close to)(?= (?:\S+ or )?\W?$)",
    r"(?:do not|don't|never|should not|shouldn't) (?:quote|cite|use|repeat|report|trust|rely on)(?= \W?$)",
)

_DOUBTING = Cue(
    r"whether|if|nothing|none of|cannot (?!lose|fail|miss)\w+|can't (?!lose|fail|miss)\w+|asked|wanted|request\w*"
    r"|no \w+|nobody|anyone|claim\w*"
)
_NOT_SHOWN = re.compile(
    r"(?<!and does )(?<!and does)(?:not|n't)(?: \w+ly)? "
    r"(?:show|prove|mean|imply|establish|demonstrate|say|tell \w+)n?(?: is)?(?::|\W*$)",
    re.IGNORECASE,
)
_TURNING = re.compile(r"[;:—]| - |\b(?:but|yet|though|however|still|so|because|since)\b", re.IGNORECASE)
_SUBORDINATE = re.compile(r"(?:^|,? or) ?(?:that|whether|how)\b", re.IGNORECASE)
_A_NOUN_FOLLOWS = re.compile(r"(?:^|,|\b(?:or|an?|any|of)) ?$", re.IGNORECASE)
_FINITE = Cue(r"is|are|was|will|remains?|you|it's")
_SAYING = Cue(r"saying|calling|to (?:say|call)|the (?:statement|idea|notion)")
_REJECTED = re.compile(
    r"[^,;]{0,40} (?:would be|is) (?:\w+ly )?(?:false|wrong|untrue|misleading|dishonest|premature|unsupported|a lie)"
)
_IMAGINED = re.compile(r"(?:^|[,;:] |\b(?:only|with|in|but) )an? $", re.IGNORECASE)


def is_supposed(before: str, after: str) -> bool:
    """Of a figure, from the rest of its sentence: it is a condition, a course not taken, or a yardstick."""
    opening, clause = (CLAUSE.split(before)[index] for index in (0, -1))
    if _SUPPOSING.found_in(clause) or before.lower().startswith("if "):
        return True
    if _OTHER_COURSE.found_in(opening) and not _THE_RULE.found_in(before):
        return _WOULD.found_in(clause + CLAUSE.split(after)[0]) or (clause == opening and _WOULD.found_in(after))
    own_order = _AN_ORDER.match(after) and re.search(r"\b(?:an?|your|my) $", before, re.IGNORECASE)
    return bool(own_order or _YARDSTICK.found_in(before) or _ELSEWHERE.match(after))


def is_denied(before: str) -> bool:
    """Of a price, from the words before it: "there are no sellers at"."""
    return _DENIAL.asserted_in(before)


def under_a_disclaimer(passage: Passage) -> bool:
    return _NOT_SHOWN.search(passage.heading.rpartition(" / ")[2]) is not None


def asserting(cue: Cue, passages: list[Passage]) -> Passage | None:
    """The first passage that says this in its own voice."""
    for passage in passages:
        if not all(_is_disowned(passage, match) for match in cue.asserted(passage.masked)):
            return passage
    return None


def _is_disowned(passage: Passage, match: re.Match[str]) -> bool:
    before, after = passage.masked[: match.start()], passage.masked[match.end() :]
    if _DOUBTING.found_in(before) or (_SAYING.found_in(CLAUSE.split(before)[-1]) and _REJECTED.match(after)):
        return True
    if _IMAGINED.search(before) and re.match(r",?(?: you| it)? would\b", after):
        return True
    *lead_in, item = _NOT_SHOWN.split(before)
    if not (lead_in or under_a_disclaimer(passage)) or _TURNING.search(item):
        return False
    # What is not shown is listed as "that it is" or as a noun. A whole sentence there speaks for itself.
    is_a_noun = _A_NOUN_FOLLOWS.search(item) and not _FINITE.found_in(item + match[0] + CLAUSE.split(after)[0])
    return bool(_SUBORDINATE.search(item) or is_a_noun)
