//! The format specification mini-language: parsing a spec, and laying text and numbers out by it.

use alloc::format;
use alloc::string::String;

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
    Centre,
    /// Between the sign and the digits.
    AfterSign,
}

/// `[[fill]align][sign][z][#][0][width][grouping][.precision][type]`
#[derive(Clone, Copy, Default)]
pub struct Spec {
    pub fill: Option<char>,
    pub align: Option<Align>,
    /// `+`, `-` or a space.
    pub sign: Option<char>,
    /// `z`: a negative number that rounds to zero loses its sign.
    pub no_negative_zero: bool,
    pub alternate: bool,
    pub zero_pad: bool,
    pub width: usize,
    /// `,` or `_`.
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub kind: Option<char>,
}

fn align_of(byte: Option<&u8>) -> Option<Align> {
    Some(match byte? {
        b'<' => Align::Left,
        b'>' => Align::Right,
        b'^' => Align::Centre,
        b'=' => Align::AfterSign,
        _ => return None,
    })
}

/// Reads the decimal number at `*at`, if there is one. One too large to be a length saturates.
#[inline]
pub fn read_count(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut count = None::<usize>;
    while let Some(digit @ b'0'..=b'9') = bytes.get(*at) {
        count = Some(count.unwrap_or(0).saturating_mul(10).saturating_add(usize::from(digit - b'0')));
        *at += 1;
    }
    count
}

impl Spec {
    /// The error is the message of a `ValueError`; `type_name` is called only to write one.
    #[inline(always)]
    pub fn parse(text: &str, type_name: impl FnOnce() -> String) -> Result<Spec, String> {
        Spec::parse_usual(text.as_bytes()).map_or_else(|| Spec::parse_any(text, type_name), Ok)
    }

    /// Reads, in few steps, the specs that most scripts write: like `<12`, `02d` and `10,.2f`.
    #[inline(always)]
    fn parse_usual(bytes: &[u8]) -> Option<Spec> {
        fn two_digits(bytes: &[u8]) -> (Option<usize>, &[u8]) {
            let value = |digit: &u8| usize::from(digit - b'0');
            match bytes {
                [tens @ b'0'..=b'9', ones @ b'0'..=b'9', rest @ ..] => {
                    (Some(value(tens) * 10 + value(ones)), rest)
                }
                [ones @ b'0'..=b'9', rest @ ..] => (Some(value(ones)), rest),
                _ => (None, bytes),
            }
        }
        let align = align_of(bytes.first());
        let rest = &bytes[usize::from(align.is_some())..];
        let zero_pad = rest.first() == Some(&b'0');
        let (width, rest) = two_digits(rest);
        let (grouping, rest) = rest.strip_prefix(b",").map_or((None, rest), |rest| (Some(','), rest));
        let (precision, rest) = match rest {
            [b'.', b'0'..=b'9', ..] => two_digits(&rest[1..]),
            _ => (None, rest),
        };
        let kind = match *rest {
            [] => None,
            [kind @ (b'd' | b'f' | b'%')] => Some(char::from(kind)),
            _ => return None,
        };
        Some(Spec {
            align,
            zero_pad,
            width: width.unwrap_or(0),
            grouping,
            precision,
            kind,
            ..Spec::default()
        })
    }

