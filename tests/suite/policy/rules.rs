//! Precedence, targets and labels.

use tidegate::{Policy, Tool, Verdict};

use super::{allow_matches, deny_matches, explain, policy, probe};

#[test]
fn deny_beats_ask_beats_allow_in_every_order() {
    let table = |name: &str| format!("[[{name}]]\ncapability = 'tool.invoke'\n");
    for (tables, expected) in [
        ("allow", Verdict::Allow),
        ("allow ask", Verdict::Ask),
        ("ask allow", Verdict::Ask),
        ("allow ask deny", Verdict::Deny),
        ("deny ask allow", Verdict::Deny),
        ("", Verdict::Deny),
    ] {
        let rules: String = tables.split_whitespace().map(table).collect();
        assert_eq!(explain(&rules, &probe("tool.invoke", "x")).decision(), expected, "{tables}");
    }
}

#[test]
fn the_clock_is_granted_unless_a_rule_says_otherwise() {
    assert_eq!(explain("", &probe("clock", "")).decision(), Verdict::Allow);
    assert_eq!(explain("[[deny]]\ncapability = 'clock'", &probe("clock", "")).decision(), Verdict::Deny);
    assert_eq!(explain("[[ask]]\ncapability = 'random'", &probe("random", "")).decision(), Verdict::Ask);
}

#[test]
fn path_patterns() {
    for (pattern, path, expected) in [
        ("**", ".", true),
        ("*", ".", false),
        (".", "./", true),
        ("out/", "out/a/b", true),
        ("./out//*", "out/a", true),
        ("/workspace/out/*", "out/a", true),
        ("out/*", "out/a/b", false),
        ("a/**/b", "a/b", true),
        ("a/**/b", "a/x/y/b", true),
        ("a/**/b", "a/xb", false),
        ("**/b/**", "a/b", true),
        ("**/b/**", "a/bb/c", false),
        ("log-?.[a-c]", "log-1.b", true),
        ("a?b", "a/b", false),
        ("a[!x]b", "a/b", false),
        ("app/[id]/**", "app/[id]/page.tsx", true),
        (r"a\*", "ab", false),
        (r"a\*", "a*", true),
    ] {
        assert_eq!(allow_matches("fs.read", pattern, path), expected, "{pattern} on {path}");
    }
}

#[test]
fn other_spellings_do_not_evade_a_deny_or_gain_an_allow() {
    for (capability, pattern, target) in [
        ("fs.read", "private/**", "PRIVATE/a"),
        ("fs.read", "caf\u{e9}/*", "cafe\u{301}/a"),
        ("fs.read", "key.txt", "\u{212a}ey.txt"),
        ("subprocess", "rm", "bin/rm"),
        ("network", "https://a.example/admin/**", "https://a.example/ADMIN/x"),
        ("network", "https://a.example/admin/**", "https://a.example//admin;v=1/x"),
        ("network", "https://a.example/admin/**", "https://a.example/public/..%2fadmin/x"),
        ("network", "a.example", "https://a.example:8443/"),
    ] {
        assert!(deny_matches(capability, pattern, target), "{pattern} on {target}");
        assert!(!allow_matches(capability, pattern, target), "{pattern} on {target}");
    }
    assert!(!deny_matches("fs.read", ".*", "."));
    assert!(!allow_matches("subprocess", "git*", "git/x/sh"));
}

#[test]
fn urls_match_by_their_parts() {
    let pattern = "http://a.example:9/public/**";
    for (url, expected) in [
        ("http://a.example:9/public/a", true),
        ("http://A.example.:9/%70ublic/a%2Fb", true),
        ("http://a.example:9/publicity", false),
        ("http://a.example:9/public/%2e%2e/admin", false),
        ("http://a.example:9/public/..%2Fadmin", false),
        ("http://a.example:9/public/..;/admin", false),
        ("http://a.example:9@b.example:9/public/a", false),
        ("http://a.example:99/public/a", false),
        ("https://a.example:9/public/a", false),
        ("http://b.example:9/?http://a.example:9/public/a", false),
    ] {
        assert_eq!(allow_matches("network", pattern, url), expected, "{url}");
    }
    assert!(deny_matches("network", "192.0.2.1", "http://[::ffff:192.0.2.1]/"));
    assert!(allow_matches("network", "http://[2001:db8::1]:8080", "http://[2001:db8:0::1]:8080/x"));
}

