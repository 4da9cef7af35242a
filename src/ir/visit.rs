//! Walks over trees, to read them or to change them.

use super::{
    Expr, ExprKind, Initializer, Item, Label, Length, Piece, Program, Stmt, StmtKind, Type, TypeKind,
    VariableId,
};
use crate::source::Span;
use crate::syntax::directives::Extent;

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Stmt(&'a Stmt),
    Expr(&'a Expr),
}

pub enum NodeMut<'a> {
    Stmt(&'a mut Stmt),
    Expr(&'a mut Expr),
}

/// One list of children serves both kinds of reference.
macro_rules! children {
    ($node:ident, $values:ident $(, $mut:tt)?) => {
        impl<'a> $node<'a> {
            /// In the order of the text. The operands of a query are not evaluated, and are left out.
            pub fn for_each_child(self, action: &mut dyn FnMut($node<'a>)) {
                match self {
                    $node::Stmt(statement) => Self::statement_children(statement, action),
                    $node::Expr(expression) => Self::expression_children(expression, action),
                }
            }

            pub fn for_each_value(initializer: &'a $($mut)? Initializer, action: &mut dyn FnMut($node<'a>)) {
                match initializer {
                    Initializer::Value(value) => action($node::Expr(value)),
                    Initializer::List(list) => list.$values().for_each(|inner| Self::for_each_value(inner, action)),
                }
            }

            fn pieces(pieces: &'a $($mut)? [Piece], action: &mut dyn FnMut($node<'a>)) {
                for piece in pieces {
                    if let Piece::Expr(expression) = piece {
                        action($node::Expr(expression));
                    }
                }
            }

            pub fn item_children(item: &'a $($mut)? Item, action: &mut dyn FnMut($node<'a>)) {
                action($node::Expr(&$($mut)? item.base));
                for section in &$($mut)? item.sections {
                    (&$($mut)? section.first).into_iter().for_each(|first| action($node::Expr(first)));
                    if let Extent::Length(value) | Extent::Last(value) = &$($mut)? section.extent {
                        action($node::Expr(value));
                    }
                }
            }

            fn statement_children(statement: &'a $($mut)? Stmt, action: &mut dyn FnMut($node<'a>)) {
                use $node::{Expr, Stmt};
                for pragma in &$($mut)? statement.pragmas {
                    Self::pieces(pragma, action);
                }
                if let Some(directive) = &$($mut)? statement.directive {
                    for clause in &$($mut)? directive.clauses {
                        (&$($mut)? clause.values).into_iter().map(Expr).for_each(&mut *action);
                        (&$($mut)? clause.items).into_iter().for_each(|item| Self::item_children(item, action));
                    }
                }
                match &$($mut)? statement.kind {
                    StmtKind::Expr(value) | StmtKind::Return(Some(value)) => action(Expr(value)),
                    StmtKind::Declare(_, Some(initializer)) => Self::for_each_value(initializer, action),
                    StmtKind::Block(statements) => statements.into_iter().map(Stmt).for_each(action),
                    StmtKind::If(condition, then, otherwise) => {
                        action(Expr(condition));
                        action(Stmt(then));
                        otherwise.into_iter().for_each(|otherwise| action(Stmt(otherwise)));
                    }
                    StmtKind::While(value, body) | StmtKind::Switch(value, body) => {
                        action(Expr(value));
                        action(Stmt(body));
                    }
                    StmtKind::DoWhile(body, condition) => {
                        action(Stmt(body));
                        action(Expr(condition));
                    }
                    StmtKind::For(parts) => {
                        let super::For { start, condition, step, body, .. } = &$($mut)? **parts;
                        start.into_iter().map(Stmt).for_each(&mut *action);
                        condition.into_iter().chain(step).map(Expr).for_each(&mut *action);
                        action(Stmt(body));
                    }
                    StmtKind::Labelled(label, body) => {
                        if let Label::Case(first, last) = label {
                            action(Expr(first));
                            last.into_iter().for_each(|last| action(Expr(last)));
                        }
                        action(Stmt(body));
                    }
                    StmtKind::Tlp(tlp) => {
                        action(Expr(&$($mut)? tlp.extent));
                        action(Stmt(&$($mut)? tlp.body));
                    }
                    StmtKind::Ilp(ilp) => action(Stmt(&$($mut)? ilp.body)),
                    StmtKind::Kernel(kernel) => {
                        action(Expr(&$($mut)? kernel.extent));
                        (&$($mut)? kernel.arguments).into_iter().map(Expr).for_each(action);
                    }
                    StmtKind::Empty | StmtKind::Declare(_, None) | StmtKind::Return(None) => {}
                    StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue => {}
                }
            }

            fn expression_children(expression: &'a $($mut)? Expr, action: &mut dyn FnMut($node<'a>)) {
                use $node::{Expr, Stmt};
                match &$($mut)? expression.kind {
                    ExprKind::Named(_, operand)
                    | ExprKind::Unary(_, operand)
                    | ExprKind::Step(_, operand)
                    | ExprKind::Convert(_, operand)
                    | ExprKind::Member(operand, _) => action(Expr(operand)),
                    ExprKind::Binary(_, left, right) | ExprKind::Assign(_, left, right) | ExprKind::Index(left, right) => {
                        action(Expr(left));
                        action(Expr(right));
                    }
                    ExprKind::Conditional(condition, then, otherwise) => {
                        action(Expr(condition));
                        then.into_iter().for_each(|then| action(Expr(then)));
                        action(Expr(otherwise));
                    }
                    ExprKind::Call(callee, arguments) => {
                        action(Expr(callee));
                        arguments.into_iter().map(Expr).for_each(action);
                    }
                    ExprKind::Intrinsic(_, arguments) => arguments.into_iter().map(Expr).for_each(action),
                    ExprKind::CompoundLiteral(initializer) => Self::for_each_value(initializer, action),
                    ExprKind::Statements(statements) => statements.into_iter().map(Stmt).for_each(action),
                    ExprKind::Verbatim(pieces) => Self::pieces(pieces, action),
                    ExprKind::Integer(..) | ExprKind::Float(..) | ExprKind::String(_) | ExprKind::Query(..) => {}
                    ExprKind::Variable(_) | ExprKind::Global(_) | ExprKind::Function(_) => {}
                }
            }
        }
    };
}

