//! Refuses a file of a unified program that tests `__NVCC__`. Its host code is compiled once, for both devices.

use std::ffi::OsString;
use std::path::Path;

use indexmap::IndexSet;
use memchr::memmem;

use crate::Target;
use crate::diagnostics::{Code, Diagnostic, Location};
use crate::driver::arguments::{Input, Language};
use crate::driver::cleanup::Temporary;
use crate::driver::context::Context;
use crate::driver::preprocess::translation_view;
use crate::driver::report::Result;
use crate::source::{Source, encoding, lexer};

const MACRO: &str = "__NVCC__";
const ADVICE: &str = "ask `targetIsGPU()` when the program runs, or build once for each target";
const FOR_HEADERS: &str = "if this is a library's header, name its folder with -isystem";

struct Mention {
    place: Location,
    is_in_elif: bool,
}

/// The text of the user's files gives the places. Only the preprocessor knows which of them it skips.
pub fn refuse_branches(context: &Context, input: &Input, forced_includes: &[OsString]) -> Result<()> {
    let is_preprocessed_here =
        input.language == Language::C || (input.language == Language::Foreign && !input.is_standard_input());
    if context.invocation.target() != Target::Unified || !is_preprocessed_here {
        return Ok(());
    }
    let preprocess = |includes: &[OsString], flags: &[&str]| {
        let command = translation_view(context, includes)?.args(["-E", "-w", "-fdiagnostics-color=never"]);
        command.variable("LC_ALL", "C").args(flags).args(input.words()).capture()
    };
    let folder = Temporary::folder()?;
    let poison = folder
        .write("poison.h", format!("#pragma GCC system_header\n#pragma GCC poison {MACRO}\n").as_bytes())?;
    let output = preprocess(&[&["-include".into(), poison.into()], forced_includes].concat(), &[])?;
    let text = encoding::decode(&output.stdout);
    let source = Source::new(&text);
    let paths = |is_system: bool| {
        let files = source.inclusions().filter(|(_, file)| file.is_system == is_system);
        files
            .map(|(_, file)| &*file.path)
            .filter(|path| !path.ends_with("/poison.h"))
            .collect::<IndexSet<&str>>()
    };
    let mentions: Vec<Mention> =
        paths(false).into_iter().flat_map(|path| mentions_in(context, path)).collect();
    if mentions.is_empty() {
        return Ok(());
    }

    let (messages, system_paths) = (String::from_utf8_lossy(&output.stderr), paths(true));
    let is_users = |line: &&str| !system_paths.iter().any(|path| line.starts_with(&format!("{path}:")));
    let uses: Vec<&str> =
        messages.lines().filter(|line| line.contains("attempt to use")).filter(is_users).collect();
    let is_named = |mention: &&Mention| {
        let start = format!("{}:{}:", mention.place.path.display(), mention.place.line);
        uses.iter().any(|line| line.starts_with(&start))
    };
    let mut live: Vec<&Mention> = mentions.iter().filter(is_named).collect();
    if live.is_empty() && !uses.is_empty() {
        // `#line` has renamed the places.
        live.extend(&mentions);
    }
    // In an `#elif`, gcc passes a poisoned name that it tests, and clang refuses one that it skips.
    live.retain(|mention| !mention.is_in_elif);
    if live.is_empty() && mentions.iter().any(|mention| mention.is_in_elif) {
        let result = |setting: &str| -> Result<_> {
            let flags = ["-P", "-dD", "-D__TIME__=\"\"", "-D__DATE__=\"\"", &format!("{setting}{MACRO}")];
            let output = preprocess(forced_includes, &flags)?;
            let text = String::from_utf8_lossy(&output.stdout);
            let is_ours = |line: &str| line.split(' ').nth(1) == Some(MACRO);
            let lines = text.lines().filter(|line| !line.trim().is_empty() && !is_ours(line));
            Ok((output.status, lines.collect::<Vec<_>>().join("\n")))
        };
        if result("-D")? != result("-U")? {
            live.extend(mentions.iter().filter(|mention| mention.is_in_elif));
        }
    }
    let Some((first, others)) = live.split_first() else { return Ok(()) };
    let message =
        format!("a unified program cannot branch on `{MACRO}`: one copy of this code serves both devices");
    let error = Diagnostic::new(Code::BranchOnNvcc, message).at(first.place.clone()).help(
        if first.place.path == input.path { ADVICE.into() } else { format!("{ADVICE}; {FOR_HEADERS}") },
    );
    context.show(vec![others.iter().fold(error, |error, other| error.label(other.place.clone(), "and here"))])
}

fn mentions_in(context: &Context, path: &str) -> Vec<Mention> {
    let bytes = context.reader()(Path::new(path)).filter(|it| memmem::find(it, MACRO.as_bytes()).is_some());
    let text = encoding::decode(bytes.as_deref().unwrap_or_default());
    let (mut found, mut previous, mut is_in_elif) = (Vec::new(), "", false);
    for token in lexer::tokens(&text) {
        if previous == "#" {
            is_in_elif = token.text.starts_with("elif");
        }
        if token.text == MACRO {
            let line = 1 + text[..token.start].matches('\n').count() as u32;
            let place =
                Location { path: path.into(), line, bytes: Some(token.start..token.start + MACRO.len()) };
            found.push(Mention { place, is_in_elif });
        }
        previous = token.text;
    }
    found
}
