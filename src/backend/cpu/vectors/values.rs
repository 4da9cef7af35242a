//! Values as C expressions. `demand` is always the lanes in which the result must be right.

use super::types::{self, element, integer_literal, real_literal};
use super::writer::{Key, Text, Writer};
use crate::ir::BinaryOp;
use crate::vector::{Axis, Level, Mask, Op, Polynomial, Scalar, Value};

pub fn coordinate_name(axis: Axis) -> &'static str {
    ["tdp_x", "tdp_y", "tdp_z"][axis as usize]
}

/// Gathers the operands of one expression.
pub struct Operands<'w, 'a> {
    pub writer: &'w mut Writer<'a>,
    pub demand: Mask,
    valid: Mask,
}

impl<'w, 'a> Operands<'w, 'a> {
    pub fn new(writer: &'w mut Writer<'a>, demand: Mask) -> Self {
        Self { writer, demand, valid: Mask::ALL }
    }

    pub fn take(&mut self, text: Text) -> String {
        self.valid = self.writer.graph.masks.and(self.valid, text.valid);
        text.code
    }

    pub fn finish(self, code: String) -> Text {
        Text { code, valid: self.valid }
    }

    /// A vector if it varies, and otherwise a scalar.
    pub fn value(&mut self, value: Value) -> String {
        let text = self.writer.value(value, self.demand);
        self.take(text)
    }

    pub fn vector(&mut self, value: Value) -> String {
        let text = self.writer.vector(value, self.demand);
        self.take(text)
    }

    /// Of its own type in C, in one lane.
    pub fn in_lane(&mut self, value: Value, lane: &str) -> String {
        let (code, node) = (self.value(value), &self.writer.graph[value]);
        let cast = match node.ty {
            Scalar::Float(_) => String::new(),
            Scalar::Pointer => "(void *)".into(),
            ty => format!("({})", element(ty)),
        };
        if node.level == Level::Lane { format!("{cast}{code}[{lane}]") } else { format!("{cast}{code}") }
    }

    /// The terms, where each coefficient that changes less often is worked out further out.
    pub fn sum(&mut self, polynomial: &Polynomial, ty: Scalar) -> String {
        let (level, lanes) = (self.writer.graph.level(polynomial), self.writer.lanes);
        let wide = Scalar::Unsigned(if level == Level::Lane { lanes.bytes(ty) } else { 8 });
        let mut text = String::new();
        for (monomial, coefficient) in
            polynomial.collect(|it| self.writer.graph[it].level == level).into_iter().rev()
        {
            let is_negative = coefficient.as_constant().is_some_and(|number| number < 0);
            let coefficient = coefficient.scaled(if is_negative { -1 } else { 1 });
            let mut factors = Vec::new();
            if coefficient.as_constant() != Some(1) || monomial.factors().is_empty() {
                let coefficient = self.writer.graph.sum(coefficient, wide, true);
                factors.push(if level == Level::Lane {
                    self.vector(coefficient)
                } else {
                    self.value(coefficient)
                });
            }
            for &factor in monomial.factors() {
                let (code, from) = (self.value(factor), self.writer.graph[factor].ty);
                factors.push(if level == Level::Lane { lanes.convert(&code, from, wide) } else { code });
            }
            text += [["", "-"], [" + ", " - "]][usize::from(!text.is_empty())][usize::from(is_negative)];
            text += &factors.join(" * ");
        }
        text
    }
}

