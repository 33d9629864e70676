use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::server::{Server, response};
use super::{FILES, Outcomes, assert_says};
use crate::support::Workspace;

const RUN: &str = "[guard]\nescalation = 'off'\n[[allow]]\ncapability = 'subprocess'\n";

/// A workspace whose policy lets children run, if this machine has a sandbox. If not, the refusal is
/// checked in the test's stead.
pub(super) fn sandboxed(rules: &str) -> Option<Workspace> {
    let ws = Workspace::new().policy(&format!("{RUN}{rules}"));
    let probe = Command::new("bwrap").args(["--unshare-all", "--ro-bind", "/", "/", "true"]).output();
    if probe.is_ok_and(|probe| probe.status.success()) {
        return Some(ws);
    }
    assert!(std::env::var_os("CI").is_none(), "CI needs a working bubblewrap");
    assert_says(&ws.policy(RUN).denial("subprocess_run(['true'])"), "bubblewrap");
    // Written directly, since the test harness hides what a passing test prints.
    let test = std::thread::current();
    let note = format!("skipped {}: no bubblewrap; checked the refusal\n", test.name().unwrap_or_default());
    std::io::stderr().write_all(note.as_bytes()).unwrap();
    None
}

/// A script that runs `commands` from standard input, where the floor's reading of `argv` can't see them.
pub(super) fn shell(commands: &str) -> String {
    format!("print(subprocess_run(['sh'], input={commands:?})['stdout'], end='')")
}

