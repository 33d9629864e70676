//! Bytecode as text, for tests and for whoever works on the compiler.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};

use crate::bytecode::{Code, Constant, Instr, Name, Operand, Piece, Program, Reg};

/// Lists every function of a program: index, source line and instruction.
pub fn disassemble(program: &Program) -> String {
    let listings =
        program.functions.iter().enumerate().map(|(index, code)| Listing(program).function(index, code));
    listings.collect::<Vec<_>>().join("\n")
}

#[derive(Clone, Copy)]
struct Listing<'p>(&'p Program);

fn commas<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

fn register(reg: Reg) -> String {
    format!("r{reg}")
}

/// Shows those of the named registers that are present.
fn optional(registers: [(&str, Option<Reg>); 2]) -> String {
    registers.iter().filter_map(|(label, reg)| Some(format!(" {label}r{}", (*reg)?))).collect()
}

impl<'p> Listing<'p> {
    fn function(self, index: usize, code: &Code) -> String {
        let parameters = commas(&code.signature.names, |name| self.name(*name).into());
        let (name, kind, registers) = (&code.qualified_name, code.kind, code.registers);
        let mut text = format!("#{index} {name}({parameters}): {kind:?}, {registers} registers");
        if !code.captures.is_empty() {
            text += &format!(", captures {}", commas(code.captures.iter().copied(), register));
        }
        text += "\n";
        for (index, (instruction, position)) in code.instructions.iter().zip(&code.positions).enumerate() {
            text += &format!("{index:>4}  line {:<3} {}\n", position.line, self.instruction(instruction));
        }
        for handler in &code.handlers {
            text += &format!(
                "  {}..{} raises into r{} at {}\n",
                handler.start, handler.end, handler.exception, handler.target
            );
        }
        for handling in &code.handling {
            text += &format!("  {}..{} handles r{}\n", handling.start, handling.end, handling.exception);
        }
        text
    }

