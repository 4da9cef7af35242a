//! What goes at the top of an output file.

use super::api;
use super::excerpt::{self, Wanted, excerpt};
use super::spliced::is_our_header;
use crate::source::{InclusionId, Origins, Source, encoding, lexer};
use crate::syntax::keywords;
use crate::{Form, Options, Target};

/// A macro by which we know our own output when it comes back as input.
pub const LOWERED_MARK: &str = "TDP_LOWERED_SOURCE";

/// Code that needs `vectors.h` has one of these.
const VECTOR_MARKS: [&str; 2] = ["TDP_FOR_VECTORS", "TDP_HELPER"];

fn kept_flags(options: &Options) -> String {
    let flags: String =
        options.semantic_flags.iter().map(|flag| format!(", {}", encoding::quoted(flag))).collect();
    if flags.is_empty() { flags } else { format!("#define TDP_KEPT_FLAGS {flags}\n") }
}

/// Preprocessed text may use a predefined macro's name for something else, and an API name for a member.
fn undefinitions(source: &Source) -> String {
    let mut names: Vec<&str> = ["linux", "unix", "i386"]
        .into_iter()
        .filter(|name| source.macros.history(name).count() > 1)
        .collect();
    let members =
        source.tokens.windows(2).filter(|pair| matches!(pair[0].text, "." | "->")).map(|pair| pair[1].text);
    names.extend(members.filter(|name| api::function_names().binary_search(name).is_ok()));
    names.sort_unstable();
    names.dedup();
    names.into_iter().map(|name| format!("#undef {name}\n")).collect()
}

pub(super) fn for_build(source: &Source, options: &Options, vvl: u32, text: &str) -> String {
    let header = if VECTOR_MARKS.iter().any(|mark| text.contains(mark)) { "vectors" } else { "lowered" };
    let target = if options.target.has_cuda() { "#define TDP_ON_CUDA\n" } else { "" };
    let offload = if source.has_directives() { "#include \"targetdp/offload.h\"\n" } else { "" };
    let checked = if options.target == Target::Check { "#include \"targetdp/checked.h\"\n" } else { "" };
    format!(
        "#undef VVL\n#define VVL {vvl}\n{target}{}#include \"targetdp/calls.h\"\n#include \"targetdp/{header}.h\"\n{offload}{checked}{}",
        kept_flags(options),
        undefinitions(source)
    )
}

fn title(source: &Source, options: &Options, vvl: u32, hint: &str) -> String {
    let name = source.inclusion(InclusionId::MAIN).path.replace("*/", "* /");
    format!(
        "/* {name}, lowered by targetdp-cc for --target={} at VVL {vvl}. {hint}. */\n",
        options.target.name()
    )
}

fn host_heading(source: &Source, options: &Options, vvl: u32) -> String {
    let hint = match options.target {
        Target::Cpu => "Compile it with -fopenmp",
        Target::Cuda => "This is the host's half",
        Target::Unified => "This is the host's half, with the CPU's kernels",
        Target::Check => "Compile it with that option",
    };
    title(source, options, vvl, hint) + &format!("#define {LOWERED_MARK}\n#define VVL {vvl}\n")
}

fn host_excerpt(headers: &[&str], options: &Options, wanted: &mut Wanted) -> Vec<String> {
    let is_defined = |name: &str| match name {
        "__cplusplus" | "TDP_LABEL" | "TDP_ACC_LABEL" | "TDP_INLINE" => Some(false),
        "__TARGETDP_RUNTIME__" => Some(true),
        "TDP_ON_CUDA" => Some(options.target.has_cuda()),
        "TDP_KEPT_FLAGS" => Some(!options.semantic_flags.is_empty()),
        _ => None,
    };
    let all: Vec<String> =
        headers.iter().flat_map(|header| excerpt::declarations(header, &is_defined)).collect();
    excerpt(&all, wanted)
}

