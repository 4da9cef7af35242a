//! From tokens to syntax trees.
//!
//! [`Outline`] finds every file-scope declaration by its brackets alone, so host code can hold
//! anything. [`Parser`] parses the pieces that target code reaches, on demand. tree-sitter-c does
//! not know which names are types, so it never sees the real tokens: see `respell`.

pub mod ast;
mod convert;
pub mod directives;
mod dump;
pub mod extent;
pub mod keywords;
mod launch;
mod outline;
mod parser;
mod respell;
mod shapes;
mod specifiers;

pub use dump::dump;
pub use launch::Launch;
pub use outline::{Declared, DeclaredKind, Item, Outline};
pub use parser::{Parsed, Parser};
pub use specifiers::{IsTypeName, enumerators, scan_specifiers, starts_specifiers};
