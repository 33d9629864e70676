//! From effects to the requests that they can lead to.
//!
//! An unknown object may be any that has escaped. So a call such as `x.unlink()` stands for that method of
//! each escaped object, and calling it may let more escape: the set is grown until it holds still.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    vec,
    vec::Vec,
};

use super::{
    library::Library,
    value::{Arguments, ClassId, Effect, Value, Wish},
    walk::Walker,
};

/// Native methods of `datetime`'s types that hand over to the prelude, which reads the clock for them.
const READ_THE_CLOCK: [&str; 3] = ["now", "today", "utcnow"];

pub(super) struct Reach<'l, 'a> {
    library: &'l mut Library<'a>,
    escaped: BTreeSet<ClassId>,
    has_dates: bool,
    found: BTreeMap<Effect<'a>, Rc<[Wish<'a>]>>,
}

impl<'l, 'a> Reach<'l, 'a> {
    /// Learns which objects escape in a program with these effects.
    pub fn new<'e>(library: &'l mut Library<'a>, effects: impl Iterator<Item = &'e Effect<'a>>) -> Self
    where
        'a: 'e,
    {
        let mut reach = Self { library, escaped: BTreeSet::new(), has_dates: false, found: BTreeMap::new() };
        let effects: Vec<Effect> =
            effects.filter(|effect| !matches!(effect, Effect::Request(_))).cloned().collect();
        loop {
            let before = (reach.escaped.len(), reach.has_dates);
            reach.follow(effects.clone());
            if before == (reach.escaped.len(), reach.has_dates) {
                return reach;
            }
        }
    }

    pub fn wishes(&mut self, effect: &Effect<'a>) -> Rc<[Wish<'a>]> {
        if let Effect::Request(wish) = effect {
            return [wish.clone()].into();
        }
        if let Some(known) = self.found.get(effect) {
            return known.clone();
        }
        let is_named = matches!(effect, Effect::Escape(Value::Governed(_) | Value::Handle { .. }));
        let wishes: Rc<[Wish]> =
            self.follow(vec![effect.clone()]).into_iter().map(|wish| Wish { is_named, ..wish }).collect();
        self.found.insert(effect.clone(), wishes.clone());
        wishes
    }

    fn follow(&mut self, mut pending: Vec<Effect<'a>>) -> Vec<Wish<'a>> {
        let (mut seen, mut wishes) = (BTreeSet::new(), Vec::new());
        while let Some(effect) = pending.pop().filter(|_| self.library.allowance.step(0)) {
            match effect {
                Effect::Request(wish) => wishes.push(wish),
                _ if !seen.insert(effect.clone()) => {}
                Effect::Escape(value) => self.escape(value, &mut pending),
                Effect::Method(name, arguments) => {
                    self.methods(&|own| own == &*name, &arguments, &mut pending)
                }
                Effect::AnyMethod => self.methods(&|_| true, &Arguments::any(), &mut pending),
                Effect::Import(module) => {
                    self.has_dates |= module == "datetime";
                    pending.extend(Walker::top_level(self.library, module));
                }
            }
        }
        wishes
    }

    fn escape(&mut self, value: Value<'a>, pending: &mut Vec<Effect<'a>>) {
        match value {
            Value::Module(module) => {
                for name in Library::exports(module) {
                    let member = self.library.member(module, name);
                    pending.extend(member.effects.iter().cloned());
                    member.value.each_authority(&mut |value| pending.push(Effect::Escape(value)));
                }
            }
            // Any operation may call a special method, and `type(x)` gives the constructor.
            Value::Class(class) | Value::Instance(class, _) => {
                self.escaped.insert(class);
                self.call_methods(class, &is_special, &Arguments::any(), pending);
            }
            // `tools.github` may be called, or may be the start of `tools.github.search`.
            Value::Handle { is_agent, ref name } => {
                let registry = self.library.registry;
                let specs = if is_agent { registry.agents() } else { registry.tools() };
                let is_prefix = |spec: &tidegate_capability::ToolSpec| {
                    spec.name.strip_prefix(&**name).is_some_and(|rest| rest.starts_with('.'))
                };
                let name = if specs.iter().any(is_prefix) { "".into() } else { name.clone() };
                pending.extend(Walker::unseen_call(
                    self.library,
                    Value::Handle { is_agent, name },
                    Arguments::any(),
                ));
            }
            _ => pending.extend(Walker::unseen_call(self.library, value, Arguments::any())),
        }
    }

    fn methods(
        &mut self,
        is_meant: &dyn Fn(&str) -> bool,
        arguments: &Arguments<'a>,
        pending: &mut Vec<Effect<'a>>,
    ) {
        if self.has_dates && READ_THE_CLOCK.into_iter().any(is_meant) {
            pending.push(Effect::Escape(self.library.member("time", "time_ns").value.clone()));
        }
        for class in self.escaped.clone() {
            self.call_methods(class, &|name| !is_special(name) && is_meant(name), arguments, pending);
        }
    }

    fn call_methods(
        &mut self,
        class: ClassId,
        is_meant: &dyn Fn(&str) -> bool,
        arguments: &Arguments<'a>,
        pending: &mut Vec<Effect<'a>>,
    ) {
        let methods: Vec<_> = self.library.methods(class).filter(|(name, _)| is_meant(name)).collect();
        for (_, method) in methods {
            let callee = self.library.bind(method, class, &Value::Instance(class, None));
            let is_property = self.library.is_decorated(method, &["property", "cached_property"]);
            pending.extend(Walker::unseen_call(
                self.library,
                callee,
                if is_property { Arguments::any() } else { arguments.clone() },
            ));
        }
    }
}

fn is_special(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("__")
}
