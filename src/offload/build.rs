//! Shorthands for the code that lowering writes.

use super::Lowering;
use crate::ir::{
    BinaryOp, Conversion, Expr, ExprKind, For, Function, Intrinsic, Linkage, Marks, Node, NodeMut, Piece,
    Program, Qualifiers, Section, Signature, Step, Stmt, StmtKind, Type, TypeKind, VariableId, constant,
    layout,
};
use crate::source::Span;
use crate::syntax::directives::Extent;

impl Lowering<'_> {
    /// A call of a function in `offload.h`.
    pub(super) fn runtime_call(
        &mut self,
        name: &'static str,
        arguments: Vec<Expr>,
        result: Type,
        span: Span,
    ) -> Expr {
        let program = &mut *self.program;
        let id = *self.runtime_functions.entry(name).or_insert_with(|| {
            let signature =
                Signature { result, parameters: Vec::new(), is_variadic: false, is_prototype: false };
            program.functions.alloc(Function {
                name: name.into(),
                ty: Type::new(TypeKind::Function(signature)),
                marks: Marks::default(),
                linkage: Linkage::External,
                span,
                library: None,
                definition: None,
                obstacles: Vec::new(),
            })
        });
        program.call(id, arguments, span)
    }

    pub(super) fn runtime_statement(&mut self, name: &'static str, arguments: Vec<Expr>, span: Span) -> Stmt {
        Stmt::expression(self.runtime_call(name, arguments, Type::void(), span))
    }

    /// Lets the checker's reports call temporary memory by the name of the variable that it stands for.
    pub(super) fn name_temporary(
        &mut self,
        memory: &Expr,
        variable: VariableId,
        is_own_flag: bool,
    ) -> Option<Stmt> {
        let (span, name) =
            (memory.span, crate::source::encoding::quoted(&self.program.variables[variable].name));
        let name = Expr::new(ExprKind::String(name.into()), self.program.machine.char().pointer_to(), span);
        let arguments = vec![memory.clone(), name, self.program.int(is_own_flag.into(), span)];
        (self.is_checked()).then(|| self.runtime_statement("tdp_name_temporary", arguments, span))
    }

    pub(super) fn temporary(&mut self, bytes: Expr, span: Span) -> Expr {
        self.runtime_call("tdp_temporary", vec![bytes], Type::void().pointer_to(), span)
    }
}

/// Declares a variable with a value, and gives its use.
pub fn define(program: &mut Program, statements: &mut Vec<Stmt>, name: &str, ty: Type, value: Expr) -> Expr {
    let span = value.span;
    let variable = program.add_variable(name, ty.clone(), span);
    statements.push(Stmt::declare(variable, Some(value.coerce(&ty)), span));
    program.variable(variable, span)
}

/// A constant, or a new `const long` with this value.
pub fn define_count(program: &mut Program, statements: &mut Vec<Stmt>, name: &str, value: Expr) -> Expr {
    match constant::integer_value(&value) {
        Some(number) => program.number(number, value.span),
        None => define(program, statements, name, program.long_type().constant(), value),
    }
}

pub fn assignment(target: Expr, value: Expr) -> Stmt {
    let value = value.coerce(&target.ty);
    Stmt::expression(target.assign(value))
}

pub fn when(condition: Expr, then: Vec<Stmt>, otherwise: Option<Vec<Stmt>>) -> Stmt {
    let span = condition.span;
    let branch = |statements| Box::new(Stmt::sequence(statements, span));
    match constant::integer_value(&condition) {
        Some(0) => *branch(otherwise.unwrap_or_default()),
        Some(_) => *branch(then),
        None => Stmt::new(StmtKind::If(condition, branch(then), otherwise.map(branch)), span),
    }
}

pub fn block(statements: Vec<Stmt>, span: Span) -> Stmt {
    Stmt::new(StmtKind::Block(statements), span)
}

/// Without braces that are around all of them.
pub fn unwrapped(mut statements: Vec<Stmt>) -> Vec<Stmt> {
    while matches!(&statements[..], [Stmt { kind: StmtKind::Block(_), pragmas, .. }] if pragmas.is_empty()) {
        statements = statements.remove(0).into_statements();
    }
    statements
}

