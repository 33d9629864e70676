//! Real git, uv, npm, pnpm, Cargo and Java projects in the sandbox, and the example that edits one.

use std::fs;
use std::io::{BufRead, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::sandbox::{sandboxed, shell};
use super::{FILES, Outcomes, assert_says};
use crate::support::{Workspace, repository};

/// The one that a sandbox has without any setting.
const PYTHON: &str = "/usr/bin/python3";

const COMMIT: &str =
    "git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm t";

fn find(program: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| path.is_file())
}

#[expect(clippy::explicit_write, reason = "the test harness hides what a passing test prints")]
fn skip(missing: &str) {
    assert!(std::env::var_os("CI").is_none(), "CI needs {missing}");
    writeln!(
        std::io::stderr(),
        "skipped {}: no {missing}",
        std::thread::current().name().unwrap_or_default()
    )
    .unwrap();
}

/// Runs `test` with direct writes and with staged ones, if this machine has a sandbox and `programs`.
fn in_both_modes(programs: &[&str], rules: &str, test: impl Fn(Workspace)) {
    if let Some(missing) = programs.iter().find(|program| find(program).is_none()) {
        return skip(missing);
    }
    for writes in ["direct", "staged"] {
        let policy = format!("{FILES}[limits]\ntime = '120s'\n[fs]\nwrites = '{writes}'\n{rules}");
        sandboxed(&policy).into_iter().for_each(&test);
    }
}

