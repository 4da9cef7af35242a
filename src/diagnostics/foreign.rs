//! Reads what gcc, clang, nvcc, the assembler and the linker print, in English and with no source lines.

use std::path::Path;

use super::record::{Locator, Place, Record};
use super::{Label, Severity};

/// All that one command has to say.
#[derive(Debug, Default)]
pub struct Document {
    pub records: Vec<Record>,
    /// What was printed and is no diagnostic, such as `-Minfo`'s listing.
    pub output: String,
}

/// The words after a place. Those with no severity add to the diagnostic before them.
const KINDS: [(&str, Option<Severity>); 10] = [
    ("error", Some(Severity::Error)),
    ("fatal error", Some(Severity::Error)),
    ("internal compiler error", Some(Severity::Error)),
    ("sorry, unimplemented", Some(Severity::Error)),
    ("catastrophic error", Some(Severity::Error)),
    ("warning", Some(Severity::Warning)),
    ("remark", Some(Severity::Remark)),
    ("optimized", Some(Severity::Remark)),
    ("missed", Some(Severity::Remark)),
    ("note", None),
];

/// GNU ld does not call these errors.
const LINKER_ERRORS: [&str; 4] =
    [": undefined reference to ", ": multiple definition of ", ": cannot find ", ": cannot open "];

impl Document {
    pub fn add_tool_output(&mut self, text: &str, locator: &mut Locator) {
        let (first, mut inclusions) = (self.records.len(), Vec::new());
        for line in text.lines() {
            if let Some(place) = inclusion(line, !inclusions.is_empty(), locator) {
                inclusions.push(Label { place: Some(place), message: "included from here".into() });
                continue;
            }
            let Some((origin, severity, message)) = split(line) else {
                self.output.extend([line, "\n"]);
                continue;
            };
            let place = place(origin, locator);
            let message = if place.is_some() { message.to_owned() } else { format!("{origin}: {message}") };
            match self.records[first..].last_mut() {
                Some(record) if severity.is_none() => {
                    record.notes.push(Label { place, message });
                    record.notes.append(&mut inclusions);
                }
                _ => {
                    let (message, code) = without_option(&message);
                    self.records.push(Record {
                        code,
                        place,
                        notes: std::mem::take(&mut inclusions),
                        ..foreign(severity.unwrap_or(Severity::Remark), message)
                    });
                }
            }
        }
    }

    /// A command that failed has an error, even if the tool's words were not understood.
    pub fn note_failure(&mut self) {
        if self.records.iter().all(|record| record.severity != Severity::Error) {
            let last_words = self.output.lines().rfind(|line| !line.trim().is_empty());
            self.records
                .push(foreign(Severity::Error, last_words.unwrap_or("a tool failed, and said nothing")));
        }
    }
}

fn foreign(severity: Severity, message: &str) -> Record {
    let (label, notes) = Default::default();
    Record {
        severity,
        code: None,
        is_ours: false,
        message: message.into(),
        place: None,
        label,
        notes,
        help: None,
    }
}

/// `ORIGIN: KIND: MESSAGE`. nvcc numbers its kinds, as in `warning #177-D`, and the assembler capitalises them.
fn split(line: &str) -> Option<(&str, Option<Severity>, &str)> {
    let labelled = line.match_indices(": ").find_map(|(at, separator)| {
        let (kind, message) = line[at + separator.len()..].split_once(": ")?;
        let kind = kind.split(" #").next()?;
        let (_, severity) = KINDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(kind))?;
        Some((&line[..at], *severity, message))
    });
    let of_linker = || {
        let at = LINKER_ERRORS.iter().find_map(|words| line.find(words))?;
        // The linker may name itself ahead of the place.
        Some((line[..at].rsplit(": ").next()?, Some(Severity::Error), &line[at + 2..]))
    };
    // nvcc quotes source lines, and indents them.
    labelled.or_else(of_linker).filter(|_| !line.starts_with(' '))
}

