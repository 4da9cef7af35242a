//! Expressions, each with a bound on its magnitude, and the stores that keep those bounds true.

use super::Generator;
use super::bound::{SIZES, operand};
use super::subscripts::Index;

/// Whole numbers up to this are exact in every type that expressions are worked out in.
pub const EXACT: i64 = 1 << 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Short,
    Int,
    Long,
    Float,
    Double,
    /// It wraps, and so is kept out of other expressions.
    Unsigned,
}

impl Type {
    pub fn name(self) -> &'static str {
        match self {
            Self::Short => "short",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Unsigned => "unsigned",
        }
    }

    pub fn is_real(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }
}

#[derive(Clone)]
pub struct Value {
    pub text: String,
    pub bound: i64,
    pub is_real: bool,
}

impl Value {
    pub fn integer(text: impl Into<String>, bound: i64) -> Self {
        Self { text: text.into(), bound, is_real: false }
    }

    pub fn operand(&self) -> String {
        operand(&self.text)
    }

    /// As an operand of an integer type.
    pub fn whole(&self) -> String {
        format!("{}{}", if self.is_real { "(int)" } else { "" }, self.operand())
    }

    /// Itself, or a remainder of it. `limit` is at least 1.
    pub fn within(self, limit: i64) -> Self {
        if self.bound <= limit {
            return self;
        }
        let modulus = [1009, 101, 13, 5].into_iter().find(|modulus| *modulus <= limit).unwrap_or(2);
        Self::integer(format!("{} % {modulus}", self.whole()), modulus - 1)
    }
}

/// What bounds the numbers in one variable, or in all arrays that share memory.
#[derive(Clone, Copy)]
pub struct Storage {
    /// The most that is assigned.
    pub assigned: i64,
    /// What statements that add to it may still add, over all of their runs.
    room: i64,
    /// The most that is ever there.
    pub limit: i64,
}

impl Storage {
    /// The harness fills arrays with single digits.
    pub const INPUT: Self = Self { assigned: 0, room: 0, limit: 9 };
}

/// A scalar, or an element of an array.
#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Type,
    pub storage: usize,
}

impl Generator {
    pub(super) fn any_type(&mut self) -> Type {
        use Type::*;
        self.random.weighted(&[(1, Short), (5, Int), (1, Long), (4, Float), (5, Double)])
    }

    pub(super) fn add_storage(&mut self, storage: Storage) -> usize {
        self.storages.push(storage);
        self.storages.len() - 1
    }

    pub(super) fn new_storage(&mut self, ty: Type) -> usize {
        let (assigned, room) = match ty {
            Type::Short => (2_000, 30_000),
            _ => self.random.pick(&[(1_008, 0), (100_000, 4_000_000), (100_000, 4_000_000)]),
        };
        self.add_storage(Storage { assigned, room, limit: assigned + room })
    }

    pub(super) fn read(&self, place: &Place) -> Value {
        Value {
            text: place.text.clone(),
            bound: self.storages[place.storage].limit,
            is_real: place.ty.is_real(),
        }
    }

    /// A value that may be assigned to `place`.
    pub(super) fn value_for(&mut self, place: &Place) -> Value {
        self.any_value().within(self.storages[place.storage].assigned)
    }

    /// A value that may be added to `place` each time that this statement runs, if there is room for any.
    pub(super) fn amount_for(&mut self, place: &Place) -> Option<Value> {
        let limit = self.storages[place.storage].room / 2 / self.scope.runs;
        let amount = (limit > 0).then(|| self.any_value().within(limit))?;
        self.storages[place.storage].room -= amount.bound * self.scope.runs;
        Some(amount)
    }

    pub(super) fn any_value(&mut self) -> Value {
        let depth = self.random.weighted(&[(3, 0), (5, 1), (2, 2)]);
        self.value(depth)
    }

