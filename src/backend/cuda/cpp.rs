//! Rewrites the C that C++ rejects or reads differently.

use crate::ir::{
    BinaryOp, Conversion, Definition, Expr, ExprKind, FunctionId, Initializer, Intrinsic, Label, Node,
    NodeMut, Piece, Program, Rank, Stmt, StmtKind, Type, TypeKind, layout, library,
};
use crate::source::{encoding, lexer};

/// Everything but jumps past initialisers, which must come after any labels are added.
pub fn adapt(program: &mut Program, definition: &mut Definition, result: &Type) {
    let mut temporaries = Vec::new();
    NodeMut::rewrite_all(&mut definition.body, &mut |node| match node {
        NodeMut::Expr(expression) => {
            if matches!(expression.kind, ExprKind::CompoundLiteral(_)) {
                temporaries.push(name_literal(program, expression));
            }
            adapt_expression(program, expression);
        }
        NodeMut::Stmt(statement) => match &mut statement.kind {
            StmtKind::Declare(variable, Some(initializer)) => {
                adapt_initializer(program, initializer, &program.variables[*variable].ty)
            }
            StmtKind::Switch(value, body) => collapse_ranges(program, value, body),
            StmtKind::Return(Some(value)) if result.is_void() => {
                *value = value.clone().convert(Conversion::Cast, Type::void())
            }
            StmtKind::Return(value @ None) if !result.is_void() => {
                *value = Some(Expr::new(
                    ExprKind::Verbatim(vec![Piece::Text("{}".into())]),
                    result.clone(),
                    statement.span,
                ));
            }
            _ => {}
        },
    });
    // OpenMP and GCC hints mean nothing to nvcc.
    NodeMut::rewrite_all(&mut definition.body, &mut |node| {
        if let NodeMut::Stmt(statement) = node {
            statement.pragmas.retain(
                |pragma| matches!(&pragma[..], [Piece::Text(text), ..] if text.starts_with("unroll")),
            );
        }
    });
    definition.body.splice(0..0, temporaries);
}

/// nvcc takes only the first value of a case range, so the others are turned into that one beforehand.
fn collapse_ranges(program: &mut Program, value: &mut Expr, body: &mut Stmt) {
    let mut ranges = Vec::new();
    NodeMut::Stmt(body).rewrite(&mut |node| {
        if let NodeMut::Stmt(Stmt { kind: StmtKind::Labelled(Label::Case(first, last), _), .. }) = node {
            ranges.extend(last.take().map(|last| (first.clone(), *last)));
        }
    });
    if ranges.is_empty() {
        return;
    }
    let (ty, span) = (value.ty.unqualified(), value.span);
    let chosen = program.add_variable("chosen", ty.clone(), span);
    let current = program.variable(chosen, span);
    let collapsed = ranges.into_iter().fold(current.clone(), |otherwise, (first, last)| {
        let is_above = current.clone().binary(BinaryOp::GreaterOrEqual, first.clone());
        let is_inside = is_above.binary(BinaryOp::And, current.clone().binary(BinaryOp::LessOrEqual, last));
        Expr::new(
            ExprKind::Conditional(Box::new(is_inside), Some(Box::new(first)), Box::new(otherwise)),
            ty.clone(),
            span,
        )
    });
    value.kind = ExprKind::Statements(vec![
        Stmt::declare(chosen, Some(value.clone()), span),
        Stmt::expression(collapsed),
    ]);
}

/// A compound literal lives to the end of its block in C, but only to the end of its statement in C++.
fn name_literal(program: &mut Program, literal: &mut Expr) -> Stmt {
    let (ty, span) = (literal.ty.unqualified(), literal.span);
    let variable = program.add_variable("literal", ty, span);
    let object = program.variable(variable, span);
    if let ExprKind::CompoundLiteral(initializer) = &mut literal.kind {
        adapt_initializer(program, initializer, &object.ty);
        let address = object.clone().address();
        let statements =
            vec![initialise(program, object, (**initializer).clone()), Stmt::expression(address.clone())];
        literal.kind = Expr { kind: ExprKind::Statements(statements), ..address }.dereference().kind;
    }
    Stmt::declare(variable, None, span)
}