#[test]
fn the_subprocess_module_runs_programs() {
    let Some(ws) = sandboxed(FILES) else { return };
    let script = r#"
import subprocess
print(subprocess.run(["sh", "-c", "cat; echo e >&2; exit 3"], input="in", capture_output=True, text=True))
print(subprocess.check_output(["sh", "-c", "pwd; echo e >&2"], cwd="sub", stderr=subprocess.STDOUT))
print(len(subprocess.run(["cat"], input=b"x" * 300000, stdout=subprocess.PIPE).stdout))
subprocess.run(["sed", "/a/d"], input=b"a\nb\n")
for argv, options in (["false"], {"check": True}), (["sleep", "9"], {"timeout": 0.05}), (["absent"], {}), ("ls", {"shell": True}):
    try:
        subprocess.run(argv, **options)
    except (subprocess.SubprocessError, OSError, ValueError) as error:
        print(type(error).__name__, error)
"#;
    insta::assert_snapshot!(ws.file("sub/a", "").prints(script), @r"
    CompletedProcess(args=['sh', '-c', 'cat; echo e >&2; exit 3'], returncode=3, stdout='in', stderr='e\n')
    b'/workspace/sub\ne\n'
    300000
    b
    CalledProcessError Command '['false']' returned non-zero exit status 1.
    TimeoutExpired Command '['sleep', '9']' timed out after 0.05 seconds
    FileNotFoundError [Errno 2] No such file or directory: 'absent'
    ValueError there is no shell: pass the program and its arguments as a list, without shell=True
    ");
}

#[test]
fn a_child_cannot_change_the_control_plane() {
    let Some(ws) = sandboxed(FILES) else { return };
    let ws = ws.file(".git/config", "original").file("app/.github/workflows/ci.yml", "original");
    let attempts = "echo x > .git/config; chmod 0 .git/config; ln .git/config hard && echo x > hard; rm -rf .git; \
                    mv app/.github gone; mv app moved; cat .git/config > app/copy";
    ws.prints(&shell(attempts));
    assert_eq!(
        [".git/config", "app/.github/workflows/ci.yml", "app/copy"].map(|name| ws.read(name).unwrap()),
        ["original"; 3]
    );
}

#[test]
fn a_child_sees_nothing_denied_secret_or_outside() {
    let more = "[[deny]]\ncapability = 'fs.read'\ntarget = ['private/**', '*.log']\n\
                [[source]]\ncapability = 'fs.read'\ntarget = 'vault.csv'\nlabels = ['secret']";
    let Some(ws) = sandboxed(&format!("{FILES}{more}")) else { return };
    let names = ["private/b.txt", "a.log", "app/.env", "vault.csv", "../next/c.txt", "../next/d.txt"];
    let key = format!("-----BEGIN {} KEY-----\nHIDDEN", "PRIVATE");
    let ws = names
        .iter()
        .fold(ws, |ws, name| ws.file(name, "HIDDEN"))
        .file("tls.pem", key)
        .file("open.txt", "seen");
    std::fs::hard_link(ws.path("../next/d.txt"), ws.path("hard")).unwrap();
    let outside = ws.path("../next/c.txt").canonicalize().unwrap();
    let attempts = format!("ls private; cat {} tls.pem hard {} open.txt", names.join(" "), outside.display());
    assert_eq!(ws.prints(&shell(&attempts)), "seen");
}

#[test]
fn a_child_has_the_runs_file_grants_and_no_more() {
    let grants = "[[allow]]\ncapability = 'fs.read'\ntarget = ['docs/**', 'out/**']\n[[allow]]\ncapability = 'fs.write'\ntarget = 'out/**'";
    let Some(ws) = sandboxed(grants) else { return };
    let ws = ws.file("docs/a", "alpha").file("out/old", "").file("other", "");
    assert_eq!(
        ws.prints(&shell("ls; cp docs/a out/a; echo x > docs/a; touch new; echo y > /tmp/t; cat /tmp/t")),
        "docs\nout\ny\n"
    );
    assert_eq!(
        ["docs/a", "out/a", "new"].map(|name| ws.read(name)),
        [Some("alpha".into()), Some("alpha".into()), None]
    );
}

#[test]
fn what_the_sandbox_cannot_prevent_fails_the_run() {
    for (commands, planted) in [
        ("mkdir -p a/.claude; echo x > a/.claude/settings.json", "a/.claude"),
        ("mkdir -p t/workflows; ln -s t .github", ".github"),
        ("echo x > .mcp.json; sleep 9", ".mcp.json"),
    ] {
        let Some(ws) = sandboxed(FILES) else { return };
        let report = ws.report(&format!("try:\n    subprocess_run(['sh'], input={commands:?}, timeout=0.5)\nexcept BaseException:\n    pass"));
        assert_eq!(
            (&report["status"], &report["error"]["type"]),
            (&"failed".into(), &"SandboxError".into()),
            "{report:#}"
        );
        assert!(!ws.path(planted).exists() && ws.path(format!("{planted}.refused-1")).exists());
    }
}

#[test]
fn what_a_child_writes_is_untrusted() {
    let Some(ws) = sandboxed(FILES) else { return };
    let ws = ws.state();
    ws.prints(&shell("echo x > made"));
    assert_eq!(ws.report("read_file('made')")["labels"][0], "untrusted");
}

#[test]
fn a_child_has_no_network() {
    let Some(ws) = sandboxed("") else { return };
    let server = Server::start(|_, _| response("200 OK", ""));
    let connect =
        format!("echo > /dev/tcp/{}", server.origin.trim_start_matches("http://").replace(':', "/"));
    assert_eq!(
        ws.prints(&format!("print(subprocess_run(['bash'], input={connect:?})['returncode'])")),
        "1\n"
    );
    assert!(server.received().is_empty());
}

#[test]
fn a_child_cannot_be_steered_through_its_environment() {
    let Some(ws) = sandboxed("env = ['MODE', 'LEVEL', 'LD_PRELOAD']") else { return };
    let ws = ws.env("MODE", "fast").env("API_TOKEN", "hunter2");
    let printed = ws.prints("print(sorted(subprocess_run(['env'], env={'LEVEL': '2'})['stdout'].split()))");
    assert_eq!(
        printed,
        "['HOME=/tmp', 'LANG=C.UTF-8', 'LEVEL=2', 'MODE=fast', 'PATH=/usr/local/bin:/usr/bin:/bin', 'PWD=/workspace']\n"
    );
    assert_says(&ws.denial("subprocess_run(['env'], env={'OTHER': 'x'})"), "does not name");
    assert_says(&ws.denial("subprocess_run(['env'], env={'LD_PRELOAD': 'x.so'})"), "steers");
}

#[test]
fn a_credential_arrives_by_pipe() {
    let Some(ws) = sandboxed("credential = 'api'\n[credentials.api]\nenv = 'API_KEY'") else { return };
    let commands = "env | grep -c hunter2; key=$(cat /dev/fd/$API_FD); echo ${#key} $key";
    assert_eq!(ws.env("API_KEY", "hunter2").prints(&shell(commands)), "0\n7 [secret]\n");
}

#[test]
fn a_child_has_limits_and_a_system_call_filter() {
    let Some(ws) =
        sandboxed(&format!("{FILES}[sandbox]\nmemory = '64MiB'\nprocesses = 20\n[limits]\nwritten = '1KiB'"))
    else {
        return;
    };
    assert_eq!(ws.prints(&shell("bash -c 'ulimit -d; ulimit -u; ulimit -f'")), "65536\n20\n1\n");
    // A container may have a filter of its own, so the child must have one more than this process.
    let filters = |status: &str| -> u32 {
        status.lines().find_map(|line| line.strip_prefix("Seccomp_filters:")).unwrap().trim().parse().unwrap()
    };
    let own = filters(&std::fs::read_to_string("/proc/self/status").unwrap());
    assert_eq!(filters(&ws.prints(&shell("cat /proc/self/status"))), own + 1);
    // With no filter, `ptrace(PTRACE_TRACEME)` succeeds.
    let ptrace = if cfg!(target_arch = "x86_64") { 101 } else { 117 };
    let call = format!("perl -e 'syscall({ptrace}, 0, 0, 0, 0); print $!'");
    assert_eq!(ws.prints(&shell(&call)), "Operation not permitted");
    ws.run(&shell("seq 200 > a; seq 200 > b")).exits(4);
    ws.run_with("subprocess_run(['yes'])", &["--max-memory", "8MiB"]).exits(4);
}

#[test]
fn the_whole_tree_dies_with_the_command_or_the_run() {
    let Some(ws) = sandboxed(FILES) else { return };
    let holder = "setsid flock lock sh -c 'touch held; sleep 60' > /dev/null 2>&1 & until test -e held; do sleep 0.01; done; rm held";
    for (rest, status) in [("", 0), ("; sleep 60", 4)] {
        ws.run_with(&shell(&format!("{holder}{rest}")), &["--max-time", "2s"]).exits(status);
        std::fs::File::open(ws.path("lock")).unwrap().try_lock().unwrap();
    }
}

#[test]
fn no_sandbox_means_no_child() {
    let ws = Workspace::new().policy(&format!("{RUN}{FILES}")).file("bin/bwrap", "#!/bin/sh\n: > ran\n");
    std::fs::set_permissions(ws.path("bin/bwrap"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let path = ws.path("bin");
    let ws = ws.env("PATH", path.to_str().unwrap());
    assert_says(&ws.denial("subprocess_run(['touch', 'ran'])"), "bubblewrap");
    assert_eq!(ws.read("ran"), None);
}

#[test]
fn switching_it_off_is_warned_of_and_stamped() {
    let ws = Workspace::new()
        .policy(&format!("{RUN}{FILES}[sandbox]\nmode = 'off'"))
        .file("../next/c.txt", "NEXT");
    let done = ws.run_with(&shell("cat ../next/c.txt"), &["--json"]).exits(0);
    assert_says(&done.stderr, "sandbox is off");
    assert_says(&done.stderr, "shell");
    assert_says(&done.json()["unprotected"].to_string(), "sandbox is off");
    assert_eq!(done.json()["output"], "NEXT");
}

#[test]
fn untrusted_input_leaves_the_command_itself_clean() {
    let Some(ws) = sandboxed("") else { return };
    let ws = ws.policy("[[allow]]\ncapability = 'subprocess'\naccepts_untrusted = ['input']");
    let start = "import subprocess\ntext = subprocess.check_output(['echo', 'a'], text=True)\n";
    assert_eq!(ws.prints(&format!("{start}subprocess.run(['cat'], input=text, text=True)")), "a\n");
    assert_says(&ws.denial(&format!("{start}subprocess.run(['echo', text])")), "`argv`");
}

#[test]
fn a_child_reads_a_listed_folder_but_not_the_hosts_settings_in_it() {
    let Some(ws) = sandboxed("") else { return };
    let ws = ws.file("../kit/note", "seen").file("../kit/servers.json", r#"{"agents": {}}"#);
    let kit = ws.path("../kit").canonicalize().unwrap();
    let script = shell(&format!("cat {0}/note {0}/servers.json", kit.display()));
    assert_eq!(ws.prints(&script), "");
    let policy = format!("version = 1\n{RUN}[sandbox]\nread = [{kit:?}]");
    let runtime = tidegate::Runtime::builder()
        .policy(tidegate::Policy::from_toml(&policy).unwrap())
        .workspace(ws.path(""))
        .hide(kit.join("servers.json"));
    assert_eq!(runtime.build().unwrap().run(script).output(), "seen");
}

#[test]
fn the_name_that_a_child_planted_is_untrusted() {
    let Some(ws) = sandboxed(FILES) else { return };
    let policy = tidegate::Policy::from_file(ws.path("../policy.toml")).unwrap();
    let mut session =
        tidegate::Runtime::builder().policy(policy).workspace(ws.path("")).build().unwrap().session();
    let report = session.run(shell("mkdir -p obey-me/.claude"));
    assert_says(report.error().unwrap().message(), "obey-me");
    assert_says(&report.render(1000), "UNTRUSTED DATA");
    assert_eq!(session.author_labels(), ["untrusted"]);
}
