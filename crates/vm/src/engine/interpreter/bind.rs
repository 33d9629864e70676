//! Making functions, and binding a call's arguments to their parameters.

use alloc::{format, string::String, vec::Vec};

use super::{call::Spread, generator::copy_by_words};
use crate::engine::{
    Heap, Res, Signal, Sym, Table, Value, closest,
    heap::{Function, Routine, Slot},
    value::Tag,
};

impl Heap {
    pub(in crate::engine) fn new_function(
        &mut self,
        routine: u32,
        defaults: Vec<Value>,
        captures: Vec<Value>,
    ) -> Res<Value> {
        let entry_point = self.library.routines[routine as usize].entry_point;
        self.place(
            Tag::FUNCTION,
            |heap| &mut heap.functions,
            Function { routine, entry_point, defaults, captures, ..Function::default() },
        )
    }

    /// A function with no defaults, in a recycled slot. The next safe point checks the limit.
    pub(super) fn new_closure(
        &mut self,
        routine: u32,
        captures: impl ExactSizeIterator<Item = Value>,
    ) -> Value {
        let (slot, function) = self.functions.claim();
        (function.routine, function.entry_point) =
            (routine, self.library.routines[routine as usize].entry_point);
        function.captures.reserve_exact(captures.len());
        function.captures.extend(captures);
        self.meter.count_new(size_of::<Function>() + function.outside());
        Value::new(Tag::FUNCTION, slot)
    }

    /// An empty dict, in a recycled slot. The next safe point checks the limit.
    pub(super) fn empty_dict(&mut self) -> Value {
        let (slot, table) = self.tables.claim();
        self.meter.count_new(size_of::<Table>() + table.outside());
        Value::new(Tag::DICT, slot)
    }

    /// As [`bind_parameters`](Self::bind_parameters), for a call without keywords. Says whether the call fits.
    #[inline(always)]
    pub(super) fn bind_by_position(
        &mut self,
        (function, routine): (Value, &Routine),
        arguments: &[Value],
        spread: Spread,
        registers: &mut [Value],
    ) -> Res<bool> {
        let (named, positional) = (usize::from(routine.named), usize::from(routine.positional));
        let (given, rest) = arguments.split_at(arguments.len().min(positional));
        if !rest.is_empty() && !routine.star_args {
            return Ok(false);
        }
        copy_by_words(given, registers);
        let defaults = &self.functions[function.slot()].defaults;
        for (position, place) in registers.iter_mut().enumerate().take(named).skip(given.len()) {
            let Some(default) = defaults.get(position).and_then(|value| value.present()) else {
                return Ok(false);
            };
            *place = default.marked(if position < positional { spread.all() } else { spread.named });
        }
        let marks = self.read.get();
        if routine.star_args {
            registers[named] = self.tuple_of(rest)?.marked(marks | spread.positional);
        }
        if routine.star_keywords {
            registers[named + usize::from(routine.star_args)] =
                self.empty_dict().marked(marks | spread.named);
        }
        Ok(true)
    }

    /// A default for each named parameter of a routine, from a tuple and a dict.
    pub(super) fn lay_out_defaults(
        &self,
        routine: u32,
        positional: Option<Value>,
        by_name: Option<Value>,
    ) -> Res<Vec<Value>> {
        if positional.or(by_name).is_none() {
            return Ok(Vec::new());
        }
        let (signature, names) =
            (&self.library.code(routine).signature, &self.library.unit_of(routine).program.names);
        let (positional, by_name) = (
            positional.map_or(Ok(&[][..]), |tuple| self.sequence(tuple))?,
            by_name.map(|dict| self.dict(dict)).transpose()?,
        );
        let count = usize::from(signature.positional);
        let default = |(position, &name): (usize, &u32)| match position < count {
            true => (position + positional.len()).checked_sub(count).map(|nth| positional[nth]),
            false => by_name?.get_text(self, &names[name as usize]),
        };
        Ok(signature
            .names
            .iter()
            .enumerate()
            .map(|parameter| default(parameter).unwrap_or(Value::UNSET))
            .collect())
    }

