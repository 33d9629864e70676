//! Building the prelude's tree of `Element`s from XML.

use alloc::{borrow::Cow, collections::BTreeMap, format, string::String, vec::Vec};

use compact_str::CompactString;

use super::xml_tokens::{Attribute, Failure, Read, Token, Tokens, resolved};
use crate::{
    builtins::Args,
    engine::{ClassId, Heap, Res, Sym, Table, Ty, Value, View, text::characters::is_space},
};

/// An element whose end tag has not come yet.
struct Open<'a> {
    element: Value,
    children: Value,
    /// As it is written.
    name: &'a str,
    /// The prefixes that it declares.
    declared: Vec<&'a str>,
}

/// The attributes of an `Element`.
struct Fields {
    tag: Sym,
    attributes: Sym,
    children: Sym,
    text: Sym,
    tail: Sym,
}

struct Builder<'a> {
    class: ClassId,
    fields: Fields,
    root: Option<Value>,
    open: Vec<Open<'a>>,
    /// The namespaces that each prefix has been given by the open elements, innermost last.
    spaces: BTreeMap<&'a str, Vec<Cow<'a, str>>>,
    /// The names so far, so that equal ones are one string.
    names: Table,
    /// The text since the last tag, and the element and the attribute that it is for.
    text: String,
    place: (Value, Sym),
}

/// Gives the root. Text that is not well-formed raises what the prelude's `malformed` gives.
pub fn read(cx: &mut Heap, args: &Args) -> Res<Value> {
    let class = match cx.view(args[1]) {
        View::Class(class) if class.builtin().is_none() && cx.native_base(class) == Ty::Object => class,
        _ => return Err(cx.expected("a class of elements", args[1])),
    };
    // The tokens borrow a copy, so that the heap can grow meanwhile.
    cx.reserve(2 * cx.str(args[0])?.len())?;
    let document = String::from(cx.str(args[0])?);
    let fields = Fields {
        tag: cx.intern("tag")?,
        attributes: cx.intern("attrib")?,
        children: cx.intern("_children")?,
        text: cx.intern("text")?,
        tail: cx.intern("tail")?,
    };
    let spaces = BTreeMap::from([("xml", alloc::vec!["http://www.w3.org/XML/1998/namespace".into()])]);
    let (place, names, text) = ((Value::NONE, fields.text), Table::new(), String::new());
    match (Builder { class, fields, root: None, open: Vec::new(), spaces, names, text, place })
        .build(cx, &document)
    {
        Ok(root) => Ok(root),
        Err(Failure::Signal(signal)) => Err(signal),
        Err(Failure::Malformed(problem, offset)) => {
            let details = [args[0], cx.new_str(problem)?, Value::count(cx.char_position(args[0], offset)?)];
            Err(cx.prelude_error("_xml_reading", "malformed", &details))
        }
    }
}

impl<'a> Builder<'a> {
    fn build(mut self, cx: &mut Heap, document: &'a str) -> Read<Value> {
        let mut tokens = Tokens::new(document);
        while tokens.at < document.len() {
            let (start, is_inside) = (tokens.at, !self.open.is_empty());
            let token = tokens.next(cx, is_inside)?;
            cx.charge(16 + (tokens.at - start) / 4)?;
            cx.reserve(
                document.len() + 2 * (self.text.len() + tokens.at - start + size_of_val(&self.open[..])),
            )?;
            let outside = if self.root.is_none() { "syntax error" } else { "junk after document element" };
            match token {
                Token::Ignored => {}
                Token::Data(data) => self.text.push_str(data),
                Token::Text(text) if is_inside => self.text.push_str(&resolved(text, start)?),
                Token::Text(text) => match text.find(|c| !is_space(c)) {
                    Some(offset) => return Err(Failure::Malformed(outside, start + offset)),
                    None => continue,
                },
                Token::Start { .. } if self.root.is_some() && !is_inside => {
                    return Err(Failure::Malformed(outside, start));
                }
                Token::Start { name, is_empty } => {
                    self.start(cx, name, &mut tokens.attributes, start)?;
                    if is_empty {
                        self.end(cx)?;
                    }
                }
                Token::End(name) if self.open.last().is_some_and(|open| open.name == name) => self.end(cx)?,
                Token::End(_) => return Err(Failure::Malformed("mismatched tag", start + 2)),
            }
        }
        self.root
            .filter(|_| self.open.is_empty())
            .ok_or(Failure::Malformed("no element found", document.len()))
    }

