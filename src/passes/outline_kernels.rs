//! Makes each TLP's body a function that runs one chunk, which is what makes variables private.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::analysis::{Effects, EntryParts, Memory, Object};
use crate::ir::{
    BinaryOp, Conversion, Definition, Expr, ExprKind, FunctionId, Intrinsic, Kernel, Length, Node, NodeMut,
    Piece, Program, Stmt, StmtKind, Tlp, Type, TypeKind, UnaryOp, VariableId, constant, layout,
};
use crate::source::Span;

pub fn outline_kernels(program: &mut Program, effects: &Effects) {
    for function in super::defined_functions(program) {
        if program.functions[function].marks.entry {
            outline_kernels_of(program, effects, function);
        }
    }
}

pub fn outline_kernels_of(program: &mut Program, effects: &Effects, entry: FunctionId) {
    let Some(definition) = &program.functions[entry].definition else { return };
    let plans = plan(program, effects.memory(program, entry), definition);
    let shared_targets = plans.iter().flatten().flat_map(|(_, capture)| match capture {
        Capture::Rebased { targets, has_one_target: false } => targets.as_slice(),
        _ => &[],
    });
    let padded: BTreeSet<VariableId> =
        shared_targets.copied().filter(|&id| program.variables[id].ty.is_array()).collect();
    let mut plans = plans.into_iter().enumerate();
    let count = plans.len();
    program.edit(entry, |program, definition| {
        let (item, braces) = (definition.item, definition.braces);
        NodeMut::rewrite_all(&mut definition.body, &mut |node| keep_address_type(node, &padded));
        NodeMut::rewrite_all(&mut definition.body, &mut |node| {
            if let NodeMut::Stmt(statement) = node
                && matches!(statement.kind, StmtKind::Tlp(_))
                && let StmtKind::Tlp(tlp) = std::mem::replace(&mut statement.kind, StmtKind::Empty)
                && let Some((number, captures)) = plans.next()
            {
                let suffix = if count > 1 { (number + 1).to_string() } else { String::new() };
                let name = format!("{}_chunk{suffix}", program.functions[entry].name);
                let chunk = Definition { parameters: Vec::new(), body: Vec::new(), item, braces };
                statement.kind = StmtKind::Kernel(Box::new(outline(
                    program,
                    *tlp,
                    &captures,
                    &name,
                    chunk,
                    statement.span,
                )));
            }
        });
    });
    padded.into_iter().for_each(|array| add_element(program, array));
}

/// `&array` must not show the padding.
fn keep_address_type(node: NodeMut, padded: &BTreeSet<VariableId>) {
    if let NodeMut::Expr(address) = node
        && let ExprKind::Unary(UnaryOp::AddressOf, array) = &address.kind
        && array.as_variable().is_some_and(|array| padded.contains(&array))
    {
        *address = address.clone().convert(Conversion::Cast, address.ty.clone());
    }
}

fn add_element(program: &mut Program, array: VariableId) {
    let ty = program.variables[array].ty.clone();
    let one_more = |length: &Expr| Rc::new(length.clone().binary(BinaryOp::Add, program.int(1, length.span)));
    let (element, length) = match &*ty.kind {
        TypeKind::Array(element, Length::Constant(count, length)) => {
            (element, Length::Constant(count.map(|count| count + 1), one_more(length)))
        }
        TypeKind::Array(element, Length::Variable(length)) => (element, Length::Variable(one_more(length))),
        _ => return,
    };
    program.variables[array].ty = Type::new(TypeKind::Array(element.clone(), length));
}

/// How a chunk gets one of the entry's variables.
enum Capture {
    /// It has no value yet, so the chunk declares its own.
    Fresh,
    Value,
    /// The chunk only reads it.
    Address,
    /// The chunk declares its own, and copies the original into it.
    Copy,
    /// A pointer that may point into these copied variables, or just past their ends. Unless it has one
    /// possible target, an end could be mistaken for a neighbour's start, so the arrays get padding.
    Rebased {
        targets: Vec<VariableId>,
        has_one_target: bool,
    },
}

