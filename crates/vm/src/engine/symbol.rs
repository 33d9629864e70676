//! Interned names of attributes, parameters and globals.

use alloc::{vec, vec::Vec};

use ahash::RandomState;
use compact_str::CompactString;
use hashbrown::HashTable;

use crate::bytecode::BinaryOp;

/// A name. Those that the engine itself looks for are the same in every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sym(pub(super) u32);

macro_rules! known {
    ($($constant:ident $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($constant,)* }

        const KNOWN: &[&str] = &[$($text,)*];

        impl Sym {
            $(pub const $constant: Self = Self(Known::$constant as u32);)*

            fn known(text: &str) -> Option<Self> {
                match text { $($text => Some(Self::$constant),)* _ => None }
            }
        }
    };
}

// The special methods come first, and the operators follow the order of `BinaryOp`.
known! {
    INIT "__init__",
    NEW "__new__",
    REPR "__repr__",
    STR "__str__",
    FORMAT "__format__",
    EQ "__eq__",
    NE "__ne__",
    LT "__lt__",
    LE "__le__",
    GT "__gt__",
    GE "__ge__",
    HASH "__hash__",
    BOOL "__bool__",
    LEN "__len__",
    ITER "__iter__",
    NEXT "__next__",
    REVERSED "__reversed__",
    CONTAINS "__contains__",
    GETITEM "__getitem__",
    SETITEM "__setitem__",
    DELITEM "__delitem__",
    MISSING "__missing__",
    CALL "__call__",
    GETATTR "__getattr__",
    SETATTR "__setattr__",
    DELATTR "__delattr__",
    INDEX "__index__",
    INT "__int__",
    FLOAT "__float__",
    AWAIT "__await__",
    NEG "__neg__",
    POS "__pos__",
    INVERT "__invert__",
    CLASS_GETITEM "__class_getitem__",
    CLASS_ITER "__class_iter__",
    CLASS_LEN "__class_len__",
    CLASS_CONTAINS "__class_contains__",
    ADD "__add__",
    SUB "__sub__",
    MUL "__mul__",
    TRUEDIV "__truediv__",
    FLOORDIV "__floordiv__",
    MOD "__mod__",
    POW "__pow__",
    MATMUL "__matmul__",
    LSHIFT "__lshift__",
    RSHIFT "__rshift__",
    AND "__and__",
    OR "__or__",
    XOR "__xor__",
    RADD "__radd__",
    RSUB "__rsub__",
    RMUL "__rmul__",
    RTRUEDIV "__rtruediv__",
    RFLOORDIV "__rfloordiv__",
    RMOD "__rmod__",
    RPOW "__rpow__",
    RMATMUL "__rmatmul__",
    RLSHIFT "__rlshift__",
    RRSHIFT "__rrshift__",
    RAND "__rand__",
    ROR "__ror__",
    RXOR "__rxor__",
    IADD "__iadd__",
    ISUB "__isub__",
    IMUL "__imul__",
    ITRUEDIV "__itruediv__",
    IFLOORDIV "__ifloordiv__",
    IMOD "__imod__",
    IPOW "__ipow__",
    IMATMUL "__imatmul__",
    ILSHIFT "__ilshift__",
    IRSHIFT "__irshift__",
    IAND "__iand__",
    IOR "__ior__",
    IXOR "__ixor__",
    NAME "__name__",
    CLASS_REPR "__class_repr__",
    CLASS_INSTANCECHECK "__class_instancecheck__",
    CLASS_SUBCLASSCHECK "__class_subclasscheck__",
    INSTANCECHECK "__instancecheck__",
    ADVICE "__advice__",
    NEW_BUILTIN "new_builtin",
    QUALNAME "__qualname__",
    MODULE "__module__",
    DOC "__doc__",
    CLASS "__class__",
    DICT "__dict__",
    BASES "__bases__",
    MRO "__mro__",
    ANNOTATIONS "__annotations__",
    CAUSE "__cause__",
    CONTEXT "__context__",
    TRACEBACK "__traceback__",
    SUPPRESS_CONTEXT "__suppress_context__",
    ALL "__all__",
    WRAPPED "__wrapped__",
    BYTES "__bytes__",
    INIT_SUBCLASS "__init_subclass__",
    ARGS "args",
    VALUE "value",
    CODE "code",
    ERRNO "errno",
    STRERROR "strerror",
    FILENAME "filename",
    FILENAME2 "filename2",
    KEYS "keys",
    FGET "fget",
    FSET "fset",
    START "start",
    STOP "stop",
    STEP "step",
    FUNC "func",
    KEYWORDS "keywords",
    MATCH_ARGS "__match_args__",
    ITEMS "_items",
    LINE_NUM "line_num",
    READER "reader",
    NAMES "_names",
    READLINE "readline",
    CLOSED "closed",
    AHEAD "_ahead",
    ENDING "_ending",
    NEWLINE "_newline",
    DATA "_data",
    PAGES "_pages",
    RUN "_run",
    POSITION "position",
    SIZE "size",
}

