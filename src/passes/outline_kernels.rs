//! Makes each TLP's body a function that runs one chunk, which is what makes variables private.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::analysis::Effects;
use crate::analysis::captures::{Capture, Captures, captures, pointers_in};
use crate::ir::{
    BinaryOp, Conversion, Definition, Expr, ExprKind, FunctionId, Intrinsic, Kernel, Length, NodeMut, Piece,
    Program, Qualifiers, Stmt, StmtKind, Tlp, Type, TypeKind, UnaryOp, VariableId, constant, layout,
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
    let plans = captures(effects.memory(program, entry), definition);
    let ambiguous = plans.iter().flat_map(|plan| &plan.ambiguous).copied();
    let padded: BTreeSet<VariableId> = ambiguous.filter(|&id| program.variables[id].ty.is_array()).collect();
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
                // Hints for a loop have none to apply to.
                statement.pragmas.retain(|pragma| Piece::is_openmp(pragma));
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

fn outline(
    program: &mut Program,
    tlp: Tlp,
    captures: &Captures,
    name: &str,
    mut chunk: Definition,
    span: Span,
) -> Kernel {
    let Tlp { index, extent, stride, mut body } = tlp;
    end_chunk_by_returning(NodeMut::Stmt(&mut body), true);
    let mut arguments = Vec::new();
    let mut originals = BTreeMap::new();
    for (id, capture) in &captures.variables {
        let (variable, own_name) = (program.variable(*id, span), program.variables[*id].name.clone());
        let declaration = Stmt::declare(*id, None, program.variables[*id].span);
        let (parameter, argument) = match capture {
            Capture::Fresh => {
                chunk.body.push(declaration);
                continue;
            }
            Capture::Value => (*id, variable),
            Capture::Address => (replace_by_pointer(program, *id, &mut body), address_of(variable)),
            Capture::Copy { .. } => {
                let qualifiers =
                    Qualifiers { constant: false, restrict: false, ..variable.ty.innermost().qualifiers };
                program.variables[*id].ty = variable.ty.unqualified().qualified(qualifiers);
                let original = program.add_variable(
                    &format!("{own_name}_before"),
                    Type::void().constant().pointer_to(),
                    span,
                );
                let operands = vec![
                    untyped_address(variable.clone()),
                    program.variable(original, span),
                    size_of(program, &variable),
                ];
                chunk.body.extend([declaration, intrinsic(Intrinsic::Copy, operands, span)]);
                originals.insert(*id, original);
                (original, address_of(variable))
            }
        };
        arguments.push(argument.coerce(&program.variables[parameter].ty));
        chunk.parameters.push(parameter);
    }
    chunk.body.extend(move_pointers(program, captures, &originals, span));
    chunk.parameters.push(index.variable);
    chunk.body.extend(body.into_statements());
    Kernel { extent, stride, chunk: program.add_function(name, chunk, span), arguments }
}

/// Makes the pointers in the copies lead to the other copies.
fn move_pointers(
    program: &Program,
    captures: &Captures,
    originals: &BTreeMap<VariableId, VariableId>,
    span: Span,
) -> Vec<Stmt> {
    let mut statements = Vec::new();
    for (holder, capture) in &captures.variables {
        let Capture::Copy { targets } = capture else { continue };
        for target in targets {
            let copy = program.variable(*target, span);
            let size = size_of(program, &copy);
            // An address just past the end moves too, unless it may be a neighbour's. Arrays are padded against that.
            let one = Expr::integer(1, size.ty.clone(), span);
            let reach = if copy.ty.is_array() || !captures.ambiguous.contains(target) {
                size.binary(BinaryOp::Add, one)
            } else {
                size
            };
            for pointer in pointers_in(program, program.variable(*holder, span)).unwrap_or_default() {
                let operands = vec![
                    untyped_address(pointer),
                    program.variable(originals[target], span),
                    untyped_address(copy.clone()),
                    reach.clone(),
                ];
                statements.push(intrinsic(Intrinsic::Rebase, operands, span));
            }
        }
    }
    statements
}

fn intrinsic(intrinsic: Intrinsic, operands: Vec<Expr>, span: Span) -> Stmt {
    Stmt::expression(Expr::new(ExprKind::Intrinsic(intrinsic, operands), Type::void(), span))
}

fn untyped_address(object: Expr) -> Expr {
    address_of(object).convert(Conversion::Cast, Type::void().pointer_to())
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
    reach_through_pointer(program, std::slice::from_mut(body), id, pointer);
    pointer
}

/// Puts what a pointer leads to in a variable's place.
pub fn reach_through_pointer(
    program: &Program,
    statements: &mut [Stmt],
    id: VariableId,
    pointer: VariableId,
) {
    let variable = &program.variables[id];
    NodeMut::rewrite_all(statements, &mut |node| {
        let NodeMut::Expr(expression) = node else { return };
        let value = program.variable(pointer, expression.span);
        let is_replaced = |array: &Expr| matches!(&array.kind, ExprKind::Unary(_, cast) if matches!(&cast.kind, ExprKind::Convert(_, inner) if inner.as_variable() == Some(pointer)));
        let is_its_address = matches!(&expression.kind, ExprKind::Unary(UnaryOp::AddressOf, place)
            if matches!(&place.kind, ExprKind::Unary(UnaryOp::Dereference, inner) if inner.as_variable() == Some(pointer)));
        let is_implicit = matches!(expression.kind, ExprKind::Convert(Conversion::Implicit, _))
            || expression.ty.matches(&value.ty);
        if is_its_address || (is_implicit && expression.decayed_operand().is_some_and(is_replaced)) {
            *expression = value;
        } else if expression.as_variable() == Some(id) {
            let whole = if variable.ty.is_array() {
                value.convert(Conversion::Cast, variable.ty.pointer_to())
            } else {
                value
            };
            *expression = whole.dereference();
        }
    });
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