/// Gives an object that exists already the value of an initialiser.
pub fn initialise(program: &mut Program, object: Expr, initializer: Initializer) -> Stmt {
    let span = object.span;
    match initializer {
        Initializer::Value(value) if !object.ty.is_array() => Stmt::expression(object.assign(value)),
        list => {
            let initial = program.add_variable("initial", object.ty.unqualified(), span);
            let size = layout::of(program, &object.ty).map_or(0, |layout| layout.size);
            let address =
                |object: Expr| object.address().convert(Conversion::Cast, Type::void().pointer_to());
            let operands = vec![
                address(object),
                address(program.variable(initial, span)),
                program.int(size.into(), span),
            ];
            let copy = Expr::new(ExprKind::Intrinsic(Intrinsic::Copy, operands), Type::void(), span);
            Stmt::new(
                StmtKind::Block(vec![
                    Stmt::new(StmtKind::Declare(initial, Some(list)), span),
                    Stmt::expression(copy),
                ]),
                span,
            )
        }
    }
}

/// C++ wants room for a string's null character, and has other types for wide ones.
pub fn adapt_initializer(program: &Program, initializer: &mut Initializer, ty: &Type) {
    match (initializer, &*ty.kind) {
        (Initializer::List(parts), _) => {
            for (&position, part) in parts {
                let field = ty
                    .record()
                    .and_then(|record| program.records[record].fields.as_ref()?.get(position as usize));
                adapt_initializer(program, part, field.map(|field| &field.ty).or(ty.element()).unwrap_or(ty));
            }
        }
        (whole, TypeKind::Array(element, length)) => {
            let Initializer::Value(Expr { kind: ExprKind::String(spelling), ty: own, span }) = whole else {
                return;
            };
            let Some(integer) = element.integer() else { return };
            if integer.bytes == 1 && own.length().and_then(|own| own.count()) <= length.count() {
                return;
            }
            let units = lexer::tokens(spelling)
                .flat_map(|literal| encoding::literal_units(literal.text, integer.bytes > 1));
            let value = |unit: u32| {
                Initializer::Value(Expr::integer(integer.wrap(unit.into()), element.unqualified(), *span))
            };
            *whole = Initializer::List((0..length.count().unwrap_or(0)).zip(units.map(value)).collect());
        }
        _ => {}
    }
}

pub fn adapt_expression(program: &Program, expression: &mut Expr) {
    let span = expression.span;
    let points_at_void = |value: &Expr| value.ty.pointee().is_some_and(Type::is_void);
    let as_bytes = |pointer: &mut Expr| {
        *pointer = pointer.clone().convert(Conversion::Cast, program.machine.char().pointer_to())
    };
    let helper_call = |name: &str, operand: &Expr| {
        ExprKind::Verbatim(vec![
            Piece::Text(format!("{name}(").into()),
            Piece::Expr(operand.clone()),
            Piece::Text(")".into()),
        ])
    };
    match &mut expression.kind {
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, left, right)
            if points_at_void(left) || points_at_void(right) =>
        {
            [left, right]
                .into_iter()
                .filter(|operand| points_at_void(operand))
                .for_each(|operand| as_bytes(operand));
        }
        ExprKind::Assign(Some(_), target, _) | ExprKind::Step(_, target) if points_at_void(target) => {
            target.kind = helper_call("tdp_as_bytes", target)
        }
        ExprKind::Step(step, target)
            if target.ty.integer().is_some_and(|integer| integer.rank == Rank::Bool) =>
        {
            expression.kind =
                helper_call(&format!("tdp_step_bool<{}, {}>", step.is_increment, step.is_postfix), target);
        }
        ExprKind::Call(callee, arguments)
            if callee.as_function().is_some_and(|id| is_printf(program, id)) =>
        {
            arguments.iter_mut().take(1).for_each(|format| NodeMut::Expr(format).rewrite(&mut adapt_format));
        }
        // A cast to a union sets the member of the operand's type.
        ExprKind::Convert(_, operand)
            if let Some(record) = expression.ty.record()
                && !operand.ty.matches(&expression.ty) =>
        {
            let position = program.records[record]
                .fields
                .iter()
                .flatten()
                .position(|field| field.ty.matches(&operand.ty));
            let list = [(position.unwrap_or(0) as u64, Initializer::Value((**operand).clone()))];
            *expression = Expr::new(
                ExprKind::CompoundLiteral(Box::new(Initializer::List(list.into()))),
                expression.ty.clone(),
                span,
            );
        }
        _ => {}
    }
}

