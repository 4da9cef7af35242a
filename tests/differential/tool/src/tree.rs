//! A generated kernel. Whatever reads the same in every dialect is kept as text.

use crate::value::Type;

#[derive(Clone)]
pub enum Statement {
    Line(String),
    /// `head { body }`.
    Block {
        head: String,
        body: Vec<Statement>,
    },
    /// A declaration with no initialiser.
    Unset {
        declaration: String,
        name: String,
    },
    Tlp(Tlp),
    Ilp {
        lane: Index,
        body: Vec<Statement>,
    },
    /// `return` in a TLP.
    EndChunk,
}

#[derive(Clone)]
pub struct Tlp {
    pub index: Index,
    pub extent: String,
    pub has_stride: bool,
    /// The variables that are set before the TLP, and that it may write.
    pub privates: Vec<String>,
    pub body: Vec<Statement>,
}

/// A loop's index, with its type if the loop declares it.
#[derive(Clone)]
pub struct Index {
    pub name: String,
    pub declared_as: Option<String>,
}

impl std::fmt::Display for Index {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.declared_as {
            Some(ty) => write!(formatter, "{ty} {}", self.name),
            None => formatter.write_str(&self.name),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum File {
    Kernels,
    Helpers,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    Static,
    Inline,
    /// Static, and with no keyword.
    Unmarked,
    External,
    Entry,
}

pub struct Function {
    pub file: File,
    pub linkage: Linkage,
    pub signature: String,
    pub body: Vec<Statement>,
}

pub enum Item {
    Function(Function),
    /// A file's own variable, with the keyword that marks it.
    Variable {
        file: File,
        keyword: &'static str,
        declaration: String,
    },
}

pub struct Kernel {
    pub seed: u64,
    /// What may keep the lanes from running apart, for the reader of a failure.
    pub hazards: String,
    /// Each follows what it uses. The entry, `kernel_SEED`, is last.
    pub items: Vec<Item>,
    /// The element type of each allocation.
    pub buffers: Vec<Type>,
    pub launch_has_stride: bool,
    pub launch_extent: String,
    pub arguments: String,
}
