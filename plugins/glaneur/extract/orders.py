"""Hide the words of a page that are addressed to a model."""

import re

from glaneur.capture.words import fold
from glaneur.extract.vocabulary import any_word

ORDER = re.compile(rf"{any_word('order.verbs')}(?: [\w']+){{0,4}} {any_word('order.objects')}.*")


def without_orders(text: str) -> str:
    """Blank each order to the end of its line, and keep every offset."""
    letters = list(text)
    for order in ORDER.finditer(fold(text)):
        letters[order.start() : order.end()] = " " * len(order[0])
    return "".join(letters)
