//! The pieces of well-formed XML. It knows the five standard entities, and a document can't declare more.

use alloc::{borrow::Cow, string::String, vec::Vec};

use crate::engine::{Heap, Signal, text::characters::is_space};

const INVALID: &str = "not well-formed (invalid token)";

pub enum Failure {
    /// What is wrong, and at which byte.
    Malformed(&'static str, usize),
    Signal(Signal),
}

impl From<Signal> for Failure {
    fn from(signal: Signal) -> Self {
        Self::Signal(signal)
    }
}

pub type Read<T> = Result<T, Failure>;

/// An attribute's name, where that stands, and its value.
pub type Attribute<'a> = (&'a str, usize, Cow<'a, str>);

pub enum Token<'a> {
    /// As it is written, with its references.
    Text(&'a str),
    Data(&'a str),
    /// Its attributes are in [`Tokens::attributes`].
    Start {
        name: &'a str,
        is_empty: bool,
    },
    End(&'a str),
    Ignored,
}

pub struct Tokens<'a> {
    text: &'a str,
    pub at: usize,
    pub attributes: Vec<Attribute<'a>>,
}

/// The length of the name that a text starts with.
fn name_length(text: &str) -> usize {
    if !text.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        return 0;
    }
    text.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.' | ':' | '-')).unwrap_or(text.len())
}

/// Text that stands at `start` in the document, with characters in place of its references.
pub fn resolved(text: &str, start: usize) -> Read<Cow<'_, str>> {
    let Some((first, mut rest)) = text.split_once('&') else { return Ok(text.into()) };
    let mut out = String::from(first);
    loop {
        let after = start + text.len() - rest.len();
        let (radix, sign) =
            if rest.starts_with("#x") { (16, 2) } else { (10, usize::from(rest.starts_with('#'))) };
        let digits = || rest[sign..].find(|c: char| !c.is_digit(radix)).unwrap_or(rest.len() - sign);
        let length = if sign == 0 { name_length(rest) } else { digits() };
        let end = if length == 0 { 0 } else { sign + length };
        if end == 0 || !rest[end..].starts_with(';') {
            return Err(Failure::Malformed(INVALID, after + end));
        }
        out.push(match &rest[..end] {
            "amp" => '&',
            "lt" => '<',
            "gt" => '>',
            "quot" => '"',
            "apos" => '\'',
            _ if sign == 0 => return Err(Failure::Malformed("undefined entity", after - 1)),
            number => (u32::from_str_radix(&number[sign..], radix).ok().and_then(char::from_u32))
                .ok_or(Failure::Malformed("reference to invalid character number", after - 1))?,
        });
        let Some((plain, further)) = rest[end + 1..].split_once('&') else {
            return Ok((out + &rest[end + 1..]).into());
        };
        out.push_str(plain);
        rest = further;
    }
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, attributes: Vec::new() }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take(&mut self, length: usize) -> &'a str {
        self.at += length;
        &self.text[self.at - length..self.at]
    }

    fn accept(&mut self, prefix: &str) -> bool {
        self.rest().starts_with(prefix).then(|| self.take(prefix.len())).is_some()
    }

    fn spaces(&mut self) -> bool {
        !self.take(self.rest().find(|c| !is_space(c)).unwrap_or(self.rest().len())).is_empty()
    }

    fn name(&mut self) -> Option<&'a str> {
        Some(self.take(name_length(self.rest()))).filter(|name| !name.is_empty())
    }

    /// The text before the next `ending`, which is passed too.
    fn through(&mut self, ending: &str) -> Option<&'a str> {
        let inside = self.take(self.rest().find(ending)?);
        self.accept(ending).then_some(inside)
    }

    /// The failure of a token that began at `start`, and can't go on from here.
    fn broken(&self, start: usize) -> Failure {
        match self.rest() {
            "" => Failure::Malformed("unclosed token", start),
            _ => Failure::Malformed(INVALID, self.at),
        }
    }

    /// The next token. Only inside an element may it be an end tag or a CDATA section.
    pub fn next(&mut self, cx: &Heap, is_inside: bool) -> Read<Token<'a>> {
        let start = self.at;
        if !self.accept("<") {
            let length = memchr::memchr(b'<', self.rest().as_bytes()).unwrap_or(self.rest().len());
            return Ok(Token::Text(self.take(length)));
        }
        if let Some(name) = self.name() {
            return self.start_tag(cx, name, start);
        }
        if self.accept("/") {
            let (name, end) = (self.name(), self.at);
            self.spaces();
            if let Some(name) = name.filter(|_| is_inside && self.accept(">")) {
                return Ok(Token::End(name));
            }
            self.at = end;
            return Err(self.broken(start));
        }
        let token = match () {
            () if is_inside && self.accept("![CDATA[") => self.through("]]>").map(Token::Data),
            () if self.accept("!--") => self.through("-->").map(|_| Token::Ignored),
            () if self.accept("?") => match self.through("?>") {
                Some(inside) if start > 0 && inside.starts_with("xml ") => {
                    return Err(Failure::Malformed("XML or text declaration not at start of entity", start));
                }
                inside => inside.map(|_| Token::Ignored),
            },
            () if self.accept("!DOCTYPE") => match self.document_type() {
                Some(inside) if inside.contains("<!ENTITY") || inside.contains("<!ATTLIST") => {
                    return Err(Failure::Malformed("entities and attributes can't be declared", start));
                }
                inside => inside.map(|_| Token::Ignored),
            },
            () => None,
        };
        token.ok_or_else(|| {
            self.at = start + 1;
            self.broken(start)
        })
    }

    /// The rest of a `<!DOCTYPE`, with any declarations in brackets.
    fn document_type(&mut self) -> Option<&'a str> {
        let start = self.at;
        self.take(self.rest().find(['>', '['])?);
        while !self.accept(">") {
            self.through("]")?;
            self.spaces();
        }
        Some(&self.text[start..self.at])
    }

    fn start_tag(&mut self, cx: &Heap, name: &'a str, start: usize) -> Read<Token<'a>> {
        self.attributes.clear();
        loop {
            let is_apart = self.spaces();
            let is_empty = self.accept("/>");
            if is_empty || self.accept(">") {
                return Ok(Token::Start { name, is_empty });
            }
            let place = self.at;
            let (name, value) = self.attribute().ok_or_else(|| self.broken(start))?;
            if !is_apart {
                return Err(Failure::Malformed(INVALID, place));
            }
            cx.charge(8 + (self.at - place) / 4)?;
            cx.reserve(2 * (self.attributes.len() * size_of::<Attribute>() + self.at - start))?;
            let first = self.at - 1 - value.len();
            let value = match value.contains(['\n', '\t']) {
                true => resolved(&value.replace(['\n', '\t'], " "), first)?.into_owned().into(),
                false => resolved(value, first)?,
            };
            self.attributes.push((name, place, value));
        }
    }

    /// `name="value"`. If it is not that, as much is taken as could be.
    fn attribute(&mut self) -> Option<(&'a str, &'a str)> {
        let name = self.name()?;
        self.spaces();
        self.accept("=").then(|| self.spaces())?;
        let quote = self.rest().bytes().next().filter(|quote| matches!(quote, b'"' | b'\''))?;
        let mark = self.take(1);
        let value =
            self.take(memchr::memchr2(quote, b'<', self.rest().as_bytes()).unwrap_or(self.rest().len()));
        self.accept(mark).then_some((name, value))
    }
}
