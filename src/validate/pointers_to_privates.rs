//! Pointers, made before a TLP, that cannot be moved to each chunk's copy of what they point at.

use std::collections::BTreeSet;

use super::Findings;
use crate::analysis::captures::{Capture, captures, pointers_in, variables_with_values};
use crate::analysis::{AccessKind, Effects, EntryParts, Object};
use crate::diagnostics::{Code, Diagnostic};
use crate::ir::{FunctionId, Node, Program, VariableId};

pub fn check(program: &Program, effects: &Effects, id: FunctionId, findings: &mut Findings) {
    let function = &program.functions[id];
    let Some(entry) = function.definition.as_ref().filter(|_| function.marks.entry) else { return };
    let (memory, parts) = (effects.memory(program, id), EntryParts::of(entry));
    let has_value = variables_with_values(program, entry, &parts);
    let name = |variable: VariableId| format!("`{}`", program.variables[variable].name);
    for (tlp, captures) in parts.tlps.iter().zip(captures(memory, entry)) {
        let mut report = |what: String, why: String, span| {
            let error = Diagnostic::new(
                Code::SharedPrivate,
                format!("each chunk needs its own copy of {what}, but {why}"),
            );
            findings.push(error.at(span).help("declare it in the TLP"));
        };
        let mut reported = BTreeSet::new();
        let early = || captures.variables.iter().map(|(id, _)| *id).filter(|id| has_value.contains(id));
        for write in memory.accesses(Node::Stmt(&tlp.body)).into_iter().filter(|access| !access.is_read()) {
            match write.object {
                Object::Variable(id)
                    if has_value.contains(&id)
                        && memory.has_escaped(write.object)
                        && reported.insert(write.object) =>
                {
                    report(name(id), "its address is stored outside the entry".into(), write.span);
                }
                Object::Temporary(made)
                    if !tlp.body.span.contains(made.start) && write.kind == AccessKind::Write =>
                {
                    let holder =
                        early().find(|&id| memory.reachable_from(id).any(|object| object == write.object));
                    if let Some(holder) = holder.filter(|_| reported.insert(write.object)) {
                        report(
                            "a compound literal".into(),
                            format!("{} points at the original", name(holder)),
                            write.span,
                        );
                    }
                }
                _ => {}
            }
        }
        for (holder, capture) in &captures.variables {
            if let Capture::Copy { targets } = capture
                && let Some(&target) = targets.first()
                && pointers_in(program, program.variable(*holder, tlp.index.span)).is_none()
            {
                report(
                    name(target),
                    format!("{} has too many pointers that may lead to the original", name(*holder)),
                    program.variables[*holder].span,
                );
            }
        }
    }
}
