//! Finding natives by name.

use alloc::boxed::Box;

use ahash::RandomState;
use hashbrown::HashMap;
use once_cell::race::OnceBox;

use super::Native;
use crate::engine::Ty;

/// The numbers of the natives by their last name, under the type or module that they belong to.
type Directory = HashMap<&'static str, HashMap<&'static str, usize, RandomState>, RandomState>;

/// The natives that are called so often on behalf of other code that their numbers are kept.
#[derive(Clone, Copy)]
pub enum Known {
    Percent,
    Next,
    NextOfItems,
    Steps,
    ToolCall,
    AgentCall,
}

/// In the order of [`Known`].
const KNOWN: [(&str, &str); 6] = [
    ("_protocol", "__mod__"),
    ("builtins", "next"),
    ("_containers", "next_of_items"),
    ("_containers", "steps"),
    ("builtins", "tool_call"),
    ("builtins", "agent_call"),
];

/// Every native. A native's number is its position here.
pub struct Natives {
    pub all: &'static [Native],
    directory: OnceBox<Directory>,
    constructors: OnceBox<[Option<usize>; Ty::ALL.len()]>,
    known: OnceBox<[Option<usize>; KNOWN.len()]>,
}

impl Natives {
    pub const fn new(all: &'static [Native]) -> Self {
        Self { all, directory: OnceBox::new(), constructors: OnceBox::new(), known: OnceBox::new() }
    }

    fn directory(&self) -> &Directory {
        self.directory.get_or_init(|| {
            let hasher = || RandomState::with_seeds(1, 2, 3, 4);
            let mut directory = Box::new(Directory::with_hasher(hasher()));
            for (number, native) in self.all.iter().enumerate() {
                let (owner, name) = native.name.rsplit_once('.').unwrap_or(("builtins", native.name));
                directory.entry(owner).or_insert_with(|| HashMap::with_hasher(hasher())).insert(name, number);
            }
            directory
        })
    }

    /// The number of the native `name` of a type or a module. Globals belong to `builtins`.
    pub fn find(&self, owner: &str, name: &str) -> Option<usize> {
        self.directory().get(owner)?.get(name).copied()
    }

    /// The names of the natives of a type or a module, in no order.
    pub fn names_in(&'static self, owner: &str) -> impl Iterator<Item = &'static str> + use<> {
        self.directory().get(owner).into_iter().flat_map(|names| names.keys().copied())
    }

    /// Whether natives or builtin types belong to a module of this name.
    pub fn is_module(&self, name: &str) -> bool {
        (self.directory().contains_key(name) && Ty::from_path(name).is_none())
            || Ty::ALL.iter().any(|ty| ty.module() == name)
    }

    pub fn known(&self, which: Known) -> Option<usize> {
        self.known.get_or_init(|| Box::new(KNOWN.map(|(owner, name)| self.find(owner, name))))[which as usize]
    }

    /// The number of the native that constructs a builtin type.
    #[inline]
    pub fn constructor(&self, ty: Ty) -> Option<usize> {
        let of = |number: usize| self.find(Ty::ALL[number].module(), Ty::ALL[number].name());
        self.constructors.get_or_init(|| Box::new(core::array::from_fn(of)))[ty as usize]
    }
}
