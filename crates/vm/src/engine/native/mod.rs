//! What a builtin is, and how its arguments reach it.

mod call;
mod table;

use alloc::{format, vec::Vec};
use core::{cell::Cell, ops::Index};

pub(super) use call::Key;
pub(crate) use call::call_builtin;
use smallvec::SmallVec;
pub use table::{Known, Natives};

use super::{Heap, Pending, Res, Signal, Sym, Task, Value, closest};

/// The code of a builtin.
pub type Implementation = fn(&mut Heap, &Args<'_>) -> Res<Value>;

/// The code of a builtin that can call script code: `|cx, args| Box::pin(an_async_fn(cx, args))`.
pub type Resumable = for<'a> fn(&'a mut Task, &'a Args<'a>) -> Pending<'a>;

/// The named parameters' values, and the keywords that are left for `**kwargs`.
type Bound = (SmallVec<[Value; 12]>, Vec<(Sym, Value)>);

/// Where keywords were last found among the parameters of natives, to save reading a signature for each call.
#[derive(Default)]
pub(super) struct KeywordPlaces([Cell<(KeywordKey, u8)>; 32]);

/// A native's address, a keyword, and the heap's class epoch, which changes before a symbol is used again.
type KeywordKey = (usize, u32, u32);

/// The place of a keyword that `**kwargs` takes.
const AMONG_OTHERS: u8 = u8::MAX;

/// How a builtin is reached as an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A function, or a static method.
    Function,
    /// Its first parameter is `self`.
    Method,
    /// Its first parameter is `cls`.
    ClassMethod,
    /// Called with the object when the attribute is read.
    Getter,
    /// Called once per machine, when the attribute is first read.
    Constant,
}

/// A builtin that is written in Rust.
#[derive(Clone, Copy)]
pub struct Native {
    pub name: &'static str,
    /// As in Python, with a bare `=` after each optional parameter: `"self, sep=, *, key=, **options"`.
    pub signature: &'static str,
    pub role: Role,
    implementation: Implementation,
    task: Option<Resumable>,
    required: u8,
    positional: u8,
    has_rest: bool,
    has_required_keyword: bool,
}

impl Native {
    pub const fn new(name: &'static str, signature: &'static str, implementation: Implementation) -> Self {
        let text = signature.as_bytes();
        let role = match text {
            [b's', b'e', b'l', b'f'] | [b's', b'e', b'l', b'f', b',', ..] => Role::Method,
            [b'c', b'l', b's'] | [b'c', b'l', b's', b',', ..] => Role::ClassMethod,
            _ => Role::Function,
        };
        let (mut required, mut positional, mut has_rest, mut has_required_keyword) = (0, 0, false, false);
        let (mut start, mut by_name_only) = (0, false);
        while start < text.len() {
            let mut end = start;
            while end < text.len() && text[end] != b',' {
                end += 1;
            }
            let optional = text[end - 1] == b'=';
            match text[start] {
                b'/' => {}
                b'*' => {
                    has_rest |= end > start + 1 && text[start + 1] != b'*';
                    by_name_only = true;
                }
                _ if by_name_only => has_required_keyword |= !optional,
                _ => {
                    positional += 1;
                    required += !optional as u8;
                }
            }
            start = end + 2;
        }
        Self {
            name,
            signature,
            role,
            implementation,
            task: None,
            required,
            positional,
            has_rest,
            has_required_keyword,
        }
    }

    /// A builtin that always runs as a task.
    pub const fn resumable(name: &'static str, signature: &'static str, task: Resumable) -> Self {
        Self::new(name, signature, |_, _| Err(Signal::needs_task())).or_task(task)
    }

    /// Gives a builtin a task, which does the whole job if the plain code meets script code.
    #[must_use]
    pub const fn or_task(self, task: Resumable) -> Self {
        Self { task: Some(task), ..self }
    }

    /// A read-only attribute of a builtin type. The object is `args[0]`.
    pub const fn getter(name: &'static str, implementation: Implementation) -> Self {
        Self { role: Role::Getter, ..Self::new(name, "self", implementation) }
    }

    /// A constant of a module or a builtin type.
    pub const fn constant(name: &'static str, implementation: Implementation) -> Self {
        Self { role: Role::Constant, ..Self::new(name, "", implementation) }
    }

