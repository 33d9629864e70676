//! JSON Schemas as Python type annotations.

use tidegate_capability::Data;

/// A schema can refer to one part many times over. Past these, a type is `Any`.
const DEEPEST: usize = 8;
const MOST_PARTS: usize = 400;

pub(super) struct Types<'a> {
    root: &'a Data,
    /// The schemas that are being spelt, outermost first. One that recurs is `Any` the second time.
    open: Vec<&'a Data>,
    parts: usize,
}

impl<'a> Types<'a> {
    pub fn new(root: &'a Data) -> Self {
        Self { root, open: Vec::new(), parts: 0 }
    }

    pub fn of(&mut self, schema: &'a Data) -> String {
        let schema = self.resolve(schema);
        let recurs = self.open.iter().any(|outer| std::ptr::eq(*outer, schema));
        if recurs || self.open.len() == DEEPEST || self.parts == MOST_PARTS {
            return "Any".to_owned();
        }
        self.parts += 1;
        self.open.push(schema);
        let annotation = self.spell(schema);
        self.open.pop();
        annotation
    }

    /// Follows a `$ref` within the document.
    pub fn resolve(&self, schema: &'a Data) -> &'a Data {
        let pointer =
            schema.get("$ref").and_then(Data::as_str).and_then(|reference| reference.strip_prefix('#'));
        let step = |at: &'a Data, key: &str| at.get(&key.replace("~1", "/").replace("~0", "~"));
        pointer.and_then(|pointer| pointer.split('/').skip(1).try_fold(self.root, step)).unwrap_or(schema)
    }

    pub fn is_required(schema: &Data, name: &str) -> bool {
        let required = schema.get("required").and_then(Data::as_list).unwrap_or_default();
        required.iter().any(|listed| listed.as_str() == Some(name))
    }

    /// One entry of an inline `TypedDict`.
    pub fn field(schema: &Data, name: &str, kind: &str) -> String {
        let key = literal(&name.into());
        if Self::is_required(schema, name) {
            format!("{key}: {kind}")
        } else {
            format!("{key}: NotRequired[{kind}]")
        }
    }

    fn spell(&mut self, schema: &'a Data) -> String {
        let list = |key: &str| schema.get(key).and_then(Data::as_list).filter(|items| !items.is_empty());
        if let Some(values) = schema.get("const").map(std::slice::from_ref).or(list("enum")) {
            return format!("Literal[{}]", values.iter().map(literal).collect::<Vec<_>>().join(", "));
        }
        let mut options: Vec<String> =
            match (list("anyOf").or(list("oneOf")), list("allOf"), schema.get("type")) {
                (_, _, Some(Data::Text(name))) => vec![self.named(name, schema)],
                (_, _, Some(Data::List(names))) => {
                    names.iter().filter_map(Data::as_str).map(|name| self.named(name, schema)).collect()
                }
                (Some(options), _, _) | (_, Some(options @ [_]), _) => {
                    options.iter().map(|each| self.of(each)).collect()
                }
                _ if schema.get("properties").is_some() => vec![self.named("object", schema)],
                _ => Vec::new(),
            };
        options.dedup();
        if options.is_empty() { "Any".to_owned() } else { options.join(" | ") }
    }

    fn named(&mut self, name: &str, schema: &'a Data) -> String {
        let subschema =
            |key: &str| schema.get(key).filter(|inner| inner.as_map().is_some_and(|map| !map.is_empty()));
        match (name, subschema("properties").and_then(Data::as_map)) {
            ("string", _) => "str".to_owned(),
            ("integer", _) => "int".to_owned(),
            ("number", _) => "float".to_owned(),
            ("boolean", _) => "bool".to_owned(),
            ("null", _) => "None".to_owned(),
            ("array", _) => {
                subschema("items").map_or("list".to_owned(), |items| format!("list[{}]", self.of(items)))
            }
            ("object", Some(properties)) => {
                let fields =
                    properties.iter().map(|(name, property)| Self::field(schema, name, &self.of(property)));
                format!("TypedDict[{{{}}}]", fields.collect::<Vec<_>>().join(", "))
            }
            ("object", None) => subschema("additionalProperties")
                .map_or("dict".to_owned(), |values| format!("dict[str, {}]", self.of(values))),
            _ => "Any".to_owned(),
        }
    }
}

/// A scalar as Python writes it, on one line, with nothing invisible in it.
pub(super) fn literal(value: &Data) -> String {
    let escaped = |c: char| match c {
        '\'' => "'".to_owned(),
        '"' | '\\' => format!("\\{c}"),
        _ if c == '`' || c.escape_debug().len() > 1 => format!("\\U{:08x}", u32::from(c)),
        _ => c.to_string(),
    };
    match value {
        Data::Null => "None".to_owned(),
        Data::Bool(flag) => if *flag { "True" } else { "False" }.to_owned(),
        Data::Int(whole) => whole.to_string(),
        Data::Float(real) => format!("{real:?}"),
        Data::Text(text) => format!("\"{}\"", text.chars().map(escaped).collect::<String>()),
        Data::List(items) if items.is_empty() => "[]".to_owned(),
        _ => "...".to_owned(),
    }
}
