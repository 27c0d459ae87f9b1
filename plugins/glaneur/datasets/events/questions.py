"""What a model is asked about a page, and the exam that it sits first."""

from glaneur.capture.content import Capture
from glaneur.extract.exam import Exam, ExamPage
from glaneur.extract.quotes import Questionnaire

QUESTIONS = Questionnaire(
    "one event that people can attend, on one or more days, upcoming or past (not a list, news or a place)",
    {
        "title": "its name",
        "date": "its first day, or range of days",
        "time": "when it starts (doors only if nothing else)",
        "venue": "name of the place",
        "city": "its town",
        "price": "entry prices, or the words that say it is free",
    },
)


def _page(*lines: str) -> Capture:
    return Capture(url="https://exam.invalid/", text="\n".join(lines))


EXAM = Exam(
    QUESTIONS,
    (
        ExamPage(
            _page(
                "Les Amis du Val",
                "Publié le 2 février 2026",
                "Brumes et cuivres",
                "Après son succès à Nantes, la fanfare joue samedi 14 mars à la Grange Rouge, à Vouvray.",
                "Ouverture des portes à 19h45, concert à 20h30. Entrée 9 €, soupe 3 €.",
                "À voir aussi : Bal d'avril, le 4 avril à 18h, gratuit",
            ),
            {
                "title": ("Brumes et cuivres", "Brumes et cuivres"),
                "date": ("14 mars", "joue samedi 14 mars"),
                "time": ("20h30", "concert à 20h30"),
                "venue": ("Grange Rouge", "à la Grange Rouge"),
                "city": ("Vouvray", "à Vouvray"),
                "price": ("9 €", "Entrée 9 €"),
            },
        ),
        ExamPage(
            _page(
                "Harbour Society news",
                "Our office will be closed on Monday 6 April from 2 pm for repairs. Membership is still £12.",
            ),
            None,
        ),
        ExamPage(
            _page(
                "Knots for Beginners",
                "Sign up by May 2. The class meets on May 9 in the Old Sail Loft. Parking is free.",
                "Questions? Phone us on weekdays, 9 am to 5 pm.",
            ),
            {
                "title": ("Knots for Beginners", "Knots for Beginners"),
                "date": ("May 9", "The class meets on May 9"),
                "time": None,
                "venue": ("Old Sail Loft", "in the Old Sail Loft"),
                "city": None,
                "price": None,
            },
        ),
    ),
)
