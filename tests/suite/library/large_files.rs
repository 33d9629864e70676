//! Files above the size of one value, which is made small here so that they need not be huge.

use super::{FILES, requests};
use crate::support::Workspace;

const SMALL_VALUES: &str = "[limits]\nvalue_size = '256KiB'\nmemory = '8MiB'\ntime = '5m'\n";
const ASKS: &str = "[[ask]]\ncapability = 'tool.invoke'\n";
/// What one request reads under those limits.
const PIECE: usize = 64 << 10;

fn lines(count: usize) -> String {
    (0..count).map(|number| format!("{number:07} é {}\r\n", "x".repeat(487))).collect()
}

fn workspace(rules: &str) -> Workspace {
    Workspace::new().policy(&format!("{FILES}{rules}{SMALL_VALUES}")).tools(r#"{"send": [{"result": 1}]}"#)
}

#[test]
fn a_file_larger_than_the_memory_limit_is_read_copied_and_sought() {
    let (content, workspace) = (lines(24_000), workspace(""));
    workspace.write("big.log", &content);
    let script = "
import shutil
print(sum(line.endswith('x\\n') for line in open('big.log')))
with open('big.log', 'rb') as file:
    print(file.seek(-500, 2), file.read(7), file.seek(500 * 131), file.readline()[:7], file.tell())
shutil.copy('big.log', 'copy.log')";
    assert_eq!(workspace.run(script).exits(0).stdout, "24000\n11999500 b'0023999' 65500 b'0000131' 66000\n");
    assert!(workspace.read("copy.log").unwrap() == content);
}

#[test]
fn a_large_file_can_be_added_to_and_read_back_but_not_changed_in_place() {
    let script = "
with open('big.txt', 'w+') as file:
    for number in range(3000):
        file.write(f'{number:0199}\\n')
    file.seek(0)
    print(sum(map(int, file)), file.tell())
    file.seek(5)
    try:
        file.write('x')
    except OSError as error:
        print(error)
with open('big.txt', 'r+b') as file:
    file.seek(0, 2)
    file.write(b'end')
    print(file.seek(-5, 2), file.read(), file.truncate(200))";
    let workspace = workspace("");
    let refusal = "a file this large can only be added to: write a new one, and os.replace() it";
    assert_eq!(
        workspace.run(script).exits(0).stdout,
        format!("4498500 600000\n{refusal}\n599998 b'9\\nend' 200\n")
    );
    assert_eq!(workspace.read("big.txt").unwrap(), "0".repeat(199) + "\n");
}

#[test]
fn a_small_file_is_one_request_each_way() {
    let report = workspace("")
        .file("a", lines(400))
        .report("lines = list(open('a'))\nopen('b', 'w').writelines(lines)");
    assert_eq!(requests(&report), ["read_bytes a", "_host.open_write b", "write_file b"]);
}

#[test]
fn a_private_key_is_secret_wherever_a_piece_or_a_seek_cuts_it() {
    let key =
        format!("-----BEGIN {0}-----\n{1}\n-----END {0}-----\n", "RSA PRIVATE KEY", "hunter2".repeat(200));
    for before in [5 * PIECE - 8, 5 * PIECE - 500] {
        let workspace =
            workspace("").file("big.log", format!("{}\n{key}{}", ".".repeat(before - 1), lines(400)));
        let script = format!(
            "
print(open('big.log').read(3))
print([line for line in open('big.log') if 'hunter' in line][0])
file = open('big.log', 'rb')
file.seek({before} + 600)
print(file.read(50))"
        );
        assert_eq!(workspace.run(&script).exits(0).stdout, "...\n[secret]\n[secret]\n");
    }
}

#[test]
fn a_large_file_keeps_the_labels_of_what_was_written_to_it() {
    let workspace = workspace("accepts_secret = ['content']\n")
        .file(".env", "KEY=hunter2")
        .file("big.log", lines(1000))
        .state();
    workspace.run("append_file('big.log', read_file('.env'))").exits(0);
    assert_eq!(workspace.run("print(open('big.log').read()[-7:])").exits(0).stdout, "[secret]\n");
}

#[test]
fn a_resume_reads_a_large_file_again_and_stops_if_any_of_it_has_changed() {
    let (content, workspace) = (lines(4000), workspace(ASKS).state());
    workspace.write("big.log", &content);
    let waiting = workspace
        .report("file = open('big.log')\nfirst = file.read(7)\ntools.send()\nprint(first, len(list(file)))");
    let resume = || workspace.tidegate(&["resume", waiting["run_id"].as_str().unwrap(), "--approve"]);
    for entry in std::fs::read_dir(workspace.path("../state")).unwrap() {
        let stored = std::fs::read(entry.unwrap().path()).unwrap_or_default();
        let stored = String::from_utf8_lossy(&stored);
        // "xxx" is "eHh4" in base64, and "787878" in hexadecimal.
        assert!(["xxx", "eHh4", "787878"].iter().all(|spelling| !stored.contains(&spelling.repeat(20))));
    }
    workspace.write("big.log", content.replace("0003999", "changed"));
    let stopped = resume();
    assert!(stopped.code != 0 && stopped.stderr.contains("the large file that it got from"), "{stopped}");
    workspace.write("big.log", &content);
    assert_eq!(resume().exits(0).stdout, "0000000 4000\n");
}

#[test]
fn a_staged_large_file_is_read_back_across_a_resume_and_lands_at_the_end() {
    let workspace = workspace(&format!("{ASKS}[fs]\nwrites = 'staged'\n")).state();
    let script = "
with open('big.txt', 'w') as file:
    file.write('a' * 600_000)
size = len(open('big.txt').read())
tools.send()
print(size)";
    let waiting = workspace.report(script);
    assert_eq!(workspace.read("big.txt"), None);
    let done = workspace.tidegate(&["resume", waiting["run_id"].as_str().unwrap(), "--approve"]).exits(0);
    assert_eq!((done.stdout.as_str(), workspace.read("big.txt").unwrap().len()), ("600000\n", 600_000));
}