/// The captures of each TLP, in the order of the text.
fn plan(program: &Program, memory: Memory, entry: &Definition) -> Vec<Vec<(VariableId, Capture)>> {
    let parts = EntryParts::of(entry);
    let writes =
        parts.serial.iter().flat_map(|&node| memory.accesses(node)).filter(|access| !access.is_read());
    let has_value =
        writes.filter_map(|write| write.variable()).chain(entry.parameters.iter().copied()).collect();
    parts.tlps.into_iter().map(|tlp| captures(program, memory, tlp, &has_value)).collect()
}

fn captures(
    program: &Program,
    memory: Memory,
    tlp: &Tlp,
    has_value: &BTreeSet<VariableId>,
) -> Vec<(VariableId, Capture)> {
    let body = Node::Stmt(&tlp.body);
    let mut own = BTreeSet::from([tlp.index.variable]);
    body.walk(&mut |node| own.extend(node.declared_variable()));
    let writes = memory.accesses(body).into_iter().filter(|access| !access.is_read());
    let is_writable = |variable: &VariableId| {
        !own.contains(variable) && !program.variables[*variable].ty.innermost().qualifiers.constant
    };
    let written: BTreeSet<VariableId> =
        writes.filter_map(|access| access.variable()).filter(is_writable).collect();
    let mut used = BTreeSet::new();
    body.for_each_mention(program, &mut |variable| {
        used.extend((!own.contains(&variable)).then_some(variable))
    });

    let written_targets = |pointer: VariableId| -> Vec<VariableId> {
        let is_movable = has_value.contains(&pointer) && program.variables[pointer].ty.is_pointer();
        let targets = memory
            .held_by(pointer)
            .filter_map(|object| if let Object::Variable(target) = object { Some(target) } else { None });
        targets.filter(|target| is_movable && written.contains(target)).collect()
    };
    let pointed_at: BTreeSet<VariableId> =
        used.iter().flat_map(|&pointer| written_targets(pointer)).collect();
    for &variable in &pointed_at {
        used.insert(variable);
        program.variables[variable].ty.for_each_mention(program, &mut |length| _ = used.insert(length));
    }
    let mut captures: Vec<(VariableId, Capture)> = (used.into_iter())
        .map(|id| {
            let variable = &program.variables[id];
            let is_by_value = !variable.ty.is_aggregate() && variable.attributes.alignment.is_none();
            let capture = match written_targets(id) {
                _ if pointed_at.contains(&id) => Capture::Copy,
                targets if !targets.is_empty() => {
                    let has_one_target = memory.held_by(id).filter(|target| !target.is_shared()).count() == 1;
                    Capture::Rebased { targets, has_one_target }
                }
                _ if !has_value.contains(&id) && !variable.attributes.has_cleanup => Capture::Fresh,
                _ if is_by_value || (is_small_struct(program, &variable.ty) && !written.contains(&id)) => {
                    Capture::Value
                }
                _ if written.contains(&id) => Capture::Copy,
                _ => Capture::Address,
            };
            (id, capture)
        })
        .collect();
    // A length comes before the types that name it, and a copy before the pointers into it.
    captures.sort_by_key(|(id, capture)| {
        let mut names_length = false;
        program.variables[*id].ty.for_each_mention(program, &mut |_| names_length = true);
        (matches!(capture, Capture::Rebased { .. }), names_length)
    });
    captures
}

/// One that is cheaper in registers than behind a pointer that stores might alias.
fn is_small_struct(program: &Program, ty: &Type) -> bool {
    ty.record().is_some() && layout::of(program, ty).is_some_and(|layout| layout.size <= 128)
}

