//! The directives outside functions, which put functions and variables on the device.

use rustc_hash::FxHashSet;

use super::Lifter;
use super::scopes::Symbol;
use crate::diagnostics::{Code, Diagnostic};
use crate::ir::ExprKind;
use crate::source::Span;
use crate::syntax::DeclaredKind;
use crate::syntax::directives::{Construct, Dialect, Directive, Mapping, Meaning};

impl<'a> Lifter<'a> {
    /// Comes before anything is lifted, since a symbol gets its marks when it is first used.
    pub(super) fn find_declared_names(&mut self) -> Vec<Directive> {
        let (source, outline) = (self.source, self.outline);
        let (mut found, mut open, mut names) = (Vec::new(), Vec::new(), FxHashSet::<&str>::default());
        for (index, pragma) in source.pragmas.iter().enumerate() {
            let item = outline.item_at(pragma.before);
            let is_inside = item.is_some_and(|item| item.span.start < pragma.before);
            let is_ours = !pragma.words.is_empty() && (pragma.is_openacc() || pragma.is_openmp_offload());
            if !is_ours || (is_inside && source.at(pragma.words.start + 1) != "routine") {
                continue;
            }
            self.visited_pragmas.insert(index);
            let Some(directive) = self.parse_directive(index, Dialect::OpenAcc) else { continue };
            let listed: Vec<&str> = (directive.all(Meaning::Names))
                .flat_map(|clause| clause.span.indices().skip(1).filter(|&token| source.is_identifier(token)))
                .map(|token| source.at(token))
                .collect();
            let misplaced = |problem: &str| {
                Diagnostic::new(Code::MisplacedDirective, format!("`{}` {problem}", directive.name))
                    .at(directive.span)
            };
            match directive.outermost() {
                Construct::Routine if listed.is_empty() => match self.function_after(&directive) {
                    Some(name) => _ = names.insert(name),
                    None if is_inside => {}
                    None => self.errors.push(misplaced("must be followed by a function, or name one")),
                },
                Construct::DeclareTarget if directive.clauses.is_empty() => {
                    open.push((pragma.before, directive.span))
                }
                Construct::EndDeclareTarget => match open.pop() {
                    Some((start, _)) => names.extend(self.names_declared_in(Span::new(start, pragma.before))),
                    None => self.errors.push(misplaced("closes nothing")),
                },
                construct if construct.is_declarative() => {
                    let mapped =
                        directive.clauses.iter().filter(|clause| matches!(clause.meaning, Meaning::Map(_)));
                    names.extend(
                        mapped.flat_map(|clause| &clause.items).map(|item| source.at(item.span.start)),
                    );
                    if let Some(unknown) = listed.iter().find(|name| !outline.declares(name) && !is_inside) {
                        self.errors.push(
                            Diagnostic::new(Code::Undeclared, format!("`{unknown}` is not declared"))
                                .at(directive.span),
                        );
                    }
                    names.extend(listed);
                }
                _ => {
                    self.errors.push(misplaced("must stand inside a function"));
                    continue;
                }
            }
            found.push(directive);
        }
        for (_, span) in open {
            self.errors.push(
                Diagnostic::new(
                    Code::MisplacedDirective,
                    "this `declare target` has no `end declare target`",
                )
                .at(span),
            );
        }
        self.declared_names = names;
        found
    }

    fn function_after(&self, directive: &Directive) -> Option<&'a str> {
        let next = self.source.pragmas[directive.pragma].before;
        let declared = self.outline.item_at(next).filter(|item| item.span.start == next)?.declared.first()?;
        (declared.kind == DeclaredKind::Function).then(|| self.source.at(declared.name))
    }

    fn names_declared_in(&self, span: Span) -> impl Iterator<Item = &'a str> + use<'a> {
        let source = self.source;
        let declared = self.outline.items.iter().filter(move |item| span.contains(item.span.start));
        (declared.flat_map(|item| &item.declared))
            .filter(move |declared| {
                declared.kind != DeclaredKind::Typedef && !source.is_in_system_header(declared.name)
            })
            .map(move |declared| source.at(declared.name))
    }

    pub(super) fn lift_declarations(&mut self, directives: Vec<Directive>) {
        for written in directives {
            if let Some(clause) = written.clause(Meaning::Bind) {
                self.bind(&written, &clause.words.concat(), clause.span);
            }
            let directive = self.directive(written);
            for item in directive.items(Meaning::Map(Mapping::Link)) {
                if let ExprKind::Global(id) = item.base.kind {
                    self.host_code.links.push(id);
                }
            }
            self.host_code.declarations.push(directive);
        }
    }

    fn bind(&mut self, directive: &Directive, substitute: &str, span: Span) {
        let named = directive.clause(Meaning::Names).map(|clause| self.source.at(clause.span.start + 1));
        let declared = self.outline.declarations(substitute).next().map(|(_, it)| self.source.at(it.name));
        let [from, to] =
            [named.or(self.function_after(directive)), declared].map(|name| self.file_symbol(name?));
        match (from, to) {
            (Some(Symbol::Function(from)), Some(Symbol::Function(to)))
                if self.program.functions[from].ty.matches(&self.program.functions[to].ty) =>
            {
                self.program.functions[to].marks.target = true;
                self.host_code.bindings.push((from, to));
            }
            _ => {
                let message = format!(
                    "`bind` needs `{substitute}` to be declared in this file, with the routine's type"
                );
                self.errors.push(Diagnostic::new(Code::MalformedDirective, message).at(span));
            }
        }
    }
}
