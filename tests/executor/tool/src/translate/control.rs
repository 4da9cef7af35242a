//! Branches, calls and the ends of threads.

use super::Operation;
use super::function::{Binding, Body};
use super::symbols::Symbol;
use crate::ptx::{Function, Operand, Type};
use crate::{Result, fail};

pub fn translate<'a>(body: &mut Body<'a, '_>, operation: &mut Operation<'a>) -> Result<Option<String>> {
    let code = match (operation.opcode, operation.operands) {
        ("bra", [Operand::Name(target)]) => format!("goto {};", body.label(target)?),
        ("brx", [index, Operand::Name(table)]) => {
            operation.require_any(&["idx"])?;
            let Some(Binding::BranchTargets(labels)) = body.look_up(table) else {
                fail!("`{table}` is not a list of branch targets")
            };
            let mut code = format!("switch ({}) {{", body.read(index, Type::U32)?);
            for (position, label) in labels.iter().enumerate() {
                code += &format!(" case {position}: goto {};", body.label(label)?);
            }
            code + " default: executor_trap(); }"
        }
        ("call", operands) => call(body, operands)?,
        ("ret", []) => "goto leave;".into(),
        ("exit", []) => "executor_exit();".into(),
        ("trap" | "brkpt", []) => "executor_trap();".into(),
        ("nanosleep", [_]) => {
            operation.take_type()?;
            "executor_poll();".into()
        }
        // Kernels of one stream never overlap here, so what a kernel depends on has always finished.
        ("griddepcontrol", []) => {
            operation.require_any(&["wait", "launch_dependents"])?;
            ";".into()
        }
        _ => return Ok(None),
    };
    operation.take("uni");
    Ok(Some(code))
}

fn call(body: &mut Body<'_, '_>, operands: &[Operand<'_>]) -> Result<String> {
    let (result, operands) = match operands {
        [Operand::List(results), rest @ ..] if results.len() == 1 => (parameter(body, &results[0])?, rest),
        // An indirect call may drop a result that the callee still writes.
        _ => ("executor_unused_result".into(), operands),
    };
    let (callee, arguments) = match operands {
        [callee] | [callee, Operand::Name(_)] => (callee, &[][..]),
        [callee, Operand::List(arguments)] | [callee, Operand::List(arguments), Operand::Name(_)] => {
            (callee, arguments.as_slice())
        }
        _ => fail!("the executor does not know this form of call"),
    };
    let pointers =
        arguments.iter().map(|argument| Ok(parameter(body, argument)? + ", ")).collect::<Result<String>>()?;
    let code = if let Operand::Name(name) = callee
        && let Some(Binding::Symbol(index)) = body.look_up(name)
        && let Symbol::Function(Function { body: Some(_), .. }) = body.symbols.get(index)
    {
        format!("function_{index}")
    } else {
        format!("executor_code_at({}, {})", body.read(callee, Type::U64)?, arguments.len())
    };
    Ok(format!("{code}({result}, (u8 *[]){{{pointers}0}});"))
}

fn parameter(body: &mut Body<'_, '_>, operand: &Operand<'_>) -> Result<String> {
    if let Operand::Name(name) = operand
        && let Some(Binding::Parameter { pointer, .. }) = body.look_up(name)
    {
        return Ok(pointer);
    }
    fail!("the executor passes arguments and results only in .param variables")
}
