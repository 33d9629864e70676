//! JSON Schemas as Python type annotations. An object is declared once, by name, however many tools use it.

use std::collections::{HashMap, HashSet};

use tidegate_capability::Data;

use super::spelling::{is_name, literal, prose};

/// A schema can refer to one part many times over. Past these, a type is `Any`.
const DEEPEST: usize = 24;
const MOST_PARTS: usize = 2000;
/// A type whose schema is longer is not compared with others.
const LONGEST_SHARED: usize = 32 << 10;

/// What a stub says of a value besides its type.
const NOTED: [&str; 14] = [
    "format",
    "minimum",
    "exclusiveMinimum",
    "maximum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minProperties",
    "maxProperties",
];
/// Names that the stubs use for something else.
const RESERVED: [&str; 8] =
    ["Annotated", "Any", "Literal", "Never", "NotRequired", "TypedDict", "Unpack", "None"];

/// The named types of one listing.
#[derive(Default)]
pub(super) struct Declarations {
    /// By what their schemas say.
    known: HashMap<String, String>,
    names: HashSet<String>,
    pub text: String,
}

impl Declarations {
    fn new_name(&mut self, hint: &str) -> String {
        let capital = |word: &str| word[..1].to_ascii_uppercase() + &word[1..];
        let words = hint.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut stem: String = words.map(capital).collect();
        stem.truncate(60);
        if !is_name(&stem) || RESERVED.contains(&stem.as_str()) {
            stem.insert_str(0, "The");
        }
        let mut name = stem.clone();
        for number in 2.. {
            if self.names.insert(name.clone()) {
                break;
            }
            name = format!("{stem}{number}");
        }
        name
    }
}

/// One field of an object.
pub(super) struct Field<'a> {
    pub name: &'a str,
    pub schema: &'a Data,
    pub is_required: bool,
}

impl Field<'_> {
    pub fn annotation(&self, kind: &str) -> String {
        if self.is_required { kind.to_owned() } else { format!("NotRequired[{kind}]") }
    }

    /// Its description, on one line.
    pub fn meaning(&self) -> Option<String> {
        Some(prose(self.schema.get("description")?.as_str()?).replace('\n', " "))
    }
}

/// The types in one schema.
pub(super) struct Types<'a, 'd> {
    root: &'a Data,
    declarations: &'d mut Declarations,
    /// The names of this schema's parts.
    named: Vec<(&'a Data, String)>,
    depth: usize,
    parts: usize,
}

impl<'a, 'd> Types<'a, 'd> {
    pub fn new(root: &'a Data, declarations: &'d mut Declarations) -> Self {
        Self { root, declarations, named: Vec::new(), depth: 0, parts: 0 }
    }

    /// The annotation for `schema`. A type that needs a name, and has no title, is named after `hint`.
    pub fn of(&mut self, schema: &'a Data, hint: &str) -> String {
        self.noted(schema, hint, None)
    }

    /// The same for an item or an alternative, whose description has nowhere else to go.
    fn of_part(&mut self, schema: &'a Data, hint: &str) -> String {
        self.noted(schema, hint, schema.get("description").and_then(Data::as_str))
    }

    fn noted(&mut self, schema: &'a Data, hint: &str, meaning: Option<&str>) -> String {
        if self.depth == DEEPEST || self.parts == MOST_PARTS {
            return "Any".to_owned();
        }
        (self.depth, self.parts) = (self.depth + 1, self.parts + 1);
        let mut kind = self.spell(schema, hint);
        self.depth -= 1;
        if schema.get("nullable") == Some(&Data::Bool(true)) {
            kind += " | None";
        }
        let mut notes: Vec<_> = NOTED.iter().filter_map(|keyword| note(schema, keyword)).collect();
        notes.extend(meaning.map(prose));
        if notes.is_empty() {
            kind
        } else {
            format!("Annotated[{kind}, {}]", literal(&notes.join(", ").into()))
        }
    }

    /// Where a `$ref` within the document leads, and its last step.
    fn target(&self, schema: &'a Data) -> Option<(&'a Data, &'a str)> {
        let pointer = schema.get("$ref")?.as_str()?.strip_prefix('#')?;
        let step = |at: &'a Data, key: &str| match at.as_list() {
            Some(items) => items.get(key.parse::<usize>().ok()?),
            None => at.get(&key.replace("~1", "/").replace("~0", "~")),
        };
        let target = pointer.split('/').skip(1).try_fold(self.root, step)?;
        (pointer.is_empty() || pointer.starts_with('/')).then_some((target, pointer.rsplit('/').next()?))
    }

