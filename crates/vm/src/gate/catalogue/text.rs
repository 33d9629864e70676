//! The authority-free builtins for text and bytes.

use super::Group;

#[rustfmt::skip]
pub(super) const STRINGS: Group = Group {
    reason: "works on text and bytes in the script's own heap",
    names: &[
        "ascii", "bytearray", "bytes", "chr", "format", "ord", "str",
        "_lines.line_at", "_lines.next_line", "_lines.readline", "_lines.write",
        "_formatting.pieces", "_wrapping.pieces", "_wrapping.take_line",
        "bytearray.__add__", "bytearray.__contains__", "bytearray.__delitem__", "bytearray.__getitem__",
        "bytearray.__iadd__", "bytearray.__imul__", "bytearray.__mod__", "bytearray.__mul__",
        "bytearray.__radd__", "bytearray.__rmul__", "bytearray.__setitem__", "bytearray.append",
        "bytearray.capitalize", "bytearray.center", "bytearray.clear", "bytearray.copy", "bytearray.count",
        "bytearray.decode", "bytearray.endswith", "bytearray.expandtabs", "bytearray.extend",
        "bytearray.find", "bytearray.fromhex", "bytearray.hex", "bytearray.index", "bytearray.insert",
        "bytearray.isalnum", "bytearray.isalpha", "bytearray.isascii", "bytearray.isdigit",
        "bytearray.islower", "bytearray.isspace", "bytearray.istitle", "bytearray.isupper",
        "bytearray.join", "bytearray.ljust", "bytearray.lower", "bytearray.lstrip", "bytearray.maketrans",
        "bytearray.partition", "bytearray.pop", "bytearray.remove", "bytearray.removeprefix",
        "bytearray.removesuffix", "bytearray.replace", "bytearray.reverse", "bytearray.rfind",
        "bytearray.rindex", "bytearray.rjust", "bytearray.rpartition", "bytearray.rsplit",
        "bytearray.rstrip", "bytearray.split", "bytearray.splitlines", "bytearray.startswith",
        "bytearray.strip", "bytearray.swapcase", "bytearray.title", "bytearray.translate",
        "bytearray.upper", "bytearray.zfill",
        "bytes.capitalize", "bytes.center", "bytes.count", "bytes.decode", "bytes.endswith",
        "bytes.expandtabs", "bytes.find", "bytes.fromhex", "bytes.hex", "bytes.index", "bytes.isalnum",
        "bytes.isalpha", "bytes.isascii", "bytes.isdigit", "bytes.islower", "bytes.isspace",
        "bytes.istitle", "bytes.isupper", "bytes.join", "bytes.ljust", "bytes.lower", "bytes.lstrip",
        "bytes.maketrans", "bytes.partition", "bytes.removeprefix", "bytes.removesuffix", "bytes.replace",
        "bytes.rfind", "bytes.rindex", "bytes.rjust", "bytes.rpartition", "bytes.rsplit", "bytes.rstrip",
        "bytes.split", "bytes.splitlines", "bytes.startswith", "bytes.strip", "bytes.swapcase",
        "bytes.title", "bytes.translate", "bytes.upper", "bytes.zfill",
        "str.capitalize", "str.casefold", "str.center", "str.count", "str.encode", "str.endswith",
        "str.expandtabs", "str.find", "str.format", "str.format_map", "str.index", "str.isalnum",
        "str.isalpha", "str.isascii", "str.isdecimal", "str.isdigit", "str.isidentifier", "str.islower",
        "str.isnumeric", "str.isprintable", "str.isspace", "str.istitle", "str.isupper", "str.join",
        "str.ljust", "str.lower", "str.lstrip", "str.maketrans", "str.partition", "str.removeprefix",
        "str.removesuffix", "str.replace", "str.rfind", "str.rindex", "str.rjust", "str.rpartition",
        "str.rsplit", "str.rstrip", "str.split", "str.splitlines", "str.startswith", "str.strip",
        "str.swapcase", "str.title", "str.translate", "str.upper", "str.zfill",
        "unicodedata.bidirectional", "unicodedata.category", "unicodedata.combining", "unicodedata.decimal",
        "unicodedata.digit", "unicodedata.east_asian_width", "unicodedata.is_normalized",
        "unicodedata.lookup", "unicodedata.mirrored", "unicodedata.name", "unicodedata.normalize",
        "unicodedata.numeric",
    ],
};

#[rustfmt::skip]
pub(super) const PATTERNS: Group = Group {
    reason: "matches a regular expression against given text",
    names: &[
        "_re.flag_names", "_re.following", "_re.splice",
        "re.compile", "re.escape", "re.findall", "re.finditer", "re.fullmatch", "re.match", "re.purge",
        "re.search", "re.split", "re.sub", "re.subn",
        "re.Match.__getitem__", "re.Match.end", "re.Match.endpos", "re.Match.expand", "re.Match.group",
        "re.Match.groupdict", "re.Match.groups", "re.Match.lastgroup", "re.Match.lastindex", "re.Match.pos",
        "re.Match.re", "re.Match.regs", "re.Match.span", "re.Match.start", "re.Match.string",
        "re.Pattern.findall", "re.Pattern.finditer", "re.Pattern.flags", "re.Pattern.fullmatch",
        "re.Pattern.groupindex", "re.Pattern.groups", "re.Pattern.match", "re.Pattern.pattern",
        "re.Pattern.search", "re.Pattern.split", "re.Pattern.sub", "re.Pattern.subn",
    ],
};

#[rustfmt::skip]
pub(super) const FORMATS: Group = Group {
    reason: "encodes, decodes or digests given data",
    names: &[
        "_ast.parse",
        "_zlib.adler32", "_zlib.deflate", "_zlib.deflater", "_zlib.inflate", "_zlib.inflater",
        "_csv.join", "_csv.records", "_csv.rows", "_csv.split", "_csv.values",
        "_hashlib.algorithms", "_hashlib.new",
        "_json.decode", "_json.is_flat",
        "_markup.html_start_tag", "_markup.read_xml",
        "_url.quote", "_url.unquote",
        "binascii.a2b_base64", "binascii.a2b_hex", "binascii.b2a_base64", "binascii.b2a_hex",
        "binascii.crc32", "binascii.hexlify", "binascii.unhexlify",
        "hashlib.blake2b", "hashlib.blake2s", "hashlib.md5", "hashlib.new", "hashlib.sha1",
        "hashlib.sha224", "hashlib.sha256", "hashlib.sha384", "hashlib.sha3_224", "hashlib.sha3_256",
        "hashlib.sha3_384", "hashlib.sha3_512", "hashlib.sha512",
        "hashlib.HASH.block_size", "hashlib.HASH.copy", "hashlib.HASH.digest", "hashlib.HASH.digest_size",
        "hashlib.HASH.hexdigest", "hashlib.HASH.name", "hashlib.HASH.update",
        "hmac.compare_digest",
        "json.dumps", "json.loads",
    ],
};
