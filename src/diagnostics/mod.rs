//! Errors and warnings as data. Checks make them and know nothing of how they are shown.

mod codes;
mod explain;
mod foreign;
pub mod formats;
mod record;
mod render;

use std::ops::Range;
use std::path::PathBuf;

pub use codes::{Code, Severity};
pub use explain::{explain, reference_page};
pub use foreign::Document;
pub use record::Locator;
pub use render::render;

/// A place in one of the user's files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub path: PathBuf,
    pub line: u32,
    /// Absent where only the line is known.
    pub bytes: Option<Range<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label<Place> {
    pub place: Place,
    pub message: String,
}

/// Checks place a diagnostic by tokens; it gets its [`Location`]s when it leaves the translator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic<Place = Location> {
    pub code: Code,
    pub message: String,
    /// The first is the primary one.
    pub labels: Vec<Label<Place>>,
    /// The way out.
    pub help: Option<String>,
}

impl<Place> Diagnostic<Place> {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), labels: Vec::new(), help: None }
    }

    pub fn at(self, place: Place) -> Self {
        self.label(place, "")
    }

    pub fn label(mut self, place: Place, message: impl Into<String>) -> Self {
        self.labels.push(Label { place, message: message.into() });
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }
}
