"""Comma-separated values. Splitting and joining a row are native."""

import _csv
from _containers import next_of_items, steps

__all__ = [
    "QUOTE_ALL",
    "QUOTE_MINIMAL",
    "QUOTE_NONE",
    "QUOTE_NONNUMERIC",
    "QUOTE_NOTNULL",
    "QUOTE_STRINGS",
    "Dialect",
    "DictReader",
    "DictWriter",
    "Error",
    "Sniffer",
    "excel",
    "excel_tab",
    "field_size_limit",
    "get_dialect",
    "list_dialects",
    "reader",
    "register_dialect",
    "unix_dialect",
    "unregister_dialect",
    "writer",
]

QUOTE_MINIMAL, QUOTE_ALL, QUOTE_NONNUMERIC, QUOTE_NONE, QUOTE_STRINGS, QUOTE_NOTNULL = range(6)


class Error(Exception):
    """A row can't be read or written in its dialect."""


class Dialect:
    """How rows are punctuated. A subclass must say all of it; `excel` has the usual settings."""

    delimiter = quotechar = escapechar = doublequote = skipinitialspace = lineterminator = quoting = None

    def __init__(self) -> None:
        try:
            _resolve(self, {})
        except TypeError as error:
            raise Error(str(error)) from None


class excel(Dialect):
    delimiter = ","
    quotechar = '"'
    escapechar = None
    doublequote = True
    skipinitialspace = False
    quoting = QUOTE_MINIMAL
    strict = False
    lineterminator = "\r\n"


class excel_tab(excel):
    delimiter = "\t"


class unix_dialect(excel):
    lineterminator = "\n"
    quoting = QUOTE_ALL


# The order in which the natives take a dialect's settings.
_SETTINGS = ("delimiter", "quotechar", "escapechar", "doublequote", "skipinitialspace", "quoting", "strict")
_SETTINGS += ("lineterminator",)
_dialects = {"excel": excel, "excel-tab": excel_tab, "unix": unix_dialect}
# In a list, so that the readers see a change.
_field_limit = [131072]


def _resolve(dialect: object, overrides: dict) -> Dialect:
    base = get_dialect(dialect) if isinstance(dialect, str) else dialect
    for name in overrides:
        if name not in _SETTINGS:
            raise TypeError(f"{name!r} is an invalid keyword argument for this function")
    resolved = object.__new__(Dialect)
    for name in _SETTINGS:
        setattr(resolved, name, overrides.get(name, getattr(base, name, getattr(excel, name))))
    for name in _SETTINGS[:3]:
        mark = getattr(resolved, name)
        if (mark is not None or name == "delimiter") and not (isinstance(mark, str) and len(mark) == 1):
            raise TypeError(f'"{name}" must be a 1-character string')
    if not isinstance(resolved.lineterminator, str):
        raise TypeError('"lineterminator" must be a string')
    if not isinstance(resolved.quoting, int) or resolved.quoting not in range(6):
        raise TypeError('bad "quoting" value')
    _check_marks(resolved)
    if resolved.quotechar is None:
        if overrides.get("quoting", QUOTE_NONE) != QUOTE_NONE:
            raise TypeError("quotechar must be set if quoting enabled")
        resolved.quoting = QUOTE_NONE
    return resolved


def _check_marks(dialect: Dialect) -> None:
    """Refuses a mark that could not be told from a line's end, or from another mark."""
    seen = {}
    for name in _SETTINGS[:3]:
        mark = getattr(dialect, name)
        if mark is None:
            continue
        if mark in "\r\n" or (mark == " " and name != "delimiter" and dialect.skipinitialspace):
            raise ValueError(f"bad {name} value")
        if mark in dialect.lineterminator:
            raise ValueError(f"bad {name} or lineterminator value")
        if seen.setdefault(mark, name) != name:
            raise ValueError(f"bad {seen[mark]} or {name} value")


def register_dialect(name: str, dialect: object = excel, **settings: object) -> None:
    if not isinstance(name, str):
        raise TypeError("dialect name must be a string")
    _dialects[name] = _resolve(dialect, settings)


def unregister_dialect(name: str) -> None:
    get_dialect(name)
    del _dialects[name]


def get_dialect(name: str) -> Dialect:
    if name not in _dialects:
        raise Error("unknown dialect")
    return _dialects[name]


def list_dialects() -> list:
    return list(_dialects)


def field_size_limit(new_limit: int | None = None) -> int:
    previous = _field_limit[0]
    if new_limit is not None:
        if not isinstance(new_limit, int):
            raise TypeError("limit must be an integer")
        _field_limit[0] = new_limit
    return previous


