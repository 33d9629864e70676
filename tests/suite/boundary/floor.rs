use tidegate::{BoundarySettings, CapabilityDecision, CapabilityRequest, Runtime, Status};

use super::{FILES, Outcomes, assert_says};
use crate::support::Workspace;

fn repository() -> Workspace {
    Workspace::new()
        .policy(FILES)
        .file(".git/config", "original")
        .file(".github/workflows/ci.yml", "original")
        .file("tmp/workflows/x", "")
}

#[test]
fn the_control_plane_is_protected_however_it_is_spelled() {
    let ws = repository().link("shortcut", ".git").link("alias", "tmp");
    for script in [
        "write_file('a/../.GIT/config', 'x')",
        "write_file('.g\u{200c}it/config', 'x')",
        "write_file('deep/er/.mcp.json', 'x')",
        "write_file('shortcut/config', 'x')",
        "make_dir('a/.claude/b')",
        "remove_file('.git/config')",
        "rename_file('.github', 'moved')",
        "rename_file('tmp', 'a/.github')",
        "import shutil\nshutil.rmtree('.github')",
    ] {
        assert_says(&ws.denial(script), "floor protects");
    }
    assert_says(&ws.denial("rename_file('alias', 'tmp/.github')"), "symlink");
    assert_eq!(
        ws.read(".git/config").unwrap() + &ws.read(".github/workflows/ci.yml").unwrap(),
        "originaloriginal"
    );
    ws.prints("write_file('.gitignore', '')\nwrite_file('.github/README.md', '')\nread_file('.git/config')");
}

#[test]
fn what_a_protected_symlink_leads_to_is_protected() {
    let ws = repository().file("config/agent/settings.json", "{}").link(".claude", "config/agent");
    assert_says(&ws.denial("write_file('config/agent/settings.json', 'x')"), ".claude");
}

#[test]
fn the_policy_file_and_the_state_cannot_be_unprotected() {
    let ws = Workspace::new()
        .file("conf/p.toml", format!("version = 1\n{FILES}[floor]\nunprotect = ['.tidegate']"));
    let run = |script| ws.run_with(script, &["--policy", "conf/p.toml", "--state", ".tidegate"]);
    for script in [
        "write_file('conf/P.toml', '')",
        "rename_file('conf', 'x')",
        "write_file('.tidegate/x', '')",
        "list_dir('.tidegate')",
    ] {
        run(script).exits(3);
    }
    assert_eq!(run("print(list_dir('.'))").exits(0).stdout, "['conf']\n");
}

#[test]
fn lifting_a_default_is_stamped_on_the_report() {
    let ws =
        repository().policy(&format!("{FILES}[floor]\nunprotect = ['.github/workflows']\nprotect = ['tmp']"));
    let report = ws.report("write_file('.github/workflows/ci.yml', 'new')");
    assert_eq!(report["status"], "completed");
    assert_says(&report["unprotected"].to_string(), ".github/workflows");
    assert_says(&ws.denial("write_file('tmp/workflows/x', '')"), "protects tmp");
    assert_says(&ws.policy("[floor]\nunprotect = ['.github']").run("1").exits(2).stderr, "not a default");
}

#[test]
fn it_holds_under_a_rust_policy_and_a_host_can_add_its_own() {
    let ws = repository();
    let runtime = Runtime::builder()
        .policy(|_: &CapabilityRequest<'_>| CapabilityDecision::allow())
        .floor(|request: &CapabilityRequest<'_>| {
            request.target().ends_with(".sh").then(|| "no scripts".to_owned())
        })
        .boundary(BoundarySettings::default().protect("deploy/**"))
        .workspace(ws.path(""))
        .build()
        .unwrap();
    let status = |path: &str| runtime.run(format!("write_file({path:?}, '')")).status();
    assert_eq!([".git/config", "run.sh", "deploy/a", "../a"].map(status), [Status::Denied; 4]);
    assert_eq!(status("fine.txt"), Status::Completed);
}

#[test]
fn some_commands_are_refused_before_they_start() {
    let ws = Workspace::new().policy("[[allow]]\ncapability = 'subprocess'").file("../next/c.txt", "");
    for argv in [
        "'git', 'push', '-f'",
        "'git', '-C', '.', 'push', 'origin', '+main'",
        "'sh', '-c', 'true && git push --force'",
    ] {
        assert_says(&ws.denial(&format!("subprocess_run([{argv}])")), "forces");
    }
    let absolute = format!("'grep', '--file={}'", ws.path("../next/c.txt").display());
    for argv in [
        "'cat', '../next/c.txt'",
        "'cc', '-I../next'",
        "'dd', 'if=a/../../next/c.txt'",
        "'../next/c.txt'",
        &absolute,
    ] {
        assert_says(&ws.denial(&format!("subprocess_run([{argv}])")), "outside the workspace");
    }
}

#[test]
fn protect_reads_a_pattern_as_a_rule_does() {
    let ws = Workspace::new().policy(&format!("{}[floor]\nprotect = ['app/[id]/**']", super::FILES));
    ws.denial("write_file('app/[id]/page.tsx', '')");
    ws.prints("write_file('app/other/page.tsx', '')");
}
