//! Reading XML and HTML, for the prelude's parsers.

mod html;
mod xml;
mod xml_tokens;

use crate::builtins::Native;

pub const NATIVES: &[Native] = &[
    Native::new("_markup.html_start_tag", "text, start, /", html::start_tag),
    Native::new("_markup.read_xml", "text, element_class, /", xml::read),
];