    /// An object's fields: its own, those of what it refers to or is all of, and any that it only requires.
    pub fn fields(&self, schema: &'a Data) -> Vec<Field<'a>> {
        let mut parts = vec![schema];
        for at in 0..DEEPEST {
            let Some(&part) = parts.get(at) else { break };
            parts.extend(self.target(part).map(|(target, _)| target));
            parts.extend(list(part, "allOf").unwrap_or_default());
        }
        let required =
            parts.iter().flat_map(|part| list(part, "required")).flatten().filter_map(Data::as_str);
        let declared = parts.iter().filter_map(|part| part.get("properties")?.as_map()).flatten();
        let declared = declared.map(|(name, schema)| (name.as_str(), schema));
        let (needed, mut seen): (HashSet<_>, _) = (required.clone().collect(), HashSet::new());
        let all = declared.chain(required.map(|name| (name, &Data::Bool(true))));
        all.filter(|(name, _)| seen.insert(*name))
            .map(|(name, schema)| Field { name, schema, is_required: needed.contains(name) })
            .collect()
    }

    fn spell(&mut self, schema: &'a Data, hint: &str) -> String {
        if let Some(values) = schema.get("const").map(std::slice::from_ref).or(list(schema, "enum")) {
            return format!("Literal[{}]", values.iter().map(literal).collect::<Vec<_>>().join(", "));
        }
        let has_fields = schema.get("properties").is_some();
        if let Some((target, name)) = self.target(schema).filter(|_| !has_fields) {
            let hint = if name.is_empty() { hint } else { name };
            return match target.get("properties") {
                Some(_) => self.of(target, hint),
                None => self.declare(target, hint, |this, name| {
                    format!("{name} = {}\n", this.of_part(target, &format!("{name} item")))
                }),
            };
        }
        let alternatives = list(schema, "anyOf").or(list(schema, "oneOf")).filter(|_| !has_fields);
        let is_typed = |option: &Data| {
            ["type", "$ref", "const", "enum", "properties"].iter().any(|key| option.get(key).is_some())
        };
        let mut options: Vec<String> = match (alternatives, list(schema, "allOf"), schema.get("type")) {
            (Some(options), _, kind) if kind.is_none() || options.iter().all(is_typed) => {
                options.iter().map(|option| self.of_part(option, hint)).collect()
            }
            (_, _, Some(Data::Text(name))) => vec![self.of_kind(name, schema, hint)],
            (_, _, Some(Data::List(names))) => {
                names.iter().filter_map(Data::as_str).map(|name| self.of_kind(name, schema, hint)).collect()
            }
            _ if *schema == Data::Bool(false) => vec!["Never".to_owned()],
            (_, Some([only]), _) if !has_fields => vec![self.of_part(only, hint)],
            _ if !self.fields(schema).is_empty() => vec![self.of_kind("object", schema, hint)],
            _ => Vec::new(),
        };
        options.dedup();
        if options.is_empty() { "Any".to_owned() } else { options.join(" | ") }
    }

    fn of_kind(&mut self, kind: &str, schema: &'a Data, hint: &str) -> String {
        let subschema =
            |key| schema.get(key).filter(|inner| inner.as_map().is_some_and(|map| !map.is_empty()));
        match (kind, list(schema, "prefixItems").or(list(schema, "items"))) {
            ("string", _) if schema.get("format").and_then(Data::as_str) == Some("binary") => {
                "bytes".to_owned()
            }
            ("string", _) => "str".to_owned(),
            ("integer", _) => "int".to_owned(),
            ("number", _) => "float".to_owned(),
            ("boolean", _) => "bool".to_owned(),
            ("null", _) => "None".to_owned(),
            ("array", Some(items)) => {
                format!(
                    "tuple[{}]",
                    items.iter().map(|item| self.of_part(item, hint)).collect::<Vec<_>>().join(", ")
                )
            }
            ("array", None) => subschema("items").map_or("list".to_owned(), |items| {
                format!("list[{}]", self.of_part(items, &format!("{hint} item")))
            }),
            ("object", _) if !self.fields(schema).is_empty() => {
                let hint = schema.get("title").and_then(Data::as_str).unwrap_or(hint);
                self.declare(schema, hint, |this, name| this.class(name, schema))
            }
            ("object", _) => subschema("additionalProperties")
                .map_or("dict".to_owned(), |values| format!("dict[str, {}]", self.of_part(values, hint))),
            _ => "Any".to_owned(),
        }
    }

    /// The name of `schema`, which `write` declares unless the same type has a name already.
    fn declare(
        &mut self,
        schema: &'a Data,
        hint: &str,
        write: impl FnOnce(&mut Self, &str) -> String,
    ) -> String {
        if let Some((_, name)) = self.named.iter().find(|(named, _)| std::ptr::eq(*named, schema)) {
            return name.clone();
        }
        let content = self.content(schema);
        if let Some(name) = content.as_ref().and_then(|content| self.declarations.known.get(content)) {
            return name.clone();
        }
        let name = self.declarations.new_name(hint);
        self.declarations.known.extend(content.map(|content| (content, name.clone())));
        self.named.push((schema, name.clone()));
        let declaration = write(self, &name);
        self.declarations.text += &declaration;
        name
    }

    /// All that `schema` says, with what it refers to. Where it stands, and how it is described there, is left out.
    fn content(&self, schema: &'a Data) -> Option<String> {
        let is_content = |(keyword, _): &&(String, Data)| {
            !["description", "default", "$defs", "definitions", "$schema"].contains(&keyword.as_str())
        };
        let (mut text, mut followed) = (String::new(), vec![std::ptr::from_ref(schema)]);
        let mut pending: Vec<(&str, &Data)> =
            schema.as_map()?.iter().filter(is_content).map(|(key, value)| (key.as_str(), value)).collect();
        while let Some((key, part)) = pending.pop() {
            let before = pending.len();
            match part {
                Data::Map(fields) => pending.extend(fields.iter().map(|(key, value)| (key.as_str(), value))),
                Data::List(items) => pending.extend(items.iter().map(|item| ("", item))),
                _ if part.as_bytes().is_some_and(|bytes| bytes.len() > LONGEST_SHARED) => return None,
                _ => text += &part.to_string(),
            }
            if let Some((target, _)) =
                self.target(part).filter(|(target, _)| !followed.contains(&std::ptr::from_ref(*target)))
            {
                followed.push(target);
                pending.push(("$ref", target));
            }
            text += &format!("{key:?}{};", pending.len() - before);
            if text.len() + pending.len() > LONGEST_SHARED {
                return None;
            }
        }
        Some(text)
    }

    fn class(&mut self, name: &str, schema: &'a Data) -> String {
        let fields = self.fields(schema);
        let is_plain = fields.iter().all(|field| is_name(field.name));
        let mut body = String::new();
        for field in &fields {
            let kind = field.annotation(&self.of(field.schema, field.name));
            body += &match is_plain {
                true => format!("    {}: {kind}", field.name),
                false => format!("    {}: {kind},", literal(&field.name.into())),
            };
            let default = field.schema.get("default").map(literal).filter(|default| default != "...");
            let remarks: Vec<_> =
                field.meaning().into_iter().chain(default.map(|value| format!("default {value}"))).collect();
            body +=
                &if remarks.is_empty() { "\n".to_owned() } else { format!("  # {}\n", remarks.join("; ")) };
        }
        // Without a title, the description is that of one place where the type is used.
        let meaning = schema.get("title").and(Field { name, schema, is_required: true }.meaning());
        let remark = meaning.map(|meaning| format!("  # {meaning}")).unwrap_or_default();
        match is_plain {
            true => format!("class {name}(TypedDict):{remark}\n{body}"),
            false => format!("{name} = TypedDict(\"{name}\", {{{remark}\n{body}}})\n"),
        }
    }
}

fn list<'a>(schema: &'a Data, keyword: &str) -> Option<&'a [Data]> {
    schema.get(keyword).and_then(Data::as_list).filter(|items| !items.is_empty())
}

/// One bound, such as `maximum=5`.
fn note(schema: &Data, keyword: &str) -> Option<String> {
    /// JavaScript servers put this bound on every integer.
    const LARGEST_SAFE: u64 = (1 << 53) - 1;

    let value = match schema.get(keyword)? {
        Data::Int(bound) if bound.unsigned_abs() == LARGEST_SAFE => return None,
        Data::Text(format) if keyword == "format" && format == "binary" => return None,
        // A format's name says more than its long pattern.
        Data::Text(text) if text.len() > 60 && keyword == "pattern" && schema.get("format").is_some() => {
            return None;
        }
        Data::Text(text) => text[..text.floor_char_boundary(1000)].to_owned(),
        other => literal(other),
    };
    Some(format!("{keyword}={value}"))
}
