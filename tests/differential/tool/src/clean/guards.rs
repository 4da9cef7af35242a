//! Halo tests: what they compare, how they are put together, and how they keep code from running.

use super::scope::{Margin, Margins, Scope};
use super::{Generator, block, line};
use crate::tree::Statement;
use crate::value::{Type, Value};

/// A condition, written both ways round.
#[derive(Clone)]
pub struct Test {
    pub holds: Value,
    pub fails: Value,
}

impl Test {
    fn new(holds: String, fails: String) -> Self {
        Self { holds: Value::truth(holds), fails: Value::truth(fails) }
    }

    /// Of something that is 0 or 1.
    pub fn of(truth: Value) -> Self {
        Self { fails: Value::truth(format!("!{truth}")), holds: truth }
    }
}

/// What a guard has to make sure of, besides its margins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Duty {
    None,
    /// That the site is in the lattice at all.
    Range,
    /// That the site is red, so that it may read its neighbours in an array that it writes.
    Parity,
}

#[derive(Clone)]
pub struct Guard {
    /// All must hold. Each may be evaluated whatever the others give.
    pub tests: Vec<Test>,
    margins: Margins,
    duty: Duty,
}

impl Guard {
    /// Adds what is known where the tests hold.
    pub fn admit(&self, scope: &mut Scope) {
        for (known, margin) in scope.margins.as_flattened_mut().iter_mut().zip(self.margins.as_flattened()) {
            if *margin != Margin::None {
                *known = *margin;
            }
        }
        if self.duty != Duty::None {
            (scope.may_read, scope.may_write, scope.is_red) = (true, true, self.duty == Duty::Parity);
        }
    }
}

fn joined<'a>(values: impl Iterator<Item = &'a Value>, operator: &str) -> Value {
    let is_logical = matches!(operator, " && " | " || ");
    let operand = |it: &Value| {
        if is_logical && !it.text.contains(['?', '|']) { it.text.clone() } else { it.to_string() }
    };
    Value::truth(values.map(operand).collect::<Vec<_>>().join(operator))
}

impl Generator {
    pub fn guard(&mut self, scope: &Scope, duty: Duty) -> Guard {
        let widths = [
            (12, Margin::Fixed(1)),
            (2, Margin::Fixed(2)),
            (if duty == Duty::None { 6 } else { 0 }, Margin::Halo),
        ];
        let usual = self.random.weighted(&widths);
        let is_regular = duty == Duty::Range || self.random.percent(65);
        let mut guard = Guard { tests: Vec::new(), margins: [[Margin::None; 2]; 3], duty };
        for axis in self.geometry.axes() {
            for side in 0..2 {
                if is_regular || self.random.percent(50) {
                    let margin = if is_regular { usual } else { self.random.weighted(&widths) };
                    guard.margins[axis][side] = margin;
                    guard.tests.push(self.face_test(scope, axis, side, margin, duty != Duty::Range));
                }
            }
            if is_regular && usual == Margin::Fixed(1) && duty != Duty::Range && self.random.percent(4) {
                let (c, n) = (&scope.at[axis], &self.geometry.extent[axis]);
                let both = format!("(unsigned)({c} - 1) < (unsigned)({n} - 2)");
                guard.tests.truncate(guard.tests.len() - 2);
                guard.tests.push(Test::of(Value::truth(both)));
            }
        }
        if duty == Duty::Parity || self.random.percent(8) {
            guard.tests.push(self.parity_test(scope));
        }
        if guard.tests.is_empty() || (scope.may_read && self.random.percent(12)) {
            guard.tests.push(Test::of(self.condition(scope)));
        }
        if self.random.percent(25) {
            let turn = self.random.below(guard.tests.len());
            guard.tests.rotate_left(turn);
        }
        guard
    }

    /// `==` and `!=` do as well as an ordering only for a coordinate that is in range.
    fn face_test(
        &mut self,
        scope: &Scope,
        axis: usize,
        side: usize,
        margin: Margin,
        is_in_range: bool,
    ) -> Test {
        let (c, n, w) = (&scope.at[axis], &self.geometry.extent[axis], self.geometry.width(margin));
        let may_equate = is_in_range && margin == Margin::Fixed(1);
        let is_signed = self.geometry.is_signed();
        match (side, self.random.below(10)) {
            (0, 0 | 1) if may_equate => Test::new(format!("{c} != 0"), format!("{c} == 0")),
            (0, 2 | 3) if margin == Margin::Fixed(1) => Test::new(format!("{c} > 0"), format!("{c} <= 0")),
            (0, 4) => Test::new(format!("{w} <= {c}"), format!("{w} > {c}")),
            (0, 5) if is_signed => Test::new(format!("{c} - {w} >= 0"), format!("{c} - {w} < 0")),
            (0, _) => Test::new(format!("{c} >= {w}"), format!("{c} < {w}")),
            (_, 0 | 1) if may_equate => Test::new(format!("{c} != {n} - 1"), format!("{c} == {n} - 1")),
            (_, 2) if is_signed => Test::new(format!("{c} <= {n} - {w} - 1"), format!("{c} > {n} - 1 - {w}")),
            (_, 3) if is_signed => Test::new(format!("{n} - {c} > {w}"), format!("{n} - {c} <= {w}")),
            (_, 4..9) if is_signed => Test::new(format!("{c} < {n} - {w}"), format!("{c} >= {n} - {w}")),
            _ => Test::new(format!("{c} + {w} < {n}"), format!("{c} + {w} >= {n}")),
        }
    }

