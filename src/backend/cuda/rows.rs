//! Pointers to variable-length arrays, which C++ lacks. Each becomes a pointer to the first
//! element of fixed size, and arithmetic on it is scaled by the row's length.

use crate::ir::{
    BinaryOp, Conversion, Definition, Expr, ExprKind, Length, Node, NodeMut, Piece, Program, Signature, Type,
    TypeKind, UnaryOp, layout,
};

pub fn flatten(program: &mut Program, definition: &mut Definition) {
    NodeMut::rewrite_all(&mut definition.body, &mut |node| {
        if let NodeMut::Expr(expression) = node {
            scale(program, expression);
        }
    });
    // Types change last, since scaling reads the lengths in them.
    NodeMut::rewrite_all(&mut definition.body, &mut |node| {
        if let NodeMut::Expr(expression) = node {
            expression.ty = flat(&expression.ty);
        }
    });
}

/// Once every function has been flattened.
pub fn flatten_declarations(program: &mut Program) {
    program.variables.iter_mut().for_each(|(_, variable)| variable.ty = flat(&variable.ty));
    program.functions.iter_mut().for_each(|(_, function)| function.ty = flat(&function.ty));
    program.globals.iter_mut().for_each(|(_, global)| global.ty = flat(&global.ty));
    let fields = program.records.iter_mut().flat_map(|(_, record)| record.fields.iter_mut().flatten());
    fields.for_each(|field| field.ty = flat(&field.ty));
}

pub fn flat(ty: &Type) -> Type {
    let mut is_variable = false;
    ty.for_each_part(&mut |part| is_variable |= part.is_variable_length());
    let kind = match &*ty.kind {
        _ if !is_variable => return ty.clone(),
        TypeKind::Array(element, _) if ty.is_variable_length() => return flat(element),
        TypeKind::Array(element, length) => TypeKind::Array(flat(element), length.clone()),
        TypeKind::Pointer(pointee) => TypeKind::Pointer(flat(pointee)),
        TypeKind::Function(signature) => TypeKind::Function(Signature {
            result: flat(&signature.result),
            parameters: signature.parameters.iter().map(flat).collect(),
            ..signature.clone()
        }),
        _ => return ty.clone(),
    };
    Type::new(kind).qualified(ty.qualifiers)
}

/// The number of fixed-size elements in a variable-length array.
fn element_count(program: &Program, array: &Type) -> Option<Expr> {
    let (Length::Constant(_, length) | Length::Variable(length)) =
        array.length().filter(|_| array.is_variable_length())?
    else {
        return None;
    };
    let mut own = (**length).clone().convert(Conversion::Cast, program.machine.ptrdiff_t());
    NodeMut::Expr(&mut own).rewrite(&mut |node| {
        if let NodeMut::Expr(expression) = node {
            scale(program, expression);
        }
    });
    Some(match element_count(program, array.element()?) {
        Some(inner) => own.binary(BinaryOp::Multiply, inner),
        None => own,
    })
}

/// An lvalue of variable length becomes the first element of it, and its decay that element's address.
fn scale(program: &Program, expression: &mut Expr) {
    let row = |pointer: &Expr| element_count(program, pointer.ty.pointee()?);
    let times = |offset: &mut Expr, count: Expr| {
        *offset = offset.clone().coerce(&count.ty).binary(BinaryOp::Multiply, count)
    };
    let whole = Expr::new(ExprKind::Statements(Vec::new()), expression.ty.clone(), expression.span);
    match &mut expression.kind {
        ExprKind::Convert(conversion, array) if array.ty.is_variable_length() => {
            let first = (**array).clone().unary(UnaryOp::AddressOf, flat(&array.ty).pointer_to());
            expression.kind = ExprKind::Convert(*conversion, Box::new(first));
        }
        ExprKind::Binary(BinaryOp::Subtract, left, right) if right.ty.is_pointer() => {
            if let Some(count) = row(left) {
                *expression = std::mem::replace(expression, whole).binary(BinaryOp::Divide, count);
            }
        }
        ExprKind::Binary(BinaryOp::Add, offset, pointer) if let Some(count) = row(pointer) => {
            times(offset, count)
        }
        ExprKind::Index(pointer, offset)
        | ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, pointer, offset)
        | ExprKind::Assign(Some(_), pointer, offset) => {
            row(pointer).into_iter().for_each(|count| times(offset, count))
        }
        ExprKind::Step(step, pointer) if let Some(count) = row(pointer) => {
            let (forward, back) = if step.is_increment {
                (BinaryOp::Add, BinaryOp::Subtract)
            } else {
                (BinaryOp::Subtract, BinaryOp::Add)
            };
            let moved = Expr {
                kind: ExprKind::Assign(Some(forward), pointer.clone(), Box::new(count.clone())),
                ..whole
            };
            *expression = if step.is_postfix { moved.binary(back, count) } else { moved };
        }
        ExprKind::Query(pieces, None) => {
            let [_, Piece::Type(array), _] = &pieces[..] else { return };
            let Some((count, element)) = element_count(program, array).zip(layout::of(program, &flat(array)))
            else {
                return;
            };
            *expression = count
                .coerce(&whole.ty)
                .binary(BinaryOp::Multiply, Expr::integer(element.size.into(), whole.ty, whole.span));
        }
        _ => {}
    }
}

/// Whether there is anything to flatten.
pub fn has_rows(definition: &Definition) -> bool {
    Node::any_in(&definition.body, &|node| {
        let Node::Expr(expression) = node else { return false };
        let mut found = matches!(expression.kind, ExprKind::Query(_, None));
        expression.ty.for_each_part(&mut |part| found |= part.is_variable_length());
        found
    })
}
