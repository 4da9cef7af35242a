//! `--report`: makes a page of a saved profile, and of the source files that it names.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};

use super::arguments::Invocation;
use super::files::{is_same_file, unreadable, write_output};
use super::report::Result;
use crate::diagnostics::{Code, Diagnostic};
use crate::profile::{Profile, page};

const LARGEST_SOURCE_BYTES: u64 = 16 << 20;

pub fn write(invocation: &Invocation, path: &Path) -> Result<()> {
    if let Some(input) = invocation.inputs().first() {
        let message = format!("--report takes one profile, and has no use for `{}`", input.path.display());
        return Err(Diagnostic::new(Code::CommandLine, message).help("name the page with -o").into());
    }
    let bytes = fs::read(path).map_err(|error| unreadable(path, &error))?;
    let profile = Profile::parse(&bytes).map_err(|fault| {
        Diagnostic::new(Code::UnreadableInput, format!("`{}` {}", path.display(), fault.problem))
            .help(fault.help)
    })?;
    let output = invocation.output().map_or_else(|| path.with_extension("html"), Path::to_owned);
    let named: Vec<&Path> = invocation.named(&["-I"]).map(|flag| flag.path()).collect();
    let started_in = Profile::path(&profile.directory);
    let program = started_in.join(Profile::path(&profile.program));
    let usual = [Some(Path::new("")), path.parent(), Some(&started_in), program.parent()];
    let inputs = RefCell::new(vec![(path.to_owned(), "the profile"), (program.clone(), "the program")]);
    let find_source = |name: &Path| {
        // A folder that the user names may hold the files of a build on another machine.
        let moved = named
            .iter()
            .flat_map(|folder| [folder.join(name), folder.join(name.file_name().unwrap_or_default())]);
        let paths = moved.chain(usual.iter().flatten().map(|folder| folder.join(name)));
        paths
            .inspect(|path| inputs.borrow_mut().push((path.clone(), "a source file")))
            .filter_map(read_source)
            .collect()
    };
    let page = page(&profile, &find_source);
    if let Some((_, what)) = inputs.take().iter().find(|(path, _)| is_same_file(path, &output)) {
        let message = format!("the output `{}` is also {what}", output.display());
        return Err(Diagnostic::new(Code::UnwritableOutput, message)
            .help("name another output with -o")
            .into());
    }
    write_output(&output, page.as_bytes())
}

fn read_source(path: PathBuf) -> Option<Vec<u8>> {
    fs::metadata(&path).ok().filter(|it| it.is_file() && it.len() <= LARGEST_SOURCE_BYTES)?;
    fs::read(path).ok()
}
