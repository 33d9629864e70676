//! Making room between the runs of one machine.
//!
//! When it happens depends on nothing but what the runs so far have allocated, so a replay does the same.

use alloc::vec::Vec;

use super::{Interpreter, op::Linked};
use crate::{
    bytecode::{Instr, Program},
    engine::heap::UNLINKED,
};

/// Less new code than this is not worth a look, unless the memory limit is small.
const LEAST_NEW_CODE: usize = 1 << 20;
/// Enough for a few calls that make next to nothing.
const ELBOW_ROOM: usize = 64 << 10;

impl Interpreter {
    /// Drops whatever was running, and frees what earlier runs left, if that is due or `program` needs it.
    ///
    /// After a run that `ran_out` of memory, the variables themselves may fill the heap. The next run then
    /// gets a little room on top, in which to look at them and drop some. Says whether that was needed.
    pub fn make_room(&mut self, program: &Program, ran_out: bool) -> bool {
        self.abandon();
        let meter = &self.heap.meter;
        let (limit, new_code) = (meter.limits.memory, meter.permanent.saturating_sub(self.kept));
        // Loading takes the source, its constants and the linked top level, and can't stop for a collection.
        let instructions =
            program.functions.get(program.main as usize).map_or(0, |main| main.instructions.len());
        let needed =
            2 * program.source.len() + 64 * (instructions + program.constants.len() + program.names.len());
        let is_tight = meter.permanent > 0 && meter.used + needed > limit - limit / 64;
        // A look costs as much as a collection, so a larger heap gets one less often.
        let is_due = new_code > LEAST_NEW_CODE.max(meter.used / 4).min(limit / 16);
        if ran_out || is_tight || is_due || meter.stress {
            self.drop_unused();
        }
        let meter = &mut self.heap.meter;
        // Each run gets a part of what is left below one and a half times the limit, so together they stay there.
        let room = (limit.saturating_add(limit / 2).saturating_sub(meter.used) / 4).min(limit / 16);
        let is_full = ran_out && meter.used + room > limit;
        if is_full {
            meter.allow(if only_deletes(program) { room.max(ELBOW_ROOM) } else { room });
        }
        is_full
    }

    /// Calls a prelude function that tidies up, under the current limits but for a little memory.
    /// It can ask for nothing, and how it ends does not matter.
    pub fn tidy_with(self: &mut alloc::boxed::Box<Self>, module: &'static str, function: &'static str) {
        let meter = &mut self.heap.meter;
        if meter.used / 2 < meter.limits.memory {
            meter.allow(ELBOW_ROOM);
        }
        self.start_call(module, function, &[]);
        while matches!(self.run(), super::Exit::Slice) {}
        self.abandon();
    }

    /// Collects garbage, drops the programs that nothing can run or point into, and links the rest afresh.
    fn drop_unused(&mut self) {
        (self.stack, self.frames) = (Vec::new(), Vec::new());
        self.collect();
        let before = self.heap.meter.permanent;
        let owners = core::mem::take(&mut self.linked.owners);
        let entries: Vec<u32> =
            self.heap.library.routines.iter().map(|routine| routine.entry_point.pc).collect();
        let mut pointed_into = Vec::new();
        self.heap.each_code_position(|pc| pointed_into.push(owners[*pc as usize]));
        let moved = self.heap.unload(pointed_into.iter().copied());

        (self.linked, self.programs, self.trampoline) = (Linked::default(), Vec::new(), None);
        // The others are linked when they are next called.
        for routine in pointed_into.into_iter().filter_map(|old| moved[old as usize]) {
            if self.heap.library.routines[routine as usize].entry_point.pc == UNLINKED {
                self.link_regardless(routine);
            }
        }
        let entry_of = |new: u32| self.heap.library.routines[new as usize].entry_point.pc;
        let new_entries: Vec<u32> = moved.into_iter().map(|new| new.map_or(UNLINKED, entry_of)).collect();
        self.heap.each_code_position(|pc| {
            let routine = owners[*pc as usize] as usize;
            *pc = *pc - entries[routine] + new_entries[routine];
        });

        self.kept = self.heap.meter.permanent;
        if before > self.kept + ELBOW_ROOM {
            // The constants of what was dropped are garbage now.
            self.collect();
        }
    }
}

fn only_deletes(program: &Program) -> bool {
    let deletes =
        |instruction: &Instr| matches!(instruction, Instr::DeleteGlobal { .. } | Instr::Return { .. });
    program.functions.iter().flat_map(|code| &code.instructions).all(deletes)
}
