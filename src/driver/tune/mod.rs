//! `--tune`: builds and runs a program under many settings, and says which to keep.
//!
//! `search` decides what to run, `workshop` builds it, `bench` runs it, and `outputs` judges what it prints.

mod bench;
mod child;
mod outputs;
mod progress;
pub mod receipts;
mod search;
mod settings;
mod statistics;
mod table;
mod workshop;

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;

use clap::ValueEnum;

use super::arguments::{Axis, Invocation, Language, Stage};
use super::cleanup::{self, Temporary};
use super::report::{self, Result, reason};
use crate::diagnostics::{Code, Diagnostic};
use bench::{LEARNING_RUNS, Runner};
use child::{Ended, Input};
use progress::Progress;
use workshop::{Commands, Workshop};

const STALE_FILES: &str = "The build's files may be those of other settings. Clean before you build again.\n";

/// `words` are the command line's.
pub fn tune(invocation: &Invocation, words: &[OsString]) -> Result<()> {
    let is_project = invocation.own.tune.tune_build.is_some();
    let folder = Temporary::folder()?;
    let commands = commands(invocation, words, folder.path())?;
    let warning = if is_project || invocation.output().is_some() { STALE_FILES } else { "" };
    cleanup::say_if_interrupted(format!("\nInterrupted.\n{warning}"));

    let mut progress = Progress::new();
    let input = folder.path().join("input");
    match child::save_input(&input) {
        Ok(Input::Saved | Input::Terminal) => {}
        Ok(Input::Silent) => progress.say("Nothing came on standard input, so the program gets none."),
        Err(error) => {
            let message = format!("cannot keep standard input for each run: {}", reason(&error));
            return Err(cannot_tune(message, "let --tune-run read it from a file").into());
        }
    }
    progress.expect(1 + LEARNING_RUNS);
    progress.step("building the default".into());
    let mut workshop = Workshop::open(&commands, folder.path())?;
    let results = compare(invocation, &mut workshop, &mut progress, &input, warning);
    if !warning.is_empty() {
        progress.step("restoring the default's build".into());
        if !workshop.restore(is_project) {
            progress.say(STALE_FILES.trim_end());
        }
    }
    progress.finish();
    report::print(results?.as_bytes())
}

/// Gives the text to print.
fn compare(
    invocation: &Invocation,
    workshop: &mut Workshop,
    progress: &mut Progress,
    input: &Path,
    warning: &str,
) -> Result<String> {
    let options = &invocation.own.tune;
    let asked = options.axes.as_deref().filter(|axes| !axes.is_empty()).unwrap_or(Axis::value_variants());
    let (fixed, axes): (Vec<Axis>, Vec<Axis>) =
        asked.iter().partition(|axis| workshop.receipts.fixed.contains(axis));
    let heats = settings::heats(&axes, workshop.receipts.vvl.unwrap_or(1));

    let mut bench =
        Runner { options, workshop, progress, input, time_limit: options.tune_timeout }.learn(warning)?;
    if options.tune_run.is_some() {
        bench.check_swapping()?;
    }
    let outcome = search::search(&mut bench, &heats, options.tune_runs.into())?;

    let mut text =
        table::table(&outcome.trials, bench.unit()) + &table::caveats(&outcome.trials, &bench.reference);
    if !fixed.is_empty() {
        let names: Vec<_> =
            fixed.iter().filter_map(|axis| Some(axis.to_possible_value()?.get_name().to_owned())).collect();
        text += &format!(
            "\nNot tried, since the build's target or its own flags settle them: {}.\n",
            names.join(", ")
        );
    }
    Ok(format!("{text}\n{}", table::verdict(outcome.finalist.as_ref())))
}

