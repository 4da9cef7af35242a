//! How values are spelled in C. An integer that varies has at least 32 bits in each lane, and one that
//! does not is a `tdp_word`. Both hold the value extended as its own type asks.

use crate::vector::Scalar;

/// The type of one value in memory, or as an argument.
pub fn element(ty: Scalar) -> &'static str {
    match ty {
        Scalar::Signed(1) => "signed char",
        Scalar::Unsigned(1) => "unsigned char",
        Scalar::Signed(2) => "short",
        Scalar::Unsigned(2) => "unsigned short",
        Scalar::Signed(4) | Scalar::Truth => "int",
        Scalar::Unsigned(4) => "unsigned",
        Scalar::Signed(_) => "long",
        Scalar::Unsigned(_) | Scalar::Pointer => "unsigned long",
        Scalar::Float(4) => "float",
        Scalar::Float(_) => "double",
    }
}

/// The type of a value that all lanes share.
pub fn uniform(ty: Scalar) -> &'static str {
    if ty.is_float() || ty == Scalar::Truth { element(ty) } else { "tdp_word" }
}

#[derive(Clone, Copy)]
pub struct Lanes(pub u8);

impl Lanes {
    /// The bytes that each lane has of a value. A mask fills a whole vector.
    pub fn bytes(self, ty: Scalar) -> u8 {
        if ty == Scalar::Truth { 32 / self.0 } else { ty.bytes().max(4) }
    }

    pub fn vector(self, ty: Scalar) -> String {
        let letter = match ty {
            Scalar::Float(_) => 'f',
            Scalar::Signed(_) | Scalar::Truth => 'i',
            _ => 'u',
        };
        format!("tdp_{letter}{}", self.shape(ty))
    }

    /// As in the names of `vectors.h`.
    pub fn shape(self, ty: Scalar) -> String {
        format!("{}x{}", 8 * self.bytes(ty), self.0)
    }

    pub fn as_floats(self, ty: Scalar) -> String {
        self.vector(Scalar::Float(self.bytes(ty)))
    }

    pub fn as_signed(self, ty: Scalar) -> String {
        self.vector(Scalar::Signed(self.bytes(ty)))
    }

    pub fn list(self, ty: Scalar, mut each: impl FnMut(u8) -> String) -> String {
        format!("({}){{{}}}", self.vector(ty), (0..self.0).map(&mut each).collect::<Vec<_>>().join(", "))
    }

    pub fn splat(self, ty: Scalar, value: &str) -> String {
        let cast = if ty.is_float() || value.parse::<i32>().is_ok() {
            String::new()
        } else {
            format!("({})", element(ty))
        };
        format!("TDP_ALL{}({}, {cast}{value})", self.0, self.vector(ty))
    }

    pub fn select(self, ty: Scalar, mask: &str, then: &str, otherwise: &str) -> String {
        format!(
            "TDP_SELECT_{}({}, {mask}, {then}, {otherwise})",
            self.shape(ty).to_uppercase(),
            self.vector(ty)
        )
    }

    /// Converts each lane as C would, except that narrow integers do not wrap.
    pub fn convert(self, vector: &str, from: Scalar, to: Scalar) -> String {
        let name = self.vector(to);
        let instruction = match (from, to) {
            _ if self.vector(from) == name => return vector.to_owned(),
            _ if self.bytes(from) == self.bytes(to) && !from.is_float() && !to.is_float() => {
                return format!("({name}){vector}");
            }
            (Scalar::Signed(8), Scalar::Float(8)) => return format!("TDP_FROM_SIGNED({vector})"),
            (Scalar::Unsigned(8), Scalar::Float(8)) => return format!("TDP_FROM_UNSIGNED({vector})"),
            _ if self.0 != 4 || self.bytes(from) != 4 || self.bytes(to) != 8 => None,
            (Scalar::Float(_), Scalar::Float(_)) => Some("vcvtps2pd"),
            (Scalar::Signed(_) | Scalar::Unsigned(..4), Scalar::Float(_)) => Some("vcvtdq2pd"),
            (Scalar::Float(_), _) | (_, Scalar::Float(_)) => None,
            (Scalar::Signed(_), _) => Some("vpmovsxdq"),
            _ => Some("vpmovzxdq"),
        };
        match instruction {
            Some(instruction) => format!("TDP_WIDEN({name}, \"{instruction}\", {vector})"),
            None => format!("__builtin_convertvector({vector}, {name})"),
        }
    }

    /// Makes the upper bits of each lane what a narrow integer's would be.
    pub fn wrap(self, vector: &str, ty: Scalar) -> String {
        match 32 - 8 * i32::from(ty.bytes()) {
            ..=0 => vector.to_owned(),
            unused => {
                let (own, unsigned) = (self.vector(ty), self.vector(Scalar::Unsigned(4)));
                format!("({own})(({unsigned})({vector}) << {unused}) >> {unused}")
            }
        }
    }
}

pub fn integer_literal(number: i64) -> String {
    match number {
        0..=0x7fff_ffff => number.to_string(),
        -0x7fff_ffff..0 => format!("-{}ul", -number),
        _ => format!("{:#x}ul", number as u64),
    }
}

pub fn real_literal(number: f64, ty: Scalar) -> String {
    let suffix = if ty.bytes() == 4 { "f" } else { "" };
    let magnitude = match number.abs() {
        it if it.is_nan() => format!("__builtin_nan{suffix}(\"\")"),
        it if it.is_infinite() => format!("__builtin_inf{suffix}()"),
        it if ty.bytes() == 4 => format!("{:?}f", it as f32),
        it => format!("{it:?}"),
    };
    if number.is_sign_negative() { format!("(-{magnitude})") } else { magnitude }
}
