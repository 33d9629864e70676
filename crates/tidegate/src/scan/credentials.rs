//! Credentials whose shape gives them away.
//!
//! Only shapes that a provider documents are listed. Judging by entropy would refuse every hash
//! and UUID, and operators would switch the scan off.

use std::ops::Range;

use memchr::memmem;

use super::Match;

/// The characters that may follow a token's prefix.
#[derive(Clone, Copy)]
enum Alphabet {
    Alphanumeric,
    /// Alphanumeric, `-` and `_`.
    UrlSafe,
    /// URL-safe, and `.`.
    Dotted,
    UpperAndDigits,
    Hex,
}

struct Shape {
    kind: &'static str,
    prefixes: &'static [&'static str],
    alphabet: Alphabet,
    /// The least length of what follows the prefix.
    length: usize,
    /// The prefix also occurs inside words or base64, so it counts only at the start of a word.
    starts_word: bool,
}

const fn anywhere(
    kind: &'static str,
    prefixes: &'static [&'static str],
    alphabet: Alphabet,
    length: usize,
) -> Shape {
    Shape { kind, prefixes, alphabet, length, starts_word: false }
}

const fn word(
    kind: &'static str,
    prefixes: &'static [&'static str],
    alphabet: Alphabet,
    length: usize,
) -> Shape {
    Shape { kind, prefixes, alphabet, length, starts_word: true }
}

