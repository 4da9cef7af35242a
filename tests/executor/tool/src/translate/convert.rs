//! Moves between registers, and conversions between types.

use super::Operation;
use super::float::directed_rounding;
use super::function::Body;
use crate::ptx::{Operand, Type};
use crate::{Result, fail};

pub fn translate<'a>(body: &mut Body<'a, '_>, operation: &mut Operation<'a>) -> Result<Option<String>> {
    match operation.opcode {
        "mov" => copy(body, operation).map(Some),
        "cvt" => convert(body, operation).map(Some),
        _ => Ok(None),
    }
}

fn copy(body: &mut Body<'_, '_>, operation: &mut Operation<'_>) -> Result<String> {
    let of = operation.take_type()?;
    let part_of = |parts: &[Operand<'_>]| match parts.len() {
        2 | 4 => Ok(Type { bits: of.bits / parts.len() as u32, ..of.unsigned() }),
        _ => fail!("the executor packs only 2 or 4 registers"),
    };
    match operation.operands()? {
        [Operand::Vector(parts), source] => {
            let part = part_of(parts)?;
            let mut code = format!("{{ u64 whole = {};", body.read(source, of.unsigned())?);
            for (position, operand) in (0..).zip(parts) {
                code += &body.write(operand, part, &format!("whole >> {}", position * part.bits))?;
            }
            Ok(code + " }")
        }
        [destination, Operand::Vector(parts)] => {
            let part = part_of(parts)?;
            let mut pieces = Vec::new();
            for (position, operand) in (0..).zip(parts) {
                pieces.push(format!("(u64){} << {}", body.read(operand, part)?, position * part.bits));
            }
            body.write(destination, of.unsigned(), &pieces.join(" | "))
        }
        [destination, source] => {
            let value = body.read(source, of)?;
            body.write(destination, of, &value)
        }
    }
}

fn convert(body: &mut Body<'_, '_>, operation: &mut Operation<'_>) -> Result<String> {
    let (to, from) = (operation.take_type()?, operation.take_type()?);
    let [mut value] = body.sources(operation, [from])?;
    let flushes = operation.take("ftz");
    let saturates = operation.take("sat");
    if flushes && from == Type::F32 {
        value = format!("flush_f32({value})");
    }
    if from.is_float() {
        let whole = ["rni", "rzi", "rmi", "rpi"];
        let mode =
            if to.is_float() { operation.take_any(&whole) } else { Some(operation.require_any(&whole)?) };
        value = match mode {
            Some("rni") => format!("__builtin_rint({value})"),
            Some("rzi") => format!("__builtin_trunc({value})"),
            Some("rmi") => format!("__builtin_floor({value})"),
            Some(_) => format!("__builtin_ceil({value})"),
            None => value,
        };
    }
    if to.is_float() {
        if let Some(mode) = directed_rounding(operation) {
            value = format!("executor_convert_to_{to}({mode}, {value})");
        }
        if flushes && to == Type::F32 {
            value = format!("flush_f32({value})");
        }
        if saturates {
            value = format!("saturate(({to}){value})");
        }
    } else {
        let limits = match to.is_signed() {
            true => format!("INT{0}_MIN, INT{0}_MAX", to.bits),
            false => format!("0, UINT{}_MAX", to.bits),
        };
        if from.is_float() {
            let for_nan = if from == Type::F64 || to.bits == 64 { 1u64 << (to.bits - 1) } else { 0 };
            value = format!("float_to_integer({value}, {limits}, {for_nan}u)");
        } else if saturates {
            value = format!("clamp({value}, {limits})");
        }
    }
    body.result(operation, to, &value)
}
