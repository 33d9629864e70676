//! The instruction set.
//!
//! An instruction reads all its operands before it writes `dst`, and writes nothing if it raises, so `dst`
//! may be one of its operands or a local variable.

use alloc::boxed::Box;

use super::{BinaryOp, CompareOp, Const, Name, Reg, Target, UnaryOp};

/// A register or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Reg(Reg),
    Const(Const),
}

/// The `!s`, `!r` or `!a` of a replacement field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    None,
    Str,
    Repr,
    Ascii,
}

/// One part of an f-string. Literal text is a constant `value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub value: Operand,
    pub conversion: Conversion,
    /// A string.
    pub spec: Option<Operand>,
}

/// One step of a function.
#[derive(Clone, Debug, PartialEq)]
#[rustfmt::skip]
pub enum Instr {
    Move { dst: Reg, src: Operand },
    /// Marks a local as unbound. Only `Move`, `CheckBound`, `JumpIfUnbound` and the cell instructions may read it.
    Unbind { reg: Reg },
    /// Raises `UnboundLocalError` if `reg` is unbound.
    CheckBound { reg: Reg, name: Name },
    /// Reads a global of this program's module, or else a builtin.
    LoadGlobal { dst: Reg, name: Name },
    StoreGlobal { name: Name, src: Reg },
    /// Raises `NameError` if the global is unbound.
    DeleteGlobal { name: Name },
    /// Reads `module.name` with the prelude's rights, whatever the script has rebound: for syntax that is
    /// lowered to a call. The module `builtins` holds the global builtins.
    LoadPrivate { dst: Reg, module: Name, name: Name },

    /// Replaces the value in `reg`, which may be unbound, with a new cell that holds it.
    MakeCell { reg: Reg },
    /// Copies the running function's captured cell number `index` into `dst`.
    LoadCapture { dst: Reg, index: u8 },
    /// Raises `NameError` if the cell is unbound.
    LoadCell { dst: Reg, cell: Reg, name: Name },
    /// Storing an unbound register unbinds the cell.
    StoreCell { cell: Reg, src: Reg },

    Unary { op: UnaryOp, dst: Reg, src: Reg },
    /// `in_place` is for augmented assignment.
    Binary { op: BinaryOp, in_place: bool, dst: Reg, left: Operand, right: Operand },
    Compare { op: CompareOp, dst: Reg, left: Operand, right: Operand },
    /// Adds the labels of `src` to the value in `dst`, with those of its shape if it is a container, and
    /// those of what it runs over if it is the first register of a loop.
    ///
    /// Prelude code keeps what decided its branches in one register: it joins each condition (after
    /// `UnaryOp::Truth`) and each loop into it, and joins it into what it returns, yields, raises,
    /// stores, stores into and passes to calls.
    Join { dst: Reg, src: Reg },

    /// Any jump may go backwards; fuel is charged there.
    Jump { target: Target },
    /// Jumps if the truth of `test` equals `when`.
    JumpIf { test: Reg, when: bool, target: Target },
    /// Jumps if the truth of `left op right` equals `when`.
    JumpCompare { op: CompareOp, left: Operand, right: Operand, when: bool, target: Target },
    JumpIfUnbound { reg: Reg, target: Target },
    /// Jumps if `reg` holds a tuple, or with `is_dict` a dict, that is not of a subclass.
    JumpIfPlain { reg: Reg, is_dict: bool, target: Target },
    /// Starts a loop over `src`. Its state takes two registers: `state` and the next.
    StartLoop { state: Reg, src: Reg },
    /// Puts the next item in `dst` and jumps to `body`, or falls through at the end.
    NextItem { dst: Reg, state: Reg, body: Target },

