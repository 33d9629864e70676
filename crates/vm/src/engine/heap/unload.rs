//! Dropping the programs and names that nothing uses any more. No code may be running.

use alloc::{vec, vec::Vec};
use core::mem::take;

use super::{EntryPoint, Heap, Kind, Routine, SCRIPT_MODULE, library::Unit};

impl Heap {
    /// Visits each position in linked code that a live object holds. A collection must just have run.
    pub(in crate::engine) fn each_code_position(&mut self, mut visit: impl FnMut(&mut u32)) {
        self.generators.live().for_each(|generator| visit(&mut generator.pc));
        for other in self.others.live() {
            if let Kind::Traceback(steps) = &mut other.kind {
                steps.iter_mut().for_each(&mut visit);
            }
        }
    }

    /// Keeps the units of live functions and of the routines that are `also_used`, and the names that are
    /// in use. Every routine is left unlinked. Gives the new number of each routine that is kept, by its old one.
    pub(in crate::engine) fn unload(&mut self, also_used: impl Iterator<Item = u32>) -> Vec<Option<u32>> {
        let mut is_used = vec![false; self.library.units.len()];
        for routine in self.functions.live().map(|function| function.routine).chain(also_used) {
            is_used[self.library.routines[routine as usize].unit as usize] = true;
        }
        let moved = self.retain_units(&is_used);
        let renumber = |routine: &mut u32| *routine = moved[*routine as usize].unwrap_or_default();
        for function in self.functions.live() {
            renumber(&mut function.routine);
            function.entry_point = EntryPoint::default();
        }
        self.generators.live().for_each(|generator| renumber(&mut generator.routine));
        self.pack_globals();
        let permanent = self.library.units.iter().map(|unit| unit.size).sum::<usize>() + self.retain_names();
        self.meter.used = self.meter.used.saturating_sub(self.meter.permanent) + permanent;
        self.meter.permanent = permanent;
        moved
    }

    fn retain_units(&mut self, is_used: &[bool]) -> Vec<Option<u32>> {
        let library = &mut self.library;
        let (units, constants) = (take(&mut library.units), take(&mut library.constants));
        let mut moved = vec![None; take(&mut library.routines).len()];
        for (unit, _) in units.into_iter().zip(is_used).filter(|(_, is_used)| **is_used) {
            let (number, first_constant) = (library.units.len() as u32, library.constants.len());
            let first_routine = library.routines.len() as u32;
            library.constants.extend(&constants[unit.constants..][..unit.program.constants.len()]);
            for (code, place) in unit.program.functions.iter().zip(&mut moved[unit.routines as usize..]) {
                *place = Some(library.routines.len() as u32);
                library.routines.push(Routine::new(number, code));
            }
            library.units.push(Unit { constants: first_constant, routines: first_routine, ..unit });
        }
        moved
    }

    /// Drops the scripts' variables that hold nothing. Only linked code knows a variable by its slot.
    fn pack_globals(&mut self) {
        let library = &mut self.library;
        let old = take(&mut library.globals);
        library.called.clear();
        let own = &mut library.modules[SCRIPT_MODULE].variables;
        own.retain(|_, variable| !old[variable.slot as usize].is_unset());
        own.shrink_to_fit();
        for variable in library.modules.iter_mut().flat_map(|module| module.variables.values_mut()) {
            library.globals.push(old[variable.slot as usize]);
            variable.slot = library.globals.len() as u32 - 1;
        }
    }

    /// Gives the bytes of the names that are kept.
    fn retain_names(&mut self) -> usize {
        let library = &mut self.library;
        let of_code = library.units.iter().flat_map(|unit| &unit.symbols).chain(&library.deferred);
        let of_modules = library.modules.iter().flat_map(|module| module.variables.keys());
        let attributes = (self.instances.live().map(|instance| &instance.attributes))
            .chain(self.functions.live().map(|function| &function.attributes));
        let of_objects = attributes.flatten().map(|(name, _)| name);
        let of_classes = self.classes.live().flat_map(|class| {
            class.attributes.keys().chain(class.record.iter().flat_map(|record| &record.fields))
        });
        let size =
            self.symbols.retain(of_code.chain(of_modules).chain(of_objects).chain(of_classes).copied());
        // A freed symbol will stand for another name, so nothing may be remembered by symbol.
        library.names = Vec::new();
        self.class_epoch = self.class_epoch.wrapping_add(1);
        size
    }
}
