"""The known words on either side of an amount."""

from tieout.prose.claims import CASH
from tieout.prose.scene import Scene, is_past
from tieout.prose.tokens import Token

REACH = 16  # tokens

_FILLERS = frozenset({"of", "link", "money", "total", "now", "up", "have", "units"})
_ENDS = frozenset({"word", "excluding", "amount", ",", "and", "-", "+", "×", "/", "="})


class Phrase:
    """An amount with the known words before it, nearest first, and those after it."""

    def __init__(self, sentence: list[Token], at: int) -> None:
        self.token = sentence[at]
        self.sign = self.token.amount.sign if self.token.amount else 0
        self.lead: list[Token] = []
        self.edge = self.edge_word = ""  # what the known words end at
        depth = 0
        for token in reversed(sentence[max(0, at - REACH) : at]):
            depth += token.tag == ")"
            if depth:
                depth -= token.tag == "("
                self.lead += [token] if token.tag in ("before", "after", "bound", "%") else []
            elif token.tag in _ENDS and (token.tag != "=" or self.lead):
                self.edge, self.edge_word = "word" if token.tag == "excluding" else token.tag, token.text
                break
            else:
                self.lead.append(token)
        if (
            depth
            or self.edge == "+"
            or (self.edge == "and" and sentence[at - len(self.lead) - 2].tag in ("word", "total"))
        ):
            self.edge = "word" if depth or self.token.unit != "percent" else "list"
        if _is_an_account_key(self.lead, self.edge):
            self.lead, self.edge = self.lead[:2], ""
        self.tags = [token.tag for token in self.lead]
        following = sentence[at + 1 : at + 7]
        self.near = [*self.lead, *following[:2]]
        self.next = following[0].tag if following else ""
        self.unit_after = following[1].unit if len(following) > 1 else ""
        self.around = [token.tag for token in sentence[max(0, at - REACH) : at + REACH]]
        self.in_a_sum = "+" in self.around[: min(at, REACH)]
        self.moves = self.next == "to" and self.tags[:1] in (["up"], ["down"])  # the 70 of "rose 70 to 900"
        self.passive = _passive(following)
        self.tail, self.beyond = Token("", 0), self.next
        for index, token in enumerate(following, 1):
            if token.tag not in _FILLERS and not (
                token.text == "worth" and following[index : index + 1] and following[index].text == "of"
            ):
                self.tail, self.beyond = token, following[index].tag if index < len(following) else ""
                break
        if self.beyond == "=" and not self.tail.tickers and self.tags[:1] in (["="], ["at"]):
            self.tail = Token("", 0)  # the key of the next field: "equity=900 cash=600"

    def nearest(self, *tags: str) -> str:
        for tag in self.tags:
            if tag in tags:
                return tag
        return ""

    def subjects(self, scene: Scene) -> tuple[str, ...] | None:
        """Empty for the whole account, and None where it is something that the reader does not know."""
        owner = next((token for token in self.lead if token.tag in ("ticker", "cash", "portfolio")), None)
        ahead = self.tail.tag in ("ticker", "cash") and self.beyond not in ("amount", ":")
        if ahead and (not owner or owner.tag == "portfolio" or self.next == "of" or self.edge == "amount"):
            owner = self.tail
        if owner and owner.tag == "portfolio" and "ticker" in self.tags:
            owner = self.lead[self.tags.index("ticker")]
        is_a_result = self.nearest("profit", "gain", "loss") or self.sign
        if not owner and "total" in self.tags and self.token.unit != "units" and is_a_result:
            return None if self.edge == "word" else ()
        if owner:
            return owner.tickers or ((CASH,) if owner.tag == "cash" or "cash" in self.tags else ())
        return None if self.edge == "word" else scene.subjects or None


def _is_an_account_key(lead: list[Token], edge: str) -> bool:
    """As a program prints it, after its own name or another field: "bot: cash=600 equity=900"."""
    tags = [token.tag for token in lead[:3]]
    return tags[:2] in (["=", "cash"], ["=", "portfolio"]) and (
        tags[2:] == [":"] or (edge == "amount" and not tags[2:])
    )


def _passive(following: list[Token]) -> Token | None:
    """The verb of "10 shares of IBM were sold"."""
    words = [token for token in following if token.tag not in ("of", "ticker", "done")]
    told = len(words) > 1 and words[0].text in ("was", "were") and words[1].tag in ("buy", "sell")
    return words[1] if told and is_past(words[1]) else None
