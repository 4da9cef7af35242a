//! A diagnostic of ours or of another tool's, with lines and columns, as editors and CI need it.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthChar;

use super::{Diagnostic, Label, Location, Severity};
use crate::ReadFile;

const TAB_STOP: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub severity: Severity,
    /// One of our codes, or the option that a compiler names, such as `-Wshadow`.
    pub code: Option<String>,
    /// False if the host compiler, nvcc or the linker said it.
    pub is_ours: bool,
    pub message: String,
    pub place: Option<Place>,
    /// What is said at `place`, besides the message.
    pub label: String,
    pub notes: Vec<Label<Option<Place>>>,
    pub help: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub path: PathBuf,
    pub start: Position,
    /// Just past the last character.
    pub end: Option<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: Option<Column>,
}

/// Each counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column {
    pub bytes: usize,
    pub characters: usize,
    /// As a terminal shows the line: a tab goes to its stop, and a wide character counts twice.
    pub display: usize,
}

impl Column {
    /// A byte that is not UTF-8 counts as a character.
    fn after(start_of_line: &[u8]) -> Self {
        let (mut characters, mut display) = (0, 0);
        for chunk in start_of_line.utf8_chunks() {
            for character in chunk.valid().chars().chain(chunk.invalid().iter().map(|_| '?')) {
                characters += 1;
                display += match character {
                    '\t' => TAB_STOP - display % TAB_STOP,
                    _ => character.width().unwrap_or(1),
                };
            }
        }
        Self { bytes: start_of_line.len() + 1, characters: characters + 1, display: display + 1 }
    }
}

struct File {
    text: Vec<u8>,
    line_starts: Vec<usize>,
}

impl File {
    fn new(text: Vec<u8>) -> Self {
        // Editors do not show a byte order mark.
        let first = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        let ends = memchr::memchr2_iter(b'\n', b'\r', &text).filter(|&at| !text[at..].starts_with(b"\r\n"));
        let line_starts = [first].into_iter().chain(ends.map(|end| end + 1)).collect();
        Self { text, line_starts }
    }

    fn position(&self, offset: usize) -> Option<Position> {
        let index = self.line_starts.partition_point(|&start| start <= offset).checked_sub(1)?;
        let column = Column::after(self.text.get(self.line_starts[index]..offset)?);
        Some(Position { line: u32::try_from(index + 1).ok()?, column: Some(column) })
    }
}

/// Works out lines and columns, and reads each file once.
pub struct Locator<'a> {
    read: ReadFile<'a>,
    files: FxHashMap<PathBuf, Option<File>>,
}

impl<'a> Locator<'a> {
    pub fn new(read: ReadFile<'a>) -> Self {
        Self { read, files: FxHashMap::default() }
    }

    fn file(&mut self, path: &Path) -> Option<&File> {
        self.files.entry(path.to_owned()).or_insert_with(|| (self.read)(path).map(File::new)).as_ref()
    }

    pub fn record(&mut self, diagnostic: &Diagnostic) -> Record {
        let mut labels = diagnostic
            .labels
            .iter()
            .map(|label| Label { place: Some(self.place(&label.place)), message: label.message.clone() });
        let primary = labels.next().unwrap_or(Label { place: None, message: String::new() });
        Record {
            severity: diagnostic.code.severity(),
            code: Some(diagnostic.code.name().into()),
            is_ours: true,
            message: diagnostic.message.clone(),
            place: primary.place,
            label: primary.message,
            notes: labels.collect(),
            help: diagnostic.help.clone(),
        }
    }

    fn place(&mut self, Location { path, line, bytes }: &Location) -> Place {
        let exact = bytes.as_ref().zip(self.file(path));
        let (start, end) = exact
            .map_or((None, None), |(bytes, file)| (file.position(bytes.start), file.position(bytes.end)));
        Place { path: path.clone(), start: start.unwrap_or(Position { line: *line, column: None }), end }
    }

    /// The place of a compiler's message, whose column counts bytes.
    pub(super) fn point(&mut self, path: &Path, line: u32, byte_column: Option<u32>) -> Place {
        let column = byte_column.filter(|&column| column > 0).map(|column| {
            let bytes = column as usize;
            let exact = self.file(path).and_then(|file| {
                let start = file.line_starts.get(line.checked_sub(1)? as usize)?;
                file.position(start + bytes - 1).filter(|position| position.line == line)?.column
            });
            exact.unwrap_or(Column { bytes, characters: bytes, display: bytes })
        });
        Place { path: path.to_owned(), start: Position { line, column }, end: None }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn tabs_and_wide_characters_count_in_three_ways() {
        assert_eq!(Column::after("\té語\t".as_bytes()), Column { bytes: 8, characters: 5, display: 17 });
        assert_eq!(Column::after(b"\xe9a"), Column { bytes: 3, characters: 3, display: 3 });
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_line_and_a_column_lead_back_to_the_character(
            mark in "\u{feff}?",
            before in "([a\té語😀 ]{0,5}(\n|\r\n)?){0,6}",
        ) {
            let file = File::new(format!("{mark}{before}@ rest\n").into_bytes());
            let position = file.position(mark.len() + before.len()).unwrap();
            let text = format!("{before}@");
            let line = text.lines().nth(position.line as usize - 1).unwrap();
            let column = position.column.unwrap();
            prop_assert_eq!(line.chars().nth(column.characters - 1), Some('@'));
            prop_assert_eq!(line.as_bytes()[column.bytes - 1], b'@');
        }
    }
}
