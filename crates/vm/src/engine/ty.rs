//! The builtin types.

macro_rules! types {
    ($($variant:ident $path:literal $base:ident,)*) => {
        /// A builtin type.
        ///
        /// The native named by its [`path`](Self::path) constructs it, and `PATH.name` is its method.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Ty { $($variant,)* }

        impl Ty {
            /// Every type, in the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name, after its module's unless that is `builtins`.
            pub const fn path(self) -> &'static str {
                match self { $(Self::$variant => $path,)* }
            }

            /// The type with this [`path`](Self::path).
            pub fn from_path(path: &str) -> Option<Self> {
                match path { $($path => Some(Self::$variant),)* _ => None }
            }

            /// The type that this one derives from; `None` for `object`.
            pub const fn base(self) -> Option<Self> {
                if matches!(self, Self::Object) { return None; }
                Some(match self { $(Self::$variant => Self::$base,)* })
            }
        }
    };
}

types! {
    Object "object" Object,
    Type "type" Object,
    NoneType "NoneType" Object,
    Ellipsis "ellipsis" Object,
    NotImplemented "NotImplementedType" Object,
    Int "int" Object,
    Bool "bool" Int,
    Float "float" Object,
    Str "str" Object,
    Bytes "bytes" Object,
    ByteArray "bytearray" Object,
    List "list" Object,
    Tuple "tuple" Object,
    Dict "dict" Object,
    Set "set" Object,
    FrozenSet "frozenset" Object,
    Range "range" Object,
    Slice "slice" Object,
    DictKeys "dict_keys" Object,
    DictValues "dict_values" Object,
    DictItems "dict_items" Object,
    Iterator "iterator" Object,
    Enumerate "enumerate" Object,
    Zip "zip" Object,
    Reversed "reversed" Object,
    Map "map" Object,
    Filter "filter" Object,
    Chain "itertools.chain" Object,
    Function "function" Object,
    Builtin "builtin_function_or_method" Object,
    Method "method" Object,
    Module "module" Object,
    Generator "generator" Object,
    Coroutine "coroutine" Object,
    AsyncGenerator "async_generator" Object,
    Property "property" Object,
    StaticMethod "staticmethod" Object,
    ClassMethod "classmethod" Object,
    Super "super" Object,
    Traceback "traceback" Object,
    Tool "tool" Object,
    Pattern "re.Pattern" Object,
    Match "re.Match" Object,
    Hash "hashlib.HASH" Object,
    Twister "_numbers.Twister" Object,
    Deque "collections.deque" Object,
    Decimal "decimal.Decimal" Object,
    TimeDelta "datetime.timedelta" Object,
    Date "datetime.date" Object,
    DateTime "datetime.datetime" Date,
    Time "datetime.time" Object,
    TzInfo "datetime.tzinfo" Object,
    TimeZone "datetime.timezone" TzInfo,
    ZoneInfo "zoneinfo.ZoneInfo" TzInfo,
    BaseException "BaseException" Object,
    GeneratorExit "GeneratorExit" BaseException,
    KeyboardInterrupt "KeyboardInterrupt" BaseException,
    SystemExit "SystemExit" BaseException,
    Exception "Exception" BaseException,
    ArithmeticError "ArithmeticError" Exception,
    AssertionError "AssertionError" Exception,
    AttributeError "AttributeError" Exception,
    EOFError "EOFError" Exception,
    ImportError "ImportError" Exception,
    LookupError "LookupError" Exception,
    MemoryError "MemoryError" Exception,
    NameError "NameError" Exception,
    OSError "OSError" Exception,
    RuntimeError "RuntimeError" Exception,
    StopAsyncIteration "StopAsyncIteration" Exception,
    StopIteration "StopIteration" Exception,
    SyntaxError "SyntaxError" Exception,
    ToolError "ToolError" Exception,
    TypeError "TypeError" Exception,
    ValueError "ValueError" Exception,
    Warning "Warning" Exception,
    FloatingPointError "FloatingPointError" ArithmeticError,
    OverflowError "OverflowError" ArithmeticError,
    ZeroDivisionError "ZeroDivisionError" ArithmeticError,
    ModuleNotFoundError "ModuleNotFoundError" ImportError,
    IndexError "IndexError" LookupError,
    KeyError "KeyError" LookupError,
    UnboundLocalError "UnboundLocalError" NameError,
    ConnectionError "ConnectionError" OSError,
    FileExistsError "FileExistsError" OSError,
    FileNotFoundError "FileNotFoundError" OSError,
    InterruptedError "InterruptedError" OSError,
    IsADirectoryError "IsADirectoryError" OSError,
    NotADirectoryError "NotADirectoryError" OSError,
    PermissionError "PermissionError" OSError,
    TimeoutError "TimeoutError" OSError,
    BrokenPipeError "BrokenPipeError" ConnectionError,
    ConnectionAbortedError "ConnectionAbortedError" ConnectionError,
    ConnectionRefusedError "ConnectionRefusedError" ConnectionError,
    ConnectionResetError "ConnectionResetError" ConnectionError,
    NotImplementedError "NotImplementedError" RuntimeError,
    RecursionError "RecursionError" RuntimeError,
    UnicodeError "UnicodeError" ValueError,
    UnicodeDecodeError "UnicodeDecodeError" UnicodeError,
    UnicodeEncodeError "UnicodeEncodeError" UnicodeError,
    DeprecationWarning "DeprecationWarning" Warning,
    FutureWarning "FutureWarning" Warning,
    RuntimeWarning "RuntimeWarning" Warning,
    UserWarning "UserWarning" Warning,
    PendingDeprecationWarning "PendingDeprecationWarning" Warning,
    ResourceWarning "ResourceWarning" Warning,
    SyntaxWarning "SyntaxWarning" Warning,
    IndentationError "IndentationError" SyntaxError,
    BlockingIOError "BlockingIOError" OSError,
    ChildProcessError "ChildProcessError" OSError,
    ProcessLookupError "ProcessLookupError" OSError,
    SystemError "SystemError" Exception,
}

