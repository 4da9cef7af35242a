//! Loops whose number of rounds is a constant, and a rough measure of work.

use crate::ir::{BinaryOp, Expr, ExprKind, For, Initializer, Node, Program, StmtKind, VariableId, constant};

pub struct ConstantRange {
    pub counter: VariableId,
    pub values: std::ops::Range<i128>,
}

pub fn trip_count(parts: &For) -> Option<u64> {
    let ConstantRange { values, .. } = constant_range(parts)?;
    u64::try_from(values.end - values.start).ok()
}

/// For `for (i = A; i < B; i++)`, if its body does not assign to `i`.
pub fn constant_range(parts: &For) -> Option<ConstantRange> {
    let (counter, first) = match &parts.start.last()?.kind {
        StmtKind::Declare(counter, Some(Initializer::Value(first))) => (*counter, first),
        StmtKind::Expr(start) => match &start.kind {
            ExprKind::Assign(None, counter, first) => (counter.as_variable()?, &**first),
            _ => return None,
        },
        _ => return None,
    };
    let is_counter = |value: &Expr| value.without_implicit_conversions().as_variable() == Some(counter);
    let end = match &parts.condition.as_ref()?.kind {
        ExprKind::Binary(BinaryOp::Less, left, end) if is_counter(left) => constant::integer_value(end)?,
        ExprKind::Binary(BinaryOp::LessOrEqual, left, last) if is_counter(left) => {
            constant::integer_value(last)? + 1
        }
        _ => return None,
    };
    let counts_up = matches!(&parts.step.as_ref()?.kind, ExprKind::Step(step, target) if step.is_increment && is_counter(target));
    let changes_counter = |node: Node| matches!(node.as_expression(), Some(ExprKind::Assign(_, target, _) | ExprKind::Step(_, target)) if is_counter(target));
    let values = constant::integer_value(first)?..end;
    (counts_up && !Node::Stmt(&parts.body).any(&changes_counter)).then_some(ConstantRange { counter, values })
}

/// Roughly how many operations the code does for one site. None if there is no telling.
pub fn work(program: &Program, node: Node) -> Option<u64> {
    work_within(program, node, 0)
}

fn work_within(program: &Program, node: Node, call_depth: u32) -> Option<u64> {
    const LIBRARY_CALL: u64 = 100;
    const DEEPEST_CALL: u32 = 4;
    let (rounds, own) = match (node.as_statement(), node.as_expression()) {
        (Some(StmtKind::For(parts)), _) => (trip_count(parts)?, 0),
        (Some(StmtKind::While(..) | StmtKind::Goto(_)), _) | (_, Some(ExprKind::Verbatim(_))) => return None,
        (Some(StmtKind::DoWhile(_, condition)), _) if constant::integer_value(condition) != Some(0) => {
            return None;
        }
        (_, Some(ExprKind::Call(callee, _))) => match &program.functions[callee.as_function()?] {
            function if function.library.is_some() => (1, LIBRARY_CALL),
            _ if call_depth == DEEPEST_CALL => return None,
            function => {
                let mut body = function.definition.as_ref()?.body.iter();
                (
                    1,
                    body.try_fold(0u64, |sum, part| {
                        sum.checked_add(work_within(program, Node::Stmt(part), call_depth + 1)?)
                    })?,
                )
            }
        },
        _ => (1, 1),
    };
    let mut total = Some(own);
    node.for_each_child(&mut |child| {
        total = total.and_then(|sum| sum.checked_add(work_within(program, child, call_depth)?))
    });
    total?.checked_mul(rounds)
}
