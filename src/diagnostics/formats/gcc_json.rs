//! The JSON that gcc gives under `-fdiagnostics-format=json`, for the tools that pass that flag.

use serde_json::{Value, json};

use super::{level, words_of_note};
use crate::diagnostics::Document;
use crate::diagnostics::record::{Place, Position, Record};

pub fn gcc_json(document: &Document) -> Value {
    document.records.iter().map(diagnostic).collect()
}

fn diagnostic(record: &Record) -> Value {
    let note =
        |place, message| json!({ "kind": "note", "message": message, "locations": locations(place, "") });
    let notes = record.notes.iter().map(|it| note(&it.place, words_of_note(&it.message)));
    let help = record.help.iter().map(|help| note(&record.place, help));
    let mut value = json!({
        "kind": level(record.severity),
        "message": record.message,
        "column-origin": 1,
        "locations": locations(&record.place, &record.label),
        "children": notes.chain(help).collect::<Value>(),
    });
    if let Some(code) = &record.code {
        value["option"] = json!(code);
    }
    value
}

fn locations(place: &Option<Place>, label: &str) -> Value {
    let Some(Place { path, start, end }) = place else { return json!([]) };
    // gcc gives -1 for a column that it does not know.
    let point = |position: &Position, back: i64| {
        let (display, bytes) =
            position.column.map_or((-1, -1), |it| (it.display as i64 - back, it.bytes as i64 - back));
        json!({
            "file": path.to_string_lossy(),
            "line": position.line,
            "column": display,
            "display-column": display,
            "byte-column": bytes,
        })
    };
    let mut location = json!({ "caret": point(start, 0) });
    if let Some(end) = end.filter(|end| end != start) {
        location["finish"] = point(&end, 1);
    }
    if !label.is_empty() {
        location["label"] = json!(label);
    }
    json!([location])
}
