//! C's operators, and the conversions that they make.

use super::Lifter;
use crate::ir::{BinaryOp, Conversion, Expr, ExprKind, Rank, Step, Type, TypeKind, UnaryOp, constant};
use crate::source::Span;
use crate::syntax::{ast, keywords};

impl Lifter<'_> {
    pub(super) fn prefix(&mut self, operand: &ast::Expr, span: Span) -> Expr {
        let word = self.source.at(span.start);
        let operator = match word {
            "++" | "--" => return self.step(operand, span.start, span),
            "__real" => UnaryOp::Real,
            "__imag" => UnaryOp::Imaginary,
            _ if let Some(operator) = UnaryOp::from_spelling(word) => operator,
            _ => return self.measure_expression(operand, span),
        };
        let mut operand =
            if operator == UnaryOp::AddressOf { self.expression(operand) } else { self.value(operand) };
        let ty = match (operator, &*operand.ty.kind) {
            (UnaryOp::AddressOf, _) if operand.is_lvalue() || operand.ty.signature().is_some() => {
                operand.ty.pointer_to()
            }
            (UnaryOp::Not, _) if operand.ty.is_scalar() => self.machine().int(),
            _ if operand.ty.is_foreign() => Type::unknown(),
            (UnaryOp::AddressOf, _) => return self.type_error("this has no address", operand.span),
            (UnaryOp::Dereference, TypeKind::Pointer(pointee)) => pointee.clone(),
            (UnaryOp::Real | UnaryOp::Imaginary, TypeKind::Complex(float)) => Type::float(*float),
            (UnaryOp::Complement, TypeKind::Float(_)) | (UnaryOp::Dereference, _) => {
                return self.bad_operand(word, &operand);
            }
            _ if operand.ty.is_arithmetic() => {
                operand = self.promote(operand);
                operand.ty.unqualified()
            }
            _ => return self.bad_operand(word, &operand),
        };
        Expr { span, ..operand.unary(operator, ty) }
    }

    fn bad_operand(&mut self, operator: &str, operand: &Expr) -> Expr {
        self.type_error(
            format!("`{operator}` does not apply to `{}`", self.describe(&operand.ty)),
            operand.span,
        )
    }

    pub(super) fn step(&mut self, operand: &ast::Expr, operator: usize, span: Span) -> Expr {
        let target = self.assignable(operand);
        if !target.ty.is_scalar() && !target.ty.is_foreign() {
            return self.bad_operand(self.source.at(operator), &target);
        }
        let step =
            Step { is_increment: self.source.at(operator) == "++", is_postfix: operator != span.start };
        let ty = target.ty.unqualified();
        Expr::new(ExprKind::Step(step, Box::new(target)), ty, span)
    }

    pub(super) fn assignable(&mut self, expression: &ast::Expr) -> Expr {
        let target = self.expression(expression);
        match () {
            _ if target.ty.is_foreign() => target,
            _ if !target.is_lvalue() || target.ty.is_array() => {
                self.type_error("this cannot be assigned to", target.span)
            }
            _ if target.ty.qualifiers.constant => {
                self.type_error("this is `const`, and cannot be assigned to", target.span)
            }
            _ => target,
        }
    }

    /// Converts as assignment does, and rejects what no compiler accepts.
    pub(super) fn assigned(&mut self, value: Expr, ty: &Type) -> Expr {
        let value = value.decay();
        let is_floating = |ty: &Type| ty.is_arithmetic() && !ty.is_integer();
        let fits = match (&value.ty, ty) {
            (from, to) if from.is_foreign() || to.is_foreign() => true,
            (from, to) if from.is_pointer() && is_floating(to) || is_floating(from) && to.is_pointer() => {
                false
            }
            (from, to) if from.is_scalar() && to.is_scalar() => true,
            // A transparent union takes any of its members.
            (_, to) if to.record().is_some_and(|id| self.program.records[id].is_union) => true,
            (from, to) => from.matches(to),
        };
        if !fits {
            let message =
                format!("`{}` cannot be converted to `{}`", self.describe(&value.ty), self.describe(ty));
            return self.type_error(message, value.span);
        }
        value.coerce(ty)
    }

    pub(super) fn infix(&mut self, left: &ast::Expr, operator: usize, right: &ast::Expr, span: Span) -> Expr {
        let word = self.source.at(operator);
        if keywords::is_assignment(word) {
            let (target, value) = (self.assignable(left), self.value(right));
            let operator = BinaryOp::from_spelling(&word[..word.len() - 1]);
            let value =
                match operator.map(|operator| self.binary(operator, target.clone(), value.clone(), span)) {
                    None => self.assigned(value, &target.ty),
                    Some(Expr { kind: ExprKind::Binary(_, _, converted), .. }) => *converted,
                    Some(invalid) => invalid,
                };
            let ty = target.ty.unqualified();
            return Expr::new(ExprKind::Assign(operator, Box::new(target), Box::new(value)), ty, span);
        }
        let (left, right) = (self.value(left), self.value(right));
        match BinaryOp::from_spelling(word) {
            Some(operator) => self.binary(operator, left, right, span),
            None => self.type_error(format!("`{word}` is not an operator"), Span::token(operator)),
        }
    }

    fn binary(&mut self, operator: BinaryOp, mut left: Expr, mut right: Expr, span: Span) -> Expr {
        use BinaryOp::{Add, Comma, Divide, Multiply, Subtract};
        let (a, b) = (left.ty.unqualified(), right.ty.unqualified());
        let both = |test: fn(&Type) -> bool| test(&a) && test(&b);
        let takes_reals = operator.is_comparison() || matches!(operator, Add | Subtract | Multiply | Divide);
        let ty = match operator {
            Comma => b,
            _ if a.is_foreign() || b.is_foreign() => Type::unknown(),
            _ if operator.is_logical() && both(Type::is_scalar) => self.machine().int(),
            _ if operator.is_shift() && both(Type::is_integer) => {
                (left, right) = (self.promote(left), self.promote(right));
                left.ty.unqualified()
            }
            _ if both(Type::is_integer) || (takes_reals && both(Type::is_arithmetic)) => {
                (left, right) = self.balance(left, right);
                if operator.is_comparison() { self.machine().int() } else { left.ty.unqualified() }
            }
            Add | Subtract if a.is_pointer() && b.is_integer() => a,
            Add if a.is_integer() && b.is_pointer() => b,
            Subtract if both(Type::is_pointer) => self.machine().ptrdiff_t(),
            _ if operator.is_comparison() && both(|ty| ty.is_pointer() || ty.is_integer()) => {
                let common = pointer_meeting(&left, &right);
                (left, right) = (left.coerce(&common), right.coerce(&common));
                self.machine().int()
            }
            _ => {
                let (operator, a, b) = (operator.spelling(), self.describe(&a), self.describe(&b));
                return self.type_error(format!("`{operator}` does not apply to `{a}` and `{b}`"), span);
            }
        };
        Expr::new(ExprKind::Binary(operator, Box::new(left), Box::new(right)), ty, span)
    }

    pub(super) fn conditional(
        &mut self,
        condition: &ast::Expr,
        then: Option<&ast::Expr>,
        otherwise: &ast::Expr,
        span: Span,
    ) -> Expr {
        let condition = self.condition(condition);
        let first = then.map_or_else(|| condition.clone(), |then| self.value(then));
        let second = self.value(otherwise);
        let (a, b) = (first.ty.unqualified(), second.ty.unqualified());
        let ty = match () {
            _ if a.is_foreign() || b.is_foreign() => Type::unknown(),
            _ if a.is_arithmetic() && b.is_arithmetic() => {
                self.common_type(&self.promoted(&first), &self.promoted(&second))
            }
            _ if a.is_void() || b.is_void() => Type::void(),
            _ if a.is_pointer() || b.is_pointer() => pointer_meeting(&first, &second),
            _ if a.matches(&b) => a,
            _ => {
                let message = format!(
                    "the branches have the types `{}` and `{}`",
                    self.describe(&a),
                    self.describe(&b)
                );
                return self.type_error(message, span);
            }
        };
        let then = then.map(|_| Box::new(first.coerce(&ty)));
        Expr::new(ExprKind::Conditional(Box::new(condition), then, Box::new(second.coerce(&ty))), ty, span)
    }

    /// The integer promotions.
    pub(super) fn promote(&self, value: Expr) -> Expr {
        let ty = self.promoted(&value);
        value.coerce(&ty)
    }

    fn promoted(&self, value: &Expr) -> Type {
        let is_narrow = self.bit_width(value).is_some_and(|width| width < 32)
            || value.ty.integer().is_some_and(|integer| integer.rank < Rank::Int);
        if is_narrow { self.machine().int() } else { value.ty.unqualified() }
    }

    fn bit_width(&self, value: &Expr) -> Option<u64> {
        match &value.kind {
            ExprKind::Member(whole, index) => self.program.field(whole, *index)?.bit_width,
            ExprKind::Assign(_, field, _)
            | ExprKind::Step(_, field)
            | ExprKind::Binary(BinaryOp::Comma, _, field) => self.bit_width(field),
            _ => None,
        }
    }

    /// The usual arithmetic conversions.
    fn balance(&self, left: Expr, right: Expr) -> (Expr, Expr) {
        let common = self.common_type(&self.promoted(&left), &self.promoted(&right));
        let convert = |value: Expr| match self.bit_width(&value) {
            // Without this, a narrow unsigned field would be promoted to `int` again.
            Some(_) => value.convert(Conversion::Implicit, common.clone()),
            None => value.coerce(&common),
        };
        (convert(left), convert(right))
    }

    fn common_type(&self, a: &Type, b: &Type) -> Type {
        let float = |ty: &Type| match *ty.kind {
            TypeKind::Float(float) | TypeKind::Complex(float) => Some(float),
            _ => None,
        };
        let is_complex = [a, b].iter().any(|ty| matches!(*ty.kind, TypeKind::Complex(_)));
        match (a.integer(), b.integer(), float(a).max(float(b))) {
            _ if a.matches(b) => a.clone(),
            (_, _, Some(float)) if is_complex => Type::new(TypeKind::Complex(float)),
            (_, _, Some(float)) => Type::float(float),
            (Some(a), Some(b), None) => {
                let (wide, narrow) = if a.rank >= b.rank { (a, b) } else { (b, a) };
                self.machine()
                    .integer(wide.rank, wide.is_signed && (narrow.is_signed || wide.bytes > narrow.bytes))
            }
            _ => Type::unknown(),
        }
    }
}

/// The type that two operands, one of them a pointer, are brought to.
fn pointer_meeting(first: &Expr, second: &Expr) -> Type {
    match (first.ty.pointee(), second.ty.pointee()) {
        (Some(_), _) if is_null_pointer(second) => first.ty.unqualified(),
        (_, Some(_)) if is_null_pointer(first) => second.ty.unqualified(),
        (Some(a), Some(b)) if a.matches(b) => a.qualified(b.qualifiers).pointer_to(),
        (Some(a), Some(b)) => {
            Type::void().qualified(a.innermost().qualifiers | b.innermost().qualifiers).pointer_to()
        }
        (Some(_), None) => first.ty.unqualified(),
        (None, _) => second.ty.unqualified(),
    }
}

fn is_null_pointer(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Named(_, inner) => is_null_pointer(inner),
        ExprKind::Convert(_, inner) if value.ty.pointee().is_some_and(Type::is_void) => {
            constant::integer_value(inner) == Some(0)
        }
        _ => constant::integer_value(value) == Some(0),
    }
}
