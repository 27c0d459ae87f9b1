"""Managers' transactions at France's AMF, whose terms exclude commercial use.

Copy it to amf.py to switch it on. docs/filings.md gives its assumptions, limits and terms.
"""

from glaneur.datasets.filings.connectors import amf

CONNECTOR = amf("https://bdif.amf-france.org")
