//! Where data can get to, as a graph.
//!
//! A node is a variable or the value of an expression. It has two vertices: what its value carries, and what is
//! stored into that value. What is stored goes back to all that the value may have been taken from.

use alloc::{vec, vec::Vec};

use tidegate_capability::Labels;

/// A variable or a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Node(u32);

impl Node {
    /// A constant. It carries nothing, and nothing can be stored in it.
    pub const CLEAN: Self = Self(0);
    /// It carries every label that the run may see.
    pub const ANYTHING: Self = Self(1);

    pub fn value(self) -> usize {
        2 * self.0 as usize
    }

    fn stored(self) -> usize {
        self.value() + 1
    }
}

#[derive(Debug)]
pub(super) struct Graph {
    nodes: u32,
    possible: Vec<(u32, u32)>,
    /// Along these, a label on the whole of one value is sure to be on the next.
    sure: Vec<(u32, u32)>,
}

impl Graph {
    pub fn new() -> Self {
        Self { nodes: 2, possible: Vec::new(), sure: Vec::new() }
    }

    /// About the bytes that it takes, with the labels spread.
    pub fn size(&self) -> usize {
        32 * self.nodes as usize + 16 * (self.possible.len() + self.sure.len())
    }

    pub fn node(&mut self) -> Node {
        let node = Node(self.nodes);
        self.nodes += 1;
        self.possible.push((node.stored() as u32, node.value() as u32));
        node
    }

    fn join(&mut self, from: usize, to: usize) {
        if from.min(to) > Node::CLEAN.stored() {
            self.possible.push((from as u32, to as u32));
        }
    }

    /// `to` may be computed from `from`, and shares nothing with it.
    pub fn copy(&mut self, from: Node, to: Node) {
        self.join(from.value(), to.value());
    }

    /// `to` may be `from`, hold it, or be a part of it.
    pub fn share(&mut self, from: Node, to: Node) {
        self.copy(from, to);
        self.join(to.stored(), from.stored());
    }

    pub fn surely(&mut self, from: Node, to: Node) {
        self.sure.extend((from != Node::CLEAN).then_some((from.value() as u32, to.value() as u32)));
    }

    /// A value that may share with each of `parts`.
    pub fn made_of(&mut self, parts: &[Node]) -> Node {
        let whole = self.node();
        parts.iter().for_each(|part| self.share(*part, whole));
        whole
    }

    /// The result of code that may store any of `parts` in any other.
    pub fn mingle(&mut self, parts: &[Node]) -> Node {
        let whole = self.made_of(parts);
        if parts.iter().filter(|part| **part != Node::CLEAN).count() > 1 {
            self.join(whole.value(), whole.stored());
        }
        whole
    }

    /// A function's parameter gets what calls store into the function, and gives back what is stored in it.
    pub fn parameter(&mut self, function: Node, parameter: Node) {
        self.join(function.stored(), parameter.value());
        self.join(parameter.stored(), function.value());
    }

    /// The labels at each vertex, given those that arise at some nodes.
    pub fn spread(&mut self, is_sure: bool, seeds: impl Iterator<Item = (Node, Labels)>) -> Vec<Labels> {
        let edges = if is_sure { &mut self.sure } else { &mut self.possible };
        edges.sort_unstable();
        let mut labels = vec![Labels::NONE; 2 * self.nodes as usize];
        let mut pending: Vec<_> = seeds.map(|(node, labels)| (node.value(), labels)).collect();
        while let Some((vertex, arriving)) = pending.pop() {
            let joined = labels[vertex] | arriving;
            if joined != labels[vertex] && vertex != Node::CLEAN.value() {
                labels[vertex] = joined;
                let onward = &edges[edges.partition_point(|(from, _)| (*from as usize) < vertex)..];
                let onward = onward.iter().take_while(|(from, _)| *from as usize == vertex);
                pending.extend(onward.map(|(_, to)| (*to as usize, joined)));
            }
        }
        labels
    }
}
