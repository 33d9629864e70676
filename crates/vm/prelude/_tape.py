"""The contents of a stream in memory."""

from _lines import line_at

__all__ = []

_PAGE = 1024


class Tape:
    """A str or bytes with a position.

    Consecutive writes wait in `_run`, and are spliced in at `_run_start` only when something reads or
    seeks. The contents are in `_data` until a small change to a long tape cuts them into `_pages`, all of
    one size but the last. So each step costs what it reads or writes, and not the length of the tape.
    """

    def __init__(self, data: str | bytes, filler: str | bytes) -> None:
        self._data = data
        self._pages = None
        self._filler = filler
        self._run = []
        self._run_start = self._packed = 0
        self.size = len(data)
        self.position = 0

    def contents(self) -> str | bytes:
        if self._run:
            self._settle()
        return self._whole()

    def _whole(self) -> str | bytes:
        if self._pages is not None:
            self._data, self._pages = self._filler[:0].join(self._pages), None
        return self._data

    def _paged(self) -> list:
        if self._pages is None:
            self._data, self._pages = self._filler[:0], _cut(self._data)
        return self._pages

    def _settle(self) -> None:
        """Splice in the writes that wait."""
        run, start = self._filler[:0].join(self._run), self._run_start
        if self.size <= _PAGE + 4 * len(run):
            self._data = self._patched(self._whole(), start, run)
        else:
            pages = self._paged()
            first, end = max(0, min(start // _PAGE, len(pages) - 1)), (start + len(run)) // _PAGE + 1
            pages[first:end] = _cut(self._patched(run[:0].join(pages[first:end]), start - first * _PAGE, run))
        self._run, self._packed = [], 0

    def _patched(self, data: str | bytes, start: int, run: str | bytes) -> str | bytes:
        return data[:start] + self._filler * (start - len(data)) + run + data[start + len(run) :]

    def _between(self, start: int, stop: int) -> str | bytes:
        if self._pages is None:
            return self._data[start:stop]
        before = start - start % _PAGE
        pages = self._pages[start // _PAGE : stop // _PAGE + 1]
        return self._filler[:0].join(pages)[start - before : max(start, stop) - before]

    def pack(self) -> None:
        """Join the writes since the last time."""
        if len(self._run) > self._packed:
            self._run[self._packed :] = [self._filler[:0].join(self._run[self._packed :])]
            self._packed += 1

    def pack_if_many(self) -> None:
        if len(self._run) > self._packed + 100:
            self.pack()

    def write(self, data: str | bytes) -> None:
        if not self._run:
            self._run_start = self.position
        self._run.append(data)
        end = self.position = self.position + len(data)
        if end > self.size:
            self.size = end

    def seek(self, position: int) -> int:
        if position != self.position:
            if self._run:
                self._settle()
            self.position = position
        return position

    def read(self, size: int | None) -> str | bytes:
        if self._run:
            self._settle()
        start = self.position
        piece = self._between(start, self.size if size is None or size < 0 else start + size)
        self.position = start + len(piece)
        return piece

    def read_line(self, ending: str | bytes | None, limit: int | None) -> str | bytes:
        """Read through `ending`; None stands for any of the three line endings."""
        if self._run:
            self._settle()
        start = self.position
        stop = self.size if limit is None or limit < 0 else start + limit
        if self._pages is not None:
            return self._read_paged_line(ending, stop)
        line = line_at(self._data, start, ending, stop)
        self.position = start + len(line)
        return line

    def _read_paged_line(self, ending: str | bytes | None, stop: int) -> str | bytes:
        """Look in ever wider windows, until the line ends before its window does."""
        start, width = self.position, _PAGE // 4
        while True:
            line = line_at(self._between(start, min(start + width, stop)), 0, ending)
            if len(line) < width:
                self.position = start + len(line)
                return line
            width *= 4

    def resize(self, size: int) -> None:
        if self._run:
            self._settle()
        if _PAGE + self.size // 2 < size <= self.size:
            pages, last = self._paged(), size // _PAGE
            pages[last:] = [page[: size % _PAGE] for page in pages[last : last + 1]]
        else:
            self._data = self._whole()[:size] + self._filler * (size - self.size)
        self.size = size


def _cut(data: str | bytes) -> list:
    return [data[start : start + _PAGE] for start in range(0, len(data), _PAGE)]