children!(Node, values);
children!(NodeMut, values_mut, mut);

impl<'a> Node<'a> {
    /// This node and all below it, parents first.
    pub fn walk(self, action: &mut impl FnMut(Node<'a>)) {
        action(self);
        self.for_each_child(&mut |child| child.walk(action));
    }

    pub fn walk_all(statements: &'a [Stmt], action: &mut impl FnMut(Node<'a>)) {
        statements.iter().for_each(|statement| Node::Stmt(statement).walk(action));
    }

    pub fn any(self, test: &impl Fn(Node<'a>) -> bool) -> bool {
        let mut found = test(self);
        self.for_each_child(&mut |child| found = found || child.any(test));
        found
    }

    pub fn any_in(statements: &'a [Stmt], test: &impl Fn(Node<'a>) -> bool) -> bool {
        statements.iter().any(|statement| Node::Stmt(statement).any(test))
    }

    /// Whether the node itself is an assignment or a call, or holds statements.
    pub fn may_have_effect(node: Node) -> bool {
        matches!(
            node.as_expression(),
            Some(ExprKind::Assign(..) | ExprKind::Step(..) | ExprKind::Call(..) | ExprKind::Statements(_))
        )
    }

    /// Whether a `break`, or else a `continue`, leaves it.
    pub fn jumps_out(self, is_break: bool) -> bool {
        let mut found = match self.as_statement() {
            Some(StmtKind::Break) => is_break,
            Some(StmtKind::Continue) => !is_break,
            Some(StmtKind::Switch(..)) if is_break => return false,
            _ if matches!(self, Node::Stmt(statement) if statement.is_loop()) => return false,
            _ => false,
        };
        self.for_each_child(&mut |child| found = found || child.jumps_out(is_break));
        found
    }

