//! Integer arithmetic, logic and bit manipulation.

use super::Operation;
use super::function::Body;
use crate::ptx::Type;
use crate::{Result, fail};

pub fn translate<'a>(body: &mut Body<'a, '_>, operation: &mut Operation<'a>) -> Result<Option<String>> {
    let family = match operation.opcode {
        "add" | "addc" | "sub" | "subc" => add,
        "mul" | "mad" | "madc" | "mul24" | "mad24" => multiply,
        "div" | "rem" | "min" | "max" | "and" | "or" | "xor" => binary,
        "abs" | "neg" | "not" | "cnot" | "popc" | "clz" | "brev" | "bfind" => unary,
        "shl" | "shr" | "shf" | "bfe" | "bfi" | "bmsk" | "szext" | "prmt" | "lop3" | "sad" => other,
        _ => return Ok(None),
    };
    let of = operation.take_type()?;
    if of.is_float() {
        fail!("the executor knows this instruction only for integers");
    }
    let (result, value) = family(body, operation, of)?;
    body.result(operation, result, &value).map(Some)
}

fn add(body: &mut Body<'_, '_>, operation: &mut Operation<'_>, of: Type) -> Result<(Type, String)> {
    let [a, b] = body.sources(operation, [of, of])?;
    let sign = if operation.opcode.starts_with("add") { '+' } else { '-' };
    if of == Type::S32 && operation.take("sat") {
        return Ok((of, format!("clamp((s64){a} {sign} {b}, INT32_MIN, INT32_MAX)")));
    }
    Ok((of, sum(operation, of, &a, sign, &b)))
}

/// `a + b` or `a - b`, which reads the carry flag if the opcode ends in c, and writes it under `.cc`.
///
/// A subtraction adds the complement, so the flag means "no borrow". The manual speaks of a borrow,
/// but nvcc's own 128-bit division follows `subc.cc` with `addc` and relies on this.
fn sum(operation: &mut Operation<'_>, of: Type, a: &str, sign: char, b: &str) -> String {
    let (reads_carry, writes_carry) = (operation.opcode.ends_with('c'), operation.take("cc"));
    if !reads_carry && !writes_carry {
        return format!("{a} {sign} {b}");
    }
    let (complement, first_carry) = if sign == '-' { ("~", "1") } else { ("", "0") };
    let carry = if reads_carry { "carry" } else { first_carry };
    let unsigned = of.unsigned();
    let total = format!("(u128)({unsigned}){a} + ({unsigned}){complement}{b} + {carry}");
    if writes_carry { format!("keep_carry({total}, {}, &carry)", of.bits) } else { total }
}

fn multiply(body: &mut Body<'_, '_>, operation: &mut Operation<'_>, of: Type) -> Result<(Type, String)> {
    let part = operation.require_any(&["lo", "hi", "wide"])?;
    let wide = Type { bits: of.bits * 2, ..of };
    let result = if part == "wide" { wide } else { of };
    let (a, b, addend) = if operation.opcode.starts_with("mad") {
        let [a, b, addend] = body.sources(operation, [of, of, result])?;
        (a, b, Some(addend))
    } else {
        let [a, b] = body.sources(operation, [of, of])?;
        (a, b, None)
    };
    let product = if operation.opcode.ends_with("24") {
        format!("({wide})({a} << 8 >> 8) * ({b} << 8 >> 8) >> {}", if part == "hi" { 16 } else { 0 })
    } else {
        match part {
            "lo" => format!("{a} * {b}"),
            "hi" => format!("({wide}){a} * {b} >> {}", of.bits),
            _ => format!("({wide}){a} * {b}"),
        }
    };
    Ok(match addend {
        Some(addend) => (result, sum(operation, result, &format!("({result})({product})"), '+', &addend)),
        None => (result, product),
    })
}

