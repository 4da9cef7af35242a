//! Reductions in their usual spellings, and statements that only look like them.

use super::Generator;
use super::bound::Bound;
use super::values::{EXACT, Type, Value};

/// All that the updates of one sum may add. It has at most two.
const MOST_ADDED: i64 = EXACT / 4;

/// Operands of the bitwise operators are below this power of two, and so are their results.
const MOST_BITS: i64 = 1 << 20;

#[derive(Clone, Copy)]
enum Operator {
    Sum,
    Product,
    Extreme { relation: &'static str, function: &'static str },
    Bitwise(&'static str),
    Logical(&'static str),
}

struct Accumulator {
    name: String,
    ty: Type,
    operator: Operator,
    initial: &'static str,
    /// How often it is set to `initial`, at most.
    runs: i64,
}

impl Accumulator {
    fn value(&self, bound: i64) -> Value {
        match self.ty {
            Type::Unsigned => Value::integer(format!("(int)({} % 1009)", self.name), 1008),
            ty => Value { text: self.name.clone(), bound: bound.max(9), is_real: ty.is_real() },
        }
    }
}

impl Generator {
    /// A reduction over all enclosing loops.
    pub(super) fn outer_reduction(&mut self) {
        let accumulator = self.accumulator(1);
        self.declare_outside(accumulator.ty.name(), &accumulator.name, accumulator.initial, 100);
        let result = self.accumulate(&accumulator);
        self.results.push(result);
    }

    /// A reduction over a loop of its own, which is a window or a whole row.
    pub(super) fn inner_reduction(&mut self) {
        let accumulator = self.accumulator(self.scope.runs);
        self.define(accumulator.ty.name(), &accumulator.name, accumulator.initial);
        let body = |this: &mut Self| this.accumulate(&accumulator);
        let result = match self.limits.get(self.scope.counters.len()) {
            Some(&limit) => self.any_loop(limit, body),
            None => {
                let width = self.random.between(2, 4) as i64;
                self.plain_loop(Bound::constant(width), body)
            }
        };
        self.scope.values.push(result.clone());
        self.observe(result);
    }

    fn accumulator(&mut self, runs: i64) -> Accumulator {
        use Operator::*;
        use Type::*;
        let numbers = &[Int, Long, Float, Double][..];
        let (operator, types, initial) = self.random.weighted(&[
            (8, (Sum, numbers, "0")),
            (2, (Sum, numbers, "5")),
            (2, (Product, &[Unsigned, Int, Double], "3")),
            (3, (Extreme { relation: "<", function: "fmin" }, numbers, "8")),
            (3, (Extreme { relation: ">", function: "fmax" }, numbers, "-8")),
            (1, (Bitwise("&"), &[Int, Long, Unsigned], "-1")),
            (1, (Bitwise("|"), &[Int, Long, Unsigned], "0")),
            (1, (Bitwise("^"), &[Int, Long, Unsigned], "6")),
            (1, (Logical("&&"), &[Int, Short], "1")),
            (1, (Logical("||"), &[Int, Short], "0")),
        ]);
        Accumulator { name: self.fresh_name("r"), ty: self.random.pick(types), operator, initial, runs }
    }

    /// Gives the accumulator's value.
    fn accumulate(&mut self, accumulator: &Accumulator) -> Value {
        let mut bound = 9;
        for _ in 0..self.random.weighted(&[(5, 1), (1, 2)]) {
            let guard =
                if self.random.percent(20) { format!("if ({}) ", self.condition()) } else { String::new() };
            let (update, growth) = self.reduction_update(accumulator);
            self.line(format!("{guard}{update}"));
            bound += growth;
        }
        let result = accumulator.value(bound);
        if self.dares() {
            self.spoil(accumulator, &result);
        }
        result
    }

    /// A statement, and how much it may add to the accumulator's magnitude in all.
    fn reduction_update(&mut self, accumulator: &Accumulator) -> (String, i64) {
        let r = &accumulator.name;
        let spell = |this: &mut Self, sign: &str, x: &str| {
            this.random.pick(&[
                format!("{r} {sign}= {x};"),
                format!("{r} = {r} {sign} {x};"),
                format!("{r} = {x} {sign} {r};"),
            ])
        };
        match accumulator.operator {
            Operator::Sum => {
                let runs = self.scope.runs / accumulator.runs;
                let amount = self.any_value().within((MOST_ADDED / runs - 1).max(1));
                let x = amount.operand();
                let update = match self.random.below(10) {
                    0 => format!("{r} -= {x};"),
                    1 => format!("{r} = 1 + {r} - {x};"),
                    2 => format!("{r}++;"),
                    3 if self.dares() => format!("{r} = {x} - {r};"),
                    _ => spell(self, "+", &x),
                };
                (update, (amount.bound + 1) * runs)
            }
            Operator::Product => {
                let factor = match accumulator.ty {
                    Type::Unsigned => format!("(unsigned)({} | 1)", self.any_value().whole()),
                    _ => format!("({} ? -1 : 1)", self.condition()),
                };
                (spell(self, "*", &factor), 0)
            }
            Operator::Extreme { relation, function } => {
                let value = self.any_value().within(MOST_ADDED);
                let x = value.operand();
                let update = match self.random.below(6) {
                    0 => format!("{r} = {x} {relation} {r} ? {x} : {r};"),
                    1 => format!("{r} = {r} {relation}= {x} ? {r} : {x};"),
                    2 | 3 if accumulator.ty.is_real() => format!("{r} = {function}({r}, {});", value.text),
                    4 if self.random.percent(50) => {
                        // The place of the extreme must be that of the first among equals.
                        let (place, counter) =
                            (self.fresh_name("where"), self.random.pick(&self.scope.counters));
                        self.declare_outside("int", &place, "-1", 100);
                        format!("if ({x} {relation} {r}) {{ {r} = {x}; {place} = {}; }}", counter.text)
                    }
                    _ => format!("if ({x} {relation} {r}) {r} = {x};"),
                };
                (update, value.bound)
            }
            Operator::Bitwise(sign) => {
                let bits = self.any_value().within(MOST_BITS - 1).whole();
                (spell(self, sign, &bits), MOST_BITS)
            }
            Operator::Logical(sign) => {
                let test = self.condition();
                (
                    self.random
                        .pick(&[format!("{r} = {r} {sign} {test};"), format!("{r} = {test} {sign} {r};")]),
                    0,
                )
            }
        }
    }

    /// Makes the order of the updates matter.
    fn spoil(&mut self, accumulator: &Accumulator, result: &Value) {
        let r = &accumulator.name;
        match self.random.below(5) {
            0 => self.line(format!("if ({r} > 6) {r} = 1;")),
            1 => {
                let condition = self.condition();
                self.line(format!("if ({condition}) {r} = 2;"));
            }
            2 if accumulator.ty == Type::Unsigned => self.line(format!("{r} += 2;")),
            2 => self.line(format!("{r} = -{r};")),
            _ => self.observe(result.clone()),
        }
    }
}
