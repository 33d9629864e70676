//! What the analysis can know about a value, and what code can do that matters to it.

use alloc::{format, rc::Rc, string::String, vec::Vec};

use tidegate_capability::{Capability, Data};

use super::Request;

/// Text longer than this is not followed, so that `s + s` can't blow up.
const MAX_TEXT: usize = 4096;

/// An index into the library's functions.
pub(super) type FunctionId = usize;
/// An index into the library's classes.
pub(super) type ClassId = usize;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Value<'a> {
    /// Anything. Whatever authority it holds has been accounted for, as an escape.
    Unknown,
    None,
    Bool(bool),
    Int(i64),
    /// The bits of a float.
    Float(u64),
    Text(Rc<str>),
    /// A list or a tuple.
    List(Rc<[Value<'a>]>),
    Dict(Rc<[(Rc<str>, Value<'a>)]>),
    Model(Model),
    Governed(&'static str),
    /// `tools` or `agents` if the name is empty, and otherwise something in them.
    Handle {
        is_agent: bool,
        name: Rc<str>,
    },
    Module(&'a str),
    /// A function of the prelude, with its receiver if it is a bound method.
    Function(FunctionId, Option<Rc<Value<'a>>>),
    Class(ClassId),
    /// An object of a prelude class, with its text if it is a known path.
    Instance(ClassId, Option<Rc<str>>),
}

/// A function whose behaviour the analysis knows without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Model {
    /// All that a file object later writes goes to the path that was opened.
    Open,
    Str,
    Bytes,
    IsInstance,
    HasAttr,
    /// Looks at its arguments and keeps none: `callable`, `issubclass`.
    Inspect,
    GetAttr,
    /// `operator.attrgetter` and `methodcaller`.
    Getter,
    Super,
    JoinPaths,
}

impl<'a> Value<'a> {
    pub fn text(text: &str) -> Self {
        if text.len() <= MAX_TEXT { Self::Text(text.into()) } else { Self::Unknown }
    }

    /// The text of a string or a path.
    pub fn as_text(&self) -> Option<&Rc<str>> {
        match self {
            Self::Text(text) | Self::Instance(_, Some(text)) => Some(text),
            _ => None,
        }
    }

    /// What `str` gives.
    pub fn to_text(&self) -> Option<Rc<str>> {
        if let Self::Int(number) = self { Some(format!("{number}").into()) } else { self.as_text().cloned() }
    }

    /// A container has none, since a callee may have changed it.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::None => Some(false),
            Self::Bool(value) => Some(*value),
            Self::Int(value) => Some(*value != 0),
            Self::Text(text) => Some(!text.is_empty()),
            _ => None,
        }
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Self::List(_) | Self::Dict(_))
    }

    /// The value as it would cross the boundary, if all of it is known.
    pub fn to_data(&self) -> Option<Data> {
        Some(match self {
            Self::None => Data::Null,
            Self::Bool(value) => Data::Bool(*value),
            Self::Int(value) => Data::Int(*value),
            Self::Float(bits) => Data::Float(f64::from_bits(*bits)),
            Self::List(items) => Data::list(items.iter().map(Self::to_data).collect::<Option<Vec<_>>>()?),
            Self::Dict(fields) => Data::map(
                fields
                    .iter()
                    .map(|(key, value)| Some((&**key, value.to_data()?)))
                    .collect::<Option<Vec<_>>>()?,
            ),
            _ => Data::from(&**self.as_text()?),
        })
    }

    /// About the bytes of a copy that shares nothing.
    pub fn size(&self) -> usize {
        64 + match self {
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Dict(fields) => fields.iter().map(|(name, value)| name.len() + value.size()).sum(),
            _ => self.as_text().map_or(0, |text| text.len()),
        }
    }

    /// Visits the parts of the value that can lead to a request.
    pub fn each_authority(&self, visit: &mut dyn FnMut(Self)) {
        match self {
            Self::List(items) => items.iter().for_each(|item| item.each_authority(visit)),
            Self::Dict(fields) => fields.iter().for_each(|(_, value)| value.each_authority(visit)),
            Self::Instance(class, _) => visit(Self::Instance(*class, None)),
            Self::Model(Model::Open | Model::GetAttr | Model::Getter)
            | Self::Governed(_)
            | Self::Handle { .. }
            | Self::Module(_)
            | Self::Function(..)
            | Self::Class(_) => visit(self.clone()),
            _ => {}
        }
    }
}

/// The arguments of a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Arguments<'a> {
    pub positional: Vec<Value<'a>>,
    pub named: Vec<(Rc<str>, Value<'a>)>,
    /// Whether a `*` or `**` may bring others.
    pub more: bool,
}

impl<'a> Arguments<'a> {
    pub fn of(positional: impl Into<Vec<Value<'a>>>) -> Self {
        Self { positional: positional.into(), ..Self::default() }
    }

    pub fn any() -> Self {
        Self { more: true, ..Self::default() }
    }

    /// The argument at this position or with this name, unless it is surely left out.
    pub fn get(&self, position: Option<usize>, name: &str) -> Option<Value<'a>> {
        let by_position = position.and_then(|position| self.positional.get(position));
        let given =
            by_position.or_else(|| self.named.iter().find(|(own, _)| **own == *name).map(|(_, value)| value));
        given.cloned().or(self.more.then_some(Value::Unknown))
    }

    pub fn values(&self) -> impl Iterator<Item = &Value<'a>> {
        self.positional.iter().chain(self.named.iter().map(|(_, value)| value))
    }
}

/// What a call in the script goes straight to, where that is known to make a request.
#[derive(Clone)]
pub(super) enum Direct {
    Builtin(&'static str),
    Handle { is_agent: bool, name: Rc<str> },
}

/// Something that code does.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect<'a> {
    Request(Wish<'a>),
    /// The value goes where it can't be followed.
    Escape(Value<'a>),
    /// An attribute of an unknown object is used. It may belong to any object that has escaped.
    Method(Rc<str>, Arguments<'a>),
    /// Likewise, and even its name is unknown.
    AnyMethod,
    /// A module's top level runs.
    Import(&'a str),
}

/// A [`Request`] that has no place yet.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Wish<'a> {
    pub builtin: &'static str,
    pub capability: Capability,
    pub target: Option<Rc<str>>,
    pub arguments: Vec<(Rc<str>, Value<'a>)>,
    pub more: bool,
    pub is_named: bool,
}

impl Wish<'_> {
    /// Adds this to the wishes of one place, which has one for each capability and target.
    pub fn add_to(&self, wishes: &mut Vec<Self>) {
        let Some(other) = wishes
            .iter_mut()
            .find(|other| (other.capability, &other.target) == (self.capability, &self.target))
        else {
            return wishes.push(self.clone());
        };
        other.is_named |= self.is_named;
        other.more |= self.more || other.arguments != self.arguments;
        other.arguments.retain(|argument| self.arguments.contains(argument));
    }

    /// About the bytes of its request, with the answer.
    pub fn size(&self) -> usize {
        let arguments = self.arguments.iter().map(|(name, value)| name.len() + value.size());
        1024 + 2 * self.target.as_ref().map_or(0, |target| target.len()) + arguments.sum::<usize>()
    }

    pub fn request(&self, line: u32) -> Request {
        Request {
            builtin: self.builtin,
            capability: self.capability,
            target: self.target.as_deref().map(String::from),
            arguments: self
                .arguments
                .iter()
                .map(|(name, value)| (String::from(&**name), value.to_data()))
                .collect(),
            more_arguments: self.more,
            is_named: self.is_named,
            line,
            flow: Default::default(),
        }
    }
}
