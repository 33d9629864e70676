//! Class statements. The body runs in the frame around it, and fills a dict.

use alloc::{collections::BTreeSet, vec, vec::Vec};

use tidegate_grammar::{
    Span,
    ast::{Argument, Block, Class, Expr, ExprKind, StmtKind},
};

use super::{Emitter, display::Collection};
use crate::{
    bytecode::{Instr, Operand, Reg},
    compiler::{Res, scope::evaluated_arguments},
};

impl<'a> Emitter<'_, 'a> {
    pub(super) fn class(&mut self, class: &'a Class<'a>, dst: Reg) -> Res {
        let span = class.name.span;
        let (bases, keywords) = self.bases(&evaluated_arguments(class), span)?;
        let (qualified, qualifier) = self.qualify(class.name.text, ".");
        let namespace = self.frame.temporary()?;
        let outer_class = self.class.replace((class.name.text, namespace));
        self.start_namespace(class, self.tree.arena.alloc_str(&qualified), namespace, span)?;

        self.scope = self.scopes.inside(class);
        self.allocate_variables()?;
        let variables = self.scopes.scopes[self.scope].variables.iter();
        let cell =
            variables.copied().find(|id| self.scopes.variables[*id].captured).map(|id| self.registers[id]);
        if let Some(reg) = cell {
            self.frame.push(Instr::Unbind { reg });
            self.frame.push(Instr::MakeCell { reg });
        }
        self.block(class.body)?;
        self.leave_inline_scope();
        (self.class, self.qualifier) = (outer_class, qualifier);

        let name = self.name(class.name.text);
        self.emit(span, Instr::MakeClass { dst, name, bases, namespace });
        cell.into_iter().for_each(|cell| self.frame.push(Instr::StoreCell { cell, src: dst }));
        if !class.arguments.is_empty() {
            let (callee, arguments) =
                (self.load_private("_objects", "finish_class")?, self.frame.temporary()?);
            self.frame.push(Instr::BuildTuple { dst: arguments, items: [Operand::Reg(dst)].into() });
            self.frame.push(Instr::CallSpread { dst: callee, callee, arguments, keywords, is_sole: false });
            for name in reassigned(class.body) {
                let arguments = [Operand::Reg(dst), self.text(name)];
                self.frame.top = self.call_private("_syntax", "check_reassigned", &arguments)?;
            }
        }
        Ok(())
    }

    /// The tuple of bases, and the dict of keywords if there are any.
    fn bases(&mut self, arguments: &[Argument<'a>], span: Span) -> Res<(Reg, Option<Reg>)> {
        // The only metaclass that gets this far is ABCMeta, which is the same as inheriting from ABC.
        let (metaclass, arguments): (Vec<Argument>, Vec<Argument>) =
            arguments.iter().partition(|argument| matches!(argument, Argument::Keyword("metaclass", _)));
        let bases = self.positional_arguments(&arguments, span)?;
        if !metaclass.is_empty() {
            let item = self.load_private("abc", "ABC")?;
            self.frame.push(Instr::Append { target: bases, item });
        }
        self.frame.push(Instr::ListToTuple { dst: bases, src: bases });
        Ok((bases, self.keyword_arguments(&arguments, span)?))
    }

    fn start_namespace(&mut self, class: &Class<'a>, qualified: &'a str, namespace: Reg, span: Span) -> Res {
        let body = class.body;
        let mut items =
            vec![self.text("__qualname__"), self.text(qualified), self.text("__doc__"), self.docstring(body)];
        let annotations = self.frame.temporary()?;
        let mut batches = self.start_batches(Collection::Dict, annotations, span)?;
        for statement in body {
            if let StmtKind::Annotated {
                target: Expr { kind: ExprKind::Name(name), .. }, annotation, ..
            } = statement.kind
            {
                self.make_room(&mut batches)?;
                batches.pending.extend([
                    self.text(self.private(name)),
                    self.text(annotation.span.text(self.tree.source)),
                ]);
            }
        }
        if !batches.pending.is_empty() {
            self.finish_batches(batches, annotations)?;
            items.extend([self.text("__annotations__"), Operand::Reg(annotations)]);
        }
        if !class.type_parameters.is_empty() {
            items.extend([
                self.text("__class_getitem__"),
                Operand::Reg(self.load_private("_syntax", "ignore_parameters")?),
            ]);
        }
        self.emit(span, Instr::BuildDict { dst: namespace, items: items.into() });
        self.frame.top = annotations;
        Ok(())
    }
}

/// The names that a class body assigns more than once, which an enumeration must refuse.
fn reassigned(body: Block<'_>) -> BTreeSet<&str> {
    let targets = body.iter().flat_map(|statement| match statement.kind {
        StmtKind::Assign { targets, .. } => targets,
        _ => &[],
    });
    let names =
        targets.filter_map(|target| if let ExprKind::Name(name) = target.kind { Some(name) } else { None });
    let mut seen = BTreeSet::new();
    names.filter(|name| !seen.insert(*name)).collect()
}
