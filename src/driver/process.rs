//! Runs the compilers and the other tools.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Output, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

use super::arguments::response_file;
use super::cleanup::{self, Temporary};
use super::dependencies::RULE_VARIABLES;
use super::document;
use super::report::{Failure, Result, print_error, reason};
use crate::diagnostics::{Code, Diagnostic};

/// How many of us are above a tool, so that one that calls us back does not loop.
const DEPTH_VARIABLE: &str = "TARGETDP_CC_DEPTH";

/// Longer command lines go through a response file: gcc hands its own on in one variable of 128 KiB.
const LONGEST_COMMAND: usize = 120_000;

static SHOWS_COMMANDS: AtomicBool = AtomicBool::new(false);

pub fn show_commands() {
    SHOWS_COMMANDS.store(true, Ordering::Relaxed);
}

pub fn depth() -> u32 {
    std::env::var(DEPTH_VARIABLE).ok().and_then(|depth| depth.parse().ok()).unwrap_or(0)
}

pub struct Command {
    inner: std::process::Command,
    words: Vec<OsString>,
    /// How many words must stay on the command line, if the tool reads gcc's response files.
    fixed_words: Option<usize>,
    standard_input: Option<PathBuf>,
}

impl Command {
    /// The user's own program.
    pub fn program(path: impl AsRef<OsStr>) -> Self {
        Self {
            inner: std::process::Command::new(path),
            words: Vec::new(),
            fixed_words: None,
            standard_input: None,
        }
    }

    pub fn tool(program: impl AsRef<OsStr>) -> Self {
        let mut tool = Self::program(program).variable(DEPTH_VARIABLE, depth().saturating_add(1).to_string());
        for name in RULE_VARIABLES {
            tool.inner.env_remove(name);
        }
        if document::is_gathering() {
            // Its messages are read, which they can be only in English.
            tool.inner.stderr(Stdio::piped()).env("LANGUAGE", "C");
        }
        tool
    }

    pub fn arg(self, word: impl AsRef<OsStr>) -> Self {
        self.args([word])
    }

    pub fn args(mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.words.extend(words.into_iter().map(|word| word.as_ref().to_owned()));
        self
    }

    pub fn args_if(self, condition: bool, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        if condition { self.args(words) } else { self }
    }

    pub fn option(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.arg(name).arg(value)
    }

    pub fn variable(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.inner.env(name, value);
        self
    }

    /// For the one run that stands for the user's whole command.
    pub fn with_rule_variables(mut self) -> Self {
        self.inner.envs(RULE_VARIABLES.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        self
    }

    pub fn standard_input(mut self, path: Option<&Path>) -> Self {
        self.standard_input = path.map(Path::to_owned);
        self
    }

    /// Lets the words from here on go into a response file.
    pub fn reads_response_files(mut self) -> Self {
        self.fixed_words = Some(self.words.len());
        self
    }

    pub fn words(&self) -> &[OsString] {
        &self.words
    }

    /// Runs it with our own standard output and standard error.
    pub fn run(self) -> Result<()> {
        self.start()?.succeed()
    }

    /// Runs it and keeps all that it prints.
    pub fn capture(mut self) -> Result<Output> {
        self.inner.stdout(Stdio::piped());
        self.capture_errors()
    }

    pub fn capture_errors(mut self) -> Result<Output> {
        self.inner.stderr(Stdio::piped());
        self.start()?.finish()
    }

    /// Runs it quietly. If it fails, what it printed is shown under `diagnostic`.
    pub fn run_or(self, diagnostic: impl FnOnce() -> Diagnostic) -> Result<()> {
        let output = self.capture()?;
        if output.status.success() { Ok(()) } else { Err(Failure::with_output(diagnostic(), output.stderr)) }
    }

    pub fn start(mut self) -> Result<Running> {
        if SHOWS_COMMANDS.load(Ordering::Relaxed) {
            print_error(self.for_a_shell().as_bytes());
        }
        let is_long = self.words.iter().map(|word| word.len() + 3).sum::<usize>() > LONGEST_COMMAND;
        let mut response_folder = None;
        if let Some(fixed) = self.fixed_words.filter(|_| is_long) {
            let text = response_file::join(&self.words.split_off(fixed));
            let path = response_folder.insert(Temporary::folder()?).write("arguments", &text)?;
            self.words.push(joined("@", path));
        }
        let program = self.inner.get_program().display().to_string();
        let cannot_run = |error| {
            Diagnostic::new(Code::MissingTool, format!("cannot run `{program}`: {}", reason(&error)))
                .help("check that it is installed, on PATH, and built for this machine")
        };
        if let Some(path) = &self.standard_input {
            self.inner.stdin(File::open(path).map_err(cannot_run)?);
        }
        let child = cleanup::spawn(self.inner.args(&self.words)).map_err(cannot_run)?;
        Ok(Running { child, _response_folder: response_folder })
    }

    fn for_a_shell(&self) -> String {
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_=+./,:@".contains(letter);
        let quoted = |word: &OsStr| match word.to_string_lossy() {
            text if !text.is_empty() && text.chars().all(is_plain) => text.into_owned(),
            text => format!("'{}'", text.replace('\'', r"'\''")),
        };
        let words = [self.inner.get_program()].into_iter().chain(self.words.iter().map(OsString::as_os_str));
        format!("+ {}\n", words.map(quoted).collect::<Vec<_>>().join(" "))
    }
}

#[must_use]
pub struct Running {
    child: Child,
    _response_folder: Option<Temporary>,
}

impl Running {
    pub fn succeed(self) -> Result<()> {
        let Output { status, stderr, .. } = self.finish()?;
        print_error(&stderr);
        if status.success() { Ok(()) } else { Err(Failure::Tool(status)) }
    }

    fn finish(self) -> Result<Output> {
        let id = self.child.id();
        let output = self.child.wait_with_output();
        cleanup::child_ended(id);
        let output = output.map_err(|error| {
            Diagnostic::new(Code::MissingTool, format!("lost track of a running tool: {}", reason(&error)))
        })?;
        // An interrupted tool says nothing about the code, and must not be taken for a fault in it.
        if output.status.signal().is_some_and(cleanup::is_interrupt) {
            return Err(Failure::Tool(output.status));
        }
        Ok(output)
    }
}

/// One word made of an option's name and its value.
pub fn joined(start: impl Into<OsString>, end: impl AsRef<OsStr>) -> OsString {
    let mut word = start.into();
    word.push(end);
    word
}
