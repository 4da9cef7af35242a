//! The syntax tree. Names and operators are token indices. A part that is a [`Span`] (a type
//! name, a struct's body) is parsed when it is lifted, with the scopes that hold there.

use std::ops::BitOr;

use crate::source::Span;

/// The targetDP keywords among a declaration's specifiers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    pub entry: bool,
    pub target: bool,
    pub host: bool,
    pub constant: bool,
}

impl BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            entry: self.entry | other.entry,
            target: self.target | other.target,
            host: self.host | other.host,
            constant: self.constant | other.constant,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub constant: bool,
    pub volatile: bool,
    pub restrict: bool,
    pub atomic: bool,
}

impl BitOr for Qualifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            constant: self.constant | other.constant,
            volatile: self.volatile | other.volatile,
            restrict: self.restrict | other.restrict,
            atomic: self.atomic | other.atomic,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    Automatic,
    Typedef,
    Extern,
    Static,
}

#[derive(Clone, Debug, Default)]
pub struct Specifiers {
    pub span: Span,
    pub storage: Storage,
    pub is_inline: bool,
    pub is_thread_local: bool,
    pub marks: Marks,
    pub qualifiers: Qualifiers,
    /// Words such as `unsigned` and `long`. With none and no `base`, the type is C89's implicit `int`.
    pub words: Vec<usize>,
    pub base: Option<BaseType>,
    /// Each is a whole `__attribute__((…))` or `_Alignas(…)`.
    pub attributes: Vec<Span>,
}

#[derive(Clone, Debug)]
pub enum BaseType {
    Named(usize),
    Tagged(Tagged),
    /// Of a type name or of an expression.
    Typeof(Span),
    Auto,
}

/// A struct, union or enum.
#[derive(Clone, Debug)]
pub struct Tagged {
    pub keyword: usize,
    pub tag: Option<usize>,
    /// Inside the braces.
    pub body: Option<Span>,
    pub attributes: Vec<Span>,
}

#[derive(Clone, Debug, Default)]
pub struct Declarator {
    pub name: Option<usize>,
    /// In the order that they apply to the specifiers' type.
    pub derivations: Vec<Derivation>,
    pub attributes: Vec<Span>,
}

#[derive(Clone, Debug)]
pub enum Derivation {
    Pointer(Qualifiers),
    Array(Option<Expr>, Qualifiers),
    /// An old-style list of names has no parameters here.
    Function {
        parameters: Vec<Parameter>,
        is_variadic: bool,
    },
}

/// Also a type name, whose declarator has no name.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub specifiers: Specifiers,
    /// With an initialiser or, for a member of a struct, a width.
    pub declarators: Vec<(Declarator, Option<Initializer>)>,
}

#[derive(Clone, Debug)]
pub enum Initializer {
    Expr(Expr),
    List(Vec<(Vec<Designator>, Initializer)>, Span),
}

#[derive(Clone, Debug)]
pub enum Designator {
    Member(usize),
    /// The first index, and the last one of a GNU range.
    Index(Expr, Option<Expr>),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A name, a number, a character, or a run of strings.
    Atom,
    Parenthesized(Box<Expr>),
    /// The operator is the first token. `sizeof` is one.
    Prefix(Box<Expr>),
    /// The operator is the last token.
    Postfix(Box<Expr>),
    /// Assignments and the comma too.
    Binary(Box<Expr>, usize, Box<Expr>),
    Conditional(Box<Expr>, Option<Box<Expr>>, Box<Expr>),
    Cast(Span, Box<Expr>),
    CompoundLiteral(Span, Box<Initializer>),
    Subscript(Box<Expr>, Box<Expr>),
    /// The last two tokens are the operator and the name.
    Member(Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    /// The function and the extent of a launch, which is then called.
    Launch(Box<Expr>, Vec<Expr>),
    /// A keyword and its arguments, of which some are types: `sizeof(T)`, `_Generic(…)`.
    WithTypes(Vec<Span>),
    LabelAddress,
    Statements(Box<Stmt>),
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Empty,
    Expr(Expr),
    Declaration(Declaration),
    Block(Vec<Stmt>),
    If(Expr, Box<Stmt>, Option<Box<Stmt>>),
    While(Expr, Box<Stmt>),
    DoWhile(Box<Stmt>, Expr),
    /// The first token says whether it is a `for`, a TLP (index, extent) or an ILP (index).
    Loop(Box<Loop>),
    Switch(Expr, Box<Stmt>),
    Case(Expr, Option<Expr>, Box<Stmt>),
    /// The first token is the label, or `default`.
    Labelled(Box<Stmt>),
    Goto(usize),
    ComputedGoto(Expr),
    Break,
    Continue,
    Return(Option<Expr>),
    /// `asm`, `_Static_assert` or `__label__`, by the first token.
    Unparsed,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub start: Option<Stmt>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Stmt,
}
