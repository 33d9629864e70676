//! Where a permitted request meets the world, and what holds there whatever the policy says.

pub(crate) mod effects;
pub(crate) mod environment;
pub(crate) mod floor;
pub(crate) mod glob;
pub(crate) mod path_names;
pub(crate) mod roots;
pub(crate) mod scan;
pub(crate) mod settings;
pub(crate) mod units;
