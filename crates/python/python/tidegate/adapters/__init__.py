"""Governed code mode for agent frameworks. Each module here needs the package's extra of the same name."""