impl Ty {
    /// What `__name__` gives.
    pub fn name(self) -> &'static str {
        self.path().rsplit_once('.').map_or(self.path(), |(_, name)| name)
    }

    /// What `__module__` gives.
    pub fn module(self) -> &'static str {
        self.path().rsplit_once('.').map_or("builtins", |(module, _)| module)
    }

    /// This type, then each that it derives from.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        core::iter::successors(Some(self), |ty| ty.base())
    }

    /// Whether this is `other`, or derives from it.
    #[inline]
    pub fn is_a(self, other: Self) -> bool {
        /// For each type, a bit for each in its lineage.
        static LINEAGES: [u128; Ty::ALL.len()] = {
            let (mut lineages, mut number) = ([0; Ty::ALL.len()], 0);
            while number < lineages.len() {
                let mut next = Some(Ty::ALL[number]);
                while let Some(ty) = next {
                    (lineages[number], next) = (lineages[number] | 1 << ty as u32, ty.base());
                }
                number += 1;
            }
            lineages
        };
        LINEAGES[self as usize] >> other as u32 & 1 != 0
    }

    /// The type that a script gets by this global name.
    pub fn global(name: &str) -> Option<Self> {
        use Ty::*;
        if matches!(name, "IOError" | "EnvironmentError") {
            return Some(OSError);
        }
        Self::from_path(name).filter(|&ty| {
            matches!(
                ty,
                Object | Type | Int | Bool | Float | Str | Bytes | ByteArray | List | Tuple | Dict | Set
            ) || matches!(ty, FrozenSet | Range | Slice | Enumerate | Zip | Reversed | Map | Filter)
                || matches!(ty, Property | StaticMethod | ClassMethod | Super)
                || ty.is_a(BaseException)
        })
    }
}
