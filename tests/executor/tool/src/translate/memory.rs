//! Loads, stores, atomics and address spaces.
//!
//! The stand-in checks every access and says where the bytes really are. Addresses in each space
//! equal generic ones, except shared addresses, which must fit in 32 bits.

use super::Operation;
use super::function::{Binding, Body};
use crate::ptx::{Operand, Type};
use crate::{Result, fail};

const SPACES: &[&str] =
    &["global", "const", "shared", "shared::cta", "local", "param", "param::entry", "param::func"];
/// One thread runs at a time, which is stronger than any ordering or scope.
const ORDERINGS: &[&str] = &["volatile", "relaxed", "acquire", "release", "acq_rel", "sc"];
const SCOPES: &[&str] = &["cta", "gl", "gpu", "sys"];
const CACHE_HINTS: &[&str] = &[
    "weak",
    "ca",
    "cg",
    "cs",
    "lu",
    "cv",
    "wb",
    "wt",
    "L1",
    "L2",
    "L1::evict_normal",
    "L1::evict_first",
    "L1::evict_last",
    "L1::evict_unchanged",
    "L1::no_allocate",
    "L2::64B",
    "L2::128B",
    "L2::256B",
];

pub fn translate<'a>(body: &mut Body<'a, '_>, operation: &mut Operation<'a>) -> Result<Option<String>> {
    Ok(Some(match operation.opcode {
        "ld" | "ldu" | "st" => transfer(body, operation)?,
        "atom" | "red" => atomic(body, operation)?,
        "cvta" => {
            let of = operation.take_type()?;
            let [address] = body.sources(operation, [of])?;
            let sign = if operation.take("to") { '-' } else { '+' };
            let base = if operation.require_any(SPACES)?.starts_with("shared") { "ARENA_START" } else { "0" };
            body.result(operation, of, &format!("{address} {sign} {base}"))?
        }
        "isspacep" => {
            let space = access_flag(Some(operation.require_any(SPACES)?));
            let [address] = body.sources(operation, [Type::U64])?;
            body.result(operation, Type::PREDICATE, &format!("executor_space_of({address}) == {space}"))?
        }
        "membar" | "fence" => {
            operation.take_any(ORDERINGS);
            operation.require_any(SCOPES)?;
            ";".into()
        }
        "prefetch" => {
            operation.take_any(SPACES);
            operation.require_any(CACHE_HINTS)?;
            ";".into()
        }
        "alloca" | "stacksave" | "stackrestore" => stack(body, operation)?,
        _ => return Ok(None),
    }))
}

fn access_flag(space: Option<&str>) -> &'static str {
    match space {
        None => "ACCESS_ANY_SPACE",
        Some("global") => "ACCESS_GLOBAL",
        Some("const") => "ACCESS_CONSTANT",
        Some("local") => "ACCESS_LOCAL",
        Some("shared" | "shared::cta") => "ACCESS_SHARED",
        Some(_) => "ACCESS_PARAMETER",
    }
}

/// A C pointer to the `size` bytes at an address operand. `purpose` is empty for a plain load.
fn reach(
    body: &mut Body<'_, '_>,
    operand: &Operand<'_>,
    space: Option<&str>,
    size: u64,
    purpose: &str,
) -> Result<String> {
    let Operand::Address(base, offset) = operand else { fail!("the executor expected an address") };
    if let Operand::Name(name) = **base
        && let Some(Binding::Parameter { pointer, size: available, .. }) = body.look_up(name)
    {
        if offset.saturating_add(size) > available {
            fail!("the access lies outside `{name}`");
        }
        return Ok(format!("({pointer} + {offset})"));
    }
    let address = format!("{} + {offset}u", body.read(base, Type::U64)?);
    Ok(match access_flag(space) {
        "ACCESS_LOCAL" => {
            format!("executor_reach_local({address}, {size}, {})", u8::from(!purpose.is_empty()))
        }
        "ACCESS_SHARED" => {
            format!("executor_reach(ARENA_START + (u32)({address}), {size}, ACCESS_SHARED{purpose})")
        }
        // A function's parameter has moved to local memory if it has an address.
        "ACCESS_PARAMETER" => {
            format!("executor_reach({address}, {size}, ACCESS_PARAMETER | ACCESS_LOCAL{purpose})")
        }
        flag => format!("executor_reach({address}, {size}, {flag}{purpose})"),
    })
}