const SHAPES: &[Shape] = {
    use Alphabet::{Alphanumeric, Dotted, Hex, UpperAndDigits, UrlSafe};
    &[
        anywhere("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], Alphanumeric, 36),
        anywhere("a GitHub token", &["github_pat_"], UrlSafe, 40),
        anywhere("a GitLab token", &["glpat-", "glptt-", "glrt-", "gldt-"], UrlSafe, 20),
        word("an AWS access key", &["AKIA", "ASIA"], UpperAndDigits, 16),
        word("a Google API key", &["AIza"], UrlSafe, 35),
        word("a Google OAuth credential", &["ya29.", "GOCSPX-"], Dotted, 28),
        anywhere(
            "a Slack token",
            &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"],
            UrlSafe,
            20,
        ),
        word("a Stripe key", &["sk_live_", "rk_live_"], Alphanumeric, 20),
        word("a Stripe webhook secret", &["whsec_"], Alphanumeric, 32),
        anywhere("an Anthropic API key", &["sk-ant-"], UrlSafe, 32),
        word("an OpenAI API key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], UrlSafe, 32),
        word("an OpenAI API key", &["sk-"], Alphanumeric, 32),
        word("a Hugging Face token", &["hf_"], Alphanumeric, 34),
        word("an npm token", &["npm_"], Alphanumeric, 36),
        anywhere("a PyPI token", &["pypi-AgE"], UrlSafe, 40),
        word("a SendGrid key", &["SG."], Dotted, 66),
        anywhere("a DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], Hex, 64),
        anywhere("a Shopify token", &["shpat_", "shpss_", "shpca_"], Hex, 32),
        anywhere("a Docker Hub token", &["dckr_pat_"], UrlSafe, 24),
        anywhere("a Linear key", &["lin_api_"], Alphanumeric, 40),
        word("a Vault token", &["hvs."], UrlSafe, 24),
        anywhere("an age secret key", &["AGE-SECRET-KEY-1"], UpperAndDigits, 58),
    ]
};

/// Secrets with no prefix of their own: the name that they are assigned to, and their length.
const ASSIGNED: &[(&str, &str, usize)] = &[
    ("an AWS secret key", "aws_secret_access_key", 40),
    ("an AWS secret key", "AWS_SECRET_ACCESS_KEY", 40),
    ("an AWS secret key", "SecretAccessKey", 40),
    ("an Azure storage key", "AccountKey", 86),
];

const PRIVATE_KEY: &str = "a private key";

/// No token above is shorter than this, so ordinary words are passed over at once.
const SHORTEST: usize = 20;

impl Alphabet {
    fn holds(self, byte: u8) -> bool {
        match self {
            Self::Alphanumeric => byte.is_ascii_alphanumeric(),
            Self::UrlSafe => byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'),
            Self::Dotted => byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'),
            Self::UpperAndDigits => byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            Self::Hex => byte.is_ascii_hexdigit(),
        }
    }
}

/// A credential that ends after the offset `from`.
pub(super) fn find(text: &[u8], from: usize) -> Option<Match> {
    if text.len() < SHORTEST {
        return None;
    }
    all(text).find(|found| found.span.end > from)
}

/// Every credential, kind by kind. A span covers only as much as gives the credential away.
pub(super) fn all(text: &[u8]) -> impl Iterator<Item = Match> {
    tokens(text).chain(assigned(text)).chain(private_keys(text).map(|span| Match { kind: PRIVATE_KEY, span }))
}

/// Where the whole of a credential ends.
pub(super) fn end_of(text: &[u8], found: &Match) -> usize {
    let rest = &text[found.span.end..];
    found.span.end
        + match found.kind {
            PRIVATE_KEY => memmem::find(rest, b"-----END").unwrap_or(rest.len()),
            _ => rest.iter().take_while(|&&byte| Alphabet::UrlSafe.holds(byte)).count(),
        }
}

fn tokens(text: &[u8]) -> impl Iterator<Item = Match> {
    // Which bytes open a prefix: most positions in a long hash or path are ruled out by one look-up.
    let mut opens = [false; 256];
    for first in SHAPES.iter().flat_map(|shape| shape.prefixes).filter_map(|prefix| prefix.bytes().next()) {
        opens[usize::from(first)] = true;
    }
    super::runs(text, |byte| Alphabet::Dotted.holds(byte))
        .filter(|run| run.len() >= SHORTEST)
        .flat_map(|run| run.start..=run.end - SHORTEST)
        .filter(move |&at| opens[usize::from(text[at])])
        .filter_map(|at| SHAPES.iter().find_map(|shape| shape.at(text, at)))
}

impl Shape {
    fn at(&self, text: &[u8], at: usize) -> Option<Match> {
        let rest = &text[at..];
        let prefix = self
            .prefixes
            .iter()
            .find(|prefix| prefix.as_bytes()[0] == rest[0] && rest.starts_with(prefix.as_bytes()))?;
        let body = rest.get(prefix.len()..prefix.len() + self.length)?;
        let fits = body.iter().all(|&byte| self.alphabet.holds(byte))
            && !is_placeholder(body)
            && (!self.starts_word || starts_word(&text[..at]));
        fits.then(|| Match { kind: self.kind, span: at..at + prefix.len() + self.length })
    }
}

/// Whether a word begins after `before`. An escape such as `\n` or `%20` ends a word too.
fn starts_word(before: &[u8]) -> bool {
    match before {
        [] | [.., b'\\', _] | [.., b'%', _, _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

/// Documentation writes `ghp_xxxx…`.
fn is_placeholder(body: &[u8]) -> bool {
    body.iter().all(|byte| matches!(byte, b'x' | b'X' | b'-' | b'_' | b'.'))
}

fn assigned(text: &[u8]) -> impl Iterator<Item = Match> {
    ASSIGNED.iter().flat_map(move |&(kind, name, length)| {
        memmem::find_iter(text, name).filter_map(move |at| {
            let after = at + name.len();
            let start =
                after + text[after..].iter().take(8).take_while(|byte| b" \t=:\"'".contains(byte)).count();
            let value = text.get(start..start + length)?;
            let fits = value.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte));
            (fits && !is_placeholder(value)).then(|| Match { kind, span: at..start + length })
        })
    })
}

/// The opening lines of PEM, OpenSSH and PGP private keys. One that is merely quoted, as in a
/// pattern or a manual, opens no key.
fn private_keys(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    const OPENING: &str = "-----BEGIN ";
    memmem::find_iter(text, OPENING).filter_map(|at| {
        let title = at + OPENING.len();
        let length = memmem::find(&text[title..text.len().min(title + 48)], b"-----")?;
        let end = title + length + 5;
        let quoted = matches!(text.get(end), Some(b'"' | b'\'' | b'`'));
        (memmem::find(&text[title..title + length], b"PRIVATE KEY").is_some() && !quoted).then_some(at..end)
    })
}
