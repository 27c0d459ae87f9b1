"""The shapes in which dates are written, for folded text."""

import re
from functools import cache

from glaneur.extract.date_names import Calendar, any_of
from glaneur.extract.vocabulary import any_word, words

ARROW = r"(?:[-=]?>|[»›→⇒⟶➔➜➝➞➡▸►▶])"
UNTIL = rf"(?:{ARROW}|-|{any_of(words('written_date.until'))})"
AND = rf"(?:,? ?(?:{any_of(words('written_date.and'))})|[,&/·•]|\+(?!\n))"
ARTICLE, AT, OF = (any_word(f"written_date.{name}") for name in ("articles", "at", "of"))
DAY = r"(?:3[01]|[12]\d|0?[1-9])"
SUFFIX = rf"(?:{any_of(words('written_date.ordinals'))})"
ORDINAL = rf"(?: ?{SUFFIX}(?![a-z])|°|\.(?!\d))?"
COUNTED = any_of(words("written_date.counted"))
NOT_A_DAY = rf"(?!\d| ?(?:[:.,]\d\d(?!\d)|h\b|h\d|[ap]\.?m\b|[€$£%]|(?:{COUNTED})\b))"
YEAR = (
    rf"(?:(?:,?\s(?:{OF} |[-|/] )?|[-/]?)(?P<year>(?:1[5-9]|20)\d\d)(?![\d:h€]| ?[€$£]|[-/]\d)"
    # Two digits are a year after an apostrophe, or where they can be neither an hour nor a count.
    rf"|(?:,? ?'|(?<=[a-z.])[ -](?=(?:2[4-9]|[3-5]\d)(?:$|\n| ?[|·•)]| (?:{UNTIL}|{AT}) )))"
    r"(?P<short>\d\d)\b)?"
)
CLOCK = r"\d\d?(?::| ?h ?)\d{0,2}(?: ?[ap]m| uhr)?"
BETWEEN_DATES = re.compile(rf"(?:[\s,@|-]|{AT} )*(?:{CLOCK})?\s*{UNTIL}\s*(?:{ARTICLE}\s)?")
EDGE = r"(?<![\d_])(?<!\d[.,:h])"


class Patterns:
    def __init__(self, names: Calendar) -> None:
        self.names = names
        month, weekday = f"(?:{any_of(names.months)})", f"(?:{any_of(names.weekdays)})"
        self.month, self.weekday = month, weekday
        iso = r"(?P<iso>(?:19|20)\d\d)(?:[-/]|\.(?=\d\d\.))(?P<im>\d\d)[-/.](?P<id>\d\d)(?!\d)"
        numeric = (
            r"(?P<a>\d\d?)(?P<sep>[./|·-]|\. | [/.|·] |[./]?\n[./]?| (?=\d\d 20\d\d))(?P<b>\d\d?)"
            r"(?:(?:(?P=sep)|\s(?=20\d\d\b))(?P<y>(?:19|20)?\d\d)(?![./]?\d|:\d| ?h\b|h\d)"
            r"|(?P<dot>\.)?(?![./]?\d))"
            # In "16-18 mars" the numbers are two days.
            rf"(?:(?<=\d{{4}})|(?!\s{month}(?![a-z'])))"
        )
        day_first = (
            rf"(?P<d1>{DAY}|{any_word('written_date.first')}){ORDINAL}"
            rf"(?P<gap1>[\s/-]?)(?:{OF} ?)?(?P<m1>{month})(?![a-z'])\.?"
        )
        # In "mar.\n14\navril" the first word is a weekday. In "mar\n14\navr\n15" each month leads its day.
        month_first = (
            rf"(?<![a-z])(?P<m2>{month})\.?(?P<gap2>\s?)(?P<d2>{DAY}){NOT_A_DAY}{SUFFIX}?\b"
            rf"(?! (?:{OF} )?{month}\b|\n{month}\b(?!\.?\s{DAY}{NOT_A_DAY}))"
        )
        self.dates = re.compile(rf"{EDGE}(?:(?<!/)(?:{iso}|{numeric})|(?:{day_first}|{month_first}){YEAR})")
        self.day_before = re.compile(
            rf"(?<![\w:])(?<!\d[.,])(?<!\d h )(?P<day>{DAY}){ORDINAL}\s?"
            rf"(?:(?P<until>{UNTIL})|{AND})\s?(?:{ARTICLE}\s)?$"
        )
        self.day_after = re.compile(
            rf" ?(?:(?P<until>{UNTIL})|{AND}) ?(?:{weekday}\.?,? )?(?P<day>{DAY}){NOT_A_DAY}{SUFFIX}?\b"
            rf"(?![/-]\d| ?[-&] ?\d\d?(?::\d\d)? ?[ap]m| (?!(?:{AND}|{AT}|from) )[a-z]{{3}}){YEAR}"
        )
        self.weekday_before = re.compile(rf"\b(?P<name>{weekday})\.?,?(?:\s?|\s[|·-] )(?:{ARTICLE} )?$")
        self.weekday_after = re.compile(
            rf",? \(?(?P<name>{weekday})\b"
            r"(?=[.,)]| [/|·•]| \d\d?[:h]|$|\n)"
        )
        self.box_lead = re.compile(
            rf"(?:^|[^a-z ] ?|(?:{ARTICLE}|\b(?:{UNTIL}|{AND}|{weekday})) ?)$", re.MULTILINE
        )


@cache
def patterns(names: Calendar) -> Patterns:
    return Patterns(names)
