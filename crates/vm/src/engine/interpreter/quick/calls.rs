//! Laying out the frame of a call where its arguments stand.

use smallvec::SmallVec;

use super::Registers;
use crate::{
    bytecode::{CodeKind, Reg},
    engine::{
        ClassId, Heap, Interpreter, Res, Sym, Ty, Value,
        heap::{EntryPoint, UNLINKED},
        interpreter::{
            frame::{Then, WINDOW},
            op::{Linked, MethodCache, Op},
        },
        native::call_builtin,
        value::Tag,
    },
};

impl Interpreter {
    /// Enters the function or the class that the running op calls, and says whether a safe point is due.
    #[inline(never)]
    pub(in crate::engine::interpreter) fn call_laid_out(&mut self) -> Option<bool> {
        let Self { heap, linked: Linked { ops, sources, caches, .. }, stack, .. } = self;
        let (dst, place, count, method, names, cache) = match ops[self.pc as usize] {
            Op::Call { dst, base, count, cache } => (dst, base, count, false, &[][..], cache),
            Op::CallMethod { dst, base, count, cache } => (dst, base, count, true, &[][..], cache),
            Op::CallByName { dst, base, count, method, named, names, cache } => {
                (dst, base, count, method, &sources[names as usize..][..named.into()], cache)
            }
            _ => return None,
        };
        let place = self.base + usize::from(place);
        let frame = stack
            .get_mut(place..place + WINDOW + 4)
            .filter(|_| self.frames.len() <= heap.limits().call_depth)?;
        let has_gap = method && frame[1].is_unset();
        let arguments = (1 + usize::from(has_gap), usize::from(count) + usize::from(method && !has_gap));
        let (entry_point, inner, then) =
            heap.make_frame(frame, arguments, names, &mut caches[cache as usize])?;
        self.push_frame(place + inner, entry_point.pc, dst, then);
        Some(self.heap.meter.spend(entry_point.cost) || self.heap.meter.wants_collection())
    }
}

impl Heap {
    /// Calls a native with some registers, and puts the result in `dst`.
    #[inline(never)]
    pub(in crate::engine::interpreter) fn call_native(
        &mut self,
        number: usize,
        registers: &mut Registers,
        first: usize,
        count: usize,
        dst: Reg,
    ) -> Res<()> {
        let result = call_builtin(self, number, &registers[first..first + count], &[]);
        match &result {
            Ok(value) => registers[usize::from(dst)] = value.by_words(),
            Err(_) => return result.map(drop),
        }
        Ok(())
    }

    /// Turns a call of a function, or of a class that needs only its `__init__`, into that function's frame.
    /// The callee is first in `frame`, and `count` arguments follow from `first`; the last have these `names`.
    /// Gives the new frame's base.
    #[inline(always)]
    fn make_frame(
        &mut self,
        frame: &mut [Value],
        (first, count): (usize, usize),
        names: &[u32],
        cache: &mut MethodCache,
    ) -> Option<(EntryPoint, usize, Then)> {
        let callee = frame[0].by_words();
        if callee.is_bare(Tag::FUNCTION) {
            let (entry_point, _) = self.lay_out(callee, 0, &mut frame[first..], count, names)?;
            frame[first - 1] = callee;
            return Some((entry_point, first, Then::Value));
        }
        let init = self.initialiser(callee, cache)?;
        // Nothing can fail once the arguments have moved, so the instance comes first.
        let instance = self.new_instance(ClassId(callee.bits as u32), None).ok()?;
        let (entry_point, count) = self.lay_out(init, 1, &mut frame[first..], count, names)?;
        for place in (0..count).rev() {
            frame[place + 3] = frame[place + first].by_words();
        }
        (frame[0], frame[1], frame[2]) = (instance, init, instance);
        Some((entry_point, 2, Then::Instance))
    }

    #[inline(always)]
    fn initialiser(&self, class: Value, cache: &mut MethodCache) -> Option<Value> {
        let (id, key) = (ClassId(class.bits as u32), class.bits << 32 | u64::from(self.class_epoch));
        class.is_bare(Tag::CLASS).then_some(())?;
        if cache.key != key {
            self.class(id)
                .filter(|class| class.native == Ty::Object && class.hooks & Sym::NEW.hook() == 0)?;
            let method = self.member(id, Sym::INIT).filter(|init| init.is_bare(Tag::FUNCTION))?;
            *cache = MethodCache { key, method };
        }
        Some(cache.method)
    }

    /// Puts arguments in the order of a function's parameters after the first `skipped`, and counts those.
    #[inline(always)]
    fn lay_out(
        &self,
        function: Value,
        skipped: usize,
        arguments: &mut [Value],
        count: usize,
        names: &[u32],
    ) -> Option<(EntryPoint, usize)> {
        let function = &self.functions[function.slot()];
        if names.is_empty() && skipped + count == function.entry_point.arity as usize {
            return Some((function.entry_point, count));
        }
        let (routine, given) = (&self.library.routines[function.routine as usize], count - names.len());
        let is_plain = routine.kind == CodeKind::Function && !routine.star_args && !routine.star_keywords;
        if !is_plain || function.entry_point.pc == UNLINKED || skipped + given > routine.positional.into() {
            return None;
        }
        if names.is_empty() {
            let defaults = function.defaults.get(skipped + given..routine.named.into())?;
            // What lies above the arguments is free, so a default that is missing does no harm there.
            for (place, default) in arguments.get_mut(given..given + defaults.len())?.iter_mut().zip(defaults)
            {
                *place = default.present()?;
            }
            return Some((function.entry_point, given + defaults.len()));
        }
        let unit = self.library.unit_of(function.routine);
        let signature = &unit.program.functions[(function.routine - unit.routines) as usize].signature;
        let (mut rest, mut used) = (SmallVec::<[Value; 8]>::new(), 0);
        for (place, &name) in signature.names.iter().enumerate().skip(skipped + given) {
            let named = names.iter().position(|&own| own == unit.symbols[name as usize].0);
            rest.push(match named.filter(|_| place >= signature.positional_only.into()) {
                Some(nth) => {
                    used += 1;
                    arguments[given + nth].by_words()
                }
                None => function.defaults.get(place)?.present()?,
            });
        }
        self.meter.spend((rest.len() * names.len() / 4) as u32);
        let places = arguments.get_mut(given..given + rest.len()).filter(|_| used == names.len())?;
        places.iter_mut().zip(&rest).for_each(|(place, value)| *place = value.by_words());
        Some((function.entry_point, given + rest.len()))
    }
}
