"""One connector for each regulator. Each takes the address of its site, or of a copy."""

from glaneur.datasets.filings.connectors.edgar import sec
from glaneur.datasets.filings.connectors.france import amf
from glaneur.datasets.filings.connectors.sweden import finansinspektionen

__all__ = ["amf", "finansinspektionen", "sec"]
