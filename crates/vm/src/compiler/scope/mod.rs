//! Where each name lives.

mod expressions;
mod statements;
mod walk;

use alloc::{collections::BTreeMap, format, vec::Vec};

use tidegate_grammar::{
    Span,
    ast::{Argument, Block, Class, Expr, ExprKind, Stmt},
};

use super::{CompileError, Res};

/// The deepest tree that is compiled, whatever the limits say: this much fits a 512 KiB stack in a debug build.
pub(super) const MAX_DEPTH: usize = 200;
/// The most variables in one scope. The other registers are left for temporary values.
const MAX_VARIABLES: usize = 200;

/// An index into [`Scopes::scopes`].
pub(crate) type ScopeId = usize;
/// An index into [`Scopes::variables`].
pub(crate) type VariableId = usize;
/// The top level.
pub(crate) const MODULE: ScopeId = 0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    #[default]
    Module,
    Function,
    /// A generator expression.
    Generator,
    /// A list, set or dict comprehension, which runs in the frame around it.
    Comprehension,
    /// A class body, which also runs in the frame around it. Its only variable is `__class__`.
    Class,
}

#[derive(Default)]
pub(crate) struct Scope<'a> {
    pub kind: ScopeKind,
    pub parent: ScopeId,
    /// The scope in whose frame this one runs, which may be itself.
    pub frame: ScopeId,
    names: BTreeMap<&'a str, Declared>,
    /// Parameters first.
    pub variables: Vec<VariableId>,
    /// The variables of outer frames that this one, or one inside it, uses.
    pub captures: Vec<VariableId>,
    /// The first parameter, which a bare `super()` passes on.
    receiver: Option<&'a str>,
    may_await: bool,
    pub awaits: bool,
    pub yields: bool,
}

#[derive(Clone, Copy)]
enum Declared {
    Here(Binding),
    Nonlocal,
}

/// What a name refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    /// A global or a builtin.
    Global,
    /// An entry in the namespace of the class whose body this is, or else a global.
    Member,
    Variable(VariableId),
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Variable {
    pub frame: ScopeId,
    /// An inner frame uses it, so it lives in a cell.
    pub captured: bool,
    /// `del`, or the end of an `except` block, unbinds it.
    pub deleted: bool,
    /// `:=` may change it in the middle of an expression.
    pub volatile: bool,
}

/// All the scopes of one source.
#[derive(Default)]
pub(crate) struct Scopes<'a> {
    pub scopes: Vec<Scope<'a>>,
    pub variables: Vec<Variable>,
    /// The import statements whose failure the script is not ready for.
    pub imports: Vec<&'a Stmt<'a>>,
    pub reads_doc: bool,
    /// The scope of each function, class and comprehension, by the address of its node.
    by_node: BTreeMap<usize, ScopeId>,
}

impl<'a> Scopes<'a> {
    pub(super) fn of(body: Block<'a>, source: &'a str, nesting: usize) -> Res<Self> {
        // Operators and attributes nest without brackets, so the tree may be deeper than the text looks.
        let mut walk = walk::Walk::new(source, (nesting * 2).min(MAX_DEPTH));
        walk.block(body)?;
        let mut scopes = walk.scopes;
        for (scope, name, span) in walk.nonlocals {
            if !matches!(scopes.resolve(scope, name), Binding::Variable(_)) {
                let error = CompileError::syntax(span, format!("no binding for nonlocal '{name}' found"));
                return Err(error.help("for a variable of the top level, write `global`"));
            }
        }
        for (scope, name, span) in walk.uses {
            scopes.capture(scope, name, span)?;
        }
        Ok(scopes)
    }

    /// The scope that a function, class or comprehension opens.
    pub fn inside<T>(&self, node: &T) -> ScopeId {
        self.by_node.get(&core::ptr::from_ref(node).addr()).copied().unwrap_or(MODULE)
    }

    pub fn resolve(&self, start: ScopeId, name: &str) -> Binding {
        let mut id = start;
        while id != MODULE {
            let scope = &self.scopes[id];
            if scope.kind == ScopeKind::Class && id != start {
                if let ("__class__", [class]) = (name, &scope.variables[..]) {
                    return Binding::Variable(*class);
                }
            } else if let Some(Declared::Here(binding)) = scope.names.get(name) {
                return *binding;
            }
            id = scope.parent;
        }
        Binding::Global
    }

    /// Whether any statement assigns to this global.
    pub fn binds_global(&self, name: &str) -> bool {
        self.scopes[MODULE].names.contains_key(name)
    }

    /// Whether some function declares this name `global`, and so may assign to it at any time.
    pub fn rebinds_global(&self, name: &str) -> bool {
        let declares = |scope: &Scope| matches!(scope.names.get(name), Some(Declared::Here(Binding::Global)));
        self.scopes.iter().skip(1).any(declares)
    }

    /// The names that a scope binds or declares.
    pub fn names_in(&self, scope: ScopeId) -> impl Iterator<Item = &'a str> {
        self.scopes[scope].names.keys().copied()
    }

    /// Whether `name`, used in `scope`, is one that the source itself never binds.
    pub fn is_builtin(&self, scope: ScopeId, name: &str) -> bool {
        self.resolve(scope, name) == Binding::Global && !self.binds_global(name)
    }

    /// The first parameter of the function around `scope`.
    pub fn receiver(&self, mut scope: ScopeId) -> Option<&'a str> {
        while scope != MODULE && self.scopes[scope].receiver.is_none() {
            scope = self.scopes[scope].parent;
        }
        self.scopes[scope].receiver
    }

    /// Threads a variable through each frame between its own and the one that uses it.
    fn capture(&mut self, scope: ScopeId, name: &str, span: Span) -> Res {
        let Binding::Variable(variable) = self.resolve(scope, name) else { return Ok(()) };
        let mut frame = self.scopes[scope].frame;
        while frame != self.variables[variable].frame && !self.scopes[frame].captures.contains(&variable) {
            if self.scopes[frame].captures.len() >= MAX_VARIABLES {
                return Err(too_many_variables(span));
            }
            self.variables[variable].captured = true;
            self.scopes[frame].captures.push(variable);
            frame = self.scopes[self.scopes[frame].parent].frame;
        }
        Ok(())
    }
}

fn too_many_variables(span: Span) -> CompileError {
    CompileError::syntax(span, format!("a function may have at most {MAX_VARIABLES} variables"))
        .help("keep the values in a list or a dict, or split the function")
}

/// What is evaluated of a class's arguments. Type parameters bind no names, so `class A[T](B[T])` has `B` for a base.
pub fn evaluated_arguments<'a>(class: &Class<'a>) -> Vec<Argument<'a>> {
    let plain = |argument| match argument {
        Argument::Positional(&Expr { kind: ExprKind::Subscript(base, _), .. })
            if !class.type_parameters.is_empty() =>
        {
            Argument::Positional(base)
        }
        other => other,
    };
    class.arguments.iter().copied().map(plain).collect()
}
