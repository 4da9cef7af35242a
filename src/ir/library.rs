//! The functions of the C library and the compiler whose effects we know, all of which a GPU has.

use super::{Float, Machine, Rank, Signature, Type, TypeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It touches memory only through its arguments, and writes only where they are not `const`.
    ArgumentsOnly,
    /// It also prints, allocates or stops the program.
    Outside,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnDevice {
    /// CUDA has it, under its name without `__builtin_`.
    Cuda,
    /// `targetdp/library.cuh` has it, under that name after `tdp_`.
    Ours,
}

#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub effect: Effect,
    pub on_device: OnDevice,
    /// The result's type, then the parameters', a letter each: see [`Function::ty`].
    letters: &'static str,
    real: Float,
}

/// Each has a `float` form that ends in f, and a `long double` form that ends in l.
const MATHS: &[(&str, OnDevice, &str)] = &[
    (
        "rr",
        OnDevice::Cuda,
        "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor j0 j1 lgamma \
         log log10 log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc y0 y1",
    ),
    ("rrr", OnDevice::Cuda, "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder"),
    ("rrrr", OnDevice::Cuda, "fma"),
    ("rri", OnDevice::Cuda, "ldexp scalbn"),
    ("rrl", OnDevice::Cuda, "scalbln"),
    ("rir", OnDevice::Cuda, "jn yn"),
    ("ir", OnDevice::Cuda, "ilogb"),
    ("lr", OnDevice::Cuda, "lrint lround"),
    ("Lr", OnDevice::Cuda, "llrint llround"),
    ("rrI", OnDevice::Cuda, "frexp"),
    ("rrR", OnDevice::Cuda, "modf"),
    ("rrrI", OnDevice::Cuda, "remquo"),
    ("vrRR", OnDevice::Cuda, "sincos"),
    ("rs", OnDevice::Ours, "nan"),
    ("r", OnDevice::Ours, "__builtin_huge_val __builtin_inf"),
];

const OTHERS: &[(&str, Effect, OnDevice, &str)] = &[
    ("ii", Effect::ArgumentsOnly, OnDevice::Cuda, "abs"),
    ("ll", Effect::ArgumentsOnly, OnDevice::Cuda, "labs"),
    ("LL", Effect::ArgumentsOnly, OnDevice::Cuda, "llabs"),
    ("ppcz", Effect::ArgumentsOnly, OnDevice::Cuda, "memcpy"),
    ("ppiz", Effect::ArgumentsOnly, OnDevice::Cuda, "memset"),
    ("ppcz", Effect::ArgumentsOnly, OnDevice::Ours, "memmove"),
    ("iccz", Effect::ArgumentsOnly, OnDevice::Ours, "memcmp"),
    ("zs", Effect::ArgumentsOnly, OnDevice::Ours, "strlen"),
    ("iss", Effect::ArgumentsOnly, OnDevice::Ours, "strcmp"),
    (
        "i.",
        Effect::ArgumentsOnly,
        OnDevice::Ours,
        "isnan isinf isfinite isnormal signbit __builtin_isinf_sign",
    ),
    ("iiiiii.", Effect::ArgumentsOnly, OnDevice::Ours, "__builtin_fpclassify"),
    (
        "irr",
        Effect::ArgumentsOnly,
        OnDevice::Ours,
        "isgreater isgreaterequal isless islessequal islessgreater isunordered",
    ),
    ("lll", Effect::ArgumentsOnly, OnDevice::Ours, "__builtin_expect"),
    ("pcz.", Effect::ArgumentsOnly, OnDevice::Ours, "__builtin_assume_aligned"),
    ("vc.", Effect::ArgumentsOnly, OnDevice::Ours, "__builtin_prefetch"),
    ("iu", Effect::ArgumentsOnly, OnDevice::Ours, "__builtin_popcount __builtin_clz __builtin_ctz"),
    ("iz", Effect::ArgumentsOnly, OnDevice::Ours, "__builtin_popcountl __builtin_clzl __builtin_ctzl"),
    ("iU", Effect::ArgumentsOnly, OnDevice::Ours, "__builtin_popcountll __builtin_clzll __builtin_ctzll"),
    ("i", Effect::Outside, OnDevice::Ours, "omp_is_initial_device"),
    ("iu", Effect::Outside, OnDevice::Ours, "acc_on_device"),
    ("is.", Effect::Outside, OnDevice::Cuda, "printf"),
    ("is", Effect::Outside, OnDevice::Ours, "puts"),
    ("ii", Effect::Outside, OnDevice::Ours, "putchar"),
    ("pz", Effect::Outside, OnDevice::Cuda, "malloc"),
    ("vp", Effect::Outside, OnDevice::Cuda, "free"),
    ("vssus", Effect::Outside, OnDevice::Cuda, "__assert_fail"),
    ("v", Effect::Outside, OnDevice::Ours, "abort __builtin_trap __builtin_unreachable"),
];

pub fn without_builtin_prefix(name: &str) -> &str {
    name.strip_prefix("__builtin_").unwrap_or(name)
}

pub fn find(name: &str) -> Option<Function> {
    let is_in = |list: &str, name: &str| {
        list.split(' ').any(|listed| listed == name || listed == without_builtin_prefix(name))
    };
    if let Some(&(letters, effect, on_device, _)) = OTHERS.iter().find(|row| is_in(row.3, name)) {
        return Some(Function { effect, on_device, letters, real: Float::Double });
    }
    let forms = [
        (Some(name), Float::Double),
        (name.strip_suffix('f'), Float::Single),
        (name.strip_suffix('l'), Float::Long),
    ];
    forms.into_iter().find_map(|(stem, real)| {
        let &(letters, on_device, _) =
            MATHS.iter().find(|row| stem.is_some_and(|stem| is_in(row.2, stem)))?;
        Some(Function { effect: Effect::ArgumentsOnly, on_device, letters, real })
    })
}

impl Function {
    /// Whether it takes any floating type as it is, as `isnan` does.
    pub fn is_type_generic(&self) -> bool {
        matches!(self.letters, "i." | "iiiiii.")
    }

    pub fn ty(&self, machine: &Machine) -> Type {
        let mut types = self.letters.chars().filter(|&letter| letter != '.').map(|letter| match letter {
            'r' => Type::float(self.real),
            'R' => Type::float(self.real).pointer_to(),
            'i' => machine.int(),
            'I' => machine.int().pointer_to(),
            'u' => machine.integer(Rank::Int, false),
            'l' => machine.integer(Rank::Long, true),
            'L' => machine.integer(Rank::LongLong, true),
            'U' => machine.integer(Rank::LongLong, false),
            'z' => machine.size_t(),
            'p' => Type::void().pointer_to(),
            'c' => Type::void().constant().pointer_to(),
            's' => machine.char().constant().pointer_to(),
            _ => Type::void(),
        });
        let result = types.next().unwrap_or_else(Type::void);
        let is_variadic = self.letters.ends_with('.');
        Type::new(TypeKind::Function(Signature {
            result,
            parameters: types.collect(),
            is_variadic,
            is_prototype: true,
        }))
    }
}
