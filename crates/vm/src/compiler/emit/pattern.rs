//! The `match` statement. What needs more than a comparison is asked of the natives of `_matching`.

use alloc::vec::Vec;

use tidegate_grammar::ast::{Case, ExprKind, Pattern, PatternKind};

use super::{Emitter, Node, constants::Literal, frame::Label};
use crate::{
    bytecode::{CompareOp, Instr, Operand, Reg},
    compiler::Res,
};

/// One pattern being tried. Captures wait in temporaries, since a pattern that fails binds nothing.
#[derive(Clone, Copy)]
struct Attempt<'c, 'a> {
    captures: &'c [(&'a str, Reg)],
    failed: Label,
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn match_statement(&mut self, subject: Node<'a>, cases: &[Case<'a>]) -> Res {
        let (subject, end) = (self.fresh(subject)?, self.frame.label());
        for case in cases {
            let mut names = Vec::new();
            case.pattern.each_capture(&mut |name| names.push(name));
            let captures =
                names.into_iter().map(|name| Ok((name, self.frame.temporary()?))).collect::<Res<Vec<_>>>()?;
            let failed = self.frame.label();
            self.pattern(&case.pattern, subject, Attempt { captures: &captures, failed })?;
            captures
                .into_iter()
                .try_for_each(|(name, reg)| self.store_name(name, Operand::Reg(reg), case.pattern.span))?;
            self.frame.top = subject + 1;
            case.guard.map_or(Ok(()), |guard| self.branch(guard, false, failed))?;
            self.block(case.body)?;
            self.frame.jump(end);
            self.frame.place(failed);
        }
        self.frame.place(end);
        Ok(())
    }

    fn pattern(&mut self, pattern: &Pattern<'a>, subject: Reg, attempt: Attempt) -> Res {
        let top = self.frame.top;
        self.frame.span = pattern.span;
        match pattern.kind {
            PatternKind::Capture(name) => self.capture(name, subject, attempt),
            PatternKind::Value(value) => {
                let op = if matches!(value.kind, ExprKind::None | ExprKind::Bool(_)) {
                    CompareOp::Is
                } else {
                    CompareOp::Eq
                };
                let value = self.operand(value)?;
                self.jump_compare(op, Operand::Reg(subject), value, false, attempt.failed)?;
            }
            PatternKind::Sequence { items, star } => {
                let (least, open_ended) =
                    (items.len() - usize::from(star.is_some()), Literal::Bool(star.is_some()));
                let arguments = [Operand::Reg(subject), self.count(least), self.literal(open_ended)];
                let fits = self.call_private("_matching", "is_sequence", &arguments)?;
                self.jump_if(fits, false, attempt.failed)?;
                self.each_item(subject, &items.iter().collect::<Vec<_>>(), star, attempt)?;
            }
            PatternKind::Mapping { entries, rest } => {
                self.mapping_pattern(entries, rest, subject, attempt)?
            }
            PatternKind::Class { class, arguments } => {
                self.class_pattern(class, arguments, subject, attempt)?
            }
            PatternKind::Or(choices) => {
                let matched = self.frame.label();
                for choice in choices {
                    let failed = self.frame.label();
                    self.pattern(choice, subject, Attempt { failed, ..attempt })?;
                    self.frame.jump(matched);
                    self.frame.place(failed);
                }
                self.frame.jump(attempt.failed);
                self.frame.place(matched);
            }
            PatternKind::As(inner, name) => {
                self.pattern(inner, subject, attempt)?;
                self.capture(Some(name), subject, attempt);
            }
        }
        self.frame.top = top;
        Ok(())
    }

    fn capture(&mut self, name: Option<&str>, subject: Reg, attempt: Attempt) {
        if let Some((_, reg)) = attempt.captures.iter().find(|(captured, _)| Some(*captured) == name) {
            self.frame.copy(*reg, Operand::Reg(subject));
        }
    }

    fn each_item(
        &mut self,
        sequence: Reg,
        patterns: &[&Pattern<'a>],
        star: Option<usize>,
        attempt: Attempt,
    ) -> Res {
        let items = patterns.iter().map(|_| self.frame.temporary()).collect::<Res<Vec<_>>>()?;
        self.unpack_into(sequence, &items, star)?;
        patterns.iter().zip(items).try_for_each(|(pattern, item)| self.pattern(pattern, item, attempt))
    }

    fn mapping_pattern(
        &mut self,
        entries: &[(Node<'a>, Pattern<'a>)],
        rest: Option<&str>,
        object: Reg,
        attempt: Attempt,
    ) -> Res {
        let item = self.call_private("_matching", "is_mapping", &[Operand::Reg(object)])?;
        self.jump_if(item, false, attempt.failed)?;
        let keys = entries.iter().map(|(key, _)| self.operand(key)).collect::<Res<Vec<_>>>()?;
        for (&key, (_, pattern)) in keys.iter().zip(entries) {
            self.jump_compare(CompareOp::In, key, Operand::Reg(object), false, attempt.failed)?;
            self.frame.push(Instr::GetItem { dst: item, object, key });
            self.pattern(pattern, item, attempt)?;
        }
        if rest.is_some() {
            self.frame.push(Instr::BuildTuple { dst: item, items: keys.into() });
            let others =
                self.call_private("_syntax", "other_entries", &[Operand::Reg(object), Operand::Reg(item)])?;
            self.capture(rest, others, attempt);
        }
        Ok(())
    }

    fn class_pattern(
        &mut self,
        class: Node<'a>,
        arguments: &[(Option<&'a str>, Pattern<'a>)],
        subject: Reg,
        attempt: Attempt,
    ) -> Res {
        let (subject, class) = (Operand::Reg(subject), self.operand(class)?);
        let names = self.call_private("builtins", "isinstance", &[subject, class])?;
        self.jump_if(names, false, attempt.failed)?;
        if arguments.is_empty() {
            return Ok(());
        }
        let items = arguments
            .iter()
            .map(|(name, _)| self.literal(name.map_or(Literal::None, Literal::Str)))
            .collect();
        self.frame.push(Instr::BuildTuple { dst: names, items });
        let values = self.call_private("_matching", "attributes", &[subject, class, Operand::Reg(names)])?;
        self.jump_if(values, false, attempt.failed)?;
        self.each_item(
            values,
            &arguments.iter().map(|(_, pattern)| pattern).collect::<Vec<_>>(),
            None,
            attempt,
        )
    }
}
