//! The state of the walk that finds scopes, and how it declares names.

use alloc::{format, vec, vec::Vec};

use tidegate_capability::Limit;
use tidegate_grammar::{Span, ast::Ident};

use super::{
    Binding, Declared, MAX_VARIABLES, MODULE, Scope, ScopeId, ScopeKind, Scopes, Variable, too_many_variables,
};
use crate::compiler::{CompileError, Res};

type Mention<'a> = (ScopeId, &'a str, Span);

pub(super) struct Walk<'a> {
    pub source: &'a str,
    pub scopes: Scopes<'a>,
    /// Names that may belong to an outer frame. They are resolved at the end, when all are declared.
    pub uses: Vec<Mention<'a>>,
    pub nonlocals: Vec<Mention<'a>>,
    pub current: ScopeId,
    pub in_loop: bool,
    /// Whether the script expects that an import here may fail, or may never be reached.
    pub imports_guarded: bool,
    pub depth: usize,
    max_depth: usize,
}

impl<'a> Walk<'a> {
    pub fn new(source: &'a str, max_depth: usize) -> Self {
        Self {
            source,
            scopes: Scopes {
                scopes: vec![Scope { may_await: true, ..Scope::default() }],
                ..Scopes::default()
            },
            uses: Vec::new(),
            nonlocals: Vec::new(),
            current: MODULE,
            in_loop: false,
            imports_guarded: false,
            depth: 0,
            max_depth,
        }
    }

    pub fn scope(&mut self) -> &mut Scope<'a> {
        &mut self.scopes.scopes[self.current]
    }

    /// Goes one level deeper. The caller restores `depth`.
    pub fn descend(&mut self, span: Span) -> Res {
        self.depth += 1;
        if self.depth <= self.max_depth {
            return Ok(());
        }
        let limit = Limit::SourceNesting;
        let message =
            format!("the {} limit was exceeded: this is nested or chained too deeply", limit.name());
        Err(CompileError::past(limit, span, message).help("split it into several statements"))
    }

    pub fn enter<T>(&mut self, node: &T, kind: ScopeKind) {
        let id = self.scopes.scopes.len();
        let is_inline = matches!(kind, ScopeKind::Comprehension | ScopeKind::Class);
        let frame = if is_inline { self.scope().frame } else { id };
        let may_await =
            kind == ScopeKind::Generator || (kind == ScopeKind::Comprehension && self.scope().may_await);
        self.scopes.scopes.push(Scope { kind, parent: self.current, frame, may_await, ..Scope::default() });
        self.scopes.by_node.insert(core::ptr::from_ref(node).addr(), id);
        self.current = id;
    }

    pub fn leave(&mut self) {
        self.current = self.scope().parent;
    }

    pub fn read(&mut self, name: &'a str, span: Span) {
        let frame = self.scope().frame;
        if self.scopes.scopes[frame].parent != MODULE {
            self.uses.push((self.current, name, span));
        }
    }

    /// Makes `name` local to the current scope, unless it is declared otherwise, and gives its variable.
    pub fn bind(&mut self, name: &'a str, span: Span) -> Res<Option<&mut Variable>> {
        let declared = match self.scope().names.get(name) {
            Some(declared) => *declared,
            None => {
                let declared = Declared::Here(match self.scope().kind {
                    ScopeKind::Module => Binding::Global,
                    ScopeKind::Class => Binding::Member,
                    _ => self.add_variable(span)?,
                });
                self.scope().names.insert(name, declared);
                declared
            }
        };
        Ok(match declared {
            Declared::Here(Binding::Variable(id)) => self.scopes.variables.get_mut(id),
            _ => None,
        })
    }

    pub fn bind_deleted(&mut self, name: &'a str, span: Span) -> Res {
        self.bind(name, span)?.into_iter().for_each(|variable| variable.deleted = true);
        Ok(())
    }

    pub fn add_variable(&mut self, span: Span) -> Res<Binding> {
        if self.scope().variables.len() >= MAX_VARIABLES {
            return Err(too_many_variables(span));
        }
        let (id, frame) = (self.scopes.variables.len(), self.scope().frame);
        self.scopes.variables.push(Variable { frame, ..Variable::default() });
        self.scope().variables.push(id);
        Ok(Binding::Variable(id))
    }

    pub fn declare_global(&mut self, name: &Ident<'a>) -> Res {
        self.scopes.scopes[MODULE].names.insert(name.text, Declared::Here(Binding::Global));
        match self.scope().names.insert(name.text, Declared::Here(Binding::Global)) {
            None | Some(Declared::Here(Binding::Global)) => Ok(()),
            Some(_) => Err(declared_late(name, "global")),
        }
    }

    pub fn declare_nonlocal(&mut self, name: &Ident<'a>) -> Res {
        self.nonlocals.push((self.current, name.text, name.span));
        self.read(name.text, name.span);
        match self.scope().names.insert(name.text, Declared::Nonlocal) {
            None | Some(Declared::Nonlocal) => Ok(()),
            Some(_) => Err(declared_late(name, "nonlocal")),
        }
    }

    /// Notes an `await`, an `async for` or an `async with`.
    pub fn suspends(&mut self, keyword: &str, span: Span) -> Res {
        if !self.scope().may_await {
            let error = CompileError::syntax(span, format!("'{keyword}' outside async function"));
            return Err(error.help("use it in an `async def`, or at the top level"));
        }
        let frame = self.scope().frame;
        self.scopes.scopes[frame].awaits = true;
        Ok(())
    }
}

fn declared_late(name: &Ident, keyword: &str) -> CompileError {
    CompileError::syntax(
        name.span,
        format!("name '{}' is assigned to before {keyword} declaration", name.text),
    )
}
