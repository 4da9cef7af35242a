//! Finds the user's C compiler.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::arguments::split_like_a_shell;
use super::files::is_same_file;
use super::process::{self, Command};
use super::report::Result;
use crate::diagnostics::{Code, Diagnostic};

pub struct HostCompiler {
    pub program: PathBuf,
    leading_words: Vec<OsString>,
}

impl HostCompiler {
    pub fn find(choice: Option<&OsStr>) -> Result<Self> {
        let mut words = match choice {
            // A path may hold spaces.
            Some(path) if Path::new(path).is_file() => vec![path.to_owned()],
            Some(command) => split_like_a_shell(command)?,
            None => Vec::new(),
        };
        // `--cc="$CC"` may name us, and so may a `gcc` that is a link to us.
        let chosen = (!words.is_empty()).then(|| words.remove(0));
        let program = match chosen {
            Some(name) if which::which(&name).is_err() => {
                let message = format!("cannot find the host compiler `{}`", name.display());
                return Err(missing(message).into());
            }
            Some(name) => other_than_us(&name),
            None => None,
        };
        let program = program
            .or_else(|| ["gcc", "cc"].into_iter().find_map(other_than_us))
            .ok_or_else(|| missing("cannot find a C compiler: neither gcc nor cc is on PATH".into()))?;
        Ok(Self { program, leading_words: words })
    }

    /// For when our own host compiler calls us, as `mpicc` does under `OMPI_CC=targetdp-cc`.
    pub fn beneath_wrappers() -> Result<Self> {
        const DEEPEST: u32 = 3;
        if process::depth() > DEEPEST {
            return Err(missing("the host compiler keeps calling targetdp-cc back".into()).into());
        }
        Self::find(None)
    }

    pub fn command(&self) -> Command {
        Command::tool(&self.program).args(&self.leading_words).reads_response_files()
    }

    pub fn version(&self) -> Result<String> {
        let output = self.command().arg("--version").capture()?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    pub fn is_clang(&self) -> Result<bool> {
        Ok(self.version()?.contains("clang"))
    }
}

fn other_than_us(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    let us = std::env::current_exe().unwrap_or_default();
    let is_us = |path: &PathBuf| is_same_file(path, &us) || path.ends_with("targetdp-cc");
    which::which_all(name).ok()?.find(|path| !is_us(path))
}

fn missing(message: String) -> Diagnostic {
    Diagnostic::new(Code::MissingTool, message)
        .help("install gcc or clang, or name a compiler with --cc or TARGETDP_CC")
}
