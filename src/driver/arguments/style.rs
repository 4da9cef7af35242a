//! The form and the place in which diagnostics are wanted.
//!
//! It is read ahead of the rest of the command line, whose faults are reported in that form too.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use clap::ValueEnum;

use crate::diagnostics::formats::ColumnUnit;

pub const FORMAT_VARIABLE: &str = "TARGETDP_DIAGNOSTICS_FORMAT";
pub const FILE_VARIABLE: &str = "TARGETDP_DIAGNOSTICS_FILE";

/// The host compiler never sees these, since its document would stand beside ours.
pub const DOCUMENT_FLAGS: &[&str] = &["-fdiagnostics-format=json*", "-fdiagnostics-format=sarif*"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Full,
    Line,
    Json,
    Sarif,
    #[value(skip)]
    GccJson,
    /// The user's own flag has already made the host compiler brief, and this is its unit.
    #[value(skip)]
    HostLine(ColumnUnit),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Destination {
    #[default]
    StandardError,
    /// A file, or a folder to make one in.
    Path(PathBuf),
    /// A file in the current folder that is named after the input, as gcc's is.
    NamedAfterInput,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub format: Format,
    pub destination: Destination,
}

impl Format {
    pub fn is_document(self) -> bool {
        matches!(self, Self::Json | Self::Sarif | Self::GccJson)
    }
}

impl Style {
    /// Our options come before the compilers' flags, and those before our variables.
    pub fn of(words: &[OsString], variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let words = || words.iter().take_while(|word| *word != "--").map(|word| word.as_bytes());
        let last = |name: &str| words().filter_map(|word| word.strip_prefix(name.as_bytes())).last();
        let option = |name| last(name).map(|value| OsStr::from_bytes(value).to_owned());
        let format = |value: OsString| Format::from_str(value.to_str()?, false).ok();

        let counts_bytes = last("-fdiagnostics-column-unit=") == Some(b"byte");
        let gcc_line = Format::HostLine(if counts_bytes { ColumnUnit::Bytes } else { ColumnUnit::Display });
        let (theirs, is_in_file) = match last("-fdiagnostics-format=") {
            Some(name) if name.starts_with(b"json") => (Some(Format::GccJson), name.ends_with(b"-file")),
            Some(name) if name.starts_with(b"sarif") => (Some(Format::Sarif), name.ends_with(b"-file")),
            name => {
                let brevity = words().filter_map(|word| match word {
                    b"-fdiagnostics-plain-output" | b"-fno-diagnostics-show-caret" => Some(gcc_line),
                    b"-fno-caret-diagnostics" => Some(Format::HostLine(ColumnUnit::Bytes)),
                    b"-fdiagnostics-show-caret" | b"-fcaret-diagnostics" => Some(Format::Full),
                    _ => None,
                });
                (brevity.last().or(name.map(|_| Format::Full)), false)
            }
        };
        let ours = option("--diagnostics-format=").and_then(format);
        let format =
            ours.or(theirs).or_else(|| variable(FORMAT_VARIABLE).and_then(format)).unwrap_or_default();
        let path = option("--diagnostics-file=").or_else(|| variable(FILE_VARIABLE));
        match path.filter(|path| !path.is_empty()).map(PathBuf::from) {
            Some(path) => {
                let is_json = path.extension().is_some_and(|suffix| suffix == "json");
                let by_name = if is_json { Format::Json } else { Format::Sarif };
                let format = if format.is_document() { format } else { by_name };
                Self { format, destination: Destination::Path(path) }
            }
            None if is_in_file && ours.is_none() => {
                Self { format, destination: Destination::NamedAfterInput }
            }
            None => Self { format, destination: Destination::StandardError },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn style(line: &str, format_variable: &str) -> Style {
        let words: Vec<OsString> = line.split_whitespace().map(OsString::from).collect();
        Style::of(&words, |name| (name == FORMAT_VARIABLE).then(|| format_variable.into()))
    }

    #[test]
    fn our_option_comes_before_a_flag_and_that_before_the_variable() {
        for (line, format) in [
            ("a.c", Format::Sarif),
            ("a.c -- --diagnostics-format=line", Format::Sarif),
            ("-fdiagnostics-format=json", Format::GccJson),
            ("-fdiagnostics-format=json -fdiagnostics-format=text", Format::Full),
            ("-fdiagnostics-format=json -fdiagnostics-plain-output", Format::GccJson),
            ("-fdiagnostics-plain-output", Format::HostLine(ColumnUnit::Display)),
            ("--diagnostics-format=line -fdiagnostics-format=json", Format::Line),
        ] {
            assert_eq!(style(line, "sarif").format, format, "{line}");
        }
    }

    #[test]
    fn a_file_holds_a_document() {
        assert_eq!(style("--diagnostics-file=a.json", "").format, Format::Json);
        assert_eq!(style("--diagnostics-file=reports/", "line").format, Format::Sarif);
        assert_eq!(style("-fdiagnostics-format=sarif-file", "").destination, Destination::NamedAfterInput);
    }
}
