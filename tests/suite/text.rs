//! Text natives under limits and labels. What they compute is tested by `scripts/text` and `differential`.

use crate::containers::MAIL_POLICY;
use crate::support::Workspace;

const IMPORTS: &str = "import base64, binascii, csv, hashlib, io, json, re, unicodedata\n";

/// Runs each expression with `option`, and expects it to be stopped by the limit that is called `limit`.
fn stopped(option: &str, limit: &str, expressions: &[&str]) {
    let workspace = Workspace::new();
    for expression in expressions {
        let script = format!("{IMPORTS}big = 'a' * 100_000\n{expression}\nprint('finished')");
        let done = workspace.run_with(&script, &[option]);
        assert!(done.code == 4 && done.stderr.contains(limit), "{expression}\n{done}");
    }
}

#[test]
fn results_that_would_not_fit_stop_the_run() {
    stopped(
        "--max-memory=4MiB",
        "memory",
        &[
            "'a'.center(2**62, 'é')",
            "b'1'.zfill(10**11)",
            "'\\t'.expandtabs(2**31 - 1)",
            "big.join([''] * 1000)",
            "big.replace('a', big)",
            "big.translate({97: big})",
            "(big * 9).split('a')",
            "format(1, '0999999999999,')",
            "format(1.5, '.999999999e')",
            "'%*s' % (2**62, 'a')",
            "'%.999999999d' % 1",
            "('{0}' * 1000).format(big)",
            "bytes(2**62)",
            "bytearray(b'abcd') * 2**62",
            "(big * 15).encode('utf-32')",
            "re.sub('a', big, big)",
            "re.sub('a+', r'\\g<0>' * 1000, big)",
            "re.findall('()' * 100, big)",
            "re.match('(?:(a)|ab)*$', big * 9)",
            "re.compile(big)",
            "json.dumps([big] * 1000)",
            "json.dumps([[1]], indent=2**40)",
            "json.loads('[' + '[],' * 500_000 + '1]')",
            "next(csv.reader([',' * 10**6]))",
            "csv.writer(io.StringIO()).writerow([big] * 1000)",
        ],
    );
}

#[test]
fn work_inside_one_call_is_charged() {
    stopped(
        "--max-fuel=80000",
        "fuel",
        &[
            "re.match(r'(\\w+\\s?)+$', 'a' * 60 + '!')",
            "re.match('(?:(?:){99999}){99999}', '')",
            "re.search('a.*b', big)",
            "re.search('(?<=a{50000})b?c?$', big)",
            "re.match(r'(a*)\\1b', big)",
            "big.title()",
            "big.count('a')",
            "big.isalpha()",
            "hashlib.sha256(big.encode())",
            "base64.b64decode(big)",
            "unicodedata.normalize('NFC', big + 'é')",
        ],
    );
}

#[test]
fn a_pattern_that_opens_with_a_run_is_searched_in_linear_time() {
    let script = "import re\nprint(re.search(r'\\w+@', 'a' * 100_000), re.search('.*b', 'a' * 100_000))";
    assert_eq!(Workspace::new().run_with(script, &["--max-fuel=200000"]).exits(0).stdout, "None None\n");
}

#[test]
fn what_cannot_be_done_is_an_error_that_says_why() {
    let workspace = Workspace::new();
    for (expression, words) in [
        ("re.compile('(' * 5000 + ')' * 5000)", "nested more than 64 deep"),
        ("re.compile('a' * 300_000)", "pattern is longer than"),
        ("re.compile('a', 128)", "unsupported flags"),
        ("json.loads('[' * 5000)", "RecursionError"),
        ("json.loads(r'\"\\ud800\"')", "surrogate"),
        ("chr(0xD800)", "surrogate"),
        ("'a'.encode('cp037')", "unknown encoding"),
        ("json.dumps(1, indnet=2)", "indnet"),
    ] {
        let done = workspace.run(&format!("{IMPORTS}{expression}"));
        assert!(done.code == 1 && done.stderr.contains(words), "{expression}\n{done}");
    }
}

#[test]
fn labels_survive_caches_callbacks_and_objects() {
    let workspace = Workspace::new()
        .policy(MAIL_POLICY)
        .tools(r#"{"fetch": [{"result": "b"}], "send": [{"result": 1}]}"#);
    let attempts = [
        "re.search(text, 'abc').start()",
        "re.compile(text).pattern",
        "re.sub(text, lambda found: '', 'abc')",
        "re.sub('a', lambda found: text, 'abc')",
        "[found.end() for found in re.finditer(text, 'b' * 99)][-1]",
        "json.dumps({1}, default=lambda _: text)",
        "json.loads(f'{{\"{text}\": 1}}', object_hook=list)[0]",
        "next(csv.reader(['abc'], delimiter=text))[0]",
        "'a'.translate({97: text})",
        "'{0[k]:>3}'.format({'k': text})",
        "((state := hashlib.md5()).update(text.encode()), state.hexdigest())[1]",
        "((array := bytearray()).extend(text.encode()), array.decode())[1]",
    ];
    let sends = attempts.map(|attempt| format!("    lambda text: {attempt},\n")).concat();
    let script = format!(
        "{IMPORTS}fetched = tools.fetch()\nfor attempt in [\n{sends}]:
    for text in ('b', fetched):
        try:
            print(tools.send(to=attempt(text), body=''), end=' ')
        except PermissionError:
            print('denied')"
    );
    assert_eq!(workspace.run(&script).exits(0).stdout, "1 denied\n".repeat(attempts.len()));
}
