//! Credentials whose shape gives them away.
//!
//! Only shapes that a provider documents are listed. Judging by entropy would refuse every hash
//! and UUID, and operators would switch the scan off.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input};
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
        // An installation's token may be the app's id and then a JWT.
        anywhere("a GitHub token", &["ghs_"], Dotted, 36),
        anywhere("a GitLab token", &["glpat-"], Dotted, 20),
        word(
            "a GitLab token",
            &[
                "glptt-", "glrt-", "glrtr-", "gldt-", "glcbt-", "gloas-", "glagent-", "glsoat-", "glft-",
                "glffct-", "glimt-", "glwt-",
            ],
            Dotted,
            20,
        ),
        word("a GitLab token", &["GR1348941"], UrlSafe, 20),
        word("an AWS access key", &["AKIA", "ASIA", "ABIA", "ACCA"], UpperAndDigits, 16),
        word(
            "an AWS Bedrock key",
            &["ABSKQmVkcm9ja0FQSUtleS", "bedrock-api-key-YmVkcm9jay5"],
            Alphanumeric,
            16,
        ),
        word("a Google API key", &["AIza"], UrlSafe, 35),
        word("a Google API key", &["AQ."], UrlSafe, 32),
        word("a Google OAuth credential", &["ya29.", "GOCSPX-"], Dotted, 28),
        anywhere(
            "a Slack token",
            &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xoxc-", "xoxd-"],
            UrlSafe,
            20,
        ),
        word("a Slack token", &["xapp-"], UrlSafe, 20),
        word("a Stripe key", &["sk_live_", "rk_live_", "sk_prod_", "rk_prod_"], Alphanumeric, 20),
        word("a Stripe webhook secret", &["whsec_"], Alphanumeric, 32),
        anywhere(
            "an Anthropic API key",
            &["sk-ant-api0", "sk-ant-admin0", "sk-ant-oat0", "sk-ant-ort0"],
            UrlSafe,
            28,
        ),
        word("an Anthropic API key", &["sk-ant-"], UrlSafe, 32),
        word("an OpenRouter key", &["sk-or-v1-"], Hex, 64),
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
        word("a Vault token", &["hvb.", "hvr."], UrlSafe, 24),
        word("a Groq key", &["gsk_"], Alphanumeric, 48),
        word("an xAI key", &["xai-"], Alphanumeric, 64),
        word("a Perplexity key", &["pplx-"], Alphanumeric, 48),
        word("a Replicate token", &["r8_"], Alphanumeric, 37),
        word("a Databricks token", &["dapi"], Hex, 32),
        word("a Doppler token", &["dp.pt.", "dp.st.", "dp.sa."], Dotted, 40),
        word("a Grafana token", &["glsa_", "glc_"], UrlSafe, 32),
        word("a Sentry token", &["sntrys_", "sntryu_"], Alphanumeric, 40),
        word("a Notion token", &["ntn_"], Alphanumeric, 46),
        word("a Postman key", &["PMAK-"], UrlSafe, 59),
        word("a Pulumi token", &["pul-"], Hex, 40),
        word("a RubyGems key", &["rubygems_"], Hex, 48),
        word("a PlanetScale credential", &["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], UrlSafe, 32),
        word("a Supabase credential", &["sbp_", "sb_secret_"], UrlSafe, 31),
        word("a Tailscale key", &["tskey-"], UrlSafe, 30),
        word("an Atlassian token", &["ATATT3"], UrlSafe, 100),
        word("a 1Password token", &["ops_eyJ"], Alphanumeric, 60),
        word("a Heroku key", &["HRKU-"], UrlSafe, 36),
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

/// A credential that overlaps `part`.
pub(super) fn find(text: &[u8], part: &Range<usize>) -> Option<Match> {
    if text.len() < SHORTEST {
        return None;
    }
    all(text).find(|found| found.overlaps(part))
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
            _ => {
                let run = &rest[..rest.iter().take_while(|&&byte| Alphabet::Dotted.holds(byte)).count()];
                // The dots of a JWT are within the token. A full stop or a file's ending is not.
                let ending = run.iter().rposition(|byte| *byte == b'.').filter(|at| run.len() - at <= 5);
                ending.unwrap_or(run.len())
            }
        }
}

/// Every prefix, with its shape.
static PREFIXES: LazyLock<(AhoCorasick, Vec<&Shape>)> = LazyLock::new(|| {
    let each = SHAPES.iter().flat_map(|shape| shape.prefixes.iter().map(move |prefix| (*prefix, shape)));
    let (prefixes, shapes): (Vec<_>, Vec<_>) = each.unzip();
    #[expect(clippy::expect_used, reason = "it fails only with billions of states")]
    let searcher = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .build(prefixes)
        .expect("a few short prefixes");
    (searcher, shapes)
});

fn tokens(text: &[u8]) -> impl Iterator<Item = Match> {
    let long_runs =
        super::runs(text, |byte| Alphabet::Dotted.holds(byte)).filter(|run| run.len() >= SHORTEST);
    long_runs.flat_map(move |run| {
        let (searcher, shapes) = &*PREFIXES;
        let found = searcher.find_overlapping_iter(Input::new(text).range(run));
        found.filter_map(move |prefix| shapes[prefix.pattern().as_usize()].after(text, prefix.range()))
    })
}

impl Shape {
    fn after(&self, text: &[u8], prefix: Range<usize>) -> Option<Match> {
        let body = text.get(prefix.end..prefix.end + self.length)?;
        let fits = (!self.starts_word || starts_word(&text[..prefix.start]))
            && body.iter().all(|&byte| self.alphabet.holds(byte))
            && !is_placeholder(body)
            && !is_words(&text[prefix.end..], self);
        fits.then(|| Match { kind: self.kind, span: prefix.start..prefix.end + self.length })
    }
}

/// Whether the would-be token is a name such as `your-bot-token-here`: several plain words and short numbers.
fn is_words(rest: &[u8], shape: &Shape) -> bool {
    const LONGEST_WORD: usize = 18;

    let length = rest.iter().take(2 * shape.length).take_while(|&&byte| shape.alphabet.holds(byte)).count();
    let is_word = |word: &[u8]| {
        let (letters, digits) =
            word.split_at(word.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        let in_one_case =
            letters.iter().skip(1).all(u8::is_ascii_lowercase) || letters.iter().all(u8::is_ascii_uppercase);
        (in_one_case
            && letters.len() <= LONGEST_WORD
            && digits.len() <= 4
            && digits.iter().all(u8::is_ascii_digit))
            || is_placeholder(word)
    };
    let mut words = rest[..length].split(|byte| !byte.is_ascii_alphanumeric());
    words.clone().nth(1).is_some() && words.all(is_word)
}

/// Whether a word begins after `before`. An escape such as `\n` or `%20` ends a word too.
fn starts_word(before: &[u8]) -> bool {
    match before {
        [] | [.., b'\\', _] | [.., b'%', _, _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

/// Documentation writes `ghp_xxxx…`, `AKIA…EXAMPLE` or `ghp_YourTokenHere…`.
fn is_placeholder(body: &[u8]) -> bool {
    let word_at = |rest: &[u8]| match rest {
        [b'Y', b'O', b'U', b'R', ..] | [b'Y' | b'y', b'o', b'u', b'r', ..] => rest.len() == body.len(),
        [b'E', ..] => rest.starts_with(b"EXAMPLE"),
        [b'x' | b'X', ..] => rest.get(..8).is_some_and(|run| run.iter().all(|byte| *byte == rest[0])),
        _ => false,
    };
    body.iter().all(|byte| matches!(byte, b'x' | b'X' | b'0' | b'-' | b'_' | b'.'))
        || (0..body.len()).any(|at| word_at(&body[at..]))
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