/// `for (counter = first; counter < end; counter += step)`, which declares its counter.
pub fn counting(
    program: &Program,
    counter: VariableId,
    [first, end, step]: [Expr; 3],
    is_descending: bool,
    body: Vec<Stmt>,
) -> Stmt {
    let (span, ty) = (first.span, program.variables[counter].ty.clone());
    let variable = program.variable(counter, span);
    let (comparison, operator) =
        if is_descending { (BinaryOp::Greater, BinaryOp::Subtract) } else { (BinaryOp::Less, BinaryOp::Add) };
    let step = match constant::integer_value(&step) {
        Some(1) => ExprKind::Step(
            Step { is_increment: !is_descending, is_postfix: true },
            Box::new(variable.clone()),
        ),
        _ => ExprKind::Assign(Some(operator), Box::new(variable.clone()), Box::new(step.coerce(&ty))),
    };
    let parts = For {
        start: vec![Stmt::declare(counter, Some(first.coerce(&ty)), span)],
        condition: Some(Expr { ty: program.machine.int(), ..variable.binary(comparison, end.coerce(&ty)) }),
        step: Some(Expr::new(step, ty, span)),
        body: Stmt::sequence(body, span),
        schedule: None,
    };
    Stmt::new(StmtKind::For(Box::new(parts)), span)
}

pub fn size_of(program: &Program, ty: &Type, span: Span) -> Expr {
    let pieces = vec![Piece::Text("sizeof(".into()), Piece::Type(ty.unqualified()), Piece::Text(")".into())];
    Expr::new(
        ExprKind::Query(pieces, layout::of(program, ty).map(|it| it.size.into())),
        program.machine.size_t(),
        span,
    )
}

pub fn copy_bytes(program: &Program, to: Expr, from: Expr) -> Stmt {
    let (size, span) = (size_of(program, &to.ty, to.span), to.span);
    let untyped = |object: Expr| object.start().convert(Conversion::Cast, Type::void().pointer_to());
    Stmt::expression(Expr::new(
        ExprKind::Intrinsic(Intrinsic::Copy, vec![untyped(to), untyped(from), size]),
        Type::void(),
        span,
    ))
}

/// An assignment that takes arrays too.
pub fn copy(program: &Program, to: Expr, from: Expr) -> Stmt {
    if to.ty.is_scalar() { assignment(to, from) } else { copy_bytes(program, to, from) }
}

pub fn writable(ty: &Type) -> Type {
    let qualifiers = Qualifiers { constant: false, ..ty.innermost().qualifiers };
    if ty.innermost().qualifiers.constant { ty.unqualified().qualified(qualifiers) } else { ty.clone() }
}

/// The first element of a section of `array`, and their number.
pub fn section_range(program: &Program, array: &Type, section: &Section, span: Span) -> [Expr; 2] {
    let first = section.first.clone().unwrap_or_else(|| program.int(0, span));
    let one = program.int(1, span);
    let length = match &section.extent {
        Extent::One => one,
        Extent::Length(length) => length.clone(),
        Extent::Last(last) => program.calculate(
            program.calculate(last.clone(), BinaryOp::Subtract, first.clone()),
            BinaryOp::Add,
            one,
        ),
        Extent::ToEnd => {
            program.calculate(element_count(program, array, span), BinaryOp::Subtract, first.clone())
        }
    };
    [first, length]
}

/// In the first dimension.
pub fn element_count(program: &Program, array: &Type, span: Span) -> Expr {
    match array.length() {
        Some(crate::ir::Length::Constant(_, length) | crate::ir::Length::Variable(length)) => {
            (**length).clone()
        }
        _ => program.int(1, span),
    }
}

/// In all dimensions.
pub fn scalar_count(program: &Program, ty: &Type, span: Span) -> Expr {
    match ty.element() {
        Some(element) => program.calculate(
            element_count(program, ty, span),
            BinaryOp::Multiply,
            scalar_count(program, element, span),
        ),
        None => program.int(1, span),
    }
}

/// Puts `new` wherever an lvalue is written as `old` is.
pub fn substitute(statement: &mut Stmt, old: &Expr, new: &Expr) {
    NodeMut::Stmt(statement).rewrite(&mut |node| {
        if let NodeMut::Expr(found) = node
            && !matches!(found.kind, ExprKind::Convert(..) | ExprKind::Named(..))
            && found.is_same_as(old)
        {
            *found = Expr { span: found.span, ..new.clone() };
        }
    });
}

/// A loop's body as statements that others can follow, even if it has a `continue`.
pub fn to_its_end(program: &Program, body: Stmt) -> Stmt {
    let span = body.span;
    if Node::Stmt(&body).jumps_out(false) { crate::passes::once(program, body, span) } else { body }
}