    fn store_text(&mut self, cx: &mut Heap) -> Res<()> {
        if !self.text.is_empty() {
            let text = cx.new_str(CompactString::new(&self.text))?;
            cx.initialise_attribute(self.place.0, self.place.1, text);
            self.text.clear();
        }
        Ok(())
    }

    /// A name as `{namespace}local`. One with no prefix is in the default namespace if it is an element's.
    fn expanded(&mut self, cx: &mut Heap, name: &str, is_element: bool, start: usize) -> Read<Value> {
        let (prefix, local) = name.rsplit_once(':').unwrap_or(("", name));
        let space = (is_element || !prefix.is_empty()).then(|| self.spaces.get(prefix)?.last()).flatten();
        let name = match space.filter(|space| !space.is_empty()) {
            Some(space) => Cow::from(format!("{{{space}}}{local}")),
            None if prefix.is_empty() => local.into(),
            None => return Err(Failure::Malformed("unbound prefix", start)),
        };
        cx.charge(name.len() / 8)?;
        if let Some(known) = self.names.get_text(cx, &name) {
            return Ok(known);
        }
        let new = cx.new_str(&*name)?;
        self.names.insert(cx, new, new)?;
        Ok(new)
    }

    fn start(
        &mut self,
        cx: &mut Heap,
        name: &'a str,
        written: &mut Vec<Attribute<'a>>,
        start: usize,
    ) -> Read<()> {
        self.store_text(cx)?;
        let mut declared = Vec::new();
        for (name, _, space) in
            written.extract_if(.., |(name, ..)| *name == "xmlns" || name.starts_with("xmlns:"))
        {
            let prefix = name.get(6..).unwrap_or_default();
            cx.grow(128 + space.len())?;
            self.spaces.entry(prefix).or_default().push(space);
            declared.push(prefix);
        }
        let mut attributes = Table::with_capacity(written.len());
        for (nth, (name, place, value)) in written.iter().enumerate() {
            let (name, value) = (self.expanded(cx, name, false, start)?, cx.new_str(&**value)?);
            attributes.insert(cx, name, value)?;
            if attributes.len() == nth {
                return Err(Failure::Malformed("duplicate attribute", *place));
            }
        }
        let (tag, children) = (self.expanded(cx, name, true, start)?, cx.new_list(Vec::new())?);
        let (attributes, element, fields) =
            (cx.new_dict(attributes)?, cx.new_instance(self.class, None)?, &self.fields);
        for (field, value) in [
            (fields.tag, tag),
            (fields.attributes, attributes),
            (fields.children, children),
            (fields.text, Value::NONE),
            (fields.tail, Value::NONE),
        ] {
            cx.initialise_attribute(element, field, value);
        }
        match self.open.last() {
            Some(parent) => cx.append_to_new(parent.children, element)?,
            None => self.root = Some(element),
        }
        self.open.push(Open { element, children, name, declared });
        self.place = (element, fields.text);
        Ok(())
    }

    fn end(&mut self, cx: &mut Heap) -> Res<()> {
        self.store_text(cx)?;
        if let Some(Open { element, declared, .. }) = self.open.pop() {
            declared.into_iter().for_each(|prefix| drop(self.spaces.get_mut(prefix).and_then(Vec::pop)));
            self.place = (element, self.fields.tail);
        }
        Ok(())
    }
}
