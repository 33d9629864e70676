//! Sets of characters: what `[a-z]`, `\d` and `.` stand for.

use alloc::vec::Vec;

use crate::engine::text::characters;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Category {
    Digit,
    Space,
    Word,
}

impl Category {
    pub fn contains(self, c: char, unicode: bool) -> bool {
        if !unicode && !c.is_ascii() {
            return false;
        }
        match self {
            Category::Digit => characters::is_decimal(c),
            Category::Space if unicode => characters::is_space(c),
            Category::Space => characters::is_ascii_space(c as u8),
            Category::Word => c == '_' || characters::is_alphanumeric(c),
        }
    }
}

/// A set as the pattern describes it.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Class {
    /// Inclusive ranges of code points; sorted and disjoint after [`Class::normalised`].
    pub ranges: Vec<(u32, u32)>,
    /// Each category with whether it is wanted (`\d`) or its complement is (`\D`).
    pub categories: Vec<(Category, bool)>,
    pub negated: bool,
    pub ignore_case: bool,
    pub unicode: bool,
}

impl Class {
    pub fn of(chars: impl IntoIterator<Item = u32>) -> Class {
        Class { ranges: chars.into_iter().map(|c| (c, c)).collect(), ..Class::default() }.normalised()
    }

    pub fn normalised(mut self) -> Class {
        self.ranges.sort_unstable();
        self.ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        self.categories.sort_unstable();
        self.categories.dedup();
        self
    }

    pub fn contains(&self, c: char) -> bool {
        let listed = self.lists(c)
            || (self.ignore_case
                && case_variants(c, self.unicode).into_iter().any(|other| self.lists(other)))
            || (self.ignore_case && self.unicode && self.lists_odd_form(c))
            || self.categories.iter().any(|&(category, wanted)| category.contains(c, self.unicode) == wanted);
        listed != self.negated
    }

    /// Whether it lists a second form of `c`, such as the final sigma, which no change of case leads to.
    fn lists_odd_form(&self, c: char) -> bool {
        const ODD_FORMS: &str = "\u{b5}ıſςϐϑϕϖϰϱϴϵẛẞ\u{1fbe}\u{2126}\u{212a}\u{212b}";
        let folded = |c: char| case_variants(c, true)[if c.is_ascii() { 0 } else { 2 }];
        self.ranges.last().is_some_and(|range| range.1 > 127)
            && ODD_FORMS.chars().any(|odd| self.lists(odd) && folded(odd) == folded(c))
    }

    fn lists(&self, c: char) -> bool {
        let index = self.ranges.partition_point(|range| range.1 < c as u32);
        self.ranges.get(index).is_some_and(|range| range.0 <= c as u32)
    }

    /// False only when every member is certainly ASCII.
    pub fn may_exceed_ascii(&self) -> bool {
        self.negated
            || (self.unicode && self.ignore_case)
            || self.ranges.last().is_some_and(|range| range.1 > 127)
            || self.categories.iter().any(|&(_, wanted)| self.unicode || !wanted)
    }
}

/// The characters that equal `c` when case is ignored, possibly with repeats.
pub fn case_variants(c: char, unicode: bool) -> [char; 4] {
    if c.is_ascii() || !unicode {
        return [c.to_ascii_lowercase(), c.to_ascii_uppercase(), c, c];
    }
    let lower = |c: char| c.to_lowercase().next().unwrap_or(c);
    let upper = |c: char| if c.to_uppercase().len() == 1 { c.to_uppercase().next().unwrap_or(c) } else { c };
    [lower(c), upper(c), lower(upper(c)), upper(lower(c))]
}

/// A set of bytes, as a table so that a test is one load.
#[derive(Clone)]
pub struct ByteTable([bool; 256]);

impl ByteTable {
    pub fn from_fn(mut member: impl FnMut(u8) -> bool) -> ByteTable {
        ByteTable(core::array::from_fn(|byte| member(byte as u8)))
    }

    #[inline(always)]
    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}

/// A set as the matcher uses it.
pub struct Set {
    /// The members that are one byte long.
    pub table: ByteTable,
    /// Whether longer members may exist, which only `class` can tell.
    pub wide: bool,
    pub class: Class,
}

impl Set {
    pub fn new(class: &Class, is_text: bool) -> Set {
        let table = ByteTable::from_fn(|byte| (byte < 128 || !is_text) && class.contains(char::from(byte)));
        Set { table, wide: is_text && class.may_exceed_ascii(), class: class.clone() }
    }

    pub fn may_start_with(&self, byte: u8) -> bool {
        self.table.has(byte) || (self.wide && byte >= 0xc0)
    }

    /// How many one-byte members `text` starts with, up to `most`.
    #[inline(always)]
    pub fn narrow_length(&self, text: &[u8], most: usize) -> usize {
        let window = &text[..text.len().min(most)];
        window.iter().position(|&byte| !self.table.has(byte)).unwrap_or(window.len())
    }

    /// The length of the member at `text[at]`, or zero if there is none.
    #[inline(always)]
    pub fn length_at(&self, text: &[u8], at: usize) -> usize {
        match text.get(at) {
            Some(&byte) if self.table.has(byte) => 1,
            Some(128..) if self.wide => self.wide_length_at(text, at),
            _ => 0,
        }
    }

    #[inline(never)]
    fn wide_length_at(&self, text: &[u8], at: usize) -> usize {
        char_at(text, at).filter(|&c| self.class.contains(c)).map_or(0, char::len_utf8)
    }
}

/// Decodes the character that starts at `at` in UTF-8 text.
pub fn char_at(text: &[u8], at: usize) -> Option<char> {
    let first = *text.get(at)?;
    let length = first.leading_ones() as usize;
    if length == 0 {
        return Some(char::from(first));
    }
    let lead = u32::from(first) & (0x7f >> length);
    let rest = text.get(at + 1..at + length)?;
    char::from_u32(rest.iter().fold(lead, |code, &byte| code << 6 | u32::from(byte & 0x3f)))
}
