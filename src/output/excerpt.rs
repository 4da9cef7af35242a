//! Picks from a runtime header the few declarations that an emitted file needs.

use rustc_hash::FxHashSet;

use super::api;
use crate::source::lexer;

/// The names that the file, or a declaration picked so far, uses and nothing declares yet.
pub type Wanted = FxHashSet<String>;

/// Says whether a macro is defined, where the emitted file settles that.
pub type IsDefined<'a> = &'a dyn Fn(&str) -> Option<bool>;

/// The parts that bring in the wanted names, with those that they need, in the header's order.
/// A part brings in the names of ours that it is the first to mention.
pub fn excerpt(all: &[String], wanted: &mut Wanted) -> Vec<String> {
    let is_ours = |name: &str| {
        ["tdp_", "TDP_", "TARGET_", "TARGETDP_", "acc_"].iter().any(|prefix| name.starts_with(prefix))
            || matches!(name, "NILP" | "DEFAULT_TPB" | "HOST" | "_TDP_INCLUDED")
            || api::function_names().contains(&name)
    };
    let mut seen = FxHashSet::default();
    let names: Vec<Vec<&str>> = (all.iter())
        .map(|text| declared_names(text).filter(|name| is_ours(name) && seen.insert(*name)).collect())
        .collect();
    let mut is_kept = vec![false; all.len()];
    while let Some(next) =
        (0..all.len()).find(|&n| !is_kept[n] && names[n].iter().any(|&name| wanted.contains(name)))
    {
        is_kept[next] = true;
        wanted.extend(lexer::identifiers(&all[next]).map(String::from));
    }
    all.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept).map(|(text, _)| text.clone()).collect()
}

/// What stands between the header's first paragraph and its last.
fn body(header: &str) -> &str {
    header.split_once("\n\n").and_then(|(_, rest)| rest.rsplit_once("\n\n")).map_or("", |(body, _)| body)
}

/// The parts of a C++ header, whose overloads go together. Each is without its comment.
pub fn paragraphs(header: &str) -> Vec<String> {
    let code = |paragraph: &str| {
        let commented = paragraph.split_once("*/\n").filter(|_| paragraph.starts_with("/*"));
        commented.map_or(paragraph, |(_, code)| code).to_owned()
    };
    body(header).split("\n\n").map(code).collect()
}

/// The parts of a C header. One goes on while its lines are indented or a conditional is open.
pub fn declarations(header: &str, is_defined: IsDefined) -> Vec<String> {
    let (mut found, mut depth, mut is_in_comment) = (Vec::<String>::new(), 0, false);
    for line in settled_lines(body(header), is_defined) {
        let is_comment = is_in_comment || line.starts_with("/*");
        is_in_comment = is_comment && !line.ends_with("*/");
        match found.last_mut() {
            _ if is_comment || line.is_empty() => continue,
            Some(last) if depth > 0 || line.starts_with([' ', '}']) => {
                *last = format!("{last}\n{line}");
            }
            _ => found.push(line.into()),
        }
        depth += i32::from(line.starts_with("#if")) - i32::from(line.starts_with("#endif"));
    }
    found
}

/// The lines without the conditionals, and the branches, that `is_defined` settles.
fn settled_lines<'a>(text: &'a str, is_defined: IsDefined) -> Vec<&'a str> {
    struct Conditional {
        is_settled: bool,
        is_live: bool,
    }
    let (mut kept, mut open) = (Vec::new(), Vec::<Conditional>::new());
    for line in text.lines() {
        let mut is_dropped = open.last().is_some_and(|innermost| innermost.is_settled);
        match (line.split_whitespace().collect::<Vec<_>>().as_slice(), open.last_mut()) {
            (&[keyword @ ("#if" | "#ifdef" | "#ifndef"), name, ..], _) => {
                let holds =
                    is_defined(name).filter(|_| keyword != "#if").map(|it| it == (keyword == "#ifdef"));
                is_dropped = holds.is_some();
                open.push(Conditional { is_settled: is_dropped, is_live: holds != Some(false) });
            }
            (["#elif", .., "&&", "defined", name], Some(innermost)) => {
                innermost.is_live = is_defined(name) != Some(false)
            }
            (["#else" | "#elif", ..], Some(innermost)) => {
                innermost.is_live = !innermost.is_settled || !innermost.is_live
            }
            (["#endif", ..], _) => _ = open.pop(),
            _ => is_dropped = false,
        }
        if !is_dropped && open.iter().all(|conditional| conditional.is_live) {
            kept.push(line);
        }
    }
    kept
}

/// Leaves out parameters and the locals of inline functions, whose names recur all over.
fn declared_names(declaration: &str) -> impl Iterator<Item = &str> {
    let words: Vec<_> = lexer::tokens(declaration).collect();
    let (mut depth, mut is_in_macro_body, mut line_end) = (0, false, 0);
    (0..words.len()).filter_map(move |index| {
        let word = words[index];
        let before = |back: usize| index.checked_sub(back).map_or("", |earlier| words[earlier].text);
        is_in_macro_body &= word.start < line_end;
        depth += i32::from(matches!(word.text, "(" | "{")) - i32::from(matches!(word.text, ")" | "}"));
        if before(1) == "define" {
            let rest = &declaration[word.start..];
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
            || words.iter().take(2).any(|word| word.text == "enum")
            || word.text.starts_with("tdp_atomic");
        (is_exported && !is_in_macro_body).then_some(word.text)
    })
}