    #[inline(never)]
    fn parse_any(text: &str, type_name: impl FnOnce() -> String) -> Result<Spec, String> {
        let bytes = text.as_bytes();
        let mut spec = Spec::default();
        let mut at = 0;
        if let Some(first) = text.chars().next() {
            if let Some(align) = align_of(bytes.get(first.len_utf8())) {
                (spec.fill, spec.align, at) = (Some(first), Some(align), first.len_utf8() + 1);
            } else if let Some(align) = align_of(bytes.first()) {
                (spec.align, at) = (Some(align), 1);
            }
        }
        let take = |at: &mut usize, options: &[u8]| {
            let byte = *bytes.get(*at).filter(|byte| options.iter().any(|option| option == *byte))?;
            *at += 1;
            Some(char::from(byte))
        };
        spec.sign = take(&mut at, b"+- ");
        spec.no_negative_zero = take(&mut at, b"z").is_some();
        spec.alternate = take(&mut at, b"#").is_some();
        spec.zero_pad = spec.fill.is_none() && take(&mut at, b"0").is_some();
        spec.width = read_count(bytes, &mut at).unwrap_or(0);
        spec.grouping = take(&mut at, b",_");
        if matches!((spec.grouping, bytes.get(at)), (Some(','), Some(b'_')) | (Some('_'), Some(b','))) {
            return Err("Cannot specify both ',' and '_'.".into());
        }
        if take(&mut at, b".").is_some() {
            spec.precision = Some(read_count(bytes, &mut at).ok_or("Format specifier missing precision")?);
        }
        if spec.width.max(spec.precision.unwrap_or(0)) > isize::MAX as usize {
            return Err("Too many decimal digits in format string".into());
        }
        let mut rest = text[at..].chars();
        spec.kind = rest.next();
        if rest.next().is_some() {
            let text = &text[..text.floor_char_boundary(200)];
            return Err(format!("Invalid format specifier '{text}' for object of type '{}'", type_name()));
        }
        match (spec.grouping, spec.kind) {
            (_, Some('d' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%'))
            | (Some('_'), Some('b' | 'o' | 'x' | 'X')) => {}
            (Some(separator), Some(kind)) => {
                return Err(format!("Cannot specify '{separator}' with '{kind}'."));
            }
            _ => {}
        }
        Ok(spec)
    }

    /// The most bytes that width and precision can add to a value. Reserve them before laying it out.
    pub fn extra_bytes(&self) -> usize {
        self.width.saturating_mul(self.fill_char().len_utf8()).saturating_add(self.precision.unwrap_or(0))
    }

    fn fill_char(&self) -> char {
        self.fill.unwrap_or(if self.zero_pad { '0' } else { ' ' })
    }

    /// The padding before and after something `length` characters long.
    fn margins(&self, length: usize, align: Align) -> (usize, usize) {
        let spare = self.width.saturating_sub(length);
        match align {
            Align::Left => (0, spare),
            Align::Centre => (spare / 2, spare - spare / 2),
            Align::Right | Align::AfterSign => (spare, 0),
        }
    }

    /// Appends `text`, cut to the precision and padded to the width.
    pub fn write_text(&self, out: &mut String, text: &str) {
        let cut = self.precision.and_then(|precision| text.char_indices().nth(precision));
        let text = cut.map_or(text, |(end, _)| &text[..end]);
        let length = if self.width == 0 || text.is_ascii() { text.len() } else { text.chars().count() };
        let (before, after) = self.margins(length, self.align.unwrap_or(Align::Left));
        push_repeated(out, self.fill_char(), before);
        out.push_str(text);
        push_repeated(out, self.fill_char(), after);
    }

    /// Appends a number with its sign, grouping and padding. `prefix` is like `0x`; `digits` is the whole
    /// part, which is grouped; `rest` is what follows it, such as `.25e+03` or `inf`. All are ASCII.
    pub fn write_number(&self, out: &mut String, negative: bool, prefix: &str, digits: &str, rest: &str) {
        let sign = if negative { Some('-') } else { self.sign.filter(|&sign| sign != '-') };
        let align = self.align.unwrap_or(if self.zero_pad { Align::AfterSign } else { Align::Right });
        let fill = self.fill_char();
        let fixed = usize::from(sign.is_some()) + prefix.len() + rest.len();
        let grouping = self.grouping.filter(|_| !digits.is_empty());
        let group = if matches!(self.kind, Some('b' | 'o' | 'x' | 'X')) { 4 } else { 3 };
        let (mut count, mut separators) = (digits.len(), 0);
        if grouping.is_some() {
            // Zeros that pad a grouped number are grouped with it.
            if fill == '0' && align == Align::AfterSign {
                let room = self.width.saturating_sub(fixed);
                count = count.max(room - room.saturating_sub(1) / (group + 1));
            }
            separators = (count - 1) / group;
        }
        let (before, after) = self.margins(fixed + count + separators, align);
        let (outer, inner) = if align == Align::AfterSign { (0, before) } else { (before, 0) };
        push_repeated(out, fill, outer);
        if let Some(sign) = sign {
            out.push(sign);
        }
        out.push_str(prefix);
        push_repeated(out, fill, inner);
        match grouping {
            Some(separator) if separators > 0 || count > digits.len() => {
                let padded = core::iter::repeat_n('0', count - digits.len()).chain(digits.chars());
                for (index, digit) in padded.enumerate() {
                    if index > 0 && (count - index) % group == 0 {
                        out.push(separator);
                    }
                    out.push(digit);
                }
            }
            _ => out.push_str(digits),
        }
        out.push_str(rest);
        push_repeated(out, fill, after);
    }
}

#[inline(always)]
pub fn push_repeated(out: &mut String, c: char, count: usize) {
    if count > 0 {
        push_several(out, c, count);
    }
}

fn push_several(out: &mut String, c: char, count: usize) {
    const SPACES: &str = "                                ";
    match count {
        _ if c == ' ' && count <= SPACES.len() => out.push_str(&SPACES[..count]),
        1..64 => (0..count).for_each(|_| out.push(c)),
        _ => {
            // Doubling copies in blocks, and needs no second buffer.
            let (start, total) = (out.len(), count * c.len_utf8());
            out.reserve(total);
            out.push(c);
            while out.len() - start < total {
                let done = out.len() - start;
                out.extend_from_within(start..start + done.min(total - done));
            }
        }
    }
}
