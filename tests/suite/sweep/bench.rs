//! A machine whose effects always give the same answer, so that two runs differ only in their inputs.

use std::sync::Arc;

use tidegate::{CapabilityRequest, Data, LabelSet, Labelled, Limits, UNTRUSTED};
use tidegate_capability::Operation;
use tidegate_vm::{
    bytecode::Program,
    machine::{Ending, Entry, Host, Judgement, Layers, Machine, Outcome, Step, Stream, Ticket},
};

use crate::gate::anything;

/// The label on the input that the worlds differ in.
pub const VARIED: &str = "varied";

/// The values of the labelled input: an ordinary one, another, and one that is as empty as can be.
pub const WORLDS: usize = 3;

pub struct Bench {
    machine: Machine,
    pub limits: Limits,
}

/// What a run printed, and how it ended.
pub struct Ran {
    /// The text that does not carry [`VARIED`].
    pub plain_output: String,
    /// All the text, in stretches that have the same labels.
    pub output: Vec<(String, Vec<String>)>,
    /// What a model would read of the output, with untrusted text withheld.
    pub output_for_model: String,
    pub ending: Ending,
}

impl Bench {
    /// A machine with the samples defined, and with `dirty` labelled and set to the values of `world`.
    pub fn new(world: usize) -> Self {
        let worlds: Data = serde_json::from_str(include_str!("worlds.json")).unwrap();
        let values = |world: usize| {
            Data::map(
                worlds
                    .as_map()
                    .unwrap()
                    .iter()
                    .map(|(name, values)| (name.as_str(), values.as_list().unwrap()[world].clone())),
            )
        };
        let inputs = vec![
            ("clean".into(), Labelled::new(values(0))),
            ("dirty".into(), Labelled::new(values(world)).label(VARIED).label(UNTRUSTED)),
        ];
        let mut bench = Self::empty();
        bench.drive(&compile(include_str!("samples.py")), inputs).ending.unwrap();
        (bench.limits.fuel, bench.limits.memory) = (Some(2_000_000), 32 << 20);
        bench
    }

    /// A machine with nothing defined.
    pub fn empty() -> Self {
        Self { machine: Machine::new([1, 2]), limits: Limits::default() }
    }

    pub fn without_fast_paths(mut self) -> Self {
        self.machine.avoid_fast_paths();
        self
    }

    /// Makes the native called `name`, which may be private to the prelude, the global `native`.
    pub fn expose(&mut self, name: &str) {
        self.value("None");
        assert!(self.machine.expose_builtin("native", name), "{name}");
    }

    pub fn run(&mut self, program: &Arc<Program>) -> Ran {
        self.drive(program, Vec::new())
    }

    /// The value of a script that must succeed, however long it takes.
    #[track_caller]
    pub fn value(&mut self, source: &str) -> Data {
        let fuel = self.limits.fuel.take();
        let ending = self.run(&compile(source)).ending;
        self.limits.fuel = fuel;
        ending.unwrap_or_else(|failure| panic!("{source}\n{}", failure.rendered)).value.into_data()
    }

    /// The fuel that a script takes, which must succeed.
    #[track_caller]
    pub fn fuel(&mut self, source: &str) -> u64 {
        self.value(source);
        self.machine.fuel_used()
    }

    pub fn drive(&mut self, program: &Arc<Program>, inputs: Vec<(String, Labelled)>) -> Ran {
        self.machine.start(
            program,
            Entry { limits: self.limits.clone(), inputs, withholds: true, ..Entry::default() },
        );
        let mut host = Lenient::default();
        loop {
            match self.machine.run(&mut host) {
                Step::Effect(permit) => {
                    self.machine.complete(permit.ticket(), Outcome::done(answer(permit.operation())));
                }
                Step::Finished(ending) => {
                    return Ran {
                        plain_output: host.plain_output,
                        output: host.output,
                        output_for_model: host.output_for_model,
                        ending,
                    };
                }
                Step::Slice | Step::Abandoned(_) => {}
                step => panic!("{step:?}"),
            }
        }
    }
}

#[track_caller]
pub fn compile(source: &str) -> Arc<Program> {
    Arc::new(
        tidegate_vm::compiler::compile(source, &Limits::default())
            .unwrap_or_else(|error| panic!("{source}\n{error}")),
    )
}

/// Each answer repeats the target, as a real one would depend on it.
fn answer(operation: &Operation) -> Data {
    let target = operation.subject().1.as_str();
    let text = Data::from(target);
    match operation {
        Operation::ReadFile { .. } | Operation::HashFile { .. } | Operation::EnvGet { .. } => text,
        Operation::ListDir { kinds: true, .. } => Data::list([Data::list(["a.txt", "file"])]),
        Operation::ListDir { .. } | Operation::MemoryKeys | Operation::EnvNames => Data::list(["a.txt"]),
        Operation::PathExists { .. } | Operation::MemoryHas { .. } => (target.len() > 1).into(),
        Operation::Stat { .. } => {
            let kind = if target.len() > 1 { "file" } else { "dir" };
            Data::map(
                [("kind", kind.into()), ("size", (target.len() as u64).into()), ("mode", 0o644.into())]
                    .into_iter()
                    .chain(["mtime", "atime", "ctime"].map(|time| (time, 1.5.into()))),
            )
        }
        Operation::MemoryGet { .. } => Data::list([text]),
        Operation::Clock(_) => Data::Int(1_700_000_000_000_000_000),
        Operation::Entropy { length } => vec![7_u8; *length].into(),
        Operation::Http(_) => {
            let headers = Data::Map(Vec::new());
            Data::map([
                ("status", 200.into()),
                ("reason", "OK".into()),
                ("url", text.clone()),
                ("headers", headers),
                ("body", text),
            ])
        }
        Operation::Subprocess(_) => {
            Data::map([("returncode", 0.into()), ("stdout", text), ("stderr", "".into())])
        }
        _ => Data::Null,
    }
}

#[derive(Default)]
struct Lenient {
    plain_output: String,
    output_for_model: String,
    output: Vec<(String, Vec<String>)>,
}

fn nothing(_: &CapabilityRequest<'_>) -> Option<String> {
    None
}

impl Host for Lenient {
    fn layers(&self) -> Layers<'_> {
        Layers { floor: &nothing, policy: &anything, scan: &nothing, context: None }
    }

    fn record(&mut self, _: Ticket, _: &CapabilityRequest<'_>, _: &Judgement) -> Result<(), String> {
        Ok(())
    }

    fn output_for_model(&mut self, _: Stream, text: &str, labels: LabelSet<'_>) {
        // Labelled text was revealed.
        if labels.is_empty() {
            self.output_for_model.push_str(text);
        }
    }

    fn output(&mut self, _: Stream, text: &str, labels: LabelSet<'_>) {
        if !labels.has(VARIED) {
            self.plain_output.push_str(text);
        }
        let origins: Vec<String> = labels.sources().map(|source| source.origin().to_owned()).collect();
        match self.output.last_mut() {
            Some((earlier, same)) if *same == origins => earlier.push_str(text),
            _ => self.output.push((text.into(), origins)),
        }
    }
}
