//! The clauses of directives, and the directives that stand in device code.

use super::Lifter;
use crate::diagnostics::{Code, Diagnostic};
use crate::ir::{
    Clause, Directive, Expr, ExprKind, Item, Length, Section, Stmt, StmtKind, TypeKind, constant,
};
use crate::source::Span;
use crate::syntax::directives::{self, Dialect, Extent, Mapping, Meaning, Operator};

/// What the runtime's `tdp_item` has room for.
const MOST_DIMENSIONS: usize = 6;

impl Lifter<'_> {
    pub(super) fn parse_directive(
        &mut self,
        pragma: usize,
        preferred: Dialect,
    ) -> Option<directives::Directive> {
        let devices: &[&str] =
            if self.target.has_own_memory() { &["nvidia", "tesla"] } else { &["host", "multicore"] };
        directives::parse(self.source, pragma, preferred, devices)
            .map_err(|error| self.errors.push(*error))
            .ok()
    }

    pub(super) fn directive(&mut self, written: directives::Directive) -> Directive {
        let directives::Directive { dialect, name, constructs, clauses, pragma, span } = written;
        let clauses = clauses.into_iter().map(|clause| self.clause(clause)).collect();
        Directive { dialect, name, constructs, clauses, pragma, span }
    }

    fn clause(&mut self, written: directives::Clause) -> Clause {
        let directives::Clause { meaning, words, values, items, span } = written;
        let is_condition = matches!(meaning, Meaning::If | Meaning::Unless);
        let values: Vec<Expr> =
            values.into_iter().map(|value| self.clause_value(value, is_condition)).collect();
        if meaning == Meaning::Collapse
            && values.first().and_then(constant::integer_value).is_none_or(|it| it < 1)
        {
            self.bad_clause("`collapse` takes a constant from 1 up", span);
        }
        let items = items.into_iter().map(|item| self.item(meaning, item)).collect();
        Clause { meaning, words, values, items, span }
    }

    fn bad_clause(&mut self, message: impl Into<String>, span: Span) {
        self.errors.push(Diagnostic::new(Code::MalformedDirective, message).at(span));
    }

    /// It keeps the whole span, since host code gets it as it was written.
    fn clause_value(&mut self, span: Span, is_condition: bool) -> Expr {
        let value = self.expression_at(span).decay();
        let is_right = if is_condition { value.ty.is_scalar() } else { value.ty.is_arithmetic() };
        if !is_right && !value.ty.is_foreign() {
            self.bad_clause(format!("expected a number here, not `{}`", self.describe(&value.ty)), span);
        }
        Expr { span, ..value }
    }

    fn item(&mut self, meaning: Meaning, written: directives::Item) -> Item {
        let errors_before = self.errors.len();
        let base = Expr { span: written.base, ..self.expression_at(written.base) };
        let mut sections: Vec<Section> = Vec::new();
        for directives::Section { first, extent } in written.sections {
            let first = first.map(|first| self.clause_value(first, false));
            let extent = match extent {
                Extent::One => Extent::One,
                Extent::ToEnd => Extent::ToEnd,
                Extent::Length(length) => Extent::Length(self.clause_value(length, false)),
                Extent::Last(last) => Extent::Last(self.clause_value(last, false)),
            };
            sections.push(Section { first, extent });
        }
        // A parameter that is declared as an array stands for all of it.
        let is_data = !matches!(meaning, Meaning::DevicePointer | Meaning::UseDevice | Meaning::Shared)
            && !matches!(meaning, Meaning::Map(Mapping::Attach | Mapping::Present));
        let declared =
            base.as_variable().and_then(|id| self.host_code.declared_lengths.get(&id)).filter(|_| is_data);
        match (declared.cloned(), sections.first_mut()) {
            (Some(length), None) => sections.push(Section { first: None, extent: Extent::Length(length) }),
            (Some(length), Some(Section { first: None, extent: extent @ Extent::ToEnd })) => {
                *extent = Extent::Length(length)
            }
            _ => {}
        }
        let item = Item { base, sections, span: written.span };
        if self.errors.len() == errors_before
            && let Err(problem) = self.check_item(meaning, &item)
        {
            self.bad_clause(format!("`{}` {problem}", self.source.spelling(item.span)), item.span);
        }
        item
    }

    fn check_item(&self, meaning: Meaning, item: &Item) -> Result<(), &'static str> {
        let require = |holds: bool, problem| if holds { Ok(()) } else { Err(problem) };
        let Item { base, sections, .. } = item;
        require(
            base.is_lvalue() || (base.ty.is_pointer() && !sections.is_empty()),
            "is not a variable, nor a part of one",
        )?;
        require(sections.len() <= MOST_DIMENSIONS, "has more than six dimensions")?;
        let is_bit_field = matches!(&base.kind, ExprKind::Member(whole, index)
            if self.program.field(whole, *index).is_some_and(|field| field.bit_width.is_some()));
        require(!is_bit_field, "is a bit-field, which has no address")?;
        let (mut ty, mut is_contiguous) = (&base.ty, true);
        for (position, section) in sections.iter().enumerate() {
            let has_length = ty.length().is_some_and(|length| !matches!(length, Length::Missing));
            require(
                has_length || !matches!(section.extent, Extent::ToEnd),
                "needs a length: a pointer has none of its own",
            )?;
            is_contiguous &= position == 0 || ty.is_array();
            ty = ty.element().or(ty.pointee()).ok_or("has more subscripts than its type allows")?;
        }
        require(!matches!(ty.length(), Some(Length::Missing)), "has no known length: give it a section")?;
        require(
            ty.record().is_none_or(|id| self.program.records[id].fields.is_some()),
            "has an incomplete type",
        )?;
        let is_variable = matches!(base.kind, ExprKind::Variable(_) | ExprKind::Global(_));
        match meaning {
            Meaning::DevicePointer => {
                require(base.ty.is_pointer() && is_variable, "must be a pointer variable")
            }
            Meaning::Map(Mapping::Attach) => require(ty.is_pointer(), "must be a pointer"),
            Meaning::UseDevice => {
                require(base.ty.is_pointer() || base.ty.is_array(), "must be a pointer or an array")
            }
            Meaning::Private | Meaning::FirstPrivate | Meaning::LastPrivate => {
                require(is_variable, "must be a variable, or a section of one")?;
                require(is_contiguous, "cannot be private: its rows are behind pointers")
            }
            Meaning::Reduction(operator) => {
                require(is_contiguous, "cannot be reduced: its rows are behind pointers")?;
                let is_suitable = match (&*ty.innermost().kind, operator) {
                    (TypeKind::Integer(integer), _) => integer.bytes <= 8,
                    (_, Operator::BitAnd | Operator::BitOr | Operator::BitXor) => false,
                    (TypeKind::Complex(_), Operator::Min | Operator::Max) => false,
                    _ => ty.innermost().is_arithmetic(),
                };
                require(is_suitable, "has a type that this reduction cannot take")?;
                require(!ty.innermost().qualifiers.constant, "is `const`, and cannot be reduced")
            }
            _ => Ok(()),
        }
    }

    /// Whether a pragma in code that is being lifted is a directive of ours.
    pub(super) fn is_directive(&self, pragma: usize) -> bool {
        let pragma = &self.source.pragmas[pragma];
        !pragma.words.is_empty()
            && (!self.context.keeps_openmp || pragma.is_openacc() || pragma.is_openmp_offload())
    }

    /// The directives before a token of device code that take its statement, outermost first.
    pub(super) fn directives_at(&mut self, token: usize) -> Vec<Directive> {
        let mut found = Vec::new();
        for pragma in self.pragmas_at(token).filter(|&pragma| self.is_directive(pragma)).collect::<Vec<_>>() {
            let Some(written) = self.parse_directive(pragma, Dialect::OpenAcc) else { continue };
            if !written.outermost().runs_on_device() {
                let message = format!(
                    "`{}` is for host code, and cannot stand in a compute region or its routines",
                    written.name
                );
                let code =
                    if self.context.is_in_region { Code::MisplacedDirective } else { Code::Unsupported };
                self.errors.push(Diagnostic::new(code, message).at(written.span));
                continue;
            }
            found.push(self.directive(written));
        }
        found
    }

    pub(super) fn pragmas_at(&self, token: usize) -> std::ops::Range<usize> {
        let from = |token| self.source.pragmas.partition_point(|pragma| pragma.before < token);
        from(token).max(self.context.first_pragma)..from(token + 1)
    }

    /// Gives the statements with the directives on them. One that stands alone gets an empty statement.
    pub(super) fn under_directives(
        &mut self,
        directives: Vec<Directive>,
        mut lifted: Vec<Stmt>,
        span: Span,
    ) -> Vec<Stmt> {
        for directive in directives.into_iter().rev() {
            if directive.outermost().stands_alone() {
                lifted.insert(
                    0,
                    Stmt { directive: Some(Box::new(directive)), ..Stmt::new(StmtKind::Empty, span) },
                );
                continue;
            }
            let needed = match &lifted[..] {
                [Stmt { kind: StmtKind::For(_), directive: None, .. }] => None,
                _ if directive.is_loop() => Some("a `for` loop"),
                [] | [Stmt { kind: StmtKind::Declare(..), .. }, ..] => Some("a statement"),
                _ => None,
            };
            if let Some(needed) = needed {
                let message = format!("`{}` must be followed by {needed}", directive.name);
                self.errors.push(Diagnostic::new(Code::MisplacedDirective, message).at(directive.span));
                continue;
            }
            let inner = match lifted.len() == 1 && lifted[0].directive.is_none() {
                true => lifted.remove(0),
                false => Stmt::new(StmtKind::Block(lifted), span),
            };
            lifted = vec![Stmt { directive: Some(Box::new(directive)), ..inner }];
        }
        lifted
    }
}