    BuildList { dst: Reg, items: Box<[Operand]> },
    BuildTuple { dst: Reg, items: Box<[Operand]> },
    BuildSet { dst: Reg, items: Box<[Operand]> },
    /// Keys and values alternate.
    BuildDict { dst: Reg, items: Box<[Operand]> },
    /// Formats the pieces in order and joins them. A field that a later field's expression could change
    /// needs an earlier `BuildString` of its own.
    BuildString { dst: Reg, pieces: Box<[Piece]> },
    /// A missing part is the constant `None`.
    BuildSlice { dst: Reg, start: Operand, stop: Operand, step: Operand },
    /// Adds one item to a list or set under construction.
    Append { target: Reg, item: Reg },
    /// Adds the items of an iterable to a list or set under construction, or those of a mapping to a dict.
    Extend { target: Reg, items: Reg },
    /// As `Extend` on a dict, for the keywords of a call: a repeated key is a `TypeError`.
    MergeKeywords { target: Reg, items: Reg },
    ListToTuple { dst: Reg, src: Reg },
    /// Writes `targets` in order. The one at index `star` gets a list of what is left over.
    Unpack { src: Reg, targets: Box<[Reg]>, star: Option<u8> },

    GetItem { dst: Reg, object: Reg, key: Operand },
    SetItem { object: Reg, key: Operand, value: Reg },
    DeleteItem { object: Reg, key: Operand },
    /// `object[start:stop]`. A missing part is the constant `None`.
    GetSlice { dst: Reg, object: Reg, start: Operand, stop: Operand },
    GetAttr { dst: Reg, object: Reg, name: Name },
    SetAttr { object: Reg, name: Name, value: Reg },
    DeleteAttr { object: Reg, name: Name },

    /// Prepares `object.name(...)`: writes the callee to `base`, and the receiver, or nothing, to the next register.
    LoadMethod { base: Reg, object: Reg, name: Name },
    /// Calls the value in `base`. The `count` arguments follow it, or follow the receiver's register after
    /// a `LoadMethod`; the last of them have the names in `keywords`.
    ///
    /// The callee's frame overlaps this one: `base` and every register above it are lost.
    Call { dst: Reg, base: Reg, count: u8, method: bool, keywords: Box<[Name]> },
    /// Calls `callee` with a list or tuple of arguments and a dict of keywords. No register is lost.
    /// With `is_sole`, the dict may be a `**` operand itself, whose shape's labels are not yet on its values.
    CallSpread { dst: Reg, callee: Reg, arguments: Reg, keywords: Option<Reg>, is_sole: bool },
    Return { src: Operand },
    /// `defaults` is a tuple for the last positional parameters, and `keyword_defaults` a dict by name.
    MakeFunction { dst: Reg, function: u32, defaults: Option<Reg>, keyword_defaults: Option<Reg> },
    /// Makes a class from a tuple of bases and a dict of what its body bound, with `__doc__`, `__qualname__`
    /// and `__annotations__` (name to source text) where they apply.
    ///
    /// The compiler then fills the `__class__` cell, which it passes in `super(__class__, first_parameter)`
    /// for a bare `super()`, and calls `_objects.finish_class(cls, **keywords)` if there are bases or keywords.
    MakeClass { dst: Reg, name: Name, bases: Reg, namespace: Reg },

    /// Suspends with `src`, and on resumption puts what was sent in `dst`.
    Yield { dst: Reg, src: Reg },
    /// Gives what `Delegate` runs for `await src`.
    GetAwaitable { dst: Reg, src: Reg },
    /// Gives `iter(src)`: for `yield from`, and for the first iterable of a generator expression.
    GetIterator { dst: Reg, src: Reg },
    /// Passes on all that `source` yields, and puts what it returns in `dst`.
    Delegate { dst: Reg, source: Reg },

    /// Raises an exception or an exception class; with neither, the exception being handled.
    Raise { exception: Option<Reg>, cause: Option<Reg> },
    /// Lets a caught exception go on its way, unchanged.
    Reraise { exception: Reg },
    /// Jumps unless `exception` is an instance of `class`, or of one in a tuple of them.
    JumpUnlessCaught { exception: Reg, class: Reg, target: Target },

    /// Gives the module with this dotted name. `import a.b` imports `a.b`, then binds `a`.
    Import { dst: Reg, module: Name },
    /// Reads an attribute or a submodule, or raises `ImportError`.
    ImportFrom { dst: Reg, module: Reg, name: Name },
    /// `from module import *`, at the top level.
    ImportAll { module: Reg },
}