fn is_printf(program: &Program, id: FunctionId) -> bool {
    let function = &program.functions[id];
    function.library.is_some() && library::without_builtin_prefix(&function.name) == "printf"
}

/// The device's `printf` lacks the sizes `z`, `t` and `j`, which are all `l` on a 64-bit machine.
fn adapt_format(node: NodeMut) {
    let NodeMut::Expr(Expr { kind: ExprKind::String(spelling), .. }) = node else { return };
    let mut is_in_conversion = false;
    let adapted = spelling.chars().map(|character| {
        let was_in_conversion = is_in_conversion;
        is_in_conversion =
            if is_in_conversion { "-+ #0123456789.*\"".contains(character) } else { character == '%' };
        if was_in_conversion && matches!(character, 'z' | 't' | 'j') { 'l' } else { character }
    });
    *spelling = adapted.collect::<String>().into();
}

/// C++ forbids a jump past an initialiser, so one that a label follows becomes an assignment.
pub fn split_skipped_initializers(program: &mut Program, body: &mut Vec<Stmt>) {
    NodeMut::rewrite_all(body, &mut |node| match node {
        NodeMut::Stmt(Stmt { kind: StmtKind::Block(statements), .. })
        | NodeMut::Expr(Expr { kind: ExprKind::Statements(statements), .. }) => {
            split_in_block(program, statements);
        }
        NodeMut::Stmt(statement) if matches!(&statement.kind, StmtKind::For(parts) if has_entrance(Node::Stmt(&parts.body))) =>
        {
            let StmtKind::For(parts) = &mut statement.kind else { return };
            let mut statements = std::mem::take(&mut parts.start);
            statements.push(statement.clone());
            split_in_block(program, &mut statements);
            *statement = Stmt::new(StmtKind::Block(statements), statement.span);
        }
        _ => {}
    });
    split_in_block(program, body);
}

/// Whether a jump from outside can land in this code.
fn has_entrance(node: Node) -> bool {
    let is_named_label =
        |node: Node| matches!(node.as_statement(), Some(StmtKind::Labelled(Label::Named(_), _)));
    match node.as_statement() {
        Some(StmtKind::Labelled(..)) => true,
        Some(StmtKind::Switch(..)) => node.any(&is_named_label),
        _ => {
            let mut found = false;
            node.for_each_child(&mut |child| found = found || has_entrance(child));
            found
        }
    }
}

fn split_in_block(program: &mut Program, statements: &mut Vec<Stmt>) {
    let Some(last) = statements.iter().rposition(|statement| has_entrance(Node::Stmt(statement))) else {
        return;
    };
    for position in (0..last).rev() {
        let span = statements[position].span;
        if let StmtKind::Declare(variable, initializer) = &mut statements[position].kind
            && let Some(initializer) = initializer.take()
        {
            let assignment = initialise(program, program.variable(*variable, span), initializer);
            statements.insert(position + 1, assignment);
        }
    }
}
