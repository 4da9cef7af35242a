//! How each chunk gets its own copy of the entry's variables.

use std::collections::BTreeSet;

use super::{EntryParts, Memory, Object};
use crate::ir::{
    Definition, Expr, ExprKind, Node, Program, StmtKind, Tlp, Type, TypeKind, VariableId, layout,
};

/// Each is moved by a statement of its own.
const MOST_MOVED_POINTERS: usize = 256;

pub enum Capture {
    /// It has no value yet, so the chunk declares its own.
    Fresh,
    Value,
    /// The chunk only reads it.
    Address,
    /// The chunk declares its own, and copies the original into it. Pointers in it that lead into
    /// `targets`, which are copied too, then move to the copies.
    Copy {
        targets: Vec<VariableId>,
    },
}

pub struct Captures {
    /// A length comes before the types that name it.
    pub variables: Vec<(VariableId, Capture)>,
    /// The variables that a moved pointer could confuse with a neighbour, if it points just past an end.
    pub ambiguous: BTreeSet<VariableId>,
}

/// For each TLP, in the order of the text.
pub fn captures(memory: Memory, entry: &Definition) -> Vec<Captures> {
    let parts = EntryParts::of(entry);
    let has_value = variables_with_values(memory.program, entry, &parts);
    parts.tlps.into_iter().map(|tlp| captures_of(memory, tlp, &has_value)).collect()
}

/// Any mention outside the TLPs counts, so that no write that we cannot follow is missed.
pub fn variables_with_values(
    program: &Program,
    entry: &Definition,
    parts: &EntryParts,
) -> BTreeSet<VariableId> {
    let mut has_value: BTreeSet<VariableId> = entry.parameters.iter().copied().collect();
    for node in &parts.serial {
        node.for_each_mention(program, &mut |variable| _ = has_value.insert(variable));
        node.walk(&mut |inner| {
            if let Some(StmtKind::Declare(variable, Some(_))) = inner.as_statement() {
                has_value.insert(*variable);
            }
        });
    }
    has_value
}

fn captures_of(memory: Memory, tlp: &Tlp, has_value: &BTreeSet<VariableId>) -> Captures {
    let (program, body) = (memory.program, Node::Stmt(&tlp.body));
    let mut own = BTreeSet::from([tlp.index.variable]);
    body.walk(&mut |node| own.extend(node.declared_variable()));
    let is_writable =
        |id: &VariableId| !own.contains(id) && !program.variables[*id].ty.innermost().qualifiers.constant;
    let writes = memory.accesses(body).into_iter().filter(|access| !access.is_read());
    let written: BTreeSet<VariableId> =
        writes.filter_map(|access| access.variable()).filter(is_writable).collect();
    let mut used = BTreeSet::new();
    body.for_each_mention(program, &mut |variable| {
        used.extend((!own.contains(&variable)).then_some(variable))
    });

    let variable = |object| if let Object::Variable(id) = object { Some(id) } else { None };
    let is_set_before = |id: &VariableId| has_value.contains(id) && !own.contains(id);
    let reached = used.iter().flat_map(|&id| memory.reachable_from(id).filter_map(variable).chain([id]));
    let reached: BTreeSet<VariableId> = reached.filter(is_set_before).collect();
    // Whatever points at something that differs between chunks differs too.
    let mut differing = &written & &reached;
    let targets = |holder: VariableId, differing: &BTreeSet<VariableId>| -> Vec<VariableId> {
        memory.held_by(holder).filter_map(variable).filter(|target| differing.contains(target)).collect()
    };
    while let Some(&holder) =
        reached.iter().find(|&&id| !differing.contains(&id) && !targets(id, &differing).is_empty())
    {
        differing.insert(holder);
    }

    let (mut copied, mut ambiguous) = (BTreeSet::new(), BTreeSet::new());
    for &holder in &differing {
        let targets = targets(holder, &differing);
        copied.extend(targets.iter().flat_map(|&target| [holder, target]));
        ambiguous.extend(
            targets
                .into_iter()
                .filter(|_| memory.held_by(holder).filter(|target| !target.is_shared()).count() > 1),
        );
    }
    for &id in &copied {
        used.insert(id);
        program.variables[id].ty.for_each_mention(program, &mut |length| _ = used.insert(length));
    }
    let capture = |id: VariableId| {
        let variable = &program.variables[id];
        let is_by_value = !variable.ty.is_aggregate() && variable.attributes.alignment.is_none();
        match () {
            _ if copied.contains(&id) => Capture::Copy { targets: targets(id, &differing) },
            _ if !has_value.contains(&id) && !variable.attributes.has_cleanup => Capture::Fresh,
            _ if is_by_value || (is_small_struct(program, &variable.ty) && !written.contains(&id)) => {
                Capture::Value
            }
            _ if written.contains(&id) => Capture::Copy { targets: Vec::new() },
            _ => Capture::Address,
        }
    };
    let mut variables: Vec<(VariableId, Capture)> = used.into_iter().map(|id| (id, capture(id))).collect();
    variables.sort_by_key(|(id, _)| {
        let mut names_length = false;
        program.variables[*id].ty.for_each_mention(program, &mut |_| names_length = true);
        names_length
    });
    Captures { variables, ambiguous }
}

/// One that is cheaper in registers than behind a pointer that stores might alias.
fn is_small_struct(program: &Program, ty: &Type) -> bool {
    ty.record().is_some() && layout::of(program, ty).is_some_and(|layout| layout.size <= 128)
}

/// Every data pointer in an object. None if they are too many, or cannot be listed.
pub fn pointers_in(program: &Program, object: Expr) -> Option<Vec<Expr>> {
    let span = object.span;
    let parts: Vec<Expr> = match &*object.ty.kind {
        TypeKind::Pointer(pointee) => {
            return Some(pointee.signature().is_none().then(|| object.clone()).into_iter().collect());
        }
        TypeKind::Array(element, length) => {
            let at = |index: u64| {
                Expr::new(
                    ExprKind::Index(
                        Box::new(object.clone().decay()),
                        Box::new(program.int(index.into(), span)),
                    ),
                    element.clone(),
                    span,
                )
            };
            if pointers_in(program, at(0))?.is_empty() {
                return Some(Vec::new());
            }
            (0..length.count().filter(|&count| count <= MOST_MOVED_POINTERS as u64)?).map(at).collect()
        }
        TypeKind::Record(id) => {
            let fields = program.records[*id].fields.iter().flatten().enumerate();
            fields
                .map(|(index, field)| {
                    Expr::new(ExprKind::Member(Box::new(object.clone()), index), field.ty.clone(), span)
                })
                .collect()
        }
        _ => Vec::new(),
    };
    parts.into_iter().try_fold(Vec::new(), |mut all, part| {
        all.extend(pointers_in(program, part)?);
        (all.len() <= MOST_MOVED_POINTERS).then_some(all)
    })
}