impl Writer<'_> {
    pub fn type_of(&self, value: Value) -> String {
        let ty = self.graph[value].ty;
        if self.graph.varies(value) { self.lanes.vector(ty) } else { types::uniform(ty).to_owned() }
    }

    pub fn hint(&self, value: Value) -> String {
        let node = &self.graph[value];
        let hint = match (&node.name, &node.op, node.ty) {
            (Some(name), ..) => name,
            (_, Op::Argument(position), _) => &*self.arguments[*position],
            (_, &Op::Address(symbol), _) => self.names.symbol(self.program, symbol),
            (.., Scalar::Truth) => "test",
            (.., Scalar::Pointer) => "address",
            (.., Scalar::Float(_)) => "real",
            _ => "number",
        };
        hint.to_owned()
    }

    pub fn value(&mut self, value: Value, demand: Mask) -> Text {
        let (op, ty, level) = (self.graph[value].op.clone(), self.graph[value].ty, self.graph[value].level);
        let literal = match op {
            Op::Integer(number @ 0..0x8000_0000) => Some(format!("{number}ul")),
            Op::Integer(number) => Some(format!("({})", integer_literal(number))),
            Op::Real(bits) => Some(real_literal(f64::from_bits(bits), ty)),
            Op::Unset if ty.is_float() => Some(real_literal(0.0, ty)),
            Op::Unset => Some("0ul".into()),
            Op::Width => Some(format!("{}ul", self.lanes.0)),
            Op::Extent => Some("tdp_extent".into()),
            Op::Coordinate(axis) => Some(coordinate_name(axis).into()),
            Op::Argument(position) if ty.is_float() => Some(self.arguments[position].clone()),
            Op::Lane => Some(format!("({})", self.lanes.list(ty, |lane| lane.to_string()))),
            _ => None,
        };
        if let Some(code) = literal {
            return Text { code, valid: Mask::ALL };
        }
        // Shared integers are all words, so one that is only widened needs no variable.
        if let Op::Sum { polynomial, wraps: false } = &op
            && let Some(only) = polynomial.as_value().filter(|_| level < Level::Lane)
        {
            return self.value(only, demand);
        }
        if let Some(known) = self.recall(Key::Value(value), demand) {
            return known;
        }
        if let Op::Defined(_) = op {
            // Its step is on a path that the launch avoids, so any value will do.
            return Text { code: format!("(({}){{0}})", self.type_of(value)), valid: Mask::ALL };
        }
        // What is worked out further out must not rely on what is known here.
        let known = self.known;
        self.known = if level > Level::Row { known } else { Mask::ALL };
        let text = match op {
            Op::Select(mask, then, otherwise) => self.select(mask, then, otherwise, level, demand),
            _ => {
                let mut operands = Operands::new(self, demand);
                let code =
                    if level == Level::Lane { operands.varying(&op, ty) } else { operands.uniform(&op, ty) };
                operands.finish(code)
            }
        };
        self.known = known;
        // Within one of the user's expressions, as the rules on fused multiply-adds expect.
        let is_inner = level == Level::Lane && ty.is_float() && self.graph[value].name.is_none();
        match is_inner && matches!(op, Op::Binary(..) | Op::Negate(_) | Op::Convert(_)) {
            true => Text { code: format!("({})", text.code), ..text },
            false => self.remember(Key::Value(value), level, &self.type_of(value), &self.hint(value), text),
        }
    }

    pub fn vector(&mut self, value: Value, demand: Mask) -> Text {
        let (ty, level) = (self.graph[value].ty, self.graph[value].level);
        if level == Level::Lane {
            return self.value(value, demand);
        }
        if let Some(known) = self.recall(Key::Splat(value), demand) {
            return known;
        }
        let scalar = self.value(value, demand);
        let small = self.graph.as_integer(value).filter(|it| (0..128).contains(it)).map(|it| it.to_string());
        let text = Text { code: self.lanes.splat(ty, &small.unwrap_or(scalar.code)), valid: scalar.valid };
        match level {
            Level::Constant => text,
            _ => self.remember(Key::Splat(value), level, &self.lanes.vector(ty), &self.hint(value), text),
        }
    }

    fn select(&mut self, mask: Mask, then: Value, otherwise: Value, level: Level, demand: Mask) -> Text {
        let (mask, ty) = (self.graph.masks.within(mask, self.known), self.graph[then].ty);
        let arm = |this: &mut Self, value, demand| match level {
            Level::Lane => this.vector(value, demand),
            _ => this.value(value, demand),
        };
        if matches!(mask, Mask::ALL | Mask::NONE) {
            let text = arm(self, if mask == Mask::ALL { then } else { otherwise }, demand);
            return Text { valid: self.graph.masks.and(text.valid, self.known), ..text };
        }
        let condition = self.mask(mask, demand);
        let demands = (self.graph.masks.and(demand, mask), self.graph.masks.without(demand, mask));
        let (then, otherwise) = (arm(self, then, demands.0), arm(self, otherwise, demands.1));
        let code = match self.graph.masks.level(mask) {
            Level::Lane => {
                let mask = self.resize_mask(&condition.code, self.lanes.bytes(ty));
                self.lanes.select(ty, &mask, &then.code, &otherwise.code)
            }
            _ => format!("{} ? {} : {}", condition.code, then.code, otherwise.code),
        };
        let masks = &mut self.graph.masks;
        let (arms, chosen) =
            (masks.choose(mask, then.valid, otherwise.valid), masks.and(condition.valid, self.known));
        Text { code, valid: masks.and(arms, chosen) }
    }
}

