//! Runs statements. Both sides of a branch run, each under what its test says.

use super::conditions::{Facts, Test};
use super::memory::{Cells, Place, Root};
use super::{Certainty, Quantity, Run, Value};
use crate::ir::{Expr, Stmt, StmtKind, constant};
use crate::source::Span;

pub enum Flow {
    GoesOn,
    /// By `break` or `continue`.
    Jumps,
    Returns(Value),
}

impl Run<'_> {
    pub(super) fn block(&mut self, statements: &[Stmt]) -> Flow {
        let mut flows = statements.iter().map(|it| self.statement(it));
        flows.find(|it| !matches!(it, Flow::GoesOn)).unwrap_or(Flow::GoesOn)
    }

    pub(super) fn statement_expression(&mut self, statements: &[Stmt]) -> Value {
        let Some((Stmt { kind: StmtKind::Expr(last), .. }, earlier)) = statements.split_last() else {
            self.block(statements);
            return Value::Other;
        };
        self.block(earlier);
        self.value(last)
    }

    pub(super) fn statement(&mut self, statement: &Stmt) -> Flow {
        let span = Span::token(statement.span.start);
        if !self.has_steps_left(span) {
            return Flow::GoesOn;
        }
        match &statement.kind {
            StmtKind::Empty | StmtKind::Tlp(_) | StmtKind::Kernel(_) => {}
            StmtKind::Expr(expression) => _ = self.value(expression),
            StmtKind::Declare(variable, initializer) => {
                self.cells.forget(*variable);
                if let Some(initializer) = initializer {
                    self.initialize(
                        &Place::start(Root::Private(*variable)),
                        &self.program.variables[*variable].ty,
                        initializer,
                    );
                }
            }
            StmtKind::Block(statements) => return self.block(statements),
            StmtKind::If(condition, then, otherwise) => {
                return self.branch(condition, then, otherwise.as_deref());
            }
            StmtKind::DoWhile(body, condition) if constant::integer_value(condition) == Some(0) => {
                let facts = self.context.facts.clone();
                if let flow @ Flow::Returns(_) = self.statement(body) {
                    return flow;
                }
                self.context.facts = facts;
            }
            StmtKind::While(condition, body) | StmtKind::DoWhile(body, condition) => {
                self.uncounted_loop(statement, &[condition], body);
            }
            StmtKind::For(parts) => self.for_loop(statement, parts),
            StmtKind::Ilp(ilp) => self.lanes(ilp),
            StmtKind::Switch(selector, body) => self.switch(selector, body),
            StmtKind::Labelled(_, body) => return self.statement(body),
            StmtKind::Goto(_) => {
                self.doubt(Quantity::Both, Certainty::Approximate, span, "a `goto` is not followed")
            }
            StmtKind::Break | StmtKind::Continue => return Flow::Jumps,
            StmtKind::Return(value) => {
                return Flow::Returns(value.as_ref().map_or(Value::Other, |it| self.value(it)));
            }
        }
        Flow::GoesOn
    }

    fn branch(&mut self, condition: &Expr, then: &Stmt, otherwise: Option<&Stmt>) -> Flow {
        let test = self.test(condition);
        let side = |run: &mut Self, holds: bool| {
            if holds { Some(then) } else { otherwise }.map_or(Flow::GoesOn, |it| run.statement(it))
        };
        if let Some(holds) = test.constant() {
            return side(self, holds);
        }
        let (before, facts) = (self.cells.clone(), self.context.facts.clone());
        let [first, second] = [(true, &test.if_true), (false, &test.if_false)].map(|(holds, given)| {
            self.context.facts.add(given);
            let given = self.context.facts.clone();
            let flow = side(self, holds);
            let after = std::mem::replace(&mut self.context.facts, facts.clone());
            (flow, std::mem::replace(&mut self.cells, before.clone()), after != given, after)
        });
        match (first, second) {
            ((Flow::GoesOn, then, then_may_leave, _), (Flow::GoesOn, otherwise, otherwise_may_leave, _)) => {
                self.merge(&test, then, &otherwise, condition.span);
                if then_may_leave || otherwise_may_leave {
                    self.context.facts.other.get_or_insert(condition.span);
                }
            }
            ((Flow::Returns(a), ..), (Flow::Returns(b), ..)) => {
                return Flow::Returns(self.choose(&test, a, b, condition.span));
            }
            ((left, ..), (Flow::GoesOn, cells, _, facts)) => self.go_on_without(left, test, cells, facts),
            ((Flow::GoesOn, cells, _, facts), (left, ..)) => {
                self.go_on_without(left, test.negated(), cells, facts)
            }
            _ => return Flow::Jumps,
        }
        Flow::GoesOn
    }

    /// One side of a branch has left, so what follows is under the other's facts.
    fn go_on_without(&mut self, left: Flow, when: Test, cells: Cells, facts: Facts) {
        (self.cells, self.context.facts) = (cells, facts);
        if let Flow::Returns(value) = left {
            self.returns.push((when, value));
        }
    }

    fn merge(&mut self, test: &Test, then: Cells, otherwise: &Cells, span: Span) {
        let changes = then.changed_in(otherwise);
        self.cells = then;
        for (variable, offset, value) in changes {
            let value = match self.cells.get(variable, &offset).cloned() {
                Some(first) => self.choose(test, first, value, span),
                None => value,
            };
            self.cells.set(&Place { root: Root::Private(variable), offset }, value);
        }
    }

    fn switch(&mut self, selector: &Expr, body: &Stmt) {
        let value = self.value(selector);
        let test = Test::unknown(self.counters_of(&value), selector.span);
        let cases = if let StmtKind::Block(cases) = &body.kind { cases } else { std::slice::from_ref(body) };
        self.assuming(&test.if_true, |run| {
            for case in cases {
                let before = run.cells.clone();
                if let Flow::Returns(value) = run.statement(case) {
                    run.returns.push((test.clone(), value));
                }
                let after = std::mem::take(&mut run.cells);
                run.merge(&test, after, &before, selector.span);
            }
        });
    }
}