    fn name(self, name: Name) -> &'p str {
        self.0.names.get(name as usize).map_or("?", |name| name)
    }

    fn operand(self, operand: Operand) -> String {
        let index = match operand {
            Operand::Reg(reg) => return register(reg),
            Operand::Const(index) => index as usize,
        };
        match self.0.constants.get(index) {
            Some(Constant::Int(value)) => value.to_string(),
            Some(Constant::Big(value)) => value.to_string(),
            Some(Constant::Bool(value)) => value.to_string(),
            Some(Constant::Float(value)) => format!("{value:?}"),
            Some(Constant::Str(text)) => format!("{text:?}"),
            Some(Constant::Bytes(bytes)) => format!("b\"{}\"", bytes.escape_ascii()),
            Some(Constant::Tuple(items)) => {
                format!("({})", commas(items, |item| self.operand(Operand::Const(*item))))
            }
            Some(Constant::Ellipsis) => "...".into(),
            Some(Constant::None) | None => "None".into(),
        }
    }

    fn piece(self, piece: &Piece) -> String {
        let conversion = ["", "!s", "!r", "!a"][piece.conversion as usize];
        let spec = piece.spec.map(|spec| format!(":{}", self.operand(spec))).unwrap_or_default();
        format!("{}{conversion}{spec}", self.operand(piece.value))
    }

    fn instruction(self, instruction: &Instr) -> String {
        let (n, o) = (|name: &Name| self.name(*name), |operand: &Operand| self.operand(*operand));
        let condition = |when: &bool| if *when { "if" } else { "unless" };
        match instruction {
            Instr::Move { dst, src } => format!("r{dst} = {}", o(src)),
            Instr::Unbind { reg } => format!("unbind r{reg}"),
            Instr::CheckBound { reg, name } => format!("check r{reg} ({})", n(name)),
            Instr::LoadGlobal { dst, name } => format!("r{dst} = global {}", n(name)),
            Instr::StoreGlobal { name, src } => format!("global {} = r{src}", n(name)),
            Instr::DeleteGlobal { name } => format!("del global {}", n(name)),
            Instr::LoadPrivate { dst, module, name } => format!("r{dst} = private {}.{}", n(module), n(name)),
            Instr::MakeCell { reg } => format!("r{reg} = cell r{reg}"),
            Instr::LoadCapture { dst, index } => format!("r{dst} = capture {index}"),
            Instr::LoadCell { dst, cell, name } => format!("r{dst} = *r{cell} ({})", n(name)),
            Instr::StoreCell { cell, src } => format!("*r{cell} = r{src}"),
            Instr::Unary { op, dst, src } => format!("r{dst} = {op:?} r{src}"),
            Instr::Binary { op, in_place, dst, left, right } => {
                format!(
                    "r{dst} = {} {}{} {}",
                    o(left),
                    op.symbol(),
                    if *in_place { "=" } else { "" },
                    o(right)
                )
            }
            Instr::Compare { op, dst, left, right } => {
                format!("r{dst} = {} {} {}", o(left), op.symbol(), o(right))
            }
            Instr::Join { dst, src } => format!("label r{dst} with r{src}"),
            Instr::Jump { target } => format!("goto {target}"),
            Instr::JumpIf { test, when, target } => format!("goto {target} {} r{test}", condition(when)),
            Instr::JumpCompare { op, left, right, when, target } => {
                format!("goto {target} {} {} {} {}", condition(when), o(left), op.symbol(), o(right))
            }
            Instr::JumpIfPlain { reg, is_dict, target } => {
                format!("goto {target} if r{reg} is a {}", if *is_dict { "dict" } else { "tuple" })
            }
            Instr::JumpIfUnbound { reg, target } => format!("goto {target} if r{reg} is unbound"),
            Instr::StartLoop { state, src } => format!("r{state} = loop over r{src}"),
            Instr::NextItem { dst, state, body } => format!("goto {body} with r{dst} = next of r{state}"),
            Instr::BuildList { dst, items } => format!("r{dst} = list({})", commas(items, o)),
            Instr::BuildTuple { dst, items } => format!("r{dst} = tuple({})", commas(items, o)),
            Instr::BuildSet { dst, items } => format!("r{dst} = set({})", commas(items, o)),
            Instr::BuildDict { dst, items } => format!("r{dst} = dict({})", commas(items, o)),
            Instr::BuildString { dst, pieces } => {
                format!("r{dst} = format({})", commas(pieces, |piece| self.piece(piece)))
            }
            Instr::BuildSlice { dst, start, stop, step } => {
                format!("r{dst} = slice({})", commas([start, stop, step], o))
            }
            Instr::Append { target, item } => format!("append r{item} to r{target}"),
            Instr::Extend { target, items } => format!("extend r{target} with r{items}"),
            Instr::MergeKeywords { target, items } => format!("merge keywords r{items} into r{target}"),
            Instr::ListToTuple { dst, src } => format!("r{dst} = tuple of r{src}"),
            Instr::Unpack { src, targets, star } => {
                let mark = |index| if star.map(usize::from) == Some(index) { "*" } else { "" };
                format!(
                    "[{}] = r{src}",
                    commas(targets.iter().enumerate(), |(index, reg)| format!("{}r{reg}", mark(index)))
                )
            }
            Instr::GetItem { dst, object, key } => format!("r{dst} = r{object}[{}]", o(key)),
            Instr::SetItem { object, key, value } => format!("r{object}[{}] = r{value}", o(key)),
            Instr::DeleteItem { object, key } => format!("del r{object}[{}]", o(key)),
            Instr::GetSlice { dst, object, start, stop } => {
                format!("r{dst} = r{object}[{}:{}]", o(start), o(stop))
            }
            Instr::GetAttr { dst, object, name } => format!("r{dst} = r{object}.{}", n(name)),
            Instr::SetAttr { object, name, value } => format!("r{object}.{} = r{value}", n(name)),
            Instr::DeleteAttr { object, name } => format!("del r{object}.{}", n(name)),
            Instr::LoadMethod { base, object, name } => format!("r{base} = method r{object}.{}", n(name)),
            Instr::Call { dst, base, count, method, keywords } => {
                let first = usize::from(*base) + 1 + usize::from(*method);
                let unnamed = usize::from(*count).saturating_sub(keywords.len());
                let names = core::iter::repeat_n(String::new(), unnamed)
                    .chain(keywords.iter().map(|name| format!("{}=", n(name))));
                format!(
                    "r{dst} = call r{base}({})",
                    commas(names.zip(first..), |(name, reg)| format!("{name}r{reg}"))
                )
            }
            Instr::CallSpread { dst, callee, arguments, keywords, .. } => {
                format!("r{dst} = call r{callee}{}", optional([("*", Some(*arguments)), ("**", *keywords)]))
            }
            Instr::Return { src } => format!("return {}", o(src)),
            Instr::MakeFunction { dst, function, defaults, keyword_defaults } => {
                format!(
                    "r{dst} = function #{function}{}",
                    optional([("defaults ", *defaults), ("keywords ", *keyword_defaults)])
                )
            }
            Instr::MakeClass { dst, name, bases, namespace } => {
                format!("r{dst} = class {}(r{bases}) from r{namespace}", n(name))
            }
            Instr::Yield { dst, src } => format!("r{dst} = yield r{src}"),
            Instr::GetAwaitable { dst, src } => format!("r{dst} = awaitable r{src}"),
            Instr::GetIterator { dst, src } => format!("r{dst} = iterator r{src}"),
            Instr::Delegate { dst, source } => format!("r{dst} = yield from r{source}"),
            Instr::Raise { exception, cause } => {
                format!("raise{}", optional([("", *exception), ("from ", *cause)]))
            }
            Instr::Reraise { exception } => format!("reraise r{exception}"),
            Instr::JumpUnlessCaught { exception, class, target } => {
                format!("goto {target} unless r{class} catches r{exception}")
            }
            Instr::Import { dst, module } => format!("r{dst} = import {}", n(module)),
            Instr::ImportFrom { dst, module, name } => format!("r{dst} = import {} from r{module}", n(name)),
            Instr::ImportAll { module } => format!("import * from r{module}"),
        }
    }
}
