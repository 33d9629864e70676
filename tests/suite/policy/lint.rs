//! `Policy::lint`

use tidegate::{Draft, Policy};

use super::policy;

fn kinds(rules: &str) -> Vec<String> {
    policy(rules).lint().iter().map(|finding| finding.kind().to_owned()).collect()
}

#[test]
fn each_kind_is_found() {
    let findings = policy(
        "allow = [
            { capability = 'fs.read', target = ['docs/**', 'crm/**'] },
            { capability = 'fs.read', target = 'docs/a/*.md' },
            { capability = 'fs.read', target = 'private/notes/**' },
            { capability = 'fs.write', accepts_untrusted = ['contents'] },
            { capability = 'subprocess', target = 'python3' },
            { capability = 'tool.invoke', read_only = true },
            { capability = 'tool.invoke', target = 'post', accepts_untrusted = ['body'], other_args = ['n'] },
            { capability = 'network', target = 'https://a.example/admin/x' },
        ]
        deny = [
            { capability = 'fs.read', target = 'private/**' },
            { capability = 'fs.read', target = '/home/me/project/keys/**' },
            { capability = 'network', target = 'a.example/admin/**' },
        ]
        source = [{ capability = 'fs.read', target = 'sales/**', labels = ['customer'] }]
        guard.secrets = 'off'
        sandbox.mode = 'off'",
    )
    .lint();
    insta::assert_snapshot!(findings.iter().map(|finding| format!("{finding}\n")).collect::<String>());
}

#[test]
fn a_way_out_needs_all_three_parts() {
    let read = "[[allow]]\ncapability = 'fs.read'\n";
    let post = "[[allow]]\ncapability = 'tool.invoke'\ntarget = 'post'\naccepts_untrusted = ['body']\n";
    assert_eq!(kinds(&format!("{read}{post}")), ["way-out"]);
    for rules in [
        post.to_owned(),
        format!("{read}{post}args = {{ repo = 'acme/app' }}"),
        format!("{read}{post}[[source]]\ncapability = 'tool.invoke'\nlabels = []"),
        format!("{read}[[allow]]\ncapability = 'tool.invoke'\ntarget = 'post'"),
    ] {
        assert_eq!(kinds(&rules), [""; 0], "{rules}");
    }
}

#[test]
fn a_conditional_or_narrower_deny_does_not_shadow() {
    let allow = "[[allow]]\ncapability = 'fs.read'\ntarget = 'docs/**'\n[[deny]]\ncapability = 'fs.read'\n";
    for deny in ["after = 'untrusted'", "target = 'docs/*'", "target = 'doc/**'"] {
        assert_eq!(kinds(&format!("{allow}{deny}")), [""; 0], "{deny}");
    }
}

#[test]
fn the_starter_is_clean_and_its_comments_are_valid_rules() {
    assert_eq!(Policy::from_toml(Draft::STARTER).unwrap().lint(), []);
    let is_setting = |line: &&str| line.starts_with('[') || line.contains(" = ");
    let uncommented: Vec<&str> =
        Draft::STARTER.lines().map(|line| line.trim_start_matches("# ")).filter(is_setting).collect();
    assert!(Policy::from_toml(&uncommented.join("\n")).unwrap().to_string().contains("send_email"));
}

#[test]
fn starts_sets_and_otherwise_are_understood() {
    let command =
        |starts: &str| format!("[[allow]]\ncapability = 'subprocess'\nargs.argv = {{ starts = {starts} }}\n");
    let pay = "[[allow]]\ncapability = 'tool.invoke'\ntarget = 'pay'\n[[ask]]\ncapability = 'tool.invoke'\n";
    let feeds = "[[source]]\ncapability = 'tool.invoke'\ntarget = 'pay'\nlabels = []\nadds_to = 'payees'\n";
    for (rules, expected) in [
        (command("['wc', '-l']") + "[[allow]]\ncapability = 'fs.write'\ntarget = 'out/**'", ""),
        (
            command("['pytest']") + "[[allow]]\ncapability = 'fs.write'\ntarget = 'out/**'",
            "write-and-execute",
        ),
        (command("['python3', '-c']"), "broad-grant"),
        (command("['diff']") + "target = 'git'", "never-applies"),
        (pay.to_owned(), "never-applies"),
        (format!("{pay}otherwise = true"), ""),
        (format!("{pay}otherwise = true\n{feeds}"), "never-applies"),
    ] {
        assert_eq!(kinds(&rules).join(" "), expected, "{rules}");
    }
}

#[test]
fn a_draft_bounds_each_command_by_how_it_starts() {
    let script = "subprocess_run(['git', 'diff', 'a.py'], cwd='src')\nsubprocess_run(['git', 'status'])\nsubprocess_run(['cat', 'a.py'])";
    let draft = Draft::for_script(&super::runtime(policy("")).check(script, &tidegate::RunOptions::new()))
        .to_string();
    let runtime = super::runtime(Policy::from_toml(&draft).unwrap());
    let status = |script| runtime.check(script, &tidegate::RunOptions::new()).status();
    assert_eq!(status(script), tidegate::Status::Completed, "{draft}");
    assert_eq!(status("subprocess_run(['git', 'push'])"), tidegate::Status::Denied, "{draft}");
}

#[test]
fn patterns_with_the_habits_of_other_tools_are_found_and_warned_of() {
    let deny = |capability: &str, target: &str| {
        format!("[[deny]]\ncapability = '{capability}'\ntarget = '{target}'")
    };
    for (rules, words) in [
        (deny("fs.read", "secret/*.{txt, pem}"), "a space after a comma"),
        (deny("fs.read", "secret/** "), "ends with a space"),
        (deny("fs.read", "a/*.pem,b/*.pem"), "write a list"),
        (deny("fs.read", "!public/**"), "doesn't negate"),
        (deny("network", ".evil.example"), "matches no host"),
        ("[floor]\nprotect = ['/srv/project/secret']".to_owned(), "under no [[mount]]"),
    ] {
        assert!(policy(&rules).lint().iter().any(|finding| finding.message().contains(words)), "{rules}");
        assert!(super::runtime(policy(&rules)).warnings().concat().contains(words), "{rules}");
    }
    assert_eq!(policy(&deny("fs.read", "keys/*.{txt,pem}")).lint(), []);
}

#[test]
fn a_deny_on_a_url_covers_what_is_below_it() {
    for (pattern, below, beside) in [
        ("https://evil.example/", "https://evil.example/x", "https://other.example/x"),
        ("https://a.example/admin", "https://a.example/admin/x", "https://a.example/administer"),
        ("https://a.example/admin/", "https://a.example/admin", "https://a.example/"),
    ] {
        assert_eq!([below, beside].map(|url| super::deny_matches("network", pattern, url)), [true, false]);
    }
}
