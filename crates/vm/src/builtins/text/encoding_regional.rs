//! The Windows, ISO 8859 and East Asian encodings, under Python's names. The tables are `encoding_rs`'s.

use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use encoding_rs::{Decoder, DecoderResult, EncoderResult, Encoding};

use crate::engine::{
    Heap, Res,
    text::buffer::{PIECE, afford, pieces},
};

#[derive(Clone, Copy, PartialEq)]
pub struct Regional {
    table: &'static Encoding,
    /// What error messages call it.
    pub label: &'static str,
    high_controls: HighControls,
}

/// The web's tables fill the gaps of a Windows page with control characters, and read two parts of ISO 8859
/// as Windows pages. Python does neither.
#[derive(Clone, Copy, PartialEq)]
enum HighControls {
    AsInTable,
    Undefined,
    Themselves,
}

impl Regional {
    /// `key` is a name in lower case, without punctuation.
    pub fn named(key: &str) -> Option<Self> {
        use HighControls::*;
        use encoding_rs::*;
        const LATIN_PARTS: [u8; 9] = [2, 3, 4, 9, 10, 13, 14, 15, 16];
        let by_label = |label: String| Encoding::for_label(label.as_bytes());
        let number = |prefix| key.strip_prefix(prefix)?.parse::<u16>().ok();
        let latin_part = || Some(u16::from(*LATIN_PARTS.get(usize::from(number("latin")?.checked_sub(2)?))?));
        let (table, label, high_controls) = match key {
            "shiftjis" | "sjis" => (SHIFT_JIS, "shift_jis", AsInTable),
            "cp932" | "ms932" | "mskanji" | "windows31j" => (SHIFT_JIS, "cp932", AsInTable),
            "eucjp" => (EUC_JP, "euc_jp", AsInTable),
            "iso2022jp" => (ISO_2022_JP, "iso2022_jp", AsInTable),
            "gbk" | "cp936" | "ms936" => (GBK, "gbk", AsInTable),
            "gb2312" | "euccn" => (GBK, "gb2312", AsInTable),
            "gb18030" => (GB18030, "gb18030", AsInTable),
            "big5" | "big5hkscs" | "cp950" => (BIG5, "big5", AsInTable),
            "euckr" | "ksc56011987" => (EUC_KR, "euc_kr", AsInTable),
            "cp949" | "ms949" | "uhc" => (EUC_KR, "cp949", AsInTable),
            "koi8r" => (KOI8_R, "charmap", AsInTable),
            "koi8u" => (KOI8_U, "charmap", AsInTable),
            "cp866" | "ibm866" => (IBM866, "charmap", AsInTable),
            "macroman" | "macintosh" => (MACINTOSH, "charmap", AsInTable),
            "maccyrillic" => (X_MAC_CYRILLIC, "charmap", AsInTable),
            "tis620" => (WINDOWS_874, "charmap", Themselves),
            _ => match number("cp").or_else(|| number("windows")) {
                Some(page @ (874 | 1250..=1258)) => {
                    (by_label(format!("windows-{page}"))?, "charmap", Undefined)
                }
                _ => (
                    by_label(format!("iso-8859-{}", number("iso8859").or_else(latin_part)?))?,
                    "charmap",
                    Themselves,
                ),
            },
        };
        Some(Self { table, label, high_controls })
    }

    pub fn is_single_byte(self) -> bool {
        self.table.is_single_byte()
    }

    /// In an encoding of single bytes, what each byte from 0x80 stands for.
    pub fn high_half(self) -> [Option<char>; 128] {
        let bytes: [u8; 128] = core::array::from_fn(|index| 0x80 + index as u8);
        let (text, _) = self.table.decode_without_bom_handling(&bytes);
        let mut characters = text.chars();
        bytes.map(|byte| match (characters.next()?, self.high_controls) {
            (_, HighControls::Themselves) if byte < 0xa0 => Some(char::from(byte)),
            (char::REPLACEMENT_CHARACTER, _) | ('\u{80}'..='\u{9f}', HighControls::Undefined) => None,
            (character, _) => Some(character),
        })
    }

    /// Encodes in a multibyte encoding. `stand_in` gives ASCII for a character that it lacks, by its offset.
    pub fn encode<E: From<crate::engine::Signal>>(
        self,
        cx: &Heap,
        text: &str,
        mut stand_in: impl FnMut(usize, char) -> Result<String, E>,
    ) -> Result<Vec<u8>, E> {
        let (mut encoder, mut out) = (self.table.new_encoder(), Vec::new());
        let mut feed = |out: &mut Vec<u8>, text: &str, last| {
            out.reserve(text.len() * 4 + 16);
            encoder.encode_from_utf8_to_vec_without_replacement(text, out, last)
        };
        for (mut offset, mut piece) in pieces(text) {
            // Finding a Han character in the small tables is a linear search.
            cx.charge(piece.len() * if piece.is_ascii() { 1 } else { 64 })?;
            while !piece.is_empty() {
                cx.reserve(out.len() + piece.len() * 4)?;
                let (result, read) = feed(&mut out, piece, false);
                (offset, piece) = (offset + read, &piece[read..]);
                if let (EncoderResult::Unmappable(_), Some((at, lacking))) =
                    (result, text[..offset].char_indices().next_back())
                {
                    let _ = feed(&mut out, &stand_in(at, lacking)?, false);
                }
            }
        }
        let _ = feed(&mut out, "", true);
        Ok(out)
    }

    pub fn decoder(self) -> Decoder {
        self.table.new_decoder_without_bom_handling()
    }
}

/// Decodes a piece of a multibyte encoding from `at`. Gives where to go on, and the bytes at fault if any are.
pub fn decode_piece(
    cx: &Heap,
    decoder: &mut Decoder,
    bytes: &[u8],
    at: usize,
    out: &mut String,
) -> Res<(usize, Option<Range<usize>>)> {
    // A fault ends the piece early, so a short one keeps many faults from costing much.
    let end = bytes.len().min(at + PIECE / 64);
    afford(cx, out.len(), (end - at) * 3 + 16)?;
    out.reserve((end - at) * 3 + 16);
    let (result, read) =
        decoder.decode_to_string_without_replacement(&bytes[at..end], out, end == bytes.len());
    let DecoderResult::Malformed(length, after) = result else { return Ok((at + read, None)) };
    let fault_end = (at + read).saturating_sub(after.into());
    Ok((at + read, Some(fault_end.saturating_sub(length.into())..fault_end)))
}
