//! Statements and expressions.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Directive, FunctionId, GlobalId, Name, Schedule, Type, VariableId};
use crate::source::{Comments, Span};

#[derive(Clone)]
pub struct Expr {
    pub kind: ExprKind,
    /// An lvalue's type keeps its qualifiers.
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone)]
pub enum ExprKind {
    Integer(i128, Name),
    /// The value is rounded to a double.
    Float(f64, Name),
    String(Name),
    /// A constant that the user wrote as an enumerator or a macro.
    Named(Name, Box<Expr>),
    /// `sizeof`, `_Alignof`, `offsetof` and the like: how C spells it, and its value if we know it.
    Query(Vec<Piece>, Option<i128>),
    Variable(VariableId),
    Global(GlobalId),
    Function(FunctionId),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// In a compound assignment, the value has the type that the operation is done in.
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    Step(Step, Box<Expr>),
    /// GNU C may leave out the middle.
    Conditional(Box<Expr>, Option<Box<Expr>>, Box<Expr>),
    /// To the type of this expression. The decay of an array or a function is one.
    Convert(Conversion, Box<Expr>),
    /// A pointer and an integer.
    Index(Box<Expr>, Box<Expr>),
    /// `p->m` is `(*p).m`.
    Member(Box<Expr>, usize),
    Call(Box<Expr>, Vec<Expr>),
    Intrinsic(Intrinsic, Vec<Expr>),
    CompoundLiteral(Box<Initializer>),
    /// GNU's `({ … })`.
    Statements(Vec<Stmt>),
    /// What only the host compiler understands. It may read and write anything that it names.
    Verbatim(Vec<Piece>),
}

#[derive(Clone)]
pub enum Piece {
    Text(Name),
    Expr(Expr),
    Type(Type),
    Label(Name),
}

