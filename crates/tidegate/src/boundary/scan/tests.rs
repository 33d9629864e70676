use super::*;

/// Tokens are put together here so that this file holds none.
const BODY: &str = "k3Jx9QmZ2vLr8TnB5wYc7HdF1sGa4UeP6oXi";

fn kind(settings: &ScanSettings, text: &str) -> Option<&'static str> {
    Scanner::new(settings).scan_from(text.as_bytes(), 0).map(|finding| finding.kind)
}

#[test]
fn credentials_are_found_wherever_they_stand() {
    for (token, expected) in [
        (format!("ghp_{BODY}"), "a GitHub token"),
        (format!("github_pat_{BODY}_{BODY}"), "a GitHub token"),
        (format!("AKIA{}", BODY[..16].to_uppercase()), "an AWS access key"),
        (format!("aws_secret_access_key = {BODY}/+ab"), "an AWS secret key"),
        (format!("AIza{}", &BODY[..35]), "a Google API key"),
        (format!("xoxb-1234567890-{BODY}"), "a Slack token"),
        (format!("sk_live_{BODY}"), "a Stripe key"),
        (format!("sk-ant-api03-{BODY}"), "an Anthropic API key"),
        (format!("sk-{BODY}"), "an OpenAI API key"),
        (format!("-----BEGIN {} KEY-----\n{BODY}", "OPENSSH PRIVATE"), "a private key"),
    ] {
        for before in ["", "see ", "\"", "key=", "a\\n", "%20", "é"] {
            assert_eq!(
                kind(&ScanSettings::default(), &format!("{before}{token}.")),
                Some(expected),
                "{before}{token}"
            );
        }
    }
}

#[test]
fn ordinary_text_passes_with_every_check_on() {
    let digest = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08";
    for text in [
        format!("sha512:{digest}{digest}"),
        format!("{digest}\n").repeat(9),
        "123e4567-e89b-12d3-a456-426614174000\n".repeat(9),
        format!("task-{BODY}"),
        format!("ghp_{}", "x".repeat(36)),
        format!("{}\n{}\n{}", "-".repeat(200), "x".repeat(200), "some/long-path_".repeat(20)),
        format!("look for `-----BEGIN {} KEY-----`", "RSA PRIVATE"),
        "a // comment, https:// and 12:30".to_owned(),
    ] {
        assert_eq!(kind(&ScanSettings { urls: Some(Vec::new()), blobs: true }, &text), None, "{text}");
    }
}

#[test]
fn a_link_is_judged_by_the_host_that_a_browser_would_reach() {
    let settings =
        ScanSettings { urls: Some(vec!["GitHub.com".into(), "*.acme.example".into()]), blobs: false };
    for text in [
        "(https://github.com).",
        "HTTPS://GITHUB.COM:443/a",
        "<https://docs.acme.example>",
        "[a](//github.com/x)",
    ] {
        assert_eq!(kind(&settings, text), None, "{text}");
    }
    for text in [
        "https://github.com.evil.example/",
        "https://github.com@evil.example/",
        "https://github.com)@evil.example/",
        "https://evil.example\\@github.com/",
        "https://github.com。evil。example/",
        "https://notacme.example",
        "https:evil.example",
        "![x](//evil.example/p.png)",
        "see www.evil.example",
        "https://github.com/?next=https://evil.example",
        "http://[::1]/",
    ] {
        assert!(kind(&settings, text).is_some(), "{text}");
    }
}

#[test]
fn blobs_are_refused_only_on_request() {
    for text in [BODY.repeat(6), format!("{BODY}{BODY}\n").repeat(3), "c0ffee".repeat(40)] {
        assert_eq!(kind(&ScanSettings::default(), &text), None);
        assert_eq!(kind(&ScanSettings { urls: None, blobs: true }, &text), Some("a long encoded run"));
    }
}

#[test]
fn only_what_is_new_counts() {
    let scanner = Scanner::new(&ScanSettings::default());
    let text = format!("one\ntwo ghp_{BODY}\nmore");
    assert_eq!(scanner.scan_from(text.as_bytes(), 0), Some(Finding { kind: "a GitHub token", line: 2 }));
    assert!(scanner.scan_from(text.as_bytes(), 20).is_some());
    assert_eq!(scanner.scan_from(text.as_bytes(), text.len() - 5), None);
}

#[test]
fn redaction_leaves_no_part_of_a_token() {
    assert_eq!(
        redact_credentials(&format!("ghp_{BODY}AA/é/sk-{BODY}.txt")),
        "[a GitHub token]/é/[an OpenAI API key].txt"
    );
    assert_eq!(redact_credentials("out/plain.txt"), "out/plain.txt");
}
