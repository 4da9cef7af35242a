//! The outputs that are text: `--emit`, `-E` and `-M`.

use std::path::Path;

use super::arguments::{Emit, Input, Language, Role};
use super::cleanup::Temporary;
use super::compile::{CheckDepth, Translated, start_check, translate_and_report};
use super::context::Context;
use super::files::{check_output, is_stream, write_output};
use super::preprocess::{Source, translation_view};
use super::report::{Failure, Result, print_error};
use super::{cuda, dependencies};

const NO_DEVICE_CODE: &[u8] = b"/* This file has no device code. */\n";

pub fn lowered(context: &Context, input: &Input, source: Source) -> Result<()> {
    let invocation = &context.invocation;
    let output = invocation.output().unwrap_or(Path::new("-"));
    let wants_source = invocation.own.emit == Some(Emit::Source);
    let mut translated = None;
    if let Source::TargetDp(preprocessed) = &source {
        if let Translated::Lowered(lowered) = translate_and_report(context, input, preprocessed)? {
            translated = Some(lowered);
        }
        let is_checkable = translated.as_ref().is_none_or(|lowered| lowered.original_is_checkable);
        if is_checkable && !preprocessed.lacks_cuda_header {
            start_check(context, input, preprocessed, CheckDepth::Syntax)?.succeed()?;
        }
        if let (Some(file), Some(rule)) = (dependencies::file(invocation, input), &preprocessed.dependencies)
        {
            dependencies::write(context, &file, rule)?;
        }
    }
    if let (Source::Plain { forced_includes }, Language::C) = (&source, input.language) {
        // A file also looks plain when preprocessing stops before its first use of targetDP.
        let command = context.host_command().args(forced_includes).args(context.compile_flags());
        let text = command.args(["-E", "-w"]).args(input.words()).capture()?;
        if !text.status.success() {
            print_error(&text.stderr);
            return Err(Failure::Tool(text.status));
        }
    }
    let (host, device) = match translated {
        Some(lowered) => (lowered.host, lowered.device),
        None if wants_source => (context.read(input)?, None),
        None => (Vec::new(), None),
    };
    if !wants_source || !invocation.target().has_cuda() || matches!(source, Source::Cuda) {
        return write_output(output, &host);
    }
    if is_stream(output) {
        let Some(device) = device else { return write_output(output, &host) };
        let heading =
            |suffix, half| format!("/* ======== {}: {half} ======== */\n", input.renamed(suffix).display());
        let (host_heading, device_heading) = (heading(".c", "host code"), heading(".cu", "device code"));
        return write_output(
            output,
            &[host_heading.as_bytes(), &host, b"\n", device_heading.as_bytes(), &device].concat(),
        );
    }

    let names_device_file = output.extension().is_some_and(|suffix| suffix == "cu");
    let host_file = if names_device_file { output.with_extension("c") } else { output.to_owned() };
    let device_file = output.with_extension("cu");
    for file in [&host_file, &device_file] {
        check_output(file, &invocation.inputs())?;
    }
    let partial = Temporary::output(&host_file);
    write_output(&host_file, &host)?;
    write_output(&device_file, device.as_deref().unwrap_or(NO_DEVICE_CODE))?;
    partial.keep();
    Ok(())
}

/// For a targetDP file, `-E` shows what the translator sees: the keywords are still there.
pub fn preprocessed(context: &Context, input: &Input, source: Source) -> Result<()> {
    let invocation = &context.invocation;
    let preprocessed = match source {
        Source::TargetDp(preprocessed) => preprocessed,
        Source::Cuda => return Err(cuda::only_objects(input).into()),
        Source::Plain { forced_includes } => {
            let roles = [Role::PreprocessorOutput, Role::Dependency, Role::Stage, Role::Output];
            let command = context.host_command().args(forced_includes).args(context.compile_flags());
            return command.args(invocation.words(&roles)).args(input.words()).run();
        }
    };
    let command =
        translation_view(context, &preprocessed.forced_includes)?.args(invocation.words(&[Role::Warning]));
    if !invocation.has(&["-M", "-MM"]) {
        command
            .args(invocation.words(&[Role::PreprocessorOutput, Role::Output]))
            .arg("-E")
            .args(input.words())
            .run()?;
        return match (dependencies::file(invocation, input), &preprocessed.dependencies) {
            (Some(file), Some(rule)) => dependencies::write(context, &file, rule),
            _ => Ok(()),
        };
    }
    let flags = invocation.named(&["-M", "-MM", "-MG", "-MP", "-MT", "-MQ"]).flat_map(|flag| &flag.words);
    let rule = command.args(flags).args(input.words()).capture()?;
    print_error(&rule.stderr);
    if !rule.status.success() {
        return Err(Failure::Tool(rule.status));
    }
    let file = invocation.last(&["-MF"]).map(|flag| flag.path()).or(invocation.output());
    dependencies::write(context, file.unwrap_or(Path::new("-")), &rule.stdout)
}
