//! The private variables of the lanes on one path, and how paths part and meet.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{Traced, Tracer};
use crate::ir::{Name, VariableId};
use crate::vector::{Action, Mask, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Object {
    Variable(VariableId),
    /// Carries values to where paths meet: those of a `return` or a `?:`.
    Passing,
    /// Says which way each lane left a loop.
    Exit,
}

/// A scalar in an object. Where lanes are spread, the one at `offset + stride * lane`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    pub offset: i64,
    pub stride: i64,
}

impl Cell {
    /// Stands for all the cells that have no value of their own.
    pub const REST: Self = Self::at(-1);

    pub const fn at(offset: i64) -> Self {
        Self { offset, stride: 0 }
    }
}

#[derive(Clone, PartialEq)]
pub enum Target {
    /// Each by the depth of its statement.
    Break(usize),
    Continue(usize),
    Case(usize, usize),
    /// Each by the depth of its call.
    Return(usize),
    Label(usize, Name),
}

/// Copies share what they have not changed.
#[derive(Clone)]
pub struct State {
    pub mask: Mask,
    objects: Rc<BTreeMap<Object, Rc<BTreeMap<Cell, Value>>>>,
}

impl State {
    pub fn new() -> Self {
        Self { mask: Mask::ALL, objects: Rc::default() }
    }

    pub fn get(&self, object: Object, cell: Cell) -> Option<Value> {
        let cells = self.objects.get(&object)?;
        cells.get(&cell).or_else(|| cells.get(&Cell::REST)).copied()
    }

    pub fn set(&mut self, object: Object, cell: Cell, value: Value) {
        Rc::make_mut(Rc::make_mut(&mut self.objects).entry(object).or_default()).insert(cell, value);
    }

    pub fn clear(&mut self, object: Object) {
        if self.objects.contains_key(&object) {
            Rc::make_mut(&mut self.objects).remove(&object);
        }
    }

    pub fn pass(&mut self, values: &[Value]) {
        self.clear(Object::Passing);
        (0..).zip(values).for_each(|(position, &value)| self.set(Object::Passing, Cell::at(position), value));
    }

    pub fn take_passed(&mut self) -> Vec<Value> {
        let values = self.objects.get(&Object::Passing).map(|cells| cells.values().copied().collect());
        self.clear(Object::Passing);
        values.unwrap_or_default()
    }

    /// The cells that have a value here, and another or none in `other`.
    pub fn changes_from(&self, other: &State) -> Vec<(Object, Cell, Value)> {
        let mut changes = Vec::new();
        for (&object, cells) in self.objects.iter().filter(|_| !Rc::ptr_eq(&self.objects, &other.objects)) {
            let others = other.objects.get(&object);
            if others.is_some_and(|others| Rc::ptr_eq(cells, others)) {
                continue;
            }
            let all: BTreeSet<Cell> =
                cells.keys().chain(others.iter().flat_map(|it| it.keys())).copied().collect();
            for cell in all {
                let value = self.get(object, cell).filter(|&value| other.get(object, cell) != Some(value));
                changes.extend(value.map(|value| (object, cell, value)));
            }
        }
        changes
    }
}

impl Tracer<'_> {
    pub(super) fn is_reached(&self) -> bool {
        self.state.mask != Mask::NONE
    }

    pub(super) fn narrowed(&mut self, mask: Mask, condition: Mask) -> Mask {
        let mask = self.graph.masks.and(mask, condition);
        self.graph.masks.within(mask, self.sites.assumed)
    }

    /// Runs `arm` with true in the lanes where the condition holds, and with false in the others.
    pub(super) fn branch(
        &mut self,
        condition: Mask,
        mut arm: impl FnMut(&mut Self, bool) -> Traced<()>,
    ) -> Traced<()> {
        let mut entry = self.state.clone();
        self.state.mask = self.narrowed(entry.mask, condition);
        if self.is_reached() {
            self.attempt(|this| arm(this, true))?;
        }
        let fails = self.graph.masks.not(condition);
        entry.mask = self.narrowed(entry.mask, fails);
        let first = std::mem::replace(&mut self.state, entry);
        if self.is_reached() {
            self.attempt(|this| arm(this, false))?;
        }
        self.join(first);
        Ok(())
    }

    /// Adds the lanes of another path to those here.
    pub(super) fn join(&mut self, other: State) {
        let (own_mask, other_mask) =
            (self.narrowed(self.state.mask, Mask::ALL), self.narrowed(other.mask, Mask::ALL));
        if own_mask == Mask::NONE {
            self.state = State { mask: other_mask, ..other };
            return;
        }
        let both = self.graph.masks.or(own_mask, other_mask);
        self.state.mask = self.narrowed(both, Mask::ALL);
        if other_mask == Mask::NONE {
            return;
        }
        let is_other = self.graph.masks.within(other_mask, both);
        let own = self.state.clone();
        for (object, cell, value) in other.changes_from(&own) {
            let value = match own.get(object, cell) {
                None => value,
                Some(own) if own == self.poison || value == self.poison => self.poison,
                Some(own) => {
                    let (value, own) =
                        (self.graph.within(value, other_mask), self.graph.within(own, own_mask));
                    self.graph.select(is_other, value, own)
                }
            };
            self.set(object, cell, value);
        }
    }

    pub(super) fn set(&mut self, object: Object, cell: Cell, value: Value) {
        if self.graph[value].ty.is_float() {
            match object {
                Object::Variable(variable) => self.graph.name(value, &self.program.variables[variable].name),
                _ => self.graph.name(value, &"value".into()),
            }
            if self.graph.varies(value) {
                self.push(Action::Compute(value));
            }
        }
        self.state.set(object, cell, value);
    }

    pub(super) fn park(&mut self, target: Target) {
        self.parked.push((target, self.state.clone()));
        self.state.mask = Mask::NONE;
    }

    /// Adds the lanes that have jumped here.
    pub(super) fn resume(&mut self, target: &Target) {
        // The latest first, so that an `else if` chain of returns is chosen from as it was tested.
        while let Some(position) = self.parked.iter().rposition(|(own, _)| own == target) {
            let (_, state) = self.parked.remove(position);
            self.join(state);
        }
    }

    /// Forgets the lanes on paths that the launch avoids.
    pub(super) fn drop_avoided_paths(&mut self) {
        let (masks, assumed) = (&mut self.graph.masks, self.sites.assumed);
        self.parked.retain(|(_, state)| masks.and(state.mask, assumed) != Mask::NONE);
    }
}
