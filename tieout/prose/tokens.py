"""Turns a line into amounts, tickers and the tags of `vocabulary.toml`, in one pass."""

import re
import tomllib
from decimal import Decimal
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import msgspec

from tieout.prose.numerals import CHINESE, NUMERAL, SPELLED, TENS, Numeral, numeral

SYMBOL = re.compile(r"[A-Za-z0-9]+(?:[-./_][A-Za-z0-9]+){0,2}")
LONGEST_LIST = 40  # tickers
LOT = 100  # shares in 一手

Names = frozenset[tuple[str, str]]  # each way to write a ticker, with the ticker

# Most of a text is plain words and marks, so they are tried first. They must not begin an amount or a date.
_ATOM = re.compile(
    rf"""\s*+(?:
    (?P<plain>(?!(?=[aefhnostz])(?:{SPELLED}|{TENS}|a[- ][ftq]|half|step\ \d|t\+)|x)[a-z]++(?![-./_]?[a-z\d])
        |[,:;()=|/])
    |(?P<chinese_words>[^\x00-\x7f’“”−¥￥€£步{CHINESE}]++)|(?P<emphasis>\*\*++|\#++)
    |(?P<date>\d{{4}}[-/年]\d\d?[-/月]\d\d?日?|\d\d?:\d\d(?::\d\d(?:[.,]\d{{3,9}})?)?|(?:step\ |步骤)\d|t\+\d)
    |(?P<amount>{NUMERAL})
    |(?P<times>(?<=[\d\ ])[*x](?=\ ?\$?\d))|(?P<symbol>{SYMBOL.pattern})|(?P<mark>[^\s*_`'"’“”\#])|(?P<markup>.|\Z))""",
    re.ASCII | re.VERBOSE,
)
_JOINING = frozenset({"units", "lots", "money", "each", "and", "ticker", ")"})
_INCORPORATED = re.compile(r",? (?:Inc|Corp|Corporation|Co|Ltd|plc)\b.*|-[A-Z]+$")
_PART_OF_A_WORD = re.compile(r"x(?! ?\$?\d)|-[a-z]|(?!x|sh)[a-z]")  # 20x, 4h, 10-day
_PIECE = re.compile(r"[a-z0-9]+|[^\s\-._]")
_MARKS = {",": ",;，；—|", ".": ".!?。\uff01\uff1f", "(": "(（[{", ")": ")）]}", ":": ":：", "-": "-–−", "×": "×*x"}
_MARKS |= {mark: mark for mark in "+=%"} | {"/": "/÷", "money": "$¥￥"}
_TERMS = dict.fromkeys(
    ("fee", "drawdown", "win_rate", "exposure", "ahead", "behind", "since_entry", "praise", "entry"), "word"
)
_TERMS["since_start"] = "link"
_PUNCTUATION = {mark: tag for tag, marks in _MARKS.items() for mark in marks}


class Token(msgspec.Struct, gc=False):
    tag: str
    start: int
    text: str = ""
    tickers: tuple[str, ...] = ()
    amount: Numeral | None = None
    unit: str = ""  # of an amount: percent, money, units, each (a price), or nothing
    end: int = 0
    fraction: Decimal | None = None  # in percent, of "half" and the like, which are too loose to be amounts
    term: str = ""  # what it means to `performance.py`, where it means nothing to the rest


_NOTHING = Token("", 0)


def _trie(phrases: dict[str, Any]) -> dict[str, Any]:
    root: dict[str, Any] = {}
    for phrase, meaning in phrases.items():
        node = root
        for piece in phrase.split() if phrase.isascii() and isinstance(meaning, str) else _PIECE.findall(phrase):
            node = node.setdefault(piece, {})
        node[""] = meaning
    return root


@cache
def tagged_phrases() -> dict[str, str]:
    listed = tomllib.loads(files("tieout.prose").joinpath("vocabulary.toml").read_text(encoding="utf-8"))
    return {phrase.strip(): tag for tag, phrases in listed.items() for phrase in phrases.split("|")}


@cache
def _vocabulary() -> dict[str, Any]:
    return _trie(tagged_phrases())


@lru_cache(maxsize=16)
def _lexicon(names: Names) -> tuple[dict[str, str], dict[str, Any]]:
    """Letter case counts in a symbol, because ALL, NOW and LINK are tickers."""
    written_out = sorted(each for each in names if not (SYMBOL.fullmatch(each[0]) and each[0].isupper()))
    companies = {name.lower(): (ticker,) for name, ticker in written_out}
    return dict(names), _trie(companies)


def tokens(text: str, names: Names = frozenset()) -> list[Token]:
    symbols, companies = _lexicon(names)
    atoms, vocabulary = _atoms(text, symbols), _vocabulary()
    found: list[Token] = []
    end, last = 0, ""
    for at, token in enumerate(atoms):
        if at < end:
            continue
        if not token.tag:
            word, tag = token.text, ""
            if word == "股" and last == "amount":  # whatever word it could begin
                tag = "units"
            elif word in companies and not text[token.start].islower():
                tickers, end = _longest(companies, atoms, at)
                tag, token.tickers = ("ticker", tickers) if tickers else ("", ())
            if not tag and word in vocabulary:
                tag, end = _longest(vocabulary, atoms, at)
                token.term, tag = (tag, _TERMS[tag]) if tag in _TERMS else ("", tag)
            if not (tag := tag or _PUNCTUATION.get(word, "")):
                if not word.isalnum():
                    continue
                tag = "link" if word.endswith("ly") else "word"
            if tag == "word" == last and not (word.isascii() or token.term):
                continue
            token.tag, token.end = tag, atoms[end - 1].end if end > at else token.end
        if token.tag in _JOINING or token.amount:
            _append(found, token)
        else:
            found.append(token)
        last = found[-1].tag
    return found


