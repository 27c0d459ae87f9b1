"""The SEC's Forms 4 and 4/A, from its daily index. It needs GLANEUR_CONTACT.

Copy it to sec.py to switch it on. docs/filings.md gives its assumptions, limits and terms.
"""

from glaneur.datasets.filings.connectors import sec

CONNECTOR = sec("https://www.sec.gov")
