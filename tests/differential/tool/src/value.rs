//! C expressions with their types and ranges. No operation here builds one with undefined behaviour.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    Unsigned,
    Long,
    UnsignedLong,
    Float,
    Double,
}

/// The least and the greatest value of an integer.
pub type Range = (i128, i128);

impl Type {
    pub fn is_real(self) -> bool {
        self >= Type::Float
    }

    pub fn wraps(self) -> bool {
        matches!(self, Type::Unsigned | Type::UnsignedLong)
    }

    pub fn range(self) -> Range {
        match self {
            Type::SignedChar => (i8::MIN.into(), i8::MAX.into()),
            Type::UnsignedChar => (0, u8::MAX.into()),
            Type::Short => (i16::MIN.into(), i16::MAX.into()),
            Type::UnsignedShort => (0, u16::MAX.into()),
            Type::Int => (i32::MIN.into(), i32::MAX.into()),
            Type::Unsigned => (0, u32::MAX.into()),
            Type::Long => (i64::MIN.into(), i64::MAX.into()),
            Type::UnsignedLong => (0, u64::MAX.into()),
            Type::Float | Type::Double => (i128::MIN, i128::MAX),
        }
    }

    /// The most that is assigned to a type that may overflow. Small increments add as much again at most.
    fn assignment_limit(self) -> Option<i128> {
        match self {
            Type::Int => Some(1 << 28),
            Type::Long => Some(1 << 44),
            _ => None,
        }
    }

    /// The usual arithmetic conversions, where long has 64 bits.
    fn common(self, other: Type) -> Type {
        self.max(other).max(Type::Int)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Type::SignedChar => "signed char",
            Type::UnsignedChar => "unsigned char",
            Type::Short => "short",
            Type::UnsignedShort => "unsigned short",
            Type::Int => "int",
            Type::Unsigned => "unsigned",
            Type::Long => "long",
            Type::UnsignedLong => "unsigned long",
            Type::Float => "float",
            Type::Double => "double",
        })
    }
}

/// An expression with no side effect. It displays as an operand.
#[derive(Clone, Debug)]
pub struct Value {
    pub text: String,
    pub ty: Type,
    pub range: Range,
    needs_parentheses: bool,
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.needs_parentheses {
            true => write!(formatter, "({})", self.text),
            false => formatter.write_str(&self.text),
        }
    }
}

fn converted(range: Range, ty: Type) -> Range {
    if ty.range().0 <= range.0 && range.1 <= ty.range().1 && !ty.is_real() { range } else { ty.range() }
}

impl Value {
    /// A name, an element or a call.
    pub fn primary(text: impl Into<String>, ty: Type, range: Range) -> Self {
        Self { text: text.into(), ty, range: converted(range, ty), needs_parentheses: false }
    }

    pub fn compound(text: String, ty: Type, range: Range) -> Self {
        Self { needs_parentheses: true, ..Self::primary(text, ty, range) }
    }

    /// What a variable holds, if all that it was given went through `assignable_to`.
    pub fn stored(text: impl Into<String>, ty: Type) -> Self {
        Self::primary(text, ty, ty.assignment_limit().map_or(ty.range(), |limit| (-2 * limit, 2 * limit)))
    }

    pub fn int(number: usize) -> Self {
        Self::primary(number.to_string(), Type::Int, (number as i128, number as i128))
    }

    pub fn truth(text: String) -> Self {
        Self::compound(text, Type::Int, (0, 1))
    }

    fn magnitude(&self) -> i128 {
        self.range.0.saturating_abs().max(self.range.1)
    }

    /// An integer below `limit` in size.
    pub fn reduced(self, limit: usize) -> Self {
        let whole = self.whole();
        if whole.magnitude() < limit as i128 { whole } else { whole.divided('%', Value::int(limit)) }
    }

    /// An integer from 0 to below `limit`, which is positive.
    pub fn wrapped(self, limit: Value) -> Self {
        let whole = self.whole();
        if whole.range.0 < 0 { whole.cast(Type::Unsigned) } else { whole }.divided('%', limit)
    }

    /// An integer, by a macro of the harness if this is a real.
    pub fn whole(self) -> Self {
        if !self.ty.is_real() {
            return self;
        }
        Self::primary(format!("WHOLE({})", self.text), Type::Int, (-64 << 20, 64 << 20))
    }

    pub fn cast(self, ty: Type) -> Self {
        let operand = if ty.is_real() { self } else { self.whole() };
        Self::primary(format!("({ty}){operand}"), ty, operand.range)
    }

    pub fn assignable_to(self, ty: Type) -> Self {
        let value = if ty.is_real() { self } else { self.whole() };
        match ty.assignment_limit() {
            Some(limit) if value.magnitude() > limit => value.reduced(1_000_003),
            _ => value,
        }
    }

    /// `+`, `-` or `*`. Operands that might overflow are reduced first.
    pub fn arithmetic(self, operator: char, right: Value) -> Self {
        let ty = self.ty.common(right.ty);
        let ((a, b), (c, d)) = (converted(self.range, ty), converted(right.range, ty));
        let ends = [(a, c), (a, d), (b, c), (b, d)].map(|(left, right)| match operator {
            '+' => left.saturating_add(right),
            '-' => left.saturating_sub(right),
            _ => left.saturating_mul(right),
        });
        let range =
            ends.iter().fold((i128::MAX, i128::MIN), |(low, high), &end| (low.min(end), high.max(end)));
        if !ty.is_real() && !ty.wraps() && converted(range, ty) != range {
            return self.reduced(32749).arithmetic(operator, right.reduced(32719));
        }
        Self::compound(format!("{self} {operator} {right}"), ty, range)
    }

    /// `/` or `%` of integers. The divisor is not zero.
    pub fn divided(self, operator: char, divisor: Value) -> Self {
        let mut numerator = self.whole();
        let ty = numerator.ty.common(divisor.ty);
        if !ty.wraps() && numerator.range.0 == ty.range().0 && divisor.range.0 < 0 {
            numerator = Self::compound(format!("{numerator} | 1"), ty, (ty.range().0 + 1, ty.range().1));
        }
        let (top, bottom) = (converted(numerator.range, ty), converted(divisor.range, ty));
        let size = |range: Range| range.0.abs().max(range.1);
        let most = if operator == '%' { size(top).min(size(bottom) - 1) } else { size(top) };
        let may_be_negative = top.0 < 0 || (operator == '/' && bottom.0 < 0);
        let range = (if may_be_negative { -most } else { 0 }, most);
        Self::compound(format!("{numerator} {operator} {divisor}"), ty, range)
    }

    /// `&`, `|` or `^`.
    pub fn bitwise(self, operator: char, right: Value) -> Self {
        let (left, right) = (self.whole(), right.whole());
        let ty = left.ty.common(right.ty);
        let range = if operator == '&' && right.range.0 >= 0 { (0, right.range.1) } else { ty.range() };
        Self::compound(format!("{left} {operator} {right}"), ty, range)
    }

    pub fn shifted_right(self, bits: usize) -> Self {
        let whole = self.whole();
        let range = (whole.range.0 >> bits, whole.range.1 >> bits);
        Self::compound(format!("{whole} >> {bits}"), whole.ty.common(Type::Int), range)
    }

    pub fn choice(condition: &Value, then: Value, otherwise: Value) -> Self {
        let range = (then.range.0.min(otherwise.range.0), then.range.1.max(otherwise.range.1));
        Self::compound(format!("{condition} ? {then} : {otherwise}"), then.ty.common(otherwise.ty), range)
    }
}