def _atoms(text: str, symbols: dict[str, str]) -> list[Token]:
    """Amounts and symbols with their tags, and the other words and marks without one."""
    atoms: list[Token] = []
    for match in _ATOM.finditer(text.replace("İ", "I").lower()):  # that letter alone would change the length
        group = match.lastgroup or 0
        start, end = match.span(group)
        word = text[start:end]
        if group == "chinese_words":
            atoms += [Token("", at, each, (), None, "", at + 1) for at, each in enumerate(word, start)]
        elif word == "$" and (tagged := SYMBOL.match(text, end)) and tagged[0] in symbols:
            continue  # of "$BTC"
        elif word in symbols:
            atoms.append(Token("ticker", start, "", (symbols[word],), None, "", end))
        elif group == "plain":
            atoms.append(Token("", start, match[group], (), None, "", end))
        elif group == "amount" and _PART_OF_A_WORD.match(text, end):
            atoms.append(Token("word", start, "20x"))
        elif group == "amount":
            atoms.append(Token("amount", start, word, (), numeral(match), "", end))
        elif group == "symbol" and "/" in word and all(part in symbols for part in word.split("/")):
            atoms.append(Token("ticker", start, tickers=tuple(symbols[part] for part in word.split("/"))))
        elif group not in ("date", "markup", "emphasis"):
            for part in re.split("[-./_]", word) if group == "symbol" else [word]:
                named = (symbols[part],) if part in symbols and "/" in word else ()
                atoms.append(Token("ticker", start, "", named) if named else Token("", start, part.lower(), end=end))
    return atoms


def _longest(node: dict[str, Any], atoms: list[Token], at: int) -> tuple[Any, int]:
    best = None, at + 1
    while at < len(atoms) and not atoms[at].tag and (node := node.get(atoms[at].text, {})):
        at += 1
        best = (node[""], at) if "" in node else best
    return best


def _append(found: list[Token], token: Token) -> None:
    """An amount takes in its unit, and a ticker the name or the list that goes with it."""
    last, tag = found[-1] if found else _NOTHING, token.tag
    if number := token.amount:
        token.unit = "percent" if number.percent else "money" if number.money else ""
        if number.spelled and number.percent:
            token = Token("link", token.start, fraction=number.value)
    elif last.amount and tag in ("units", "lots", "money", "each") and last.unit in ("", "money"):
        last.unit = "units" if tag == "lots" else last.unit if last.unit and tag == "units" else tag
        last.amount = last.amount.times(LOT) if tag == "lots" else last.amount
        return
    elif tag == "and" and last.tag == "," and len(found) > 1 and found[-2].tickers:
        return
    elif tag == "ticker" == last.tag:
        named_wrongly = token.text and not last.text  # a symbol outranks the company's name after it
        last.tickers = last.tickers if len(last.tickers) > 1 or named_wrongly else token.tickers
        return
    elif tag == "ticker" and _ends_in_a_list(found):
        found.pop()
        found[-1].tickers = tuple(dict.fromkeys((*found[-1].tickers[:LONGEST_LIST], *token.tickers)))
        return
    elif (
        tag == ")"
        and len(last.tickers) == 1
        and [each.tag for each in found[-3:-1]] in (["ticker", "("], ["word", "("])
    ):
        found[-3:] = [found[-3] if found[-3].tickers and not found[-3].text else last]  # "Apple (AAPL)"
        return
    found.append(token)


def _ends_in_a_list(found: list[Token]) -> bool:
    """ "IBM and" does; "20 IBM and" and "buying IBM," do not."""
    *_, before, ticker, joint = (_NOTHING, _NOTHING, _NOTHING, *found[-3:])
    taken = before.amount or (before.tag in ("buy", "sell") and joint.tag == ",")
    return joint.tag in ("and", ",", "+", "/") and bool(ticker.tickers) and not taken


def names_for(tickers: frozenset[str], companies: tuple[tuple[str, str], ...] = ()) -> Names:
    """BTC-USDT is also BTC, unless another ticker shares that name; and Apple Inc. is also Apple."""
    names: dict[str, str] = {}
    spellings = [(re.split(r"[-./_]", ticker)[0], ticker) for ticker in tickers]
    for name, ticker in (*spellings, *((_INCORPORATED.sub("", name), ticker) for ticker, name in companies)):
        names[name] = ticker if names.get(name, ticker) == ticker else ""
    known = {name: ticker for name, ticker in names.items() if name and ticker}
    return frozenset((known | {ticker: ticker for ticker in (*tickers, *dict(companies)) if ticker}).items())
