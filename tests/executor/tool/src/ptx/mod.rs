//! The syntax of PTX, as far as nvcc writes it.

mod lexer;
mod parser;

pub use parser::parse;

pub struct Module<'a> {
    /// 80 for `.target sm_80`.
    pub architecture: u32,
    pub variables: Vec<Variable<'a>>,
    /// Declarations as well as definitions, so a name may come twice.
    pub functions: Vec<Function<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Linkage {
    Local,
    Visible,
    Weak,
    Extern,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Global,
    Constant,
    Shared,
    Local,
    Parameter,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub class: Class,
    pub bits: u32,
}

pub struct Variable<'a> {
    pub name: &'a str,
    pub linkage: Linkage,
    pub space: Space,
    pub is_managed: bool,
    pub element: Type,
    /// In bytes; zero for an array of unknown size.
    pub size: u64,
    pub alignment: u64,
    pub initialiser: Vec<Initialiser<'a>>,
}

/// The initial value of one element.
pub enum Initialiser<'a> {
    Bits(u64),
    /// The element takes the address's bytes from `first_byte` on; packed structs split addresses up.
    Address {
        symbol: &'a str,
        addend: u64,
        first_byte: u32,
    },
}

pub struct Function<'a> {
    pub name: &'a str,
    pub linkage: Linkage,
    pub is_kernel: bool,
    pub result: Option<Variable<'a>>,
    pub parameters: Vec<Variable<'a>>,
    /// From `__launch_bounds__`.
    pub most_threads: Option<u64>,
    pub body: Option<Vec<Statement<'a>>>,
}

pub enum Statement<'a> {
    Block(Vec<Statement<'a>>),
    Label(&'a str),
    /// `%r<5>` declares a family; `family` is false for a single register.
    Register {
        name: &'a str,
        family: bool,
        of: Type,
    },
    Variable(Variable<'a>),
    BranchTargets {
        name: &'a str,
        labels: Vec<&'a str>,
    },
    Instruction(Instruction<'a>),
}

pub struct Instruction<'a> {
    pub guard: Option<Operand<'a>>,
    /// With its modifiers, as in `ld.global.f64`.
    pub mnemonic: &'a str,
    pub operands: Vec<Operand<'a>>,
}

pub enum Operand<'a> {
    Name(&'a str),
    /// `!%p`
    Negated(&'a str),
    /// `symbol+8`
    Displaced(&'a str, u64),
    Integer(u64),
    Single(f32),
    Double(f64),
    /// `[base+offset]`
    Address(Box<Operand<'a>>, u64),
    /// `{a, b}`
    Vector(Vec<Operand<'a>>),
    /// `(a, b)`
    List(Vec<Operand<'a>>),
    /// `a|b`
    Pair(Box<[Operand<'a>; 2]>),
}

impl Type {
    pub const PREDICATE: Type = Type { class: Class::Predicate, bits: 8 };
    pub const U32: Type = Type { class: Class::Unsigned, bits: 32 };
    pub const U64: Type = Type { class: Class::Unsigned, bits: 64 };
    pub const S32: Type = Type { class: Class::Signed, bits: 32 };
    pub const F32: Type = Type { class: Class::Float, bits: 32 };
    pub const F64: Type = Type { class: Class::Float, bits: 64 };

    /// The type that a modifier names, given without its dot.
    pub fn named(name: &str) -> Option<Type> {
        if name == "pred" {
            return Some(Type::PREDICATE);
        }
        let (letter, bits) = name.split_at_checked(1)?;
        let class = match (letter, bits) {
            ("b", "8" | "16" | "32" | "64") => Class::Bits,
            ("u", "8" | "16" | "32" | "64") => Class::Unsigned,
            ("s", "8" | "16" | "32" | "64") => Class::Signed,
            ("f", "32" | "64") => Class::Float,
            _ => return None,
        };
        Some(Type { class, bits: bits.parse().ok()? })
    }

    pub fn bytes(self) -> u64 {
        u64::from(self.bits / 8)
    }

    pub fn is_float(self) -> bool {
        self.class == Class::Float
    }

    pub fn is_signed(self) -> bool {
        self.class == Class::Signed
    }

    pub fn unsigned(self) -> Type {
        Type { class: Class::Unsigned, ..self }
    }
}

/// Prints the name of the matching C type in `module.h`.
impl std::fmt::Display for Type {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.class {
            Class::Predicate => formatter.write_str("_Bool"),
            Class::Bits | Class::Unsigned => write!(formatter, "u{}", self.bits),
            Class::Signed => write!(formatter, "s{}", self.bits),
            Class::Float => write!(formatter, "f{}", self.bits),
        }
    }
}
