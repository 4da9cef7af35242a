//! Turns the statement of an `atomic` directive into atomic operations.

use super::build::{assignment, block, define};
use crate::ir::{
    BinaryOp, Conversion, Directive, Expr, ExprKind, Float, Intrinsic, Node, Program, Stmt, StmtKind, Type,
    TypeKind, UnaryOp,
};
use crate::syntax::directives::Meaning;

/// `place = place operator operand`, or the same with the two swapped, or `place = operand`.
struct Update<'a> {
    place: &'a Expr,
    operator: Option<BinaryOp>,
    operand: Expr,
    is_swapped: bool,
}

/// Gives nothing for a statement that has none of the forms.
pub fn lower(program: &mut Program, directive: &Directive, statement: &Stmt) -> Option<Stmt> {
    let has = |meaning| directive.clause(meaning).is_some();
    let statements = if let StmtKind::Block(inner) = &statement.kind {
        &inner[..]
    } else {
        std::slice::from_ref(statement)
    };
    let filled = statements.iter().filter(|it| !matches!(it.kind, StmtKind::Empty));
    let parts: Vec<&Expr> = filled
        .map(|it| if let StmtKind::Expr(part) = &it.kind { Some(part) } else { None })
        .collect::<Option<_>>()?;
    let (update, capture) = match parts[..] {
        [only] if has(Meaning::Read) => {
            let (target, place) = plain_assignment(only).filter(|(_, place)| is_suitable(program, place))?;
            let load = ExprKind::Intrinsic(Intrinsic::AtomicLoad, vec![place.clone().address()]);
            return Some(assignment(target.clone(), Expr::new(load, place.ty.unqualified(), only.span)));
        }
        [only] if has(Meaning::Write) => {
            let ExprKind::Assign(None, place, value) = &only.kind else { return None };
            let store =
                ExprKind::Intrinsic(Intrinsic::AtomicStore, vec![place.clone().address(), (**value).clone()]);
            return is_suitable(program, place)
                .then(|| Stmt::expression(Expr::new(store, Type::void(), only.span)));
        }
        [only] if has(Meaning::Capture) => {
            let (target, value) = plain_assignment(only)?;
            (
                update(program, value)?,
                Some((target, matches!(value.kind, ExprKind::Step(step, _) if step.is_postfix))),
            )
        }
        [only] => (update(program, only)?, None),
        [first, second] if has(Meaning::Capture) => {
            let captures = |read, change, is_before: bool| {
                let (target, place) = plain_assignment(read)?;
                let change = update(program, change).or_else(|| overwrite(change).filter(|_| is_before))?;
                change.place.is_same_as(place).then_some((change, Some((target, is_before))))
            };
            captures(first, second, true).or_else(|| captures(second, first, false))?
        }
        _ => return None,
    };
    is_suitable(program, update.place)
        .then(|| Stmt::sequence(perform(program, update, capture), statement.span))
}

fn is_suitable(program: &Program, place: &Expr) -> bool {
    let is_bit_field = matches!(&place.kind, ExprKind::Member(whole, index) if program.field(whole, *index).is_some_and(|it| it.bit_width.is_some()));
    let size = crate::ir::layout::of(program, &place.ty).map(|it| it.size);
    place.is_lvalue() && place.ty.is_scalar() && size.is_some_and(|it| it <= 8) && !is_bit_field
}

fn plain_assignment(expression: &Expr) -> Option<(&Expr, &Expr)> {
    let ExprKind::Assign(None, target, value) = &expression.kind else { return None };
    Some((target, value.without_implicit_conversions()))
}

fn overwrite(expression: &Expr) -> Option<Update<'_>> {
    let ExprKind::Assign(None, place, value) = &expression.kind else { return None };
    Some(Update { place, operator: None, operand: (**value).clone(), is_swapped: false })
}

fn update<'a>(program: &Program, expression: &'a Expr) -> Option<Update<'a>> {
    let (place, operator, operand, is_swapped) = match &expression.kind {
        ExprKind::Step(step, place) => {
            let one = program.int(1, expression.span);
            let is_wide = place.ty.is_arithmetic() && place.ty.integer().is_none_or(|it| it.bytes >= 4);
            let one = if is_wide { one.coerce(&place.ty) } else { one };
            (place, if step.is_increment { BinaryOp::Add } else { BinaryOp::Subtract }, one, false)
        }
        ExprKind::Assign(Some(operator), place, operand) => (place, *operator, (**operand).clone(), false),
        ExprKind::Assign(None, place, value) => match &value.without_implicit_conversions().kind {
            ExprKind::Binary(operator, ..)
                if operator.is_comparison() || operator.is_logical() || *operator == BinaryOp::Comma =>
            {
                return None;
            }
            ExprKind::Binary(operator, left, right) if left.is_same_as(place) => {
                (place, *operator, (**right).clone(), false)
            }
            ExprKind::Binary(operator, left, right) if right.is_same_as(place) => {
                (place, *operator, (**left).clone(), true)
            }
            ExprKind::Binary(operator, ..) => (place, *operator, without_first_term(value, place)?, false),
            _ => return None,
        },
        _ => return None,
    };
    let is_chain = matches!(&expression.kind, ExprKind::Assign(None, _, value) if is_long_sum(value, place));
    Some(Update {
        place,
        operator: Some(if is_chain { BinaryOp::Add } else { operator }),
        operand,
        is_swapped,
    })
}

