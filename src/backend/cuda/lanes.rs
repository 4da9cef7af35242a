//! The number of running lanes, as a hidden last parameter of device functions.

use rustc_hash::FxHashSet;

use crate::ir::{ExprKind, FunctionId, Intrinsic, Linkage, Node, NodeMut, Program, StmtKind};
use crate::passes;

/// Lowers the ILPs of `functions`. `kernels` are outside any chunk, so all lanes run in them.
pub fn lower(
    program: &mut Program,
    functions: &[FunctionId],
    kernels: &FxHashSet<FunctionId>,
    pointed_at: &FxHashSet<FunctionId>,
) {
    // Whatever `--tail` says: another file may be built with the other setting.
    let is_passed = program.vvl > 1;
    let takers =
        if is_passed { takers(program, functions, kernels, pointed_at) } else { FxHashSet::default() };
    for &id in functions {
        let span = program.functions[id].span;
        let int = program.machine.int().constant();
        let lanes = takers.contains(&id).then(|| program.add_variable("lanes", int.clone(), span));
        program.edit(id, |program, definition| {
            let count = lanes.map_or(program.vvl(span), |lanes| program.variable(lanes, span));
            NodeMut::rewrite_all(&mut definition.body, &mut |node| {
                if let NodeMut::Expr(call) = node
                    && let ExprKind::Call(callee, arguments) = &mut call.kind
                    && callee.as_function().map_or(is_passed, |callee| takers.contains(&callee))
                {
                    arguments.push(count.clone());
                }
            });
            passes::lower_lanes(program, &mut definition.body, &count, &|_| None);
            definition.parameters.extend(lanes);
        });
        if lanes.is_some() {
            program.push_parameter_type(id, int);
        }
    }
}

/// Other files and pointers cannot know what a function does, so all that they can call take it.
fn takers(
    program: &Program,
    functions: &[FunctionId],
    kernels: &FxHashSet<FunctionId>,
    pointed_at: &FxHashSet<FunctionId>,
) -> FxHashSet<FunctionId> {
    let candidates = functions
        .iter()
        .copied()
        .filter(|id| !kernels.contains(id) && program.functions[*id].library.is_none());
    let is_exported = |id: FunctionId| {
        program.functions[id].linkage == Linkage::External && program.functions[id].marks.target
    };
    let mut takers: FxHashSet<FunctionId> =
        candidates.clone().filter(|&id| is_exported(id) || pointed_at.contains(&id)).collect();
    loop {
        let needs_lanes = |node: Node| match (node.as_statement(), node.as_expression()) {
            (_, Some(ExprKind::Call(callee, _))) => {
                callee.as_function().is_none_or(|callee| takers.contains(&callee))
            }
            (statement, expression) => {
                matches!(statement, Some(StmtKind::Ilp(_)))
                    || matches!(expression, Some(ExprKind::Intrinsic(Intrinsic::Lanes, _)))
            }
        };
        let needs = |id: &FunctionId| {
            program.functions[*id].definition.as_ref().is_some_and(|it| Node::any_in(&it.body, &needs_lanes))
        };
        let more: Vec<FunctionId> =
            candidates.clone().filter(|id| !takers.contains(id) && needs(id)).collect();
        if more.is_empty() {
            return takers;
        }
        takers.extend(more);
    }
}
