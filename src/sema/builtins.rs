//! What looks like a call but is part of the language: `sizeof`, `_Generic`, `offsetof` and the like.

use super::declarators::type_of;
use super::{Lifter, invalid};
use crate::ir::{BinaryOp, Expr, ExprKind, Float, Length, Piece, Type, TypeKind, constant, layout};
use crate::source::Span;
use crate::syntax::ast;

fn text(text: impl AsRef<str>) -> Piece {
    Piece::Text(text.as_ref().into())
}

impl Lifter<'_> {
    pub(super) fn with_types(&mut self, arguments: &[Span], span: Span) -> Expr {
        let keyword = self.source.at(span.start);
        match (keyword, arguments) {
            ("_Generic", [subject, associations @ ..]) => {
                self.generic_selection(*subject, associations, span)
            }
            ("__builtin_offsetof", &[record, member]) => self.offset_of(record, member, span),
            ("__builtin_types_compatible_p", &[a, b]) => {
                let (a, b) = (self.type_name(a), self.type_name(b));
                let value = (!a.is_foreign() && !b.is_foreign())
                    .then(|| a.unqualified().matches(&b.unqualified()).into());
                let pieces =
                    vec![text(format!("{keyword}(")), Piece::Type(a), text(", "), Piece::Type(b), text(")")];
                Expr::new(ExprKind::Query(pieces, value), self.machine().int(), span)
            }
            ("__builtin_va_arg" | "__builtin_convertvector", &[operand, name]) => {
                let (operand, ty) = (self.expression_at(operand), self.type_name(name));
                let pieces = vec![
                    text(format!("{keyword}(")),
                    Piece::Expr(operand),
                    text(", "),
                    Piece::Type(ty.clone()),
                    text(")"),
                ];
                Expr::new(ExprKind::Verbatim(pieces), ty, span)
            }
            (_, &[name]) if !crate::syntax::keywords::takes_types(keyword) => {
                let ty = self.type_name(name);
                self.measure(keyword, ty, span)
            }
            _ => self.type_error(format!("`{keyword}` has the wrong number of arguments"), span),
        }
    }

    /// `sizeof` or `__alignof__` of an expression. Only its type is kept, where that tells all.
    pub(super) fn measure_expression(&mut self, operand: &ast::Expr, span: Span) -> Expr {
        let operand = self.expression(operand);
        let declared_alignment = match &operand.kind {
            ExprKind::Variable(id) => self.program.variables[*id].attributes.alignment,
            ExprKind::Global(id) => self.program.globals[*id].attributes.alignment,
            ExprKind::Member(whole, index) => {
                self.program.field(whole, *index).and_then(|field| field.attributes.alignment)
            }
            _ => None,
        };
        if let Some(alignment) = declared_alignment.filter(|_| self.source.at(span.start) != "sizeof") {
            return Expr::integer(alignment.into(), self.machine().size_t(), span);
        }
        let ty = match operand.ty.length() {
            Some(Length::Missing) => Type::new(TypeKind::Unknown(Some(operand))),
            _ => type_of(operand),
        };
        self.measure(self.source.at(span.start), ty, span)
    }

    fn measure(&mut self, keyword: &str, ty: Type, span: Span) -> Expr {
        let value = match keyword {
            "sizeof" => layout::of(&self.program, &ty).map(|layout| layout.size),
            _ => layout::of(&self.program, if ty.is_variable_length() { ty.innermost() } else { &ty })
                .map(|it| it.alignment),
        };
        let pieces = vec![text(format!("{keyword}(")), Piece::Type(ty), text(")")];
        Expr::new(ExprKind::Query(pieces, value.map(i128::from)), self.machine().size_t(), span)
    }

    fn offset_of(&mut self, record: Span, member: Span, span: Span) -> Expr {
        let ty = self.type_name(record);
        let mut pieces = vec![text("__builtin_offsetof("), Piece::Type(ty.clone()), text(", ")];
        let mut place = Expr { ty, ..invalid(span) };
        // GNU C allows subscripts that are not constant.
        let mut strides = Vec::new();
        for token in self.source.outermost(member) {
            match self.source.at(token) {
                "." => pieces.push(text(".")),
                "[" => {
                    let mut index = self.expression_at(self.source.group(token).inside());
                    let element = place.ty.element().cloned().unwrap_or_else(Type::unknown);
                    if !constant::is_constant(&index) {
                        let count = std::mem::replace(&mut index, self.program.int(0, span));
                        let size = self.measure("sizeof", element.clone(), span);
                        strides.push(count.coerce(&size.ty).binary(BinaryOp::Multiply, size));
                    }
                    pieces.extend([text("["), Piece::Expr(index.clone()), text("]")]);
                    place = Expr::new(ExprKind::Index(Box::new(place), Box::new(index)), element, span);
                }
                name => {
                    pieces.push(text(name));
                    place = self.member(place, token);
                }
            }
        }
        pieces.push(text(")"));
        let fixed = Expr::new(ExprKind::Query(pieces, self.offset(&place)), self.machine().size_t(), span);
        strides.into_iter().fold(fixed, |offset, stride| offset.binary(BinaryOp::Add, stride))
    }

    fn offset(&self, place: &Expr) -> Option<i128> {
        let (whole, own) = match &place.kind {
            ExprKind::Member(whole, index) => (
                whole,
                i128::from(layout::of_record(&self.program, whole.ty.record()?)?.bit_offsets[*index] / 8),
            ),
            ExprKind::Index(whole, index) => (
                whole,
                constant::integer_value(index)?
                    .checked_mul(layout::of(&self.program, &place.ty)?.size.into())?,
            ),
            _ => return (!place.ty.is_foreign()).then_some(0),
        };
        self.offset(whole)?.checked_add(own)
    }

    fn generic_selection(&mut self, subject: Span, associations: &[Span], span: Span) -> Expr {
        let errors_before = self.errors.len();
        let ty = self.expression_at(subject).ty.decayed();
        if matches!(*ty.kind, TypeKind::Unknown(_)) {
            let what = "`_Generic` over an operation on vector or extended types";
            return if self.errors.len() > errors_before {
                invalid(span)
            } else {
                self.unsupported(what, subject)
            };
        }
        let mut chosen = None;
        for &association in associations {
            let colon = self.source.find(association, &[":"]);
            let value = Span::new(colon + 1, association.end);
            if self.source.at(association.start) == "default" {
                chosen.get_or_insert(value);
                continue;
            }
            let candidate = self.type_name(Span::new(association.start, colon));
            if candidate.qualifiers == ty.qualifiers && candidate.matches(&ty) {
                return self.expression_at(value);
            }
        }
        match chosen {
            Some(value) => self.expression_at(value),
            None => {
                self.type_error(format!("this `_Generic` has no case for `{}`", self.describe(&ty)), subject)
            }
        }
    }

    /// The builtins that choose code at compile time.
    pub(super) fn builtin_call(&mut self, name: &str, arguments: &[ast::Expr], span: Span) -> Option<Expr> {
        match (name, arguments) {
            ("__builtin_choose_expr", [condition, first, second]) => {
                let condition = self.value(condition);
                Some(match constant::integer_value(&condition) {
                    Some(value) => self.expression(if value != 0 { first } else { second }),
                    None => self.unsupported("this condition of `__builtin_choose_expr`", condition.span),
                })
            }
            // "Not known to be constant" is always a right answer.
            ("__builtin_constant_p", [operand]) => {
                let is_constant = constant::is_constant(&self.value(operand));
                Some(self.program.int(is_constant.into(), span))
            }
            ("__builtin_tgmath", _) => self.type_generic_maths(arguments, span),
            _ if self.target.has_own_memory() => {
                self.overloaded_maths(name.strip_prefix("__tg_")?, arguments, span)
            }
            _ => None,
        }
    }

    /// clang's <tgmath.h> overloads `__tg_sqrt` and the like, and casts their arguments by `__tg_promote`.
    fn overloaded_maths(&mut self, name: &str, arguments: &[ast::Expr], span: Span) -> Option<Expr> {
        let values: Vec<Expr> = arguments.iter().map(|argument| self.value(argument)).collect();
        let first = values.first()?.clone();
        if name == "promote" {
            return Some(if first.ty.is_integer() {
                first.coerce(&Type::float(Float::Double))
            } else {
                first
            });
        }
        let wanted = match *first.ty.kind {
            TypeKind::Float(Float::Single) => format!("{name}f"),
            TypeKind::Float(Float::Long) => format!("{name}l"),
            _ => name.to_owned(),
        };
        let (_, declared) = self.outline.declarations(&wanted).next()?;
        let symbol = self.file_symbol(self.source.at(declared.name))?;
        let callee = self.symbol_expression(symbol, Span::token(span.start)).decay();
        Some(self.finish_call(callee, values, span))
    }

    /// gcc's <tgmath.h> lists a function's forms, then its arguments.
    fn type_generic_maths(&mut self, arguments: &[ast::Expr], span: Span) -> Option<Expr> {
        let mut forms: Vec<Expr> = arguments.iter().map(|argument| self.value(argument)).collect();
        let values = forms.split_off(forms.iter().take_while(|form| form.as_function().is_some()).count());
        let parameters = |form: &Expr| Some(form.ty.pointee()?.signature()?.parameters.clone());
        let generic: Vec<usize> = (parameters(forms.first()?)?.iter().enumerate())
            .filter_map(|(position, ty)| matches!(*ty.kind, TypeKind::Float(_)).then_some(position))
            .collect();
        let precision = |value: &Expr| match *value.ty.kind {
            TypeKind::Float(float) => Some(float),
            TypeKind::Integer(_) => Some(Float::Double),
            _ => None,
        };
        let precisions = generic.iter().map(|&position| precision(values.get(position)?));
        let wanted = Type::float(precisions.collect::<Option<Vec<_>>>()?.into_iter().max()?);
        let takes_it = |form: &Expr| {
            parameters(form).is_some_and(|list| list.get(generic[0]).is_some_and(|ty| ty.matches(&wanted)))
        };
        let chosen = forms.into_iter().find(takes_it)?;
        Some(self.finish_call(chosen, values, span))
    }
}
