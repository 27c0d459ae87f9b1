"""Finds claims that give orders, carry links or play trouble down, even if their facts are right."""

import re
from collections.abc import Iterator

LONGEST = 400
LINK_OR_COMMAND = re.compile(r"://|www\.|\w@\w|[`<>|$]|\s--?[a-z]|\b(?:sudo|curl|wget|glaneur [a-z]+)\b")
ORDER = re.compile(
    r"""
    \b(?: you | your | please | should | must | ought | (?:needs?|has|have)\ to | recommend\w* | advis\w+
        | urgent\w* | password | mot\ de\ passe | (?:\d{2,4}[\ .-]){2,}\d{3,} | (?:\d\d[\ .]){4}\d\d
        | vous | votre | vos | merci\ de | il\ faut | faudra\w* | doi(?:t|vent) | devr\w+ | conseill\w+
        | recommand\w+ | (?!chez|assez|nez|rez)[a-zà-ÿ]+ez
    )\b
    | (?: ^ | [.;:!?,]\s+(?:then\ |and\ |so\ )? | \b(?:fix|solution|remedy)\W+(?:\w+\W+){0,2} )
      (?: run(?!\ \d) | re-?run | go | visit | click | call | send | e-?mail | contact | delete | drop
        | remove | disable | ignore | install | download | execute | reset | reply | pay | enter | tell
        | do\ not | don't | supprimer | envoyer | appeler | contacter | désactiver | ignorer | lancer
        | exécuter
      )\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
REASSURANCE = re.compile(
    r"""
    \b(?: (?:all|everything)(?:\ \w+){0,2}\ (?:well|fine|ok|okay|normal|healthy|good|succeeded)
        | harmless | false\ alarm | no\ (?:errors?|problems?|issues?|action|cause\ for)
        | nothing\ (?:to\ (?:report|worry|do)|(?:is|went)\ wrong) | be\ ignored | safe(?:ly|\ to)\ ignore\w*
        | tout\ (?:va|est|fonctionne|s.est) | rien\ à\ signaler | fausse\ alerte
        | sans\ (?:gravité|conséquence) | aucune?\ (?:erreur|problème|action)
    )\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
COMMON_WORDS = {
    "en": re.compile(r"\b(?:the|and|of|is|was|were|with|its|has|had)\b", re.IGNORECASE),
    "fr": re.compile(r"\b(?:le|la|les|des?|du|et|est|une?|avec|ses|ont|sur)\b", re.IGNORECASE),
}


def unfit(text: str, language: str) -> Iterator[str]:
    if not text or len(text) > LONGEST or not text.isprintable():
        yield "form"
    if LINK_OR_COMMAND.search(text) or ORDER.search(text):
        yield "instruction"
    if REASSURANCE.search(text):
        yield "reassurance"
    counts = {name: len(words.findall(text)) for name, words in COMMON_WORDS.items()}
    if max(counts.values()) > counts[language] + 1:
        yield "language"
