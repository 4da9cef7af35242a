//! Recognises a variable that a loop only accumulates into.

use super::Setting;
use crate::ir::{BinaryOp, Expr, ExprKind, Node, Stmt, StmtKind, Type, TypeKind, library};
use crate::syntax::directives::Operator;

/// The operator, if every mention of a variable, or of a place in memory, is in a statement that accumulates with it.
pub fn reduction_of(setting: Setting, body: &Stmt, place: &Expr) -> Option<Operator> {
    let mut finder = Finder { setting, place, ty: &place.ty, found: Vec::new() };
    let is_number = place.ty.is_arithmetic() && place.ty.integer().is_none_or(|it| it.bytes <= 8);
    let is_clean = is_number && finder.accounts_for(Node::Stmt(body));
    finder.found.first().copied().filter(|first| is_clean && finder.found.iter().all(|it| it == first))
}

struct Finder<'a> {
    setting: Setting<'a>,
    place: &'a Expr,
    ty: &'a Type,
    found: Vec<Operator>,
}

impl Finder<'_> {
    fn accounts_for(&mut self, node: Node) -> bool {
        let operator = match node.as_statement() {
            Some(StmtKind::Expr(update)) => self.update(update),
            Some(StmtKind::If(condition, then, None)) => self.conditional_update(condition, then),
            _ => None,
        };
        self.found.extend(operator);
        let mut is_clean = match node {
            _ if operator.is_some() => return true,
            Node::Expr(Expr { kind: ExprKind::Statements(statements), ty, .. }) if !ty.is_void() => {
                statements
                    .last()
                    .is_none_or(|last| !matches!(&last.kind, StmtKind::Expr(value) if self.mentions(value)))
            }
            Node::Expr(expression) => !self.is_it(expression),
            Node::Stmt(_) => true,
        };
        node.for_each_child(&mut |child| is_clean = is_clean && self.accounts_for(child));
        is_clean
    }

    fn is_it(&self, value: &Expr) -> bool {
        value.is_same_as(self.place)
    }

    fn mentions(&self, value: &Expr) -> bool {
        Node::Expr(value).any(&|node| matches!(node, Node::Expr(inner) if self.is_it(inner)))
    }

    fn update(&self, update: &Expr) -> Option<Operator> {
        match &update.kind {
            ExprKind::Step(_, target) if self.is_it(target) => self.arithmetic(BinaryOp::Add, &target.ty),
            ExprKind::Assign(Some(operator), target, value)
                if self.is_it(target) && !self.mentions(value) =>
            {
                self.arithmetic(*operator, &value.ty)
            }
            ExprKind::Assign(None, target, value) if self.is_it(target) => self.combination(value),
            _ => None,
        }
    }

    /// Rounding to an integer at each step, or to a truth value, depends on the order.
    fn arithmetic(&self, operator: BinaryOp, done_in: &Type) -> Option<Operator> {
        let is_truth = self.ty.integer().is_some_and(|it| it.max() == 1);
        let is_same_kind = std::mem::discriminant(&*self.ty.kind) == std::mem::discriminant(&*done_in.kind);
        Operator::from_spelling(operator.spelling()).filter(|_| is_same_kind && !is_truth)
    }

    fn combination(&self, value: &Expr) -> Option<Operator> {
        let value = value.without_implicit_conversions();
        match &value.kind {
            ExprKind::Binary(operator, left, right) => {
                let is_left = self.mentions(left);
                let (own, other) = if is_left { (left, right) } else { (right, left) };
                let found = match operator {
                    BinaryOp::Subtract if !is_left => return None,
                    BinaryOp::And | BinaryOp::Or if self.setting.has_side_effects(other) => return None,
                    BinaryOp::And | BinaryOp::Or => Operator::from_spelling(operator.spelling())?,
                    _ => self.arithmetic(*operator, &value.ty)?,
                };
                let is_chain = self.is_it(own) || self.combination(own) == Some(found);
                (is_chain && !self.mentions(other)).then_some(found)
            }
            ExprKind::Conditional(condition, Some(then), otherwise) if self.is_it(otherwise) => {
                self.extreme(condition, then, true)
            }
            ExprKind::Conditional(condition, Some(then), otherwise) if self.is_it(then) => {
                self.extreme(condition, otherwise, false)
            }
            ExprKind::Call(callee, arguments) => {
                let function = &self.setting.program.functions[callee.as_function()?];
                let operator =
                    match library::without_builtin_prefix(&function.name).trim_end_matches(['f', 'l']) {
                        "fmin" => Operator::Min,
                        "fmax" => Operator::Max,
                        _ => return None,
                    };
                let [a, b] = &arguments[..] else { return None };
                let is_one = (self.is_it(a) && !self.mentions(b)) || (self.is_it(b) && !self.mentions(a));
                (is_one && function.library.is_some() && matches!(*self.ty.kind, TypeKind::Float(_)))
                    .then_some(operator)
            }
            _ => None,
        }
    }

    fn conditional_update(&self, condition: &Expr, mut then: &Stmt) -> Option<Operator> {
        while let StmtKind::Block(statements) = &then.kind {
            let [only] = &statements[..] else { return None };
            then = only;
        }
        let StmtKind::Expr(Expr { kind: ExprKind::Assign(None, target, value), .. }) = &then.kind else {
            return None;
        };
        self.extreme(condition, value, true).filter(|_| self.is_it(target))
    }

    /// The variable becomes `candidate` when the condition has the truth `when`.
    fn extreme(&self, condition: &Expr, candidate: &Expr, when: bool) -> Option<Operator> {
        let ExprKind::Binary(operator, left, right) = &condition.kind else { return None };
        let is_left_greater = match operator {
            BinaryOp::Greater | BinaryOp::GreaterOrEqual => when,
            BinaryOp::Less | BinaryOp::LessOrEqual => !when,
            _ => return None,
        };
        let (own, other) = if self.is_it(left) { (left, right) } else { (right, left) };
        let given = &candidate.without_implicit_conversions().ty;
        let fits = match (self.ty.integer(), given.integer()) {
            (Some(own), Some(given)) => own.max() >= given.max() && (own.is_signed || !given.is_signed),
            (Some(_), None) => false,
            (None, _) => true,
        };
        let is_plain = self.is_it(own)
            && other.is_same_as(candidate)
            && !self.mentions(other)
            && !self.setting.has_side_effects(other);
        (is_plain && fits)
            .then(|| if is_left_greater == self.is_it(left) { Operator::Min } else { Operator::Max })
    }
}
