//! Has the linker pack the command's relocations, where the C library can read them so. Unpacked, they are
//! 1.6 MB that the loader reads at every start.

use std::env;

/// The first GNU C library that knows packed relocations.
const OLDEST: (u32, u32) = (2, 36);

#[expect(clippy::disallowed_methods, reason = "a build script runs no script")]
fn glibc_version() -> Option<(u32, u32)> {
    let answer = std::process::Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    let mut numbers = str::from_utf8(&answer).ok()?.trim().strip_prefix("glibc ")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("HOST") == env::var("TARGET") && glibc_version().is_some_and(|version| version >= OLDEST) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}
