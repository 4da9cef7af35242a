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

/// The command's inputs are more profiles, such as those of a job's other ranks.
pub fn write(invocation: &Invocation, first: &Path) -> Result<()> {
    let inputs = invocation.inputs();
    let refuse = |message: String, help: &str| -> Result<()> {
        Err(Diagnostic::new(Code::CommandLine, message).help(help).into())
    };
    if let Some(input) = inputs.iter().find(|input| input.path.extension().is_none_or(|it| it != "json")) {
        let message = format!("--report takes profiles, and has no use for `{}`", input.path.display());
        return refuse(message, "name the page with -o");
    }
    if !inputs.is_empty() && invocation.output().is_some() {
        return refuse(
            "-o names one page, and there are several profiles".into(),
            "leave out -o, and each gets its own",
        );
    }
    write_page(invocation, first)?;
    inputs.iter().try_for_each(|input| write_page(invocation, &input.path))
}

fn write_page(invocation: &Invocation, path: &Path) -> Result<()> {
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
