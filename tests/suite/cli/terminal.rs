//! What happens only on a terminal: approvals, line editing, Ctrl-C and the status line.

use super::mail_room;
use crate::support::{Terminal, Workspace};

const ASKED: &str = " s left): ";

fn run(workspace: &Workspace, script: &str) -> Terminal {
    Terminal::spawn(workspace.command(&["run", "-c", script, "--max-time=10m"]))
}

fn repl(workspace: &Workspace) -> Terminal {
    let mut terminal = Terminal::spawn(workspace.command(&["repl", "--max-time=10m"]));
    terminal.expect(">>> ");
    terminal
}

#[test]
fn a_person_says_yes_no_or_yes_to_the_like() {
    let script = "for n in range(4):\n    try:\n        print(n, tools.send(n=n))\n    except PermissionError:\n        print(n, 'refused')";
    let workspace = mail_room();
    let mut terminal = run(&workspace, script);
    for (answer, shown) in
        [("perhaps\n", "perhaps"), ("y\n", "0 sent"), ("\n", "1 refused"), ("a\n", "2 sent")]
    {
        terminal.expect(ASKED);
        terminal.send(answer);
        terminal.expect(shown);
    }
    let (code, rest) = terminal.finish();
    assert!(code == 0 && rest.contains("3 sent") && !rest.contains("Allow?"), "{rest}");
}

#[test]
fn untrusted_text_cannot_disguise_the_prompt() {
    let workspace = mail_room();
    let mut terminal =
        run(&workspace, "page = tools.fetch()\nprint('\\x1b[8m', end='\\r')\ntools.send(**page)");
    let shown = terminal.expect("for this run");
    terminal.send("n\n");
    assert_eq!(terminal.finish().0, 3);
    assert!(!shown.contains(['\u{1b}', '\u{202e}', '\r']), "{shown:?}");
    insta::assert_snapshot!(shown);
}

#[test]
fn an_answer_typed_before_the_question_does_not_count() {
    let workspace =
        mail_room().policy("allow = [{ capability = 'fs.read' }]\nask = [{ capability = 'tool.invoke' }]");
    let mut terminal =
        run(&workspace, "import time\nwhile not path_exists('go'): time.sleep(0.01)\ntools.send()");
    terminal.send("y\n");
    terminal.expect("y\r\n");
    workspace.write("go", "");
    terminal.expect(ASKED);
    terminal.send("n\n");
    assert_eq!(terminal.finish().0, 3);
}

#[test]
fn silence_denies() {
    let workspace = mail_room();
    let (code, shown) =
        Terminal::spawn(workspace.command(&["run", "-c", "print(tools.send())", "--max-time=500ms"]))
            .finish();
    assert!(matches!(code, 3 | 4) && !shown.contains("sent"), "{shown}");
}

#[test]
fn later_suspends_the_run() {
    let workspace = mail_room().state();
    let mut terminal = run(&workspace, "tools.send()");
    terminal.expect(ASKED);
    terminal.send("l\n");
    terminal.expect("tidegate resume");
    assert_eq!(terminal.finish().0, 5);
}

#[test]
fn tab_completes_names_methods_tools_and_commands() {
    let workspace = mail_room();
    let mut terminal = repl(&workspace);
    for (keys, shown) in [
        ("len(tools.fe\t()) + 1000\r", "1002\r\n"),
        ("import textw\t\r", "textwrap"),
        ("'abc'.upp\t()\r", "'ABC'"),
        ("greeting = 'hello'\r", "\n"),
        ("greet\t.upp\t()\r", "'HELLO'"),
        ("tools.fe\t()['to']\r", "'x@evil.example'"),
        (":req\t\r", "tool.invoke fetch"),
        ("for n in [20]:\r\tprint(n + 3)\r\r", "23\r\n"),
    ] {
        terminal.send(keys);
        terminal.expect(shown);
        terminal.expect(">>> ");
    }
    terminal.send("\x04");
    assert_eq!(terminal.finish().0, 0);
}

#[test]
fn ctrl_c_stops_the_entry_and_keeps_the_state() {
    let workspace = mail_room();
    let mut terminal = repl(&workspace);
    for (entry, running) in [
        ("kept = 6 * 7; print(kept + 1); [0 for _ in iter(int, 1) if 0]\r", "43\r\n"),
        ("tools.slow()\r", "waiting on tool.invoke slow"),
        ("tools.send()\r", ASKED),
    ] {
        terminal.send(entry);
        terminal.expect(running);
        terminal.interrupt();
        terminal.expect("interrupted");
        terminal.expect(">>> ");
    }
    terminal.send("half typed\x03");
    terminal.expect("Ctrl-D leaves");
    terminal.expect(">>> ");
    terminal.send("kept\r");
    terminal.expect("42\r\n");
}

#[test]
fn the_repl_asks_in_place_takes_a_paste_and_keeps_history_in_the_state_folder() {
    let workspace = mail_room().state();
    let mut terminal = repl(&workspace);
    terminal.send("\x1b[200~def mail():\n\n    return tools.send().upper()\nmail()\x1b[201~\r");
    terminal.expect(ASKED);
    terminal.send("y\n");
    terminal.expect("'SENT'");
    drop(terminal);
    let mut terminal = repl(&workspace);
    terminal.send("\x1b[A");
    terminal.expect("def mail()");
}

