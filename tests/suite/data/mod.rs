//! One rule for data: what goes in comes out, or there is an error that names the field.
//! The wheel's `test_data.py` holds Python to the same.

mod command;
#[cfg(feature = "mcp")]
mod mcp;
mod rust;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use tidegate::{BigInt, Data};

/// Seeded values. Those `for_json` have no bytes, NaN or infinity.
fn samples(count: usize, for_json: bool) -> Vec<Data> {
    let big =
        (any::<i64>(), 0..200u32).prop_map(|(digits, shift)| Data::from((BigInt::from(digits) << shift) + 1));
    let float = any::<u64>().prop_map(f64::from_bits).prop_filter("is finite", |real| real.is_finite());
    let awkward = prop_oneof![
        any::<Vec<u8>>().prop_map(Data::Bytes),
        prop::sample::select(vec![f64::NAN, f64::INFINITY, f64::NEG_INFINITY]).prop_map(Data::Float),
    ];
    let leaf = prop_oneof![
        Just(Data::Null),
        any::<bool>().prop_map(Data::Bool),
        any::<i64>().prop_map(Data::Int),
        big,
        float.prop_map(Data::Float),
        prop::sample::select(vec![-0.0, 1.0, 1e19, 0.1]).prop_map(Data::Float),
        "[-0-9a\"\\\\\n é😀]{0,24}".prop_map(Data::Text),
        if for_json { Just(Data::Null).boxed() } else { awkward.boxed() },
    ];
    let value = leaf.prop_recursive(3, 24, 5, |part| {
        let fields =
            prop::collection::vec(("[$a-z0-9\"]{0,4}", part.clone()), 0..5).prop_map(|mut fields| {
                let mut seen = std::collections::HashSet::new();
                fields.retain(|(key, _)| seen.insert(key.clone()));
                Data::Map(fields)
            });
        prop_oneof![prop::collection::vec(part, 0..5).prop_map(Data::List), fields]
    });
    let mut runner =
        TestRunner::new_with_rng(Config::default(), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    (0..count).map(|_| value.new_tree(&mut runner).unwrap().current()).collect()
}

/// Unlike `==`, this tells 0.0 from -0.0, and takes NaN for itself.
#[track_caller]
fn assert_same(got: &Data, expected: &Data) {
    assert_eq!(format!("{got:?}"), format!("{expected:?}"));
}
