//! Gathers all that a command says, the tools' words too, into one JSON or SARIF document.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::arguments::{Destination, Format, Invocation, Style, parse_flags};
use super::files;
use super::host_compiler::HostCompiler;
use super::process::joined;
use super::report::{self, Result};
use crate::ReadFile;
use crate::diagnostics::{Code, Diagnostic, Document, Locator, formats};

/// Each makes a compiler print one line for a diagnostic, with columns in bytes: gcc from 11, clang from 14, and
/// their older versions.
const BRIEF_FLAGS: [&[&str]; 4] = [
    &["-fdiagnostics-plain-output", "-fdiagnostics-column-unit=byte"],
    &[
        "--start-no-unused-arguments",
        "-fno-caret-diagnostics",
        "-fdiagnostics-color=never",
        "--end-no-unused-arguments",
    ],
    &["-fno-diagnostics-show-caret", "-fdiagnostics-color=never"],
    &["-Qunused-arguments", "-fno-caret-diagnostics", "-fdiagnostics-color=never"],
];

struct Gathering {
    style: Style,
    words: Vec<OsString>,
    document: Document,
}

static GATHERING: Mutex<Option<Gathering>> = Mutex::new(None);

fn gathering() -> MutexGuard<'static, Option<Gathering>> {
    GATHERING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts afresh, if the style asks for a document. `words` are the command's.
pub fn start(style: Style, words: &[OsString]) {
    let is_wanted = style.format.is_document();
    *gathering() =
        is_wanted.then(|| Gathering { style, words: words.to_vec(), document: Document::default() });
}

pub fn is_gathering() -> bool {
    gathering().is_some()
}

/// Gives whether they must still be shown, because the document does not go to standard error.
pub fn add_diagnostics(diagnostics: &[Diagnostic], read: ReadFile) -> bool {
    let mut locator = Locator::new(read);
    add(|document| document.records.extend(diagnostics.iter().map(|it| locator.record(it))))
}

/// Likewise.
pub fn add_text(text: &[u8]) -> bool {
    // `#line` can name anything, and a device or a pipe may never end.
    let read = |path: &Path| path.is_file().then(|| std::fs::read(path).ok())?;
    add(|document| document.add_tool_output(&String::from_utf8_lossy(text), &mut Locator::new(&read)))
}

fn add(addition: impl FnOnce(&mut Document)) -> bool {
    gathering().as_mut().is_none_or(|gathering| {
        addition(&mut gathering.document);
        gathering.style.destination != Destination::StandardError
    })
}

/// Writes the document, unless that is done. What is said later is shown as text.
pub fn finish(has_succeeded: bool) -> Result<()> {
    let Some(Gathering { style, words, mut document }) = gathering().take() else { return Ok(()) };
    if !has_succeeded {
        document.note_failure();
    }
    let folder = std::env::current_dir().unwrap_or_else(|_| "/".into());
    let (value, suffix) = match style.format {
        Format::Sarif => (formats::sarif(&document, has_succeeded, &folder), ".sarif"),
        Format::GccJson => (formats::gcc_json(&document), ".gcc.json"),
        _ => (formats::json(&document, has_succeeded), ".json"),
    };
    // As one line, it can be told from the other lines of a build's log.
    let text = format!("{value}\n");
    let path = match style.destination {
        Destination::StandardError => {
            report::print_error(text.as_bytes());
            return Ok(());
        }
        Destination::NamedAfterInput => joined(input_name(&words), suffix).into(),
        Destination::Path(path) if path.is_dir() || path.as_os_str().as_bytes().ends_with(b"/") => {
            // If this fails, so does the write, which says why.
            let _ = std::fs::create_dir_all(&path);
            path.join(joined(input_name(&words), format!("-{}{suffix}", fingerprint(&folder, &words))))
        }
        Destination::Path(path) => path,
    };
    if words.iter().any(|word| files::is_same_file(Path::new(word), &path)) {
        let message =
            format!("the file for diagnostics, `{}`, is also an input or an output", path.display());
        return Err(Diagnostic::new(Code::UnwritableOutput, message).help("name another").into());
    }
    files::write_output(&path, text.as_bytes())
}

/// That of the first source file, or else of the output.
fn input_name(words: &[OsString]) -> OsString {
    let is_source = |path: &&Path| path.extension().is_some_and(|suffix| suffix == "c" || suffix == "cu");
    let output = || words.iter().skip_while(|word| *word != "-o").nth(1).map(Path::new);
    let name = words.iter().map(Path::new).find(is_source).or_else(output).and_then(Path::file_name);
    name.map_or("a.out".into(), PathBuf::from).into()
}

/// Commands of one build get different files, and a command that is run again replaces its own.
fn fingerprint(folder: &Path, words: &[OsString]) -> String {
    let mut hasher = blake3::Hasher::new();
    for word in [folder.as_os_str()].into_iter().chain(words.iter().map(OsString::as_os_str)) {
        hasher.update(word.as_bytes()).update(&[0]);
    }
    hasher.finalize().to_hex()[..12].to_owned()
}

/// Adds the flags under which the host compiler's diagnostics can be read, if it takes any of them.
pub fn make_compiler_brief(invocation: &mut Invocation) -> Result<()> {
    if invocation.inputs().is_empty() {
        return Ok(());
    }
    let compiler = HostCompiler::find(invocation.own.cc.as_deref())?;
    for flags in BRIEF_FLAGS {
        if compiler.command().args(flags).args(["-E", "-x", "c", "/dev/null"]).capture()?.status.success() {
            invocation.arguments.extend(parse_flags(flags)?);
            break;
        }
    }
    Ok(())
}
