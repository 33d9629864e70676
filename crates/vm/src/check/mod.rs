//! Lists what a script may ask for, without running it.
//!
//! The analysis follows constants and authority-bearing values through names and into the prelude's own
//! source. Where it loses sight of such a value (in a list, an argument, a field), the value *escapes*, and
//! all that it could ask for is listed at that place. So the list may hold too much, but not too little.
//!
//! - `walk` reads one script or one prelude function, and gives its [`Effect`]s.
//! - `library` finds names in the prelude, and remembers what each call into it does.
//! - `reach` follows escapes and calls on unknown objects until only requests are left.
//! - `governed` says what a governed builtin asks for.
//! - `flow` reads the script again, for where the results of requests can get to.

mod allowance;
mod flow;
mod governed;
mod library;
mod reach;
mod value;
mod walk;

use alloc::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    string::String,
    vec::Vec,
};

use tidegate_capability::{Capability, Data, Limits};
use tidegate_grammar::{Arena, Span};

pub use self::flow::{Carried, Flows, Origin, Reached, RequestFlow};
use self::{
    allowance::Allowance,
    library::Library,
    reach::Reach,
    value::{Effect, Value, Wish},
    walk::{Findings, Walker},
};
use crate::{
    compiler::{self, CompileError, Tree, names},
    engine::Interrupt,
    gate::Registry,
};

/// What a script may do.
#[derive(Debug)]
pub struct Analysis {
    /// One for each place, capability and target, in the order of the source.
    pub requests: Vec<Request>,
    /// Names, tools and agents that don't exist, in the order of the source.
    pub problems: Vec<CompileError>,
    pub flows: Flows,
}

/// A request that a script may make.
#[derive(Clone, Debug)]
pub struct Request {
    pub builtin: &'static str,
    pub capability: Capability,
    /// As the script wrote it. `None` where only a run can tell.
    pub target: Option<String>,
    /// Those that are sure to be given, by the names that policies use, with their values if constant.
    pub arguments: Vec<(String, Option<Data>)>,
    /// Whether there may be others.
    pub more_arguments: bool,
    /// Whether the script names what it calls. Otherwise this is a guess from an escape or a method's name.
    pub is_named: bool,
    pub line: u32,
    pub flow: RequestFlow,
}

/// Analyses a script that will run with these tools, and with these inputs as globals. It stops at the memory
/// limit, and when `interrupt` says so.
pub fn analyse(
    source: &str,
    limits: &Limits,
    registry: &Registry,
    inputs: &[&str],
    interrupt: &dyn Interrupt,
) -> Result<Analysis, CompileError> {
    let source = compiler::compile(source, limits)?.source;
    let (arena, allowance) = (Arena::new(), Allowance::new(limits.memory, Some(interrupt)));
    let tree = Rc::new(Tree::parse(&source, &arena, limits.source_nesting)?);
    allowance.take(arena.allocated_bytes().min(limits.memory / 2));
    let mut library = Library::new(&arena, registry, &allowance, true);
    let Findings { effects, problems, direct } = Walker::script(&mut library, tree.clone(), inputs);

    let mut reach = Reach::new(&mut library, effects.iter().map(|(_, effect)| effect));
    let mut sites: BTreeMap<Span, Vec<Wish>> = BTreeMap::new();
    for (span, effect) in effects.into_iter().take_while(|_| allowance.step(0)) {
        for wish in reach.wishes(&effect).iter() {
            allowance.take(size_of::<Wish>());
            wish.add_to(sites.entry(span).or_default());
        }
    }
    let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', source.as_bytes()).collect();
    let (mut requests, mut places) = (Vec::new(), BTreeMap::new());
    for (span, wishes) in sites {
        let line = line_ends.partition_point(|end| *end < span.start as usize) as u32 + 1;
        let first = requests.len();
        let paid = wishes.iter().take_while(|wish| allowance.take(wish.size()));
        requests.extend(paid.map(|wish| wish.request(line)));
        places.insert(span, first..requests.len());
    }
    let script = flow::Script { tree: &tree, inputs, registry, direct: &direct, allowance: &allowance };
    let flows = flow::follow(script, places, &mut requests);
    if let Some(limit) = allowance.spent() {
        return Err(CompileError::past(limit, Span::default(), limits.explain(limit)));
    }
    let mut problems: Vec<_> = problems.into_iter().map(|problem| problem.locate(&source)).collect();
    problems.sort_by_key(|problem| (problem.line(), problem.column()));
    Ok(Analysis { requests, problems, flows })
}

/// Each name that the prelude gives to scripts, such as `open` or `os.remove`, with the capabilities that
/// its call graph reaches. A class counts with all its methods.
pub fn prelude_capabilities() -> Vec<(String, Vec<Capability>)> {
    let (arena, registry) = (Arena::new(), Registry::default());
    let allowance = Allowance::new(usize::MAX, None);
    let mut library = Library::new(&arena, &registry, &allowance, false);
    let globals = crate::prelude::GLOBALS.iter().map(|(name, module)| (String::from(*name), *module, *name));
    let exports = names::modules().into_iter().flat_map(|module| {
        names::prelude_exports(module).map(move |name| (alloc::format!("{module}.{name}"), module, name))
    });
    let describe = |(path, module, name)| {
        let member = library.member(module, name);
        let mut effects = member.effects.clone();
        member.value.each_authority(&mut |value| effects.push(Effect::Escape(value)));
        match member.value {
            // It may be anything that its module's top level made, as `logging.info` is.
            Value::Unknown if library.is_opaque(module, name) => effects.push(Effect::Import(module)),
            Value::Class(_) | Value::Instance(..) | Value::Module(_) => effects.push(Effect::AnyMethod),
            _ => {}
        }
        let mut reach = Reach::new(&mut library, effects.iter());
        let mut reached = BTreeSet::new();
        for effect in &effects {
            reached.extend(reach.wishes(effect).iter().map(|wish| wish.capability));
        }
        (path, reached.into_iter().collect())
    };
    globals.chain(exports).map(describe).collect()
}
