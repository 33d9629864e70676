//! The builtins that are written in Rust, and the one table of them all.

mod containers;
mod native;
pub(crate) mod numbers;
mod objects;
pub mod text;
mod time;

use alloc::boxed::Box;

use ahash::RandomState;
use hashbrown::HashMap;
pub use native::{Args, Native, Role};
use once_cell::race::OnceBox;

use crate::engine::Ty;

const AREAS: &[&[&[Native]]] = &[
    objects::TABLES,
    crate::gate::GOVERNED_TABLES,
    crate::gate::UNGOVERNED_TABLES,
    containers::TABLES,
    numbers::TABLES,
    text::TABLES,
    time::TABLES,
];

/// How many natives there are.
pub(crate) const COUNT: usize = gather(&mut []);

/// Every native, for checks that run while the crate compiles.
#[expect(clippy::large_const_arrays, reason = "only the compiler reads it")]
pub(crate) const ALL: [Native; COUNT] = {
    let mut all = [objects::TABLES[0][0]; COUNT];
    gather(&mut all);
    all
};

/// Every native. A native's number is its position here.
pub(crate) static NATIVES: [Native; COUNT] = ALL;

/// Copies as many natives as fit, and counts them all.
const fn gather(all: &mut [Native]) -> usize {
    let (mut count, mut area) = (0, 0);
    while area < AREAS.len() {
        let mut table = 0;
        while table < AREAS[area].len() {
            let mut row = 0;
            while row < AREAS[area][table].len() {
                if count < all.len() {
                    all[count] = AREAS[area][table][row];
                }
                (count, row) = (count + 1, row + 1);
            }
            table += 1;
        }
        area += 1;
    }
    count
}

/// Every native.
pub fn natives() -> impl Iterator<Item = &'static Native> + Clone {
    NATIVES.iter()
}

/// The numbers of the natives by their last name, under the type or module that they belong to.
type Directory = HashMap<&'static str, HashMap<&'static str, usize, RandomState>, RandomState>;

fn directory() -> &'static Directory {
    static DIRECTORY: OnceBox<Directory> = OnceBox::new();
    DIRECTORY.get_or_init(|| {
        let hasher = || RandomState::with_seeds(1, 2, 3, 4);
        let mut directory = Box::new(Directory::with_hasher(hasher()));
        for (number, native) in natives().enumerate() {
            let (owner, name) = native.name.rsplit_once('.').unwrap_or(("builtins", native.name));
            directory.entry(owner).or_insert_with(|| HashMap::with_hasher(hasher())).insert(name, number);
        }
        directory
    })
}

/// The number of the native `name` of a type or a module. Globals belong to `builtins`.
pub(crate) fn find(owner: &str, name: &str) -> Option<usize> {
    directory().get(owner)?.get(name).copied()
}

/// The names of the natives of a type or a module, in no order.
pub(crate) fn names_in(owner: &str) -> impl Iterator<Item = &'static str> + use<> {
    directory().get(owner).into_iter().flat_map(|names| names.keys().copied())
}

/// Whether natives or builtin types belong to a module of this name.
pub fn is_native_module(name: &str) -> bool {
    (directory().contains_key(name) && Ty::from_path(name).is_none())
        || Ty::ALL.iter().any(|ty| ty.module() == name)
}

/// The number of the native that constructs a builtin type.
#[inline]
pub(crate) fn constructor(ty: Ty) -> Option<usize> {
    static CONSTRUCTORS: OnceBox<[Option<usize>; Ty::ALL.len()]> = OnceBox::new();
    let of = |number: usize| find(Ty::ALL[number].module(), Ty::ALL[number].name());
    CONSTRUCTORS.get_or_init(|| Box::new(core::array::from_fn(of)))[ty as usize]
}
