//! The functions of `<math.h>` on vectors.

use super::values::Operands;
use crate::backend::Input;
use crate::ir::{FunctionId, library};
use crate::vector::{Scalar, Value};

/// What glibc's libmvec has had since 2.22, and then what it has had since 2.35. `-lm` brings it in.
const VECTOR_LIBRARY: [&str; 25] = [
    "cos", "exp", "log", "pow", "sin", "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt",
    "cosh", "erf", "erfc", "exp2", "expm1", "hypot", "log10", "log1p", "log2", "sinh", "tan", "tanh",
];

const ROUNDING: [&str; 5] = ["nearbyint", "floor", "ceil", "trunc", "rint"];
const OTHER_INSTRUCTIONS: [&str; 7] = ["sqrt", "fabs", "copysign", "fmin", "fmax", "fma", "round"];

pub fn vector_library(Input { source, options, .. }: Input) -> &'static [&'static str] {
    if options.wants_same_bits() {
        return &[];
    }
    let number = |name| source.macros.at(name, source.tokens.len())?.rest?.trim().parse::<u32>().ok();
    match (number("__GLIBC__"), number("__GLIBC_MINOR__"), number("__UCLIBC__")) {
        (Some(2), Some(35..), None) => &VECTOR_LIBRARY,
        (Some(2), Some(22..), None) => &VECTOR_LIBRARY[..5],
        _ => &[],
    }
}

/// The name of the function for doubles.
fn stem(name: &str, ty: Scalar) -> &str {
    let name = library::without_builtin_prefix(name);
    if ty.bytes() == 4 { name.strip_suffix('f').unwrap_or("") } else { name }
}

pub fn has_vector_form(name: &str, ty: Scalar, library: &[&str]) -> bool {
    ROUNDING.iter().chain(&OTHER_INSTRUCTIONS).chain(library).any(|&known| known == stem(name, ty))
}

impl Operands<'_, '_> {
    pub fn maths_in_lane(&mut self, function: FunctionId, operands: &[Value], lane: &str) -> String {
        let operands: Vec<String> = operands.iter().map(|&operand| self.in_lane(operand, lane)).collect();
        // The parentheses keep <tgmath.h> out.
        let name = &self.writer.program.functions[function].name;
        let name = if name.starts_with("__builtin") { name.to_string() } else { format!("({name})") };
        format!("{name}({})", operands.join(", "))
    }

    pub fn maths(&mut self, function: FunctionId, operands: &[Value], ty: Scalar) -> String {
        let (lanes, name) = (self.writer.lanes, &self.writer.program.functions[function].name);
        let name = library::without_builtin_prefix(name);
        let (stem, packed) = (stem(name, ty), if ty.bytes() == 4 { "ps" } else { "pd" });
        let (own, bits) = (lanes.vector(ty), lanes.as_signed(ty));
        let sign = format!("({bits}){}", lanes.splat(ty, if ty.bytes() == 4 { "-0.0f" } else { "-0.0" }));
        let rounding = ROUNDING.iter().position(|&known| known == stem);
        if !has_vector_form(name, ty, self.writer.vector_library) {
            return lanes.list(ty, |lane| self.maths_in_lane(function, operands, &lane.to_string()));
        }
        // As a variable, an operand is not fused with what is done to it here.
        operands.iter().for_each(|&operand| self.writer.graph.name(operand, &"operand".into()));
        let vectors: Vec<String> = operands.iter().map(|&operand| self.vector(operand)).collect();
        match (stem, &vectors[..]) {
            ("sqrt", [a]) => format!("TDP_APPLY({own}, \"vsqrt{packed}\", \"x\", {a})"),
            ("fabs", [a]) => format!("({own})(({bits}){a} & ~{sign})"),
            ("copysign", [a, b]) => format!("({own})((({bits}){a} & ~{sign}) | (({bits}){b} & {sign}))"),
            ("fma", [a, b, c]) => format!("TDP_FUSE({own}, \"vfmadd231{packed}\", {a}, {b}, {c})"),
            ("round", [a]) => {
                let below_half =
                    lanes.splat(ty, if ty.bytes() == 4 { "0.49999997f" } else { "0.49999999999999994" });
                let away = format!("{a} + ({own})(({bits}){below_half} | (({bits}){a} & {sign}))");
                format!("TDP_ROUND({own}, \"vround{packed}\", 11, {away})")
            }
            ("fmin", [a, b]) => lanes.select(ty, &format!("({a} < {b}) | ({b} != {b})"), a, b),
            ("fmax", [a, b]) => lanes.select(ty, &format!("({a} > {b}) | ({b} != {b})"), a, b),
            // The first and the last follow the current direction, and only the last reports inexact results.
            (_, [a]) if let Some(mode) = rounding => {
                format!("TDP_ROUND({own}, \"vround{packed}\", {}, {a})", [12, 9, 10, 11, 4][mode])
            }
            _ => {
                let isa = if lanes.0 * ty.bytes() == 32 { 'd' } else { 'b' };
                let symbol = format!("_ZGV{isa}N{}{}_{name}", lanes.0, "v".repeat(vectors.len()));
                let (ours, parameters) =
                    (format!("tdp_{name}_x{}", lanes.0), vec![&*own; vectors.len()].join(", "));
                self.writer.externals.push(format!(
                    "TDP_VECTOR_ISA {own} {ours}({parameters}) __asm__(\"{symbol}\") __attribute__((__const__));"
                ));
                format!("{ours}({})", vectors.join(", "))
            }
        }
    }
}