impl Piece {
    pub fn is_openmp(pragma: &[Piece]) -> bool {
        matches!(pragma, [Piece::Text(text), ..] if text.starts_with("omp"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    Implicit,
    Cast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub is_increment: bool,
    pub is_postfix: bool,
}

macro_rules! spelled_enum {
    ($name:ident { $($(#[$doc:meta])* $variant:ident = $spelling:literal,)+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant,)+
        }

        impl $name {
            pub fn spelling(self) -> &'static str {
                match self {
                    $(Self::$variant => $spelling,)+
                }
            }

            pub fn from_spelling(spelling: &str) -> Option<Self> {
                match spelling {
                    $($spelling => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }
    };
}

spelled_enum!(UnaryOp {
    Plus = "+",
    Negate = "-",
    Not = "!",
    Complement = "~",
    Dereference = "*",
    AddressOf = "&",
    Real = "__real__",
    Imaginary = "__imag__",
});

spelled_enum!(BinaryOp {
    Multiply = "*",
    Divide = "/",
    Remainder = "%",
    Add = "+",
    Subtract = "-",
    ShiftLeft = "<<",
    ShiftRight = ">>",
    Less = "<",
    LessOrEqual = "<=",
    Greater = ">",
    GreaterOrEqual = ">=",
    Equal = "==",
    NotEqual = "!=",
    BitAnd = "&",
    BitXor = "^",
    BitOr = "|",
    And = "&&",
    Or = "||",
    Comma = ",",
});

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        matches!(self, Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, BinaryOp::And | BinaryOp::Or)
    }
}

spelled_enum!(Intrinsic {
    Coords3D = "targetCoords3D",
    Index3D = "targetIndex3D",
    Lanes = "targetLanes",
    AtomicAdd = "targetAtomicAdd",
    AtomicMin = "targetAtomicMin",
    AtomicMax = "targetAtomicMax",
    /// Takes an address.
    AtomicLoad = "tdp_atomic_load",
    /// Takes an address and a value.
    AtomicStore = "tdp_atomic_store",
    /// Takes an address, and those of the value expected there and of the one wanted. Says whether it stored.
    AtomicReplace = "tdp_atomic_replace",
    /// Waits for all threads of a GPU's block.
    Barrier = "__syncthreads",
    /// Takes a function and an extent, and gives the function.
    Launch = "TDP_LAUNCH",
    /// Takes a destination, a source and a size.
    Copy = "__builtin_memcpy",
    /// Takes a pointer's address, an object, its copy and their size. A pointer into the object moves to the copy.
    Rebase = "tdp_rebase",
    /// Takes a value, and a prepared divisor that may be for that value. Gives one that is.
    Divisor = "tdp_checked_divisor",
    /// Takes a dividend and a prepared divisor.
    Quotient = "tdp_quotient",
    Remainder = "tdp_remainder",
});

impl Intrinsic {
    /// Whether other threads may see, or change, what it touches while it runs.
    pub fn synchronises(self) -> bool {
        use Intrinsic::{AtomicLoad, AtomicReplace, AtomicStore, Barrier};
        self.is_atomic() || matches!(self, AtomicLoad | AtomicStore | AtomicReplace | Barrier)
    }

    /// Whether it is one of targetDP's atomic operations.
    pub fn is_atomic(self) -> bool {
        matches!(self, Intrinsic::AtomicAdd | Intrinsic::AtomicMin | Intrinsic::AtomicMax)
    }
}

#[derive(Clone)]
pub enum Initializer {
    Value(Expr),
    /// By element or field. Designators and elided braces are resolved, and what is absent is zero.
    List(BTreeMap<u64, Initializer>),
}

#[derive(Clone)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
    /// The user's pragmas before it, without `#pragma`.
    pub pragmas: Vec<Vec<Piece>>,
    /// Only until `offload` has acted on it.
    pub directive: Option<Box<Directive>>,
    pub comments: Option<Rc<Comments>>,
}

#[derive(Clone)]
pub enum StmtKind {
    Empty,
    Expr(Expr),
    Declare(VariableId, Option<Initializer>),
    Block(Vec<Stmt>),
    If(Expr, Box<Stmt>, Option<Box<Stmt>>),
    While(Expr, Box<Stmt>),
    DoWhile(Box<Stmt>, Expr),
    For(Box<For>),
    Switch(Expr, Box<Stmt>),
    Labelled(Label, Box<Stmt>),
    Goto(Name),
    Break,
    Continue,
    Return(Option<Expr>),
    /// As the user wrote it. Outlining turns it into a `Kernel`.
    Tlp(Box<Tlp>),
    Ilp(Box<Ilp>),
    Kernel(Box<Kernel>),
}

#[derive(Clone)]
pub enum Label {
    Named(Name),
    /// The first value, and the last one of a GNU range.
    Case(Expr, Option<Box<Expr>>),
    Default,
}

#[derive(Clone)]
pub struct For {
    /// Declarations, or one expression statement.
    pub start: Vec<Stmt>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Stmt,
    /// What a directive says of it.
    pub schedule: Option<Box<Schedule>>,
}

/// The variable that a TLP or an ILP assigns.
#[derive(Clone, Copy)]
pub struct Counter {
    pub variable: VariableId,
    /// Whether the construct declares it.
    pub is_declared: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stride {
    Vvl,
    One,
    /// By one, over chunks whose lanes have been spread: each run is one lane of a chunk.
    Lane,
    /// By one, with no lanes: an iteration of a directive's loop.
    Site,
    /// Likewise, where each has loops of its own to vectorise, and is worth a thread.
    Task,
}

impl Stride {
    pub fn has_lanes(self) -> bool {
        !matches!(self, Stride::Site | Stride::Task)
    }
}

#[derive(Clone)]
pub struct Tlp {
    pub index: Counter,
    pub extent: Expr,
    pub stride: Stride,
    pub body: Stmt,
}

#[derive(Clone)]
pub struct Ilp {
    pub lane: Counter,
    /// Set once it is proved that the lanes may run at the same time.
    pub is_independent: bool,
    pub body: Stmt,
}

/// Independent chunks over an iteration space: what every dialect's parallel construct becomes.
#[derive(Clone)]
pub struct Kernel {
    pub extent: Expr,
    pub stride: Stride,
    /// Runs one chunk. Its parameters are the arguments below, then the chunk's first index.
    pub chunk: FunctionId,
    /// Values and addresses of the enclosing function's variables. They have no side effects.
    pub arguments: Vec<Expr>,
}

impl Kernel {
    /// The extent's type, or `int` if that is narrower.
    pub fn extent_type(&self, machine: &super::Machine) -> Type {
        let is_wide = self.extent.ty.integer().is_some_and(|integer| integer.bytes >= 4);
        if is_wide { self.extent.ty.unqualified() } else { machine.int() }
    }
}
