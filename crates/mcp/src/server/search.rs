//! `search_tools`, so that a hundred tools needn't fill a model's context.

use std::cmp::Reverse;

use tidegate::{Prompt, ToolSpec};

use super::tools::LARGEST_PART;

const MOST_RESULTS: usize = 8;
const MOST_WORDS: usize = 32;

fn all(prompt: &Prompt) -> impl Iterator<Item = &ToolSpec> {
    prompt.tools().iter().chain(prompt.agents())
}

pub(super) fn search(prompt: &Prompt, query: &str) -> String {
    let query = query.to_lowercase();
    let words: Vec<_> = query
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(MOST_WORDS)
        .collect();
    let mut found: Vec<_> = all(prompt)
        .map(|spec| (Reverse(score(spec, &words)), &spec.name))
        .filter(|(score, _)| score.0 > 0)
        .collect();
    found.sort();
    let mut text = if found.is_empty() {
        let names: Vec<_> = all(prompt).map(|spec| spec.name.as_str()).collect();
        let lead =
            if words.is_empty() { format!("{}\n", prompt.guide()) } else { "Nothing matches. ".to_owned() };
        format!("{lead}There are {} tools and agents: {}", names.len(), names.join(", "))
    } else {
        let (best, rest) = found.split_at(found.len().min(MOST_RESULTS));
        let stubs = prompt.stubs_where(|spec| best.iter().any(|(_, name)| **name == spec.name));
        if rest.is_empty() {
            stubs
        } else {
            format!("{stubs}# {} more match less well; narrow the query to see them.\n", rest.len())
        }
    };
    text.truncate(text.floor_char_boundary(LARGEST_PART));
    text
}

/// A word in the name counts for more than one in the description. A plural finds the singular.
fn score(spec: &ToolSpec, words: &[&str]) -> usize {
    let (name, description) = (spec.name.to_lowercase(), spec.description.to_lowercase());
    let stems = words.iter().map(|word| word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word));
    stems.map(|stem| 3 * usize::from(name.contains(stem)) + usize::from(description.contains(stem))).sum()
}
