//! Replaces calls by copies of the callees' bodies, so that later passes see a whole kernel at once.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{
    Definition, Expr, ExprKind, FunctionId, Node, NodeMut, Program, Stmt, StmtKind, UnaryOp, VariableId,
    constant,
};
use crate::source::Span;

/// It ends recursion too.
const DEEPEST_CALL: u32 = 8;

/// Inlines the calls in `body` that `is_wanted` picks, and those that this brings in, where it can.
/// `caller` is all of the function that `body` is a part of.
pub fn inline_calls(
    program: &mut Program,
    body: &mut Stmt,
    caller: &[Stmt],
    is_wanted: &dyn Fn(FunctionId) -> bool,
) {
    let mut inliner = Inliner { addressed: addressed_variables(caller), program, is_wanted };
    inliner.node(NodeMut::Stmt(body), 0);
}

fn addressed_variables(body: &[Stmt]) -> FxHashSet<VariableId> {
    let mut addressed = FxHashSet::default();
    Node::walk_all(body, &mut |node| {
        if let Some(ExprKind::Unary(UnaryOp::AddressOf, place)) = node.as_expression() {
            addressed.extend(place.as_variable());
        }
    });
    addressed
}

struct Inliner<'a> {
    program: &'a mut Program,
    is_wanted: &'a dyn Fn(FunctionId) -> bool,
    /// The variables that a callee might change behind an argument's back.
    addressed: FxHashSet<VariableId>,
}

impl Inliner<'_> {
    fn node(&mut self, mut node: NodeMut, depth: u32) {
        let is_inlined = depth < DEEPEST_CALL
            && match node.reborrow() {
                NodeMut::Stmt(statement) => match &statement.kind {
                    StmtKind::Expr(call) => {
                        self.expansion(call).map(|body| statement.kind = StmtKind::Block(body)).is_some()
                    }
                    _ => false,
                },
                NodeMut::Expr(call) => {
                    self.expansion(call).map(|body| call.kind = ExprKind::Statements(body)).is_some()
                }
            };
        node.for_each_child(&mut |child| self.node(child, depth + u32::from(is_inlined)));
    }

    /// Statements with the effect of the call, of which the last gives its value.
    fn expansion(&mut self, call: &Expr) -> Option<Vec<Stmt>> {
        let ExprKind::Call(callee, arguments) = &call.kind else { return None };
        let id = callee.as_function().filter(|&id| (self.is_wanted)(id))?;
        let mut callee = self.program.functions[id]
            .definition
            .clone()
            .filter(|it| it.parameters.len() == arguments.len())?;
        if !self.is_copyable(&callee) {
            return None;
        }
        let body = without_returns(std::mem::take(&mut callee.body), call, self.program)?;
        let mut changed = addressed_variables(&body);
        Node::walk_all(&body, &mut |node| match (node.as_statement(), node.as_expression()) {
            (_, Some(ExprKind::Assign(_, target, _) | ExprKind::Step(_, target))) => {
                changed.extend(target.as_variable())
            }
            (Some(StmtKind::Ilp(ilp)), _) => changed.extend([ilp.lane.variable]),
            _ => {}
        });

        let mut statements = Vec::new();
        let mut arrays = FxHashMap::default();
        let mut copies = FxHashMap::default();
        for (&parameter, argument) in callee.parameters.iter().zip(arguments) {
            match self.stable_array(argument).filter(|_| !changed.contains(&parameter)) {
                Some(array) => _ = arrays.insert(parameter, array.clone()),
                None => statements.push(Stmt::declare(
                    self.copy(parameter, &mut copies),
                    Some(argument.clone()),
                    call.span,
                )),
            }
        }
        let first_of_body = statements.len();
        statements.extend(body);
        NodeMut::rewrite_all(&mut statements[first_of_body..], &mut |node| match node {
            NodeMut::Stmt(Stmt { kind: StmtKind::Declare(variable, _), .. }) => {
                *variable = self.copy(*variable, &mut copies)
            }
            NodeMut::Stmt(Stmt { kind: StmtKind::Ilp(ilp), .. }) => {
                ilp.lane.variable = self.copy(ilp.lane.variable, &mut copies)
            }
            NodeMut::Stmt(_) => {}
            NodeMut::Expr(expression) => match expression.as_variable() {
                Some(variable) if let Some(array) = arrays.get(&variable) => *expression = array.clone(),
                Some(variable) => expression.kind = ExprKind::Variable(self.copy(variable, &mut copies)),
                None => {}
            },
        });
        self.addressed.extend(addressed_variables(&statements));
        Some(statements)
    }

    fn copy(&mut self, variable: VariableId, copies: &mut FxHashMap<VariableId, VariableId>) -> VariableId {
        *copies
            .entry(variable)
            .or_insert_with(|| self.program.variables.alloc(self.program.variables[variable].clone()))
    }

    /// Labels would be defined twice, and the variables that types name are not renamed.
    fn is_copyable(&self, callee: &Definition) -> bool {
        let names_variable = |ty: &crate::ir::Type| {
            let mut found = false;
            ty.for_each_mention(self.program, &mut |_| found = true);
            found
        };
        !callee.parameters.iter().any(|&parameter| names_variable(&self.program.variables[parameter].ty))
            && !Node::any_in(&callee.body, &mut |node| match node {
                Node::Stmt(statement) => matches!(
                    statement.kind,
                    StmtKind::Goto(_) | StmtKind::Labelled(crate::ir::Label::Named(_), _)
                ),
                Node::Expr(expression) => {
                    names_variable(&expression.ty)
                        || matches!(expression.kind, ExprKind::Query(_, None) | ExprKind::Verbatim(_))
                }
            })
    }

    /// The decayed array that an argument is, if it names the same one wherever in the callee it stands.
    /// Put in the parameter's place, it shows which elements the callee touches.
    fn stable_array<'e>(&self, argument: &'e Expr) -> Option<&'e Expr> {
        let mut pointer = argument;
        while let (ExprKind::Convert(_, inner), None) = (&pointer.kind, pointer.decayed_operand()) {
            pointer = inner;
        }
        let array = pointer.decayed_operand()?;
        let is_same_type = pointer.ty.pointee()?.unqualified().matches(&argument.ty.pointee()?.unqualified());
        let is_stable_index = |index: &Expr| {
            constant::is_constant(index)
                || index.as_variable().is_some_and(|variable| !self.addressed.contains(&variable))
        };
        let is_stable =
            std::iter::successors(Some(array), |part| part.enclosing_object()).all(|part| match &part.kind {
                ExprKind::Index(_, index) => part.enclosing_object().is_some() && is_stable_index(index),
                kind => matches!(kind, ExprKind::Variable(_) | ExprKind::Global(_) | ExprKind::Member(..)),
            });
        (is_same_type && is_stable && !argument.ty.pointee()?.qualifiers.volatile).then_some(pointer)
    }
}