    /// The last part of the name.
    pub fn short_name(&self) -> &'static str {
        self.name.rsplit_once('.').map_or(self.name, |(_, name)| name)
    }

    /// Binds the arguments and runs the builtin. Only `call_builtin` can make the key.
    #[inline(always)]
    fn run(&self, _: Key, cx: &mut Heap, values: &[Value], keywords: &[(Sym, Value)]) -> Res<Value> {
        let (named, rest) = values.split_at(values.len().min(self.positional.into()));
        let fits = named.len() >= self.required.into() && (rest.is_empty() || self.has_rest);
        if fits && keywords.is_empty() && !self.has_required_keyword {
            (self.implementation)(cx, &Args { named, rest, keywords })
        } else {
            self.run_with_keywords(cx, named, rest, keywords)
        }
    }

    #[inline(never)]
    fn run_with_keywords(
        &self,
        cx: &mut Heap,
        given: &[Value],
        rest: &[Value],
        keywords: &[(Sym, Value)],
    ) -> Res<Value> {
        let mut bound = Bound::default();
        if self.bind_as_before(cx, given, rest, keywords, &mut bound).is_none() {
            bound = Bound::default();
            self.bind(cx, given, rest, keywords, &mut bound)?;
        }
        (self.implementation)(cx, &Args { named: &bound.0, rest, keywords: &bound.1 })
    }

    #[inline(always)]
    fn keyword_place<'a>(&self, cx: &'a Heap, keyword: Sym) -> (KeywordKey, &'a Cell<(KeywordKey, u8)>) {
        let (address, places) = (core::ptr::from_ref(self).addr(), &cx.keyword_places.0);
        let place = (address / size_of::<Self>()).wrapping_mul(7).wrapping_add(keyword.0 as usize);
        ((address, keyword.0, cx.class_epoch), &places[place % places.len()])
    }

    /// As [`bind`](Self::bind), for a call that fits, with keywords that have been seen.
    #[inline(always)]
    fn bind_as_before(
        &self,
        cx: &Heap,
        given: &[Value],
        rest: &[Value],
        keywords: &[(Sym, Value)],
        (named, others): &mut Bound,
    ) -> Option<()> {
        ((rest.is_empty() || self.has_rest) && !self.has_required_keyword).then_some(())?;
        given.iter().for_each(|value| named.push(value.by_words()));
        for (symbol, value) in keywords {
            let (key, known) = self.keyword_place(cx, *symbol);
            match Some(known.get()).filter(|known| known.0 == key)?.1 {
                AMONG_OTHERS => others.push((*symbol, *value)),
                place => {
                    while named.len() <= place.into() {
                        named.push(Value::UNSET);
                    }
                    *Some(&mut named[usize::from(place)]).filter(|own| own.is_unset())? = value.by_words();
                }
            }
        }
        named.get(..self.required.into())?.iter().all(|value| !value.is_unset()).then_some(())
    }

    /// Binds the arguments and runs the builtin's task.
    pub(super) async fn run_task(
        &self,
        _: Key,
        cx: &mut Task,
        values: &[Value],
        keywords: &[(Sym, Value)],
    ) -> Res<Value> {
        let task = self.task.ok_or_else(Signal::needs_task)?;
        let (mut named, rest) = values.split_at(values.len().min(self.positional.into()));
        let mut bound = Bound::default();
        // The plain code has run, so the arguments fit.
        if !keywords.is_empty() {
            self.bind(cx, named, rest, keywords, &mut bound)?;
            named = &bound.0;
        }
        task(cx, &Args { named, rest, keywords: &bound.1 }).await
    }

    fn bind(
        &self,
        cx: &Heap,
        given: &[Value],
        rest: &[Value],
        keywords: &[(Sym, Value)],
        (named, others): &mut Bound,
    ) -> Res<()> {
        let fail = |problem| Err(Signal::type_error(format!("{}() {problem}", self.short_name())));
        if !rest.is_empty() && !self.has_rest {
            let own = usize::from(matches!(self.role, Role::Method | Role::ClassMethod));
            let (most, count) = (usize::from(self.positional) - own, given.len() + rest.len() - own);
            let plural = if most == 1 { "" } else { "s" };
            return fail(format!("takes at most {most} positional argument{plural} ({count} given)"));
        }
        let (mut parameters, mut first_by_name, mut takes_others) = (SmallVec::<[&str; 12]>::new(), 0, false);
        for part in self.signature.split(',').map(str::trim_ascii_start) {
            match part.as_bytes() {
                b"/" => first_by_name = parameters.len(),
                [b'*', b'*', ..] => takes_others = true,
                [] | [b'*', ..] => {}
                _ => parameters.push(part),
            }
        }
        named.extend_from_slice(given);
        named.resize(parameters.len(), Value::UNSET);
        let names = || parameters[first_by_name..].iter().map(|name| name.trim_end_matches('='));
        for &(symbol, value) in keywords {
            let name = cx.name(symbol);
            let found = names().position(|known| known == name).map(|found| first_by_name + found);
            if let Some(place) = found.map(|place| place as u8).or(takes_others.then_some(AMONG_OTHERS)) {
                let (key, known) = self.keyword_place(cx, symbol);
                known.set((key, place));
            }
            match found.map(|place| &mut named[place]) {
                Some(place) if place.is_unset() => *place = value,
                Some(_) => return fail(format!("got multiple values for argument '{name}'")),
                None if takes_others => others.push((symbol, value)),
                None => {
                    let advice = closest(name, names()).map(|near| format!(". Did you mean '{near}'?"));
                    return fail(format!(
                        "got an unexpected keyword argument '{name}'{}",
                        advice.unwrap_or_default()
                    ));
                }
            }
        }
        match parameters.iter().zip(&*named).find(|(name, value)| value.is_unset() && !name.ends_with('=')) {
            Some((name, _)) => fail(format!("missing required argument '{name}'")),
            None => Ok(()),
        }
    }
}

/// The arguments of one call, by their position among the signature's named parameters.
///
/// `args[i]` is for a required one; an omitted one reads as `None` there.
pub struct Args<'a> {
    named: &'a [Value],
    rest: &'a [Value],
    keywords: &'a [(Sym, Value)],
}

impl<'a> Args<'a> {
    /// An optional argument, if it was given.
    #[inline(always)]
    pub fn get(&self, position: usize) -> Option<Value> {
        self.named.get(position)?.present()
    }

    /// The positional arguments from this one on, in a call that has no keywords.
    pub fn given_from(&self, position: usize) -> &'a [Value] {
        self.named.get(position..).unwrap_or_default()
    }

    /// What `*args` took.
    #[inline(always)]
    pub fn rest(&self) -> &'a [Value] {
        self.rest
    }

    /// What `**kwargs` took.
    #[inline(always)]
    pub fn keywords(&self) -> &'a [(Sym, Value)] {
        self.keywords
    }
}

impl Index<usize> for Args<'_> {
    type Output = Value;

    #[inline(always)]
    fn index(&self, position: usize) -> &Value {
        self.named.get(position).filter(|value| !value.is_unset()).unwrap_or(&Value::NONE)
    }
}
