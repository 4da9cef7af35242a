//! The runtime's headers, from which the translator learns the API's names and copies declarations.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::source::{Source, lexer};

pub(super) const API: &str = include_str!("../../runtime-c/targetdp/api.h");
pub(super) const CALLS: &str = include_str!("../../runtime-c/targetdp/calls.h");
pub(super) const LOWERED: &str = include_str!("../../runtime-c/targetdp/lowered.h");
pub(super) const LAUNCH: &str = include_str!("../../runtime-cuda/targetdp/launch.h");
pub(super) const LIBRARY: &str = include_str!("../../runtime-cuda/targetdp/library.cuh");
pub(super) const DEVICE: &str = include_str!("../../runtime-cuda/targetdp/device.cuh");

/// The names of the API's calls, in alphabetical order.
pub fn function_names() -> &'static [&'static str] {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let is_api = |name: &&str| {
            !name.starts_with("tdp") && name.to_lowercase().contains("target") && !name.contains('_')
        };
        let mut names: Vec<&str> =
            lexer::identifiers(API).chain(lexer::identifiers(CALLS)).filter(is_api).collect();
        names.sort_unstable();
        names.dedup();
        names
    });
    &NAMES
}

/// Whether a token comes from our own declarations.
pub fn is_ours(source: &Source, token: usize) -> bool {
    source.file_and_line(token).0.ends_with("targetdp/api.h")
}

/// The paragraphs of a header that bring in any of the `used` names, with those that they need.
/// A paragraph brings in the names of ours that it is the first to mention. `used` gains what they use.
pub(super) fn excerpt<'a>(header: &'a str, used: &mut FxHashSet<&'a str>) -> Vec<&'a str> {
    let is_ours = |name: &str| {
        ["tdp_", "TDP_", "TARGET_"].iter().any(|prefix| name.starts_with(prefix))
            || matches!(name, "NILP" | "DEFAULT_TPB" | "HOST")
            || function_names().contains(&name)
    };
    let all: Vec<&str> = header.split("\n\n").collect();
    let mut seen = FxHashSet::default();
    let paragraphs: Vec<(&str, Vec<&str>)> = (all[1..all.len() - 1].iter())
        .map(|&paragraph| {
            (
                paragraph,
                declared_names(paragraph).filter(|name| is_ours(name) && seen.insert(*name)).collect(),
            )
        })
        .collect();
    let mut is_kept = vec![false; paragraphs.len()];
    while let Some(next) =
        (0..paragraphs.len()).find(|&n| !is_kept[n] && paragraphs[n].1.iter().any(|name| used.contains(name)))
    {
        is_kept[next] = true;
        used.extend(lexer::identifiers(paragraphs[next].0));
    }
    paragraphs
        .iter()
        .zip(is_kept)
        .filter_map(|((paragraph, _), is_kept)| is_kept.then_some(*paragraph))
        .collect()
}

/// Leaves out parameters and the locals of inline functions, whose names recur all over.
fn declared_names(paragraph: &str) -> impl Iterator<Item = &str> {
    let words: Vec<_> = lexer::tokens(paragraph).collect();
    let (mut depth, mut is_in_macro_body, mut line_end) = (0, false, 0);
    (0..words.len()).filter_map(move |index| {
        let word = words[index];
        let before = |back: usize| index.checked_sub(back).map_or("", |earlier| words[earlier].text);
        is_in_macro_body &= word.start < line_end;
        depth += i32::from(matches!(word.text, "(" | "{")) - i32::from(matches!(word.text, ")" | "}"));
        if before(1) == "define" {
            let rest = &paragraph[word.start..];
            line_end = word.start
                + rest
                    .match_indices('\n')
                    .find(|(at, _)| !rest[..*at].ends_with('\\'))
                    .map_or(rest.len(), |(at, _)| at);
            is_in_macro_body = true;
            return Some(word.text);
        }
        let is_parenthesised_name =
            before(1) == "(" && words.get(index + 1).is_some_and(|next| next.text == ")");
        let is_exported = depth == 0
            || is_parenthesised_name
            || word.text.starts_with("TDP_ISA")
            || word.text.starts_with("tdp_atomic");
        (is_exported && !is_in_macro_body).then_some(word.text)
    })
}