fn commands(invocation: &Invocation, words: &[OsString], folder: &Path) -> Result<Commands> {
    let (options, inputs) = (&invocation.own.tune, invocation.inputs());
    let refuse =
        |message: &str, help: &str| Err(Diagnostic::new(Code::CommandLine, message).help(help).into());
    let shell = |line: &OsString| vec!["sh".into(), "-c".into(), line.clone()];
    let is_ours = |word: &&OsString| word.as_encoded_bytes().starts_with(b"--tune");
    let others: Vec<&OsString> =
        words.iter().take_while(|word| *word != "--").filter(|it| !is_ours(it)).collect();
    if std::env::var_os(receipts::VARIABLE).is_some() {
        return refuse(
            "`--tune` was given to a build that is itself being tuned",
            "take it out of that build's flags",
        );
    }
    if options.tune_run.is_some() && !invocation.program_arguments.is_empty() {
        return refuse(
            "both --tune-run and the words after `--` say how to run",
            "put the arguments in --tune-run",
        );
    }
    if let (Some(build), Some(run)) = (&options.tune_build, &options.tune_run) {
        if let Some(word) = others.iter().find(|word| !word.as_encoded_bytes().starts_with(b"--diagnostics"))
        {
            let message = format!("`{}` would not reach the command of --tune-build", word.display());
            return refuse(&message, "put it in that command, or set its TARGETDP_ variable");
        }
        return Ok(Commands {
            clean: options.tune_clean.as_ref().map(shell),
            build: shell(build),
            run: shell(run),
        });
    }

    let Some(source) = inputs.iter().find(|input| input.language == Language::C) else {
        let help = "name its files, as in `targetdp-cc --tune flow.c -lm -- ARGUMENTS`, or give --tune-build and --tune-run";
        return refuse("`--tune` needs a program to build from C files", help);
    };
    if invocation.stage() != Stage::Link || invocation.has(&["-shared", "-r"]) {
        return refuse("`--tune` needs a program to run", "leave out -c, -S, -E and -shared");
    }
    if inputs.iter().any(|input| input.is_standard_input()) {
        return refuse(
            "`--tune` builds many times, and standard input can be read once",
            "put the source in a file",
        );
    }
    let own_program = folder.join("program").join(source.renamed(""));
    let mut build = vec![std::env::current_exe().unwrap_or_else(|_| "targetdp-cc".into()).into()];
    build.extend(others.into_iter().cloned());
    let program = match invocation.output() {
        Some(output) if super::files::is_stream(output) => {
            return refuse("`--tune` cannot run what is written there", "leave out -o, or name a file");
        }
        Some(output) => output,
        None if options.tune_run.is_some() => {
            return refuse("--tune-run cannot know where the program is", "name it with -o");
        }
        None => {
            // If this fails, so does the build, which says why.
            let _ = std::fs::create_dir(folder.join("program"));
            build.extend(["-o".into(), own_program.clone().into()]);
            &own_program
        }
    };
    // A bare name would be looked up on PATH.
    let direct =
        [Path::new(".").join(program).into()].into_iter().chain(invocation.program_arguments.clone());
    Ok(Commands {
        clean: None,
        build,
        run: options.tune_run.as_ref().map_or_else(|| direct.collect(), shell),
    })
}

fn cannot_tune(message: String, help: &str) -> Diagnostic {
    Diagnostic::new(Code::CannotTune, message).help(help)
}

/// How a command went wrong, if it did.
fn ending(ended: &Ended) -> Option<String> {
    let Some(status) = ended.status else {
        return Some(format!("was stopped after {:.1} s", ended.time.as_secs_f64()));
    };
    match (status.code(), status.signal()) {
        (Some(0), _) => None,
        (Some(code), _) => Some(format!("ended with status {code}")),
        (None, signal) => Some(format!(
            "was killed by {}",
            signal.and_then(signal_hook::low_level::signal_name).unwrap_or("a signal")
        )),
    }
}

/// What a command said last, to follow its ending.
fn last_words(output: &[u8]) -> String {
    const LONGEST: usize = 200;
    let text = String::from_utf8_lossy(output);
    let last = text.lines().map(str::trim).rfind(|line| !line.is_empty());
    last.map(|line| format!(": {}", line.chars().take(LONGEST).collect::<String>())).unwrap_or_default()
}
