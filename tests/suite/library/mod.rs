//! What the library does at the gate, which a comparison with CPython can't show.

mod large_files;
mod pools;

use crate::support::Workspace;

const FILES: &str = "[[allow]]\ncapability = ['fs.read', 'fs.write']\n";

/// Each request of a report, as `builtin target`.
fn requests(report: &serde_json::Value) -> Vec<String> {
    let text = |request: &serde_json::Value, field| request[field].as_str().unwrap().to_owned();
    let all = report["requests"].as_array().unwrap().iter();
    all.map(|request| format!("{} {}", text(request, "builtin"), text(request, "target"))).collect()
}

#[test]
fn a_temporary_file_makes_no_request_until_it_leaves_its_folder() {
    let script = "
import os, tempfile
with tempfile.NamedTemporaryFile('w', dir='out', delete=False) as file:
    file.write('new')
print(read_file(file.name), list_dir(tempfile.gettempdir()) == [os.path.basename(file.name)])
for escape in (lambda: os.replace(file.name, 'a.txt'), lambda: open(tempfile.gettempdir() + '/../a.txt', 'w')):
    try:
        escape()
    except PermissionError:
        print('refused', os.path.exists(file.name))";
    let workspace = Workspace::new().policy("");
    let report = workspace.report(script);
    assert_eq!(report["output"], "new True\nrefused True\nrefused True\n", "{report}");
    assert_eq!(requests(&report), ["_host.open_write a.txt", "_host.open_write /tmp/a.txt"]);
    assert!(!std::path::Path::new("/tmp/tidegate-memory").exists());
}

#[test]
fn a_secret_stays_one_through_temporary_files_archives_and_trees_and_spreads_no_further() {
    let script = "
import ast, gzip, pathlib, tarfile, tempfile, zipfile
from email.message import EmailMessage
folder, secret = pathlib.Path(tempfile.mkdtemp()), read_file('.env')
(folder / 'plain').write_text('plain')
(folder / 'a').write_text(secret)
with gzip.open(folder / 'a.gz', 'wt') as file:
    file.write(secret)
with zipfile.ZipFile(folder / 'a.zip', 'w', zipfile.ZIP_DEFLATED) as archive:
    archive.writestr('a', secret)
with tarfile.open(folder / 'a.tar', 'w:gz') as archive:
    archive.add('.env')
mail = EmailMessage()
mail.set_content(secret)
print((folder / 'a').read_text())
print(gzip.open(folder / 'a.gz').read())
print(zipfile.ZipFile(folder / 'a.zip').read('a'))
print(tarfile.open(folder / 'a.tar').extractfile('.env').read())
print(ast.parse(secret).body[0].value.id)
print(mail.as_string())
print((folder / 'plain').read_text())";
    let done = Workspace::new().file(".env", "KEY=hunter2").policy(FILES).run(script).exits(0);
    assert_eq!(done.stdout, "[secret]\n".repeat(6) + "plain\n");
}

#[test]
fn extraction_is_judged_member_by_member() {
    let script = "
import io, tarfile, zipfile
data = io.BytesIO()
with zipfile.ZipFile(data, 'w') as archive:
    archive.writestr('../../a.txt', 'a')
    archive.writestr('.git/config', 'b')
try:
    zipfile.ZipFile(data).extractall()
except PermissionError:
    print('refused')
data, link = io.BytesIO(), tarfile.TarInfo('link')
link.type, link.linkname = tarfile.SYMTYPE, 'a.txt'
with tarfile.open(fileobj=data, mode='w') as archive:
    archive.addfile(link)
data.seek(0)
tarfile.open(fileobj=data).extractall(filter='fully_trusted')";
    let workspace = Workspace::new().policy(FILES);
    let done = workspace.run(script).exits(1);
    assert!(done.stdout == "refused\n" && done.stderr.contains("SpecialFileError"), "{done}");
    assert_eq!((workspace.read("a.txt").as_deref(), workspace.read(".git/config")), (Some("a"), None));
}

#[test]
fn check_foresees_what_the_archive_modules_ask_for() {
    let workspace = Workspace::new().policy("[[allow]]\ncapability = 'fs.read'");
    for script in
        ["import gzip\ngzip.open('a.gz', 'wt')", "import zipfile\nzipfile.ZipFile('a.zip').extractall()"]
    {
        workspace.write("../script.py", script);
        let done = workspace.tidegate(&["check", "../script.py"]);
        assert!(done.stdout.contains("fs.write"), "{done}");
    }
}

#[test]
fn a_message_with_a_line_break_in_a_header_is_not_written_out() {
    let script =
        "from email.mime.text import MIMEText\nm = MIMEText('a')\nm['To'] = 'a@x\\nBcc: b@x'\nm.as_string()";
    let done = Workspace::new().run(script).exits(1);
    assert!(done.stderr.contains("holds a line break"), "{done}");
}

#[test]
fn what_stays_out_has_a_hint() {
    for (script, hint) in [
        ("import sqlite3", "list of dicts"),
        ("compile('1', 'a', 'eval')", "ast.parse"),
        ("import helpers", "a file in the workspace can't be imported"),
    ] {
        let done = Workspace::new().run(script);
        assert!(done.stderr.contains(hint), "{done}");
    }
}
