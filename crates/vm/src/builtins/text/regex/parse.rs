//! Parses Python's pattern syntax, with Python's messages for mistakes.

use alloc::boxed::Box;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::{
    GroupNames, SyntaxError,
    escapes::{Cursor, Digits, GroupName, Parsed, control, error},
    flag,
    set::{Category, Class, case_variants},
    tree::{Assertion, Greed, Node, UNBOUNDED, Width},
};
use crate::engine::text::{characters, quote::str_repr};

/// Parsing, compiling and dropping recurse over groups, so their nesting is bounded.
const MAX_NESTING: usize = 64;

pub struct Tree {
    pub root: Node,
    pub flags: u32,
    pub groups: usize,
    pub names: GroupNames,
    pub widths: Vec<Option<Width>>,
    /// Whether matching reads what groups captured.
    pub reads_groups: bool,
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    flags: u32,
    is_text: bool,
    depth: usize,
    names: GroupNames,
    /// By group number; `None` while the group is open.
    widths: Vec<Option<Width>>,
    /// Conditions may name a later group, so they are checked at the end: number and position.
    conditions: Vec<(usize, usize)>,
    reads_groups: bool,
}

/// One element of a set.
enum Member {
    Code(u32),
    Category(Category, bool),
}

pub fn parse(chars: &[char], flags: u32, is_text: bool) -> Parsed<Tree> {
    let mut parser = Parser {
        cursor: Cursor { chars, at: 0 },
        flags,
        is_text,
        depth: 0,
        names: GroupNames::new(),
        widths: vec![None],
        conditions: Vec::new(),
        reads_groups: false,
    };
    let root = parser.alternatives()?;
    if parser.cursor.peek().is_some() {
        return error("unbalanced parenthesis", parser.cursor.at);
    }
    let groups = parser.widths.len() - 1;
    if let Some((group, at)) = parser.conditions.iter().find(|(group, _)| *group > groups) {
        return error(format!("invalid group reference {group}"), *at);
    }
    let flags = parser.flags | if parser.unicode() { flag::UNICODE } else { 0 };
    let Parser { names, widths, reads_groups, .. } = parser;
    Ok(Tree { root, flags, groups, names, widths, reads_groups })
}

