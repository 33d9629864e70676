//! A private PostgreSQL server on loopback.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;

use super::can_run;

pub const JOURNAL_KEY: &str = "a key for tests and for nothing else";
/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

/// It stops when it is dropped.
pub struct Postgres {
    root: TempDir,
    port: u16,
    settings: Vec<String>,
    server: Mutex<Option<Child>>,
}

impl Postgres {
    pub const PASSWORD: &str = "hunter2";

    /// A server with an empty database, unless PostgreSQL is not installed.
    pub fn start() -> Option<Self> {
        Self::start_with(&[], &[])
    }

    /// Likewise, with settings such as `ssl=on`, and more files in its data folder.
    pub fn start_with(settings: &[&str], files: &[(&str, &str)]) -> Option<Self> {
        if !can_run(&[program("postgres").to_str().unwrap(), "--version"]) {
            return None;
        }
        let root = TempDir::new().unwrap();
        succeed(Command::new("cp").arg("-a").arg(template()).arg(root.path().join("data")), "");
        for (name, text) in files {
            let path = root.path().join("data").join(name);
            std::fs::write(&path, text).unwrap();
            std::fs::set_permissions(path, PermissionsExt::from_mode(0o600)).unwrap();
        }
        hand_over(root.path());
        let settings = settings.iter().map(|setting| format!("--{setting}")).collect();
        let mut own = Self { root, port: 0, settings, server: Mutex::new(None) };
        // Below the ports that the system hands out, so that it is still free after a restart.
        let started = (0..5).any(|_| {
            own.port = 15_000 + (RandomState::new().hash_one(()) % 15_000) as u16;
            own.launch()
        });
        assert!(started, "{}", own.log());
        Some(own)
    }

    pub fn url(&self) -> String {
        format!("postgres://tidegate:{}@127.0.0.1:{}/tidegate", Self::PASSWORD, self.port)
    }

    /// Stops it as a crash would.
    pub fn stop(&self) {
        if let Some(mut server) = self.server.lock().unwrap().take() {
            kill_process(Pid::from_child(&server), Signal::QUIT).unwrap();
            server.wait().unwrap();
        }
    }

    pub fn resume(&self) {
        assert!(self.launch(), "{}", self.log());
    }

    pub fn restart(&self) {
        self.stop();
        self.resume();
    }

    /// Runs statements, and gives their rows.
    pub fn sql(&self, statements: &str) -> String {
        let mut psql = Command::new(program("psql"));
        succeed(psql.args(["-XqAt", "-v", "ON_ERROR_STOP=1", &self.url()]), statements).trim().to_owned()
    }

    /// A backup, as SQL.
    pub fn dump(&self) -> String {
        succeed(Command::new(program("pg_dump")).args(["--no-owner", "--schema=tidegate", &self.url()]), "")
    }

    fn launch(&self) -> bool {
        let (data, log) =
            (self.root.path().join("data"), File::create(self.root.path().join("log")).unwrap());
        let mut command = unprivileged("postgres");
        command.arg("-D").arg(&data).args(["-h", "127.0.0.1", "-k", "", "-p", &self.port.to_string()]);
        command.args(["--fsync=off", "--shared_buffers=32MB"]).args(&self.settings);
        let mut server = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).spawn().unwrap();
        let began = Instant::now();
        while !std::fs::read_to_string(data.join("postmaster.pid")).is_ok_and(|text| text.contains("\nready"))
        {
            if server.try_wait().unwrap().is_some() || began.elapsed() > Duration::from_secs(120) {
                let _ = (server.kill(), server.wait());
                return false;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        *self.server.lock().unwrap() = Some(server);
        true
    }

    fn log(&self) -> String {
        std::fs::read_to_string(self.root.path().join("log")).unwrap()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop();
    }
}

/// From Debian's newest version, or else from the `PATH`.
fn program(name: &str) -> PathBuf {
    let versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let folders =
        versions.map(|version| version.path().join("bin")).filter(|bin| bin.join("postgres").exists());
    folders.max().unwrap_or_default().join(name)
}

fn unprivileged(name: &str) -> Command {
    let mut command = Command::new(program(name));
    if geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command.current_dir("/").env("LC_ALL", "C");
    command
}

fn hand_over(folder: &Path) {
    if geteuid().is_root() {
        succeed(Command::new("chown").args(["-R", &format!("{NOBODY}:{NOBODY}")]).arg(folder), "");
    }
}

fn succeed(command: &mut Command, input: &str) -> String {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let done = child.wait_with_output().unwrap();
    assert!(done.status.success(), "{command:?}: {}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8(done.stdout).unwrap()
}

/// A data folder to copy, since making one takes seconds. Its role owns one database, and is no superuser.
fn template() -> &'static Path {
    static TEMPLATE: OnceLock<PathBuf> = OnceLock::new();
    TEMPLATE.get_or_init(|| {
        let version = succeed(unprivileged("postgres").arg("--version"), "");
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let template = folder.join(version.replace(|c: char| !c.is_ascii_alphanumeric(), ""));
        if !template.exists() {
            let (scratch, draft) = (TempDir::new().unwrap(), TempDir::new_in(folder).unwrap());
            let data = scratch.path().join("data");
            hand_over(scratch.path());
            let options = ["--no-sync", "--wal-segsize=1", "--encoding=UTF8", "--auth-host=scram-sha-256"];
            succeed(unprivileged("initdb").args(options).arg(&data), "");
            let (role, password) = ("CREATE ROLE tidegate LOGIN PASSWORD", Postgres::PASSWORD);
            let setup = format!("{role} '{password}'\nCREATE DATABASE tidegate OWNER tidegate\n");
            succeed(
                unprivileged("postgres").args(["--single", "-F", "-D"]).arg(&data).arg("postgres"),
                &setup,
            );
            succeed(Command::new("cp").arg("-a").arg(&data).arg(draft.path()), "");
            // Another run of the tests may have got there first.
            let _ = std::fs::rename(draft.path().join("data"), &template);
        }
        template
    })
}
