//! The REPL, with piped input.

use super::mail_room;
use crate::support::Workspace;

#[test]
fn state_lasts_through_blocks_and_errors() {
    let input = "\
total = 40
def add(n):
    result = total + n

    return result
add(2)
for n in [
    1,
    2,
]:
    print(n)
else:
    print('end')
'''two

lines'''
1 / 0
x = = 1
# a comment
if total:
    print('last')";
    insta::assert_snapshot!(Workspace::new().piping(input, &[]));
}

#[test]
fn the_colon_commands() {
    let input = "\
:help
:caps
:tools
page = tools.fetch()
:labels page['to'].upper()
:labels n
read_file('a.py')
:allow fs.raed
:allow fs.read=*.py
read_file('a.py')
:load a.py
loaded
:requests
:reset
page
n
:load
:nonsense
:quit
print('never')";
    insta::assert_snapshot!(
        mail_room().file("a.py", "loaded = n + 1").piping(input, &["repl", "--input=n=1"])
    );
}

#[test]
fn limits_apply_to_each_entry() {
    let done = Workspace::new().piping(
        "x = 1\nprint('1234567')\nprint('1234567')\nprint('too long for it')\nx",
        &["repl", "--max-output=10"],
    );
    assert!(done.stdout.starts_with("1234567\n1234567\n") && done.stdout.ends_with("1\n"), "{done}");
    assert_eq!(done.stderr.matches("output limit").count(), 1, "{done}");
}

#[test]
fn what_a_person_has_been_shown_does_not_label_what_they_type() {
    let done = mail_room().piping("tools.fetch()['to']\n:labels 'typed'", &[]);
    assert_eq!(done.stdout, "'x@evil.example'\nno labels\n");
}

#[test]
fn json_gives_a_report_for_each_entry() {
    let lines = Workspace::new().piping("x = 2\r\nx * 2\r\n", &["--json"]).exits(0).stdout;
    let value = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["value"].to_string();
    assert_eq!(lines.lines().map(value).collect::<Vec<_>>(), ["null", "4"]);
}
