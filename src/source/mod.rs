//! Preprocessed text as tokens, and the way back from a token to what the user wrote.
//!
//! What is compiled depends on the preprocessor's output alone. The original files only give
//! columns, comments and macro names, and may be missing or disagree.

mod alignment;
mod directives;
pub mod encoding;
pub mod lexer;
mod macros;
mod original;
mod origins;
mod preprocessed;
mod replay;

use std::ops::Range;

pub use lexer::TokenKind;
pub use original::{OriginalFile, join_spliced_lines};
pub use origins::{Comments, Origins};
pub use preprocessed::{Inclusion, InclusionId, Pragma, Source, Token};

/// A run of tokens of the preprocessed file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end: end.max(start) }
    }

    pub fn token(index: usize) -> Self {
        Self::new(index, index + 1)
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn len(self) -> usize {
        self.end - self.start
    }

    pub fn contains(self, index: usize) -> bool {
        self.indices().contains(&index)
    }

    pub fn indices(self) -> Range<usize> {
        self.start..self.end
    }

    /// Without the first and the last token, which are brackets.
    pub fn inside(self) -> Self {
        Self::new(self.start + 1, self.end.saturating_sub(1))
    }
}
