//! `tidegate builtins`

use std::collections::BTreeMap;

use tidegate::Builtin;

use crate::arguments::Shared;
use crate::failure::Exit;
use crate::terminal;

const WIDTH: usize = 100;

pub fn list(shared: &Shared, filter: Option<&str>) -> Exit {
    let mut builtins = Builtin::all();
    if let Some(text) = filter {
        let needs = |builtin: &Builtin| {
            builtin.capabilities().iter().any(|capability| capability.name().contains(text))
        };
        builtins.retain(|builtin| builtin.name().contains(text) || needs(builtin));
    }
    if shared.json {
        terminal::print_json(&builtins)?;
        return Ok(0);
    }
    let mut groups: BTreeMap<(u8, String), Vec<&str>> = BTreeMap::new();
    for builtin in &builtins {
        let needs: Vec<&str> = builtin.capabilities().iter().map(|capability| capability.name()).collect();
        let (rank, heading) = match (builtin.reason(), builtin.is_native()) {
            (None, true) => (0, format!("Governed by {}", needs.join(", "))),
            (None, false) => {
                (1, format!("Written in the language, over builtins governed by {}", needs.join(", ")))
            }
            (Some(reason), _) => (2, format!("No authority: {reason}")),
        };
        groups.entry((rank, heading)).or_default().push(builtin.name());
    }
    let sections: Vec<String> =
        groups.iter().map(|((_, heading), names)| format!("{heading}\n{}", wrap(names))).collect();
    terminal::print(&if sections.is_empty() {
        "no builtin matches\n".to_owned()
    } else {
        sections.join("\n")
    })?;
    Ok(0)
}

fn wrap(names: &[&str]) -> String {
    let mut lines: Vec<String> = Vec::new();
    for name in names {
        match lines.last_mut().filter(|line| line.len() + name.len() < WIDTH) {
            Some(line) => *line += &format!(" {name}"),
            None => lines.push(format!("  {name}")),
        }
    }
    lines.join("\n") + "\n"
}