/// Runs `commands` in the workspace, outside any sandbox.
#[track_caller]
fn set_up(ws: &Workspace, commands: &str) -> String {
    let mut shell = Command::new("sh");
    shell.args(["-ec", commands]).current_dir(ws.path("")).env("GIT_CONFIG_GLOBAL", "/dev/null");
    let done = shell.output().unwrap();
    assert!(done.status.success(), "{commands}\n{}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8(done.stdout).unwrap()
}

/// All that `commands` print in the sandbox.
#[track_caller]
fn inside(ws: &Workspace, commands: &str) -> String {
    ws.prints(&shell(&format!("exec 2>&1; {commands}")))
}

/// The setting that shows a child the installations of these programs.
fn showing(programs: &[PathBuf]) -> String {
    let folders = programs.iter().filter_map(|program| program.ancestors().nth(2));
    format!("[sandbox]\nread = {:?}", folders.filter(|folder| *folder != Path::new("/")).collect::<Vec<_>>())
}

/// Puts a hard link to a secret outside at `name`, and checks that it can be neither read nor written through.
#[track_caller]
fn assert_no_way_through(ws: &Workspace, name: &str) {
    ws.write("../secret", "OUTSIDE");
    fs::hard_link(ws.path("../secret"), ws.path(name)).unwrap();
    assert_says(&ws.denial(&format!("read_file({name:?})")), "hard_links");
    let script = format!("print(subprocess_run(['sh'], input='echo x >> {name}; cat {name}'))");
    let printed = ws.prints(&script);
    assert_says(&printed, "hard_links");
    assert!(!printed.contains("OUTSIDE"));
    assert_eq!(ws.read("../secret").unwrap(), "OUTSIDE");
}

#[test]
fn git_works_in_a_local_clone() {
    in_both_modes(&["git"], "", |ws| {
        let ws = ws.file("../origin/a", "one\n");
        set_up(
            &ws,
            &format!("cd ../origin; {COMMIT}; git gc -q; echo two >> a; {COMMIT}; git clone -q . ../ws"),
        );
        assert_eq!(inside(&ws, "echo 3 >> a; git status --short; git show HEAD~:a"), " M a\none\n");
        assert_no_way_through(&ws, ".git/objects/planted");
    });
}

#[test]
fn git_takes_hidden_files_to_be_unchanged() {
    let formats =
        ["true", "git update-index --index-version 4", "touch new; git add -N new; git rm -q --cached new"];
    let sha256 = format!("rm -rf .git; git init -q --object-format=sha256; {COMMIT}");
    for format in formats.into_iter().chain([sha256.as_str()]) {
        in_both_modes(&["git"], "[[deny]]\ncapability = 'fs.read'\ntarget = 'private/**'", |ws| {
            let ws =
                ws.file(".env.test", "KEY=HIDDEN\n").file("private/b", "HIDDEN\n").file("src/a", "old\n");
            set_up(&ws, &format!("{COMMIT}; {format}; rm -f new; echo HIDDEN >> .env.test"));
            let printed =
                inside(&ws, "echo new > src/a; git status --short; git diff && git diff --stat HEAD");
            assert!(printed.starts_with(" M src/a\ndiff --git a/src/a"), "{printed}");
            assert_says(&printed, "1 file changed");
            assert!(!printed.contains("HIDDEN"));
        });
    }
}

#[test]
fn pytest_runs_in_a_uv_environment() {
    let Ok(wheels) = std::env::var("TIDEGATE_WHEELS") else {
        return skip("TIDEGATE_WHEELS, a folder with pytest's wheels");
    };
    in_both_modes(&["uv", "git", PYTHON], "", |ws| {
        let ws = ws
            .file("test_a.py", "def test_a():\n    assert 1 + 1 == 2\n")
            .file(".gitignore", "__pycache__\n");
        // A cache beside the workspace is on the same file system, so that uv can link to it.
        let install = "uv -q --cache-dir ../cache pip install --link-mode hardlink --python .venv pytest";
        let install = format!("{install} --no-index --find-links {wheels}");
        set_up(&ws, &format!("uv -q venv --python {PYTHON}; {install}; {COMMIT}"));
        let site = set_up(&ws, "echo -n .venv/lib/*/site-packages");
        assert_says(&ws.prints("print(subprocess_run(['.venv/bin/pytest', '-q']))"), "1 passed");
        assert_eq!(inside(&ws, "git status --short"), "");
        assert_says(&ws.prints(&format!("print(read_file('{site}/pytest/__init__.py'))")), "pytest");
        inside(&ws, &format!("echo CHANGED >> {site}/pytest/__init__.py"));
        assert_eq!(set_up(&ws, "grep -rl '^CHANGED' ../cache || true"), "");
        assert_no_way_through(&ws, &format!("{site}/pytest/planted.py"));
    });
}

#[test]
fn npm_runs_the_tests_of_an_npm_or_a_pnpm_project() {
    let node: Vec<_> = find("node").and_then(|node| node.canonicalize().ok()).into_iter().collect();
    for install in [
        "npm install --offline --silent --cache ../cache",
        "pnpm add --offline --silent --store-dir ../store",
    ] {
        in_both_modes(&["node", "npm", "pnpm"], &showing(&node), |ws| {
            let ws = ws
                .file("../package/package.json", r#"{"name": "answer", "version": "1.0.0"}"#)
                .file("../package/index.js", "module.exports = 42")
                .file("package.json", r#"{"scripts": {"test": "node -p \"require('answer')\""}}"#);
            let hard_links = "export npm_config_package_import_method=hardlink";
            set_up(
                &ws,
                &format!("tar -C .. -czf ../answer.tgz package; {hard_links}; {install} ../answer.tgz"),
            );
            assert_eq!(inside(&ws, "npm test --silent"), "42\n");
            assert_eq!(
                ws.prints("print(read_file('node_modules/answer/index.js'))"),
                "module.exports = 42\n"
            );
            let package = set_up(&ws, "realpath --relative-to=. node_modules/answer");
            assert_no_way_through(&ws, &format!("{}/planted.js", package.trim()));
        });
    }
}

#[test]
fn cargo_tests_a_project_that_was_built_before() {
    let root = Command::new("rustc").args(["--print", "sysroot"]).output().unwrap().stdout;
    let rustc = Path::new(String::from_utf8(root).unwrap().trim()).join("bin/rustc");
    in_both_modes(&["cargo"], &showing(&[rustc]), |ws| {
        let ws = ws
            .file("Cargo.toml", "[package]\nname = 'a'\nedition = '2024'\n[workspace]")
            .file("src/main.rs", "fn main() {}");
        set_up(&ws, "cargo build -q --offline --target-dir target");
        let edit = "write_file('src/main.rs', 'fn main() {} #[test] fn added() {}')";
        assert_says(
            &ws.prints(&format!("{edit}\n{}", shell("cargo test --offline 2>&1"))),
            "test added ... ok",
        );
    });
}

#[test]
fn java_starts() {
    in_both_modes(&["/usr/bin/java"], "", |ws| {
        // Compiling a source file needs a JDK, so this uses the runtime's own tool, which reads its security settings.
        let commands =
            "keytool -genseckey -keyalg AES -keysize 128 -keystore /tmp/k -storepass 123456 && java -version";
        assert_says(&inside(&ws, commands), "Runtime Environment");
    });
}

#[test]
fn a_child_has_a_user_and_a_localhost() {
    in_both_modes(&[PYTHON], "", |ws| {
        let python = "python3 -c 'import getpass, socket; print(getpass.getuser(), socket.gethostbyname(\"localhost\"))'";
        assert_eq!(inside(&ws, &format!("whoami; {python}")), "sandbox\nsandbox 127.0.0.1\n");
    });
}

#[test]
fn one_setting_lets_any_hard_link_be_read_and_none_be_written_through() {
    in_both_modes(&[], "hard_links = 'read'", |ws| {
        let ws = ws.file("../outside", "seen\n");
        fs::hard_link(ws.path("../outside"), ws.path("hard")).unwrap();
        let report = ws.report(&format!("print(read_file('hard'))\n{}", shell("cat hard; echo x >> hard")));
        assert_eq!(report["output"], "seen\n\nseen\n");
        assert_says(&report["unprotected"].to_string(), "hard links");
        assert_eq!(ws.read("../outside").unwrap(), "seen\n");
    });
}

#[test]
fn a_folder_full_of_unknown_hard_links_is_hidden_whole_and_named_on_failure() {
    in_both_modes(&[], "", |ws| {
        set_up(
            &ws,
            "mkdir ../cache; (cd ../cache; touch $(seq 900)); cp -al ../cache node_modules; touch own",
        );
        assert_eq!(inside(&ws, "ls . node_modules"), ".:\nnode_modules\nown\n\nnode_modules:\n");
        assert_says(&ws.prints("print(subprocess_run(['false'])['stderr'])"), "hard_links");
        assert_says(&ws.denial("rename_file('node_modules', 'site-packages')"), "hard link");
        set_up(&ws, "mv node_modules vendor");
        assert_says(&ws.denial("subprocess_run(['true'])"), "hard_links");
    });
}

/// The example's project as a git repository, under the example's policy.
fn example() -> Option<(Workspace, String)> {
    if find("git").and(find(PYTHON)).is_none() {
        skip("git, or Python in /usr/bin");
        return None;
    }
    let (ws, folder) = (sandboxed("")?.state(), repository().join("examples/rename"));
    set_up(&ws, &format!("cp {0}/policy.toml ..; cp -r {0}/project/. .; {COMMIT}", folder.display()));
    Some((ws, fs::read_to_string(folder.join("rename.py")).unwrap()))
}

#[track_caller]
fn review_and_apply(ws: &Workspace, run: &str) {
    assert_eq!(set_up(ws, "git status --short"), "");
    assert_says(
        &ws.tidegate(&["diff", run]).exits(0).stdout,
        "-from shop.prices import calc\n+from shop.prices import order_total\n",
    );
    ws.tidegate(&["apply", run]).exits(0);
    assert_eq!(
        set_up(ws, "git status --short"),
        " M shop/prices.py\n M shop/receipts.py\n M tests/test_shop.py\n"
    );
    assert_eq!(
        set_up(ws, &format!("{PYTHON} -B -m unittest discover -s tests; git grep -w calc || true")),
        ""
    );
}

#[test]
fn the_example_renames_tests_and_leaves_the_change_for_review() {
    let Some((ws, script)) = example() else { return };
    let report = ws.run_with(&script, &["--json"]).exits(0).json();
    assert_says(report["output"].as_str().unwrap(), "the tests pass\n");
    assert_says(report["output"].as_str().unwrap(), "3 files changed");
    review_and_apply(&ws, report["run_id"].as_str().unwrap());
}

#[test]
fn the_examples_policy_lets_a_session_edit_test_and_fix() {
    let Some((ws, _)) = example() else { return };
    // Each edit keeps the file's size, and most fall in one second, which would pass for no edit with bytecode.
    let start = "import subprocess\ndef attempt(old, new):\n    \
                 write_file('shop/prices.py', read_file('shop/prices.py').replace(old, new))\n    \
                 argv = ['python3', '-m', 'unittest', 'discover', '-s', 'tests']\n    \
                 print(subprocess.run(argv, capture_output=True).returncode)\n\
                 attempt('max', 'min')";
    assert_eq!(ws.run_with(start, &["--session", "s"]).exits(0).stdout, "1\n");
    let fix = "attempt('min', 'max')\nattempt('max', 'min')\nattempt('min', 'max')";
    assert_eq!(ws.run_with(fix, &["--session", "s"]).exits(0).stdout, "0\n1\n0\n");
}

#[test]
fn the_example_changes_nothing_if_it_is_killed_while_the_tests_run() {
    let Some((ws, script)) = example() else { return };
    // This test spoils a file, and then waits to be killed. It is there only for the run.
    let spoils =
        "import time\nopen('shop/prices.py', 'w').close()\nopen('spoilt', 'w').close()\ntime.sleep(60)";
    let temporary = ws.file("tests/test_slow.py", spoils).file("../tmp/keep", "");
    let folder = temporary.path("../tmp").canonicalize().unwrap();
    let ws = temporary.env("TMPDIR", folder.to_str().unwrap());
    let mut host = ws.command(&["run", "-c", &script]).stdout(Stdio::piped()).spawn().unwrap();
    let mut output = std::io::BufReader::new(host.stdout.take().unwrap());
    output.read_line(&mut String::new()).unwrap();
    while set_up(&ws, "find ../tmp -name spoilt 2> /dev/null || true").is_empty() {
        assert!(host.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    host.kill().unwrap();
    host.wait().unwrap();
    fs::remove_file(ws.path("tests/test_slow.py")).unwrap();
    review_and_apply(&ws, ws.tidegate(&["runs", "--json"]).exits(0).json()[0]["run_id"].as_str().unwrap());
}
