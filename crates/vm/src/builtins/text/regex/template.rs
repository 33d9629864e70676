//! Replacement templates: the second argument of `re.sub`.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::escapes::{Cursor, Digits, GroupName, control, error};
use super::{Regex, SyntaxError};

pub enum Piece {
    Literal(Vec<u8>),
    Group(usize),
}

pub struct Template {
    pub pieces: Vec<Piece>,
    is_text: bool,
}

pub enum TemplateError {
    Syntax(SyntaxError),
    UnknownName(String),
}

impl From<SyntaxError> for TemplateError {
    fn from(error: SyntaxError) -> Self {
        TemplateError::Syntax(error)
    }
}

impl Template {
    pub fn new(source: &str, regex: &Regex) -> Result<Template, TemplateError> {
        let chars: Vec<char> = source.chars().collect();
        let mut cursor = Cursor { chars: &chars, at: 0 };
        let mut template = Template { pieces: Vec::new(), is_text: regex.is_text };
        while let Some(c) = cursor.take() {
            if c == '\\' {
                template.escape(&mut cursor, regex)?;
            } else {
                template.push(c);
            }
        }
        Ok(template)
    }

    fn push(&mut self, c: char) {
        let mut buffer = [c as u8; 4];
        let length = if self.is_text { c.encode_utf8(&mut buffer).len() } else { 1 };
        match self.pieces.last_mut() {
            Some(Piece::Literal(bytes)) => bytes.extend_from_slice(&buffer[..length]),
            _ => self.pieces.push(Piece::Literal(buffer[..length].into())),
        }
    }

    fn push_group(&mut self, group: usize, regex: &Regex, at: usize) -> Result<(), SyntaxError> {
        if group > regex.groups {
            return error(format!("invalid group reference {group}"), at);
        }
        self.pieces.push(Piece::Group(group));
        Ok(())
    }

    fn escape(&mut self, cursor: &mut Cursor, regex: &Regex) -> Result<(), TemplateError> {
        let start = cursor.at - 1;
        match cursor.escaped()? {
            'g' if !cursor.eat('<') => error("missing <", cursor.at)?,
            'g' => {
                let group = match cursor.group_name('>', true)? {
                    GroupName::Number(group) => group,
                    GroupName::Name(name) => {
                        *regex.names.get(&name).ok_or(TemplateError::UnknownName(name))?
                    }
                };
                self.push_group(group, regex, start + 3)?;
            }
            '0'..='9' => match cursor.digits(start)? {
                Digits::Octal(c) => self.push(c),
                Digits::Group(group) => self.push_group(group, regex, start + 1)?,
            },
            c => match control(c) {
                Some(c) => self.push(c),
                None if c.is_ascii_alphabetic() => error(format!("bad escape \\{c}"), start)?,
                None => ['\\', c].into_iter().for_each(|c| self.push(c)),
            },
        }
        Ok(())
    }
}
