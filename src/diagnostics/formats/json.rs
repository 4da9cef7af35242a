//! Our own JSON.

use serde_json::{Value, json};

use crate::diagnostics::record::{Place, Record};
use crate::diagnostics::{Document, Severity};

/// It rises when a field goes, or changes its meaning. A new field leaves it be.
const VERSION: u32 = 1;

pub fn json(document: &Document, has_succeeded: bool) -> Value {
    json!({
        "version": VERSION,
        "success": has_succeeded,
        "diagnostics": document.records.iter().map(diagnostic).collect::<Value>(),
        "output": document.output,
    })
}

fn diagnostic(record: &Record) -> Value {
    let notes = record
        .notes
        .iter()
        .map(|note| json!({ "message": note.message, "location": note.place.as_ref().map(location) }));
    json!({
        "severity": match record.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Remark => "remark",
        },
        "code": record.code,
        "source": if record.is_ours { "targetdp-cc" } else { "compiler" },
        "message": record.message,
        "location": record.place.as_ref().map(location),
        "label": Some(&record.label).filter(|label| !label.is_empty()),
        "notes": notes.collect::<Value>(),
        "help": record.help,
    })
}

fn location(Place { path, start, end }: &Place) -> Value {
    let end_column = end.and_then(|end| end.column);
    json!({
        "file": path.to_string_lossy(),
        "line": start.line,
        "column": start.column.map(|column| column.characters),
        "byte_column": start.column.map(|column| column.bytes),
        "end_line": end.map(|end| end.line),
        "end_column": end_column.map(|column| column.characters),
        "end_byte_column": end_column.map(|column| column.bytes),
    })
}
