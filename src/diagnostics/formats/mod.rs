//! Diagnostics for programs to read. `docs/diagnostics.md` describes each form.

mod gcc_json;
mod json;
mod line;
mod sarif;

pub use gcc_json::gcc_json;
pub use json::json;
pub use line::{ColumnUnit, lines};
pub use sarif::sarif;

use super::Severity;

/// The word that gcc and SARIF both have for it.
fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Remark => "note",
    }
}

/// A label may only point.
fn words_of_note(message: &str) -> &str {
    if message.is_empty() { "here" } else { message }
}
