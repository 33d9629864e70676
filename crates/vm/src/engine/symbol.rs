//! Interned names of attributes, parameters and globals.

use ahash::RandomState;
use compact_str::CompactString;
use indexmap::IndexSet;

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
    CONSTRUCT "construct",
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
pub(super) struct Symbols(IndexSet<CompactString, RandomState>);

impl Symbols {
    pub fn new(hasher: RandomState) -> Self {
        Self(IndexSet::with_hasher(hasher))
    }

    pub fn find(&self, text: &str) -> Option<Sym> {
        Sym::known(text).or_else(|| Some(Sym((KNOWN.len() + self.0.get_index_of(text)?) as u32)))
    }

    pub fn add(&mut self, text: &str) -> Sym {
        Sym((KNOWN.len() + self.0.insert_full(text.into()).0) as u32)
    }

    pub fn text(&self, name: Sym) -> &str {
        match (name.0 as usize).checked_sub(KNOWN.len()) {
            Some(index) => &self.0[index],
            None => KNOWN[name.0 as usize],
        }
    }
}
