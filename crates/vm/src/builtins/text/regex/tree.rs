//! The syntax tree of a pattern. Flags are already applied to each node.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::set::Class;

/// The `max` of a repeat that has no upper bound.
pub const UNBOUNDED: u32 = u32::MAX;

pub enum Node {
    Char(char),
    Class(Class),
    Assert(Assertion),
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    Group(usize, Box<Node>),
    Atomic(Box<Node>),
    Repeat {
        body: Box<Node>,
        min: u32,
        max: u32,
        greed: Greed,
    },
    /// `behind` is the number of characters to step back first: zero for a lookahead.
    Look {
        body: Box<Node>,
        behind: u32,
        negated: bool,
    },
    Backreference {
        group: usize,
        ignore_case: bool,
        unicode: bool,
    },
    Conditional {
        group: usize,
        branches: Box<[Node; 2]>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Greed {
    Greedy,
    Lazy,
    Possessive,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Assertion {
    Start,
    LineStart,
    End,
    /// `$` without `MULTILINE`: the end, or just before a final newline.
    LastLineEnd,
    LineEnd,
    Boundary {
        wanted: bool,
        unicode: bool,
    },
}

/// The least and the greatest number of characters that a node can match.
pub type Width = (u64, u64);

impl Node {
    pub const EMPTY: Node = Node::Sequence(Vec::new());

    /// `groups` holds the widths of the groups that have closed, by number.
    pub fn width(&self, groups: &[Option<Width>]) -> Width {
        let either = |nodes: &[Node]| {
            let widths = nodes.iter().map(|node| node.width(groups));
            widths.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0, 0))
        };
        match self {
            Node::Char(_) | Node::Class(_) => (1, 1),
            Node::Assert(_) | Node::Look { .. } => (0, 0),
            Node::Sequence(nodes) => nodes
                .iter()
                .map(|node| node.width(groups))
                .fold((0, 0), |a, b| (a.0.saturating_add(b.0), a.1.saturating_add(b.1))),
            Node::Alternatives(nodes) => either(nodes),
            Node::Conditional { branches, .. } => either(&branches[..]),
            Node::Group(group, body) => {
                groups.get(*group).copied().flatten().unwrap_or_else(|| body.width(groups))
            }
            Node::Atomic(body) => body.width(groups),
            Node::Repeat { body, min, max, .. } => {
                let (least, most) = body.width(groups);
                (least.saturating_mul(u64::from(*min)), most.saturating_mul(u64::from(*max)))
            }
            Node::Backreference { group, .. } => {
                groups.get(*group).copied().flatten().unwrap_or((0, u64::MAX))
            }
        }
    }
}
