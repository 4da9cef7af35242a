//! The probes of the GPU's kernels. The host has only an entry's parameters and the target's constants.

use crate::analysis::traffic::{self, Certainty, Doubt, Quantity};
use crate::analysis::{Effects, LaunchValues};
use crate::backend::probes::{Probe, Probes};
use crate::ir::{Expr, ExprKind, FunctionId, Kernel, Node, NodeMut, Program, StmtKind, UnaryOp};
use crate::passes;

/// For each entry, one for each TLP.
pub fn of_entries(probes: &mut Probes, program: &Program, entries: &[FunctionId]) -> Vec<Vec<Probe>> {
    let mut outlined = program.clone();
    entries.iter().map(|&entry| of_entry(probes, &mut outlined, entry)).collect()
}

fn of_entry(probes: &mut Probes, program: &mut Program, entry: FunctionId) -> Vec<Probe> {
    let effects = Effects::of(program, entry);
    let Some(definition) = &program.functions[entry].definition else { return Vec::new() };
    let values = LaunchValues::new(effects.memory(program, entry), definition);
    passes::outline_kernels_of(program, &effects, entry);
    let (program, function) = (&*program, &program.functions[entry]);
    let body = function.definition.as_ref().map_or(&[][..], |it| &it.body);
    let is_branch = |node: Node| matches!(node.as_statement(), Some(StmtKind::If(..) | StmtKind::Switch(..)));
    let (may_be_skipped, mut found) = (Node::any_in(body, &is_branch), Vec::new());
    Node::walk_all(body, &mut |node| {
        let Some(StmtKind::Kernel(kernel)) = node.as_statement() else { return };
        found.push(probes.add(&function.name, node.span(), || {
            let mut traffic =
                traffic::estimate(program, kernel, &|it| values.of(program, &in_entry(program, kernel, it)));
            traffic.doubts.extend(may_be_skipped.then(|| Doubt {
                about: Quantity::Both,
                certainty: Certainty::Approximate,
                span: node.span(),
                reason: "a launch is counted even if the GPU then skips the TLP",
            }));
            Some(traffic)
        }));
    });
    found
}

/// A place in a chunk's parameter, as the entry names it.
fn in_entry(program: &Program, kernel: &Kernel, place: &Expr) -> Expr {
    let parameters = program.functions[kernel.chunk].definition.as_ref().map_or(&[][..], |it| &it.parameters);
    let mut place = place.clone();
    NodeMut::Expr(&mut place).rewrite(&mut |node| {
        let NodeMut::Expr(part) = node else { return };
        let replacement = match &part.kind {
            ExprKind::Variable(id) => {
                parameters.iter().position(|it| it == id).and_then(|it| kernel.arguments.get(it))
            }
            ExprKind::Index(pointer, _) => match &pointer.without_implicit_conversions().kind {
                ExprKind::Unary(UnaryOp::AddressOf, variable) => Some(&**variable),
                _ => None,
            },
            _ => None,
        };
        if let Some(replacement) = replacement.cloned() {
            *part = replacement;
        }
    });
    place
}
