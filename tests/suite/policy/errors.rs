//! A bad policy gives its line, and what to write instead.

use tidegate::Policy;

const MISTAKES: &[&str] = &[
    "[[alow]]\ncapability = 'env'",
    "[allow]\ncapability = 'env'",
    "[[allow]\ncapability = 'env'",
    "[[allow]]\ncapability\u{a0}= 'env'",
    "```",
    "[[allow]]\ntarget = 'a'",
    "[[allow]]\ncapability = 'tool.invok'",
    "[[allow]]\ncapability = ['env', 'files']",
    "[[allow]]\ncapability = 'fs.read'\ntargets = 'docs/**'",
    "[[deny]]\ncapability = 'fs.read'\ntarget = []",
    "[[deny]]\ncapability = 'fs.read'\ntarget = '../other/**'",
    "[[deny]]\ncapability = 'fs.read'\ntarget = 'docs\\private'",
    "[[deny]]\ncapability = ['tool.invoke', 'network']\ntarget = '*evil*'",
    "[[deny]]\ncapability = 'env'\nread_only = true",
    "[[deny]]\ncapability = 'env'\ncarries = 'secrets'",
    "[[allow]]\ncapability = 'network'\ntarget = 'https://a.example*'",
    "[[allow]]\ncapability = 'network'\ntarget = 'https://a.example/?q=1'",
    "[[allow]]\ncapability = 'network'\ncredential = 'github'",
    "[[allow]]\ncapability = 'tool.invoke'\nread_only = 'yes'",
    "[[allow]]\ncapability = 'tool.invoke'\naccepts_untrusted = true",
    "[[allow]]\ncapability = 'tool.invoke'\nenv = ['PATH']",
    "[[allow]]\ncapability = 'tool.invoke'\nargs = { n = { mn = 1 } }",
    "[[allow]]\ncapability = 'tool.invoke'\nargs = { n = { min = 2, max = 1 } }",
    "[[source]]\ncapability = 'fs.read'",
    "[[source]]\ncapability = 'fs.read'\nlabels = ['untrused']",
    "[guard]\nescalation = 'of'",
    "[guard]\nescalation = false",
    "[limits]\ntime = 'soon'",
    "[limits]\nmemroy = '1MiB'",
    "[limits]\ncalls = -1",
    "[floor]\nunprotect = ['src']",
    "[scan]\nurl = ['github.com']",
    "[fs]\nwrites = 'stage'",
    "[fs]\nwrites = 'staged'\n[sandbox]\nmode = 'off'\n[[allow]]\ncapability = 'subprocess'",
    "[[mount]]\npath = 'data'\nat = 'data'",
];

#[test]
fn each_mistake_is_pointed_at() {
    let texts = MISTAKES.iter().map(|rules| format!("version = 1\n{rules}"));
    let texts = texts.chain(["[[allow]]".to_owned(), "version = 2".to_owned()]);
    let errors: Vec<String> = texts.map(|text| Policy::from_toml(&text).unwrap_err().to_string()).collect();
    insta::assert_snapshot!(errors.join("\n\n"));
}

#[test]
fn an_error_has_its_parts() {
    let error = Policy::from_toml("version = 1\r\n[[deny]]\r\ncapability = 'fs.raed'\r\n").unwrap_err();
    assert_eq!(error.line(), Some(3));
    assert_eq!(error.message(), "unknown capability `fs.raed`");
    assert_eq!(error.help(), Some("did you mean `fs.read`?"));
}

#[test]
fn input_past_a_limit_is_refused() {
    let braces = Policy::default().allow(&format!("fs.read={}", "{a,b}".repeat(40))).unwrap_err();
    assert!(braces.message().contains("alternatives"), "{braces}");
    let nested = Policy::from_toml(&format!("version = 1\nlabels = {}", "[".repeat(100_000))).unwrap_err();
    assert_eq!(nested.line(), Some(2));
    assert!(Policy::from_toml(&"#".repeat(9 << 20)).unwrap_err().message().contains("8 MiB"));
}
