//! Text and bytes: their methods, formatting, and the modules that parse and write them.

mod arguments;
mod binascii;
mod bytearray;
mod convert;
mod csv;
mod encoding;
mod encoding_failure;
mod encoding_regional;
mod format;
mod hash;
mod json;
mod lines;
mod markup;
mod methods;
mod mutable_bytes;
mod percent_encoding;
mod re;
mod regex;
mod subject;
mod unicodedata;
mod wrapping;
mod zlib;

pub use format::percent::{percent, percent_task};

use super::Native;

pub const TABLES: &[&[Native]] = &[
    convert::NATIVES,
    methods::SHARED[0],
    methods::SHARED[1],
    methods::SHARED[2],
    methods::BINARY[0],
    methods::BINARY[1],
    methods::OWN,
    bytearray::NATIVES,
    re::NATIVES,
    json::NATIVES,
    csv::NATIVES,
    format::fields::NATIVES,
    lines::NATIVES,
    markup::NATIVES,
    percent_encoding::NATIVES,
    hash::CONSTRUCTORS,
    hash::NATIVES,
    binascii::NATIVES,
    unicodedata::NATIVES,
    wrapping::NATIVES,
    zlib::NATIVES,
];
