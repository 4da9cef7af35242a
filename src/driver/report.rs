//! How a step fails, and how the user hears of it.

use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitStatus;
use std::sync::{Mutex, Once, OnceLock, PoisonError};

use super::arguments::Format;
use super::document;
use crate::ReadFile;
use crate::diagnostics::formats::{ColumnUnit, lines};
use crate::diagnostics::{Code, Diagnostic, Locator, render};

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// Yet to be shown, with what a tool printed.
    Diagnosed { diagnostics: Vec<Diagnostic>, tool_output: Vec<u8> },
    /// A tool failed, and has said why.
    Tool(ExitStatus),
    /// The user has been told.
    Reported,
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::with_output(diagnostic, Vec::new())
    }
}

impl Failure {
    pub fn with_output(diagnostic: Diagnostic, tool_output: Vec<u8>) -> Self {
        Self::Diagnosed { diagnostics: vec![diagnostic], tool_output }
    }

    /// Shows what is yet to be shown.
    pub fn reported(self, colour: bool) -> Self {
        let Self::Diagnosed { diagnostics, tool_output } = self else { return self };
        show(&diagnostics, &|path| std::fs::read(path).ok(), colour);
        print_error(&tool_output);
        Self::Reported
    }
}

static FORMAT: Mutex<Format> = Mutex::new(Format::Full);

pub fn choose_format(format: Format) {
    *FORMAT.lock().unwrap_or_else(PoisonError::into_inner) = format;
}

pub fn show(diagnostics: &[Diagnostic], read: ReadFile, colour: bool) {
    if !document::add_diagnostics(diagnostics, read) {
        return;
    }
    let format = *FORMAT.lock().unwrap_or_else(PoisonError::into_inner);
    let unit = match format {
        Format::Full => return show_in_full(diagnostics, read, colour),
        Format::HostLine(unit) => unit,
        _ => ColumnUnit::Bytes,
    };
    let mut locator = Locator::new(read);
    write_error(diagnostics.iter().map(|it| lines(&locator.record(it), unit)).collect::<String>().as_bytes());
}

fn show_in_full(diagnostics: &[Diagnostic], read: ReadFile, colour: bool) {
    write_error(render(diagnostics, read, colour).as_bytes());
    // A fault in the command line says all that its page would.
    let explainable = diagnostics.iter().filter(|it| it.code != Code::CommandLine);
    if let Some(gravest) = explainable.min_by_key(|it| it.code.severity()) {
        static HINT: Once = Once::new();
        let name = gravest.code.name();
        HINT.call_once(|| write_error(format!("For more, run `targetdp-cc --explain {name}`.\n").as_bytes()));
    }
}

/// For all but our diagnostics. Where those make a document, this goes into it.
pub fn print_error(text: &[u8]) {
    if document::add_text(text) {
        write_error(text);
    }
}

fn write_error(text: &[u8]) {
    // There is nowhere left to report a failure of standard error.
    let _ = io::stderr().write_all(text);
}

pub fn print(text: &[u8]) -> Result<()> {
    let mut output = io::stdout();
    match output.write_all(text).and_then(|()| output.flush()) {
        Ok(()) => Ok(()),
        // The reader has seen enough, as `head` does.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Failure::Reported),
        Err(error) => {
            let message = format!("cannot write to standard output: {}", reason(&error));
            Err(Diagnostic::new(Code::UnwritableOutput, message).help("name a file with -o").into())
        }
    }
}

/// The system's words for an error, without Rust's "(os error 2)".
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_lowercase()
}

pub fn bug(message: String) -> Diagnostic {
    Diagnostic::new(Code::TranslatorBug, format!("internal error: {message}"))
        .help("this is a bug in targetdp-cc; please report it, with the command and its input files")
}

static FIRST_PANIC: OnceLock<String> = OnceLock::new();

/// Keeps the message of a panic, on any thread, for [`catch_panic`] to show.
pub fn record_panics() {
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" ({}:{})", place.file(), place.line()));
        let message = panic.payload_as_str().unwrap_or("no message");
        FIRST_PANIC.get_or_init(|| format!("{message}{}", place.unwrap_or_default()));
    }));
}

pub fn catch_panic<T>(activity: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let cause = FIRST_PANIC.get().map_or("no message", String::as_str);
        Err(bug(format!("{activity} stopped: {cause}")).into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_diagnostic() {
        let Err(Failure::Diagnosed { diagnostics, .. }) = catch_panic::<()>("reading a.c", || panic!("oh"))
        else {
            panic!("the panic was lost");
        };
        assert_eq!(diagnostics[0].code, Code::TranslatorBug);
        assert!(diagnostics[0].message.contains("reading a.c"));
    }
}
