//! Turns divisions by a launch's extents into multiplications. A GPU has no integer divider.
//!
//! Each divisor becomes a parameter, which the host prepares from its own copies of the constants.
//! The entry starts by checking it, so a stale copy costs time and never changes a result.

use crate::analysis::LaunchValues;
use crate::ir::{
    Attributes, BinaryOp, Conversion, Definition, Expr, ExprKind, Field, Intrinsic, Node, NodeMut, Program,
    Rank, Record, Stmt, StmtKind, Type, TypeKind, VariableId, constant,
};
use crate::source::Span;

/// Gives the value of each new parameter, in terms of the old ones. `key` tells equal values apart from others.
pub fn replace_divisions(
    program: &mut Program,
    entry: &mut Definition,
    values: &LaunchValues,
    key: &dyn Fn(&Program, &Expr) -> String,
) -> Vec<Expr> {
    let mut divisors: Vec<(String, Expr, VariableId)> = Vec::new();
    let mut replace = |program: &mut Program, expression: &mut Expr| {
        let ExprKind::Binary(operator @ (BinaryOp::Divide | BinaryOp::Remainder), dividend, divisor) =
            &expression.kind
        else {
            return;
        };
        let is_word = expression.ty.integer().is_some_and(|integer| integer.bytes <= 8);
        let Some(value) =
            values.of(program, divisor).filter(|value| is_word && !constant::is_constant(value))
        else {
            return;
        };
        let key = key(program, &value);
        let known = divisors.iter().find(|(other, ..)| *other == key).map(|&(.., parameter)| parameter);
        let parameter = known.unwrap_or_else(|| {
            let ty = divisors
                .first()
                .map(|&(.., first)| program.variables[first].ty.clone())
                .unwrap_or_else(|| divisor_type(program));
            divisors.push((key, value, program.add_variable("divisor", ty, expression.span)));
            divisors[divisors.len() - 1].2
        });
        let intrinsic =
            if *operator == BinaryOp::Divide { Intrinsic::Quotient } else { Intrinsic::Remainder };
        let dividend = (**dividend).clone();
        // C++ chooses the form by this operand's type, and has types that C lacks.
        let is_typed = matches!(dividend.kind, ExprKind::Variable(_) | ExprKind::Index(..));
        let dividend =
            if is_typed { dividend } else { dividend.convert(Conversion::Cast, expression.ty.clone()) };
        expression.kind =
            ExprKind::Intrinsic(intrinsic, vec![dividend, program.variable(parameter, expression.span)]);
    };
    NodeMut::rewrite_all(&mut entry.body, &mut |node| {
        if let NodeMut::Stmt(Stmt { kind: StmtKind::Tlp(tlp), .. }) = node {
            NodeMut::Stmt(&mut tlp.body).rewrite(&mut |node| spell_out_coordinates(program, values, node));
            NodeMut::Stmt(&mut tlp.body).rewrite(&mut |node| {
                if let NodeMut::Expr(expression) = node {
                    replace(program, expression);
                }
            });
        }
    });
    let checks = divisors.iter().map(|(_, value, parameter)| {
        let prepared = program.variable(*parameter, value.span);
        let checked = ExprKind::Intrinsic(Intrinsic::Divisor, vec![value.clone(), prepared.clone()]);
        Stmt::expression(prepared.clone().assign(Expr { kind: checked, ..prepared }))
    });
    entry.body.splice(0..0, checks);
    entry.parameters.extend(divisors.iter().map(|&(.., parameter)| parameter));
    divisors.into_iter().map(|(_, value, _)| value).collect()
}

/// `tdp_divisor` of `device.cuh`.
fn divisor_type(program: &mut Program) -> Type {
    let field = |name: &str, ty| Field {
        name: Some(name.into()),
        ty,
        bit_width: None,
        attributes: Attributes::default(),
    };
    let machine = program.machine;
    let fields = vec![
        field("value", machine.integer(Rank::LongLong, true)),
        field("multiplier", machine.int()),
        field("shift", machine.int()),
    ];
    Type::new(TypeKind::Record(program.records.alloc(Record {
        is_union: false,
        name: None,
        spelling: Some("tdp_divisor".into()),
        fields: Some(fields),
        attributes: Attributes::default(),
        most_alignment: None,
        is_local: false,
        span: Span::default(),
    })))
}

/// Makes the divisions of a `targetCoords3D` statement visible, if its extents are known at the launch.
fn spell_out_coordinates(program: &mut Program, values: &LaunchValues, node: NodeMut) {
    let NodeMut::Stmt(statement) = node else { return };
    let StmtKind::Expr(Expr { kind: ExprKind::Intrinsic(Intrinsic::Coords3D, arguments), span, .. }) =
        &statement.kind
    else {
        return;
    };
    let ([coords, extents, index], span, int) = (&arguments[..], *span, program.machine.int()) else {
        return;
    };
    let element = |program: &Program, pointer: &Expr, position| {
        let array = pointer.without_implicit_conversions();
        let pointer = if array.ty.is_array() { array.clone().decay() } else { pointer.clone() };
        Expr::new(
            ExprKind::Index(Box::new(pointer), Box::new(program.int(position, span))),
            int.clone(),
            span,
        )
    };
    let (rows, columns) = (element(program, extents, 1), element(program, extents, 2));
    let is_plain = |node: Node| {
        !matches!(
            node.as_expression(),
            None | Some(
                ExprKind::Assign(..) | ExprKind::Step(..) | ExprKind::Call(..) | ExprKind::Intrinsic(..)
            )
        )
    };
    let is_repeatable =
        !Node::Expr(coords).any(&|node| !is_plain(node)) && coords.decayed_operand().is_some();
    if !is_repeatable || values.of(program, &rows).is_none() || values.of(program, &columns).is_none() {
        return;
    }
    let (site, row) = (
        program.add_variable("site", int.constant(), span),
        program.add_variable("row", int.constant(), span),
    );
    let apply = |variable, operator, divisor: &Expr| {
        program.variable(variable, span).binary(operator, divisor.clone())
    };
    let set = |position, value| Stmt::expression(element(program, coords, position).assign(value));
    statement.kind = StmtKind::Block(vec![
        Stmt::declare(site, Some(index.clone()), span),
        Stmt::declare(row, Some(apply(site, BinaryOp::Divide, &columns)), span),
        set(0, apply(row, BinaryOp::Divide, &rows)),
        set(1, apply(row, BinaryOp::Remainder, &rows)),
        set(2, apply(site, BinaryOp::Remainder, &columns)),
    ]);
}
