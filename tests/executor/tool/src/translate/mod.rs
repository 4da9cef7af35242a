//! Turns a PTX module into C that `stand-in/module.h` describes.
//!
//! Every PTX function becomes a C function, and every register a C variable. Each family of
//! instructions has a file, whose `translate` returns `None` for an opcode of another family.

mod compare;
mod control;
mod convert;
mod float;
mod function;
mod integer;
mod memory;
mod operands;
mod symbols;
mod warp;

use crate::ptx::{Instruction, Module, Operand, Type};
use crate::{Result, fail};
use function::Body;
use symbols::Symbols;

type Family = for<'a> fn(&mut Body<'a, '_>, &mut Operation<'a>) -> Result<Option<String>>;

const FAMILIES: &[Family] = &[
    memory::translate,
    convert::translate,
    compare::translate,
    control::translate,
    warp::translate,
    float::translate,
    integer::translate,
];

pub fn module(module: &Module<'_>) -> Result<String> {
    let mut symbols = Symbols::collect(module);
    let mut functions = String::new();
    for function in &module.functions {
        functions +=
            &function::translate(function, &mut symbols).map_err(|error| error.within(function.name))?;
    }
    Ok(format!(
        "#include \"arithmetic.h\"\n\n{}\n{functions}{}",
        symbols.declarations(),
        symbols.table(module.architecture)?
    ))
}

/// An instruction under translation. A modifier that no one takes from it is an error.
struct Operation<'a> {
    opcode: &'a str,
    modifiers: Vec<&'a str>,
    operands: &'a [Operand<'a>],
}

impl<'a> Operation<'a> {
    fn take(&mut self, modifier: &str) -> bool {
        self.take_any(&[modifier]).is_some()
    }

    fn take_any(&mut self, choices: &[&str]) -> Option<&'a str> {
        let position = self.modifiers.iter().position(|modifier| choices.contains(modifier))?;
        Some(self.modifiers.remove(position))
    }

    fn require_any(&mut self, choices: &[&str]) -> Result<&'a str> {
        match self.take_any(choices) {
            Some(modifier) => Ok(modifier),
            None => fail!("the executor knows this instruction only with .{}", choices.join(" or .")),
        }
    }

    /// The last of the types among the modifiers.
    fn peek_type(&self) -> Option<Type> {
        self.modifiers.iter().rev().find_map(|modifier| Type::named(modifier))
    }

    /// The first of the types among the modifiers.
    fn take_type(&mut self) -> Result<Type> {
        let found =
            self.modifiers.iter().enumerate().find_map(|(at, modifier)| Some((at, Type::named(modifier)?)));
        let Some((position, found)) = found else { fail!("the executor does not know this type") };
        self.modifiers.remove(position);
        Ok(found)
    }

    fn operands<const COUNT: usize>(&self) -> Result<&'a [Operand<'a>; COUNT]> {
        match self.operands.try_into() {
            Ok(operands) => Ok(operands),
            Err(_) => fail!("the executor knows this instruction only with {COUNT} operands"),
        }
    }
}

fn instruction<'a>(body: &mut Body<'a, '_>, instruction: &'a Instruction<'a>) -> Result<String> {
    let mut parts = instruction.mnemonic.split('.');
    let opcode = parts.next().unwrap_or_default();
    let mut operation = Operation { opcode, modifiers: parts.collect(), operands: &instruction.operands };
    for family in FAMILIES {
        let Some(code) = family(body, &mut operation)? else { continue };
        if let Some(modifier) = operation.modifiers.first() {
            fail!("the executor does not know the modifier .{modifier} here");
        }
        return Ok(match &instruction.guard {
            Some(guard) => format!("if ({}) {{ {code} }}", body.read(guard, Type::PREDICATE)?),
            None => code,
        });
    }
    fail!("the executor does not know this instruction")
}