fn outline(
    program: &mut Program,
    tlp: Tlp,
    captures: &[(VariableId, Capture)],
    name: &str,
    mut chunk: Definition,
    span: Span,
) -> Kernel {
    let Tlp { index, extent, stride, mut body } = tlp;
    end_chunk_by_returning(NodeMut::Stmt(&mut body), true);
    let mut arguments = Vec::new();
    let mut originals = Vec::new();
    for (id, capture) in captures {
        let (variable, own_name) = (program.variable(*id, span), program.variables[*id].name.clone());
        let declare = |value| Stmt::declare(*id, value, program.variables[*id].span);
        let (parameter, argument) = match capture {
            Capture::Fresh => {
                chunk.body.push(declare(None));
                continue;
            }
            Capture::Value => (*id, variable),
            Capture::Address => (replace_by_pointer(program, *id, &mut body), address_of(variable)),
            Capture::Copy => {
                chunk.body.push(declare(None));
                let original = program.add_variable(
                    &format!("{own_name}_before"),
                    Type::void().constant().pointer_to(),
                    span,
                );
                let operands = vec![
                    address_of(variable.clone()),
                    program.variable(original, span),
                    size_of(program, &variable),
                ];
                chunk.body.push(Stmt::expression(Expr::new(
                    ExprKind::Intrinsic(Intrinsic::Copy, operands),
                    Type::void(),
                    span,
                )));
                originals.push((*id, original));
                (original, address_of(variable))
            }
            Capture::Rebased { targets, has_one_target } => {
                let before =
                    program.add_variable(&format!("{own_name}_before"), variable.ty.unqualified(), span);
                let into = originals.iter().filter(|(copy, _)| targets.contains(copy));
                let moved = into.fold(program.variable(before, span), |pointer, &(copy, original)| {
                    let copy = program.variable(copy, span);
                    let size = size_of(program, &copy);
                    let one = Expr::integer(1, size.ty.clone(), span);
                    let reach = if *has_one_target || copy.ty.is_array() {
                        size.binary(BinaryOp::Add, one)
                    } else {
                        size
                    };
                    let operands = vec![pointer, program.variable(original, span), address_of(copy), reach];
                    Expr::new(
                        ExprKind::Intrinsic(Intrinsic::Rebase, operands),
                        Type::void().pointer_to(),
                        span,
                    )
                });
                chunk.body.push(Stmt::declare(*id, Some(moved.coerce(&variable.ty)), span));
                (before, variable)
            }
        };
        arguments.push(argument.coerce(&program.variables[parameter].ty));
        chunk.parameters.push(parameter);
    }
    chunk.parameters.push(index.variable);
    chunk.body.extend(body.into_statements());
    Kernel { extent, stride, chunk: program.add_function(name, chunk, span), arguments }
}

fn address_of(variable: Expr) -> Expr {
    if variable.ty.is_array() { variable.decay() } else { variable.address() }
}

fn size_of(program: &Program, variable: &Expr) -> Expr {
    let pieces =
        vec![Piece::Text("sizeof(".into()), Piece::Type(variable.ty.clone()), Piece::Text(")".into())];
    let size = layout::of(program, &variable.ty).map(|layout| layout.size.into());
    Expr::new(ExprKind::Query(pieces, size), program.machine.size_t(), variable.span)
}

/// Gives the new pointer, which has the variable's name. For an array it points at the first element.
fn replace_by_pointer(program: &mut Program, id: VariableId, body: &mut Stmt) -> VariableId {
    let variable = program.variables[id].clone();
    let pointer = program.add_variable(
        &variable.name,
        address_of(program.variable(id, variable.span)).ty,
        variable.span,
    );
    NodeMut::Stmt(body).rewrite(&mut |node| {
        let NodeMut::Expr(expression) = node else { return };
        let value = program.variable(pointer, expression.span);
        let is_replaced = |array: &Expr| {
            matches!(&array.kind, ExprKind::Unary(_, cast) if matches!(&cast.kind, ExprKind::Convert(_, inner) if inner.as_variable() == Some(pointer)))
        };
        if expression.decayed_operand().is_some_and(is_replaced) {
            *expression = value;
        } else if expression.as_variable() == Some(id) {
            let whole = if variable.ty.is_array() { value.convert(Conversion::Cast, variable.ty.pointer_to()) } else { value };
            *expression = whole.dereference();
        }
    });
    pointer
}

/// `return`, and a `continue` that binds to the TLP, end the chunk. A returned value goes nowhere.
fn end_chunk_by_returning(mut node: NodeMut, continues_tlp: bool) {
    let is_loop = matches!(&node, NodeMut::Stmt(statement) if statement.is_loop());
    node.reborrow().for_each_child(&mut |child| end_chunk_by_returning(child, continues_tlp && !is_loop));
    let NodeMut::Stmt(statement) = node else { return };
    let bare_return = StmtKind::Return(None);
    statement.kind = match std::mem::replace(&mut statement.kind, StmtKind::Empty) {
        StmtKind::Continue if continues_tlp => bare_return,
        StmtKind::Return(Some(value)) if constant::is_constant(&value) => bare_return,
        StmtKind::Return(Some(value)) => {
            StmtKind::Block(vec![Stmt::expression(value), Stmt::new(bare_return, statement.span)])
        }
        other => other,
    };
}
