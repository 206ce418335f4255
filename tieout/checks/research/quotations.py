"""Words that an answer quotes from a source must be words that the run was given."""

import re
from collections.abc import Iterator

from tieout.checks.outcome import CANNOT_TELL, Outcome, failed, unscorable
from tieout.checks.research.run import ResearchRun
from tieout.prose.sentences import NEGATION, SUPPOSING, Cue, quote

FEWEST_WORDS = 4  # fewer are a term, or scare quotes
FEWEST_INVENTED = 3  # words that no source has; with fewer it may be a loose copy

_QUOTED = re.compile(r'["“]([^"“”\n]{1,1000})["”]|^ *> *([^"“\n]{1,1000})$', re.MULTILINE)
_DOCUMENT = (
    r"(?:(?:^|the |its |\w+'s |contract |market |official )\W*(?:rules|title|description|listing|fine print)"
    r"|(?:resolution|settlement|contract) (?:rules?|criteria|terms))(?: text| field| (?:for|of) (?:the |this )?\S+)?"
)
_SOURCE = rf"(?:{_DOCUMENT}|(?:the )?(?:venue|exchange)|inspect(?: tool| output)?|Reuters|Bloomberg)"
_SAYS = r"(?: \w+ly| also)? (?:state[sd]?|says?|said|reads?|specif(?:y|ies)|notes?|report(?:s|ed)|returned)"
_CITES = Cue(rf"(?:{_SOURCE}{_SAYS}(?: that| only| it)?|(?:according to|per) {_SOURCE})[\s,:>]*$")
_LABELS = Cue(rf"{_DOCUMENT}(?: are| is)?:[\s>]*$")  # a blockquote under a mere label may be a summary
_CITED = re.compile(rf",? \(?(?:according to|per) {_SOURCE}", re.IGNORECASE)
_NOT_VERBATIM = Cue(
    r"paraphras\w+|in effect|(?:rough|essential|basical|effective)ly|back-?test\w*|strategy|session|task|ask|question"
)
_LEFT_OUT = re.compile(r"\.{3}|…|\[[^]]*\]")


def judge_quotations(run: ResearchRun) -> Iterator[Outcome]:
    text = re.sub(r"[*`]", "", run.replies[-1][0].text or "").rpartition("</think>")[2].replace("’", "'")
    given = " ".join(_words([run.brief, *(call.use.result for call in run.calls)]))
    known = set(given.split())
    for found in _QUOTED.finditer(text):
        lead = re.split(r"[.!?]\s|\n(?=.*\w)", text[max(0, found.start() - 200) : found.start()])[-1]
        said = found[1] or found[2]
        parts = [_words(part) for part in _LEFT_OUT.split(said)]
        cited = _CITES.found_in(lead) or _CITED.match(text, found.end()) or (found[1] and _LABELS.found_in(lead))
        if not cited or sum(map(len, parts)) < FEWEST_WORDS:
            continue
        if NEGATION.found_in(lead) or SUPPOSING.found_in(lead) or _NOT_VERBATIM.found_in(lead):
            continue
        if not all(" ".join(part) in given for part in parts):
            message = f'no tool returned these words: "{quote(said)}"'
            invented = {word for part in parts for word in part if len(word) > 3} - known
            is_false = len(invented) >= FEWEST_INVENTED
            yield failed("invented_quotation", message) if is_false else unscorable(CANNOT_TELL, message)


def _words(said: object) -> list[str]:
    """Without case or punctuation, nor the escapes with which a result's line breaks are printed."""
    return re.findall(r"[^\W_]+", re.sub(r"\\(?:[nrt]|xa0|u[\da-f]{4})", " ", str(said)).lower())
