//! Holds the catalogue to the natives that exist, while the crate compiles.
//!
//! This file depends on nothing, so that a test can compile it against a list that has been tampered with.

/// Room for the names, with most slots left empty. A hash table keeps the check linear.
const SLOTS: usize = 8192;
const EMPTY: usize = usize::MAX;

/// Fails, naming the builtin, unless each name in `implemented` is in `classified` exactly once, and no other is.
pub const fn enforce(implemented: &[&str], classified: &[&str]) {
    assert!(implemented.len() < SLOTS / 2, "there are too many builtins for the audit's table: raise SLOTS");
    let mut table = [EMPTY; SLOTS];
    let mut index = 0;
    while index < implemented.len() {
        let slot = find(&table, implemented, implemented[index]);
        if table[slot] != EMPTY {
            fail(implemented[index], "is implemented twice");
        }
        table[slot] = index;
        index += 1;
    }

    let mut is_classified = [false; SLOTS];
    index = 0;
    while index < classified.len() {
        let found = table[find(&table, implemented, classified[index])];
        if found == EMPTY {
            fail(classified[index], "is in the catalogue, but there is no such builtin");
        }
        if is_classified[found] {
            fail(
                classified[index],
                "is in the catalogue twice: it is governed or authority-free, never both",
            );
        }
        is_classified[found] = true;
        index += 1;
    }

    index = 0;
    while index < implemented.len() {
        if !is_classified[index] {
            fail(
                implemented[index],
                "is unclassified: add it to BUILTIN_CAPABILITIES or NO_AUTHORITY_BUILTINS",
            );
        }
        index += 1;
    }
}

/// Fails, naming the builtin, unless the natives that can prepare an operation are those that have a capability.
pub const fn enforce_kinds(governed: &[&str], with_capability: &[&str]) {
    if let Some(name) = first_missing(governed, with_capability) {
        fail(name, "is governed, so it can't be listed as authority-free: move it to BUILTIN_CAPABILITIES");
    }
    if let Some(name) = first_missing(with_capability, governed) {
        fail(name, "has a capability, but is not implemented in gate/governed");
    }
}

const fn first_missing<'a>(mut names: &[&'a str], among: &[&str]) -> Option<&'a str> {
    while let [name, others @ ..] = names {
        let mut index = 0;
        while index < among.len() && !same(among[index].as_bytes(), name.as_bytes()) {
            index += 1;
        }
        if index == among.len() {
            return Some(name);
        }
        names = others;
    }
    None
}

/// The slot that holds `name`, or the empty one where it belongs.
const fn find(table: &[usize; SLOTS], names: &[&str], name: &str) -> usize {
    let (mut hash, mut rest) = (0_usize, name.as_bytes());
    while let [first, others @ ..] = rest {
        (hash, rest) = ((hash * 131 + *first as usize) % SLOTS, others);
    }
    while table[hash] != EMPTY && !same(names[table[hash]].as_bytes(), name.as_bytes()) {
        hash = (hash + 1) % SLOTS;
    }
    hash
}

pub const fn same(mut a: &[u8], mut b: &[u8]) -> bool {
    while let ([x, more_a @ ..], [y, more_b @ ..]) = (a, b) {
        if *x != *y {
            return false;
        }
        (a, b) = (more_a, more_b);
    }
    a.is_empty() && b.is_empty()
}

#[expect(clippy::panic, reason = "it runs in the compiler, where a panic is how to fail the build")]
const fn fail(name: &str, fault: &str) -> ! {
    let parts = ["the builtin `", name, "` ", fault];
    let (mut message, mut length, mut part) = ([0; 512], 0, 0);
    while part < parts.len() {
        let bytes = parts[part].as_bytes();
        message.split_at_mut(length).1.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
        (length, part) = (length + bytes.len(), part + 1);
    }
    match core::str::from_utf8(message.split_at(length).0) {
        Ok(message) => panic!("{}", message),
        Err(_) => panic!("{}", name),
    }
}