/// The parts of the runtime's headers that `texts` use.
fn declarations(source: &Source, options: &Options, vvl: u32, texts: &[&str], has_api: bool) -> String {
    let words: Vec<&str> =
        texts.iter().flat_map(|text| lexer::tokens(text)).map(|lexeme| lexeme.text).collect();
    let is_users_macro = |name: &str| {
        let first = source.macros.history(name).next();
        let path = first.map(|it| &source.inclusion(it.inclusion).path);
        path.is_some_and(|path| !path.contains("targetdp/") && !is_our_header(path))
    };
    let mut wanted: Wanted =
        words.iter().filter(|word| !is_users_macro(word)).map(|&word| word.into()).collect();
    let offload = if source.has_directives() { api::OFFLOAD } else { "" };
    let checked = if options.target == Target::Check { api::CHECKED } else { "" };
    let lowered =
        host_excerpt(&[api::LOWERED, offload, checked, api::WALK, api::VECTORS], options, &mut wanted);
    let calls = host_excerpt(&[api::CALLS], options, &mut wanted);
    // A call that has a macro needs its function only for its address.
    for name in calls.iter().filter_map(|call| lexer::identifiers(call).nth(1)) {
        if words.windows(2).all(|pair| pair[0] != name || pair[1] == "(") {
            wanted.remove(name);
        }
    }
    wanted.remove("tdp_skipped_lanes");
    let functions =
        if has_api { Vec::new() } else { host_excerpt(&[api::API, api::DEVICES], options, &mut wanted) };

    let has_openacc = source.macros.history("TDP_OPENACC_H").next().is_some() && !has_api;
    let openacc = match has_openacc {
        true => [
            vec!["#include <stddef.h>".into()],
            host_excerpt(&[api::OPENACC, api::ACCEL], options, &mut wanted),
        ]
        .concat(),
        false => Vec::new(),
    };

    let specifiers = [keywords::ENTRY, keywords::TARGET, keywords::HOST, keywords::CONST];
    let is_specifier = |word: &&str| words.windows(2).any(|pair| pair[0] == *word && pair[1] != "(");
    let keywords = specifiers.into_iter().filter(is_specifier).map(|word| format!("#define {word}"));
    let marker = format!(
        "__asm__(\".ident \\\"targetdp-cc:1 target={} vvl={vvl} source=emitted\\\"\");",
        options.target.name()
    );
    let code: Vec<String> = [marker]
        .into_iter()
        .chain(keywords)
        .chain(functions)
        .chain(calls)
        .chain(openacc)
        .chain(lowered)
        .collect();
    let flags = if wanted.contains("TDP_KEPT_FLAGS") { kept_flags(options) } else { String::new() };
    format!(
        "\n/* What this file uses of the runtime. */\n{flags}{}\n\n/* The program. */\n\n",
        code.join("\n")
    )
}

pub(super) fn for_reading(
    source: &Source,
    origins: &Origins,
    options: &Options,
    vvl: u32,
    text: &str,
) -> String {
    let mut preamble = host_heading(source, options, vvl);
    for definition in &source.macros.definitions {
        let (name, path) = (definition.name, &source.inclusion(definition.inclusion).path);
        let is_ours = matches!(name, "VVL" | "_TDP_INCLUDED" | "_REENTRANT" | "_OPENMP")
            || name.starts_with("__TARGETDP");
        let is_compilers = name.starts_with("__GCC_");
        if let Some(rest) =
            definition.rest.filter(|_| path.starts_with("<command") && !is_ours && !is_compilers)
        {
            preamble += &format!("#ifndef {name}\n#define {name}{rest}\n#endif\n");
        }
    }
    let is_included = |path: &str| !is_our_header(path) && !path.starts_with('<');
    let headers = source
        .inclusions()
        .skip(1)
        .filter(|(_, inclusion)| !inclusion.is_system && is_included(&inclusion.path));
    let files = headers.filter_map(|(id, _)| origins.file(id));
    let texts: Vec<&str> = files.map(|file| file.text.as_str()).chain([text]).collect();
    preamble + &declarations(source, options, vvl, &texts, false)
}

pub(super) fn for_expanded_reading(source: &Source, options: &Options, vvl: u32, text: &str) -> String {
    host_heading(source, options, vvl)
        + &declarations(source, options, vvl, &[text], true)
        + &undefinitions(source)
}

/// The whole CUDA file.
pub fn device_file(source: &Source, options: &Options, vvl: u32, code: &str) -> String {
    let title = title(source, options, vvl, "This is the device's half");
    if options.form == Form::Build {
        return format!("{title}#include \"targetdp/launch.h\"\n#include \"targetdp/library.cuh\"\n\n{code}");
    }
    let mut wanted: Wanted = lexer::identifiers(code).map(String::from).collect();
    let mut excerpt = |header| excerpt(&excerpt::paragraphs(header), &mut wanted).join("\n");
    let (library, device, launch) = (excerpt(api::LIBRARY), excerpt(api::DEVICE), excerpt(api::LAUNCH));
    format!(
        "{title}#include <assert.h>\n#include <stddef.h>\n#include <stdio.h>\n\n/* What this file uses of the runtime. */\n#pragma nv_diag_suppress declared_but_not_referenced\nextern \"C\" {{\n{launch}\n}}\n{device}\n{library}\n\n{code}"
    )
}
