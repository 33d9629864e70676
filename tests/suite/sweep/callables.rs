//! Everything that a script or the prelude can call.

use tidegate_vm::{natives, prelude};

use super::bench::Bench;

pub struct Callable {
    /// The catalogue's name, or the dotted path that a script would write.
    pub name: String,
    pub kind: Kind,
    /// The parameters that may be left out, and so are worth giving by name.
    pub keywords: Vec<String>,
}

#[derive(PartialEq, Eq)]
pub enum Kind {
    Native,
    Export {
        module: String,
    },
    /// A method or property of an exported class.
    Member {
        module: String,
        class: String,
        member: String,
    },
}

impl Callable {
    /// Makes this callable the bench's global `native`, or gives the lines that do.
    pub fn bind(&self, bench: &mut Bench) {
        match &self.kind {
            Kind::Native => bench.expose(&self.name),
            Kind::Export { module } if module.is_empty() => {
                drop(bench.value(&format!("native = {}", self.name)))
            }
            Kind::Export { module } => drop(bench.value(&format!("import {module}\nnative = {}", self.name))),
            Kind::Member { module, member, .. } => {
                drop(bench.value(&format!("import {module}\nnative = member({member:?})")))
            }
        }
    }
}

pub fn all() -> Vec<Callable> {
    let mut all: Vec<Callable> = natives::implemented()
        .map(|(name, signature)| {
            let optional = signature.split(',').filter_map(|parameter| parameter.trim().strip_suffix('='));
            Callable { name: name.into(), kind: Kind::Native, keywords: optional.map(String::from).collect() }
        })
        .collect();
    let natives: Vec<String> = all.iter().map(|native| native.name.clone()).collect();
    let mut add = |name: String, kind| {
        if !natives.contains(&name) {
            all.push(Callable { keywords: Vec::new(), name, kind });
        }
    };
    prelude::GLOBALS.iter().for_each(|(name, _)| add((*name).into(), Kind::Export { module: String::new() }));
    let mut bench = Bench::new(0);
    for (module, _) in prelude::MODULES.iter().filter(|(module, _)| !module.starts_with('_')) {
        let exports = bench.value(&format!("import {module}\nexports({module})"));
        for (export, members) in exports.as_map().unwrap() {
            let (module, class) = (module.to_string(), format!("{module}.{export}"));
            add(class.clone(), Kind::Export { module: module.clone() });
            for member in members.as_list().unwrap().iter().filter_map(|member| member.as_str()) {
                add(
                    format!("{class}.{member}"),
                    Kind::Member { module: module.clone(), class: class.clone(), member: member.into() },
                );
            }
        }
    }
    all
}

/// The optional parameters of any prelude function with this name. One that does not apply is soon found out.
pub fn likely_keywords(name: &str) -> Vec<String> {
    let last = name.rsplit('.').next().unwrap();
    let (function, class) = (format!("def {last}("), format!("class {last}"));
    let mut keywords = Vec::new();
    for (_, source) in prelude::MODULES {
        let initializer =
            source.split_once(&class).and_then(|(_, body)| Some(body.split_once("def __init__(")?.1));
        for after in source.split(&function).skip(1).chain(initializer) {
            let parameters = after.split_once("->").map_or("", |(parameters, _)| parameters);
            let optional = parameters.split(',').filter(|parameter| parameter.contains(" = "));
            keywords.extend(
                optional.filter_map(|parameter| Some(parameter.split_once(':')?.0.trim().to_owned())),
            );
        }
    }
    keywords.retain(|keyword| {
        !keyword.starts_with('_') && keyword.chars().all(|c| c.is_alphanumeric() || c == '_')
    });
    keywords.sort();
    keywords.dedup();
    keywords
}

#[test]
fn every_name_that_a_module_lists_is_there() {
    let mut bench = Bench::new(0);
    let modules = prelude::MODULES.iter().map(|(module, _)| module).filter(|module| !module.starts_with('_'));
    let missing = |module| {
        format!(
            "import {module}\n[f'{module}.{{name}}' for name in dir({module}) if not hasattr({module}, name)]"
        )
    };
    let missing: Vec<_> =
        modules.flat_map(|module| bench.value(&missing(module)).as_list().unwrap().to_vec()).collect();
    assert_eq!(missing, []);
}
