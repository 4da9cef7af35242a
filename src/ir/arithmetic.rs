//! Builds the arithmetic on `long` that passes need for counts and offsets, with constants folded.

use super::{BinaryOp, Conversion, Expr, ExprKind, Program, Rank, Type, constant};
use crate::source::Span;

impl Program {
    pub fn long_type(&self) -> Type {
        self.machine.integer(Rank::Long, true)
    }

    /// A constant that is `long` once it meets one.
    pub fn number(&self, value: i128, span: Span) -> Expr {
        let ty = if i32::try_from(value).is_ok() { self.machine.int() } else { self.long_type() };
        Expr::integer(value, ty, span)
    }

    pub fn widened(&self, value: Expr) -> Expr {
        let long = self.long_type();
        match value.kind {
            ExprKind::Integer(number, _) if i64::try_from(number).is_ok() => {
                Expr::integer(number, long, value.span)
            }
            ExprKind::Convert(Conversion::Implicit, _) => value.convert(Conversion::Cast, long),
            _ if value.ty.matches(&long) => value,
            _ => value.convert(Conversion::Cast, long),
        }
    }

    /// `left operator right`, done in `long`.
    pub fn calculate(&self, left: Expr, operator: BinaryOp, right: Expr) -> Expr {
        use BinaryOp::{Add, Divide, Multiply, Subtract};
        let (long, span) = (self.long_type(), left.span);
        let is_negative = constant::integer_value(&right).filter(|&it| it < 0 && operator == Add);
        match (constant::integer_value(&left), operator, constant::integer_value(&right)) {
            (_, Add | Subtract, Some(0)) | (_, Multiply | Divide, Some(1)) => return left,
            (Some(0), Add, _) | (Some(1), Multiply, _) => return right,
            (None, ..) if let Some(number) = is_negative => {
                return self.calculate(left, Subtract, self.number(-number, span));
            }
            _ => {}
        }
        let is_long = |value: &Expr| value.without_implicit_conversions().ty.matches(&long);
        let follows = |value: &Expr| {
            let integer = |value: &Expr| value.ty.integer().filter(|it| it.bytes < 8 || it.is_signed);
            integer(value).is_some() && value.without_implicit_conversions().ty.matches(&value.ty)
        };
        let left = if is_long(&right) && follows(&left) { left.coerce(&long) } else { self.widened(left) };
        let right = if follows(&right) { right.coerce(&long) } else { self.widened(right) };
        let ty = if operator.is_comparison() { self.machine.int() } else { long };
        let result = Expr { ty, ..left.binary(operator, right) };
        constant::integer_value(&result).map_or(result, |value| self.number(value, span))
    }

    /// `left && right`, where an absent condition holds.
    pub fn both(&self, left: Option<Expr>, right: Expr) -> Expr {
        left.map_or(right.clone(), |left| Expr {
            ty: self.machine.int(),
            ..left.binary(BinaryOp::And, right)
        })
    }
}

impl Expr {
    /// Both values get the first one's type.
    pub fn choose(self, then: Expr, otherwise: Expr) -> Expr {
        let (ty, span) = (then.ty.unqualified(), self.span);
        let otherwise = Box::new(otherwise.coerce(&ty));
        Expr::new(ExprKind::Conditional(Box::new(self), Some(Box::new(then)), otherwise), ty, span)
    }

    pub fn subscript(self, index: Expr) -> Expr {
        let (pointer, span) = (self.decay(), index.span);
        let ty = pointer.ty.pointee().cloned().unwrap_or_else(Type::unknown);
        Expr::new(ExprKind::Index(Box::new(pointer), Box::new(index)), ty, span)
    }

    /// A pointer, moved by a number of elements.
    pub fn offset(self, count: Expr) -> Expr {
        if constant::integer_value(&count) == Some(0) {
            self.decay()
        } else {
            self.decay().binary(BinaryOp::Add, count)
        }
    }

    /// For an array, the address of its first element.
    pub fn start(self) -> Expr {
        match self.kind {
            _ if self.ty.is_array() => self.decay(),
            ExprKind::Unary(super::UnaryOp::Dereference, pointer) => *pointer,
            _ => self.address(),
        }
    }

    /// Whether the two are written alike, and have no statements or side effects of their own in them.
    pub fn is_same_as(&self, other: &Expr) -> bool {
        use ExprKind::*;
        let all =
            |a: &[Expr], b: &[Expr]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_same_as(b));
        let (this, other) = (self.without_implicit_conversions(), other.without_implicit_conversions());
        match (&this.kind, &other.kind) {
            (Integer(a, _), Integer(b, _)) | (Query(_, Some(a)), Query(_, Some(b))) => a == b,
            (Float(_, a), Float(_, b)) => a == b,
            (Variable(a), Variable(b)) => a == b,
            (Global(a), Global(b)) => a == b,
            (Function(a), Function(b)) => a == b,
            (Named(_, a), _) => a.is_same_as(other),
            (_, Named(_, b)) => this.is_same_as(b),
            (Convert(_, a), Convert(_, b)) => this.ty.matches(&other.ty) && a.is_same_as(b),
            (Unary(f, a), Unary(g, b)) => f == g && a.is_same_as(b),
            (Member(a, m), Member(b, n)) => m == n && a.is_same_as(b),
            (Binary(f, a, x), Binary(g, b, y)) => f == g && a.is_same_as(b) && x.is_same_as(y),
            (Index(a, x), Index(b, y)) => a.is_same_as(b) && x.is_same_as(y),
            (Conditional(a, Some(x), p), Conditional(b, Some(y), q)) => {
                a.is_same_as(b) && x.is_same_as(y) && p.is_same_as(q)
            }
            (Call(f, a), Call(g, b)) => f.is_same_as(g) && all(a, b),
            _ => false,
        }
    }
}
