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

#[test]
fn help_describes_functions_classes_modules_tools_and_values() {
    let input = r#"
def pay(to, /, amount=1.5, *, memo=[], **more):
    """Pays someone.

    Once."""
class Invoice:
    "A bill."
    def __init__(self, total, *lines): self.total = total
    def send(self): pass
import shlex
help(pay)
help(Invoice)
help(Invoice(1))
help('a'.split)
help(write_file)
help(open)
help(range)
help(shlex)
help(tools)
help(fetch)
help(tools.absent)
help(env_get('TOKEN'))
def leak(token=env_get('TOKEN')): pass
help(leak)"#;
    let workspace = mail_room().env("TOKEN", "hunter2");
    insta::assert_snapshot!(workspace.piping(input, &["--allow=env"]));
}

#[test]
fn help_gives_a_tools_description_and_parameters() {
    let schema = serde_json::json!({"properties": {"to": {"type": "string", "description": "Who"}, "cc": {}}, "required": ["to"]});
    let tool =
        tidegate::Tool::new("mail.send-now", |_| Ok(())).description("Sends a mail.").input_schema(schema);
    let mut session = tidegate::Runtime::builder().tool(tool).build().unwrap().session().for_person();
    let report = session.run("help(tools.mail.send_now)");
    assert_eq!(report.output(), "tools.mail.send_now(to, cc=...)\n    Sends a mail.\n    to: string; Who\n");
}

#[test]
fn the_last_value_keeps_its_labels_and_gives_way_to_a_variable_of_that_name() {
    let input = "fetch()['to']\nNone\n1 / 0\n:labels _\n_ = 'mine'\n5\n_\ndel _\n6\n_ + 1";
    let shown = "'x@evil.example'\nuntrusted from tool fetch (line 1)\n5\n'mine'\n6\n7\n";
    assert_eq!(mail_room().piping(input, &[]).stdout, shown);
}

#[test]
fn scripts_and_tools_named_help_are_as_they_were() {
    let workspace = Workspace::new().state();
    for script in ["1", "_", "help(len)", "dir()"] {
        workspace.run_with(script, &["--session=chat"]).exits(i32::from(script != "1"));
    }
    let workspace = Workspace::new().tools(r#"{"help": [{"result": "a tool"}]}"#);
    assert_eq!(workspace.piping("help(topic=1)", &["--allow=tool.invoke"]).stdout, "'a tool'\n");
}

#[test]
fn a_bad_setting_changes_nothing_and_a_good_one_keeps_the_guard() {
    let input = "\
page = fetch()
:allow fs.write
:limit tme 1s
:limit time soon
:limit time
:allow tool.invoke=send readonly
:policy absent.toml
:mock-tools bad.json
:mock-tools ../tools.json
:apply
:limit calls 5
:policy
write_file('a', page['to'])
:allow fs.write=a accepts_untrusted=content
write_file('a', page['to'])
:labels read_file('a')";
    let workspace = mail_room().file("bad.json", "// mine\n{}");
    insta::assert_snapshot!(workspace.piping(input, &["--allow=fs.read"]));
}

#[test]
fn a_failed_entrys_staged_writes_are_applied_or_discarded_from_the_store() {
    let workspace =
        Workspace::new().policy("[fs]\nwrites = 'staged'\n[[allow]]\ncapability = 'fs.write'").state();
    let done =
        workspace.piping("write_file('a', ''); 1 / 0\n:discard\nwrite_file('b', ''); 1 / 0\n:apply", &[]);
    assert_eq!(done.stdout, "discarded a\napplied b\n", "{done}");
    assert!(workspace.read("a").is_none() && workspace.read("b").is_some() && done.stderr.contains(":diff"));
}

#[test]
fn a_grant_with_terms_is_recorded_so_that_the_run_can_be_judged_again() {
    let workspace = mail_room().state();
    let input = "page = fetch()\n:allow fs.write=a accepts_untrusted=content\nwrite_file('a', page['to'])";
    workspace.piping(input, &[]);
    assert_eq!(workspace.read("a").unwrap(), "x@evil.example");
    let same = "[[allow]]\ncapability = 'fs.write'\naccepts_untrusted = 'content'";
    workspace.write("new.toml", format!("{}\n{same}", workspace.read("../policy.toml").unwrap()));
    let mut test = std::process::Command::new(crate::support::binary());
    test.args(["policy", "test", "new.toml", "--strict", "--state=../state"]).current_dir(workspace.path(""));
    let done = test.output().unwrap();
    assert!(done.status.success(), "{done:?}");
}
