//! The objects of one machine, and all that a native can reach.

mod access;
mod allocate;
mod arena;
mod callback;
mod class;
mod collect;
mod initialiser;
mod library;
mod many_attributes;
mod members;
mod meter;
mod module;
mod object;
mod parameters;
mod string;
mod table;
mod tree_copy;
mod unload;

use alloc::{string::String, vec::Vec};
use core::cell::{Cell, RefCell};

use ahash::RandomState;
use tidegate_capability::{Labels, Limits};

pub use access::View;
pub(super) use arena::{Arena, Slot};
pub use callback::Substitute;
pub(super) use callback::{Conversion, Need, Place};
pub(super) use class::Class;
pub use class::{ClassId, Record};
pub(super) use collect::Reach;
pub use initialiser::Initialiser;
pub(super) use library::{Library, Routine, UNLINKED};
pub(super) use many_attributes::FEW_ATTRIBUTES;
pub use meter::Interrupt;
pub(super) use module::{ModuleState, SCRIPT_MODULE};
pub use object::{Comparison, DictPart, Memo, Object, Range, Rank, Wrapper};
pub(super) use object::{EntryPoint, Function, Generator, GeneratorState, Instance, Kind, Other, Sequence};
pub use table::Table;

use super::{
    Environment, Native, Value,
    protocol::{Gaps, Wanted},
    symbol::Symbols,
};

/// Where printed text goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Out,
    Err,
}

/// A run of printed text that has one set of labels.
#[derive(Debug)]
pub struct Output {
    pub stream: Stream,
    pub text: String,
    pub labels: Labels,
    pub kind: Printed,
}

/// What printed text stands for, which decides whether it may be withheld from a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Printed {
    /// A value of this type, in which there may be words.
    Value(super::Ty),
    /// Something that has no room for words, such as a number.
    Wordless,
    /// What the script has asked to be shown.
    Revealed,
}

/// Every object of one machine, in an arena for each common kind, with the meter that bounds them.
pub struct Heap {
    pub(super) strings: string::Strings,
    pub(super) sequences: Arena<Sequence>,
    pub(super) tables: Arena<Table>,
    pub(super) instances: Arena<Instance>,
    pub(super) functions: Arena<Function>,
    pub(super) cells: Arena<Value>,
    pub(super) generators: Arena<Generator>,
    pub(super) classes: Arena<Class>,
    pub(super) others: Arena<Other>,
    /// Changes whenever a method that an instruction has cached may have.
    pub(super) class_epoch: u32,
    searches: members::Searches,
    pub(super) keyword_places: super::native::KeywordPlaces,
    attribute_indexes: many_attributes::Indexes,
    pub(super) environment: &'static Environment,
    /// The environment's, a step nearer.
    pub(super) all_natives: &'static [Native],
    pub(super) library: Library,
    pub(super) symbols: Symbols,
    pub(super) hasher: RandomState,
    pub(super) meter: meter::Meter,

    /// The labels that the current instruction has read, in place as in a value.
    pub(super) read: Cell<u64>,
    /// The objects that the current instruction has changed.
    pub(super) changed: Vec<Value>,
    pub(super) wanted: Wanted,
    /// Set while a task writes text, in which it will fill in what script code gives.
    pub(super) gaps: RefCell<Option<Gaps>>,
    /// The containers that `repr` is inside.
    pub(super) showing: RefCell<Vec<Value>>,
    pub(super) depth: Cell<usize>,
    /// Off only in tests, which then compare the general implementation with the fast one.
    pub(super) has_fast_paths: bool,

    /// Values that stay alive for the machine's sake.
    pub(crate) pinned: Vec<Value>,
    /// Values that the machine holds for the current run only.
    pub(crate) held: Vec<Value>,
    /// What has been printed and not yet taken by the machine.
    pub(crate) output: Vec<Output>,
    /// State that natives keep between calls, by its type.
    stores: Vec<alloc::boxed::Box<dyn core::any::Any + Send>>,
}

impl Heap {
    /// An empty heap. The seed keys the hash tables, and never shows.
    pub(super) fn new(environment: &'static Environment, limits: Limits, seed: [u64; 2]) -> Self {
        let hasher = RandomState::with_seeds(seed[0], seed[1], !seed[0], !seed[1]);
        Self {
            strings: string::Strings::default(),
            sequences: Arena::default(),
            tables: Arena::default(),
            instances: Arena::default(),
            functions: Arena::default(),
            cells: Arena::default(),
            generators: Arena::default(),
            classes: Arena::default(),
            others: Arena::default(),
            class_epoch: 1,
            searches: members::Searches::new(),
            keyword_places: Default::default(),
            attribute_indexes: many_attributes::Indexes::default(),
            environment,
            all_natives: environment.natives.all,
            library: Library::new(),
            symbols: Symbols::new(hasher.clone()),
            hasher,
            meter: meter::Meter::new(limits),
            read: Cell::new(0),
            changed: Vec::new(),
            wanted: Wanted::default(),
            gaps: RefCell::default(),
            showing: RefCell::default(),
            depth: Cell::new(0),
            has_fast_paths: true,
            pinned: Vec::new(),
            held: Vec::new(),
            output: Vec::new(),
            stores: Vec::new(),
        }
    }

    /// The machine's one `T`, made on first use: for a cache, say. It must hold no [`Value`], and stay small.
    pub fn store<T: Default + Send + 'static>(&mut self) -> &mut T {
        if !self.stores.iter().any(|store| store.is::<T>()) {
            self.stores.push(alloc::boxed::Box::new(T::default()));
        }
        #[expect(clippy::expect_used, reason = "it was added just above")]
        self.stores.iter_mut().find_map(|store| store.downcast_mut()).expect("a store of this type")
    }

    /// The machine's one `T`, if it has been made.
    pub fn stored<T: 'static>(&self) -> Option<&T> {
        self.stores.iter().find_map(|store| store.downcast_ref())
    }

    /// What `text`, which is how `value` prints, stands for.
    pub fn printed_kind(&self, value: Value, text: &str) -> Printed {
        use super::Ty::{Bool, Date, DateTime, Decimal, Float, Int, NoneType, Time, TimeDelta};
        /// A longer number could spell out a sentence.
        const LONGEST: usize = 48;

        let class = self.class_of(value);
        let is_wordless =
            |ty| matches!(ty, NoneType | Bool | Int | Float | Decimal | Date | DateTime | Time | TimeDelta);
        match text {
            " " | "\n" => Printed::Wordless,
            _ if text.len() <= LONGEST && class.builtin().is_some_and(is_wordless) => Printed::Wordless,
            // A script can make a class's name out of data.
            _ => Printed::Value(self.native_base(class)),
        }
    }

    /// Prints text, within the output limit.
    pub fn print(&mut self, stream: Stream, text: &str, labels: Labels, kind: Printed) -> super::Res<()> {
        self.charge(text.len() / 8)?;
        let room = self.meter.take_output(text.len());
        let fitting = &text[..text.floor_char_boundary(room)];
        match self.output.last_mut() {
            _ if fitting.is_empty() => {}
            Some(last) if (last.stream, last.labels, last.kind) == (stream, labels, kind) => {
                last.text.push_str(fitting)
            }
            _ => self.output.push(Output { stream, text: fitting.into(), labels, kind }),
        }
        if room < text.len() { Err(super::Signal::limit(tidegate_capability::Limit::Output)) } else { Ok(()) }
    }
}
