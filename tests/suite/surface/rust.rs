//! The Rust API, read from the sources: what `lib.rs` exports, and each such type's `impl`s.

use std::collections::BTreeMap;
use std::path::Path;

use quote::{ToTokens, quote};
use syn::{Attribute, Fields, ImplItem, Item, ItemImpl, TraitItem, Type, UseTree, Visibility};

use crate::support::repository;

/// The lines of each exported name.
type Surface = BTreeMap<String, Vec<String>>;

fn parse(path: &Path) -> Vec<Item> {
    syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap().items
}

fn files_below(folder: &Path) -> Vec<Vec<Item>> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| match path.extension() {
        None => files_below(&path),
        Some(ending) if ending == "rs" => vec![parse(&path)],
        Some(_) => Vec::new(),
    });
    files.collect()
}

fn text(tokens: impl ToTokens) -> String {
    let mut text = tokens.to_token_stream().to_string();
    for mark in [",", ";", ":", "<", ">", "(", ")", "]"] {
        text = text.replace(&format!(" {mark}"), mark);
    }
    for mark in ["::", "<", "&", "#", "?"] {
        text = text.replace(&format!("{mark} "), mark);
    }
    text.replace(",)", ")").replace("(mut self", "(self")
}

fn is_hidden(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| text(attribute) == "#[doc(hidden)]")
}

fn is_public(visibility: &Visibility, attributes: &[Attribute]) -> bool {
    matches!(visibility, Visibility::Public(_)) && !is_hidden(attributes)
}

/// The attributes that decide what a dependent crate can write.
fn binding(attributes: &[Attribute]) -> String {
    let binds = |attribute: &&Attribute| {
        ["derive", "non_exhaustive", "cfg"].iter().any(|name| attribute.path().is_ident(name))
    };
    attributes.iter().filter(binds).map(|attribute| text(attribute) + " ").collect()
}

fn exported(tree: &UseTree) -> Vec<String> {
    match tree {
        UseTree::Path(path) => exported(&path.tree),
        UseTree::Name(name) => vec![name.ident.to_string()],
        UseTree::Group(group) => group.items.iter().flat_map(exported).collect(),
        UseTree::Rename(_) | UseTree::Glob(_) => panic!("this test can't follow `{}`", text(tree)),
    }
}

fn fields(fields: &Fields, in_enum: bool) -> String {
    let shown = fields.iter().map(|field| match &field.ident {
        _ if !in_enum && !is_public(&field.vis, &field.attrs) => "..".to_owned(),
        Some(name) => format!("{name}: {}", text(&field.ty)),
        None => text(&field.ty),
    });
    let mut shown: Vec<_> = shown.collect();
    shown.dedup_by(|a, b| a == ".." && b == "..");
    match fields {
        Fields::Named(_) => format!(" {{ {} }}", shown.join(", ")),
        Fields::Unnamed(_) => format!("({})", shown.join(", ")),
        Fields::Unit => String::new(),
    }
}

/// The name and lines of a public definition.
fn definition(item: &Item) -> Option<(String, Vec<String>)> {
    let (visibility, attributes, name, head, members) = match item {
        Item::Struct(it) => {
            let head = format!("struct {}{}{}", it.ident, text(&it.generics), fields(&it.fields, false));
            (&it.vis, &it.attrs, &it.ident, head, Vec::new())
        }
        Item::Enum(it) => {
            let variants = it
                .variants
                .iter()
                .map(|one| format!("{}{}{}", binding(&one.attrs), one.ident, fields(&one.fields, true)));
            (&it.vis, &it.attrs, &it.ident, format!("enum {}", it.ident), variants.collect())
        }
        Item::Trait(it) => {
            let methods = it.items.iter().filter_map(|member| match member {
                TraitItem::Fn(method) if is_hidden(&method.attrs) => None,
                TraitItem::Fn(method) => {
                    Some(text(&method.sig) + if method.default.is_some() { " { .. }" } else { ";" })
                }
                other => Some(text(other)),
            });
            (
                &it.vis,
                &it.attrs,
                &it.ident,
                format!("trait {}: {}", it.ident, text(&it.supertraits)),
                methods.collect(),
            )
        }
        Item::Fn(it) => (&it.vis, &it.attrs, &it.sig.ident, text(&it.sig), Vec::new()),
        Item::Const(it) => {
            (&it.vis, &it.attrs, &it.ident, format!("const {}: {}", it.ident, text(&it.ty)), Vec::new())
        }
        _ => return None,
    };
    let lines =
        [binding(attributes) + &head].into_iter().chain(members.iter().map(|line| format!("    {line}")));
    is_public(visibility, attributes).then(|| (name.to_string(), lines.collect()))
}

