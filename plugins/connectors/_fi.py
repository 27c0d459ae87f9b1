"""Sweden's insider register. Whoever reuses it must name Finansinspektionen and the date.

Copy it to fi.py to switch it on. docs/filings.md gives its assumptions, limits and terms.
"""

from glaneur.datasets.filings.connectors import finansinspektionen

CONNECTOR = finansinspektionen("https://marknadssok.fi.se")
