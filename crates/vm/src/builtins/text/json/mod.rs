//! The native half of `json`.

mod decode;
mod encode;
mod scan;

use crate::builtins::Native;

pub const NATIVES: &[Native] = &[
    Native::new("json.loads", "s, **options", decode::loads),
    Native::new("json.dumps", "obj, **options", encode::dumps),
    Native::new("_json.decode", "text, start, strict, raw, /", decode::decode),
    Native::new("_json.is_flat", "value, /", encode::is_flat),
];
