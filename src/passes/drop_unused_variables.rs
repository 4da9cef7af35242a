//! Drops the declarations that lifting and outlining have left with no use.

use rustc_hash::FxHashSet;

use crate::ir::{ExprKind, Node, NodeMut, Program, StmtKind};

pub fn drop_unused_variables(program: &mut Program) {
    for function in super::defined_functions(program) {
        program.edit(function, |program, definition| {
            let mut used = FxHashSet::default();
            for statement in &definition.body {
                Node::Stmt(statement).for_each_mention(program, &mut |variable| _ = used.insert(variable));
            }
            NodeMut::rewrite_all(&mut definition.body, &mut |node| {
                if let NodeMut::Stmt(statement) = node
                    && let StmtKind::Declare(variable, _) = statement.kind
                    && !used.contains(&variable)
                    && !program.variables[variable].attributes.has_cleanup
                    && !Node::Stmt(statement).any(&may_have_effect)
                {
                    statement.kind = StmtKind::Empty;
                }
            });
        });
    }
}

fn may_have_effect(node: Node) -> bool {
    let Node::Expr(expression) = node else { return false };
    use ExprKind::{Assign, Call, Intrinsic, Statements, Step, Verbatim};
    expression.ty.qualifiers.volatile
        || matches!(
            expression.kind,
            Assign(..) | Step(..) | Call(..) | Intrinsic(..) | Statements(_) | Verbatim(_)
        )
}
