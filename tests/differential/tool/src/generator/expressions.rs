//! Expressions with no side effects.

use super::scope::Scope;
use super::{FIELDS, Generator, MOST_LANES};
use crate::tree::Item;
use crate::value::{Type, Value};

impl Generator {
    pub fn expression(&mut self, scope: &Scope, depth: usize) -> Value {
        if depth == 0 {
            return self.leaf(scope);
        }
        let left = self.expression(scope, depth - 1);
        let right_depth = self.random.below(depth);
        match self.random.below(100) {
            0..58 => {
                left.arithmetic(self.random.pick(&['+', '+', '-', '*']), self.expression(scope, right_depth))
            }
            58..65 => Value::choice(&self.condition(scope), left, self.expression(scope, right_depth)),
            65..71 => left.cast(self.any_type()),
            71..74 => left.arithmetic('+', self.condition(scope)),
            74..78 => self.pure_call(scope, left),
            _ if left.ty.is_real() => self.real_operation(scope, left),
            _ => self.integer_operation(scope, left),
        }
    }

    /// Only operations that are exact or correctly rounded, and that hide the sign of a NaN.
    fn real_operation(&mut self, scope: &Scope, operand: Value) -> Value {
        let text = &operand.text;
        match self.random.below(7) {
            0 => Value::stored(format!("sqrt(fabs({text}))"), Type::Double),
            1 => Value::stored(format!("sqrtf(fabsf({text}))"), Type::Float),
            2 => Value::stored(format!("floor({text})"), Type::Double),
            3 => Value::compound(format!("-{operand}"), operand.ty, operand.range),
            4 => Value::compound(format!("{operand} / 3"), operand.ty, operand.range),
            5 => self.division(scope, operand),
            _ => {
                let text = format!("{operand} / (1 + fabs({}))", self.leaf(scope).cast(operand.ty).text);
                Value::compound(text, Type::Double, operand.range)
            }
        }
    }

    fn integer_operation(&mut self, scope: &Scope, operand: Value) -> Value {
        match self.random.below(10) {
            0 => operand.shifted_right(self.random.between(1, 9)),
            1 => operand.bitwise('&', Value::int(self.random.pick(&[1, 7, 255]))),
            2 => operand.bitwise(self.random.pick(&['^', '|', '&']), self.leaf(scope)),
            3 => {
                let hash = operand.arithmetic('*', Value::stored("2654435761u", Type::Unsigned));
                self.division(scope, hash.cast(Type::Int))
            }
            4 => self.division(scope, operand.arithmetic('-', Value::int(40))),
            _ => self.division(scope, operand),
        }
    }

    /// Mostly by a divisor that is fixed for the launch, which invites multiplying by a reciprocal.
    pub fn division(&mut self, scope: &Scope, numerator: Value) -> Value {
        let operator = self.random.pick(&['/', '%']);
        let any = Value::primary(format!("{}.divisor", scope.shape), Type::Int, Type::Int.range());
        let divisor = match self.random.below(10) {
            0 => Value::int(self.random.pick(&[2, 3, 8, 10])),
            1 => any.cast(self.random.pick(&[Type::Unsigned, Type::Long, Type::UnsignedLong])),
            2 => self.leaf(scope).bitwise('|', Value::int(1)),
            3 => {
                let maybe_zero = self.random.pick_where(&scope.scalars, |scalar| !scalar.value.ty.is_real());
                let maybe_zero = maybe_zero.map(|scalar| scalar.value).filter(|value| value.range.1 > 0);
                let maybe_zero = maybe_zero.filter(|_| self.random.percent(50)).unwrap_or(scope.steps());
                let quotient = numerator.divided(operator, maybe_zero.clone());
                return Value::choice(&maybe_zero, quotient, Value::int(5));
            }
            4 => scope.extent_along(1).arithmetic('*', scope.extent_along(2)),
            5 | 6 => scope.extent_along(self.random.below(3)),
            _ => any,
        };
        numerator.divided(operator, divisor)
    }

    pub fn condition(&mut self, scope: &Scope) -> Value {
        let left = self.leaf(scope);
        Value::truth(match self.random.below(10) {
            0 => format!(
                "{} {} {}",
                self.condition(scope),
                self.random.pick(&["&&", "||"]),
                self.condition(scope)
            ),
            1..4 => format!("{left} {} {}", self.random.pick(&["<", ">", "<=", ">="]), self.leaf(scope)),
            _ if left.ty.is_real() => {
                format!("{left} {}", self.random.pick(&["> 0", "< 0.5", "> 1", "< -0.75"]))
            }
            _ => format!("{left} % 3 {}", self.random.pick(&["== 0", "!= 1", "== 1"])),
        })
    }

    pub fn leaf(&mut self, scope: &Scope) -> Value {
        loop {
            let leaf = match self.random.below(100) {
                0..27 => self.recent(&scope.scalars).map(|scalar| scalar.value),
                27..52 => self.read_scratch(scope),
                52..80 => self.read_memory(scope),
                80..85 => scope.site.clone(),
                85..88 => scope.lane.clone(),
                88..91 if scope.has_lanes && self.has_lane_counts => {
                    Some(Value::primary("targetLanes()", Type::Int, (1, MOST_LANES as i128)))
                }
                _ => Some(self.constant(scope)),
            };
            if let Some(leaf) = leaf {
                return leaf;
            }
        }
    }

    /// One of the choices, with a bias to the last.
    pub fn recent<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        let count = choices.len();
        (count > 0).then(|| choices[self.random.below(count).max(self.random.below(count))].clone())
    }

    fn constant(&mut self, scope: &Scope) -> Value {
        match self.random.below(12) {
            0..3 => Value::stored(self.random.pick(&["0.5", "0.1", "1.25", "3.0"]), Type::Double),
            3 => Value::stored(self.random.pick(&["0.3f", "1.5f"]), Type::Float),
            4 | 5 => Value::int(self.random.between(1, 9)),
            6 => Value::stored(format!("{}.scale", scope.shape), Type::Double),
            7 => scope.extent_along(self.random.below(3)),
            8 => {
                let name = self.global_name("table");
                let declaration =
                    format!("{}int {name}[FIELDS] = {{4, -1}}", self.random.pick(&["", "const "]));
                self.items.push(Item::Variable { file: scope.file, keyword: "__targetConst__", declaration });
                Value::primary(format!("{name}[{}]", self.subscript(scope, FIELDS).text), Type::Int, (-1, 4))
            }
            _ => Value::stored(format!("tc_weights[{}]", self.subscript(scope, FIELDS).text), Type::Double),
        }
    }

    /// A number below `count`: a loop's counter, a literal, or something computed.
    pub fn subscript(&mut self, scope: &Scope, count: usize) -> Value {
        let fits = |range: (i128, i128)| range.0 >= 0 && range.1 < count as i128;
        match self.random.pick_where(&scope.scalars, |scalar| fits(scalar.value.range)) {
            Some(counter) if self.random.percent(80) => counter.value,
            _ if count > 1 && self.random.percent(6) => self.leaf(scope).wrapped(Value::int(count)),
            _ => Value::int(self.random.below(count)),
        }
    }
}
