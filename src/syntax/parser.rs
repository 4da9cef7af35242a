//! Parses one piece of the file at a time: respell it, run tree-sitter, and read the tree back.

use std::cell::RefCell;

use super::ast::{Declaration, Declarator, Expr, Initializer, Parameter, Stmt, StmtKind};
use super::convert::Converter;
use super::respell::Respeller;
use super::shapes::{Node, Shapes};
use super::specifiers::IsTypeName;
use crate::diagnostics::{Code, Diagnostic};
use crate::source::{Source, Span};

pub type Parsed<T> = Result<T, Vec<Diagnostic<Span>>>;

pub struct Parser<'a> {
    source: &'a Source<'a>,
    shapes: RefCell<Shapes>,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Source<'a>) -> Self {
        Self { source, shapes: RefCell::new(Shapes::new()) }
    }

    /// The block whose braces these are.
    pub fn block(&self, span: Span, is_type_name: IsTypeName) -> Parsed<Stmt> {
        let mut statements =
            self.statements(span, is_type_name, |respeller| _ = respeller.block(span.start))?;
        statements.pop().ok_or_else(|| malformed("block", span))
    }

    pub fn statement(&self, span: Span, is_type_name: IsTypeName) -> Parsed<Stmt> {
        let mut statements =
            self.statements(span, is_type_name, |respeller| _ = respeller.statement(span.start, span.end))?;
        statements.pop().ok_or_else(|| malformed("statement", span))
    }

    /// The members of a struct, or the parameter declarations of an old-style definition.
    pub fn members(&self, span: Span, is_type_name: IsTypeName) -> Parsed<Vec<Declaration>> {
        let is_member = |part: &Span| !part.is_empty() && self.source.at(part.start) != "_Static_assert";
        self.declarations(span, is_type_name, |respeller| {
            for part in self.source.split(span, ";").into_iter().filter(is_member) {
                let rest = respeller.declaration(part, true);
                respeller.expression(Span::new(rest, part.end));
                respeller.add(";", part.end);
            }
        })
    }

    pub fn declarator(&self, span: Span, is_type_name: IsTypeName) -> Parsed<Declarator> {
        let declaration = self.declaration(span, is_type_name, |respeller| {
            respeller.add("int", span.start);
            respeller.declarator(span);
        })?;
        Ok(declaration.0.declarator)
    }

    pub fn type_name(&self, span: Span, is_type_name: IsTypeName) -> Parsed<Parameter> {
        let (name, _) = self.declaration(span, is_type_name, |respeller| respeller.parameter(span))?;
        if name.declarator.name.is_some() || name.specifiers.span.is_empty() {
            return Err(malformed("type name", span));
        }
        Ok(name)
    }

    pub fn initializer(&self, span: Span, is_type_name: IsTypeName) -> Parsed<Initializer> {
        let (_, initializer) = self.declaration(span, is_type_name, |respeller| {
            respeller.add("int x =", span.start);
            respeller.expression(span);
        })?;
        initializer.ok_or_else(|| malformed("initialiser", span))
    }

    pub fn expression(&self, span: Span, is_type_name: IsTypeName) -> Parsed<Expr> {
        let mut statements = self.statements(span, is_type_name, |respeller| {
            respeller.add("return", span.start);
            respeller.expression(span);
            respeller.add(";", span.end);
        })?;
        match statements.pop().map(|statement| statement.kind) {
            Some(StmtKind::Return(Some(expression))) if statements.is_empty() => Ok(expression),
            _ => Err(malformed("expression", span)),
        }
    }

    /// A declaration of one name, without its semicolon.
    fn declaration(
        &self,
        span: Span,
        is_type_name: IsTypeName,
        respell: impl FnOnce(&mut Respeller),
    ) -> Parsed<(Parameter, Option<Initializer>)> {
        let mut declarations = self.declarations(span, is_type_name, |respeller| {
            respell(respeller);
            respeller.add(";", span.end);
        })?;
        let found = declarations.pop().and_then(|Declaration { specifiers, mut declarators }| {
            let (declarator, initializer) = declarators.pop()?;
            Some((Parameter { specifiers, declarator }, initializer))
        });
        found.ok_or_else(|| malformed("declaration", span))
    }

    fn declarations(
        &self,
        span: Span,
        is_type_name: IsTypeName,
        respell: impl FnOnce(&mut Respeller),
    ) -> Parsed<Vec<Declaration>> {
        let statements = self.statements(span, is_type_name, respell)?.into_iter();
        statements
            .map(|statement| match statement.kind {
                StmtKind::Declaration(declaration) => Ok(declaration),
                _ => Err(malformed("declaration", statement.span)),
            })
            .collect()
    }

    /// Parses what `respell` writes as the contents of a function's body.
    fn statements(
        &self,
        span: Span,
        is_type_name: IsTypeName,
        respell: impl FnOnce(&mut Respeller),
    ) -> Parsed<Vec<Stmt>> {
        let mut respeller = Respeller::new(self.source, is_type_name);
        respeller.add("int x ( ) {", span.start);
        respell(&mut respeller);
        respeller.add("}", span.end);
        let mut respelled = respeller.output;
        if !respelled.errors.is_empty() {
            return Err(respelled.errors);
        }
        let mut shapes = self.shapes.borrow_mut();
        let Some(shape) = shapes.parse(&respelled.text, &respelled.statements) else {
            let tree = shapes.tree(&respelled.text).ok_or_else(|| malformed("code", span))?;
            let errors = Converter::new(self.source, &mut respelled).syntax_errors(tree.root_node());
            return Err(if errors.is_empty() { malformed("code", span) } else { errors });
        };
        let mut converter = Converter::new(self.source, &mut respelled);
        let body = Node::root(&shape).children().next().and_then(|function| function.field("body"));
        converter.statements(body.ok_or_else(|| malformed("code", span))?).map_err(|error| vec![*error])
    }
}

fn malformed(what: &str, span: Span) -> Vec<Diagnostic<Span>> {
    vec![Diagnostic::new(Code::Syntax, format!("this is not a well-formed {what}")).at(span)]
}
