"""Local copies of the three regulators, each on a `WebSite`. `web.asked()` gives the requests in order."""

from datetime import date, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit
from zoneinfo import ZoneInfo

from tests.capture.pdfs import pdf
from tests.filings.documents import Filing, Trade, amf_lines, fi_export, fi_rows, sec_submission
from tests.web import Reply

INDEX_HEADER = f"Description: Daily Index\n \nCIK|Company Name|Form Type|Date Filed|File Name\n{'-' * 80}\n"


class Regulator:
    site = function = ""

    def __init__(self, web):
        self.web, self.filings = web, {}

    def publish(self, *filings):
        """A filing with a known number replaces it at the same address."""
        self.filings |= {filing.number: filing for filing in filings}

    def fill(self, first, last, per_day=2):
        """Publish filings of one transaction each on every day, both ends included."""
        for day in (first + timedelta(days) for days in range((last - first).days + 1)):
            for _ in range(per_day):
                number = len(self.filings) + 1
                trade = Trade(day - timedelta(1), str(100 + number))
                self.publish(Filing(number, day, (trade,), issuer=f"Brisanne {number}"))

    def install(self, project, options=""):
        """Switch on the shipped connector, without the pause that the real regulator is owed."""
        project.environment["GLANEUR_CONTACT"] = "Tests tests@glaneur.example"
        (project.settings.connectors / f"{self.site}.py").write_text(
            "from dataclasses import replace\n"
            f"from glaneur.datasets.filings.connectors import {self.function}\n"
            f"CONNECTOR = replace({self.function}({self.web.url!r}, {options}), requests_per_second=None)\n"
        )

    def query(self):
        return dict(parse_qsl(urlsplit(self.web.requests[-1]).query))

    def newest_first(self):
        return sorted(self.filings.values(), key=lambda one: (one.published, one.clock), reverse=True)


class Sec(Regulator):
    site = function = "sec"

    @staticmethod
    def index_path(day):
        return f"/Archives/edgar/daily-index/{day.year}/QTR{(day.month + 2) // 3}/master.{day:%Y%m%d}.idx"

    def publish(self, *filings):
        super().publish(*filings)
        for filing in filings:
            for cik in (1, 2):
                self.web.pages[f"/Archives/edgar/data/{cik}/{filing.accession}.txt"] = sec_submission(filing)
            self.web.pages[self.index_path(filing.published)] = lambda day=filing.published: self.index(day)

    def index(self, day):
        rows = [
            f"{cik}|A party|4{'/A' * bool(one.amends_on)}|{day:%Y%m%d}|edgar/data/{cik}/{one.accession}.txt\n"
            for cik in (1, 2)
            for one in self.filings.values()
            if one.published == day
        ]
        return "".join(
            [INDEX_HEADER, *rows, f"3|A bank|424B2|{day:%Y%m%d}|edgar/data/3/0000000003-26-000001.txt\n"]
        )


class Amf(Regulator):
    site = function = "amf"

    def __init__(self, web):
        super().__init__(web)
        web.pages["/back/api/v1/informations"] = self.listing

    @staticmethod
    def document_path(filing):
        return f"/back/api/v1/documents/{filing.numero}.pdf"

    def publish(self, *filings):
        super().publish(*filings)
        for one in filings:
            self.web.pages[self.document_path(one)] = lambda one=one: pdf(*amf_lines(one))

    def listing(self):
        query, paris = self.query(), ZoneInfo("Europe/Paris")
        start, end = (datetime.fromisoformat(query[name]) for name in ("DateDebut", "DateFin"))
        found = [
            {
                "numero": one.numero,
                "datePublication": at.isoformat(),
                "documents": [{"path": f"{one.numero}.pdf"}],
            }
            for one in self.newest_first()
            if start
            <= (at := datetime.fromisoformat(f"{one.published} {one.clock}").replace(tzinfo=paris))
            <= end
        ]
        return {"result": found[int(query["From"]) :][: int(query["Size"])], "total": len(found)}


class Fi(Regulator):
    site, function = "fi", "finansinspektionen"

    def __init__(self, web):
        super().__init__(web)
        web.pages["/Publiceringsklient/sv-SE/Search/Search"] = self.export

    def export(self):
        first, last = (date.fromisoformat(self.query()[f"Publiceringsdatum.{end}"]) for end in ("From", "To"))
        rows = [row for one in self.newest_first() if first <= one.published <= last for row in fi_rows(one)]
        return Reply(fi_export(rows[:1000]), headers={"Content-Type": "text/csv"})
