//! gcc's form, `file:line:column: error: message [E0102]`, with a `note:` for each label and each line of help.

use std::fmt::Write;

use super::{level, words_of_note};
use crate::diagnostics::record::{Place, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnUnit {
    Bytes,
    Display,
}

pub fn lines(record: &Record, unit: ColumnUnit) -> String {
    let mut text = String::new();
    let mut add = |place: &Option<Place>, kind: &str, message: &str| {
        let message = message.lines().map(str::trim).collect::<Vec<_>>().join("; ");
        let _ = writeln!(text, "{}: {kind}: {message}", origin(place.as_ref(), unit));
    };
    let code = record.code.as_ref().map(|code| format!(" [{code}]")).unwrap_or_default();
    add(&record.place, level(record.severity), &format!("{}{code}", record.message));
    if !record.label.is_empty() {
        add(&record.place, "note", &record.label);
    }
    for note in &record.notes {
        add(&note.place, "note", words_of_note(&note.message));
    }
    for help in record.help.iter().flat_map(|help| help.lines()) {
        add(&record.place, "note", help);
    }
    text
}

fn origin(place: Option<&Place>, unit: ColumnUnit) -> String {
    let Some(Place { path, start, .. }) = place else { return "targetdp-cc".into() };
    let column = start.column.map(|it| if unit == ColumnUnit::Bytes { it.bytes } else { it.display });
    format!("{}:{}{}", path.display(), start.line, column.map(|it| format!(":{it}")).unwrap_or_default())
}
