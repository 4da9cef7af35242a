//! Upper bounds that are linear in the sizes, which are never negative.

use std::array;
use std::fmt;
use std::ops::{Add, Mul};

pub const SIZES: [&str; 3] = ["n", "m", "p"];

#[derive(Clone, Copy, Default)]
pub struct Bound {
    factors: [i64; SIZES.len()],
    constant: i64,
}

impl Bound {
    pub fn size(which: usize) -> Self {
        Self { factors: array::from_fn(|at| i64::from(at == which)), constant: 0 }
    }

    pub fn constant(constant: i64) -> Self {
        Self { constant, ..Self::default() }
    }

    /// One that neither exceeds.
    pub fn join(self, other: Self) -> Self {
        let factors = array::from_fn(|at| self.factors[at].max(other.factors[at]));
        Self { factors, constant: self.constant.max(other.constant) }
    }

    /// Its value when every size is `size`.
    pub fn at(self, size: i64) -> i64 {
        self.factors.iter().sum::<i64>() * size + self.constant
    }

    /// The sizes alone, unless it has none.
    pub fn without_constant(self) -> Self {
        if self.factors == [0; SIZES.len()] { self } else { Self { constant: 0, ..self } }
    }
}

impl Add for Bound {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let factors = array::from_fn(|at| self.factors[at] + other.factors[at]);
        Self { factors, constant: self.constant + other.constant }
    }
}

impl Add<i64> for Bound {
    type Output = Self;

    fn add(self, amount: i64) -> Self {
        self + Self::constant(amount)
    }
}

impl Mul<i64> for Bound {
    type Output = Self;

    fn mul(self, scale: i64) -> Self {
        Self { factors: self.factors.map(|factor| factor * scale), constant: self.constant * scale }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let term = |(factor, name): (i64, &str)| match factor {
            0 => None,
            1 => Some(name.to_owned()),
            _ => Some(format!("{factor} * {name}")),
        };
        let terms: Vec<_> = self.factors.into_iter().zip(SIZES).filter_map(term).collect();
        match terms.is_empty() {
            true => write!(formatter, "{}", self.constant),
            false => formatter.write_str(&plus(&terms.join(" + "), self.constant)),
        }
    }
}

/// The text of a sum.
pub fn plus(text: &str, amount: i64) -> String {
    match amount {
        0 => text.to_owned(),
        1.. => format!("{text} + {amount}"),
        _ => format!("{text} - {}", -amount),
    }
}

/// The text, in parentheses if it has a binary operator outside brackets.
pub fn operand(text: &str) -> String {
    let mut depth = 0;
    let has_operator = text.chars().any(|letter| {
        depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
        depth == 0 && letter == ' '
    });
    if has_operator { format!("({text})") } else { text.to_owned() }
}
