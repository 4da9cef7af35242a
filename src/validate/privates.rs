//! An entry's variables are private to each chunk, so what a TLP writes to them is lost.

use std::collections::BTreeSet;

use super::Findings;
use crate::analysis::{Access, AccessKind, Effects, Memory, Object, ValueClass, lanes};
use crate::diagnostics::{Code, Diagnostic};
use crate::ir::{Expr, ExprKind, FunctionId, Node, Program, Stmt, StmtKind, Tlp, VariableId, constant};
use crate::source::Span;

pub fn check(program: &Program, effects: &Effects, id: FunctionId, findings: &mut Findings) {
    let function = &program.functions[id];
    if let Some(definition) = function.definition.as_ref().filter(|_| function.marks.entry) {
        let mut writable_literals = Vec::new();
        Node::walk_all(&definition.body, &mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::CompoundLiteral(_), ty, span }) = node
                && !ty.innermost().qualifiers.constant
            {
                writable_literals.push(*span);
            }
        });
        let mut flow = Flow {
            program,
            writable_literals,
            memory: effects.memory(program, id),
            findings,
            reported: BTreeSet::new(),
        };
        flow.sequence(&definition.body, &mut BTreeSet::new());
    }
}

/// A part of a variable that a TLP has written.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Lost {
    variable: VariableId,
    /// The members and subscripts that lead to it, where they are constant.
    path: Vec<Option<i128>>,
    kind: AccessKind,
    written_at: Span,
}

fn path(program: &Program, access: &Access) -> Vec<Option<i128>> {
    let steps = access.place.and_then(lanes::steps).filter(|(root, _)| Some(*root) == access.variable());
    let position = |step: &Expr| match &step.kind {
        ExprKind::Index(_, index) => Some(constant::integer_value(index)),
        ExprKind::Member(whole, index) if !program.records[whole.ty.record()?].is_union => {
            Some(Some(*index as i128))
        }
        _ => None,
    };
    steps.map(|(_, steps)| steps.into_iter().map_while(position).collect()).unwrap_or_default()
}

struct Flow<'a> {
    program: &'a Program,
    memory: Memory<'a>,
    /// The analysis takes all compound literals for one object.
    writable_literals: Vec<Span>,
    findings: &'a mut Findings,
    reported: BTreeSet<(VariableId, Span)>,
}