impl Operands<'_, '_> {
    /// As a number of its own type, which decides how it compares, shifts and converts.
    fn signed(&mut self, value: Value) -> String {
        let (code, graph) = (self.value(value), &self.writer.graph);
        match graph.as_integer(value) {
            _ if !graph[value].ty.is_signed() => code,
            Some(number) if number > i64::MIN => format!("{number}L"),
            _ => format!("(long){code}"),
        }
    }

    fn uniform(&mut self, op: &Op, ty: Scalar) -> String {
        let (program, names, own) = (self.writer.program, self.writer.names, element(ty));
        match *op {
            Op::Argument(position) => format!("(tdp_word){}", self.writer.arguments[position]),
            Op::ArgumentAddress(position) => format!("(tdp_word)&{}", self.writer.arguments[position]),
            Op::Address(symbol) => format!("(tdp_word)&{}", names.symbol(program, symbol)),
            Op::String(ref spelling) => format!("(tdp_word){spelling}"),
            Op::Scratch(number) => format!("(tdp_word)tdp_scratch_{number}"),
            Op::Fixed(address) => {
                // It is read even if no lane needs it.
                self.demand = Mask::ALL;
                format!("TDP_AT({own}, {})", self.address(&self.writer.graph.polynomial(address)))
            }
            Op::Sum { ref polynomial, wraps: true } => format!("({own})({})", self.sum(polynomial, ty)),
            Op::Sum { ref polynomial, .. } => self.sum(polynomial, ty),
            Op::Binary(operator, a, b) if ty.is_float() => {
                format!("{} {} {}", self.value(a), operator.spelling(), self.value(b))
            }
            Op::Binary(BinaryOp::Divide, a, b) if self.is_safe_divisor(b) => {
                format!("{} / {}", self.signed(a), self.signed(b))
            }
            Op::Binary(BinaryOp::Divide, a, b) => {
                format!("{}({}, {})", divide(ty), self.value(a), self.value(b))
            }
            Op::Binary(BinaryOp::ShiftLeft, a, b) => {
                format!("({own})({} << ({} & 63))", self.value(a), self.value(b))
            }
            Op::Binary(BinaryOp::ShiftRight, a, b) => {
                format!("{} >> ({} & 63)", self.signed(a), self.value(b))
            }
            Op::Binary(operator, a, b) | Op::Compare(operator, a, b) => {
                format!("{} {} {}", self.signed(a), operator.spelling(), self.signed(b))
            }
            Op::Negate(value) => format!("-{}", self.value(value)),
            Op::Convert(value) => format!("({own}){}", self.signed(value)),
            Op::Maths(function, ref operands) => self.maths_in_lane(function, operands, ""),
            Op::Reaches(axis, threshold) => {
                format!("(long){} >= {}", coordinate_name(axis), self.signed(threshold))
            }
            Op::IsStateless(function) => format!("tdp_is_stateless({})", self.value(function)),
            Op::Pick(value, lane) => format!("{}[{lane}]", self.value(value)),
            _ => unreachable!("{op:?} needs no expression"),
        }
    }

    fn is_safe_divisor(&self, divisor: Value) -> bool {
        self.writer.graph.as_integer(divisor).is_some_and(|number| number > 0)
    }

