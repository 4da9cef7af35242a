//! Floating-point arithmetic.
//!
//! An instruction without a rounding modifier rounds to nearest and is never fused. An approximate
//! one is computed in double precision and rounded, which is within every bound that PTX gives.

use super::Operation;
use super::function::Body;
use crate::ptx::Type;
use crate::{Result, fail};

pub fn translate<'a>(body: &mut Body<'a, '_>, operation: &mut Operation<'a>) -> Result<Option<String>> {
    let arity = match operation.opcode {
        "abs" | "neg" | "sqrt" | "rsqrt" | "rcp" | "sin" | "cos" | "tanh" | "ex2" | "lg2" => 1,
        "add" | "sub" | "mul" | "div" | "min" | "max" | "copysign" => 2,
        "fma" | "mad" => 3,
        _ => return Ok(None),
    };
    if !operation.peek_type().is_some_and(Type::is_float) {
        return Ok(None);
    }
    let of = operation.take_type()?;
    let flushes = operation.take("ftz");
    let mut sources = match arity {
        1 => body.sources(operation, [of; 1])?.to_vec(),
        2 => body.sources(operation, [of; 2])?.to_vec(),
        _ => body.sources(operation, [of; 3])?.to_vec(),
    };
    if flushes {
        sources = sources.iter().map(|source| format!("flush_{of}({source})")).collect();
    }
    let suffix = if of == Type::F32 { "f" } else { "" };
    let a = &sources[0];
    let mut value = match operation.opcode {
        "abs" => format!("__builtin_fabs{suffix}({a})"),
        "neg" => format!("-{a}"),
        "copysign" => format!("__builtin_copysign{suffix}({}, {a})", sources[1]),
        "min" | "max" => {
            let keeps_nan = u8::from(operation.take("NaN"));
            format!("{}_{of}({a}, {}, {keeps_nan})", operation.opcode, sources[1])
        }
        _ => {
            let value = match operation.take("approx") {
                true => approximate(operation.opcode, of, flushes, &sources)?,
                false => rounded(operation, of, suffix, &sources)?,
            };
            if of == Type::F32 { format!("canonical_f32({value})") } else { value }
        }
    };
    if flushes {
        value = format!("flush_{of}({value})");
    }
    if operation.take("sat") {
        value = format!("saturate({value})");
    }
    body.result(operation, of, &value).map(Some)
}

/// Takes a rounding modifier, and names its mode in `module.h` unless it is to nearest.
pub fn directed_rounding(operation: &mut Operation<'_>) -> Option<&'static str> {
    match operation.take_any(&["rn", "rz", "rm", "rp"])? {
        "rz" => Some("ROUND_TO_ZERO"),
        "rm" => Some("ROUND_DOWN"),
        "rp" => Some("ROUND_UP"),
        _ => None,
    }
}

fn rounded(operation: &mut Operation<'_>, of: Type, suffix: &str, sources: &[String]) -> Result<String> {
    let source = |position: usize| sources.get(position).map_or("0", String::as_str);
    let (a, b, c) = (source(0), source(1), source(2));
    let (code, a, b, nearest) = match operation.opcode {
        "add" => ('+', a, b, format!("{a} + {b}")),
        "sub" => ('-', a, b, format!("{a} - {b}")),
        "mul" => ('*', a, b, format!("{a} * {b}")),
        "div" => {
            operation.take("full");
            ('/', a, b, format!("{a} / {b}"))
        }
        "rcp" => ('/', "1", a, format!("1 / {a}")),
        "sqrt" => ('s', a, b, format!("__builtin_sqrt{suffix}({a})")),
        "fma" | "mad" => ('f', a, b, format!("__builtin_fma{suffix}({a}, {b}, {c})")),
        _ => fail!("the executor knows this instruction only with .approx"),
    };
    Ok(match directed_rounding(operation) {
        Some(mode) => format!("executor_round_{of}({mode}, '{code}', {a}, {b}, {c})"),
        None => nearest,
    })
}

fn approximate(opcode: &str, of: Type, flushes: bool, sources: &[String]) -> Result<String> {
    // The flushing double forms use only the upper word of the operand, and give only that of the result.
    let narrowed =
        |value: &str| if of == Type::F64 && flushes { format!("upper_word({value})") } else { value.into() };
    let a = narrowed(&sources[0]);
    Ok(narrowed(&match opcode {
        "rcp" => format!("1.0 / {a}"),
        "rsqrt" => format!("1.0 / __builtin_sqrt({a})"),
        "div" => format!("divide_approximately({a}, {})", sources[1]),
        "sqrt" | "sin" | "cos" | "tanh" => format!("__builtin_{opcode}({a})"),
        "ex2" => format!("__builtin_exp2({a})"),
        "lg2" => format!("__builtin_log2({a})"),
        _ => fail!("the executor does not know the modifier .approx here"),
    }))
}