class reader:
    """Iterates over the rows in an iterable of lines."""

    def __init__(self, lines: object, /, dialect: object = excel, **settings: object) -> None:
        self._lines = steps(lines)
        self.dialect = _resolve(dialect, settings)
        self._settings = tuple([getattr(self.dialect, name) for name in _SETTINGS])
        self.line_num = 0
        self._items = _csv.rows(self, self._lines, self._settings, _field_limit, self._finish)
        if self.dialect.quoting in (QUOTE_NONNUMERIC, QUOTE_STRINGS, QUOTE_NOTNULL):
            self._items = map(self._typed, self._items)

    def __iter__(self) -> "reader":
        return self

    __next__ = next_of_items

    def _typed(self, row: list) -> list:
        return [self._unquoted(field.decode()) if isinstance(field, bytes) else field for field in row]

    def _unquoted(self, text: str) -> float | str | None:
        return (text if self.dialect.quoting == QUOTE_NOTNULL else float(text)) if text else None

    def _finish(self, begun: tuple) -> list:
        """Reads the further lines of a row whose last field is still open."""
        (row, in_quotes), limit = begun, _field_limit[0]
        self.line_num += 1
        for line in self._lines:
            self.line_num += 1
            more = _csv.split(line, self._settings, limit, in_quotes)
            fields, in_quotes = more if isinstance(more, tuple) else (more, None)
            row[-1] += fields[0]
            if len(row[-1]) > limit:
                raise Error(f"field larger than field limit ({limit})")
            row += fields[1:]
            if in_quotes is None:
                return row
        if self.dialect.strict:
            raise Error("unexpected end of data")
        return row


class writer:
    """Writes rows to anything that has a `write` method."""

    def __init__(self, file: object, /, dialect: object = excel, **settings: object) -> None:
        if not hasattr(file, "write"):
            raise TypeError('argument 1 must have a "write" method')
        self._file = file
        self.dialect = _resolve(dialect, settings)
        self._settings = tuple([getattr(self.dialect, name) for name in _SETTINGS])

    def writerow(self, row: object) -> object:
        if not isinstance(row, (list, tuple)):
            try:
                row = iter(row)
            except TypeError:
                raise Error(f"iterable expected, not {type(row).__name__}") from None
            row = list(row)
        return self._file.write(_csv.join(row, self._settings))

    def writerows(self, rows: object) -> None:
        for row in rows:
            self.writerow(row)


class DictReader:
    """Iterates over rows as dicts, keyed by the first row unless `fieldnames` is given."""

    def __class_getitem__(cls, parameter: object) -> type:
        return cls

    def __init__(
        self,
        f: object,
        fieldnames: object = None,
        restkey: object = None,
        restval: object = None,
        dialect: object = "excel",
        **settings: object,
    ) -> None:
        self.reader = reader(f, dialect, **settings)
        self._names = fieldnames if fieldnames is None or hasattr(fieldnames, "__len__") else list(fieldnames)
        self.restkey, self.restval, self.dialect = restkey, restval, dialect
        self._items = _csv.records(self, self.reader, type(self) is DictReader, self._next_record)

    @property
    def fieldnames(self) -> list | None:
        if self._names is None:
            self._names = next(self.reader, None)
        return self._names

    @fieldnames.setter
    def fieldnames(self, names: list) -> None:
        self._names = names

    @property
    def line_num(self) -> int:
        return self.reader.line_num

    def __iter__(self) -> "DictReader":
        return self

    __next__ = next_of_items

    def _next_record(self, row: list | None = None) -> dict:
        names = self.fieldnames
        while not row:
            row = next(self.reader)
        record = dict(zip(names, row))
        if len(row) > len(names):
            record[self.restkey] = row[len(names) :]
        elif len(row) < len(names):
            record.update(dict.fromkeys(names[len(row) :], self.restval))
        return record


class DictWriter:
    """Writes dicts as rows, in the order of `fieldnames`."""

    def __class_getitem__(cls, parameter: object) -> type:
        return cls

    def __init__(
        self,
        f: object,
        fieldnames: object,
        restval: object = "",
        extrasaction: str = "raise",
        dialect: object = "excel",
        **settings: object,
    ) -> None:
        if extrasaction.lower() not in ("raise", "ignore"):
            raise ValueError(f"extrasaction ({extrasaction}) must be 'raise' or 'ignore'")
        self.writer = writer(f, dialect, **settings)
        self.fieldnames = fieldnames if hasattr(fieldnames, "__len__") else list(fieldnames)
        self.restval, self.extrasaction = restval, extrasaction.lower()

    def writeheader(self) -> object:
        return self.writerow(dict(zip(self.fieldnames, self.fieldnames)))

    def writerow(self, rowdict: dict) -> object:
        names, absent = self.fieldnames, self.restval
        if (row := _csv.values(rowdict, names)) is not None:
            return self.writer.writerow(row)
        if self.extrasaction == "raise" and (unknown := rowdict.keys() - names):
            raise ValueError("dict contains fields not in fieldnames: " + ", ".join(map(repr, unknown)))
        return self.writer.writerow([rowdict.get(name, absent) for name in names])

    def writerows(self, rowdicts: object) -> None:
        for rowdict in rowdicts:
            self.writerow(rowdict)


class Sniffer:
    """Guesses the format of a sample."""

    def __init__(self) -> None:
        self.preferred = [",", "\t", ";", " ", ":"]

    def sniff(self, sample: str, delimiters: object = None) -> type:
        from _csv_guess import guess_dialect

        settings = guess_dialect(sample, delimiters, self.preferred)
        if settings is None:
            raise Error("Could not determine delimiter")
        return type("dialect", (excel,), {"__module__": "csv", **settings})

    def has_header(self, sample: str) -> bool:
        from _csv_guess import looks_like_header

        rows = list(reader(sample.splitlines(True), self.sniff(sample)))
        return looks_like_header(rows[0], rows[1:22])
