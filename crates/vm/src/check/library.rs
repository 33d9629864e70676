//! The prelude as the analysis sees it: parsed when first needed, and read one name at a time.

use alloc::{collections::BTreeMap, format, rc::Rc, vec, vec::Vec};

use tidegate_capability::Limits;
use tidegate_grammar::{
    Arena,
    ast::{self, Alias, Argument, ExprKind, Stmt, StmtKind},
};

use super::{
    allowance::Allowance,
    governed,
    value::{Arguments, ClassId, Effect, FunctionId, Model, Value},
    walk::Walker,
};
use crate::{
    compiler::{Tree, names},
    gate::Registry,
    prelude,
};

/// How many calls deep the analysis follows arguments. Each takes native stack.
const MAX_CALL_DEPTH: usize = 8;
/// How many different calls it follows in all.
const MAX_CALLS: usize = 20_000;

/// The value of a name or a call, and what getting it does.
pub(super) struct Summary<'a> {
    pub value: Value<'a>,
    pub effects: Vec<Effect<'a>>,
}

impl<'a> Summary<'a> {
    fn of(value: Value<'a>) -> Rc<Self> {
        Rc::new(Self { value, effects: Vec::new() })
    }
}

struct Class<'a> {
    module: &'a str,
    bases: Vec<ClassId>,
    methods: BTreeMap<&'a str, FunctionId>,
}

