//! Reads and writes operands at the type that an instruction gives them.

use super::Operation;
use super::function::{Binding, Body};
use crate::ptx::{Operand, Type};
use crate::{Result, fail};

impl Body<'_, '_> {
    /// A C expression of type `of`, which needs no parentheses as an operand of a binary operator.
    pub fn read(&mut self, operand: &Operand<'_>, of: Type) -> Result<String> {
        let (value, actual) = match *operand {
            Operand::Name(name) => self.named_value(name)?,
            Operand::Negated(name) => (format!("!{}", self.named_value(name)?.0), Type::PREDICATE),
            Operand::Displaced(name, offset) => {
                (format!("({} + {offset}u)", self.named_value(name)?.0), Type::U64)
            }
            Operand::Integer(value) if of.is_float() => return Ok(format!("({of}){}", value as i64)),
            Operand::Integer(value) => return Ok(format!("({of}){value}u")),
            Operand::Single(value) => (format!("f32_of_bits({:#x}u)", value.to_bits()), Type::F32),
            Operand::Double(value) => (format!("f64_of_bits({:#x}u)", value.to_bits()), Type::F64),
            _ => fail!("the executor does not know this form of operand"),
        };
        Ok(reinterpret(&value, actual, of))
    }

    /// A C statement that sets a register to `value` as type `of`, extended if the register is wider.
    pub fn write(&mut self, operand: &Operand<'_>, of: Type, value: &str) -> Result<String> {
        let Operand::Name(name) = *operand else {
            fail!("the executor does not know this form of destination")
        };
        if name == "_" {
            return Ok(format!("(void)({value});"));
        }
        let Some(Binding::Register { variable, of: actual }) = self.look_up(name) else {
            fail!("`{name}` is not a register")
        };
        Ok(format!("{variable} = {};", reinterpret(&format!("({of})({value})"), of, actual)))
    }

    /// The operands after the destination, which must be as many as `types`.
    pub fn sources<const COUNT: usize>(
        &mut self,
        operation: &Operation<'_>,
        types: [Type; COUNT],
    ) -> Result<[String; COUNT]> {
        if operation.operands.len() != COUNT + 1 {
            fail!("the executor knows this instruction only with {} operands", COUNT + 1);
        }
        let mut values = types.map(|_| String::new());
        for (position, value) in values.iter_mut().enumerate() {
            *value = self.read(&operation.operands[position + 1], types[position])?;
        }
        Ok(values)
    }

    /// Writes the first operand, which `sources` has shown to exist.
    pub fn result(&mut self, operation: &Operation<'_>, of: Type, value: &str) -> Result<String> {
        self.write(&operation.operands[0], of, value)
    }

    /// A register's contents, or a variable's address.
    fn named_value(&mut self, name: &str) -> Result<(String, Type)> {
        Ok(match self.look_up(name) {
            Some(Binding::Register { variable, of }) => (variable, of),
            Some(Binding::Local { offset }) => (format!("(frame + {offset})"), Type::U64),
            Some(Binding::Symbol(index)) => (format!("addresses[{index}]"), Type::U64),
            Some(Binding::Parameter { address: Some(address), .. }) => (address, Type::U64),
            _ => match special_register(name) {
                Some(value) => (value, Type::U64),
                None => fail!("the executor does not know the value of `{name}`"),
            },
        })
    }
}

fn reinterpret(value: &str, from: Type, to: Type) -> String {
    match (from.is_float(), to.is_float()) {
        _ if from == to => value.to_owned(),
        (true, false) => format!("({to})bits_of_{from}({value})"),
        (false, true) => format!("{to}_of_bits({value})"),
        _ => format!("({to}){value}"),
    }
}

fn special_register(name: &str) -> Option<String> {
    const LANE: &str = "(executor_thread->rank % 32)";
    let value = match name.split_once('.') {
        Some((vector, axis @ ("x" | "y" | "z"))) => match vector {
            "%tid" => format!("executor_thread->index.{axis}"),
            "%ntid" => format!("executor_grid.block_size.{axis}"),
            "%ctaid" => format!("executor_grid.block_index.{axis}"),
            "%nctaid" => format!("executor_grid.size.{axis}"),
            _ => return None,
        },
        _ => match name {
            "WARP_SZ" => "32".into(),
            "%laneid" => LANE.into(),
            "%warpid" => "executor_thread->rank / 32".into(),
            "%lanemask_eq" => format!("1u << {LANE}"),
            "%lanemask_lt" => format!("(1u << {LANE}) - 1"),
            "%lanemask_le" => format!("(2u << {LANE}) - 1"),
            "%lanemask_ge" => format!("~0u << {LANE}"),
            "%lanemask_gt" => format!("~1u << {LANE}"),
            "%dynamic_smem_size" => "executor_grid.dynamic_shared_size".into(),
            "%clock" | "%clock64" | "%globaltimer" => "executor_clock()".into(),
            _ => return None,
        },
    };
    Some(format!("(u64)({value})"))
}