#[test]
fn only_a_host_that_is_spelt_out_makes_a_get_a_read() {
    let after = |pattern: &str| {
        let rules = format!("[[allow]]\ncapability = 'network'\ntarget = ['https://b.example', '{pattern}']");
        explain(&rules, &probe("network", "https://a.b.example/").after("untrusted")).decision()
    };
    assert_eq!(after("https://a.b.example/**"), Verdict::Allow);
    assert_eq!(after("https://*.b.example/**"), Verdict::Deny);
}

#[test]
fn the_terms_of_two_allows_are_not_pooled() {
    let rules = "[[allow]]\ncapability = 'tool.invoke'\naccepts_untrusted = ['to']\n\
                 [[allow]]\ncapability = 'tool.invoke'\naccepts_untrusted = ['body']";
    let mail =
        probe("tool.invoke", "send").argument("to", "a").argument("body", "b").carries("body", "untrusted");
    assert_eq!(explain(rules, &mail).decision(), Verdict::Allow);
    assert_eq!(explain(rules, &mail.carries("to", "untrusted")).decision(), Verdict::Deny);
}

#[test]
fn sources_replace_the_default_labels_and_add_up() {
    let rules = "[[allow]]\ncapability = 'tool.invoke'\n\
                 [[source]]\ncapability = 'tool.invoke'\ntarget = 'own_*'\nlabels = []\n\
                 [[source]]\ncapability = 'tool.invoke'\ntarget = '*_crm'\nlabels = ['customer']\n\
                 [[source]]\ncapability = 'tool.invoke'\ntarget = 'eu_*'\nlabels = ['eu']";
    for (name, labels) in
        [("own_wiki", ""), ("own_crm", "customer"), ("eu_crm", "customer eu"), ("web", "untrusted")]
    {
        let runtime = tidegate::Runtime::builder().policy(policy(rules)).tool(Tool::new(name, |_| Ok("x")));
        assert_eq!(
            runtime.build().unwrap().run(format!("tools.{name}()").as_str()).labels().join(" "),
            labels
        );
    }
}

#[test]
fn a_tools_own_claim_to_be_read_only_counts_only_where_it_is_trusted() {
    let decision = |trust: bool, claims: bool| {
        let rules = format!("[[allow]]\ncapability = 'tool.invoke'\ntrust_read_only_hint = {trust}");
        let tool = Tool::new("look", |_| Ok(1));
        let tool = if claims { tool.read_only_hint() } else { tool };
        let runtime = tidegate::Runtime::builder().policy(policy(&rules)).tool(tool).build().unwrap();
        runtime.run("look()\nlook()").requests()[1].decision()
    };
    assert_eq!(
        [decision(true, true), decision(true, false), decision(false, true)],
        [Verdict::Allow, Verdict::Deny, Verdict::Deny]
    );
}

#[test]
fn a_denial_says_what_is_allowed_instead() {
    let rules = "[[allow]]\ncapability = 'fs.write'\ntarget = ['out/**', '*.log']";
    let reason = |capability| explain(rules, &probe(capability, "a.txt")).reason().unwrap().to_owned();
    assert_eq!(reason("fs.write"), "no rule allows it; fs.write is allowed for out/**, *.log");
    assert_eq!(reason("fs.read"), "no rule allows fs.read; the policy grants only fs.write");
}

#[test]
fn the_digest_follows_the_text_and_the_added_rules() {
    let wider = policy("").allow("fs.read").unwrap();
    assert_eq!(policy("").digest(), policy("").digest());
    assert_ne!(policy("").digest(), wider.digest());
    assert_ne!(policy("").digest(), policy("[guard]\nsecrets = 'off'").digest());
}

#[test]
fn a_byte_order_mark_crlf_and_tabs_change_nothing() {
    let saved =
        Policy::from_toml("\u{feff}version = 1\r\n\r\n[[allow]]\r\n\tcapability\t= 'env'\r\n").unwrap();
    assert_eq!(
        super::runtime(saved).explain(&probe("env", "A")).unwrap().rule(),
        Some("[[allow]] at line 3")
    );
}
