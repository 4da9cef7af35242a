//! The user's own text with the edits applied, for `--emit`. Includes, macros and comments stay.
//! Where a macro made a construct, that one call is expanded; a header with an edit is copied in.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Edit, Place};
use crate::source::{InclusionId, OriginalFile, Origins, Source, Span, TokenKind, lexer};

type Change = (Range<usize>, String);

/// Gives nothing if an edit cannot be traced to the files.
pub fn render(source: &Source, origins: &Origins, edits: &[Edit]) -> Option<String> {
    let edits = edits
        .iter()
        .filter(|edit| !edit.text.is_empty() || !matches!(edit.place, Place::Above(_) | Place::Before(_)));
    let (at_end, edits): (Vec<&Edit>, Vec<&Edit>) = edits.partition(|edit| edit.place == Place::End);
    let mut splicer = Splicer { source, origins, edits, copied: FxHashSet::from_iter([InclusionId::MAIN]) };
    for edit in splicer
        .edits
        .clone()
        .into_iter()
        .filter(|edit| !matches!(edit.place, Place::Keyword(_) | Place::HostPragma(_)))
    {
        let mut inclusion = splicer.inclusion(edit);
        while splicer.copied.insert(inclusion) {
            inclusion = source.inclusion(inclusion).parent?;
        }
    }
    let mut text = splicer.file(InclusionId::MAIN, "")?;
    at_end.iter().for_each(|edit| text += &format!("\n{}", edit.text));
    Some(text)
}

struct Splicer<'a> {
    source: &'a Source<'a>,
    origins: &'a Origins<'a>,
    edits: Vec<&'a Edit>,
    /// The main file, and the headers that are copied into it.
    copied: FxHashSet<InclusionId>,
}

