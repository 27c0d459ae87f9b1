"""The shows that the sample sites list, in the invented town of Brisanne."""

from dataclasses import dataclass, replace
from datetime import time


@dataclass(frozen=True)
class Show:
    slug: str
    title: str
    days_ahead: int
    time: time
    venue: str
    price: int
    text: str
    english: str = ""


THEATRE = "Théâtre des Glaneuses"
BARN = "La Grange aux Sons"

NIGHT_TRAIN = Show(
    "train-de-nuit", "Le Dernier Train de nuit", 9, time(20, 30), THEATRE, 14,
    "Deux voyageuses se disputent une couchette, puis se racontent leur vie jusqu'au terminus.",
)  # fmt: skip
WOLF = Show(
    "loup-myope", "Le Loup myope", 13, time(15, 0), THEATRE, 6,
    "Un loup a perdu ses lunettes et prend tout le village pour sa famille. Marionnettes et accordéon.",
)  # fmt: skip
INVENTORY = Show(
    "inventaire", "Inventaire avant fermeture", 24, time(20, 0), THEATRE, 12,
    "Une quincaillière compte ses derniers clous, et chaque tiroir réveille un client disparu.",
)  # fmt: skip
BRASS = Show(
    "cuivres-vagabonds", "Cuivres vagabonds", 16, time(21, 0), BARN, 10,
    "Une fanfare de neuf musiciens fait danser la grange, des Balkans à la Louisiane.",
    "A nine-piece brass band takes the barn from the Balkans to Louisiana.",
)  # fmt: skip
CELLO = Show(
    "cello-by-candlelight", "Cello by Candlelight", 30, time(19, 30), BARN, 18, "",
    "Three suites for solo cello, played among two hundred candles.",
)  # fmt: skip
SEEDS = Show(
    "troc-de-graines", "Troc de graines et de boutures", 20, time(10, 0), "Halle du marché", 0,
    "Apportez vos semences, repartez avec celles des voisins. Les jardiniers de la ville vous conseillent.",
)  # fmt: skip
CUTTINGS = Show(
    "atelier-boutures", "Boutures et lectures", 20, time(10, 0), "Halle du marché", 0,
    "Chacun repart avec son géranium, et un livre pour apprendre à s'en occuper.",
)  # fmt: skip
TALES = Show(
    "contes-en-pyjama", "Contes en pyjama", 6, time(18, 30), "Médiathèque de Brisanne", 0,
    "Une heure d'histoires avant d'aller au lit. Doudous bienvenus.",
)  # fmt: skip
DEAD_LINK = replace(TALES, slug="club-de-lecture", title="Club de lecture")

BROKEN = "library"
"""The site that is redesigned after its first run. It also has a dead link, and one show's time is wrong."""
PROGRAMMES = {
    "theatre": (NIGHT_TRAIN, WOLF, INVENTORY),
    "mairie": (NIGHT_TRAIN, WOLF, BRASS, SEEDS),
    "barn": (BRASS, CELLO),
    BROKEN: (TALES, replace(WOLF, time=time(15, 30)), CUTTINGS, DEAD_LINK),
}
