//! Statements, other than loops.

use super::state::{Cell, Object, Target};
use super::{Traced, Tracer};
use crate::ir::{BinaryOp, Expr, Initializer, Label, Node, Piece, Stmt, StmtKind, VariableId};
use crate::vector::{Mask, Value, remedies};

/// Pragmas that only advise a compiler, by their first words.
const HINTS: [&str; 8] =
    ["GCC unroll", "GCC ivdep", "GCC diagnostic", "clang loop", "unroll", "nounroll", "ivdep", "omp simd"];

impl Tracer<'_> {
    pub(super) fn statements(&mut self, statements: &[Stmt]) -> Traced<()> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    pub(super) fn statement(&mut self, mut statement: &Stmt) -> Traced<()> {
        let outer = statement;
        while let StmtKind::Labelled(label, inner) = &statement.kind {
            self.resume(&match label {
                Label::Named(name) => Target::Label(self.frames.len(), name.clone()),
                _ => Target::Case(self.enclosing.len(), statement.span.start),
            });
            statement = inner;
        }
        if !self.is_reached() {
            return Ok(());
        }
        let span = std::mem::replace(&mut self.span, statement.span);
        let trace = |this: &mut Self| {
            let is_hint = |pragma: &Vec<Piece>| matches!(&pragma[..], [Piece::Text(text), ..] if HINTS.iter().any(|hint| text.starts_with(hint)));
            if !outer.pragmas.iter().chain(&statement.pragmas).all(is_hint) {
                return this.obstacle("a pragma", remedies::NO_PRAGMA);
            }
            this.bare_statement(statement)
        };
        self.at(statement.span, |this| this.step_over(|this| this.attempt(trace)))?;
        self.span = span;
        Ok(())
    }

    fn bare_statement(&mut self, statement: &Stmt) -> Traced<()> {
        self.count_work()?;
        match &statement.kind {
            StmtKind::Empty => {}
            StmtKind::Expr(expression) => _ = self.evaluate(expression)?,
            StmtKind::Declare(variable, initializer) => self.declaration(*variable, initializer.as_ref())?,
            StmtKind::Block(statements) => self.statements(statements)?,
            StmtKind::If(condition, then, otherwise) => {
                let condition = self.condition(condition)?;
                self.branch(condition, |this, holds| {
                    let arm = if holds { Some(then) } else { otherwise.as_ref() };
                    arm.map_or(Ok(()), |arm| this.statement(arm))
                })?;
            }
            StmtKind::While(..) | StmtKind::DoWhile(..) | StmtKind::For(_) => {
                self.loop_statement(statement)?
            }
            StmtKind::Ilp(ilp) => self.ilp(ilp)?,
            StmtKind::Switch(value, body) => self.switch(value, body)?,
            StmtKind::Goto(label) => self.park(Target::Label(self.frames.len(), label.clone())),
            StmtKind::Break | StmtKind::Continue => {
                let is_break = matches!(statement.kind, StmtKind::Break);
                let mut enclosing = self.enclosing.iter().rev().cloned();
                match enclosing.find_map(|(end, next)| if is_break { Some(end) } else { next }) {
                    Some(target) => self.park(target),
                    None => return self.obstacle("this jump", remedies::STRUCTURED),
                }
            }
            StmtKind::Return(value) => {
                let values = value.as_ref().map_or(Ok(Vec::new()), |value| self.evaluate(value))?;
                self.state.pass(&values);
                self.park(Target::Return(self.frames.len()));
            }
            StmtKind::Labelled(..) | StmtKind::Tlp(_) | StmtKind::Kernel(_) => {
                return self.obstacle("a TLP", remedies::STRUCTURED);
            }
        }
        Ok(())
    }

    /// A variable begins its life with no value.
    pub(super) fn declare(&mut self, variable: VariableId) {
        self.state.clear(Object::Variable(variable));
        self.frames.last_mut().into_iter().for_each(|frame| frame.variables.push(variable));
    }

    fn declaration(&mut self, variable: VariableId, initializer: Option<&Initializer>) -> Traced<()> {
        let declared = &self.program.variables[variable];
        if declared.attributes.has_cleanup || declared.ty.is_variable_length() {
            return self
                .obstacle(format!("the kind of variable that `{}` is", declared.name), remedies::FIXED_SIZE);
        }
        self.declare(variable);
        let Some(initializer) = initializer else { return Ok(()) };
        let values = self.initial_values(&declared.ty, Some(initializer))?;
        // One value for all elements does not tie the lanes together.
        if declared.ty.is_array()
            && !self.storage.contains_key(&variable)
            && let [first, rest @ ..] = &values[..]
            && rest.iter().all(|value| value == first)
        {
            self.set(Object::Variable(variable), Cell::REST, *first);
            return Ok(());
        }
        let address = self.variable_address(variable);
        self.store(&address, &declared.ty, &values)
    }

    fn switch(&mut self, value: &Expr, body: &Stmt) -> Traced<()> {
        let value = self.value(value)?;
        let statements =
            if let StmtKind::Block(all) = &body.kind { &all[..] } else { std::slice::from_ref(body) };
        let depth = self.enclosing.len();
        self.enclosing.push((Target::Break(depth), None));
        let mut default = Target::Break(depth);
        for mut statement in statements {
            while let StmtKind::Labelled(label, inner) = &statement.kind {
                let target = Target::Case(depth + 1, statement.span.start);
                statement = inner;
                let matches = match label {
                    Label::Named(_) => continue,
                    Label::Default => {
                        default = target;
                        continue;
                    }
                    Label::Case(first, last) => self.case_mask(value, first, last.as_deref())?,
                };
                self.branch(matches, |this, holds| {
                    holds.then(|| this.park(target.clone()));
                    Ok(())
                })?;
            }
            if has_hidden_case(statement) {
                return self.obstacle("a `case` inside another statement", remedies::STRUCTURED);
            }
        }
        self.park(default);
        self.statements(statements)?;
        self.enclosing.pop();
        self.resume(&Target::Break(depth));
        Ok(())
    }

    fn case_mask(&mut self, value: Value, first: &Expr, last: Option<&Expr>) -> Traced<Mask> {
        let mut compare = |relation, limit| {
            let limit = self.value(limit)?;
            let limit = self.convert(limit, self.graph[value].ty);
            Ok(self.compare(relation, value, limit))
        };
        let Some(last) = last else { return compare(BinaryOp::Equal, first) };
        let (above, below) =
            (compare(BinaryOp::GreaterOrEqual, first)?, compare(BinaryOp::LessOrEqual, last)?);
        Ok(self.graph.masks.and(above, below))
    }
}

/// Whether a label of the enclosing switch stands in this statement.
fn has_hidden_case(statement: &Stmt) -> bool {
    let mut found = matches!(statement.kind, StmtKind::Labelled(Label::Case(..) | Label::Default, _));
    if !matches!(statement.kind, StmtKind::Switch(..)) {
        Node::Stmt(statement).for_each_child(&mut |child| {
            found |= matches!(child, Node::Stmt(inner) if has_hidden_case(inner));
        });
    }
    found
}
