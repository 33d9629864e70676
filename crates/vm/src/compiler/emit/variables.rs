//! Reading, writing and deleting names.

use tidegate_grammar::{Span, ast::ExprKind};

use super::{Emitter, Node};
use crate::{
    bytecode::{CompareOp, Instr, Operand, Reg},
    compiler::{
        Res,
        scope::{Binding, VariableId},
    },
};

/// Where the running frame finds a name.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// A register. If it is `volatile`, an operand must be a copy.
    Local {
        reg: Reg,
        volatile: bool,
    },
    Cell(Reg),
    /// An entry of the dict in this register.
    Member(Reg),
    Global,
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn place_of(&self, name: &str) -> Place {
        match self.scopes.resolve(self.scope, name) {
            Binding::Global => Place::Global,
            Binding::Member => self.class.map_or(Place::Global, |(_, namespace)| Place::Member(namespace)),
            Binding::Variable(id) => match (self.scopes.variables[id], self.register_of(id)) {
                (variable, reg) if variable.captured => Place::Cell(reg),
                (variable, reg) => Place::Local { reg, volatile: variable.volatile },
            },
        }
    }

    /// The register that holds a variable or its cell. Captured cells follow a frame's own variables.
    pub(super) fn register_of(&self, variable: VariableId) -> Reg {
        let frame = &self.scopes.scopes[self.frame.scope];
        let captured = frame.captures.iter().position(|captured| *captured == variable);
        captured.map_or(self.registers[variable], |index| (frame.variables.len() + index) as Reg)
    }

    /// Gives each variable of the current scope a register.
    pub(super) fn allocate_variables(&mut self) -> Res {
        for &id in &self.scopes.scopes[self.scope].variables {
            let reg = self.frame.temporary()?;
            self.registers[id] = reg;
            self.frame.variables.set(reg, true);
            self.frame.deleted.set(reg, self.scopes.variables[id].deleted);
            self.frame.mark_bound(reg, false);
        }
        Ok(())
    }

    /// Ends a scope that ran in the frame around it.
    pub(super) fn leave_inline_scope(&mut self) {
        let scope = &self.scopes.scopes[self.scope];
        scope.variables.iter().for_each(|id| self.frame.variables.set(self.registers[*id], false));
        self.scope = scope.parent;
    }

    /// The register of a target that is a plain local variable.
    pub(super) fn local_target(&self, target: Node) -> Option<Reg> {
        let ExprKind::Name(name) = target.kind else { return None };
        if let Place::Local { reg, .. } = self.place_of(name) { Some(reg) } else { None }
    }

    pub(super) fn ensure_bound(&mut self, reg: Reg, name: &'a str, span: Span) {
        if self.frame.flow.is_some_and(|bound| !bound.has(reg)) {
            let name = self.name(name);
            self.emit(span, Instr::CheckBound { reg, name });
            self.frame.checked.set(reg, true);
            self.frame.mark_bound(reg, true);
        }
    }

    pub(super) fn load_name(&mut self, name: &'a str, dst: Reg, span: Span) -> Res {
        match self.place_of(name) {
            Place::Local { reg, .. } => {
                self.ensure_bound(reg, name, span);
                self.frame.copy(dst, Operand::Reg(reg));
            }
            Place::Cell(cell) => {
                let name = self.name(name);
                self.emit(span, Instr::LoadCell { dst, cell, name });
            }
            Place::Global => {
                let name = self.name(name);
                self.emit(span, Instr::LoadGlobal { dst, name });
            }
            Place::Member(object) => {
                let (key, name) = (self.text(self.private(name)), self.name(name));
                let (global, end) = (self.frame.label(), self.frame.label());
                let right = Operand::Reg(object);
                self.emit(
                    span,
                    Instr::JumpCompare { op: CompareOp::In, left: key, right, when: false, target: global },
                );
                self.emit(span, Instr::GetItem { dst, object, key });
                self.frame.jump(end);
                self.frame.place(global);
                self.emit(span, Instr::LoadGlobal { dst, name });
                self.frame.place(end);
            }
        }
        Ok(())
    }

    pub(super) fn store_name(&mut self, name: &'a str, value: Operand, span: Span) -> Res {
        let top = self.frame.top;
        self.frame.span = span;
        let instruction = match self.place_of(name) {
            Place::Local { reg, .. } => {
                self.frame.copy(reg, value);
                self.frame.mark_bound(reg, true);
                return Ok(());
            }
            Place::Cell(cell) => Instr::StoreCell { cell, src: self.outgoing(value)? },
            Place::Global => Instr::StoreGlobal { name: self.name(name), src: self.outgoing(value)? },
            Place::Member(object) => {
                Instr::SetItem { object, key: self.text(self.private(name)), value: self.outgoing(value)? }
            }
        };
        self.frame.push(instruction);
        self.frame.top = top;
        Ok(())
    }

    pub(super) fn delete_name(&mut self, name: &'a str, span: Span) -> Res {
        match self.place_of(name) {
            Place::Local { reg, .. } => {
                self.ensure_bound(reg, name, span);
                self.emit(span, Instr::Unbind { reg });
                self.frame.mark_bound(reg, false);
            }
            Place::Cell(cell) => {
                let reg = self.frame.temporary()?;
                self.load_name(name, reg, span)?;
                self.frame.push(Instr::Unbind { reg });
                self.frame.push(Instr::StoreCell { cell, src: reg });
                self.frame.top = reg;
            }
            Place::Global => {
                let name = self.name(name);
                self.emit(span, Instr::DeleteGlobal { name });
            }
            Place::Member(object) => {
                let key = self.text(self.private(name));
                self.emit(span, Instr::DeleteItem { object, key });
            }
        }
        Ok(())
    }

    /// Unbinds a name whether or not it is bound.
    pub(super) fn forget_name(&mut self, name: &'a str) -> Res {
        match self.place_of(name) {
            Place::Local { reg, .. } => self.frame.mark_bound(reg, true),
            _ => {
                let none = self.none();
                self.store_name(name, none, self.frame.span)?;
            }
        }
        self.delete_name(name, self.frame.span)
    }
}
