//! Shows a file's syntax with every grouping explicit, for the grammar tests.

use super::ast::{
    Declaration, Declarator, Derivation, Designator, Expr, ExprKind, Initializer, Stmt, StmtKind,
};
use super::{Item, Outline, Parsed, Parser};
use crate::source::{Source, Span};

/// The syntax of each declaration that is not in a system header, or its errors.
pub fn dump(preprocessed: &str) -> String {
    let source = Source::new(preprocessed);
    let outline = Outline::new(&source);
    let dumper = Dumper { source: &source, outline: &outline, parser: Parser::new(&source) };
    let items = outline.items.iter().filter(|item| !source.is_in_system_header(item.span.start));
    items
        .map(|item| {
            dumper.item(item).unwrap_or_else(|errors| {
                let line = |span: Span| source.file_and_line(span.start).1;
                errors
                    .iter()
                    .map(|error| {
                        format!("error at line {}: {}\n", line(error.labels[0].place), error.message)
                    })
                    .collect()
            })
        })
        .collect()
}

struct Dumper<'a> {
    source: &'a Source<'a>,
    outline: &'a Outline<'a>,
    parser: Parser<'a>,
}

fn list<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(", ")
}

impl Dumper<'_> {
    fn item(&self, item: &Item) -> Parsed<String> {
        let is_typedef = |index: usize| self.outline.is_typedef(self.source.at(index), index);
        let mut declaration = Declaration { specifiers: item.specifiers.clone(), declarators: Vec::new() };
        for declared in &item.declared {
            let initializer =
                declared.initializer.map(|span| self.parser.initializer(span, &is_typedef)).transpose()?;
            declaration
                .declarators
                .push((self.parser.declarator(declared.declarator, &is_typedef)?, initializer));
        }
        let mut text = self.declaration(&declaration) + "\n";
        if let Some(body) = item.body {
            let parameters = match declaration.declarators[0].0.derivations.last() {
                Some(Derivation::Function { parameters, .. }) => parameters.as_slice(),
                _ => &[],
            };
            let names: Vec<&str> =
                parameters.iter().filter_map(|p| Some(self.source.at(p.declarator.name?))).collect();
            let block = self
                .parser
                .block(body, &|index| is_typedef(index) && !names.contains(&self.source.at(index)))?;
            self.statement(&block, 1, &mut text);
        }
        Ok(text)
    }

    fn declaration(&self, declaration: &Declaration) -> String {
        let declarators = list(&declaration.declarators, |(declarator, initializer)| {
            let value = initializer.as_ref().map(|value| format!(" = {}", self.initializer(value)));
            self.declarator(declarator) + &value.unwrap_or_default()
        });
        format!("declare <{}> {declarators}", self.source.spelling(declaration.specifiers.span))
            .trim_end()
            .into()
    }

    fn declarator(&self, declarator: &Declarator) -> String {
        let mut text = declarator.name.map_or("_", |name| self.source.at(name)).to_owned();
        for derivation in declarator.derivations.iter().rev() {
            text += &match derivation {
                Derivation::Pointer(qualifiers) if qualifiers.constant => " const-pointer".into(),
                Derivation::Pointer(qualifiers) if qualifiers.restrict => " restrict-pointer".into(),
                Derivation::Pointer(_) => " pointer".into(),
                Derivation::Array(length, _) => format!(" array[{}]", self.optional(length.as_ref())),
                Derivation::Function { parameters, is_variadic } => {
                    let parameters = list(parameters, |parameter| {
                        format!(
                            "<{}> {}",
                            self.source.spelling(parameter.specifiers.span),
                            self.declarator(&parameter.declarator)
                        )
                    });
                    format!(" function({parameters}{})", if *is_variadic { ", ..." } else { "" })
                }
            };
        }
        text
    }

    fn initializer(&self, initializer: &Initializer) -> String {
        let entries = match initializer {
            Initializer::Expr(value) => return self.expression(value),
            Initializer::List(entries, _) => entries,
        };
        let entries = list(entries, |(designators, value)| {
            let path = designators.iter().map(|designator| match designator {
                Designator::Member(name) => format!(".{} ", self.source.at(*name)),
                Designator::Index(first, None) => format!("[{}] ", self.expression(first)),
                Designator::Index(first, Some(last)) => {
                    format!("[{} to {}] ", self.expression(first), self.expression(last))
                }
            });
            path.collect::<String>() + &self.initializer(value)
        });
        format!("{{{entries}}}")
    }

    fn statement(&self, statement: &Stmt, depth: usize, text: &mut String) {
        let first = self.source.at(statement.span.start);
        let (heading, parts): (String, Vec<&Stmt>) = match &statement.kind {
            StmtKind::Empty => ("empty".into(), vec![]),
            StmtKind::Expr(expression) => (self.expression(expression), vec![]),
            StmtKind::Declaration(declaration) => (self.declaration(declaration), vec![]),
            StmtKind::Block(statements) => ("block".into(), statements.iter().collect()),
            StmtKind::If(condition, then, otherwise) => (
                format!("if {}", self.expression(condition)),
                [Some(&**then), otherwise.as_deref()].into_iter().flatten().collect(),
            ),
            StmtKind::While(value, body) | StmtKind::DoWhile(body, value) | StmtKind::Switch(value, body) => {
                (format!("{first} {}", self.expression(value)), vec![body])
            }
            StmtKind::Loop(parts) => (
                format!(
                    "{first} {}; {}",
                    self.optional(parts.condition.as_ref()),
                    self.optional(parts.step.as_ref())
                ),
                parts.start.iter().chain([&parts.body]).collect(),
            ),
            StmtKind::Case(low, high, body) => {
                (format!("case {} {}", self.expression(low), self.optional(high.as_ref())), vec![body])
            }
            StmtKind::Labelled(body) => (format!("{first}:"), vec![body]),
            StmtKind::Goto(label) => (format!("goto {}", self.source.at(*label)), vec![]),
            StmtKind::ComputedGoto(target) => (format!("goto *{}", self.expression(target)), vec![]),
            StmtKind::Return(value) => (format!("return {}", self.optional(value.as_ref())), vec![]),
            StmtKind::Break | StmtKind::Continue | StmtKind::Unparsed => (first.into(), vec![]),
        };
        *text += &format!("{}{}\n", "  ".repeat(depth), heading.trim_end_matches([' ', ';']));
        parts.into_iter().for_each(|part| self.statement(part, depth + 1, text));
    }

    fn optional(&self, expression: Option<&Expr>) -> String {
        expression.map(|expression| self.expression(expression)).unwrap_or_default()
    }

    fn expression(&self, Expr { kind, span }: &Expr) -> String {
        let source = self.source;
        let show = |expression: &Expr| self.expression(expression);
        match kind {
            ExprKind::Atom | ExprKind::LabelAddress => source.spelling(*span),
            ExprKind::Parenthesized(inner) => show(inner),
            ExprKind::Prefix(operand) => format!("({} {})", source.at(span.start), show(operand)),
            ExprKind::Postfix(operand) => format!("({} {})", show(operand), source.at(span.end - 1)),
            ExprKind::Binary(left, operator, right) => {
                format!("({} {} {})", show(left), source.at(*operator), show(right))
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                format!("({} ? {} : {})", show(condition), self.optional(then.as_deref()), show(otherwise))
            }
            ExprKind::Cast(name, operand) => format!("(cast <{}> {})", source.spelling(*name), show(operand)),
            ExprKind::CompoundLiteral(name, list) => {
                format!("(literal <{}> {})", source.spelling(*name), self.initializer(list))
            }
            ExprKind::Subscript(base, index) => format!("{}[{}]", show(base), show(index)),
            ExprKind::Member(operand) => {
                format!("{}{}{}", show(operand), source.at(span.end - 2), source.at(span.end - 1))
            }
            ExprKind::Call(callee, arguments) => format!("{}({})", show(callee), list(arguments, show)),
            ExprKind::Launch(callee, extent) => {
                format!("(launch {} over {})", show(callee), list(extent, show))
            }
            ExprKind::WithTypes(parts) => {
                format!("{}<{}>", source.at(span.start), list(parts, |part| source.spelling(*part)))
            }
            ExprKind::Statements(block) => {
                let mut text = String::new();
                self.statement(block, 0, &mut text);
                format!("({})", text.lines().map(str::trim).collect::<Vec<_>>().join("; "))
            }
        }
    }
}
