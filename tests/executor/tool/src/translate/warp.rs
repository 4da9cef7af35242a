//! Instructions at which threads meet: barriers, shuffles, votes and warp reductions.

use super::Operation;
use super::function::Body;
use crate::ptx::{Operand, Type};
use crate::{Result, fail};

const WORD: Type = Type::U32;

pub fn translate<'a>(body: &mut Body<'a, '_>, operation: &mut Operation<'a>) -> Result<Option<String>> {
    let opcode = operation.opcode;
    Ok(Some(match opcode {
        "bar" if operation.take("warp") => {
            operation.require_any(&["sync"])?;
            let [members] = operation.operands()?;
            format!("executor_meet_warp({}, 0);", body.read(members, WORD)?)
        }
        "bar" | "barrier" => barrier(body, operation)?,
        // A thread that runs alone is one of the schedules that PTX allows.
        "activemask" => {
            let of = operation.take_type()?;
            body.sources(operation, [])?;
            body.result(operation, of, "1u << executor_thread->rank % 32")?
        }
        "shfl" | "vote" | "match" | "redux" => {
            operation.require_any(&["sync"])?;
            exchange(body, operation)?
        }
        _ => return Ok(None),
    }))
}

fn barrier(body: &mut Body<'_, '_>, operation: &mut Operation<'_>) -> Result<String> {
    operation.take("cta");
    operation.take("aligned");
    let action = operation.require_any(&["sync", "arrive", "red"])?;
    let (selectors, vote) = match operation.operands {
        [_, selectors @ .., vote] if action == "red" => (selectors, body.read(vote, Type::PREDICATE)?),
        selectors => (selectors, "0".into()),
    };
    let (number, threads) = match selectors {
        [number] => (body.read(number, WORD)?, "0".into()),
        [number, threads] => (body.read(number, WORD)?, body.read(threads, WORD)?),
        _ => fail!("the executor does not know this number of operands"),
    };
    let meeting = |vote: &str| {
        format!("executor_meet_block({number}, {threads}, {vote}, {})", u8::from(action != "arrive"))
    };
    if action != "red" {
        return Ok(meeting(&vote) + ";");
    }
    let of = operation.take_type()?;
    let value = match operation.require_any(&["popc", "or", "and"])? {
        "and" => format!("!{}", meeting(&format!("!{vote}"))),
        _ => meeting(&vote),
    };
    body.result(operation, of, &value)
}

fn exchange(body: &mut Body<'_, '_>, operation: &mut Operation<'_>) -> Result<String> {
    let mut result = operation.take_type()?;
    // `value` and `flag` are in terms of the warp's contributions, `warp`.
    let (contribution, members, value, flag);
    if operation.opcode == "shfl" {
        let mode = operation.require_any(&["up", "down", "bfly", "idx"])?;
        let [a, distance, bounds, mask] = body.sources(operation, [WORD; 4])?;
        let lane = format!("shuffle_source('{}', {distance}, {bounds})", &mode[..1]);
        (contribution, members) = (a, mask);
        value = format!("warp->values[{lane} < 0 ? (s32)(executor_thread->rank % 32) : {lane}]");
        flag = Some(format!("{lane} >= 0"));
    } else {
        let of = if operation.opcode == "vote" { Type::PREDICATE } else { result };
        [contribution, members] = body.sources(operation, [of, WORD])?;
        let agreeing = format!("lanes_holding(warp, {contribution})");
        let unanimous = format!("{agreeing} == warp->lanes");
        (value, flag) = match operation.opcode {
            "vote" => match operation.require_any(&["all", "any", "uni", "ballot"])? {
                "all" => ("lanes_holding(warp, 0) == 0".into(), None),
                "uni" => (unanimous, None),
                _ => ("lanes_holding(warp, 1)".into(), None),
            },
            "match" => {
                result = WORD;
                match operation.require_any(&["any", "all"])? {
                    "any" => (agreeing, None),
                    _ => (format!("{unanimous} ? warp->lanes : 0"), Some(unanimous)),
                }
            }
            _ => {
                let operator = match operation.require_any(&["add", "min", "max", "and", "or", "xor"])? {
                    "add" => '+',
                    "min" => '<',
                    "max" => '>',
                    "and" => '&',
                    "or" => '|',
                    _ => '^',
                };
                (format!("reduce_warp(warp, '{operator}')"), None)
            }
        };
    }
    let meeting = format!("const struct warp_values *warp = executor_meet_warp({members}, {contribution});");
    Ok(match (&operation.operands[0], flag) {
        (Operand::Pair(pair), Some(flag)) => format!(
            "{{ {meeting} _Bool flag = {flag}; {} {} }}",
            body.write(&pair[0], result, &value)?,
            body.write(&pair[1], Type::PREDICATE, "flag")?
        ),
        _ => format!("{{ {meeting} {} }}", body.result(operation, result, &value)?),
    })
}