/// A last `return` becomes its value. Earlier ones, in a function with no value, break out of a block.
fn without_returns(mut body: Vec<Stmt>, call: &Expr, program: &Program) -> Option<Vec<Stmt>> {
    let last = body.iter().rposition(|statement| !matches!(statement.kind, StmtKind::Empty));
    let value = match last.map(|last| &body[last].kind) {
        Some(StmtKind::Return(value)) => {
            let value = value.clone();
            body.truncate(last?);
            value
        }
        _ => None,
    };
    if !call.ty.is_void() && value.is_none() {
        return None;
    }
    let is_return = |node: Node| matches!(node.as_statement(), Some(StmtKind::Return(_)));
    if Node::any_in(&body, &mut { is_return }) {
        let is_trapped = |node: Node| {
            let captures_break =
                matches!(node, Node::Stmt(it) if it.is_loop() || matches!(it.kind, StmtKind::Switch(..)));
            let has_value = matches!(node.as_statement(), Some(StmtKind::Return(Some(_))));
            has_value || (captures_break && node.any(&mut { is_return }))
        };
        if value.is_some() || Node::any_in(&body, &mut { is_trapped }) {
            return None;
        }
        NodeMut::rewrite_all(&mut body, &mut |node| {
            if let NodeMut::Stmt(Stmt { kind: kind @ StmtKind::Return(_), .. }) = node {
                *kind = StmtKind::Break;
            }
        });
        body = vec![once(program, Stmt::new(StmtKind::Block(body), call.span), call.span)];
    }
    body.extend(value.map(Stmt::expression));
    Some(body)
}

/// `do body while (0)`, which `break` and `continue` both leave.
pub(super) fn once(program: &Program, body: Stmt, span: Span) -> Stmt {
    Stmt::new(StmtKind::DoWhile(Box::new(body), program.int(0, span)), span)
}
