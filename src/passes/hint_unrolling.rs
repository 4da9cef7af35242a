//! Asks for short loops with constant bounds to be unrolled whole. gcc stops at 16 rounds, and a
//! D3Q19 lattice has 19; unrolled, their scratch arrays live in registers and their tables fold.

use crate::analysis::loops;
use crate::ir::{For, Node, NodeMut, Piece, Stmt, StmtKind};

const MOST_ROUNDS: u64 = 32;
/// In nodes, once unrolled. It bounds the time that the C compiler takes.
const LARGEST_LOOP: u64 = 6000;

/// `pragma` spells the request for a loop and its number of rounds, or declines it.
pub fn hint_unrolling(body: &mut [Stmt], pragma: &dyn Fn(&For, u64) -> Option<String>) {
    for statement in body {
        unrolled_size(NodeMut::Stmt(statement), pragma);
    }
}

fn unrolled_size(mut node: NodeMut, pragma: &dyn Fn(&For, u64) -> Option<String>) -> u64 {
    // Nothing may come between a directive and the loops that it collapses.
    if matches!(&node, NodeMut::Stmt(statement) if !statement.pragmas.is_empty() && statement.is_loop()) {
        let mut size = 0;
        if let NodeMut::Stmt(statement) = node {
            Node::Stmt(statement).walk(&mut |_| size += 1);
        }
        return size;
    }
    let mut size = 1u64;
    node.reborrow().for_each_child(&mut |child| size = size.saturating_add(unrolled_size(child, pragma)));
    if let NodeMut::Stmt(statement) = node
        && let StmtKind::For(parts) = &statement.kind
        && let Some(rounds @ 2..=MOST_ROUNDS) = loops::trip_count(parts)
        && size.saturating_mul(rounds) <= LARGEST_LOOP
        && let Some(pragma) = pragma(parts, rounds)
    {
        statement.pragmas.push(vec![Piece::Text(pragma.into())]);
        return size * rounds;
    }
    size
}
