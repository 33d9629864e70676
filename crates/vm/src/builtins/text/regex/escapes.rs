//! A cursor over a pattern or a template, and the backslash escapes that both understand.

use alloc::format;
use alloc::string::String;

use super::SyntaxError;
use crate::engine::text::{characters, quote::str_repr};

pub type Parsed<T> = Result<T, SyntaxError>;

pub struct Cursor<'a> {
    pub chars: &'a [char],
    pub at: usize,
}

pub fn error<T>(message: impl Into<String>, position: usize) -> Parsed<T> {
    Err(SyntaxError { message: message.into(), position: Some(position) })
}

/// The character that `\n` and its siblings stand for.
pub fn control(letter: char) -> Option<char> {
    Some(match letter {
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        '\\' => '\\',
        _ => return None,
    })
}

/// How a pattern or a template refers to a group.
pub enum GroupName {
    Number(usize),
    Name(String),
}

/// What a backslash and digits mean outside a set.
pub enum Digits {
    Octal(char),
    Group(usize),
}

impl Cursor<'_> {
    pub fn peek(&self) -> Option<char> {
        self.chars.get(self.at).copied()
    }

    pub fn take(&mut self) -> Option<char> {
        self.take_if(|_| true)
    }

    pub fn take_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        let c = self.peek().filter(|&c| wanted(c))?;
        self.at += 1;
        Some(c)
    }

    pub fn eat(&mut self, wanted: char) -> bool {
        self.take_if(|c| c == wanted).is_some()
    }

    /// What was read since `start`.
    pub fn since(&self, start: usize) -> String {
        self.chars.get(start..self.at).unwrap_or_default().iter().collect()
    }

    /// The character after a backslash.
    pub fn escaped(&mut self) -> Parsed<char> {
        self.take().map_or_else(|| error("bad escape (end of pattern)", self.at - 1), Ok)
    }

    /// Reads up to `most` digits, and gives their value if there was any.
    pub fn number(&mut self, radix: u32, most: usize) -> Option<u64> {
        let digits = core::iter::from_fn(|| self.take_if(|c| c.is_digit(radix))?.to_digit(radix));
        digits
            .take(most)
            .map(u64::from)
            .reduce(|n, digit| n.saturating_mul(radix.into()).saturating_add(digit))
    }

    /// Reads the octal escape whose backslash is at `start`.
    pub fn octal(&mut self, start: usize) -> Parsed<char> {
        self.at = start + 1;
        match self.number(8, 3).and_then(|code| u8::try_from(code).ok()) {
            Some(byte) => Ok(char::from(byte)),
            None => {
                error(format!("octal escape value {} outside of range 0-0o377", self.since(start)), start)
            }
        }
    }

    /// Reads the digits after the backslash at `start`: octal with a leading zero or three digits.
    pub fn digits(&mut self, start: usize) -> Parsed<Digits> {
        self.at = start + 1;
        let three = self.chars.get(self.at..self.at + 3);
        if self.peek() == Some('0') || three.is_some_and(|three| three.iter().all(|c| c.is_digit(8))) {
            return self.octal(start).map(Digits::Octal);
        }
        Ok(Digits::Group(self.number(10, 2).unwrap_or(0) as usize))
    }

    /// Reads a group's name or number, and the `terminator` after it.
    pub fn group_name(&mut self, terminator: char, may_be_number: bool) -> Parsed<GroupName> {
        let start = self.at;
        while self.take_if(|c| c != terminator).is_some() {}
        let name = self.since(start);
        if name.is_empty() {
            return error("missing group name", start);
        }
        if !self.eat(terminator) {
            return error(format!("missing {terminator}, unterminated name"), start);
        }
        if characters::is_identifier(&name) {
            return Ok(GroupName::Name(name));
        }
        match name.parse() {
            Ok(number) if may_be_number => Ok(GroupName::Number(number)),
            _ => error(format!("bad character in group name {}", str_repr(&name)), start),
        }
    }
}