/// `file:line:column`, `file:line`, or nvcc's `file(line)`.
fn place(text: &str, locator: &mut Locator) -> Option<Place> {
    fn numbered(text: &str, separator: char) -> Option<(&str, u32)> {
        let (start, number) = text.rsplit_once(separator)?;
        Some((start, number.parse().ok()?))
    }
    let (start, last) = numbered(text, ':').or_else(|| numbered(text.strip_suffix(')')?, '('))?;
    let (path, line, column) =
        numbered(start, ':').map_or((start, last, None), |it| (it.0, it.1, Some(last)));
    (line > 0 && !path.is_empty()).then(|| locator.point(Path::new(path), line, column))
}

fn inclusion(line: &str, may_continue: bool, locator: &mut Locator) -> Option<Place> {
    let continued = || line.trim_start().strip_prefix("from ").filter(|_| may_continue);
    place(line.strip_prefix("In file included from ").or_else(continued)?.strip_suffix([',', ':'])?, locator)
}

/// Takes off `[-Wshadow]`, gcc's `[-Werror=shadow]` or clang's `[-Werror,-Wshadow]`.
fn without_option(message: &str) -> (&str, Option<String>) {
    match message.strip_suffix(']').and_then(|rest| rest.rsplit_once(" [-")) {
        Some((start, option)) if !option.contains(' ') && option.starts_with(char::is_alphabetic) => {
            let option = format!("-{option}").replace("-Werror,", "").replace("-Werror=", "-W");
            (start, Some(option))
        }
        _ => (message, None),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(text: &str) -> Document {
        let mut document = Document::default();
        document.add_tool_output(text, &mut Locator::new(&|_| Some("a\n\té = b;\n".into())));
        document
    }

    #[track_caller]
    fn check(line: &str, severity: Severity, place: Option<(&str, u32)>, message: &str, code: Option<&str>) {
        let record = read(line).records.remove(0);
        let given = record.place.as_ref().map(|place| (place.path.to_str().unwrap(), place.start.line));
        assert_eq!(
            (record.severity, given, &*record.message, record.code.as_deref()),
            (severity, place, message, code)
        );
    }

    #[test]
    fn each_tool_is_understood() {
        use Severity::{Error, Warning};
        check(
            "a b.c:2:7: warning: x: error: y [-Wfoo]",
            Warning,
            Some(("a b.c", 2)),
            "x: error: y",
            Some("-Wfoo"),
        );
        check("a.c:2:7: error: x [-Werror=shadow]", Error, Some(("a.c", 2)), "x", Some("-Wshadow"));
        check("a.c:2:7: error: x [-Werror,-Wshadow]", Error, Some(("a.c", 2)), "x", Some("-Wshadow"));
        check("a.c:2:7: warning: index [-1]", Warning, Some(("a.c", 2)), "index [-1]", None);
        check("a.cu(4): warning #177-D: unused", Warning, Some(("a.cu", 4)), "unused", None);
        check("a.s:1: Error: no such instruction", Error, Some(("a.s", 1)), "no such instruction", None);
        check("gcc: fatal error: no input files", Error, None, "gcc: no input files", None);
        check(
            "ld: a.c:3: undefined reference to `f'",
            Error,
            Some(("a.c", 3)),
            "undefined reference to `f'",
            None,
        );
        check("ld: cannot find -lx: No such file", Error, None, "ld: cannot find -lx: No such file", None);
    }

    #[test]
    fn notes_and_inclusions_join_their_diagnostic() {
        let document = read(
            "In file included from b.h:1,\n                 from a.c:1:\nc.h: In function 'f':\n\
             c.h:2:7: error: wrong\nc.h:1:1: note: declared here\n",
        );
        let [record] = &document.records[..] else { panic!("{document:?}") };
        let notes: Vec<&str> = record.notes.iter().map(|note| &*note.message).collect();
        assert_eq!(notes, ["included from here", "included from here", "declared here"]);
        assert_eq!(record.place.as_ref().unwrap().start.column.unwrap().characters, 6);
        assert_eq!(document.output, "c.h: In function 'f':\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_line_is_lost(lines in prop::collection::vec("x(: |:|[0-9]{1,11}|error|note|[é() \\[\\]-]){0,12}", 0..5)) {
            let document = read(&lines.join("\n"));
            let said: usize = document.records.iter().map(|record| 1 + record.notes.len()).sum();
            prop_assert_eq!(said + document.output.lines().count(), lines.len());
        }
    }
}
