"""The words with which people head a row of totals, averages and the like."""

import re
from collections.abc import Sequence
from functools import lru_cache

from sheetfit.core.names import name_key

_LONGEST = 80

# The first that matches names the statistic. "other" is one that we do not recompute.
_WORDS = {
    "other": (
        r"correl(?:ation)?|covar(?:iance)?|c\.?v|"
        r"coefficient of variation|skew(?:ness)?|kurt(?:osis)?|mode|range|iqr|quartile|"
        r"percentile|slope|intercept|rsq|geomean|% of total"
    ),
    "error": r"(?:standard|std\.?) ?err(?:or)?|s\.?e\.?m?",
    "deviation": (
        r"st(?:andard|d)?\.? ?dev(?:iation)?(?:\.?[sp])?|std|s\.?d|standardabweichung|écart[- ]type"
    ),
    "variance": r"variance|var(?:\.?[sp])?|varianz",
    "mean": (
        r"averages?|avg|ave|means?|mittelwert|durchschnitt|moyenne|promedio|m[eé]dia|gemiddelde?|"
        r"среднее"
    ),
    "median": r"mediana?|médiane",
    "minimum": r"min(?:imum)?|lowest",
    "maximum": r"max(?:imum)?|highest",
    "count": r"count|anzahl|observations",
    "sum": (
        r"(?:sub|grand)?total[es]?|sums?|overall|ytd|σ|∑|totaux|totaal|somme|summ[ae]|soma|suma|"
        r"(?:zwischen|gesamt)summe|(?:ins)?gesamt|(?:gesamt)?ergebnis|razem|celkem|toplam|"
        r"итого?|всего"
    ),
}
# Too common to count inside a longer text, or written without spaces.
_WHOLE = {
    "n": "count",
    "all": "sum",
    "合计": "sum",
    "总计": "sum",
    "小计": "sum",
    "合計": "sum",
    "小計": "sum",
    "総計": "sum",
    "합계": "sum",
    "平均": "mean",
}
_GRAND_TOTALS = {"grand total", "gesamtergebnis", "total général", "total general", "total geral"}
_SUBTOTAL = re.compile(r"(?:sub|sous)[- ]?total|zwischensumme|小[计計]", re.IGNORECASE)
_ANY = re.compile(rf"(?<![^\W\d_])(?:{'|'.join(_WORDS.values())})(?![^\W\d_])")
_EACH = {name: re.compile(words) for name, words in _WORDS.items()}
# Enough to tell that a word may belong to a name, even to one of several words.
_CLUE = re.compile(rf"{_ANY.pattern}|^(?:err|dev|type|variation|(?:{'|'.join(_WHOLE)})(?=[:=]*$))")
_ALL_ZEROS = str.maketrans("123456789", "0" * 9)


def statistics_named(cells: Sequence[object]) -> dict[int, str]:
    """By index, for the cells that name one. Many texts share few words, so words go first."""
    texts = [cell if type(cell) is str and len(cell) <= _LONGEST else "" for cell in cells]
    if (joined := "\0".join(texts)).count("\0") >= len(texts):
        joined = "\0".join(text.replace("\0", "?") for text in texts)
    shapes = joined.translate(_ALL_ZEROS).split("\0")  # "Order 17" says what "Order 42" does
    distinct = set(shapes)
    words = set(" ".join(distinct).replace("0", " ").split())
    if not (clues := set(filter(None, map(_clue, words)))):
        return {}
    has_clue = re.compile("|".join(map(re.escape, clues))).search
    likely = (text for text in distinct if not text.isascii() or has_clue(text.lower()))
    named = {text: name for text in likely if (name := _statistic_named(text))}
    return {i: named[text] for i, text in enumerate(shapes) if text in named}


@lru_cache(maxsize=4096)
def _clue(word: str) -> str | None:
    found = _CLUE.search(name_key(word))
    return found[0] if found else None


@lru_cache(maxsize=1024)
def _statistic_named(text: str) -> str | None:
    """The statistic that a label names: "sum" for "North Total", "mean" for "Avg."."""
    if len(text) > _LONGEST:
        return None
    found = _ANY.findall(key := name_key(text))
    named = (name for name, pattern in _EACH.items() if any(map(pattern.fullmatch, found)))
    return _WHOLE.get(key.rstrip(" :=")) or (next(named) if found else None)


def word_in(label: str) -> str:
    """The word that makes a text a label: "ave" for "12 Oak Ave"."""
    return found[0] if (found := _ANY.search(key := name_key(label))) else key


def is_likelier_a_name(label: str) -> bool:
    """Is it like "Park Ave" or "Social media", whose word for a mean has a commoner sense?"""
    return name_key(label).endswith((" ave", " ave.", " media"))


def is_grand_total(text: str) -> bool:
    """As Excel ends a pivot table or a list with subtotals. Nothing else is called so."""
    return name_key(text).rstrip(" :") in _GRAND_TOTALS


def is_subtotal_label(text: str) -> bool:
    return bool(_SUBTOTAL.search(text))


def is_summary_label(text: str) -> bool:
    """Could this text head a row of totals, averages or the like? Only arithmetic can settle it."""
    return _statistic_named(text) is not None
