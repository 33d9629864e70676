//! Finds the few rules that could match a target without trying the rest.
//!
//! A rule is filed under the longer literal end of each of its patterns, in lower case. The index
//! may offer a rule that doesn't match, and never omits one that does.

use smallvec::SmallVec;

use super::rule::Rule;

/// Positions in the policy's list of rules, in ascending order.
pub(super) type Candidates = SmallVec<[u32; 8]>;

/// The rules of one capability.
#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    all: Vec<u32>,
    unfiled: Vec<u32>,
    prefixes: Trie,
    suffixes: Trie,
}

impl Index {
    pub fn insert(&mut self, position: u32, rule: &Rule) {
        self.all.push(position);
        let Some(ends) = rule.target.ends() else { return self.unfiled.push(position) };
        for (prefix, suffix) in ends {
            // Folding may rewrite anything but ASCII, and join a mark to the letter before it.
            let prefix: Vec<u8> = prefix.bytes().take_while(u8::is_ascii).collect();
            let suffix: Vec<u8> = suffix.bytes().rev().take_while(u8::is_ascii).collect();
            match (prefix.len(), suffix.len()) {
                (0, 0) => self.unfiled.push(position),
                (start, end) if start >= end => self.prefixes.insert(&prefix, position),
                _ => self.suffixes.insert(&suffix, position),
            }
        }
    }

    pub fn all(&self) -> &[u32] {
        &self.all
    }

    pub fn candidates(&self, target: Option<&str>) -> Candidates {
        let Some(target) = target.filter(|target| self.all.len() > 2 && target.is_ascii()) else {
            return Candidates::from_slice(&self.all);
        };
        let mut found = Candidates::from_slice(&self.unfiled);
        self.prefixes.collect(target.bytes(), &mut found);
        self.suffixes.collect(target.bytes().rev(), &mut found);
        if found.len() > 1 {
            found.sort_unstable();
            found.dedup();
        }
        found
    }
}

#[derive(Clone, Debug, Default)]
struct Trie {
    nodes: Vec<Node>,
}

#[derive(Clone, Debug, Default)]
struct Node {
    children: SmallVec<[(u8, u32); 2]>,
    rules: Vec<u32>,
}

impl Node {
    fn child(&self, byte: u8) -> Option<usize> {
        let byte = byte.to_ascii_lowercase();
        self.children.iter().find(|(edge, _)| *edge == byte).map(|(_, child)| *child as usize)
    }
}

impl Trie {
    fn insert(&mut self, key: &[u8], rule: u32) {
        if self.nodes.is_empty() {
            self.nodes.push(Node::default());
        }
        let mut at = 0;
        for byte in key {
            at = self.nodes[at].child(*byte).unwrap_or_else(|| {
                let child = self.nodes.len();
                self.nodes[at].children.push((byte.to_ascii_lowercase(), child as u32));
                self.nodes.push(Node::default());
                child
            });
        }
        self.nodes[at].rules.push(rule);
    }

    /// Adds the rules filed under every key with which `text` starts.
    fn collect(&self, text: impl Iterator<Item = u8>, found: &mut Candidates) {
        let Some(mut node) = self.nodes.first() else { return };
        for byte in text {
            let Some(child) = node.child(byte) else { return };
            node = &self.nodes[child];
            if !node.rules.is_empty() {
                found.extend_from_slice(&node.rules);
            }
        }
    }
}