fn binary(body: &mut Body<'_, '_>, operation: &mut Operation<'_>, of: Type) -> Result<(Type, String)> {
    let [a, b] = body.sources(operation, [of, of])?;
    // PTX leaves division by zero unspecified and does not trap; nor does it on the one quotient that overflows.
    let divided = |operator: char, by_minus_one: &str| match of.is_signed() {
        true => format!("{b} == 0 ? -1 : {b} == -1 ? {by_minus_one} : {a} {operator} {b}"),
        false => format!("{b} == 0 ? ({of})-1 : {a} {operator} {b}"),
    };
    let value = match operation.opcode {
        "div" => divided('/', &format!("-{a}")),
        "rem" => divided('%', "0"),
        "min" => format!("{a} < {b} ? {a} : {b}"),
        "max" => format!("{a} > {b} ? {a} : {b}"),
        "and" => format!("{a} & {b}"),
        "or" => format!("{a} | {b}"),
        _ => format!("{a} ^ {b}"),
    };
    Ok((of, value))
}

fn unary(body: &mut Body<'_, '_>, operation: &mut Operation<'_>, of: Type) -> Result<(Type, String)> {
    let [a] = body.sources(operation, [of])?;
    let bits = of.bits;
    Ok(match operation.opcode {
        "abs" => (of, format!("{a} < 0 ? -{a} : {a}")),
        "neg" => (of, format!("-{a}")),
        "not" if of != Type::PREDICATE => (of, format!("~{a}")),
        "not" | "cnot" => (of, format!("!{a}")),
        "popc" => (Type::U32, format!("__builtin_popcountll({a})")),
        "clz" => (Type::U32, format!("{bits} - significant_bits({a})")),
        "brev" => (of, format!("reverse_bits({a}) >> {}", 64 - bits)),
        _ => {
            let length = format!("significant_bits({a} < 0 ? ~{a} : {a})");
            match operation.take("shiftamt") {
                true => (Type::U32, format!("{length} == 0 ? ~0u : {bits} - {length}")),
                false => (Type::U32, format!("{length} - 1")),
            }
        }
    })
}

fn other(body: &mut Body<'_, '_>, operation: &mut Operation<'_>, of: Type) -> Result<(Type, String)> {
    const COUNT: Type = Type::U32;
    let bits = of.bits;
    let is_signed = u8::from(of.is_signed());
    let value = match operation.opcode {
        "shl" | "shr" => {
            let [a, count] = body.sources(operation, [of, COUNT])?;
            match operation.opcode {
                "shl" => format!("{count} < {bits} ? {a} << {count} : 0"),
                _ if of.is_signed() => format!("{a} >> ({count} < {bits} ? {count} : {bits} - 1)"),
                _ => format!("{count} < {bits} ? {a} >> {count} : 0"),
            }
        }
        "shf" => {
            let [low, high, count] = body.sources(operation, [of, of, COUNT])?;
            let count = limited(operation.require_any(&["clamp", "wrap"])?, &count);
            match operation.require_any(&["l", "r"])? {
                "l" => format!("((u64){high} << 32 | {low}) << {count} >> 32"),
                _ => format!("((u64){high} << 32 | {low}) >> {count}"),
            }
        }
        "bfe" => {
            let [a, start, length] = body.sources(operation, [of, COUNT, COUNT])?;
            format!("extract_field({a}, {start}, {length}, {is_signed})")
        }
        "bfi" => format!("insert_field({})", body.sources(operation, [of, of, COUNT, COUNT])?.join(", ")),
        "bmsk" => {
            let [start, length] = body.sources(operation, [COUNT, COUNT])?;
            let mode = operation.require_any(&["clamp", "wrap"])?;
            format!("low_bits({}) << {}", limited(mode, &length), limited(mode, &start))
        }
        "szext" => {
            let [a, length] = body.sources(operation, [of, COUNT])?;
            let length = limited(operation.require_any(&["clamp", "wrap"])?, &length);
            format!("extract_field({a}, 0, {length}, {is_signed})")
        }
        "prmt" => format!("permute_bytes({})", body.sources(operation, [of; 3])?.join(", ")),
        "lop3" => format!("look_up_bits({})", body.sources(operation, [of; 4])?.join(", ")),
        _ => {
            let [a, b, c] = body.sources(operation, [of; 3])?;
            format!("{c} + ({a} < {b} ? {b} - {a} : {a} - {b})")
        }
    };
    Ok((of, value))
}

fn limited(mode: &str, count: &str) -> String {
    if mode == "clamp" { format!("clamp({count}, 0, 32)") } else { format!("({count} & 31)") }
}
