//! The probes of the CPU's kernels. A runner has its chunk's parameters, and can read the globals above it.

use rustc_hash::FxHashMap;

use crate::analysis::traffic;
use crate::backend::probes::{Probe, Probes};
use crate::ir::{Expr, ExprKind, FunctionId, Kernel, Linkage, Node, Program, StmtKind, Symbol};
use crate::source::Span;

/// By chunk function. They are made while ILPs are still ILPs.
pub fn of_kernels(
    probes: &mut Probes,
    program: &Program,
    functions: &[FunctionId],
) -> FxHashMap<FunctionId, Probe> {
    let mut found = FxHashMap::default();
    for &entry in functions {
        Node::walk_all(
            program.functions[entry].definition.as_ref().map_or(&[], |it| &it.body),
            &mut |node| {
                if let Some(StmtKind::Kernel(kernel)) = node.as_statement() {
                    found.insert(kernel.chunk, add(probes, program, entry, kernel, node.span()));
                }
            },
        );
    }
    found
}

fn add(probes: &mut Probes, program: &Program, entry: FunctionId, kernel: &Kernel, span: Span) -> Probe {
    let host_value = |place: &Expr| {
        let chunk = program.functions[kernel.chunk].definition.as_ref()?;
        let ExprKind::Global(id) = place.outermost_object().kind else { return Some(place.clone()) };
        if let Some(position) = kernel.arguments.iter().position(|it| it.is_same_as(place)) {
            return Some(program.variable(chunk.parameters[position], place.span));
        }
        let global = &program.globals[id];
        let is_in_sight = global.linkage != Linkage::Ours
            && global.span.start < chunk.item.start
            && chunk.parameters.iter().all(|&it| program.variables[it].name != global.name)
            && program.local_externals.iter().all(|it| it.1 != Symbol::Global(id));
        (is_in_sight && !global.is_thread_local).then(|| place.clone())
    };
    probes.add(&program.functions[entry].name, span, || Some(traffic::estimate(program, kernel, &host_value)))
}