fn is_long_sum(value: &Expr, place: &Expr) -> bool {
    matches!(&value.without_implicit_conversions().kind, ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, left, right)
        if !left.is_same_as(place) && !right.is_same_as(place))
}

/// In `x + a - b`, the `a - b`; and in `x * a * b`, the `a * b`.
fn without_first_term(value: &Expr, place: &Expr) -> Option<Expr> {
    use BinaryOp::{Add, BitAnd, BitOr, BitXor, Multiply, Subtract};
    let whole = value.without_implicit_conversions();
    let ExprKind::Binary(operator, left, right) = &whole.kind else { return None };
    if left.is_same_as(place) {
        let term = (**right).clone();
        return Some(if *operator == Subtract {
            term.unary(UnaryOp::Negate, whole.ty.clone())
        } else {
            term
        });
    }
    let ExprKind::Binary(inner, ..) = &left.without_implicit_conversions().kind else { return None };
    let associates = matches!((operator, inner), (Add | Subtract, Add | Subtract))
        || (operator == inner && matches!(operator, Multiply | BitAnd | BitOr | BitXor));
    let rest = without_first_term(left, place).filter(|_| associates && whole.ty.is_arithmetic())?;
    Some(rest.convert(Conversion::Cast, whole.ty.clone()).binary(*operator, (**right).clone()))
}

/// `capture` is where a value goes, and whether it is the one from before.
fn perform(program: &mut Program, update: Update, capture: Option<(&Expr, bool)>) -> Vec<Stmt> {
    let Update { place, operator, operand, is_swapped } = update;
    let (ty, span, mut statements) = (place.ty.unqualified(), place.span, Vec::new());
    let has_effect = |node: Node| {
        matches!(node.as_expression(), Some(ExprKind::Assign(..) | ExprKind::Step(..) | ExprKind::Call(..)))
    };
    let mut address = place.clone().address();
    if Node::Expr(place).any(&has_effect) {
        address = define(program, &mut statements, "place", address.ty.clone(), address);
    }
    let is_added = operator == Some(BinaryOp::Add) || (operator == Some(BinaryOp::Subtract) && !is_swapped);
    let has_addition = match *ty.kind {
        TypeKind::Integer(integer) => integer.bytes >= 4,
        TypeKind::Float(float) => float != Float::Long,
        _ => false,
    };
    let is_direct = is_added && has_addition && operand.ty.matches(&ty) && !place.ty.qualifiers.volatile;
    let operand = match is_direct && capture.is_none_or(|(_, is_before)| is_before) {
        true => operand,
        false => define(program, &mut statements, "operand", operand.ty.unqualified().constant(), operand),
    };
    let result_of = |program: &Program, before: Expr| {
        let Some(operator) = operator else { return operand.clone() };
        let before = match () {
            _ if ty.is_pointer() => before,
            _ if operator.is_shift() && ty.integer().is_some_and(|it| it.bytes < 4) => {
                before.coerce(&program.machine.int())
            }
            _ if operator.is_shift() => before,
            _ => before.coerce(&operand.ty),
        };
        let result = if is_swapped {
            operand.clone().binary(operator, before)
        } else {
            before.binary(operator, operand.clone())
        };
        if ty.is_pointer() { Expr { ty: ty.clone(), ..result } } else { result.coerce(&ty) }
    };
    if is_direct {
        let term = if operator == Some(BinaryOp::Subtract) {
            operand.clone().unary(UnaryOp::Negate, ty.clone())
        } else {
            operand.clone()
        };
        let before =
            Expr::new(ExprKind::Intrinsic(Intrinsic::AtomicAdd, vec![address, term]), ty.clone(), span);
        statements.push(match capture {
            None => Stmt::expression(before),
            Some((target, is_before)) => {
                assignment(target.clone(), if is_before { before } else { result_of(program, before) })
            }
        });
        return statements;
    }
    let load = Expr::new(ExprKind::Intrinsic(Intrinsic::AtomicLoad, vec![address.clone()]), ty.clone(), span);
    let before = define(program, &mut statements, "before", ty.clone(), load);
    let after = program.add_variable("after", ty.clone(), span);
    statements.push(Stmt::declare(after, None, span));
    let (after, int) = (program.variable(after, span), program.machine.int());
    let operands = vec![address, before.clone().address(), after.clone().address()];
    let fails = Expr::new(ExprKind::Intrinsic(Intrinsic::AtomicReplace, operands), int.clone(), span)
        .unary(UnaryOp::Not, int);
    let attempt = block(vec![assignment(after.clone(), result_of(program, before.clone()))], span);
    statements.push(Stmt::new(StmtKind::DoWhile(Box::new(attempt), fails), span));
    statements.extend(
        capture.map(|(target, is_before)| assignment(target.clone(), if is_before { before } else { after })),
    );
    statements
}