impl Parser<'_> {
    fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    fn unicode(&self) -> bool {
        self.is_text && !self.has(flag::ASCII)
    }

    fn alternatives(&mut self) -> Parsed<Node> {
        let first = self.sequence(self.depth == 0)?;
        if self.cursor.peek() != Some('|') {
            return Ok(first);
        }
        let mut branches = vec![first];
        while self.cursor.eat('|') {
            branches.push(self.sequence(false)?);
        }
        Ok(Node::Alternatives(branches))
    }

    /// `leads` says that this is the start of the whole pattern, where global flags may stand.
    fn sequence(&mut self, leads: bool) -> Parsed<Node> {
        let mut nodes = Vec::new();
        // Why a repeat can't follow what came last, if it can't.
        let mut unrepeatable = Some("nothing to repeat");
        while let Some(c) = self.cursor.take_if(|c| c != '|' && c != ')') {
            let start = self.cursor.at - 1;
            if self.has(flag::VERBOSE) && self.skip_blank(c) {
                continue;
            }
            if let Some((min, max)) = self.bounds(c)? {
                let (None, Some(body)) = (unrepeatable, nodes.pop()) else {
                    return error(unrepeatable.unwrap_or_default(), start);
                };
                let greed = match self.cursor.take_if(|c| c == '?' || c == '+') {
                    Some('?') => Greed::Lazy,
                    Some(_) => Greed::Possessive,
                    None => Greed::Greedy,
                };
                nodes.push(Node::Repeat { body: Box::new(body), min, max, greed });
                unrepeatable = Some("multiple repeat");
                continue;
            }
            let node =
                if c == '(' { self.group(start, leads && nodes.is_empty())? } else { Some(self.atom(c)?) };
            if let Some(node) = node {
                unrepeatable = (c != '(' && matches!(node, Node::Assert(_))).then_some("nothing to repeat");
                nodes.push(node);
            }
        }
        Ok(if nodes.len() == 1 { nodes.swap_remove(0) } else { Node::Sequence(nodes) })
    }

    fn skip_blank(&mut self, c: char) -> bool {
        if c == '#' {
            while self.cursor.take().is_some_and(|c| c != '\n') {}
        }
        c == '#' || u8::try_from(c).is_ok_and(characters::is_ascii_space)
    }

    /// The bounds of the repeat that starts with `c`. A brace that starts none is an ordinary character.
    fn bounds(&mut self, c: char) -> Parsed<Option<(u32, u32)>> {
        match c {
            '?' => return Ok(Some((0, 1))),
            '*' => return Ok(Some((0, UNBOUNDED))),
            '+' => return Ok(Some((1, UNBOUNDED))),
            '{' if self.cursor.peek() != Some('}') => {}
            _ => return Ok(None),
        }
        let start = self.cursor.at;
        let min = self.cursor.number(10, usize::MAX);
        let max = if self.cursor.eat(',') { self.cursor.number(10, usize::MAX) } else { min };
        if !self.cursor.eat('}') {
            self.cursor.at = start;
            return Ok(None);
        }
        if min.max(max).is_some_and(|count| count >= u64::from(UNBOUNDED)) {
            return error("the repetition number is too large", start);
        }
        let (min, max) = (min.unwrap_or(0) as u32, max.map_or(UNBOUNDED, |max| max as u32));
        if min > max {
            return error("min repeat greater than max repeat", start);
        }
        Ok(Some((min, max)))
    }

    fn atom(&mut self, c: char) -> Parsed<Node> {
        let multiline = self.has(flag::MULTILINE);
        Ok(match c {
            '.' => {
                let excluded = (!self.has(flag::DOTALL)).then_some(u32::from(b'\n'));
                Node::Class(Class { negated: true, ..Class::of(excluded) })
            }
            '^' => Node::Assert(if multiline { Assertion::LineStart } else { Assertion::Start }),
            '$' => Node::Assert(if multiline { Assertion::LineEnd } else { Assertion::LastLineEnd }),
            '[' => self.set()?,
            '\\' => self.escape()?,
            _ => self.literal(c as u32),
        })
    }

    fn literal(&self, code: u32) -> Node {
        // Text holds no surrogates, so a pattern that asks for one matches nothing.
        let Some(c) = char::from_u32(code) else { return Node::Class(Class::default()) };
        let variants = case_variants(c, self.unicode());
        if !self.has(flag::IGNORECASE) || variants == [c; 4] {
            return Node::Char(c);
        }
        let class = Class::of(variants.map(u32::from).into_iter().chain([code]));
        Node::Class(Class { ignore_case: true, unicode: self.unicode(), ..class })
    }

    fn escape(&mut self) -> Parsed<Node> {
        let (start, unicode) = (self.cursor.at - 1, self.unicode());
        Ok(match self.cursor.escaped()? {
            'A' => Node::Assert(Assertion::Start),
            'Z' | 'z' => Node::Assert(Assertion::End),
            c @ ('b' | 'B') => Node::Assert(Assertion::Boundary { wanted: c == 'b', unicode }),
            '0'..='9' => match self.cursor.digits(start)? {
                Digits::Octal(c) => self.literal(c as u32),
                Digits::Group(group) if group < self.widths.len() => self.backreference(group, start)?,
                Digits::Group(group) => return error(format!("invalid group reference {group}"), start + 1),
            },
            c => match self.member_escape(c, start)? {
                Member::Code(code) => self.literal(code),
                Member::Category(category, wanted) => {
                    Node::Class(Class { categories: vec![(category, wanted)], unicode, ..Class::default() })
                }
            },
        })
    }

    fn backreference(&mut self, group: usize, at: usize) -> Parsed<Node> {
        if !matches!(self.widths.get(group), Some(Some(_))) {
            return error("cannot refer to an open group", at);
        }
        self.reads_groups = true;
        Ok(Node::Backreference { group, ignore_case: self.has(flag::IGNORECASE), unicode: self.unicode() })
    }

    /// The escapes that mean the same inside a set and outside.
    fn member_escape(&mut self, c: char, start: usize) -> Parsed<Member> {
        let digits = match c {
            'd' | 'D' => return Ok(Member::Category(Category::Digit, c == 'd')),
            's' | 'S' => return Ok(Member::Category(Category::Space, c == 's')),
            'w' | 'W' => return Ok(Member::Category(Category::Word, c == 'w')),
            '0'..='7' => return Ok(Member::Code(self.cursor.octal(start)? as u32)),
            'N' if self.is_text => return self.named_character(start),
            'x' => 2,
            'u' if self.is_text => 4,
            'U' if self.is_text => 8,
            _ => {
                let plain = control(c).or((!c.is_ascii_alphanumeric()).then_some(c));
                return plain.map_or_else(
                    || error(format!("bad escape \\{c}"), start),
                    |c| Ok(Member::Code(c as u32)),
                );
            }
        };
        let code = self.cursor.number(16, digits).unwrap_or(0);
        if self.cursor.at - start != digits + 2 {
            return error(format!("incomplete escape {}", self.cursor.since(start)), start);
        }
        if code > char::MAX as u64 {
            return error(format!("bad escape {}", self.cursor.since(start)), start);
        }
        Ok(Member::Code(code as u32))
    }

    fn named_character(&mut self, start: usize) -> Parsed<Member> {
        if !self.cursor.eat('{') {
            return error("missing {", self.cursor.at);
        }
        while self.cursor.take_if(|c| c != '}').is_some() {}
        let name = self.cursor.since(start + 3);
        match tidegate_grammar::character_named(&name).filter(|_| self.cursor.eat('}')) {
            Some(c) => Ok(Member::Code(c as u32)),
            None => error(format!("undefined character name {}", str_repr(&name)), start),
        }
    }

    fn set(&mut self) -> Parsed<Node> {
        let open = self.cursor.at - 1;
        let mut class = Class {
            negated: self.cursor.eat('^'),
            ignore_case: self.has(flag::IGNORECASE),
            unicode: self.unicode(),
            ..Class::default()
        };
        let first = self.cursor.at;
        while self.cursor.at == first || !self.cursor.eat(']') {
            let start = self.cursor.at;
            let low = self.member(open)?;
            let is_range = self.cursor.chars.get(self.cursor.at + 1) != Some(&']') && self.cursor.eat('-');
            match (low, if is_range { Some(self.member(open)?) } else { None }) {
                (Member::Code(code), None) => class.ranges.push((code, code)),
                (Member::Category(category, wanted), None) => class.categories.push((category, wanted)),
                (Member::Code(low), Some(Member::Code(high))) if low <= high => {
                    class.ranges.push((low, high))
                }
                _ => return error(format!("bad character range {}", self.cursor.since(start)), start),
            }
        }
        Ok(Node::Class(class.normalised()))
    }

    fn member(&mut self, open: usize) -> Parsed<Member> {
        let start = self.cursor.at;
        match self.cursor.take() {
            None => error("unterminated character set", open),
            Some('\\') => self.cursor.escaped().and_then(|c| self.member_escape(c, start)),
            Some(c) => Ok(Member::Code(c as u32)),
        }
    }

    /// Parses what follows an opening parenthesis. Comments and global flags give no node.
    fn group(&mut self, open: usize, leads: bool) -> Parsed<Option<Node>> {
        if self.depth == MAX_NESTING {
            return error(format!("groups are nested more than {MAX_NESTING} deep"), open);
        }
        if !self.cursor.eat('?') {
            return self.capture(open).map(Some);
        }
        let mut kind = [self.required()?, ' '];
        if matches!(kind[0], 'P' | '<') {
            kind[1] = self.required()?;
        }
        Ok(Some(match kind {
            [':', _] => self.body(open)?,
            ['>', _] => Node::Atomic(Box::new(self.body(open)?)),
            [c @ ('=' | '!'), _] => {
                Node::Look { body: Box::new(self.body(open)?), behind: 0, negated: c == '!' }
            }
            ['<', c @ ('=' | '!')] => self.lookbehind(open, c == '!')?,
            ['P', '<'] => self.name_next_group().and_then(|()| self.capture(open))?,
            ['P', '='] => self.reference(false).and_then(|group| self.backreference(group, open + 4))?,
            ['(', _] => self.conditional(open)?,
            ['#', _] => {
                while self.cursor.take_if(|c| c != ')').is_some() {}
                return if self.cursor.eat(')') {
                    Ok(None)
                } else {
                    error("missing ), unterminated comment", open)
                };
            }
            [c, _] if c == '-' || flag_of(c).is_some() => return self.flags(open, leads),
            _ => return error(format!("unknown extension {}", self.cursor.since(open + 1)), open + 1),
        }))
    }

    fn required(&mut self) -> Parsed<char> {
        self.cursor.take().map_or_else(|| error("unexpected end of pattern", self.cursor.at), Ok)
    }

    fn body(&mut self, open: usize) -> Parsed<Node> {
        self.depth += 1;
        let body = self.alternatives()?;
        self.close(open).map(|()| body)
    }

    fn close(&mut self, open: usize) -> Parsed<()> {
        self.depth -= 1;
        if self.cursor.eat(')') { Ok(()) } else { error("missing ), unterminated subpattern", open) }
    }

    fn capture(&mut self, open: usize) -> Parsed<Node> {
        let group = self.widths.len();
        self.widths.push(None);
        let body = self.body(open)?;
        self.widths[group] = Some(body.width(&self.widths));
        Ok(Node::Group(group, Box::new(body)))
    }

    fn name_next_group(&mut self) -> Parsed<()> {
        let (start, group) = (self.cursor.at, self.widths.len());
        if let GroupName::Name(name) = self.cursor.group_name('>', false)?
            && let Some(earlier) = self.names.insert(name.clone(), group)
        {
            let name = str_repr(&name);
            return error(
                format!("redefinition of group name {name} as group {group}; was group {earlier}"),
                start,
            );
        }
        Ok(())
    }

    /// Reads a group's name and the parenthesis after it.
    fn reference(&mut self, may_be_number: bool) -> Parsed<usize> {
        let start = self.cursor.at;
        match self.cursor.group_name(')', may_be_number)? {
            GroupName::Number(0) => error("bad group number", start),
            GroupName::Number(group) => Ok(group),
            GroupName::Name(name) => match self.names.get(&name) {
                Some(&group) => Ok(group),
                None => error(format!("unknown group name {}", str_repr(&name)), start),
            },
        }
    }

    fn lookbehind(&mut self, open: usize, negated: bool) -> Parsed<Node> {
        let body = self.body(open)?;
        let (least, most) = body.width(&self.widths);
        match u32::try_from(least) {
            Ok(behind) if least == most => Ok(Node::Look { body: Box::new(body), behind, negated }),
            _ => Err(SyntaxError {
                message: "look-behind requires fixed-width pattern".into(),
                position: None,
            }),
        }
    }

    fn conditional(&mut self, open: usize) -> Parsed<Node> {
        let group = self.reference(true)?;
        self.conditions.push((group, open + 3));
        self.reads_groups = true;
        self.depth += 1;
        let yes = self.sequence(false)?;
        let no = if self.cursor.eat('|') { self.sequence(false)? } else { Node::EMPTY };
        if self.cursor.peek() == Some('|') {
            return error("conditional backref with more than two branches", self.cursor.at);
        }
        self.close(open)?;
        Ok(Node::Conditional { group, branches: Box::new([yes, no]) })
    }

    /// Parses `(?flags)` and `(?flags-flags:...)`.
    fn flags(&mut self, open: usize, leads: bool) -> Parsed<Option<Node>> {
        self.cursor.at = open + 2;
        let on = self.flag_letters();
        if on & flag::LOCALE != 0 {
            return error("bad inline flags: the 'L' flag is not supported", self.cursor.at);
        }
        if on & flag::UNICODE != 0 && (!self.is_text || on & flag::ASCII != 0) {
            return error(
                "bad inline flags: cannot use 'u' with 'a' or with a bytes pattern",
                self.cursor.at,
            );
        }
        if self.cursor.eat(')') {
            if !leads {
                return error("global flags not at the start of the expression", open);
            }
            self.flags |= on;
            return Ok(None);
        }
        let has_minus = self.cursor.eat('-');
        let off = self.flag_letters();
        if (has_minus && off == 0) || !self.cursor.eat(':') {
            let message = match (self.cursor.peek(), has_minus) {
                (Some(c), _) if c.is_alphabetic() => "unknown flag",
                (_, false) => "missing -, : or )",
                _ if off == 0 => "missing flag",
                _ => "missing :",
            };
            return error(message, self.cursor.at);
        }
        if off & (flag::ASCII | flag::UNICODE | flag::LOCALE) != 0 {
            return error("bad inline flags: cannot turn off flags 'a', 'u' and 'L'", self.cursor.at - 1);
        }
        if on & off != 0 {
            return error("bad inline flags: flag turned on and off", self.cursor.at - 1);
        }
        let outer = self.flags;
        self.flags = (outer | on) & !off & !if on & flag::UNICODE != 0 { flag::ASCII } else { 0 };
        let body = self.body(open)?;
        self.flags = outer;
        Ok(Some(body))
    }

    fn flag_letters(&mut self) -> u32 {
        let flags = core::iter::from_fn(|| self.cursor.take_if(|c| flag_of(c).is_some()).and_then(flag_of));
        flags.fold(0, |all, flag| all | flag)
    }
}

fn flag_of(letter: char) -> Option<u32> {
    Some(match letter {
        'a' => flag::ASCII,
        'i' => flag::IGNORECASE,
        'L' => flag::LOCALE,
        'm' => flag::MULTILINE,
        's' => flag::DOTALL,
        'u' => flag::UNICODE,
        'x' => flag::VERBOSE,
        _ => return None,
    })
}
