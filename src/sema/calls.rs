//! Calls: of functions, of targetDP's intrinsics, and launches.

use super::scopes::Symbol;
use super::{Lifter, invalid};
use crate::diagnostics::{Code, Diagnostic};
use crate::ir::{Expr, ExprKind, Float, Intrinsic, Linkage, Marks, Rank, Signature, Type, TypeKind, library};
use crate::source::Span;
use crate::syntax::{ast, keywords};

impl Lifter<'_> {
    pub(super) fn call(&mut self, callee: &ast::Expr, arguments: &[ast::Expr], span: Span) -> Expr {
        let name = matches!(callee.kind, ast::ExprKind::Atom).then(|| self.source.at(callee.span.start));
        if let Some(name) = name.filter(|&name| self.local_symbol(name).is_none()) {
            if let Some(intrinsic) = Intrinsic::from_spelling(name).filter(|_| name.starts_with("target")) {
                return self.intrinsic(intrinsic, arguments, span);
            }
            if let Some(result) = self.builtin_call(name, arguments, span) {
                return result;
            }
        }
        let is_undeclared = name.is_some()
            && self.source.is_identifier(callee.span.start)
            && self.symbol(callee.span.start).is_none();
        let callee = if is_undeclared {
            self.implicit_function(callee.span.start).decay()
        } else {
            self.value(callee)
        };
        let values = arguments.iter().map(|argument| self.value(argument)).collect();
        self.finish_call(callee, values, span)
    }

    pub(super) fn finish_call(&mut self, callee: Expr, values: Vec<Expr>, span: Span) -> Expr {
        let Some(signature) = callee.ty.pointee().and_then(Type::signature).cloned() else {
            if !callee.ty.is_foreign() {
                return self
                    .type_error(format!("`{}` cannot be called", self.describe(&callee.ty)), callee.span);
            }
            return Expr::new(ExprKind::Call(Box::new(callee), values), Type::unknown(), span);
        };
        let function = callee.as_function().map(|function| &self.program.functions[function]);
        let is_type_generic =
            function.and_then(|function| function.library).is_some_and(|it| it.is_type_generic());
        // clang's <tgmath.h> overloads functions, so the declaration at hand may be the wrong one.
        if function.is_some_and(|function| function.name.starts_with("__tg_")) {
            return Expr::new(ExprKind::Call(Box::new(callee), values), Type::unknown(), span);
        }
        // A launch has had its arguments counted with the others in the file.
        let is_launch = matches!(callee.kind, ExprKind::Intrinsic(Intrinsic::Launch, _));
        let name = function.map_or("this function".into(), |function| format!("`{}`", function.name));
        let (wanted, given) = (signature.parameters.len(), values.len());
        if signature.is_prototype && (given < wanted || (given > wanted && !signature.is_variadic)) {
            return if is_launch {
                invalid(span)
            } else {
                self.fail(wrong_argument_count(&name, wanted, given, span))
            };
        }
        let mut arguments = Vec::new();
        for (position, value) in values.into_iter().enumerate() {
            arguments.push(match signature.parameters.get(position) {
                Some(parameter) if signature.is_prototype => self.assigned(value, parameter),
                Some(parameter) => value.coerce(parameter),
                None if is_type_generic => value,
                None if matches!(*value.ty.kind, TypeKind::Float(Float::Single)) => {
                    value.coerce(&Type::float(Float::Double))
                }
                None => self.promote(value),
            });
        }
        Expr::new(ExprKind::Call(Box::new(callee), arguments), signature.result, span)
    }

    /// A function that is called with no declaration in sight: a builtin, or as C89 allows.
    pub(super) fn implicit_function(&mut self, token: usize) -> Expr {
        let name = self.source.at(token);
        let symbol = self.file_symbol(name).unwrap_or_else(|| {
            let library = library::find(name);
            let result = if name.starts_with("__") { Type::unknown() } else { self.machine().int() };
            let unprototyped =
                Signature { result, parameters: Vec::new(), is_variadic: false, is_prototype: false };
            let ty = library
                .map_or(Type::new(TypeKind::Function(unprototyped)), |library| library.ty(&self.machine()));
            Symbol::Function(self.add_function(token, ty, Marks::default(), Linkage::External, library))
        });
        self.symbol_expression(symbol, Span::token(token))
    }

    pub(super) fn launch(&mut self, callee: &ast::Expr, extent: &[ast::Expr], span: Span) -> Expr {
        if self.source.at(callee.span.end) == keywords::LAUNCH_ALL {
            let error = Diagnostic::new(Code::Launch, "a launch on all devices cannot stand in target code");
            return self.fail(error.at(span).help("move it to a function that only the host runs"));
        }
        let callee = self.value(callee);
        let [extent] = extent else { return invalid(span) };
        let ty = callee.ty.clone();
        Expr::new(ExprKind::Intrinsic(Intrinsic::Launch, vec![callee, self.value(extent)]), ty, span)
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[ast::Expr], span: Span) -> Expr {
        let values: Vec<Expr> = arguments.iter().map(|argument| self.value(argument)).collect();
        let int = self.machine().int();
        let extents = int.constant().pointer_to();
        let (result, parameters) = match intrinsic {
            Intrinsic::Coords3D => (Type::void(), vec![int.pointer_to(), extents, int]),
            Intrinsic::Index3D => (int.clone(), vec![int.clone(), int.clone(), int, extents]),
            Intrinsic::Lanes => (int, vec![]),
            _ => {
                let Some(ty) = self.atomic_type(intrinsic, values.first(), span) else {
                    return invalid(span);
                };
                (ty.clone(), vec![ty.pointer_to(), ty])
            }
        };
        let name = format!("`{}`", intrinsic.spelling());
        if values.len() != parameters.len() {
            return self.fail(wrong_argument_count(&name, parameters.len(), values.len(), span));
        }
        let mut converted = Vec::new();
        for (value, parameter) in values.into_iter().zip(&parameters) {
            let is_right = |wanted: &Type| {
                value.ty.pointee().is_some_and(|given| given.matches(wanted) || given.is_void())
            };
            if !parameter.pointee().is_none_or(is_right) && !value.ty.is_foreign() {
                let message = format!(
                    "{name} needs `{}` here, not `{}`",
                    self.describe(parameter),
                    self.describe(&value.ty)
                );
                return self.type_error(message, value.span);
            }
            converted.push(self.assigned(value, parameter));
        }
        Expr::new(ExprKind::Intrinsic(intrinsic, converted), result, span)
    }

    fn atomic_type(&mut self, intrinsic: Intrinsic, pointer: Option<&Expr>, span: Span) -> Option<Type> {
        let is_supported = |ty: &&Type| match *ty.kind {
            _ if ty.qualifiers.constant => false,
            TypeKind::Integer(integer) => (Rank::Int..=Rank::LongLong).contains(&integer.rank),
            TypeKind::Float(float) => float != Float::Long,
            _ => false,
        };
        let ty = pointer.and_then(|pointer| pointer.ty.pointee()).filter(is_supported).map(Type::unqualified);
        if ty.is_none() && !pointer.is_some_and(|pointer| pointer.ty.is_foreign()) {
            let message = format!("`{}` takes a pointer to a number, and a value", intrinsic.spelling());
            let help = "the number may be an int, a long or a long long, signed or not, a float or a double";
            self.errors.push(
                Diagnostic::new(Code::Type, message)
                    .at(pointer.map_or(span, |pointer| pointer.span))
                    .help(help),
            );
        }
        ty
    }
}

pub fn wrong_argument_count(name: &str, wanted: usize, given: usize, span: Span) -> Diagnostic<Span> {
    let plural = if wanted == 1 { "" } else { "s" };
    Diagnostic::new(Code::ArgumentCount, format!("{name} takes {wanted} argument{plural}, but gets {given}"))
        .at(span)
}
