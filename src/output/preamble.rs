//! What goes at the top of an output file.

use rustc_hash::FxHashSet;

use super::api;
use crate::source::{Origins, Source, encoding, lexer};
use crate::syntax::keywords;
use crate::{Form, Options, Target};

/// A macro by which we know our own output when it comes back as input.
pub const LOWERED_MARK: &str = "TDP_LOWERED_SOURCE";

fn target_name(options: &Options) -> &'static str {
    if options.target == Target::Cuda { "cuda" } else { "cpu" }
}

fn settings(options: &Options, vvl: u32) -> String {
    let mut text = format!("#undef VVL\n#define VVL {vvl}\n");
    if options.target == Target::Cuda {
        text += "#define TDP_ON_CUDA\n";
    }
    let flags: String =
        options.semantic_flags.iter().map(|flag| format!(", {}", encoding::quoted(flag))).collect();
    if !flags.is_empty() {
        text += &format!("#define TDP_KEPT_FLAGS {flags}\n");
    }
    text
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

pub(super) fn for_build(source: &Source, options: &Options, vvl: u32) -> String {
    format!(
        "{}#include \"targetdp/calls.h\"\n#include \"targetdp/lowered.h\"\n{}",
        settings(options, vvl),
        undefinitions(source)
    )
}

fn title(source: &Source, options: &Options, vvl: u32) -> String {
    let name = source.inclusion(crate::source::InclusionId::MAIN).path.replace("*/", "* /");
    let hint =
        if options.target == Target::Cuda { "This is the host's half" } else { "Compile it with -fopenmp" };
    let target = target_name(options);
    format!(
        "/* {name}, lowered by targetdp-cc for --target={target} at VVL {vvl}. {hint}. */\n#define {LOWERED_MARK}\n{}",
        settings(options, vvl).replace("#undef VVL\n", "#ifndef VVL\n").replacen(
            &format!("{vvl}\n"),
            &format!("{vvl}\n#endif\n"),
            1
        ),
    )
}

/// The parts of the runtime's headers that `texts` use.
fn declarations<'a>(
    options: &Options,
    vvl: u32,
    texts: impl Iterator<Item = &'a str>,
    has_api: bool,
) -> String {
    let mut used: FxHashSet<&str> = texts.flat_map(lexer::identifiers).collect();
    let lowered = api::excerpt(api::LOWERED, &mut used);
    let calls = api::excerpt(api::CALLS, &mut used);
    let declarations = if has_api { Vec::new() } else { api::excerpt(api::API, &mut used) };
    let marker = format!(
        "__asm__(\".ident \\\"targetdp-cc:1 target={} vvl={vvl} source=emitted\\\"\");",
        target_name(options)
    );
    let specifiers = [keywords::ENTRY, keywords::TARGET, keywords::HOST, keywords::CONST].into_iter();
    let keywords: String = specifiers
        .filter(|word| used.contains(word))
        .map(|word| format!("#ifndef {word}\n#define {word}\n#endif\n"))
        .collect();
    let guards = "#ifndef _TDP_INCLUDED\n#define _TDP_INCLUDED\n#endif\n#define TDP_API_H\n";
    let code: Vec<&str> = [declarations, calls, lowered].concat().into_iter().map(without_comment).collect();
    format!(
        "\n/* What this file uses of the runtime. */\n{guards}{keywords}{marker}\n{}\n\n/* The program. */\n\n",
        code.join("\n")
    )
}

fn without_comment(paragraph: &str) -> &str {
    paragraph
        .split_once("*/\n")
        .filter(|_| paragraph.starts_with("/*"))
        .map_or(paragraph, |(_, code)| code)
        .trim_end()
}

pub(super) fn for_reading(
    source: &Source,
    origins: &Origins,
    options: &Options,
    vvl: u32,
    text: &str,
) -> String {
    let mut preamble = title(source, options, vvl);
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
    let is_included = |path: &str| !path.ends_with("targetDP.h") && !path.starts_with('<');
    let headers = source
        .inclusions()
        .skip(1)
        .filter(|(_, inclusion)| !inclusion.is_system && is_included(&inclusion.path));
    let texts = headers.filter_map(|(id, _)| origins.file(id)).map(|file| file.text.as_str());
    preamble + &declarations(options, vvl, texts.chain([text]), false)
}

pub(super) fn for_expanded_reading(source: &Source, options: &Options, vvl: u32, text: &str) -> String {
    title(source, options, vvl)
        + &declarations(options, vvl, [text].into_iter(), true)
        + &undefinitions(source)
}

/// The whole CUDA file.
pub fn device_file(source: &Source, options: &Options, vvl: u32, code: &str) -> String {
    let name = source.inclusion(crate::source::InclusionId::MAIN).path.replace("*/", "* /");
    let title = format!(
        "/* {name}, lowered by targetdp-cc for --target=cuda at VVL {vvl}. This is the device's half. */\n"
    );
    if options.form == Form::Build {
        return format!("{title}#include \"targetdp/launch.h\"\n#include \"targetdp/library.cuh\"\n\n{code}");
    }
    let mut used: FxHashSet<&str> = lexer::identifiers(code).collect();
    let mut excerpt = |header| {
        api::excerpt(header, &mut used).into_iter().map(without_comment).collect::<Vec<_>>().join("\n")
    };
    let (library, device, launch) = (excerpt(api::LIBRARY), excerpt(api::DEVICE), excerpt(api::LAUNCH));
    format!(
        "{title}#include <assert.h>\n#include <stddef.h>\n#include <stdio.h>\n\n/* What this file uses of the runtime. */\nextern \"C\" {{\n{launch}\n}}\n{device}\n{library}\n\n{code}"
    )
}
