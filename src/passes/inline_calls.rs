//! Replaces calls by copies of the callees' bodies, so that later passes see a whole kernel at once.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{
    BinaryOp, Conversion, Definition, Expr, ExprKind, FunctionId, Label, Node, NodeMut, Program, Stmt,
    StmtKind, Type, UnaryOp, VariableId, constant,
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
        if let NodeMut::Expr(Expr { kind: ExprKind::Statements(statements), ty, .. }) = node.reborrow() {
            pin_value(statements, ty);
        }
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

        // Another argument could change what a substituted one names.
        let assigns =
            |node: Node| matches!(node.as_expression(), Some(ExprKind::Assign(..) | ExprKind::Step(..)));
        if arguments.iter().any(|argument| Node::Expr(argument).any(&assigns)) {
            changed.extend(&callee.parameters);
        }
        let mut statements = Vec::new();
        let mut arrays = FxHashMap::default();
        let mut copies = FxHashMap::default();
        for (&parameter, argument) in callee.parameters.iter().zip(arguments) {
            match self.stable_array(argument).filter(|_| !changed.contains(&parameter)) {
                Some(array) => _ = arrays.insert(parameter, array),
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
                None => fold_offset(self.program, expression),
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
        let names_variable = |ty: &Type| {
            let mut found = false;
            ty.for_each_mention(self.program, &mut |_| found = true);
            found
        };
        !callee.parameters.iter().any(|&parameter| names_variable(&self.program.variables[parameter].ty))
            && !Node::any_in(&callee.body, &|node| match node {
                Node::Stmt(statement) => {
                    matches!(statement.kind, StmtKind::Goto(_) | StmtKind::Labelled(Label::Named(_), _))
                }
                Node::Expr(expression) => {
                    names_variable(&expression.ty)
                        || matches!(expression.kind, ExprKind::Query(_, None) | ExprKind::Verbatim(_))
                }
            })
    }

    /// The argument as an array plus an offset, if that is the same wherever in the callee it stands.
    /// Put in the parameter's place, it shows which elements the callee touches.
    fn stable_array(&self, argument: &Expr) -> Option<Expr> {
        let mut pointer = argument;
        while let (ExprKind::Convert(_, inner), None) = (&pointer.kind, pointer.decayed_operand()) {
            pointer = inner;
        }
        let (start, offset) = match &pointer.kind {
            ExprKind::Binary(BinaryOp::Add, start, offset) => (&**start, Some(offset)),
            ExprKind::Unary(UnaryOp::AddressOf, element) => match &element.kind {
                ExprKind::Index(start, offset) => (&**start, Some(offset)),
                _ => return None,
            },
            _ => (pointer, None),
        };
        let mut parts = std::iter::successors(Some(start.decayed_operand()?), |part| part.enclosing_object());
        let is_stable = parts.all(|part| match &part.kind {
            ExprKind::Index(_, index) => part.enclosing_object().is_some() && self.is_stable(index),
            kind => matches!(kind, ExprKind::Variable(_) | ExprKind::Global(_) | ExprKind::Member(..)),
        });
        let wanted = argument.ty.pointee()?;
        let is_same_type =
            start.ty.pointee()?.unqualified().matches(&wanted.unqualified()) && !wanted.qualifiers.volatile;
        (is_same_type && is_stable && offset.is_none_or(|offset| self.is_stable(offset))).then(|| {
            offset
                .into_iter()
                .fold(start.clone(), |start, offset| start.binary(BinaryOp::Add, (**offset).clone()))
        })
    }

    /// Whether a number is one that no callee can change, and that is cheap to work out again.
    fn is_stable(&self, number: &Expr) -> bool {
        match &number.kind {
            ExprKind::Variable(variable) => {
                !self.addressed.contains(variable) && !number.ty.qualifiers.volatile
            }
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply, left, right) => {
                self.is_stable(left) && self.is_stable(right)
            }
            _ => constant::is_constant(number),
        }
    }
}

/// Casts the value of `({ … })`, so that it keeps its type in C++, and is not taken for a call whose result is unused.
fn pin_value(statements: &mut [Stmt], ty: &Type) {
    let mut last = statements.iter_mut().rfind(|statement| !matches!(statement.kind, StmtKind::Empty));
    while let Some(statement) = last.take().filter(|_| !ty.is_void()) {
        match &mut statement.kind {
            StmtKind::Labelled(_, inner) => last = Some(inner),
            StmtKind::Expr(value) if value.as_variable().is_none() => {
                *value = value.clone().convert(Conversion::Cast, ty.clone())
            }
            _ => {}
        }
    }
}

/// Makes `(a + k)[i]` into `a[k + i]`, where analyses can see that it is an element of `a`.
fn fold_offset(program: &Program, element: &mut Expr) {
    if let ExprKind::Index(pointer, index) = &mut element.kind
        && let ExprKind::Binary(BinaryOp::Add, array, offset) = pointer.kind.clone()
        && array.decayed_operand().is_some()
    {
        let is_int = |value: &Expr| value.ty.matches(&program.machine.int());
        let ty = if is_int(&offset) && is_int(index) {
            program.machine.int()
        } else {
            program.machine.ptrdiff_t()
        };
        **index = offset.coerce(&ty).binary(BinaryOp::Add, (**index).clone().coerce(&ty));
        *pointer = array;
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
    if Node::any_in(&body, &is_return) {
        let is_trapped = |node: Node| {
            let captures_break =
                matches!(node, Node::Stmt(it) if it.is_loop() || matches!(it.kind, StmtKind::Switch(..)));
            let has_value = matches!(node.as_statement(), Some(StmtKind::Return(Some(_))));
            has_value || (captures_break && node.any(&is_return))
        };
        if value.is_some() || Node::any_in(&body, &is_trapped) {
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
pub fn once(program: &Program, body: Stmt, span: Span) -> Stmt {
    Stmt::new(StmtKind::DoWhile(Box::new(body), program.int(0, span)), span)
}