impl Splicer<'_> {
    fn inclusion(&self, edit: &Edit) -> InclusionId {
        match edit.place {
            Place::HostPragma(index) => self.source.pragmas[index].inclusion,
            _ => self.source.position(edit.tokens(self.source).start).0,
        }
    }

    /// `folder` leads from the main file's folder to this one's.
    fn file(&self, inclusion: InclusionId, folder: &str) -> Option<String> {
        let file = self.origins.file(inclusion)?;
        let own: Vec<&Edit> =
            self.edits.iter().copied().filter(|edit| self.inclusion(edit) == inclusion).collect();
        let mut changes = self.directive_changes(inclusion, file, folder)?;
        let mut remaining = own.as_slice();
        while let [first, ..] = remaining {
            let (change, count) = self.change(file, inclusion, remaining)?;
            debug_assert!(count > 0, "{first:?} was not consumed");
            changes.extend(change);
            remaining = &remaining[count..];
        }
        changes.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        let (mut text, mut copied) = (String::new(), 0);
        for (bytes, new) in changes {
            if bytes.start >= copied {
                text = text + &file.text[copied..bytes.start] + &new;
                copied = bytes.end;
            }
        }
        text += &file.text[copied..];
        Some(text.trim_start_matches('\u{FEFF}').trim_end().replace("\r\n", "\n") + "\n")
    }

    /// The change for the first edit, and the number of edits that it covers.
    fn change(
        &self,
        file: &OriginalFile,
        inclusion: InclusionId,
        edits: &[&Edit],
    ) -> Option<(Option<Change>, usize)> {
        let (edit, source) = (edits[0], self.source);
        let tokens = edit.tokens(source);
        if let Place::HostPragma(index) = edit.place {
            let words = file
                .directive_at(source.pragmas[index].line)
                .filter(|words| words.len() > 2 && &*words[1].text == "pragma");
            let bytes = words.and_then(|words| Some(words[0].bytes.start..words.last()?.bytes.end));
            return Some((
                bytes.map(|bytes| {
                    (bytes, format!("/* #pragma {}: needs -fopenmp */", source.pragmas[index].text))
                }),
                1,
            ));
        }
        let first = self.origins.site(tokens.start);
        if let Place::Keyword(token) = edit.place {
            let written = first
                .map(|site| site.bytes.clone())
                .filter(|bytes| file.text[bytes.clone()] == *source.at(token));
            let with_blanks = |bytes: Range<usize>| {
                bytes.start..file.text.len() - file.text[bytes.end..].trim_start().len()
            };
            return Some((written.map(|bytes| (with_blanks(bytes), String::new())), 1));
        }
        let first = first?;
        if tokens.is_empty() && first.tokens.start == tokens.start {
            let start = if matches!(edit.place, Place::Above(_)) {
                comment_start(file, first.bytes.start)
            } else {
                first.bytes.start
            };
            return Some((Some((start..start, self.guarded(&edit.text, tokens.start))), 1));
        }
        // The edits that share a macro call go together.
        let (mut region, mut end, mut count) = (first.tokens, first.bytes.end, 0);
        while let Some(next) = edits
            .get(count)
            .map(|edit| edit.tokens(source))
            .filter(|next| count == 0 || next.start < region.end)
        {
            if next.end > region.end {
                let last = self
                    .origins
                    .site(next.end - 1)
                    .filter(|_| source.position(next.end - 1).0 == inclusion)?;
                (region.end, end) = (last.tokens.end, last.bytes.end);
            }
            count += 1;
        }
        let text = self.guarded(&self.expand(region, &edits[..count]), region.start);
        let mut start = first.bytes.start;
        if text.starts_with(',') {
            start = file.text[..start].trim_end_matches([' ', '\t']).len();
        }
        Some((Some((start..end, text + &surviving_directives(file, start..end))), count))
    }

    /// The tokens of a region, with edits applied.
    fn expand(&self, region: Span, mut edits: &[&Edit]) -> String {
        let source = self.source;
        let mut text = String::new();
        let mut token = region.start;
        while token < region.end {
            let pragmas = source.pragmas_in(Span::token(token)).iter().filter(|_| token > region.start);
            pragmas.for_each(|pragma| text += &format!("\n#pragma {}\n", pragma.text));
            if token > region.start && source.has_gap_before(token) && !text.ends_with([' ', '\n']) {
                text.push(' ');
            }
            let mut next = token;
            while let [edit, rest @ ..] = edits
                && edit.tokens(source).start == token
            {
                text += &edit.text;
                (next, edits) = (edit.tokens(source).end, rest);
            }
            if next == token {
                text += source.at(token);
                next += 1;
            }
            token = next;
        }
        text
    }

    /// The text has been preprocessed once. This keeps a macro that names itself from expanding again.
    fn guarded(&self, text: &str, position: usize) -> String {
        let names_itself = |name: &&str| {
            let body = self
                .source
                .macros
                .at(name, position)
                .filter(|it| !self.source.inclusion(it.inclusion).is_system)
                .and_then(|it| it.rest);
            body.is_some_and(|body| {
                body.trim() != *name && lexer::identifiers(body).any(|word| word == *name)
            })
        };
        let mut names: Vec<&str> = lexer::identifiers(text).filter(names_itself).collect();
        names.sort_unstable();
        names.dedup();
        if names.is_empty() {
            return text.to_owned();
        }
        let hide: String =
            names.iter().map(|name| format!("#pragma push_macro(\"{name}\")\n#undef {name}\n")).collect();
        let restore: String = names.iter().map(|name| format!("#pragma pop_macro(\"{name}\")\n")).collect();
        format!("\n{hide}{text}\n{restore}")
    }

    /// Copies in the headers that have edits, and replaces our own by the preamble's declarations.
    fn directive_changes(
        &self,
        inclusion: InclusionId,
        file: &OriginalFile,
        folder: &str,
    ) -> Option<Vec<Change>> {
        let children = self
            .source
            .inclusions()
            .filter(|(id, child)| child.parent == Some(inclusion) && self.copied.contains(id));
        let mut children: Vec<_> = children.collect();
        let mut changes = Vec::new();
        for directive in &file.directives {
            let Some(words) = file.directive_at(file.tokens[directive.start].line) else { continue };
            let bytes = words[0].bytes.start..words.last()?.bytes.end;
            let written = &file.text[bytes.clone()];
            let name = written.trim_end_matches(['"', '>']).rsplit(['"', '<']).next().unwrap_or("");
            let lines = words[0].line..=file.line_of(file.tokens[directive.end - 1].bytes.end);
            let new = match words.get(1).map(|word| &*word.text) {
                Some("include")
                    if let Some(at) =
                        children.iter().position(|(_, child)| lines.contains(&child.included_at)) =>
                {
                    let inner_folder =
                        format!("{folder}{}", &name[..name.rfind('/').map_or(0, |slash| slash + 1)]);
                    let text = self.file(children.remove(at).0, &inner_folder)?;
                    format!("/* {written}, translated: */\n{text}/* End of {name}. */")
                }
                Some("include") if name.rsplit('/').next() == Some("targetDP.h") => {
                    format!(
                        "/* {written}, less what is declared above: */\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>"
                    )
                }
                Some("include")
                    if written.ends_with('"')
                        && !folder.is_empty()
                        && self.origins.has_sibling(inclusion, name) =>
                {
                    format!("#include \"{folder}{name}\"")
                }
                Some("pragma") if written.ends_with("once") && inclusion != InclusionId::MAIN => {
                    String::new()
                }
                _ => continue,
            };
            changes.push((bytes, new));
        }
        children.is_empty().then_some(changes)
    }
}

/// The start of the comments that stand right above `offset`, or else `offset`.
fn comment_start(file: &OriginalFile, offset: usize) -> usize {
    let mut index = file.tokens.partition_point(|token| token.bytes.start < offset);
    let mut start = offset;
    while let Some(comment) = index.checked_sub(1).map(|previous| &file.tokens[previous])
        && comment.kind == TokenKind::Comment
        && file.line_of(comment.bytes.end) + 2 >= file.line_of(start)
        && file.text[file.line_start(comment.bytes.start)..comment.bytes.start].trim().is_empty()
        && (start == offset || file.line_of(comment.bytes.end) + 1 >= file.line_of(start))
    {
        (start, index) = (comment.bytes.start, index - 1);
    }
    start
}

/// The directives in a replaced range, if the rest of the file depends on any of them.
fn surviving_directives(file: &OriginalFile, bytes: Range<usize>) -> String {
    let (mut depth, mut is_needed, mut kept) = (0, false, String::new());
    for directive in file
        .directives
        .iter()
        .map(|directive| &file.tokens[directive.clone()])
        .filter(|words| bytes.contains(&words[0].bytes.start))
    {
        match directive.get(1).map_or("", |word| &word.text) {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "endif" => depth -= 1,
            "else" | "elif" => is_needed |= depth == 0,
            "define" | "undef" => is_needed = true,
            _ => continue,
        }
        is_needed |= depth < 0;
        kept = kept + "\n" + &file.text[directive[0].bytes.start..directive[directive.len() - 1].bytes.end];
    }
    if is_needed || depth != 0 { kept + "\n" } else { String::new() }
}