impl Sym {
    /// The plain, reflected and in-place special methods of an operator.
    pub(super) const fn of_operator(op: BinaryOp) -> [Self; 3] {
        [Self(Self::ADD.0 + op as u32), Self(Self::RADD.0 + op as u32), Self(Self::IADD.0 + op as u32)]
    }

    /// This name's bit in a class's set of special methods; zero for other names.
    pub(super) const fn hook(self) -> u128 {
        if self.0 <= Self::IXOR.0 { 1 << self.0 } else { 0 }
    }
}

/// The names that one machine has met.
pub(super) struct Symbols {
    /// By symbol, after the known ones.
    texts: Vec<CompactString>,
    /// The places in `texts` that are in use.
    index: HashTable<u32>,
    /// The other places, lowest last.
    vacant: Vec<u32>,
    hasher: RandomState,
    /// The names that strings have lately been found to be, by those strings' hashes.
    recent: [Sym; 64],
}

impl Symbols {
    pub fn new(hasher: RandomState) -> Self {
        Self {
            texts: Vec::new(),
            index: HashTable::new(),
            vacant: Vec::new(),
            hasher,
            recent: [Sym::INIT; 64],
        }
    }

    /// The bytes that a name counts as.
    pub fn size_of(text: &str) -> usize {
        text.len() + 64
    }

    pub fn find(&self, text: &str) -> Option<Sym> {
        Sym::known(text).or_else(|| {
            let place =
                self.index.find(self.hasher.hash_one(text), |&own| self.texts[own as usize] == text)?;
            Some(Sym(KNOWN.len() as u32 + place))
        })
    }

    /// As [`find`](Self::find), for text whose hash is known.
    #[inline]
    pub fn recall(&mut self, text: &str, hash: u32) -> Option<Sym> {
        let place = hash as usize % self.recent.len();
        if self.text(self.recent[place]) != text {
            self.recent[place] = self.find(text)?;
        }
        Some(self.recent[place])
    }

    /// Adds a name that [`find`](Self::find) does not know.
    pub fn add(&mut self, text: &str) -> Sym {
        let Self { texts, index, vacant, hasher, .. } = self;
        let place = vacant.pop().unwrap_or_else(|| {
            texts.push(CompactString::default());
            texts.len() as u32 - 1
        });
        texts[place as usize] = text.into();
        index.insert_unique(hasher.hash_one(text), place, |&own| {
            hasher.hash_one(texts[own as usize].as_str())
        });
        Sym(KNOWN.len() as u32 + place)
    }

    pub fn text(&self, name: Sym) -> &str {
        match (name.0 as usize).checked_sub(KNOWN.len()) {
            Some(index) => &self.texts[index],
            None => KNOWN[name.0 as usize],
        }
    }

    /// Forgets every name but these, which keep their symbols, and gives the bytes that are left.
    pub fn retain(&mut self, used: impl Iterator<Item = Sym>) -> usize {
        let Self { texts, index, vacant, hasher, recent } = self;
        recent.fill(Sym::INIT);
        let mut is_used = vec![false; texts.len()];
        used.filter_map(|name| (name.0 as usize).checked_sub(KNOWN.len()))
            .for_each(|own| is_used[own] = true);
        index.retain(|own| is_used[*own as usize]);
        index.shrink_to_fit(|&own| hasher.hash_one(texts[own as usize].as_str()));
        texts.truncate(is_used.iter().rposition(|used| *used).map_or(0, |last| last + 1));
        texts.shrink_to_fit();
        *vacant = (0..texts.len() as u32).rev().filter(|&own| !is_used[own as usize]).collect();
        vacant.iter().for_each(|&own| texts[own as usize] = CompactString::default());
        index.iter().map(|&own| Self::size_of(&texts[own as usize])).sum()
    }
}
