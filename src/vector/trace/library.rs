//! targetDP's own functions, and those of the C library that need no call.

use super::{Traced, Tracer};
use crate::ir::{BinaryOp, Expr, FunctionId, Intrinsic, Type, VariableId, library};
use crate::vector::{Action, Callee, Op, Polynomial, Scalar, Value, remedies};

const WITHOUT_CALLS: &str = "expect assume_aligned prefetch unreachable abs labs llabs isnan isfinite isinf isinf_sign nan nanf memcpy memset";

impl Tracer<'_> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[Expr],
        ty: &Type,
    ) -> Traced<Vec<Value>> {
        use BinaryOp::{Add, Divide, Multiply, Remainder};
        let values = self.values(arguments)?;
        match (intrinsic, &values[..]) {
            (Intrinsic::Lanes, _) => Ok(vec![self.graph.integer(self.program.vvl.into(), Scalar::INT)]),
            (Intrinsic::Index3D, &[x, y, z, extents]) => {
                let (rows, row) = self.extents(extents)?;
                let mut index = x;
                for (operator, operand) in [(Multiply, rows), (Add, y), (Multiply, row), (Add, z)] {
                    index = self.arithmetic(operator, index, operand)?;
                }
                Ok(vec![index])
            }
            (Intrinsic::Coords3D, &[coordinates, extents, index]) => {
                let (rows, row) = self.extents(extents)?;
                let number = self.arithmetic(Divide, index, row)?;
                let parts = [(Divide, number, rows), (Remainder, number, rows), (Remainder, index, row)];
                for (offset, (operator, a, b)) in [0, 4, 8].into_iter().zip(parts) {
                    let (address, part) = (self.exact(coordinates), self.arithmetic(operator, a, b)?);
                    self.store_scalar(address.plus(&offset.into()), part)?;
                }
                Ok(Vec::new())
            }
            (Intrinsic::Copy, &[to, from, bytes]) if self.copy_variable(to, from, bytes)? => Ok(Vec::new()),
            _ if intrinsic.is_atomic() && !self.is_outside_lanes() => {
                self.shared.has_stored = true;
                self.call_in_lanes(Callee::Atomic(intrinsic), values, ty)
            }
            _ if intrinsic.is_atomic() => {
                self.obstacle("an atomic operation outside an ILP", remedies::INSIDE_ILP)
            }
            _ if intrinsic.synchronises() => self.obstacle("an atomic operation", remedies::TARGET_ATOMICS),
            _ => self.obstacle(
                "a private copy of a variable that holds pointers, or a launch",
                remedies::OWN_SCRATCH,
            ),
        }
    }

    fn extents(&mut self, pointer: Value) -> Traced<(Value, Value)> {
        let start = self.exact(pointer);
        let mut at = |offset: i64| self.load_scalar(start.plus(&offset.into()), Scalar::INT);
        Ok((at(4)?, at(8)?))
    }

    /// None if it takes a real call.
    pub(super) fn library_call(
        &mut self,
        id: FunctionId,
        arguments: &[Expr],
        ty: &Type,
    ) -> Traced<Option<Vec<Value>>> {
        let name = library::without_builtin_prefix(&self.program.functions[id].name);
        let is_real = |ty: &Type| ty.is_arithmetic() && !ty.is_integer();
        let is_maths =
            is_real(ty) && arguments.iter().all(|it| is_real(&it.ty)) && !name.starts_with("lgamma");

        if !is_maths && !WITHOUT_CALLS.split(' ').any(|known| known == name) {
            return Ok(None);
        }
        let mut values = self.values(arguments)?;
        let result = match (name, &values[..]) {
            ("expect" | "assume_aligned", &[first, ..]) => first,
            ("prefetch" | "unreachable", _) => return Ok(Some(Vec::new())),
            ("abs" | "labs" | "llabs", &[value]) => {
                let (zero, negated) = (self.graph.integer(0, self.graph[value].ty), self.negate(value)?);
                let is_negative = self.compare(BinaryOp::Less, value, zero);
                self.graph.select(is_negative, negated, value)
            }
            ("isnan", &[value]) => {
                let is_nan = self.compare(BinaryOp::NotEqual, value, value);
                self.graph.flag(is_nan, Scalar::INT)
            }
            ("isfinite" | "isinf" | "isinf_sign", &[value]) => self.classify(name, value),
            ("nan" | "nanf", &[tag]) if self.graph[tag].op == Op::String("\"\"".into()) => {
                self.graph.real(f64::NAN, self.scalar(ty)?)
            }
            // As C compilers do, and for the same exponents.
            ("pow" | "powf", &[base, exponent])
                if let Some(small @ (-1.0 | 0.0 | 1.0 | 2.0)) = self.real(exponent) =>
            {
                let one = self.graph.number(1, self.graph[base].ty);
                match small as i8 {
                    -1 => self.arithmetic(BinaryOp::Divide, one, base)?,
                    0 => one,
                    1 => base,
                    _ => {
                        self.graph.name(base, &"base".into());
                        self.arithmetic(BinaryOp::Multiply, base, base)?
                    }
                }
            }
            ("memcpy", &[to, from, bytes]) if self.copy_variable(to, from, bytes)? => to,
            ("memset", &[to, byte, bytes]) if self.clear_variable(to, byte, bytes)? => to,
            _ if is_maths => {
                let is_exact =
                    ["fabs", "fmin", "fmax", "copysign", "fma"].iter().any(|exact| name.starts_with(exact));
                values.iter_mut().filter(|_| !is_exact).for_each(|value| *value = self.guarded(*value));
                let result = self.add_costly(Op::Maths(id, values), self.scalar(ty)?);
                if !is_exact && self.graph.varies(result) {
                    self.push(Action::Compute(result));
                }
                result
            }
            _ if self.spread.is_some() => {
                return self.obstacle(format!("the call of `{name}`, at a VVL above 1"), remedies::VVL_ONE);
            }
            _ => {
                self.shared.has_stored = true;
                return self.call_in_lanes(Callee::Function(id), values, ty).map(Some);
            }
        };
        Ok(Some(vec![result]))
    }

    fn classify(&mut self, name: &str, value: Value) -> Value {
        let [below, above] =
            [f64::NEG_INFINITY, f64::INFINITY].map(|it| self.graph.real(it, self.graph[value].ty));
        if name == "isfinite" {
            let ends =
                (self.compare(BinaryOp::Less, below, value), self.compare(BinaryOp::Less, value, above));
            let is_finite = self.graph.masks.and(ends.0, ends.1);
            return self.graph.flag(is_finite, Scalar::INT);
        }
        let [is_below, is_above] = [below, above].map(|end| self.compare(BinaryOp::Equal, value, end));
        let (sign, positive) = (self.graph.integer(-1, Scalar::INT), self.graph.flag(is_above, Scalar::INT));
        self.graph.select(is_below, sign, positive)
    }

    /// The private variable that is exactly these bytes, if it can be taken apart.
    fn whole_variable(&mut self, address: &Polynomial, bytes: Value) -> Traced<Option<VariableId>> {
        let Some((variable, _)) = self.private_part(address).filter(|part| part.1.is_zero()) else {
            return Ok(None);
        };
        let size = self.constant_size(&self.program.variables[variable].ty)?;
        let covered =
            self.variable_leaves(variable).map(|all| all.iter().map(|it| i64::from(it.1.bytes())).sum());
        Ok((self.graph.as_integer(bytes) == Some(size) && covered == Some(size)).then_some(variable))
    }

    fn copy_variable(&mut self, to: Value, from: Value, bytes: Value) -> Traced<bool> {
        let (to, from) = (self.exact(to), self.exact(from));
        let Some(variable) = self.whole_variable(&to, bytes)?.or(self.whole_variable(&from, bytes)?) else {
            return Ok(false);
        };
        let ty = &self.program.variables[variable].ty;
        let values = self.load(&from, ty)?;
        self.store(&to, ty, &values).map(|()| true)
    }

    fn clear_variable(&mut self, to: Value, byte: Value, bytes: Value) -> Traced<bool> {
        let to = self.exact(to);
        let variable = self.whole_variable(&to, bytes)?.filter(|_| self.graph.as_integer(byte) == Some(0));
        let Some(ty) = variable.map(|variable| &self.program.variables[variable].ty) else {
            return Ok(false);
        };
        let zeros = self.initial_values(ty, None)?;
        self.store(&to, ty, &zeros).map(|()| true)
    }
}
