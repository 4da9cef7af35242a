//! Reads declaration specifiers from tokens. tree-sitter-c knows too few of their forms.

use super::ast::{BaseType, Specifiers, Tagged};
use super::keywords;
use crate::source::{Source, Span};

/// Says whether the identifier at a token index names a type there.
pub type IsTypeName<'a> = &'a dyn Fn(usize) -> bool;

/// The index after the attribute, alignment or assembler name that starts at `index`, if one does.
pub(super) fn after_attribute(source: &Source, index: usize) -> Option<usize> {
    match (source.keyword_at(index), source.at(index + 1)) {
        (word, "(") if keywords::is_attribute(word) || keywords::is_asm(word) => Some(source.skip(index + 1)),
        ("[", "[") => Some(source.skip(index)),
        _ => None,
    }
}

/// Collects the attributes from `index` on, and gives the index after them.
pub fn skip_attributes(source: &Source, mut index: usize, attributes: &mut Vec<Span>) -> usize {
    while let Some(end) = after_attribute(source, index) {
        attributes.push(Span::new(index, end));
        index = end;
    }
    index
}

pub fn starts_specifiers(source: &Source, mut index: usize, is_type_name: IsTypeName) -> bool {
    while source.at(index) == "__extension__" {
        index += 1;
    }
    source.is_identifier(index)
        && !keywords::is_asm(source.keyword_at(index))
        && step(source, index, is_type_name, &mut Specifiers::default()).is_some()
}

/// The specifiers that start at `start`. There may be none.
pub fn scan_specifiers(source: &Source, start: usize, is_type_name: IsTypeName) -> Specifiers {
    let mut specifiers = Specifiers::default();
    let mut index = start;
    while let Some(next) = step(source, index, is_type_name, &mut specifiers) {
        index = next;
    }
    Specifiers { span: Span::new(start, index), ..specifiers }
}

/// Adds one specifier, and gives the index after it.
fn step(source: &Source, index: usize, is_type_name: IsTypeName, into: &mut Specifiers) -> Option<usize> {
    let word = source.keyword_at(index);
    let has_type =
        into.base.is_some() || into.words.iter().any(|&word| !keywords::is_complex(source.at(word)));
    if let Some(end) = after_attribute(source, index) {
        into.attributes.push(Span::new(index, end));
        return Some(end);
    } else if !source.is_identifier(index) {
        return None;
    } else if (keywords::is_typeof(word) || word == "_Atomic") && source.at(index + 1) == "(" && !has_type {
        into.qualifiers.atomic |= word == "_Atomic";
        into.base = Some(BaseType::Typeof(source.group(index + 1).inside()));
        return Some(source.skip(index + 1));
    } else if keywords::is_tag_keyword(word) {
        let (tagged, end) = scan_tagged(source, index);
        into.base = Some(BaseType::Tagged(tagged));
        return Some(end);
    } else if keywords::is_type_word(word) {
        into.words.push(index);
    } else if let Some(qualifier) = keywords::qualifier(word) {
        into.qualifiers = into.qualifiers | qualifier;
    } else if let Some(storage) = keywords::storage(word) {
        into.storage = storage;
    } else if let Some(mark) = keywords::mark(word) {
        into.marks = into.marks | mark;
    } else if keywords::is_inline(word) {
        into.is_inline = true;
    } else if keywords::is_thread_local(word) {
        into.is_thread_local = true;
    } else if word == "__auto_type" {
        into.base = Some(BaseType::Auto);
    } else if !has_type && (is_type_name(index) || keywords::is_builtin_type_name(word)) {
        into.base = Some(BaseType::Named(index));
    } else if !matches!(word, "__extension__" | "_Noreturn") {
        return None;
    }
    Some(index + 1)
}

/// The struct, union or enum whose keyword is at `keyword`, and the index after it.
pub(super) fn scan_tagged(source: &Source, keyword: usize) -> (Tagged, usize) {
    let mut attributes = Vec::new();
    let mut index = skip_attributes(source, keyword + 1, &mut attributes);
    let tag = source.is_identifier(index).then_some(index);
    index += usize::from(tag.is_some());
    let body = (source.at(index) == "{").then(|| source.group(index).inside());
    if body.is_some() {
        index = source.skip(index);
        while source.at(index).starts_with("__attribute") && source.at(index + 1) == "(" {
            attributes.push(Span::new(index, source.skip(index + 1)));
            index = source.skip(index + 1);
        }
    }
    (Tagged { keyword, tag, body, attributes }, index)
}

/// The name of each enumerator in an enum's body, and its value if it has one.
pub fn enumerators(source: &Source, body: Span) -> Vec<(usize, Option<Span>)> {
    let parts = source.split(body, ",").into_iter().filter(|part| !part.is_empty());
    parts
        .map(|part| {
            let equals = source.find(part, &["="]);
            (part.start, (equals < part.end).then(|| Span::new(equals + 1, part.end)))
        })
        .collect()
}