impl Flow<'_> {
    fn sequence(&mut self, statements: &[Stmt], lost: &mut BTreeSet<Lost>) {
        statements.iter().for_each(|statement| self.statement(statement, lost));
    }

    fn statement(&mut self, statement: &Stmt, lost: &mut BTreeSet<Lost>) {
        let node = Node::Stmt(statement);
        match &statement.kind {
            StmtKind::Block(statements) => self.sequence(statements, lost),
            StmtKind::Labelled(_, body) => self.statement(body, lost),
            StmtKind::Tlp(tlp) => self.tlp(statement, tlp, lost),
            StmtKind::If(condition, then, otherwise) => {
                self.straight(Node::Expr(condition), lost);
                let mut other = lost.clone();
                self.statement(then, lost);
                otherwise.iter().for_each(|otherwise| self.statement(otherwise, &mut other));
                lost.extend(other);
            }
            StmtKind::Return(_) => {
                self.straight(node, lost);
                lost.clear();
            }
            _ if !node.any(&|inner| matches!(inner.as_statement(), Some(StmtKind::Tlp(_)))) => {
                self.straight(node, lost);
                lost.retain(|part| Some(part.variable) != node.declared_variable());
            }
            _ => {
                // A loop's second round sees what its first one lost.
                for round in 0..if statement.is_loop() { 2 } else { 1 } {
                    let started = if let StmtKind::For(parts) = &statement.kind {
                        round * parts.start.len()
                    } else {
                        0
                    };
                    let mut children = Vec::new();
                    node.for_each_child(&mut |child| children.push(child));
                    for child in children.into_iter().skip(started) {
                        match child {
                            Node::Stmt(inner) => self.statement(inner, lost),
                            Node::Expr(_) => self.straight(child, lost),
                        }
                    }
                }
            }
        }
    }

    /// Any write is taken to restore what it overlaps: a false error would be worse than a missed
    /// one, since the variable keeps its value from before the TLP on every target.
    fn straight(&mut self, node: Node, lost: &mut BTreeSet<Lost>) {
        if lost.is_empty() {
            return;
        }
        let mut refilled = Vec::new();
        node.walk(&mut |inner| {
            if matches!(inner, Node::Stmt(statement) if statement.is_loop()) {
                let writes = self.memory.accesses(inner).into_iter().filter(|access| !access.is_read());
                refilled.extend(writes.filter_map(|write| Some((write.variable()?, inner.span()))));
            }
        });
        for access in self.memory.accesses(node) {
            // In a loop that writes an array, a read may be of what an earlier round wrote.
            let is_refilled = |&(array, span): &(VariableId, Span)| {
                Some(array) == access.variable()
                    && self.program.variables[array].ty.is_array()
                    && span.contains(access.span.start)
            };
            let is_indexed = access.place.is_some_and(|place| matches!(place.kind, ExprKind::Index(..)));
            if access.is_read() && is_indexed && refilled.iter().any(is_refilled) {
                continue;
            }
            let path = path(self.program, &access);
            let overlaps = |part: &Lost| {
                Some(part.variable) == access.variable()
                    && part.path.iter().zip(&path).all(|(a, b)| a.zip(*b).is_none_or(|(a, b)| a == b))
            };
            if !access.is_read() {
                lost.retain(|part| !overlaps(part));
            } else if let Some(part) =
                lost.iter().filter(|part| overlaps(part)).min_by_key(|part| (part.kind, part.written_at))
            {
                self.report_read(part, &access);
            }
        }
    }

    fn report_read(&mut self, part: &Lost, read: &Access) {
        if !self.reported.insert((part.variable, part.written_at)) {
            return;
        }
        let name = &self.program.variables[part.variable].name;
        // A call that we cannot see into may only fill the variable again.
        let is_certain = part.kind == AccessKind::Write
            && read.place.is_some_and(|place| place.span == read.span && !place.ty.is_array());
        let is_unseen_twice = part.kind == AccessKind::MaybeWrite && read.class == ValueClass::Any;
        let diagnostic = match is_certain || (part.kind == AccessKind::Write && read.class != ValueClass::Any)
        {
            true => Diagnostic::new(
                Code::ReadAfterTlp,
                format!("`{name}` is read after a TLP wrote it, but each chunk wrote its own copy"),
            ),
            false if is_unseen_twice => return,
            false => Diagnostic::new(
                Code::MaybeReadAfterTlp,
                format!("`{name}` may be read after a TLP wrote it, but each chunk has its own copy"),
            ),
        };
        let help = "for a reduction, store a value for each site and call `targetDoubleSum`, or use `targetAtomicAdd`";
        self.findings.push(diagnostic.at(read.span).label(part.written_at, "written here").help(help));
    }

    fn tlp(&mut self, statement: &Stmt, tlp: &Tlp, lost: &mut BTreeSet<Lost>) {
        self.straight(Node::Stmt(statement), &mut lost.clone());
        let mut inner = BTreeSet::new();
        Node::Stmt(statement).walk(&mut |node| inner.extend(node.declared_variable()));
        let index = Lost {
            variable: tlp.index.variable,
            path: Vec::new(),
            kind: AccessKind::Write,
            written_at: tlp.index.span,
        };
        lost.extend((!tlp.index.is_declared).then_some(index));
        for access in self.memory.accesses(Node::Stmt(&tlp.body)).iter().filter(|access| !access.is_read()) {
            match access.object {
                Object::Variable(variable) if !inner.contains(&variable) => {
                    lost.insert(Lost {
                        variable,
                        path: path(self.program, access),
                        kind: access.kind,
                        written_at: access.span,
                    });
                }
                Object::Temporary(_)
                    if self.writable_literals.iter().any(|it| !tlp.body.span.contains(it.start)) => {}
                _ => {}
            }
        }
    }
}
