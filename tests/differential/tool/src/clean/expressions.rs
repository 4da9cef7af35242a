//! Expressions with no side effects.

use super::Generator;
use super::scope::Scope;
use crate::value::{Type, Value};

impl Generator {
    pub fn expression(&mut self, scope: &Scope, depth: usize) -> Value {
        if depth == 0 {
            return self.leaf(scope);
        }
        match self.random.below(100) {
            0..4 => return self.masked_value(scope),
            4..8 if self.budget > 0 => return self.pure_call(scope),
            _ => {}
        }
        let left = self.expression(scope, depth - 1);
        match self.random.below(100) {
            0..68 => left.arithmetic(self.random.pick(&['+', '+', '-', '*']), self.leaf(scope)),
            68..75 => Value::choice(&self.condition(scope), left, self.leaf(scope)),
            75..79 => left.cast(self.any_type()),
            79..81 => left.arithmetic('*', self.condition(scope)),
            _ if left.ty.is_real() => self.real_operation(scope, left),
            _ => self.integer_operation(scope, left),
        }
    }

    /// None of these shows the sign of a NaN, or which of two zeros `fmin` chose.
    fn real_operation(&mut self, scope: &Scope, operand: Value) -> Value {
        let (ty, text) = (operand.ty, &operand.text);
        let f = if ty == Type::Float { "f" } else { "" };
        let other = self.leaf(scope).cast(ty);
        let text = match self.random.below(14) {
            0 | 1 => format!("sqrt{f}(fabs{f}({text}))"),
            2 => format!("sqrt{f}({text})"),
            3 => format!("fabs{f}({text})"),
            4 => format!(
                "{}{f}({text})",
                self.random.pick(&["floor", "floor", "ceil", "trunc", "rint", "round"])
            ),
            5 | 6 => format!("({}{f}({text}, {other}) + 0.0{f})", self.random.pick(&["fmin", "fmax"])),
            7 => format!("copysign{f}({text}, fmax{f}({other}, -9))"),
            8 => format!("(-{operand})"),
            9 => format!("({operand} / 3)"),
            10 | 11 => format!("({operand} / {other})"),
            // The factor keeps a compiler from working the call out itself, with other rounding.
            _ => {
                let function = self.random.pick(&["exp", "exp", "log", "sin", "tanh"]);
                format!("INEXACT({function}{f}, {operand} * ({ty}){}scale)", self.geometry.members)
            }
        };
        Value::stored(text, ty)
    }

    fn integer_operation(&mut self, scope: &Scope, operand: Value) -> Value {
        let operator = self.random.pick(&['/', '%']);
        match self.random.below(10) {
            0 => operand.shifted_right(self.random.between(1, 9)),
            1 => operand.bitwise(self.random.pick(&['^', '|', '&']), self.leaf(scope)),
            2 => {
                let count = self.leaf(scope).bitwise('&', Value::int(15));
                Value::stored(
                    format!("((unsigned){operand} {} {count})", self.random.pick(&["<<", ">>"])),
                    Type::Unsigned,
                )
            }
            3 | 4 => operand.divided(operator, Value::int(self.random.pick(&[2, 3, 8, 10]))),
            5 => operand.divided(operator, self.geometry.extent[2].clone()),
            6 => {
                let divisor = format!("{}divisor", self.geometry.members);
                operand.divided(operator, Value::primary(divisor, Type::Int, Type::Int.range()))
            }
            _ => self.guarded_division(scope, operand),
        }
    }

    /// By something that is often zero.
    pub fn guarded_division(&mut self, scope: &Scope, numerator: Value) -> Value {
        let divisor = match self.random.below(5) {
            0 | 1 => self.geometry.steps(),
            2 if scope.may_read => self.mask(scope),
            _ => scope.at[self.random.between(1, 2)].clone(),
        };
        let quotient = numerator.divided(self.random.pick(&['/', '%']), divisor.clone());
        Value::choice(&divisor, quotient, Value::int(5))
    }

