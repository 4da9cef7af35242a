//! Where a trace starts: the arguments of a chunk function, or of a helper that takes vectors.

use super::memory::Storage;
use super::{Traced, Tracer};
use crate::ir::{BinaryOp, Definition};
use crate::vector::{Op, Polynomial, Scalar, Shape, Value};

/// Of the vector that holds each argument of a helper.
const SLOT_BYTES: i64 = 32;

impl Tracer<'_> {
    pub(super) fn run_chunk(
        &mut self,
        definition: &Definition,
        index: usize,
        spreads_lanes: bool,
    ) -> Traced<()> {
        let mut arguments = Vec::new();
        for (position, &parameter) in definition.parameters.iter().enumerate() {
            let ty = &self.program.variables[parameter].ty;
            arguments.push(match self.scalar(ty) {
                Ok(scalar) if position == index => vec![self.first_site(scalar, spreads_lanes)?],
                Ok(scalar) => vec![self.graph.add(Op::Argument(position), scalar)],
                Err(_) => {
                    self.storage.insert(parameter, Storage::Argument(position));
                    Vec::new()
                }
            });
        }
        self.inline(self.function, definition, arguments).map(drop)
    }

    pub(super) fn run_helper(&mut self, definition: &Definition, shapes: &[Shape]) -> Traced<()> {
        self.arguments.clear();
        for (position, (&parameter, &shape)) in definition.parameters.iter().zip(shapes).enumerate() {
            let argument =
                self.helper_argument(position, self.scalar(&self.program.variables[parameter].ty)?, shape)?;
            self.arguments.push(argument);
        }
        let result = &self.program.functions[self.function].signature().result;
        if !result.is_void() {
            self.scalar(result)?;
        }
        let arguments = self.arguments.iter().map(|&argument| vec![argument]).collect();
        let Some(result) = self.inline(self.function, definition, arguments)?.pop() else { return Ok(()) };
        let held = widened(self.graph[result].ty);
        let (lane, result) = (self.graph.lane(), self.convert(result, held));
        let address = self.slot(shapes.len(), held, &lane.into());
        self.store_scalar(address, result)
    }

    fn slot(&mut self, position: usize, held: Scalar, lane: &Polynomial) -> Polynomial {
        let slots = Polynomial::from(self.graph.add(Op::Argument(0), Scalar::Pointer));
        slots.plus(&(SLOT_BYTES * position as i64).into()).plus_multiple(lane, held.bytes().into())
    }

    fn helper_argument(&mut self, position: usize, ty: Scalar, shape: Shape) -> Traced<Value> {
        let (held, lane) = (widened(ty), Polynomial::from(self.graph.lane()));
        let mut load = |lane: &Polynomial| {
            let address = self.slot(position, held, lane);
            self.load_scalar(address, held)
        };
        let first = load(&if shape == Shape::Any { lane.clone() } else { 0.into() })?;
        let step = match shape {
            Shape::Uniform | Shape::Any => return Ok(self.convert(first, ty)),
            Shape::Consecutive => lane,
            Shape::Linear | Shape::Private => {
                let stride = Polynomial::from(load(&1.into())?).minus(&first.into());
                self.graph.exclusive.extend((shape == Shape::Private).then_some(first));
                // As one number, so that `first` stays the only pointer in the address.
                let (stride, zero) = (self.graph.long(stride), self.graph.integer(0, Scalar::LONG));
                let stride = self.graph.add(Op::Binary(BinaryOp::BitOr, stride, zero), Scalar::LONG);
                lane.times(&stride.into()).expect("two factors are few")
            }
        };
        Ok(self.graph.sum(step.plus(&first.into()), ty, false))
    }
}

/// A lane has at least 32 bits.
fn widened(ty: Scalar) -> Scalar {
    if ty.bytes() < 4 { Scalar::INT } else { ty }
}
