//! The methods of `str`, `bytes` and `bytearray`.

mod case;
mod classify;
mod pad;
pub(super) mod search;
mod split;
mod translate;

use super::{binascii, convert, format::fields, subject::Kind};
use crate::builtins::Native;

/// A table that registers each method for each of the types.
macro_rules! methods {
    ($($ty:literal),* => $methods:tt) => { [$(methods!($ty $methods)),*] };
    ($ty:literal { $($name:literal $signature:literal $function:expr,)* }) => {
        &[$(Native::new(concat!($ty, ".", $name), $signature, $function),)*]
    };
}

pub const SHARED: [&[Native]; 3] = methods!("str", "bytes", "bytearray" => {
    "capitalize" "self" case::capitalize,
    "center" "self, width, fillchar=, /" pad::center,
    "count" "self, sub, start=, end=, /" search::count,
    "endswith" "self, suffix, start=, end=, /" search::affixed::<true>,
    "expandtabs" "self, tabsize=" pad::expandtabs,
    "find" "self, sub, start=, end=, /" search::find::<false>,
    "index" "self, sub, start=, end=, /" search::index::<false>,
    "isalnum" "self" classify::isalnum,
    "isalpha" "self" classify::isalpha,
    "isascii" "self" classify::isascii,
    "isdigit" "self" classify::isdigit,
    "islower" "self" classify::islower,
    "isspace" "self" classify::isspace,
    "istitle" "self" classify::istitle,
    "isupper" "self" classify::isupper,
    "join" "self, iterable, /" split::join,
    "ljust" "self, width, fillchar=, /" pad::ljust,
    "lower" "self" case::uniform::<false>,
    "lstrip" "self, chars=, /" split::strip::<true, false>,
    "partition" "self, sep, /" split::partition::<false>,
    "removeprefix" "self, prefix, /" search::remove_affix::<false>,
    "removesuffix" "self, suffix, /" search::remove_affix::<true>,
    "replace" "self, old, new, /, count=" search::replace,
    "rfind" "self, sub, start=, end=, /" search::find::<true>,
    "rindex" "self, sub, start=, end=, /" search::index::<true>,
    "rjust" "self, width, fillchar=, /" pad::rjust,
    "rpartition" "self, sep, /" split::partition::<true>,
    "rsplit" "self, sep=, maxsplit=" split::split::<true>,
    "rstrip" "self, chars=, /" split::strip::<false, true>,
    "split" "self, sep=, maxsplit=" split::split::<false>,
    "splitlines" "self, keepends=" split::splitlines,
    "startswith" "self, prefix, start=, end=, /" search::affixed::<false>,
    "strip" "self, chars=, /" split::strip::<true, true>,
    "swapcase" "self" case::swapcase,
    "title" "self" case::title,
    "upper" "self" case::uniform::<true>,
    "zfill" "self, width, /" pad::zfill,
});

pub const BINARY: [&[Native]; 2] = methods!("bytes", "bytearray" => {
    "decode" "self, encoding=, errors=" convert::decode,
    "hex" "self, sep=, bytes_per_sep=" binascii::hex,
    "maketrans" "frm, to, /" translate::maketrans_bytes,
    "translate" "self, table, /, delete=" translate::translate_bytes,
});

pub const OWN: &[Native] = &[
    Native::new("str.casefold", "self", case::casefold),
    Native::new("str.encode", "self, encoding=, errors=", convert::encode),
    Native::new("str.format", "self, /, *args, **kwargs", fields::format).or_task(fields::format_task),
    Native::new("str.format_map", "self, mapping, /", fields::format_map).or_task(fields::format_map_task),
    Native::new("str.isdecimal", "self", classify::isdecimal),
    Native::new("str.isidentifier", "self", classify::isidentifier),
    Native::new("str.isnumeric", "self", classify::isnumeric),
    Native::new("str.isprintable", "self", classify::isprintable),
    Native::new("str.maketrans", "x, y=, z=, /", translate::maketrans_str),
    Native::new("str.translate", "self, table, /", translate::translate_str),
    Native::new("bytes.fromhex", "string, /", |cx, args| binascii::fromhex(cx, args[0], Kind::Bytes)),
    Native::new("bytearray.fromhex", "string, /", |cx, args| binascii::fromhex(cx, args[0], Kind::ByteArray)),
];
