"""Of the xml package there is only `xml.etree.ElementTree`."""

__all__ = []
