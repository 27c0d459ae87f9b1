"""Two overlapping sites that keep changing, and the model that reads one of them."""

import threading
from datetime import date, timedelta
from http.server import ThreadingHTTPServer

from tests.scripted_model import ScriptedModel, event, page_of, passing, saying
from tests.web import Reply

WORDS = ["orage", "loup", "train", "cuivres", "graines", "lune", "sel", "fleuve", "verger", "cirque"]


class Programme:
    """The hall states its shows in full. The town repeats half of them, and tells of its own in prose."""

    def __init__(self, hall, town, random):
        self.hall, self.town, self.random, self.shows = hall, town, random, []

    def move_on(self):
        """Add four shows, and change the hour of an earlier one."""
        if self.shows:
            self.random.choice(self.shows)["hour"] = self.random.randrange(14, 23)
        for number in range(len(self.shows), len(self.shows) + 4):
            title = " ".join(self.random.sample(WORDS, 3)).capitalize()
            day = f"{date(2090, 1, 1) + timedelta(days=number):%Y-%m-%d}"
            self.shows.append({"number": number, "title": title, "day": day, "hour": 20})
        self._publish(self.hall, [show for show in self.shows if show["number"] % 4 != 3])
        self._publish(self.town, [show for show in self.shows if show["number"] % 2])

    def _publish(self, site, shows):
        cards = ""
        for show in shows:
            number, when = show["number"], f"Le {show['day']} à {show['hour']}h30"
            place = "On se retrouve Chez Margot." if number % 4 == 3 else "Lieu : La Halle, 19100 Brive"
            cards += f'<li><a href="/{number}">{show["title"]}</a> {when}</li>'
            site.pages[f"/{number}"] = (
                f'<html lang="fr"><meta property="og:image" content="/{number}.png"><main>'
                f"<h1>{show['title']}</h1><p>{when}.</p><p>{place}</p>"
                f"<p>Tarif : {number % 9 + 5} €</p></main>"
            )
            picture = b"\x89PNG\r\n\x1a\n" + number.to_bytes(64)
            site.pages[f"/{number}.png"] = Reply(picture, headers={"Content-Type": "image/png"})
        site.pages["/"] = f"<html><body><ul>{cards}</ul></body></html>"


class RestartableModel(ScriptedModel):
    """What it alone finds, the venue in the prose, is missing from the export if an answer is lost."""

    def __init__(self):
        def answer(request):
            venue = "Chez Margot" if "Chez Margot" in page_of(request) else None
            return saying(event(venue=venue))(request)

        super().__init__(passing(answer))

    def restart(self):
        self._server = ThreadingHTTPServer(self._server.server_address, self._server.RequestHandlerClass)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
