//! ILPs. At a VVL above 1, each lane of a chunk becomes a site of its own, if the lanes share nothing.

use rustc_hash::FxHashMap;

use super::state::{Cell, Object, Target};
use super::{Traced, Tracer};
use crate::ir::{BinaryOp, Ilp, VariableId};
use crate::vector::{Level, Op, Polynomial, Scalar, Value, remedies};

/// Of an ILP that is unrolled.
const MOST_LANES: u32 = 16;

pub struct Spread {
    /// Each site's lane in its chunk.
    lane: Polynomial,
    pub is_inside: bool,
    /// The cell by which each private scalar has been reached.
    claims: FxHashMap<VariableId, FxHashMap<i64, Cell>>,
}

impl Tracer<'_> {
    /// The TLP's index.
    pub(super) fn first_site(&mut self, ty: Scalar, spreads_lanes: bool) -> Traced<Value> {
        let index = self.sites.index(&mut self.graph);
        if !spreads_lanes {
            return Ok(self.graph.sum(index, ty, false));
        }
        let (site, vvl) = (self.graph.sum(index.clone(), Scalar::INT, false), self.program.vvl.into());
        let vvl = self.graph.integer(vvl, Scalar::INT);
        let lane = self.arithmetic(BinaryOp::Remainder, site, vvl)?;
        let lane = self.graph.polynomial(lane);
        let first = self.graph.sum(index.minus(&lane), ty, false);
        self.spread = Some(Spread { lane, is_inside: false, claims: FxHashMap::default() });
        Ok(first)
    }

    pub(super) fn is_inside_lanes(&self) -> bool {
        self.spread.as_ref().is_some_and(|spread| spread.is_inside)
    }

    /// Whether this is code that a chunk runs once, and that each of its sites now repeats.
    pub(super) fn is_outside_lanes(&self) -> bool {
        self.spread.as_ref().is_some_and(|spread| !spread.is_inside)
    }

    /// Whether an address is made of the lane, or of something that the lane has loaded.
    pub(super) fn tells_lanes_apart(&self, address: &Polynomial) -> bool {
        let is_own =
            |value: Value| matches!(self.graph[value].op, Op::Lane | Op::Defined(_) | Op::Select(..));
        address.values().any(|value| self.graph.varies(value) && is_own(value))
    }

    pub(super) fn cell(&self, offset: &Polynomial) -> Option<Cell> {
        if let Some(offset) = offset.as_constant() {
            return Some(Cell::at(offset));
        }
        let lane = &self.spread.as_ref().filter(|spread| spread.is_inside)?.lane;
        let is_lane = |factors: &[Value]| matches!(*factors, [only] if self.graph[only].op == Op::Lane);
        let stride = offset.terms().iter().find(|term| is_lane(term.0.factors()))?.1;
        Some(Cell { offset: offset.plus_multiple(lane, stride.wrapping_neg()).as_constant()?, stride })
    }

    /// Checks that no other lane, and no code outside the ILPs, reaches a lane's own element.
    pub(super) fn claim(
        &mut self,
        variable: VariableId,
        cell: Cell,
        exists: impl Fn(i64) -> bool,
    ) -> Traced<()> {
        let Some(spread) = &mut self.spread else { return Ok(()) };
        let claims = spread.claims.entry(variable).or_default();
        let lanes = if cell.stride == 0 { 1 } else { self.program.vvl.into() };
        let is_own = claims.get(&cell.offset) == Some(&cell)
            || (0..lanes).all(|lane| {
                let offset = cell.offset.wrapping_add(cell.stride.wrapping_mul(lane));
                exists(offset) && claims.insert(offset, cell).is_none()
            });
        match is_own {
            true => Ok(()),
            false => {
                // The trace may go on, along other paths.
                claims.insert(cell.offset, Cell::REST);
                self.obstacle(
                    format!("`{}`, whose elements the lanes share", self.program.variables[variable].name),
                    remedies::OWN_LANES,
                )
            }
        }
    }

    pub(super) fn ilp(&mut self, ilp: &Ilp) -> Traced<()> {
        let (depth, vvl) = (self.enclosing.len(), self.program.vvl);
        if ilp.lane.is_declared {
            self.declare(ilp.lane.variable);
        }
        self.enclosing.push((Target::Break(depth), Some(Target::Continue(depth))));
        match &self.spread {
            Some(spread) if !spread.is_inside => self.spread_lanes(ilp, spread.lane.clone())?,
            _ if vvl > MOST_LANES => {
                return self.obstacle("an ILP with many lanes that must run in order", remedies::OWN_LANES);
            }
            _ => (0..vvl).try_for_each(|lane| self.one_lane(ilp, i64::from(lane).into()))?,
        }
        self.enclosing.pop();
        if self.is_reached() {
            self.set_lane(ilp, i64::from(vvl).into())?;
        }
        self.resume(&Target::Break(depth));
        Ok(())
    }

    fn set_lane(&mut self, ilp: &Ilp, lane: Polynomial) -> Traced<Value> {
        let ty = self.scalar(&self.program.variables[ilp.lane.variable].ty)?;
        let (address, lane) = (self.variable_address(ilp.lane.variable), self.graph.sum(lane, ty, false));
        self.store_scalar(address, lane)?;
        Ok(lane)
    }

    fn one_lane(&mut self, ilp: &Ilp, lane: Polynomial) -> Traced<()> {
        if !self.is_reached() {
            return Ok(());
        }
        let lane = self.set_lane(ilp, lane)?;
        self.statement(&ilp.body)?;
        self.resume(&Target::Continue(self.enclosing.len() - 1));
        match self.state.get(Object::Variable(ilp.lane.variable), Cell::at(0)) {
            now if now == Some(lane) || !self.is_reached() => Ok(()),
            _ => self.obstacle("an ILP that may change its own lane", remedies::OWN_LANES),
        }
    }

    /// What one lane leaves in a variable of the whole chunk, no other lane may read.
    fn spread_lanes(&mut self, ilp: &Ilp, lane: Polynomial) -> Traced<()> {
        self.drop_avoided_paths();
        let (mut entry, steps, parked) = (self.state.clone(), self.steps.len(), self.parked.len());
        loop {
            self.spread.iter_mut().for_each(|spread| spread.is_inside = true);
            self.one_lane(ilp, lane.clone())?;
            self.spread.iter_mut().for_each(|spread| spread.is_inside = false);
            self.drop_avoided_paths();
            if self.parked.len() != parked {
                return self.obstacle("a jump out of an ILP", remedies::OWN_LANES);
            }
            let mut changes = self.state.changes_from(&entry);
            changes.retain(|&(object, cell, _)| {
                cell.stride == 0 && object != Object::Variable(ilp.lane.variable)
            });
            let is_settled =
                changes.iter().all(|&(object, cell, _)| entry.get(object, cell) == Some(self.poison));
            for (object, cell, value) in changes {
                entry.set(object, cell, self.poison);
                // All lanes leave the same constant, as in the counter of an inner loop.
                if self.graph[value].level > Level::Constant {
                    self.state.set(object, cell, self.poison);
                }
            }
            if is_settled {
                return Ok(());
            }
            self.state = entry.clone();
            self.steps.truncate(steps);
        }
    }
}