    /// Whether either does.
    pub fn is_left_by_jump(self) -> bool {
        self.jumps_out(true) || self.jumps_out(false)
    }

    pub fn span(self) -> Span {
        match self {
            Node::Stmt(statement) => statement.span,
            Node::Expr(expression) => expression.span,
        }
    }

    pub fn as_statement(self) -> Option<&'a StmtKind> {
        if let Node::Stmt(statement) = self { Some(&statement.kind) } else { None }
    }

    pub fn as_expression(self) -> Option<&'a ExprKind> {
        if let Node::Expr(expression) = self { Some(&expression.kind) } else { None }
    }

    /// The variable that this node brings into being.
    pub fn declared_variable(self) -> Option<VariableId> {
        match self.as_statement()? {
            StmtKind::Declare(variable, _) => Some(*variable),
            StmtKind::Tlp(tlp) => tlp.index.is_declared.then_some(tlp.index.variable),
            StmtKind::Ilp(ilp) => ilp.lane.is_declared.then_some(ilp.lane.variable),
            _ => None,
        }
    }

    /// Every variable whose name the printed code needs, also as an array's length. It may repeat.
    pub fn for_each_mention(self, program: &Program, action: &mut dyn FnMut(VariableId)) {
        self.walk(&mut |node| match node {
            Node::Stmt(statement) => match &statement.kind {
                StmtKind::Declare(variable, _) => {
                    program.variables[*variable].ty.for_each_mention(program, action)
                }
                StmtKind::Tlp(tlp) => action(tlp.index.variable),
                StmtKind::Ilp(ilp) => action(ilp.lane.variable),
                _ => {}
            },
            Node::Expr(expression) => {
                expression.ty.for_each_mention(program, action);
                match &expression.kind {
                    ExprKind::Variable(variable) => action(*variable),
                    ExprKind::Query(pieces, _) | ExprKind::Verbatim(pieces) => {
                        for piece in pieces {
                            match piece {
                                Piece::Type(ty) => ty.for_each_mention(program, action),
                                Piece::Expr(operand) => Node::Expr(operand).for_each_mention(program, action),
                                Piece::Text(_) | Piece::Label(_) => {}
                            }
                        }
                    }
                    _ => {}
                }
            }
        });
    }
}

impl Type {
    pub fn for_each_mention(&self, program: &Program, action: &mut dyn FnMut(VariableId)) {
        match &*self.kind {
            TypeKind::Pointer(pointee) => pointee.for_each_mention(program, action),
            TypeKind::Array(element, length) => {
                if let Length::Variable(length) = length {
                    Node::Expr(length).for_each_mention(program, action);
                }
                element.for_each_mention(program, action);
            }
            TypeKind::Unknown(Some(expression)) => Node::Expr(expression).for_each_mention(program, action),
            _ => {}
        }
    }
}

impl NodeMut<'_> {
    /// This node and all below it, children first, so that `action` does not meet what it made.
    pub fn rewrite(mut self, action: &mut impl FnMut(NodeMut)) {
        self.reborrow().for_each_child(&mut |child| child.rewrite(action));
        action(self);
    }

    pub fn rewrite_all(statements: &mut [Stmt], action: &mut impl FnMut(NodeMut)) {
        statements.iter_mut().for_each(|statement| NodeMut::Stmt(statement).rewrite(action));
    }

    pub fn reborrow(&mut self) -> NodeMut<'_> {
        match self {
            NodeMut::Stmt(statement) => NodeMut::Stmt(statement),
            NodeMut::Expr(expression) => NodeMut::Expr(expression),
        }
    }
}
