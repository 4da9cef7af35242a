//! Constant expressions.

use super::{BinaryOp, Expr, ExprKind, Float, Node, Piece, TypeKind, UnaryOp};

/// Whether the expression is made of literals alone, even if we cannot work out its value.
pub fn is_constant(expression: &Expr) -> bool {
    !Node::Expr(expression).any(&|node| match node.as_expression() {
        Some(ExprKind::Query(pieces, _)) => {
            pieces.iter().any(|piece| matches!(piece, Piece::Type(ty) if ty.is_variable_length()))
        }
        Some(ExprKind::Unary(operator, _)) => matches!(operator, UnaryOp::Dereference | UnaryOp::AddressOf),
        Some(ExprKind::Integer(..) | ExprKind::Float(..) | ExprKind::Named(..)) => false,
        Some(ExprKind::Binary(..) | ExprKind::Conditional(..) | ExprKind::Convert(..)) => false,
        _ => true,
    })
}

pub fn integer_value(expression: &Expr) -> Option<i128> {
    integer_value_with(expression, &|_| None)
}

/// `known` may give the values of variables.
pub fn integer_value_with(expression: &Expr, known: &dyn Fn(&Expr) -> Option<i128>) -> Option<i128> {
    match evaluate(expression, known)? {
        Value::Integer(value) => Some(value),
        Value::Float(_) => None,
    }
}

#[derive(Clone, Copy)]
enum Value {
    Integer(i128),
    Float(f64),
}

impl Value {
    fn is_true(self) -> bool {
        !matches!(self, Value::Integer(0) | Value::Float(0.0))
    }
}

fn truth(holds: bool) -> Value {
    Value::Integer(holds.into())
}

fn evaluate(expression: &Expr, known: &dyn Fn(&Expr) -> Option<i128>) -> Option<Value> {
    let of = |operand: &Expr| evaluate(operand, known);
    let exact = match &expression.kind {
        ExprKind::Integer(value, _) | ExprKind::Query(_, Some(value)) => Value::Integer(*value),
        ExprKind::Float(value, _) => Value::Float(*value),
        ExprKind::Named(_, operand) | ExprKind::Convert(_, operand) => of(operand)?,
        ExprKind::Variable(_) | ExprKind::Global(_) => Value::Integer(known(expression)?),
        ExprKind::Unary(operator, operand) => match (operator, of(operand)?) {
            (UnaryOp::Plus, value) => value,
            (UnaryOp::Not, value) => truth(!value.is_true()),
            (UnaryOp::Negate, Value::Integer(value)) => Value::Integer(value.wrapping_neg()),
            (UnaryOp::Negate, Value::Float(value)) => Value::Float(-value),
            (UnaryOp::Complement, Value::Integer(value)) => Value::Integer(!value),
            _ => return None,
        },
        ExprKind::Binary(BinaryOp::And, left, right) => truth(of(left)?.is_true() && of(right)?.is_true()),
        ExprKind::Binary(BinaryOp::Or, left, right) => truth(of(left)?.is_true() || of(right)?.is_true()),
        ExprKind::Binary(operator, left, right) => binary(*operator, of(left)?, of(right)?)?,
        ExprKind::Conditional(condition, then, otherwise) => {
            of(if of(condition)?.is_true() { then.as_ref().unwrap_or(condition) } else { otherwise })?
        }
        _ => return None,
    };
    let real = match exact {
        Value::Integer(value) => value as f64,
        Value::Float(value) => value,
    };
    Some(match (&*expression.ty.kind, exact) {
        // `i128` cannot hold all of `unsigned __int128`.
        (TypeKind::Integer(integer), _) if integer.bytes > 8 => return None,
        (TypeKind::Integer(integer), _) if integer.max() == 1 => truth(exact.is_true()),
        (TypeKind::Integer(integer), Value::Integer(value)) => Value::Integer(integer.wrap(value)),
        (TypeKind::Integer(integer), Value::Float(value)) => Value::Integer(integer.wrap(value as i128)),
        (TypeKind::Float(Float::Single), _) => Value::Float(f64::from(real as f32)),
        (TypeKind::Float(Float::Double), _) => Value::Float(real),
        _ => return None,
    })
}

fn binary(operator: BinaryOp, left: Value, right: Value) -> Option<Value> {
    use Value::{Float, Integer};
    let ordering = match (left, right) {
        (Integer(a), Integer(b)) => Some(a.cmp(&b)),
        (Float(a), Float(b)) => a.partial_cmp(&b),
        _ => return None,
    };
    Some(match (operator, left, right) {
        (BinaryOp::Less, ..) => truth(ordering?.is_lt()),
        (BinaryOp::LessOrEqual, ..) => truth(ordering?.is_le()),
        (BinaryOp::Greater, ..) => truth(ordering?.is_gt()),
        (BinaryOp::GreaterOrEqual, ..) => truth(ordering?.is_ge()),
        (BinaryOp::Equal, ..) => truth(ordering?.is_eq()),
        (BinaryOp::NotEqual, ..) => truth(ordering?.is_ne()),
        (BinaryOp::Add, Float(a), Float(b)) => Float(a + b),
        (BinaryOp::Subtract, Float(a), Float(b)) => Float(a - b),
        (BinaryOp::Multiply, Float(a), Float(b)) => Float(a * b),
        (BinaryOp::Divide, Float(a), Float(b)) => Float(a / b),
        (BinaryOp::Add, Integer(a), Integer(b)) => Integer(a.wrapping_add(b)),
        (BinaryOp::Subtract, Integer(a), Integer(b)) => Integer(a.wrapping_sub(b)),
        (BinaryOp::Multiply, Integer(a), Integer(b)) => Integer(a.wrapping_mul(b)),
        (BinaryOp::Divide, Integer(a), Integer(b)) => Integer(a.checked_div(b)?),
        (BinaryOp::Remainder, Integer(a), Integer(b)) => Integer(a.checked_rem(b)?),
        (BinaryOp::ShiftLeft, Integer(a), Integer(b @ 0..64)) => Integer(a << b),
        (BinaryOp::ShiftRight, Integer(a), Integer(b @ 0..64)) => Integer(a >> b),
        (BinaryOp::BitAnd, Integer(a), Integer(b)) => Integer(a & b),
        (BinaryOp::BitXor, Integer(a), Integer(b)) => Integer(a ^ b),
        (BinaryOp::BitOr, Integer(a), Integer(b)) => Integer(a | b),
        _ => return None,
    })
}