pub(super) struct Library<'a> {
    pub arena: &'a Arena,
    pub registry: &'a Registry,
    pub allowance: &'a Allowance<'a>,
    /// Whether `open` is taken from its [`Model`], which knows about modes, or from its source.
    models_open: bool,
    trees: BTreeMap<&'a str, Option<Rc<Tree<'a>>>>,
    functions: Vec<(&'a str, &'a ast::Function<'a>)>,
    classes: Vec<Class<'a>>,
    members: BTreeMap<(&'a str, &'a str), Rc<Summary<'a>>>,
    /// A call that is being followed has no summary yet.
    calls: BTreeMap<(FunctionId, Arguments<'a>), Option<Rc<Summary<'a>>>>,
    depth: usize,
}

impl<'a> Library<'a> {
    pub fn new(
        arena: &'a Arena,
        registry: &'a Registry,
        allowance: &'a Allowance<'a>,
        models_open: bool,
    ) -> Self {
        let (trees, members, calls) = Default::default();
        Self {
            arena,
            registry,
            allowance,
            models_open,
            trees,
            functions: Vec::new(),
            classes: Vec::new(),
            members,
            calls,
            depth: 0,
        }
    }

    pub fn tree(&mut self, module: &'a str) -> Option<Rc<Tree<'a>>> {
        let parse = || {
            let (_, source) = prelude::MODULES[prelude::find(module)?];
            Tree::parse(source, self.arena, Limits::default().source_nesting).ok().map(Rc::new)
        };
        self.trees.entry(module).or_insert_with(parse).clone()
    }

    /// What importing this name gives.
    pub fn module(module: &'a str) -> Value<'a> {
        match module {
            "tools" | "agents" => Value::Handle { is_agent: module == "agents", name: "".into() },
            _ => Value::Module(module),
        }
    }

    /// The value of a global that a script or module does not define.
    pub fn builtin(&mut self, name: &'a str) -> Value<'a> {
        Value::Model(match name {
            "str" => Model::Str,
            "isinstance" => Model::IsInstance,
            "bytes" => Model::Bytes,
            "hasattr" => Model::HasAttr,
            "callable" | "issubclass" => Model::Inspect,
            "getattr" => Model::GetAttr,
            "super" => Model::Super,
            "open" => return self.member("io", "open").value.clone(),
            "tools" | "agents" => return Self::module(name),
            _ => return governed::find(name).map_or(Value::Unknown, |(builtin, _)| Value::Governed(builtin)),
        })
    }

    /// `module.name`.
    pub fn member(&mut self, module: &'a str, name: &'a str) -> Rc<Summary<'a>> {
        if let Some(known) = self.members.get(&(module, name)) {
            return known.clone();
        }
        // A module that imports its own submodule leads back here, and finds this.
        let path = format!("{module}.{name}");
        let outside = match (module, name) {
            ("builtins", _) => self.builtin(name),
            _ if prelude::find(&path).is_some() => Value::Module(self.arena.alloc_str(&path)),
            _ => governed::find(&path).map_or(Value::Unknown, |(builtin, _)| Value::Governed(builtin)),
        };
        let outside = Summary::of(outside);
        self.members.insert((module, name), outside.clone());
        let summary = match (module, name) {
            ("io", "open") if self.models_open => Summary::of(Value::Model(Model::Open)),
            // Its files are in memory, and ask for nothing.
            ("tempfile", _) => Summary::of(Value::Unknown),
            ("os.path", "join") => Summary::of(Value::Model(Model::JoinPaths)),
            ("operator", "attrgetter" | "methodcaller") => Summary::of(Value::Model(Model::Getter)),
            _ => self.defined(module, name).unwrap_or(outside),
        };
        self.members.insert((module, name), summary.clone());
        summary
    }

    /// Reads the statement at a module's top level that binds `name`.
    fn defined(&mut self, module: &'a str, name: &'a str) -> Option<Rc<Summary<'a>>> {
        let tree = self.tree(module).filter(|tree| tree.scopes.binds_global(name))?;
        let statement = tree.body.iter().rfind(|statement| definitions(statement).contains(&name))?;
        let alias = |aliases: &'a [Alias<'a>]| aliases.iter().find(|alias| alias.bound() == name);
        Some(match statement.kind {
            StmtKind::Function(function) => {
                Summary::of(Value::Function(self.add_function(module, function), None))
            }
            StmtKind::Class(class) => Summary::of(Value::Class(self.add_class(module, &tree, class))),
            StmtKind::Import(aliases) => Summary::of(Self::module(
                alias(aliases).map(|alias| if alias.rename.is_some() { alias.name.text } else { name })?,
            )),
            StmtKind::ImportFrom { module: home, names } => self.member(home.text, alias(names)?.name.text),
            StmtKind::Assign { value, .. } | StmtKind::Annotated { value: Some(value), .. } => {
                Rc::new(Walker::global(self, module, tree.clone(), value, tree.scopes.rebinds_global(name)))
            }
            _ => return None,
        })
    }

    /// Whether a module binds `name` in some way that `member` can't read, such as by unpacking.
    pub fn is_opaque(&mut self, module: &'a str, name: &str) -> bool {
        self.tree(module).is_some_and(|tree| {
            tree.scopes.binds_global(name)
                && !tree.body.iter().any(|statement| definitions(statement).contains(&name))
        })
    }

    fn add_function(&mut self, module: &'a str, function: &'a ast::Function<'a>) -> FunctionId {
        self.functions.push((module, function));
        self.functions.len() - 1
    }

    fn add_class(&mut self, module: &'a str, tree: &Rc<Tree<'a>>, class: &'a ast::Class<'a>) -> ClassId {
        let mut bases = Vec::new();
        for argument in class.arguments {
            if let Argument::Positional(base) = argument
                && let Value::Class(base) = Walker::global(self, module, tree.clone(), base, false).value
            {
                bases.push(base);
            }
        }
        let mut methods = BTreeMap::new();
        for statement in class.body {
            let method = match statement.kind {
                // A property's setter comes second, and hides nothing.
                StmtKind::Function(function) if methods.contains_key(function.name.text) => None,
                StmtKind::Function(function) => Some(self.add_function(module, function)),
                StmtKind::Assign { value: ast::Expr { kind: ExprKind::Name(other), .. }, .. } => {
                    methods.get(other).copied()
                }
                _ => None,
            };
            methods.extend(definitions(statement).into_iter().filter_map(|name| Some((name, method?))));
        }
        self.classes.push(Class { module, bases, methods });
        self.classes.len() - 1
    }

    pub fn is_path(&self, class: ClassId) -> bool {
        self.classes[class].module == "pathlib"
    }

    /// The methods of a class and then those of its bases, overridden ones included.
    pub fn methods(&self, class: ClassId) -> impl Iterator<Item = (&'a str, FunctionId)> {
        let mut lineage = vec![class];
        let mut next = 0;
        while let Some(class) = lineage.get(next) {
            lineage.extend(&self.classes[*class].bases);
            next += 1;
        }
        lineage
            .into_iter()
            .flat_map(|class| self.classes[class].methods.iter().map(|(name, method)| (*name, *method)))
    }

    pub fn is_decorated(&self, function: FunctionId, decorators: &[&str]) -> bool {
        let written = self.functions[function].1.decorators;
        written
            .iter()
            .any(|decorator| matches!(decorator.kind, ExprKind::Name(name) if decorators.contains(&name)))
    }

    /// What a method is when it is read from `receiver`, an instance of `class` or the class itself.
    pub fn bind(&self, method: FunctionId, class: ClassId, receiver: &Value<'a>) -> Value<'a> {
        let first = match receiver {
            _ if self.is_decorated(method, &["classmethod"]) => Some(Value::Class(class)),
            Value::Instance(..) if !self.is_decorated(method, &["staticmethod"]) => Some(receiver.clone()),
            _ => None,
        };
        Value::Function(method, first.map(Rc::new))
    }

    /// Follows a call. `None` means that it is too deep, or recursive, and that the caller must let it escape.
    pub fn call(&mut self, function: FunctionId, arguments: &Arguments<'a>) -> Option<Rc<Summary<'a>>> {
        let key = (function, arguments.clone());
        if let Some(known) = self.calls.get(&key) {
            return known.clone();
        }
        // An escaped function is called with any arguments. There are only so many of those calls.
        let is_last_resort = self.depth == 0
            && arguments.more
            && arguments.named.is_empty()
            && arguments.positional.len() < 2
            && arguments.values().all(|value| matches!(value, Value::Class(_) | Value::Instance(_, None)));
        if self.depth >= MAX_CALL_DEPTH || (self.calls.len() >= MAX_CALLS && !is_last_resort) {
            return None;
        }
        let (module, definition) = self.functions[function];
        let tree = self.tree(module)?;
        self.calls.insert(key.clone(), None);
        self.depth += 1;
        let summary = Rc::new(Walker::function(self, module, tree, definition, arguments));
        self.depth -= 1;
        self.calls.insert(key, Some(summary.clone()));
        Some(summary)
    }

    /// The names that a script can read from a module.
    pub fn exports(module: &str) -> Vec<&'static str> {
        names::exports(module).collect()
    }
}

/// The names that a statement binds in a way that [`Library::member`] can read.
pub(super) fn definitions<'a>(statement: &Stmt<'a>) -> Vec<&'a str> {
    let name =
        |target: &&'a ast::Expr<'a>| if let ExprKind::Name(name) = target.kind { Some(name) } else { None };
    match statement.kind {
        StmtKind::Function(function) => vec![function.name.text],
        StmtKind::Class(class) => vec![class.name.text],
        StmtKind::Import(names) | StmtKind::ImportFrom { names, .. } => {
            names.iter().map(Alias::bound).collect()
        }
        StmtKind::Assign { targets, .. } => {
            targets.iter().map(name).collect::<Option<_>>().unwrap_or_default()
        }
        StmtKind::Annotated { target, value: Some(_), .. } => name(&target).into_iter().collect(),
        _ => Vec::new(),
    }
}
