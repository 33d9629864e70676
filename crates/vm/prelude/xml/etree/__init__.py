"""Holds `xml.etree.ElementTree`."""

__all__ = []