    pub(super) fn condition(&mut self) -> String {
        let counter = self.random.pick_where(&self.scope.counters, |_| true);
        match (self.random.below(8), counter) {
            (0, Some(counter)) => format!("{} % 3 == {}", counter.text, self.random.below(3)),
            (1, Some(counter)) => format!("{} == {}", counter.text, self.random.below(6)),
            (2, _) => format!("shift != {}", self.random.below(3)),
            (3, _) => format!("{} < {}", self.leaf().text, self.leaf().text),
            _ => {
                let relation = self.random.pick(&["<", ">", ">=", "<=", "!=", "=="]);
                format!("{} {relation} {}", self.leaf().text, self.random.below(9) as i64 - 4)
            }
        }
    }

    pub(super) fn index_value(&self, index: &Index) -> Value {
        Value::integer(format!("(int){}", operand(&index.text)), index.most.at(self.largest_size).max(0))
    }

    fn value(&mut self, depth: usize) -> Value {
        if depth == 0 {
            return self.leaf();
        }
        if !self.scope.counters.is_empty() && self.random.percent(6) {
            return self.scoped(|this| {
                let (guard, inside) = (this.edge_guard(), this.leaf());
                Value { text: format!("{guard} ? {} : 0", inside.text), ..inside }
            });
        }
        let (left, right) =
            (self.value(depth - 1).within(EXACT / 2), self.value(depth - 1).within(EXACT / 2));
        let (a, b) = (left.operand(), right.operand());
        let (larger, is_real) = (left.bound.max(right.bound), left.is_real || right.is_real);
        let (text, bound) = match self.random.below(12) {
            0..=2 if left.bound * right.bound <= EXACT => (format!("{a} * {b}"), left.bound * right.bound),
            3 => (format!("{} ? {a} : {b}", self.condition()), larger),
            4 if is_real => {
                (format!("{}({}, {})", self.random.pick(&["fmin", "fmax"]), left.text, right.text), larger)
            }
            5 => return self.pure_call(&left, &right),
            6 | 7 => (format!("{a} - {b}"), left.bound + right.bound),
            _ => (format!("{a} + {b}"), left.bound + right.bound),
        };
        Value { text, bound, is_real }
    }

    /// Its text can stand as an operand.
    pub(super) fn leaf(&mut self) -> Value {
        let value = match self.random.below(16) {
            0 => Some(self.random.between(1, 9)).map(|digit| Value::integer(digit.to_string(), digit as i64)),
            1 => self.random.pick_where(&self.scope.counters, |_| true).map(|it| self.index_value(&it)),
            2 if self.random.percent(30) => Some(Value::integer(self.random.pick(&SIZES), self.largest_size)),
            2 | 3 => self.random.pick_where(&self.scalars, |_| true).map(|scalar| self.read(&scalar)),
            4..=6 => self.scope.values.last().cloned(),
            7 | 8 => self.random.pick_where(&self.scope.values, |_| true),
            _ => None,
        };
        value.unwrap_or_else(|| {
            let element = self.element_to_read();
            let place = self.place_of(&element);
            self.read(&place)
        })
    }

    fn pure_call(&mut self, left: &Value, right: &Value) -> Value {
        let name = self.global_name("mix");
        let is_real = left.is_real || right.is_real;
        let ty = if is_real { "double" } else { "int" };
        let body = self.random.pick(&[
            "return x - y;",
            "return x > y ? x : y;",
            "if (x < 0) return y; x += y; return x;",
        ]);
        self.helper(format!("static {ty} {name}({ty} x, {ty} y) {{ {body} }}"), true);
        Value {
            text: format!("{name}({}, {})", left.text, right.text),
            bound: left.bound + right.bound,
            is_real,
        }
    }

    pub(super) fn helper(&mut self, definition: String, may_be_routine: bool) {
        if self.random.percent(50) && may_be_routine {
            self.helpers.push("#pragma acc routine seq".into());
        }
        self.helpers.push(definition);
    }
}
