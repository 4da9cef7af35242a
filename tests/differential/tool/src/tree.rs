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

impl Statement {
    pub fn mentions(&self, name: &str) -> bool {
        let is_in = |body: &[Statement]| body.iter().any(|statement| statement.mentions(name));
        match self {
            Statement::Line(text) | Statement::Unset { declaration: text, .. } => mentions(text, name),
            Statement::Block { head, body } => mentions(head, name) || is_in(body),
            Statement::Tlp(tlp) => mentions(&tlp.extent, name) || is_in(&tlp.body),
            Statement::Ilp { body, .. } => is_in(body),
            Statement::EndChunk => false,
        }
    }
}

fn mentions(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| {
        let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        let is_member = before.ends_with('.') || before.ends_with("->");
        !is_member && !before.ends_with(is_in_word) && !after.starts_with(is_in_word)
    })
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

/// An allocation. `c/harness.h` explains the members.
#[derive(Clone)]
pub struct Buffer {
    /// `None` stands for a `cell`.
    pub ty: Option<Type>,
    pub content: &'static str,
    pub fields: usize,
    pub block: &'static str,
}

impl Buffer {
    /// One number for each site.
    pub fn table(ty: Type, content: &'static str) -> Self {
        Self { ty: Some(ty), content, fields: 1, block: "1" }
    }
}

pub struct Kernel {
    pub seed: u64,
    /// What sort of kernel it is, for the reader of a failure.
    pub description: String,
    /// Each follows what it uses. The entry, `kernel_SEED`, is last.
    pub items: Vec<Item>,
    pub buffers: Vec<Buffer>,
    /// The extents that the kernel has as literals, and 0 for the others.
    pub fixed_extent: [usize; 3],
    pub launch_has_stride: bool,
    pub launch_extent: String,
    pub arguments: String,
}