fn transfer(body: &mut Body<'_, '_>, operation: &mut Operation<'_>) -> Result<String> {
    let of = operation.take_type()?;
    let space = operation.take_any(SPACES);
    let may_be_waiting = operation.take_any(ORDERINGS).is_some();
    operation.take_any(SCOPES);
    while operation.take_any(CACHE_HINTS).is_some() {}
    let is_store = operation.opcode == "st";
    let [first, second] = operation.operands()?;
    let (address, data) = if is_store { (first, second) } else { (second, first) };
    let elements = match data {
        Operand::Vector(elements) => {
            operation.take(&format!("v{}", elements.len()));
            elements.as_slice()
        }
        _ => std::slice::from_ref(data),
    };
    let purpose = match is_store {
        true => " | ACCESS_WRITE",
        false if operation.take("nc") => " | ACCESS_NON_COHERENT",
        false => "",
    };
    let pointer = reach(body, address, space, of.bytes() * elements.len() as u64, purpose)?;
    let mut code = String::from(if may_be_waiting && !is_store { "executor_poll(); " } else { "" });
    let is_scalar = elements.len() == 1;
    if !is_scalar {
        code += &format!("{{ {of} *data = ({of} *){pointer};");
    }
    for (position, element) in elements.iter().enumerate() {
        let place = if is_scalar { format!("*({of} *){pointer}") } else { format!("data[{position}]") };
        code += &match is_store {
            true => format!("{place} = {};", body.read(element, of)?),
            false => body.write(element, of, &place)?,
        };
    }
    Ok(if is_scalar { code } else { code + " }" })
}

fn atomic(body: &mut Body<'_, '_>, operation: &mut Operation<'_>) -> Result<String> {
    let of = operation.take_type()?;
    let space = operation.take_any(SPACES);
    operation.take_any(ORDERINGS);
    operation.take_any(SCOPES);
    let kinds: &[&str] = match of.is_float() {
        true => &["add"],
        false => &["add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"],
    };
    let kind = operation.require_any(kinds)?;
    let returns = operation.opcode == "atom";
    let (address, b, c) = match (operation.operands.get(usize::from(returns)..), kind == "cas") {
        (Some([address, b, c]), true) => (address, body.read(b, of)?, body.read(c, of)?),
        (Some([address, b]), false) => (address, body.read(b, of)?, String::new()),
        _ => fail!("the executor does not know this number of operands"),
    };
    let value = match kind {
        // In global memory, but not in shared memory, single-precision addition flushes subnormals.
        "add" if of == Type::F32 => {
            format!("is_in_shared_memory(place) ? old + {b} : flush_f32(flush_f32(old) + flush_f32({b}))")
        }
        "add" => format!("old + {b}"),
        "min" => format!("old < {b} ? old : {b}"),
        "max" => format!("old > {b} ? old : {b}"),
        "and" => format!("old & {b}"),
        "or" => format!("old | {b}"),
        "xor" => format!("old ^ {b}"),
        "inc" => format!("old >= {b} ? 0 : old + 1"),
        "dec" => format!("old == 0 || old > {b} ? {b} : old - 1"),
        "exch" => b,
        _ => format!("old == {b} ? {c} : old"),
    };
    let pointer = reach(body, address, space, of.bytes(), " | ACCESS_WRITE | ACCESS_ATOMIC")?;
    let (poll, result) = match returns {
        true => ("executor_poll();", body.result(operation, of, "old")?),
        false => ("", String::new()),
    };
    Ok(format!("{{ {poll} {of} *place = ({of} *){pointer}, old = *place; *place = {value}; {result} }}"))
}

fn stack(body: &mut Body<'_, '_>, operation: &mut Operation<'_>) -> Result<String> {
    let of = operation.take_type()?;
    body.allocates_on_stack = true;
    match (operation.opcode, operation.operands) {
        ("stacksave", [saved]) => body.write(saved, of, "executor_stack_save()"),
        ("stackrestore", [saved]) => Ok(format!("executor_stack_restore({});", body.read(saved, of)?)),
        _ => {
            let [size, alignment] = body.sources(operation, [of, Type::U32])?;
            body.result(operation, of, &format!("executor_stack_allocate({size}, {alignment})"))
        }
    }
}