    fn varying(&mut self, op: &Op, ty: Scalar) -> String {
        let lanes = self.writer.lanes;
        let (own, unsigned) = (lanes.vector(ty), lanes.vector(Scalar::Unsigned(lanes.bytes(ty))));
        match *op {
            Op::Sum { ref polynomial, wraps } => {
                let sum = format!("({own})({})", self.sum(polynomial, ty));
                if wraps { lanes.wrap(&sum, ty) } else { sum }
            }
            Op::Binary(operator, a, b) if ty.is_float() => {
                format!("{} {} {}", self.value(a), operator.spelling(), self.value(b))
            }
            Op::Binary(BinaryOp::Divide, a, b) if !self.is_safe_divisor(b) => self.quotient(a, b),
            Op::Binary(operator, a, b) if operator.is_shift() => {
                let (value, most) = (self.vector(a), 8 * ty.bytes() - 1);
                let count = match self.writer.graph.varies(b) {
                    true => format!("(({unsigned}){} & {most})", self.value(b)),
                    false => format!("(int)({} & {most})", self.value(b)),
                };
                match operator {
                    BinaryOp::ShiftLeft => format!("({own})(({unsigned}){value} << {count})"),
                    _ if self.writer.graph.varies(b) => format!("{value} >> ({own}){count}"),
                    _ => format!("{value} >> {count}"),
                }
            }
            Op::Binary(operator, a, b) => {
                format!("{} {} {}", self.vector(a), operator.spelling(), self.vector(b))
            }
            Op::Compare(relation, a, b) => {
                let test = format!("({} {} {})", self.vector(a), relation.spelling(), self.vector(b));
                let compared = Scalar::Signed(lanes.bytes(self.writer.graph[a].ty));
                lanes.convert(&format!("({}){test}", lanes.vector(compared)), compared, ty)
            }
            Op::Reaches(axis, threshold) => {
                // Within a lane's range, which the threshold need not be.
                let short = format!("({} - (long){})", self.signed(threshold), coordinate_name(axis));
                let first = format!("({short} < 0 ? 0 : {short} > 8 ? 8 : {short})");
                let each = Scalar::Signed(lanes.bytes(ty));
                format!(
                    "({own})({} >= {})",
                    lanes.list(each, |lane| lane.to_string()),
                    lanes.splat(each, &first)
                )
            }
            Op::Negate(value) => format!("-{}", self.value(value)),
            Op::Convert(value) => {
                let (code, from) = (self.value(value), self.writer.graph[value].ty);
                let to = if ty.bytes() < 4 { Scalar::INT } else { ty };
                lanes.convert(&lanes.convert(&code, from, to), to, ty)
            }
            Op::Maths(function, ref operands) => self.maths(function, operands, ty),
            Op::Fill(mask, value) => {
                let (code, bits) = (self.value(value), self.writer.bits(mask));
                let active = self.writer.active(mask, lanes.bytes(ty));
                let last = self.writer.fresh_name("last");
                self.writer.line(format!("{} {last} = {code}[TDP_LAST_LANE({bits})];", types::uniform(ty)));
                lanes.select(ty, &active, &code, &lanes.splat(ty, &last))
            }
            _ => unreachable!("{op:?} needs no expression"),
        }
    }

    /// A quotient of 32-bit integers is exact in doubles, once it is truncated.
    fn quotient(&mut self, a: Value, b: Value) -> String {
        let (lanes, ty, real) = (self.writer.lanes, self.writer.graph[a].ty, Scalar::Float(8));
        let (a, b) = (self.vector(a), self.vector(b));
        if ty.bytes() == 8 {
            return lanes.list(ty, |lane| format!("{}({a}[{lane}], {b}[{lane}])", divide(ty)));
        }
        let not_zero = format!("({b} - ({})({b} == 0))", lanes.vector(ty));
        let quotient = format!("({} / {})", lanes.convert(&a, ty, real), lanes.convert(&not_zero, ty, real));
        lanes.convert(&quotient, real, ty)
    }
}

fn divide(ty: Scalar) -> &'static str {
    if ty.is_signed() { "tdp_divide_signed" } else { "tdp_divide_unsigned" }
}