    /// Writes the parameters of a call to the start of `registers`.
    pub(super) fn bind_parameters(
        &mut self,
        function: Value,
        arguments: &[Value],
        keywords: &[(Sym, Value)],
        spread: Spread,
        registers: &mut [Value],
    ) -> Res<()> {
        let function = &self.functions[function.slot()];
        let (code, symbols) =
            (self.library.code(function.routine), &self.library.unit_of(function.routine).symbols);
        let signature = &code.signature;
        let fail = |problem: String| Err(Signal::type_error(format!("{}() {problem}", code.qualified_name)));
        let (named, positional) = (signature.names.len(), usize::from(signature.positional));
        let symbol = |position: usize| symbols[signature.names[position] as usize];
        let default = |position: usize| function.defaults.get(position).and_then(|value| value.present());

        let (given, rest) = arguments.split_at(arguments.len().min(positional));
        if !rest.is_empty() && !signature.star_args {
            let required = (0..positional).filter(|&position| default(position).is_none()).count();
            let takes = if required < positional {
                format!("from {required} to {positional}")
            } else {
                format!("{positional}")
            };
            let (plural, verb) =
                (if takes == "1" { "" } else { "s" }, if arguments.len() == 1 { "was" } else { "were" });
            return fail(format!(
                "takes {takes} positional argument{plural} but {} {verb} given",
                arguments.len()
            ));
        }
        registers[..given.len()].copy_from_slice(given);
        registers[given.len()..named].fill(Value::UNSET);

        let (by_name, mut others) = (usize::from(signature.positional_only)..named, Vec::new());
        self.charge(keywords.len() * (1 + named / 4))?;
        for &(name, value) in keywords {
            match by_name.clone().find(|&position| symbol(position) == name) {
                Some(position) if registers[position].is_unset() => registers[position] = value,
                Some(_) => return fail(format!("got multiple values for argument '{}'", self.name(name))),
                None if signature.star_keywords => others.push((name, value)),
                None if (0..named).any(|position| symbol(position) == name) => {
                    return fail(format!(
                        "got some positional-only arguments passed as keyword arguments: '{}'",
                        self.name(name)
                    ));
                }
                None => {
                    let near = closest(self.name(name), by_name.map(|position| self.name(symbol(position))));
                    let message = format!(
                        "{}() got an unexpected keyword argument '{}'",
                        code.qualified_name,
                        self.name(name)
                    );
                    let advice = near.map(|near| format!("did you mean '{near}'?")).unwrap_or_default();
                    return Err(Signal::advised(crate::engine::Ty::TypeError, message, advice));
                }
            }
        }

        // That a default is used depends on whatever could have given the argument.
        for (kind, positions, marks) in [
            ("positional", given.len()..positional, spread.all()),
            ("keyword-only", positional..named, spread.named),
        ] {
            let mut missing = Vec::new();
            for position in positions {
                match registers[position].present().or_else(|| Some(default(position)?.marked(marks))) {
                    Some(value) => registers[position] = value,
                    None => missing.push(format!("'{}'", self.name(symbol(position)))),
                }
            }
            let names = match &missing[..] {
                [] => continue,
                [one] => format!("argument: {one}"),
                [one, two] => format!("arguments: {one} and {two}"),
                [first @ .., last] => format!("arguments: {}, and {last}", first.join(", ")),
            };
            return fail(format!("missing {} required {kind} {names}", missing.len()));
        }

        // How many there are, and their names, depend on what was spread into the call.
        let (star_args, star_keywords, marks) =
            (signature.star_args, signature.star_keywords, self.read.get());
        if star_args {
            registers[named] = self.tuple_of(rest)?.marked(marks | spread.positional);
        }
        if star_keywords {
            let mut table = Table::with_capacity(others.len());
            for (name, value) in others {
                let name = self.name_value(name)?;
                table.insert(self, name, value)?;
            }
            registers[named + usize::from(star_args)] = self.new_dict(table)?.marked(marks | spread.named);
        }
        Ok(())
    }
}