    pub fn condition(&mut self, scope: &Scope) -> Value {
        let axis = self.random.between(self.geometry.first_axis, 2);
        let (c, n) = (&scope.at[axis], self.geometry.extent[axis].clone());
        let order = self.random.pick(&["<", ">", "<=", ">=", "==", "!="]);
        Value::truth(match self.random.below(20) {
            0 | 1 => format!(
                "{} {} {}",
                self.condition(scope),
                self.random.pick(&["&&", "||"]),
                self.condition(scope)
            ),
            2 => format!("!{}", self.condition(scope)),
            3..6 if scope.may_read => {
                format!("{} {}", self.mask(scope), self.random.pick(&["!= 0", "== 0", "== 1", "> 0"]))
            }
            6 => format!("{} {order} {}", self.geometry.steps(), self.random.between(1, 2)),
            7 => format!(
                "{c} {order} {}",
                self.random.pick(&["0".into(), "2".into(), format!("{n} / 2"), format!("{n} - 2")])
            ),
            8 => format!("{} {order} {}", scope.at[1], scope.at[2]),
            9 => format!("2 * {c} {order} {n} - {}", self.geometry.halo()),
            10 => format!("{} {order} {}", scope.site, self.geometry.start()),
            11 if scope.may_read => return self.parity_test(scope).holds,
            12..15 => format!("{} {order} {}", self.leaf(scope), self.leaf(scope)),
            _ => match self.leaf(scope) {
                real if real.ty.is_real() => {
                    format!("{real} {}", self.random.pick(&["> 0", "< 0.5", ">= 1", "<= -0.75f"]))
                }
                whole => format!("{whole} % 3 {}", self.random.pick(&["== 0", "!= 1", "== 1"])),
            },
        })
    }

    pub fn leaf(&mut self, scope: &Scope) -> Value {
        loop {
            let leaf = match self.random.below(100) {
                0..45 => self.read_memory(scope),
                45..62 => self.random.pick_where(&scope.variables, |_| true),
                62..74 => self.local_element(scope, 0),
                74..80 => self.random.pick_where(&scope.constants, |_| true),
                80..86 => Some(scope.at[self.random.between(self.geometry.first_axis, 2)].clone()),
                86..88 => Some(scope.site.clone()),
                _ => Some(self.uniform(scope)),
            };
            if let Some(leaf) = leaf {
                return leaf;
            }
        }
    }

    /// Of one of the local arrays from `first` on.
    pub fn local_element(&mut self, scope: &Scope, first: usize) -> Option<Value> {
        let local = self.random.pick_where(&scope.locals[first..], |_| true)?;
        Some(local.element(&self.subscript(scope, local.length).text))
    }

    /// The same at every site, but for a subscript now and then.
    pub fn uniform(&mut self, scope: &Scope) -> Value {
        let ty = self.real;
        match self.random.below(8) {
            0 | 1 if ty == Type::Double => Value::stored(self.random.pick(&["0.5", "0.1", "1.25"]), ty),
            0..4 if ty == Type::Float => Value::stored(self.random.pick(&["0.3f", "1.5f"]), ty),
            2 | 3 if ty == Type::Double => {
                Value::stored(format!("tc_weights[{}]", self.subscript(scope, 3).text), ty)
            }
            4 => Value::stored(format!("{}scale", self.geometry.members), Type::Double),
            5 => Value::stored("factor", ty),
            6 => self.geometry.steps(),
            _ => Value::int(self.random.between(1, 9)),
        }
    }

    /// A number below `count`: a loop's counter, a literal, or something known only at run time.
    pub fn subscript(&mut self, scope: &Scope, count: usize) -> Value {
        let fits = |counter: &Value| counter.range.0 >= 0 && counter.range.1 < count as i128;
        let computed = match (self.random.pick_where(&scope.constants, fits), self.random.below(20)) {
            (Some(counter), 0..17) => return counter,
            _ if count == 1 => return Value::int(0),
            (None, 0) => self.geometry.steps(),
            (None, 1) if scope.may_read && self.random.percent(50) => self.mask(scope),
            (None, 1) => scope.at[2].clone().cast(Type::Unsigned),
            _ => return Value::int(self.random.below(count)),
        };
        let wrapped = computed.wrapped(Value::int(count));
        Value::compound(wrapped.text, wrapped.ty, (0, count as i128 - 1))
    }
}
