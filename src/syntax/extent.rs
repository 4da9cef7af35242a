//! Where a statement of host code ends, and what stands inside it, found without parsing it.

use super::keywords;
use crate::source::{Source, Span};

/// One level of a statement.
pub enum Shape {
    /// With its braces.
    Block(Span),
    /// A header in parentheses, if it has one, and the first tokens of the statements that it controls.
    Control { header: Option<Span>, bodies: Vec<usize> },
    /// An expression, a declaration or a jump.
    Simple,
}

/// The statement that starts at `start`, and the index after it.
pub fn statement_at(source: &Source, start: usize) -> (Shape, usize) {
    let control = |header, bodies, end| (Shape::Control { header, bodies }, end);
    let header = source.group(start + 1);
    match source.at(start) {
        "" | "}" | "else" => (Shape::Simple, start),
        "{" => (Shape::Block(source.group(start)), source.skip(start)),
        "if" => match statement_end(source, header.end) {
            end if source.at(end) == "else" => {
                control(Some(header), vec![header.end, end + 1], statement_end(source, end + 1))
            }
            end => control(Some(header), vec![header.end], end),
        },
        word if matches!(word, "for" | "while" | "switch") || keywords::is_loop(word) => {
            control(Some(header), vec![header.end], statement_end(source, header.end))
        }
        "do" => control(None, vec![start + 1], simple_end(source, statement_end(source, start + 1))),
        word if word == "case" || (source.is_identifier(start) && source.at(start + 1) == ":") => {
            let rest = Span::new(start, source.tokens.len());
            let body = (top_colon(source, rest).unwrap_or(start) + 1).min(rest.end);
            control(None, vec![body], statement_end(source, body))
        }
        _ => (Shape::Simple, simple_end(source, start)),
    }
}

pub fn statement_end(source: &Source, mut start: usize) -> usize {
    // A chain of `else if` may be longer than the stack is deep.
    while source.at(start) == "if" {
        let end = statement_end(source, source.skip(start + 1));
        if source.at(end) != "else" {
            return end;
        }
        start = end + 1;
    }
    statement_at(source, start).1
}

/// The first colon that is neither in brackets nor part of a `?:`.
pub fn top_colon(source: &Source, span: Span) -> Option<usize> {
    let mut open_conditionals = 0;
    source.outermost(span).find(|&index| {
        open_conditionals += i32::from(source.at(index) == "?") - i32::from(source.at(index) == ":");
        open_conditionals < 0
    })
}

/// A nested function has no semicolon.
fn simple_end(source: &Source, start: usize) -> usize {
    let mut is_expression = !source.is_identifier(start) || source.at(start) == "return";
    for index in source.outermost(Span::new(start, source.tokens.len())) {
        is_expression |= source.at(index) == "=";
        match source.at(index) {
            ";" => return index + 1,
            "}" => return index,
            "{" if !is_expression && source.at(index - 1) == ")" => {
                let after = source.skip(index);
                if source.at(after) != ";" && source.is_identifier(source.opener(index - 1) - 1) {
                    return after;
                }
            }
            _ => {}
        }
    }
    source.tokens.len()
}
