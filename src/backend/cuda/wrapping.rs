//! `-fwrapv` for device code. nvcc has no such flag, so signed sums and products are done as unsigned.

use crate::ir::{BinaryOp, Conversion, Definition, Expr, ExprKind, NodeMut, Program, Rank, Type, UnaryOp};

pub fn wrap_signed_arithmetic(program: &Program, definition: &mut Definition) {
    NodeMut::rewrite_all(&mut definition.body, &mut |node| {
        if let NodeMut::Expr(expression) = node {
            wrap(program, expression);
        }
    });
}

fn wrap(program: &Program, expression: &mut Expr) {
    use BinaryOp::{Add, Multiply, ShiftLeft, Subtract};
    let unsigned = |ty: &Type| {
        let integer = ty.integer().filter(|integer| integer.is_signed && integer.rank >= Rank::Int)?;
        Some(program.machine.integer(integer.rank, false))
    };
    let cast = |value: &mut Expr, ty: &Type| *value = value.clone().convert(Conversion::Cast, ty.clone());
    let (signed, span) = (expression.ty.clone(), expression.span);
    let Some(ty) = unsigned(&signed) else { return };
    match &mut expression.kind {
        ExprKind::Binary(Add | Subtract | Multiply | ShiftLeft, operand, _)
        | ExprKind::Unary(UnaryOp::Negate, operand)
            if operand.ty.is_integer() =>
        {
            cast(operand, &ty);
            cast(expression, &signed);
        }
        ExprKind::Assign(Some(Add | Subtract | Multiply), _, value) => {
            unsigned(&value.ty).iter().for_each(|ty| cast(value, ty))
        }
        ExprKind::Step(step, target) => {
            let (forward, back) = if step.is_increment { (Add, Subtract) } else { (Subtract, Add) };
            let one = Expr::integer(1, ty, span);
            let moved = Expr::new(
                ExprKind::Assign(Some(forward), target.clone(), Box::new(one.clone())),
                signed.clone(),
                span,
            );
            *expression = if step.is_postfix {
                moved.binary(back, one).convert(Conversion::Cast, signed)
            } else {
                moved
            };
        }
        _ => {}
    }
}