    pub fn parity_test(&mut self, scope: &Scope) -> Test {
        let sum = self.geometry.axes().map(|axis| scope.at[axis].to_string()).collect::<Vec<_>>().join(" + ");
        let colour = self.random.pick(&["0".into(), "1".into(), format!("{} % 2", self.geometry.steps())]);
        let parity = self.random.pick(&[format!("({sum}) % 2"), format!("(({sum}) & 1)")]);
        Test::new(format!("{parity} == {colour}"), format!("{parity} != {colour}"))
    }

    /// All of a guard's tests as one.
    pub fn combined(&mut self, scope: &Scope, guard: &Guard) -> Test {
        let tests = &guard.tests;
        if let [test] = &tests[..] {
            return test.clone();
        }
        let all = |operator| joined(tests.iter().map(|test| &test.holds), operator);
        let any_fails = joined(tests.iter().map(|test| &test.fails), " || ");
        match self.random.below(16) {
            0..7 => Test { holds: all(" && "), fails: any_fails },
            7 | 8 => Test::of(all(" && ")),
            9 | 10 => Test { holds: Value::truth(format!("!{any_fails}")), fails: any_fails },
            11 => Test::of(all(self.random.pick(&[" & ", " * "]))),
            12 => {
                let refusals: String = tests.iter().map(|test| format!("{} ? 0 : ", test.fails)).collect();
                Test::of(Value::truth(refusals + "1"))
            }
            form => {
                let refusal = |test: &Test| line(format!("if ({}) return 0;", test.fails.text));
                let body = match form {
                    13 => tests.iter().map(refusal).chain([line("return 1;")]).collect(),
                    _ => vec![line(format!("return {};", all(" && ").text))],
                };
                let home = self.helper_home(scope);
                Test::of(Value::primary(self.call(scope, home, "int", body, None), Type::Int, (0, 1)))
            }
        }
    }

    /// Runs what `contents` makes only where the guard holds. Nothing may follow in the same block but what
    /// could also run at any site.
    pub fn guarded(
        &mut self,
        scope: &Scope,
        guard: &Guard,
        contents: impl FnOnce(&mut Self, &mut Scope) -> Vec<Statement>,
    ) -> Vec<Statement> {
        let mut inside = scope.clone();
        guard.admit(&mut inside);
        let mut body = contents(self, &mut inside);
        let exit = self.random.pick_where(&scope.exits, |_| true).filter(|_| self.random.percent(45));
        if self.random.percent(12) {
            return match exit {
                Some(exit) => {
                    let leave = |test: &Test| block(format!("if ({})", test.fails.text), vec![exit.clone()]);
                    guard.tests.iter().map(leave).chain([block("", body)]).collect()
                }
                None => guard
                    .tests
                    .iter()
                    .rev()
                    .fold(body, |body, test| vec![block(format!("if ({})", test.holds.text), body)]),
            };
        }

        let (mut test, mut statements) = (self.combined(scope, guard), Vec::new());
        if self.random.percent(15) {
            let (name, ty) =
                (self.name("inside"), self.random.pick(&["int", "int", "char", "_Bool", "double"]));
            statements.push(line(format!("const {ty} {name} = {};", test.holds.text)));
            test = Test::of(Value::primary(name, Type::Int, (0, 1)));
        }
        let mut otherwise =
            if self.random.percent(30) { self.effect(&mut scope.clone()) } else { Vec::new() };
        match exit {
            Some(exit) => {
                otherwise.push(exit);
                statements.push(block(format!("if ({})", test.fails.text), otherwise));
                statements.append(&mut body);
            }
            None if otherwise.is_empty() => statements.push(block(format!("if ({})", test.holds.text), body)),
            None if self.random.percent(50) => {
                statements
                    .extend([block(format!("if ({})", test.holds.text), body), block("else", otherwise)]);
            }
            None => statements
                .extend([block(format!("if ({})", test.fails.text), otherwise), block("else", body)]),
        }
        statements
    }

    /// A value that is masked by `?:` or by a multiplication.
    pub fn masked_value(&mut self, scope: &Scope) -> Value {
        let guard = self.guard(scope, Duty::None);
        let test = self.combined(scope, &guard);
        if self.random.percent(35) {
            return test.holds.arithmetic('*', self.leaf(scope));
        }
        let mut inside = scope.clone();
        guard.admit(&mut inside);
        let (value, otherwise) = (self.read_memory(&inside).unwrap_or(Value::int(1)), self.leaf(scope));
        match self.random.percent(70) {
            true => Value::choice(&test.holds, value, otherwise),
            false => Value::choice(&test.fails, otherwise, value),
        }
    }
}
