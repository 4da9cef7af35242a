//! Makes each ILP a plain loop over the running lanes.

use crate::ir::{
    BinaryOp, Conversion, Expr, ExprKind, For, Ilp, Intrinsic, NodeMut, Piece, Program, Step, Stmt, StmtKind,
};

/// `count` is the number of running lanes. `hint` gives the pragma, if any, for an ILP's loop.
pub fn lower_lanes(
    program: &Program,
    body: &mut [Stmt],
    count: &Expr,
    hint: &dyn Fn(&Ilp) -> Option<&'static str>,
) {
    NodeMut::rewrite_all(body, &mut |node| match node {
        NodeMut::Expr(expression) if matches!(expression.kind, ExprKind::Intrinsic(Intrinsic::Lanes, _)) => {
            *expression = Expr { span: expression.span, ..count.clone() };
        }
        NodeMut::Stmt(statement) if matches!(statement.kind, StmtKind::Ilp(_)) => {
            let StmtKind::Ilp(ilp) = std::mem::replace(&mut statement.kind, StmtKind::Empty) else { return };
            statement.pragmas.extend(hint(&ilp).map(|pragma| vec![Piece::Text(pragma.into())]));
            statement.kind = StmtKind::For(Box::new(lane_loop(program, *ilp, count)));
        }
        _ => {}
    });
}

fn lane_loop(program: &Program, Ilp { lane, body, .. }: Ilp, count: &Expr) -> For {
    let counter = program.variable(lane.variable, lane.span);
    let zero = program.int(0, lane.span).coerce(&counter.ty);
    let start = match lane.is_declared {
        true => Stmt::declare(lane.variable, Some(zero), lane.span),
        false => Stmt::expression(counter.clone().assign(zero)),
    };
    let is_int = counter.ty.matches(&count.ty);
    let end = if is_int {
        count.clone()
    } else {
        count.clone().convert(Conversion::Cast, counter.ty.unqualified())
    };
    let condition = Expr { ty: program.machine.int(), ..counter.clone().binary(BinaryOp::Less, end) };
    let (ty, step) = (counter.ty.unqualified(), Step { is_increment: true, is_postfix: true });
    let step = Expr::new(ExprKind::Step(step, Box::new(counter)), ty, lane.span);
    For { start: vec![start], condition: Some(condition), step: Some(step), body, schedule: None }
}
