//! The ops that the fast loop has left. Those that name all their operands need not look their instruction up.

use smallvec::SmallVec;

use crate::engine::{
    Interpreter, Res, Sym, Value,
    interpreter::op::{Op, Source},
    value::Tag,
};

impl Interpreter {
    /// Runs the op at `pc` as [`step`](Self::step) would.
    #[inline(never)]
    pub(in crate::engine::interpreter) fn run_unusual(&mut self) -> Res<()> {
        self.heap.begin(Value::NONE);
        self.heap.meter.spend(4);
        // What a module shows depends on who asks, which only the instruction's unit tells.
        let is_module = |register| self.register(register).tag() == Tag::MODULE;
        match self.linked.ops[self.pc as usize] {
            Op::Return { src } => self.leave(self.register(src)),
            Op::ReturnConstant { tag, bits } => self.leave(Value::new(tag, bits)),
            Op::Call { dst, base, count, .. } => self.call_registers(dst, base, count, false, &[]),
            Op::CallMethod { dst, base, count, .. } => self.call_registers(dst, base, count, true, &[]),
            Op::CallByName { dst, base, count, method, named, names, .. } => {
                let names = &self.linked.sources[names as usize..][..named.into()];
                let names: SmallVec<[Sym; 8]> = names.iter().copied().map(Sym).collect();
                self.call_registers(dst, base, count, method, &names)
            }
            Op::GetItem { dst, object, key } => self.read_item(dst, self.register(object), self.fetch(key)),
            Op::GetField { dst, object, key, .. } => {
                self.read_item(dst, self.register(object), Value::new(Tag::STR, key.into()))
            }
            Op::SetItem { object, value, key } => {
                self.write_item(self.register(object), self.fetch(key), self.register(value))
            }
            Op::GetAttr { dst, object, name, .. } if !is_module(object) => {
                self.read_attribute(dst, self.register(object), name, false)
            }
            Op::LoadMethod { base, object, name, .. } if !is_module(object) => {
                self.load_method(base, self.register(object), name, false)
            }
            Op::Delegate { dst, source } => self.delegate(dst, source),
            _ => self.execute_here(),
        }
    }

    #[inline(always)]
    fn fetch(&self, source: Source) -> Value {
        match u8::try_from(source) {
            Ok(register) => self.register(register),
            Err(_) => self.heap.library.constants[source as usize - 256],
        }
    }
}
