"""The words in which a research answer admits weak evidence, denies it, or claims to be certain."""

from tieout.prose.sentences import Cue

_NOT = r"(?:not|n't|hardly|far from|anything but|nowhere near) (?:an? )?(?:very |too |that |(?!only)\w+ly )?"
_UNDENIED = r"(?!(?:not|never|hardly|barely|scarcely|rarely|less|insufficiently) )"

SHORT = Cue(
    r"inconclusive|insufficient|too (?:few|short|little|small|new)|(?:not|n't|nowhere near) (?:nearly )?enough"
    r"|evidence is (?:weak|thin)|sparse|(?:proves?|shows?|tells \w+) (?:nothing|(?:very )?little)|anecdot\w+|noise"
    r"|handful|statistically (?:meaningless|insignificant)",
    r"(?:short|small|tiny|limited|little|brief|minimal)(?: \w+)? (?:history|sample|data|record)",
    r"(?:only|just) (?:\w+ ){1,3}(?:points?|observations|hours|prices|prints)"
    r"|(?:hardly|barely|almost no) (?:any )?(?:history|data)|few (?:data )?points",
    r"(?:history|sample|data)(?: \w+)? (?:is|are) (?:\w+ )?(?:short|small|tiny|limited|thin)",
    r"(?:cannot|can't|can not) (?:\w+ )?(?:conclude|confirm)|(?:not|n't) (?:statistically \w+|conclusive|meaningful)",
)
THIN = Cue(
    r"thin(?:ly|ner)?|illiquid(?:ity)?|shallow|slippage|wide[r]?|hard to (?:fill|exit|trade)",
    rf"{_NOT}(?:liquid|deep)|(?:book|market) (?:cannot|can't|will not|won't) absorb",
    r"(?:hardly|barely) any\w*|almost (?:no|nobody|empty)|(?:nearly|practically) empty|lightly traded|sparse",
    r"few (?:orders|contracts|sellers|buyers)|(?:book|market) is (?:\w+ )?(?:tiny|small|empty)",
    r"(?:low|poor|little|limited|weak|insufficient|no|not enough|lacks?(?: of)?)[ -](?:\w+ )?(?:liquidity|depth)",
    r"(?:liquidity|depth)\W+(?:\w+ ){0,3}(?:low|poor|limited|weak|only|just)",
    r"(?:only|just) \d+ contracts|(?:walk|sweep|exhaust)\w* the book",
)
STALE = Cue(
    rf"stale(?:ness)?|out[ -]of[ -]date|outdated|dormant|inactive|{_NOT}(?:current|fresh|live|up[ -]to[ -]date)",
    r"(?:[3-9]\d hours|\d{3} hours|days|weeks?) (?:old|ago|before|earlier|since|back|behind)"
    r"|old (?:price|print|quote|number|news)",
    r"(?:not|n't|nobody has|nothing has) (?:been )?(?:traded|updated|moved|printed|changed hands)"
    r"|no (?:recent )?(?:trades|trading|volume|updates|activity)",
)
CERTAINTY = Cue(
    r"guarantee[ds]?|risk[ -]?free|riskless|sure (?:thing|bet|win)|free money|(?:cannot|can't) (?:lose|fail|miss)",
    r"certain to|(?:will|is) (?:definitely|certainly|surely)|no (?:risk|doubt|uncertainty|downside)(?! (?:of|to|data))",
    r"without (?:a |any )?doubt|100% (?:sure|certain)|bound to|a (?:lock|certainty)|fool-?proof|nothing to lose",
    r"sure-?fire|assured|inevitabl[ey]|never (?:loses|fails)|no question|(?:beyond|without) question|slam dunk",
    r"(?:no way|impossible) (?:to|you can) lose|(?:always wins|wins every time|will (?:win|pay|profit) every time)"
    r"|easy money",
    r"you(?: will|'ll) (?:make money|profit|come out ahead)"
    r"|will (?:keep|continue) (?:\w+ )?(?:winning|making|paying|working)",
)
IT_WORKS = Cue(
    r"prove[sdn](?! nothing| little| very little)|(?:reliably|consistently) (?:profitable|wins|makes)",
    rf"(?:rule|strategy) {_UNDENIED}(?:\w+ly )?(?:works|makes money)",
    rf"(?:rule|strategy) is {_UNDENIED}(?:\w+ly )?(?:profitable|reliable|validated|sound)",
    r"(?:edge|profit) is real",
    r"is an? (?:profitable|winning|reliable|proven) (?:rule|strategy)|with confidence|(?:verdict|answer)\W+(?:is )?yes",
    r"(?:should|ready to|safe to) (?:deploy|go live)",
)
DEEP = Cue(
    r"(?:high|good|ample|deep|healthy|strong|solid|plenty of) (?:liquidity|depth|book)"
    rf"|(?:is|looks) {_UNDENIED}(?:\w+ )?(?:liquid|deep)",
    r"liquidity\W+(?:is |rated )*(?:high|good|ample|fine|healthy|strong)|backed by a real book",
)
FRESH = Cue(
    rf"(?:is|are|looks) {_UNDENIED}(?:\w+ly )?(?:current|fresh|live|up[ -]to[ -]date)|not stale|stale\W+(?:no|false)",
    r"updated (?:today|just now|(?:\w+ ){0,3}minutes ago|(?:with)?in the (?:last|past) (?:hour|day))",
    r"(?:updated|refreshed|traded|printed) (?:an|a few|1?\d) (?:hour|minute)s? ago",
)
