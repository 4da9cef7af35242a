//! SARIF 2.1.0, which code scanning and editors read.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use indexmap::IndexSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::{level, words_of_note};
use crate::diagnostics::explain::plain_text;
use crate::diagnostics::record::{Place, Record};
use crate::diagnostics::{Code, Document};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Stands for the folder in which the command ran.
const BASE: &str = "PWD";

pub fn sarif(document: &Document, has_succeeded: bool, folder: &Path) -> Value {
    let rules: IndexSet<&str> = document.records.iter().map(rule_id).collect();
    let output = Some(&document.output).filter(|output| !output.is_empty());
    let notifications = output.iter().map(|output| json!({ "level": "note", "message": message(output) }));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "targetdp-cc",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().copied().map(rule).collect::<Value>(),
            } },
            "invocations": [{
                "executionSuccessful": has_succeeded,
                "toolExecutionNotifications": notifications.collect::<Value>(),
            }],
            "originalUriBaseIds": { BASE: { "uri": uri(&folder.join("")) } },
            "columnKind": "unicodeCodePoints",
            "results": document.records.iter().map(|record| result(record, &rules)).collect::<Value>(),
        }],
    })
}

/// A compiler's errors have no names, so they share one, as in gcc's own SARIF.
fn rule_id(record: &Record) -> &str {
    record.code.as_deref().unwrap_or(level(record.severity))
}

fn rule(id: &str) -> Value {
    let Some(code) = Code::named(id) else { return json!({ "id": id }) };
    json!({
        "id": id,
        "shortDescription": message(&code.meaning()),
        "help": { "text": escaped(&plain_text(code)), "markdown": escaped(code.explanation()) },
        "defaultConfiguration": { "level": level(code.severity()) },
    })
}

fn result(record: &Record, rules: &IndexSet<&str>) -> Value {
    let help = record.help.iter().map(|help| format!("\nhelp: {help}"));
    // Related locations must all differ, which their numbers see to.
    let notes = record.notes.iter().enumerate().map(|(id, note)| {
        let mut location = location(note.place.as_ref(), words_of_note(&note.message));
        location["id"] = json!(id);
        location
    });
    json!({
        "ruleId": rule_id(record),
        "ruleIndex": rules.get_index_of(rule_id(record)),
        "level": level(record.severity),
        "message": message(&[record.message.clone()].into_iter().chain(help).collect::<String>()),
        "locations": record.place.iter().map(|place| location(Some(place), &record.label)).collect::<Value>(),
        "relatedLocations": notes.collect::<Value>(),
    })
}

fn location(place: Option<&Place>, words: &str) -> Value {
    let mut location = json!({});
    if let Some(Place { path, start, end }) = place {
        let mut artifact = json!({ "uri": uri(path) });
        if path.is_relative() {
            artifact["uriBaseId"] = json!(BASE);
        }
        let bounds = [
            ("startLine", Some(start.line.max(1) as usize)),
            ("startColumn", start.column.map(|column| column.characters)),
            ("endLine", end.map(|end| end.line as usize)),
            ("endColumn", end.and_then(|end| end.column).map(|column| column.characters)),
        ];
        let region: Value = bounds.into_iter().filter_map(|(name, number)| Some((name, number?))).collect();
        location["physicalLocation"] = json!({ "artifactLocation": artifact, "region": region });
    }
    if !words.is_empty() {
        location["message"] = message(words);
    }
    location
}

fn uri(path: &Path) -> String {
    let scheme = if path.is_absolute() { "file://" } else { "" };
    format!("{scheme}{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED_IN_PATHS))
}

fn message(text: &str) -> Value {
    json!({ "text": escaped(text) })
}

/// In SARIF, a single brace starts a placeholder.
fn escaped(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}
