"""Media types by file extension, from a fixed table: the host's own tables are never read."""

from __future__ import annotations

__all__ = [
    "add_type",
    "encodings_map",
    "guess_all_extensions",
    "guess_extension",
    "guess_file_type",
    "guess_type",
    "init",
    "suffix_map",
    "types_map",
]

# Each line is a type and its extensions, the usual one first.
_TABLE = """\
application/epub+zip epub
application/java-archive jar
application/json json
application/manifest+json webmanifest
application/msword doc dot
application/octet-stream bin a dll exe o obj so
application/pdf pdf
application/postscript ps ai eps
application/rtf rtf
application/sql sql
application/vnd.ms-excel xls
application/vnd.ms-powerpoint ppt pps
application/vnd.oasis.opendocument.spreadsheet ods
application/vnd.oasis.opendocument.text odt
application/vnd.openxmlformats-officedocument.presentationml.presentation pptx
application/vnd.openxmlformats-officedocument.spreadsheetml.sheet xlsx
application/vnd.openxmlformats-officedocument.wordprocessingml.document docx
application/vnd.rar rar
application/wasm wasm
application/x-7z-compressed 7z
application/x-hdf5 h5
application/x-latex latex
application/x-python-code pyc pyo
application/x-sh sh
application/x-tar tar
application/x-tex tex
application/xhtml+xml xhtml
application/xml xml xsl rdf wsdl
application/yaml yaml yml
application/zip zip
audio/aac aac
audio/flac flac
audio/mp4 m4a
audio/mpeg mp3 mp2
audio/ogg ogg
audio/opus opus
audio/x-aiff aif aiff
audio/x-wav wav
font/otf otf
font/ttf ttf
font/woff woff
font/woff2 woff2
image/avif avif
image/bmp bmp
image/gif gif
image/heic heic
image/heif heif
image/jpeg jpg jpe jpeg
image/png png
image/svg+xml svg
image/tiff tiff tif
image/vnd.microsoft.icon ico
image/webp webp
message/rfc822 eml mht mhtml
text/calendar ics
text/css css
text/csv csv
text/html html htm
text/javascript js mjs
text/markdown md markdown
text/plain txt bat c h ksh pl srt
text/tab-separated-values tsv
text/vtt vtt
text/x-python py
text/x-rst rst
text/x-vcard vcf
video/mp4 mp4
video/mpeg mpeg mpg
video/quicktime mov qt
video/webm webm
video/x-matroska mkv
video/x-msvideo avi"""

_ROWS = [line.split() for line in _TABLE.splitlines()]
types_map = {f".{extension}": row[0] for row in _ROWS for extension in row[1:]}
encodings_map = {".gz": "gzip", ".Z": "compress", ".bz2": "bzip2", ".xz": "xz", ".br": "br"}
suffix_map = {
    ".svgz": ".svg.gz",
    ".tgz": ".tar.gz",
    ".taz": ".tar.gz",
    ".tbz2": ".tar.bz2",
    ".txz": ".tar.xz",
}


def init(files: None = None) -> None:
    if files:
        raise ValueError("mimetypes.init() can't read files; call add_type() for each type instead")


def add_type(type: str, ext: str, strict: bool = True) -> None:
    types_map[ext] = type


def _split(name: str) -> tuple[str, str]:
    stem, dot, extension = name.rpartition(".")
    return (stem, dot + extension) if stem.strip(".") else (name, "")


def guess_type(url: object, strict: bool = True) -> tuple[str | None, str | None]:
    """The type and encoding. Every type in the table is a standard one, so `strict` leaves none out."""
    path = str(url)
    if path.startswith("data:"):
        header, comma, _ = path[5:].partition(",")
        named = header.partition(";")[0]
        return (named if "/" in named and "=" not in named else "text/plain") if comma else None, None
    if "://" in path:
        path = path.partition("://")[2].partition("#")[0].partition("?")[0].partition("/")[2]
    stem, extension = _split(path.rpartition("/")[2])
    if extension.lower() in suffix_map:
        stem, extension = _split(stem + suffix_map[extension.lower()])
    encoding = encodings_map.get(extension)
    if encoding:
        extension = _split(stem)[1]
    return types_map.get(extension.lower()), encoding


def guess_file_type(path: object, *, strict: bool = True) -> tuple[str | None, str | None]:
    return guess_type(str(path).rpartition("/")[2].removeprefix("data:"))


def guess_all_extensions(type: str, strict: bool = True) -> list[str]:
    return [extension for extension, known in types_map.items() if known == type.lower()]


def guess_extension(type: str, strict: bool = True) -> str | None:
    return next(iter(guess_all_extensions(type, strict)), None)
