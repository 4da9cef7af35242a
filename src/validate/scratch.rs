//! Reads, outside an ILP, of scratch elements that the last chunk's skipped lanes leave unset.

use std::collections::{BTreeMap, BTreeSet};

use super::Findings;
use crate::analysis::{Access, Effects, ValueClass, lanes};
use crate::diagnostics::{Code, Diagnostic};
use crate::ir::{Expr, ExprKind, FunctionId, Intrinsic, Node, Program, StmtKind, VariableId, constant};
use crate::source::Span;

/// A variable with an element for each lane.
struct Scratch {
    written_at: Span,
    /// Which of a place's steps is the lane, if the write is in this function.
    lane_step: Option<usize>,
}

pub fn check(program: &Program, effects: &Effects, id: FunctionId, findings: &mut Findings) {
    let function = &program.functions[id];
    let Some(definition) = &function.definition else { return };
    let memory = effects.memory(program, id);
    let (mut chunk_bodies, mut ilps, mut heeds_lanes) = (Vec::new(), Vec::new(), false);
    Node::walk_all(&definition.body, &mut |node| match (node.as_statement(), node.as_expression()) {
        (Some(StmtKind::Tlp(tlp)), _) => chunk_bodies.push(&tlp.body),
        (Some(StmtKind::Ilp(ilp)), _) => ilps.push(ilp),
        (_, Some(ExprKind::Intrinsic(Intrinsic::Lanes, _))) => heeds_lanes = true,
        _ => {}
    });
    if heeds_lanes {
        return;
    }
    if function.marks.target {
        chunk_bodies.extend(&definition.body);
    }
    let everything = memory.accesses_in(&definition.body);
    let is_aggregate = |variable: VariableId| program.variables[variable].ty.is_aggregate();
    if !everything.iter().any(|it| it.is_read() && !it.is_in_ilp && it.variable().is_some_and(is_aggregate)) {
        return;
    }
    let is_filled = |access: &&Access| !access.is_read() && !access.is_in_ilp;
    let mut settled: BTreeSet<VariableId> =
        everything.iter().filter(is_filled).filter_map(Access::variable).collect();

    let mut scratch: BTreeMap<VariableId, Scratch> = BTreeMap::new();
    for access in chunk_bodies.into_iter().flat_map(|body| memory.accesses(Node::Stmt(body))) {
        let Some(variable) = access.variable().filter(|variable| !settled.contains(variable)) else {
            continue;
        };
        if !access.is_read() && program.variables[variable].ty.is_aggregate() {
            let ilp = ilps.iter().rfind(|ilp| ilp.body.span.contains(access.span.start));
            let owner = ilp
                .zip(access.place)
                .and_then(|(ilp, place)| lanes::owner(place, ilp.lane.variable, program.vvl));
            if ilp.is_none() || owner.is_some() {
                scratch.entry(variable).or_insert(Scratch {
                    written_at: access.span,
                    lane_step: owner.map(|owner| owner.prefix.len()),
                });
            }
        } else if let Some(scratch) = scratch.get(&variable).filter(|_| access.is_read() && !access.is_in_ilp)
            && may_reach_later_lanes(&access, scratch, program.vvl)
        {
            settled.insert(variable);
            let message = format!(
                "in the last chunk, this may read elements of `{}` that no lane has set",
                program.variables[variable].name
            );
            let warning = Diagnostic::new(Code::SkippedLaneRead, message)
                .at(access.span)
                .label(scratch.written_at, "lanes past the extent skip this");
            findings.push(warning.help("read up to `targetLanes()`, or give the variable an initialiser"));
        }
    }
}

/// Lane 0 always runs. Code that we cannot see may well have an ILP of its own.
fn may_reach_later_lanes(read: &Access, scratch: &Scratch, vvl: u32) -> bool {
    let Some((_, steps)) = read.place.filter(|place| !place.ty.is_array()).and_then(lanes::steps) else {
        return read.class != ValueClass::Any;
    };
    let is_first_lane = |step: &&Expr| match &step.kind {
        ExprKind::Index(_, index) => {
            constant::integer_value(index).is_some_and(|index| index % i128::from(vvl) == 0)
        }
        _ => false,
    };
    !scratch.lane_step.map_or(steps.last(), |position| steps.get(position)).is_some_and(is_first_lane)
}
