//! Comparisons and selections.

use super::Operation;
use super::function::Body;
use crate::Result;
use crate::ptx::{Operand, Type};

pub fn translate<'a>(body: &mut Body<'a, '_>, operation: &mut Operation<'a>) -> Result<Option<String>> {
    Ok(Some(match operation.opcode {
        "setp" => {
            let of = operation.take_type()?;
            let (holds, fails) = condition(body, operation, of)?;
            match &operation.operands[0] {
                Operand::Pair(pair) => format!(
                    "{{ _Bool holds = {holds}, fails = {fails}; {} {} }}",
                    body.write(&pair[0], Type::PREDICATE, "holds")?,
                    body.write(&pair[1], Type::PREDICATE, "fails")?
                ),
                _ => body.result(operation, Type::PREDICATE, &holds)?,
            }
        }
        "set" => {
            let (result, of) = (operation.take_type()?, operation.take_type()?);
            let (holds, _) = condition(body, operation, of)?;
            body.result(
                operation,
                result,
                &format!("{holds} ? {} : 0", if result.is_float() { 1 } else { -1 }),
            )?
        }
        "selp" => {
            let of = operation.take_type()?;
            let [a, b, choice] = body.sources(operation, [of, of, Type::PREDICATE])?;
            body.result(operation, of, &format!("{choice} ? {a} : {b}"))?
        }
        "slct" => {
            let (of, tested) = (operation.take_type()?, operation.take_type()?);
            let [a, b, choice] = body.sources(operation, [of, of, tested])?;
            let choice = if operation.take("ftz") { format!("flush_f32({choice})") } else { choice };
            body.result(operation, of, &format!("{choice} >= 0 ? {a} : {b}"))?
        }
        "testp" => {
            let of = operation.take_type()?;
            let [a] = body.sources(operation, [of])?;
            let classes = ["finite", "infinite", "number", "notanumber", "normal", "subnormal"];
            let test = match operation.require_any(&classes)? {
                "finite" => format!("__builtin_isfinite({a})"),
                "infinite" => format!("__builtin_isinf({a})"),
                "number" => format!("{a} == {a}"),
                "notanumber" => format!("{a} != {a}"),
                // PTX counts the zeros as normal.
                "normal" => format!("__builtin_isnormal({a}) || {a} == 0"),
                _ => format!("__builtin_fpclassify(0, 0, 0, 1, 0, {a})"),
            };
            body.result(operation, Type::PREDICATE, &test)?
        }
        _ => return Ok(None),
    }))
}

/// The comparison and its opposite, each combined with the predicate operand if there is one.
fn condition(body: &mut Body<'_, '_>, operation: &mut Operation<'_>, of: Type) -> Result<(String, String)> {
    let (mut a, mut b, combined) = match operation.take_any(&["and", "or", "xor"]) {
        Some(combination) => {
            let [a, b, c] = body.sources(operation, [of, of, Type::PREDICATE])?;
            let operator = match combination {
                "and" => '&',
                "or" => '|',
                _ => '^',
            };
            (a, b, format!(" {operator} {c}"))
        }
        None => {
            let [a, b] = body.sources(operation, [of, of])?;
            (a, b, String::new())
        }
    };
    if of == Type::F32 && operation.take("ftz") {
        (a, b) = (format!("flush_f32({a})"), format!("flush_f32({b})"));
    }
    let relations: &[&str] = match of.is_float() {
        true => &["eq", "ne", "lt", "le", "gt", "ge", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"],
        false if of.is_signed() => &["eq", "ne", "lt", "le", "gt", "ge"],
        false => &["eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"],
    };
    let test = match operation.require_any(relations)? {
        "eq" => format!("{a} == {b}"),
        "ne" if of.is_float() => format!("__builtin_islessgreater({a}, {b})"),
        "ne" | "neu" => format!("{a} != {b}"),
        "lt" | "lo" => format!("{a} < {b}"),
        "le" | "ls" => format!("{a} <= {b}"),
        "gt" | "hi" => format!("{a} > {b}"),
        "ge" | "hs" => format!("{a} >= {b}"),
        "equ" => format!("!__builtin_islessgreater({a}, {b})"),
        "ltu" => format!("!({a} >= {b})"),
        "leu" => format!("!({a} > {b})"),
        "gtu" => format!("!({a} <= {b})"),
        "geu" => format!("!({a} < {b})"),
        "num" => format!("!__builtin_isunordered({a}, {b})"),
        _ => format!("__builtin_isunordered({a}, {b})"),
    };
    Ok((format!("(({test}){combined})"), format!("((!({test})){combined})")))
}
