//! The `re` module, over the engine in `super::regex`.

mod find;
mod found;
mod pattern;
mod substitute;

use crate::builtins::Native;

const FUNCTION: &str = "pattern, string, flags=";
const METHOD: &str = "self, string, pos=, endpos=";

pub const NATIVES: &[Native] = &[
    Native::new("re.compile", "pattern, flags=", pattern::compile),
    Native::new("re.escape", "pattern", pattern::escape),
    Native::new("re.purge", "", pattern::purge),
    Native::new("re.search", FUNCTION, find::search::<false>),
    Native::new("re.match", FUNCTION, find::match_start::<false>),
    Native::new("re.fullmatch", FUNCTION, find::fullmatch::<false>),
    Native::new("re.findall", FUNCTION, find::findall::<false>),
    Native::new("re.finditer", FUNCTION, find::finditer::<false>),
    Native::new("re.split", "pattern, string, maxsplit=, flags=", find::split),
    Native::new("re.sub", "pattern, repl, string, count=, flags=", substitute::sub::<false>),
    Native::new("re.subn", "pattern, repl, string, count=, flags=", substitute::sub::<true>),
    Native::new("re.Pattern.search", METHOD, find::search::<true>),
    Native::new("re.Pattern.match", METHOD, find::match_start::<true>),
    Native::new("re.Pattern.fullmatch", METHOD, find::fullmatch::<true>),
    Native::new("re.Pattern.findall", METHOD, find::findall::<true>),
    Native::new("re.Pattern.finditer", METHOD, find::finditer::<true>),
    Native::new("re.Pattern.split", "self, string, maxsplit=", find::split),
    Native::new("re.Pattern.sub", "self, repl, string, count=", substitute::sub::<false>),
    Native::new("re.Pattern.subn", "self, repl, string, count=", substitute::sub::<true>),
    Native::getter("re.Pattern.pattern", pattern::source),
    Native::getter("re.Pattern.flags", pattern::flags),
    Native::getter("re.Pattern.groups", pattern::groups),
    Native::getter("re.Pattern.groupindex", pattern::groupindex),
    Native::new("re.Match.group", "self, *groups", found::group),
    Native::new("re.Match.__getitem__", "self, group, /", found::getitem),
    Native::new("re.Match.groups", "self, default=", found::groups),
    Native::new("re.Match.groupdict", "self, default=", found::groupdict),
    Native::new("re.Match.start", "self, group=, /", found::start),
    Native::new("re.Match.end", "self, group=, /", found::end),
    Native::new("re.Match.span", "self, group=, /", found::span),
    Native::new("re.Match.expand", "self, template", substitute::expand),
    Native::getter("re.Match.string", found::string),
    Native::getter("re.Match.re", found::pattern),
    Native::getter("re.Match.pos", found::bound::<false>),
    Native::getter("re.Match.endpos", found::bound::<true>),
    Native::getter("re.Match.lastindex", found::lastindex),
    Native::getter("re.Match.lastgroup", found::lastgroup),
    Native::getter("re.Match.regs", found::regs),
    Native::new("_re.following", "match, most, /", find::following),
    Native::new("_re.splice", "previous, matches, replacements, /", substitute::splice),
    Native::new("_re.flag_names", "flags, /", pattern::flag_names),
];
