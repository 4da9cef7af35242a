//! Subscripts, each with the range that it stays in.

use super::Generator;
use super::bound::{Bound, operand, plus};

/// The parameter `shift` is from zero to this.
pub const LARGEST_SHIFT: i64 = 2;

/// Neither it nor any part of it is ever negative, so its type may be unsigned.
#[derive(Clone)]
pub struct Index {
    pub text: String,
    pub least: i64,
    pub most: Bound,
    /// Whether the loops' headers alone show its range.
    pub is_affine: bool,
}

impl Index {
    pub fn affine(text: impl Into<String>, least: i64, most: Bound) -> Self {
        Self { text: text.into(), least, most, is_affine: true }
    }

    pub fn irregular(text: impl Into<String>, most: Bound) -> Self {
        Self { text: text.into(), least: 0, most, is_affine: false }
    }

    pub fn constant(number: i64) -> Self {
        Self::affine(number.to_string(), number, Bound::constant(number))
    }

    /// It is moved no lower than zero.
    pub fn offset(&self, amount: i64) -> Self {
        let amount = amount.max(-self.least);
        Self { text: plus(&self.text, amount), least: self.least + amount, most: self.most + amount, ..*self }
    }

    fn sum(&self, other: &Self) -> Self {
        Self {
            text: format!("{} + {}", self.text, other.text),
            least: self.least + other.least,
            most: self.most + other.most,
            is_affine: self.is_affine && other.is_affine,
        }
    }

    fn doubled(&self) -> Self {
        Self {
            text: format!("2 * {}", operand(&self.text)),
            least: 2 * self.least,
            most: self.most * 2,
            ..*self
        }
    }

    fn reversed(&self) -> Self {
        let text = format!("{} - {}", self.most, operand(&self.text));
        Self { text, least: 0, most: self.most + -self.least, ..*self }
    }
}

impl Generator {
    /// Mostly the counters in their order. Unless `may_collide`, iterations seldom share an element.
    pub(super) fn subscripts(&mut self, rank: usize, may_collide: bool) -> Vec<Index> {
        let mut counters = self.scope.counters.clone();
        while counters.len() > rank {
            let dropped = if self.random.percent(50) { 0 } else { self.random.below(counters.len()) };
            counters.remove(dropped);
        }
        while counters.len() < rank {
            let constant = Index::constant(self.random.below(3) as i64);
            counters.insert(self.random.below(counters.len() + 1), constant);
        }
        if self.random.percent(15) {
            counters.swap(self.random.below(rank), rank - 1);
        }
        let vary = |counter: Index| match self.random.percent(if may_collide { 25 } else { self.daring / 2 })
        {
            true => self.colliding(&counter),
            false => self.one_to_one(counter),
        };
        counters.into_iter().map(vary).collect()
    }

    pub(super) fn one_to_one(&mut self, counter: Index) -> Index {
        match self.random.below(20) {
            0..=3 => self.neighbour(&counter),
            4 => counter.doubled().offset(self.random.below(2) as i64),
            5 => counter.reversed(),
            _ => counter,
        }
    }

    pub(super) fn neighbour(&mut self, index: &Index) -> Index {
        match self.random.below(12) {
            0 => index.sum(&Index::affine("shift", 0, Bound::constant(LARGEST_SHIFT))),
            1 => {
                // This is beyond all of the counter's own values.
                let beyond = (index.most + 1).join(Bound::default());
                index.sum(&Index::affine(beyond.to_string(), 0, beyond))
            }
            2..=7 if index.least > 0 => index.offset(self.random.pick(&[-1, -1, -2])),
            _ => index.offset(self.random.pick(&[1, 1, 2, 3])),
        }
    }

    /// One that may be the same in different iterations.
    pub(super) fn colliding(&mut self, counter: &Index) -> Index {
        let text = operand(&counter.text);
        let other = self.random.pick_where(&self.scope.counters, |other| other.text != counter.text);
        let variable = self.random.pick_where(&self.scope.indices, |_| true);
        match (self.random.below(10), other, variable) {
            (0..=2, Some(other), _) => counter.sum(&other),
            (3, Some(other), _) => other,
            (2..=5, _, Some(variable)) => variable,
            (6, ..) => Index::irregular(format!("({text} / 2)"), counter.most),
            (7, ..) => Index::irregular(format!("({text} % 4)"), Bound::constant(3)),
            (8, ..) => Index::irregular(format!("(({text} + 1) % ({}))", counter.most + 1), counter.most),
            (0 | 1, ..) => Index::constant(self.random.below(3) as i64),
            _ => self.looked_up(counter),
        }
    }

    /// Narrows one counter in the scope, and gives the test that does so.
    pub(super) fn edge_guard(&mut self) -> String {
        let level = self.random.below(self.scope.counters.len());
        let counter = &mut self.scope.counters[level];
        let Index { text, least, most, .. } = counter.clone();
        let (cuts_start, cuts_end) = self.random.pick(&[(true, false), (false, true), (true, true)]);
        let mut tests = Vec::new();
        if cuts_start {
            tests.push(format!("{text} {} {least}", self.random.pick(&[">", "!="])));
            counter.least += 1;
        }
        if cuts_end {
            tests.push(self.random.pick(&[format!("{text} < {most}"), format!("{text} + 1 < {}", most + 1)]));
            counter.most = most + -1;
        }
        counter.is_affine = false;
        tests.join(" && ")
    }
}
