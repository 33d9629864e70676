//! Laying out the frame of a call where its arguments stand.

use smallvec::SmallVec;

use super::Registers;
use crate::{
    bytecode::{CodeKind, Reg},
    engine::{
        ClassId, Heap, Interpreter, Res, Sym, Ty, Value, Wrapper,
        heap::{EntryPoint, Routine, UNLINKED},
        interpreter::{
            frame::{Then, WINDOW},
            op::{Linked, MethodCache, Op},
        },
        native::call_builtin,
        value::Tag,
    },
};

/// What comes of a call that needs no binding by name.
pub(super) enum Called {
    /// A frame whose registers start this far above the callee's place.
    Frame(EntryPoint, usize, Then),
    Done(Value),
}

/// Whether a routine is linked, and so many positional arguments leave it no need of a default.
#[inline(always)]
fn takes(routine: &Routine, count: usize) -> bool {
    let named = usize::from(routine.named);
    let fits = count == named || (count > named && routine.star_args);
    fits && named == routine.positional.into() && routine.entry_point.pc != UNLINKED
}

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
        let cost = match heap.make_frame(frame, arguments, names, &mut caches[cache as usize])? {
            Called::Frame(entry_point, inner, then) => {
                self.push_frame(place + inner, entry_point.pc, dst, then);
                entry_point.cost
            }
            Called::Done(result) => {
                self.deliver(dst, result);
                16
            }
        };
        Some(self.heap.meter.spend(cost) || self.heap.meter.wants_collection())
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
    #[inline(always)]
    fn make_frame(
        &mut self,
        frame: &mut [Value],
        (first, count): (usize, usize),
        names: &[u32],
        cache: &mut MethodCache,
    ) -> Option<Called> {
        let callee = frame[0].by_words();
        if callee.is_bare(Tag::FUNCTION) {
            let Some((entry_point, _)) = self.lay_out(callee, 0, &mut frame[first..], count, names) else {
                return names.is_empty().then(|| self.call_otherwise(frame, first, count))?;
            };
            frame[first - 1] = callee;
            return Some(Called::Frame(entry_point, first, Then::Value));
        }
        let Some(init) = self.initialiser(callee, cache) else {
            return names.is_empty().then(|| self.call_with_receiver(frame, first, count))?;
        };
        // Nothing can fail once the arguments have moved, so the instance comes first.
        let instance = self.new_instance(ClassId(callee.bits as u32), None).ok()?;
        let (entry_point, count) = self.lay_out(init, 1, &mut frame[first..], count, names)?;
        for place in (0..count).rev() {
            frame[place + 3] = frame[place + first].by_words();
        }
        (frame[0], frame[1], frame[2]) = (instance, init, instance);
        Some(Called::Frame(entry_point, 2, Then::Instance))
    }

    /// As [`make_frame`](Self::make_frame), for a function that is a cache or a generator's, or takes `*args`.
    #[inline(never)]
    fn call_otherwise(&mut self, frame: &mut [Value], first: usize, count: usize) -> Option<Called> {
        let callee = frame[0].by_words();
        let function = &self.functions[callee.slot()];
        if let Some(memo) = &function.memo
            && let called @ Some(_) = self.call_memo(**memo, frame, first, count)
        {
            return called;
        }
        let routine = self.library.routines[self.functions[callee.slot()].routine as usize];
        takes(&routine, count).then(|| self.call_in_place(&routine, frame, first, count))
    }

    /// Makes a call that the function in `frame[0]` [`takes`].
    #[inline(always)]
    fn call_in_place(
        &mut self,
        routine: &Routine,
        frame: &mut [Value],
        first: usize,
        count: usize,
    ) -> Called {
        let named = usize::from(routine.named);
        frame[first - 1] = frame[0].by_words();
        if routine.star_args {
            let rest = frame[first + named..first + count].iter().map(Value::by_words);
            frame[first + named] = self.small_sequence(Tag::TUPLE, rest);
        }
        if routine.star_keywords {
            frame[first + named + usize::from(routine.star_args)] = self.empty_dict();
        }
        match routine.kind {
            CodeKind::Function => Called::Frame(routine.entry_point, first, Then::Value),
            _ => Called::Done(self.new_generator(&frame[first - 1..])),
        }
    }

    /// As [`make_frame`](Self::make_frame), for a bound method, an object that has a `__call__`, or a class that
    /// has only a `__new__`.
    #[inline(never)]
    fn call_with_receiver(&mut self, frame: &mut [Value], first: usize, count: usize) -> Option<Called> {
        let callee = Some(frame[0].by_words()).filter(|callee| callee.marks() == 0)?;
        let (function, receiver) = match self.wrapper(callee) {
            Some(Wrapper::Method { function, receiver }) => (function, receiver),
            _ if callee.tag() == Tag::CLASS => (self.sole_constructor(ClassId(callee.bits as u32))?, callee),
            _ => (self.hook(callee, Sym::CALL)?, callee),
        };
        let number = function.is_bare(Tag::FUNCTION).then(|| self.functions[function.slot()].routine)?;
        let routine =
            Some(self.library.routines[number as usize]).filter(|routine| takes(routine, count + 1))?;
        for place in (0..count).rev() {
            frame[place + 2] = frame[place + first].by_words();
        }
        (frame[0], frame[1]) = (function, receiver);
        Some(self.call_in_place(&routine, frame, 1, count + 1))
    }

    #[inline(always)]
    fn initialiser(&self, class: Value, cache: &mut MethodCache) -> Option<Value> {
        let (id, key) = (ClassId(class.bits as u32), class.bits << 32 | u64::from(self.class_epoch));
        class.is_bare(Tag::CLASS).then_some(())?;
        if cache.key != key {
            self.class(id)
                .filter(|class| class.native == Ty::Object && class.hooks & Sym::NEW.hook() == 0)?;
            let method = self.member(id, Sym::INIT).filter(|init| init.is_bare(Tag::FUNCTION))?;
            *cache = MethodCache { key, method, is_bound: true };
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
