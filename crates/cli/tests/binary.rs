//! The command's tests are in `tests/suite`. This one also makes `cargo test` build the binary for them.

use std::process::Command;

#[test]
#[expect(clippy::disallowed_methods, reason = "it starts the binary under test")]
fn it_knows_its_version() {
    let output = Command::new(env!("CARGO_BIN_EXE_tidegate")).arg("--version").output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        concat!("tidegate ", env!("CARGO_PKG_VERSION"), "\n")
    );
}
