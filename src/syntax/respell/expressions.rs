//! Expressions and initialisers.

use super::Respeller;
use crate::source::{Span, TokenKind};
use crate::syntax::keywords;

impl Respeller<'_> {
    /// Also an initialiser.
    pub fn expression(&mut self, span: Span) {
        let source = self.source;
        let mut index = span.start;
        let mut follows_operand = false;
        while index < span.end {
            let word = source.at(index);
            if let Some((message, place)) = self.slip(index, span, follows_operand) {
                return self.error(message, place);
            }
            let (next, is_operand) = match (source.kind(index), word) {
                (TokenKind::Identifier, "__extension__") => (index + 1, follows_operand),
                (TokenKind::Identifier, _) => self.identifier(index),
                (TokenKind::Number | TokenKind::Character, _) => (self.token_as("1", index), true),
                (TokenKind::String, _) => {
                    let end = (index..span.end)
                        .find(|&next| source.kind(next) != TokenKind::String)
                        .unwrap_or(span.end);
                    self.word("1", Span::new(index, end));
                    (end, true)
                }
                (_, "(") if source.at(index + 1) == "{" => {
                    self.token(index);
                    (self.block(index + 1), true)
                }
                (_, "(") if !follows_operand && self.starts_specifiers(index + 1) => {
                    let name = source.group(index).inside();
                    self.token(index);
                    self.word("int", name);
                    (self.token(name.end), false)
                }
                (_, "[") if source.split(source.group(index).inside(), ",").len() > 1 => {
                    let inside = source.group(index).inside();
                    self.token(index);
                    self.add("(", inside.start);
                    self.expression(inside);
                    self.add(")", inside.end);
                    (self.token(inside.end), true)
                }
                (_, "." | "->") if source.is_identifier(index + 1) => {
                    self.token(index);
                    (self.token_as("x", index + 1), true)
                }
                // tree-sitter-c cannot assign to a compound literal, but can to a member of one.
                (_, "}") if keywords::is_assignment(source.at(index + 1)) => {
                    self.token(index);
                    self.add(". x", index + 1);
                    (index + 1, true)
                }
                (_, "++" | "--") if follows_operand => {
                    self.add(".", index);
                    (self.token_as("x", index), true)
                }
                (_, "++" | "--") => (self.token_as("!", index), false),
                (_, "&&") if !follows_operand && source.is_identifier(index + 1) => {
                    self.word("1", Span::new(index, index + 2));
                    (index + 2, true)
                }
                (TokenKind::Stray, _) | (_, "#" | "##") => {
                    self.error(format!("stray `{word}`"), index);
                    (index + 1, follows_operand)
                }
                _ => (self.token(index), matches!(word, ")" | "]" | "}")),
            };
            (index, follows_operand) = (next, is_operand);
        }
    }

    /// The commonest faults in an expression, of which tree-sitter could only say where they are.
    fn slip(&self, index: usize, within: Span, follows_operand: bool) -> Option<(String, usize)> {
        let source = self.source;
        let word = source.at(index);
        let starts_operand = match source.kind(index) {
            TokenKind::Identifier => !keywords::is_launch(word),
            kind => matches!(kind, TokenKind::Number | TokenKind::Character | TokenKind::String),
        };
        let is_last = index + 1 == within.end || matches!(source.at(index + 1), ")" | "]" | "}" | ",");
        let is_operator = word.starts_with(|first| "+-*/%&|^<>=!~?:".contains(first))
            && !matches!(word, "++" | "--" | "->");
        if is_last && is_operator {
            return Some(("expected an expression after this".into(), index));
        }
        if !(follows_operand && starts_operand) {
            return None;
        }
        let previous = index - 1;
        let is_like_cast = source.at(previous) == ")"
            && source.opener(previous) + 2 == previous
            && source.is_identifier(previous - 1)
            && !source.is_identifier(previous.saturating_sub(3));
        let starts_line = source.position(index) != source.position(previous);
        Some(match () {
            _ if starts_line && source.outermost(within).any(|outer| outer == index) => {
                ("expected `;` after this".into(), previous)
            }
            _ if is_like_cast => (format!("`{}` is not a type", source.at(previous - 1)), previous - 1),
            _ => ("expected an operator or `,` after this".into(), previous),
        })
    }

    /// Gives the index after what the identifier starts, and whether that is a whole operand.
    fn identifier(&mut self, index: usize) -> (usize, bool) {
        let source = self.source;
        let (word, next) = (source.at(index), source.at(index + 1));
        let measures = word == "sizeof" || keywords::is_alignof(word);
        let after_group = source.skip(index + 1);
        if next == "("
            && (keywords::takes_types(word)
                || (measures && self.starts_specifiers(index + 2) && source.at(after_group) != "{"))
        {
            let is_assigned = keywords::is_assignment(source.at(after_group));
            self.word(if is_assigned { "x" } else { "1" }, Span::new(index, after_group));
            (after_group, true)
        } else if measures {
            (self.token_as("!", index), false)
        } else if matches!(word, "__real__" | "__real" | "__imag__" | "__imag") {
            (self.token_as("*", index), false)
        } else if keywords::is_launch(word) {
            (index + 1, true)
        } else if keywords::is_assignment(next) || next == ":" {
            (self.token_as("x", index), true)
        } else if self.starts_specifiers(index) || keywords::is_statement_keyword(word) {
            (self.token_as("int", index), false)
        } else {
            (self.token_as("1", index), true)
        }
    }
}
