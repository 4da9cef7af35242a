//! Shorthands for making and taking apart trees.

use super::{
    BinaryOp, Conversion, Expr, ExprKind, FunctionId, Initializer, Name, Stmt, StmtKind, Type, TypeKind,
    UnaryOp, VariableId,
};
use crate::source::Span;

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        Self { kind, ty, span }
    }

    pub fn integer(value: i128, ty: Type, span: Span) -> Self {
        let suffix = match ty.integer().map(|integer| (integer.bytes, integer.is_signed)) {
            Some((4, false)) => "u",
            Some((8, true)) => "l",
            Some((8, false)) => "ul",
            _ => "",
        };
        if value < 0 {
            // The least value of a type has no positive counterpart.
            let above = Self::integer(-(value + 1), ty.clone(), span);
            return match ty.integer().is_some_and(|integer| -value > integer.max()) {
                true => above.unary(UnaryOp::Complement, ty),
                false => Self::integer(-value, ty.clone(), span).unary(UnaryOp::Negate, ty),
            };
        }
        Self::new(ExprKind::Integer(value, format!("{value}{suffix}").into()), ty, span)
    }

    pub fn named(self, name: Name) -> Self {
        let (ty, span) = (self.ty.clone(), self.span);
        Self::new(ExprKind::Named(name, Box::new(self)), ty, span)
    }

    pub fn unary(self, operator: UnaryOp, ty: Type) -> Self {
        let span = self.span;
        Self::new(ExprKind::Unary(operator, Box::new(self)), ty, span)
    }

    /// The result has the left operand's type.
    pub fn binary(self, operator: BinaryOp, right: Expr) -> Self {
        let (ty, span) = (self.ty.unqualified(), self.span);
        Self::new(ExprKind::Binary(operator, Box::new(self), Box::new(right)), ty, span)
    }

    /// This for its effect, and then the value of `next`.
    pub fn then(self, next: Expr) -> Self {
        Self { ty: next.ty.clone(), ..self.binary(BinaryOp::Comma, next) }
    }

    pub fn assign(self, value: Expr) -> Self {
        let (ty, span) = (self.ty.unqualified(), self.span);
        Self::new(ExprKind::Assign(None, Box::new(self), Box::new(value)), ty, span)
    }

    pub fn address(self) -> Self {
        let ty = self.ty.pointer_to();
        self.unary(UnaryOp::AddressOf, ty)
    }

    pub fn dereference(self) -> Self {
        let ty = self.ty.pointee().cloned().unwrap_or_else(Type::unknown);
        self.unary(UnaryOp::Dereference, ty)
    }

    pub fn convert(self, conversion: Conversion, ty: Type) -> Self {
        let span = self.span;
        Self::new(ExprKind::Convert(conversion, Box::new(self)), ty, span)
    }

    /// An array or a function becomes a pointer.
    pub fn decay(self) -> Self {
        match *self.ty.kind {
            TypeKind::Array(..) | TypeKind::Function(_) => {
                let ty = self.ty.decayed();
                self.convert(Conversion::Implicit, ty)
            }
            _ => self,
        }
    }

    /// Converts as assignment does.
    pub fn coerce(self, ty: &Type) -> Self {
        let value = self.decay();
        let is_same = value.ty.matches(ty) && !value.ty.is_loose() && !ty.is_loose();
        if is_same || value.ty.is_foreign() || ty.is_foreign() {
            return value;
        }
        value.convert(Conversion::Implicit, ty.unqualified())
    }

    /// The array or function, if this is its decay.
    pub fn decayed_operand(&self) -> Option<&Expr> {
        match &self.kind {
            ExprKind::Convert(_, operand) if operand.ty.is_array() || operand.ty.signature().is_some() => {
                Some(operand)
            }
            _ => None,
        }
    }

    pub fn without_implicit_conversions(&self) -> &Expr {
        match &self.kind {
            ExprKind::Convert(Conversion::Implicit, operand) => operand.without_implicit_conversions(),
            _ => self,
        }
    }

    pub fn as_variable(&self) -> Option<VariableId> {
        if let ExprKind::Variable(variable) = self.kind { Some(variable) } else { None }
    }

    /// The function that a callee names, if it is no pointer variable.
    pub fn as_function(&self) -> Option<FunctionId> {
        match &self.kind {
            ExprKind::Function(function) => Some(*function),
            ExprKind::Convert(Conversion::Implicit, inner)
            | ExprKind::Unary(UnaryOp::Dereference | UnaryOp::AddressOf, inner) => inner.as_function(),
            _ => None,
        }
    }

    pub fn is_lvalue(&self) -> bool {
        match &self.kind {
            ExprKind::Variable(_) | ExprKind::Global(_) | ExprKind::Index(..) => true,
            ExprKind::CompoundLiteral(_) | ExprKind::String(_) | ExprKind::Unary(UnaryOp::Dereference, _) => {
                true
            }
            ExprKind::Member(whole, _) | ExprKind::Unary(UnaryOp::Real | UnaryOp::Imaginary, whole) => {
                whole.is_lvalue()
            }
            _ => false,
        }
    }

    pub fn is_bit_field(&self, program: &super::Program) -> bool {
        let ExprKind::Member(whole, index) = &self.kind else { return false };
        program.field(whole, *index).is_some_and(|it| it.bit_width.is_some())
    }

    /// The lvalue that this one is a part of, if no pointer lies between them.
    pub fn enclosing_object(&self) -> Option<&Expr> {
        match &self.kind {
            ExprKind::Member(whole, _) | ExprKind::Unary(UnaryOp::Real | UnaryOp::Imaginary, whole) => {
                Some(whole)
            }
            ExprKind::Index(vector, _) if vector.ty.is_foreign() => Some(vector),
            ExprKind::Index(pointer, _) | ExprKind::Unary(UnaryOp::Dereference, pointer) => {
                pointer.decayed_operand()
            }
            _ => None,
        }
    }

    /// The variable, or the access through a pointer, that this lvalue lies in.
    pub fn outermost_object(&self) -> &Expr {
        self.enclosing_object().map_or(self, Expr::outermost_object)
    }
}

impl Stmt {
    pub fn new(kind: StmtKind, span: Span) -> Self {
        Self { kind, span, pragmas: Vec::new(), directive: None, comments: None }
    }

    pub fn expression(expression: Expr) -> Self {
        let span = expression.span;
        Self::new(StmtKind::Expr(expression), span)
    }

    pub fn declare(variable: VariableId, value: Option<Expr>, span: Span) -> Self {
        Self::new(StmtKind::Declare(variable, value.map(Initializer::Value)), span)
    }

    /// One statement stays itself, unless it is a declaration.
    pub fn sequence(mut statements: Vec<Stmt>, span: Span) -> Self {
        match statements.as_slice() {
            [only] if !matches!(only.kind, StmtKind::Declare(..)) => statements.remove(0),
            _ => Self::new(StmtKind::Block(statements), span),
        }
    }

    /// What stands in its braces, or itself if it has none.
    pub fn into_statements(self) -> Vec<Stmt> {
        match self.kind {
            StmtKind::Block(statements) if self.pragmas.is_empty() && self.directive.is_none() => statements,
            _ => vec![self],
        }
    }

    pub fn is_loop(&self) -> bool {
        matches!(self.kind, StmtKind::While(..) | StmtKind::DoWhile(..) | StmtKind::For(_) | StmtKind::Ilp(_))
    }
}