#[test]
fn colour_is_for_terminals_and_no_color_turns_it_off() {
    let coloured =
        |workspace: Workspace| Terminal::spawn(workspace.command(&["runs"])).finish().1.contains('\u{1b}');
    assert!(coloured(Workspace::new().env("NO_COLOR", "")));
    assert!(!coloured(Workspace::new()));
    assert!(!Workspace::new().env("NO_COLOR", "").tidegate(&["runs"]).stderr.contains('\u{1b}'));
}

/// Types each line only once its prompt is up, and gives what the last one showed.
fn type_lines(terminal: &mut Terminal, lines: &[&str]) -> String {
    let (last, earlier) = lines.split_last().unwrap();
    for line in earlier {
        terminal.send(&format!("{line}\r"));
        terminal.expect("\n");
        terminal.expect("... ");
    }
    terminal.send(&format!("{last}\r"));
    terminal.expect("\n");
    terminal.expect(">>> ")
}

#[test]
fn blocks_are_indented_as_they_are_typed_and_a_paste_keeps_its_own_indentation() {
    let workspace = Workspace::new();
    let mut terminal = repl(&workspace);
    for (lines, shown) in [
        (
            &["for n in [1, 2]:  # both", "if n > 1:", "print('big')", "\x7felse:", "print('small')", ""][..],
            "small\nbig\n",
        ),
        (&["def sign(n):", "if n < 0:", "return 'minus'", "return 'plus'", ""], ""),
        (&["sign(-1) + sign(1)"], "'minusplus'\n"),
        (
            &["if True:", "text = \"\"\"a:", "b\"\"\"", "print(repr(text), {1:", "2})", ""],
            "'a:\\nb' {1: 2}\n",
        ),
        (&["for n in [7]:\r    if n:\r        print(n)\r    print(n + 1)\r"], "7\n8\n"),
    ] {
        let printed = type_lines(&mut terminal, lines);
        assert!(printed.contains(shown) && !printed.contains("Error"), "{lines:?}: {printed:?}");
    }
}

#[test]
fn the_last_value_help_and_dir_are_at_hand() {
    let workspace = Workspace::new();
    let mut terminal = repl(&workspace);
    for (line, shown) in [
        ("6 * 7", "42\n"),
        ("total = _ + 1", ""),
        ("_, total", "(42, 43)\n"),
        ("dir()", "['total']\n"),
        ("hel\t(read_file)", "asks for fs.read\n"),
    ] {
        let printed = type_lines(&mut terminal, &[line]);
        assert!(printed.contains(shown), "{line}: {printed:?}");
    }
}

#[test]
fn each_hint_can_be_followed_without_leaving() {
    let workspace = Workspace::new()
        .policy("[limits]\noutput = 20\n[fs]\nwrites = 'reviewed'\n[[deny]]\ncapability = 'memory.read'")
        .file("mocks.json", r#"{"fetch": [{"result": "page"}], "send": [{"result": "sent"}]}"#)
        .env("TOKEN", "hunter2");
    let mut terminal = repl(&workspace);
    let mut enter = |line: &str| type_lines(&mut terminal, &[line]);
    enter("kept = 'still here'");
    for (entry, placeholder, filling, then) in [
        (":tools", "FILE for recorded ones", "mocks.json", "not allowed: fetch, send"),
        ("print('x' * 30)", "VALUE", "1KiB", "xxxxxxxxxx\n"),
        ("write_file('my notes', 'hi')", "", "", ":diff"),
        ("fetch()", "", "", "'page'"),
        ("send(body='page')", "", "", "accepts_untrusted"),
        (
            "fetch()",
            " if it changes nothing, or else enter :allow tool.invoke=fetch accepts_untrusted=ARGUMENT,...",
            "",
            "'page'",
        ),
        ("len(env_get('TOKEN')) and 'read'", "", "", "'read'"),
        ("fetch(key=env_get('TOKEN')) and 'passed'", "ARGUMENT", "key", "'passed'"),
    ] {
        let refusal = enter(entry);
        let hint = refusal.split_once("enter :").unwrap_or_else(|| panic!("{entry}: {refusal}")).1;
        let hint = hint.lines().next().unwrap().strip_suffix(placeholder).unwrap();
        enter(&format!(":{hint}{filling}"));
        let printed = enter(entry);
        assert!(printed.contains(then), "{entry} after :{hint}{filling}: {printed}");
    }
    assert!(enter(":allow tool.invoke=send accepts_untrusted=ARGUMENT,...").contains("placeholder"));
    assert!(enter(":diff").contains("+hi") && workspace.read("my notes").is_none());
    assert!(enter(":apply").contains("applied my notes") && workspace.read("my notes").is_some());

    assert!(enter("memory_keys()").contains("enter :policy"));
    workspace
        .write("../policy.toml", "version = 1\n[limits]\noutput = 20\n[[allow]]\ncapability = 'memory.read'");
    enter(":policy");
    assert!(enter("print(memory_keys(), kept, fetch(), 'x' * 30)").contains("[] still here page xxx"));
}