/// The name that an `impl` is listed under, which is the trait's for a blanket one, and its lines.
fn implementation(block: &ItemImpl, surface: &Surface) -> Option<(String, Vec<String>)> {
    let Type::Path(owner) = &*block.self_ty else { return None };
    let (generics, implemented) = (&block.generics, block.trait_.as_ref().map(|(_, path, _)| path));
    let names = [Some(&owner.path), implemented].into_iter().flatten();
    let mut names = names.filter_map(|path| Some(path.segments.last()?.ident.to_string()));
    let is_blanket = generics.type_params().next().is_some();
    let name = names.by_ref().take(1 + usize::from(is_blanket)).find(|name| surface.contains_key(name))?;
    let member = |member: &ImplItem| match member {
        ImplItem::Fn(it) if is_public(&it.vis, &it.attrs) => Some(binding(&it.attrs) + &text(&it.sig)),
        ImplItem::Const(it) if is_public(&it.vis, &it.attrs) => {
            Some(format!("const {}: {}", it.ident, text(&it.ty)))
        }
        _ => None,
    };
    let lines = match implemented {
        Some(implemented) => vec![text(quote!(impl #generics #implemented for #owner))],
        None => block.items.iter().filter_map(member).collect(),
    };
    (!is_hidden(&block.attrs)).then(|| (name, lines.iter().map(|line| format!("  {line}")).collect()))
}

#[test]
fn the_rust_api_has_not_changed() {
    let mut surface = Surface::new();
    for item in parse(&repository().join("crates/tidegate/src/lib.rs")) {
        match item {
            Item::Use(it) if is_public(&it.vis, &it.attrs) => {
                surface.extend(exported(&it.tree).into_iter().map(|name| (name, Vec::new())));
            }
            Item::Mod(it) => assert!(!is_public(&it.vis, &it.attrs), "this test can't follow `{}`", it.ident),
            other => surface.extend(definition(&other).map(|(name, _)| (name, Vec::new()))),
        }
    }
    let files = ["tidegate", "capability"]
        .map(|name| files_below(&repository().join("crates").join(name).join("src")));
    let mut members = Surface::new();
    for items in files.iter().flatten() {
        for (name, lines) in items.iter().filter_map(definition) {
            surface.entry(name).and_modify(|known| known.extend(lines));
        }
        // A file may have a private type of the same name as a public one.
        let is_private = |name: &str| {
            items.iter().any(
                |item| matches!(item, Item::Struct(it) if it.ident == name && !is_public(&it.vis, &it.attrs)),
            )
        };
        let blocks = items.iter().filter_map(|item| {
            if let Item::Impl(block) = item { implementation(block, &surface) } else { None }
        });
        for (name, lines) in blocks.filter(|(name, _)| !is_private(name)) {
            members.entry(name).or_default().extend(lines);
        }
    }
    let sections = surface.into_iter().map(|(name, definition)| {
        let mut members = members.remove(&name).unwrap_or_default();
        members.sort();
        let head =
            if definition.is_empty() { vec![format!("{name}, from another crate")] } else { definition };
        [head, members].concat().join("\n")
    });
    insta::assert_snapshot!(sections.collect::<Vec<_>>().join("\n\n"));
}
