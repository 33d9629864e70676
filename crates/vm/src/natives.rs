//! The one table of all natives: those that compute, those that know of the host, and the governed ones.

use crate::{
    builtins,
    engine::{Native, Natives},
    gate, host_builtins,
};

const LAYERS: &[&[&[&[Native]]]] = &[builtins::AREAS, &[host_builtins::TABLES, gate::GOVERNED_TABLES]];

const COUNT: usize = gather(&mut []);

#[expect(clippy::large_const_arrays, reason = "only the compiler reads it")]
const ALL: [Native; COUNT] = {
    let mut all = [host_builtins::TABLES[0][0]; COUNT];
    gather(&mut all);
    all
};

// A native that the catalogue does not classify stops the build.
const _: () = gate::audit(&ALL);

pub(crate) static NATIVES: Natives = Natives::new(&ALL);

/// The name and the signature of every native.
pub fn implemented() -> impl Iterator<Item = (&'static str, &'static str)> {
    NATIVES.all.iter().map(|native| (native.name, native.signature))
}

/// Copies as many natives as fit, and counts them all.
const fn gather(all: &mut [Native]) -> usize {
    let (mut count, mut layers) = (0, LAYERS);
    while let [layer, other_layers @ ..] = layers {
        let mut areas = *layer;
        while let [area, other_areas @ ..] = areas {
            count = gather_area(area, all, count);
            areas = other_areas;
        }
        layers = other_layers;
    }
    count
}

/// As [`gather`], for one area's tables, after `count` others.
const fn gather_area(mut tables: &[&[Native]], all: &mut [Native], mut count: usize) -> usize {
    while let [table, other_tables @ ..] = tables {
        let mut rest = *table;
        while let [native, others @ ..] = rest {
            if count < all.len() {
                all[count] = *native;
            }
            (count, rest) = (count + 1, others);
        }
        tables = other_tables;
    }
    count
}
