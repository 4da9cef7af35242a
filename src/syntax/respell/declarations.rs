//! Declarations and declarators.

use super::Respeller;
use crate::diagnostics::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::{BaseType, Storage};
use crate::syntax::keywords;
use crate::syntax::specifiers::{after_attribute, enumerators, scan_specifiers, skip_attributes};

impl Respeller<'_> {
    /// Gives the index where the semicolon should be. A member's width is respelled as an initialiser.
    pub fn declaration(&mut self, within: Span, is_member: bool) -> usize {
        let (mut index, is_typedef) = self.specifiers(within.start);
        loop {
            let name;
            (index, name) = self.declarator(Span::new(index, within.end));
            if let Some(name) = name.filter(|_| !is_member) {
                self.declare(name, is_typedef);
            }
            if index < within.end && self.source.at(index) == if is_member { ":" } else { "=" } {
                let end = self.source.find(Span::new(index, within.end), &[",", ";"]);
                self.token_as("=", index);
                self.expression(Span::new(index + 1, end));
                index = end;
            }
            match self.source.at(index) {
                "," if index < within.end => index = self.token(index),
                "{" if index < within.end && self.source.at(index - 1) == ")" => {
                    let error =
                        Diagnostic::new(Code::Unsupported, "target code cannot define a nested function");
                    let place = Span::token(name.unwrap_or(index));
                    self.output.errors.push(error.at(place).help("move it to file scope"));
                    self.add(";", index);
                    return self.source.skip(index);
                }
                _ => return index,
            }
        }
    }

    /// Gives the index after them, and whether they start a typedef.
    pub fn specifiers(&mut self, start: usize) -> (usize, bool) {
        let specifiers = scan_specifiers(self.source, start, &|index| self.is_type_name(index));
        if let Some(BaseType::Tagged(tagged)) = &specifiers.base
            && let Some(body) = tagged.body.filter(|_| self.source.at(tagged.keyword) == "enum")
        {
            enumerators(self.source, body).into_iter().for_each(|(name, _)| self.declare(name, false));
        }
        let result = (specifiers.span.end, specifiers.storage == Storage::Typedef);
        self.word("int", specifiers.span);
        self.output.specifiers.insert(start, specifiers);
        result
    }

    /// Gives the index after the declarator, and its name.
    pub fn declarator(&mut self, within: Span) -> (usize, Option<usize>) {
        let mut found = FoundDeclarator::default();
        let end = self.declarator_level(within, &mut found);
        if !found.attributes.is_empty() {
            self.output.attributes.insert(found.name_word, found.attributes);
        }
        (end, found.name)
    }

    fn declarator_level(&mut self, within: Span, found: &mut FoundDeclarator) -> usize {
        let source = self.source;
        let at = |index: usize| if index < within.end { source.at(index) } else { "" };
        let mut index = within.start;
        while index < within.end {
            index = skip_attributes(source, index, &mut found.attributes);
            match at(index) {
                "*" => index = self.token(index),
                word if keywords::qualifier(source.keyword_at(index)).is_some()
                    || keywords::mark(word).is_some() =>
                {
                    index += 1
                }
                _ => break,
            }
        }
        let first_inside = skip_attributes(source, index + 1, &mut Vec::new());
        if at(index) == "("
            && !matches!(at(first_inside), ")" | "...")
            && !self.starts_specifiers(first_inside)
        {
            // Parentheses around anything but a pointer change nothing, and could be read as parameters.
            let inside = source.group(index).inside();
            let are_needed = at(first_inside) == "*";
            if are_needed {
                self.token(index);
            }
            let rest = self.declarator_level(inside, found);
            self.expression(Span::new(rest, inside.end));
            index = if are_needed { self.token(inside.end) } else { inside.end + 1 };
        } else {
            found.name_word = self.output.words.len() as u32;
            found.name = Some(index).filter(|&name| {
                name < within.end && source.is_identifier(name) && !keywords::is_statement_keyword(at(name))
            });
            self.word("x", Span::new(index, index + usize::from(found.name.is_some())));
            index += usize::from(found.name.is_some());
        }
        while index < within.end {
            match (after_attribute(source, index), at(index)) {
                (Some(_), _) => index = skip_attributes(source, index, &mut found.attributes),
                (None, "[") => index = self.array_length(index),
                (None, "(") => index = self.in_scope(|this| this.parameters(index)),
                _ => break,
            }
        }
        index
    }

    fn array_length(&mut self, open: usize) -> usize {
        let source = self.source;
        let inside = source.group(open).inside();
        let is_modifier = |&index: &usize| {
            source.at(index) == "static" || keywords::qualifier(source.keyword_at(index)).is_some()
        };
        let length = Span::new(inside.start + inside.indices().take_while(is_modifier).count(), inside.end);
        self.token(open);
        if length.len() != 1 || source.at(length.start) != "*" {
            self.expression(length);
        }
        self.token(inside.end)
    }

    fn parameters(&mut self, open: usize) -> usize {
        let inside = self.source.group(open).inside();
        self.token(open);
        let parts = self.source.split(inside, ",");
        let is_old_style = parts.iter().all(|part| part.len() == 1 && !self.starts_specifiers(part.start));
        for part in parts.into_iter().filter(|_| !is_old_style) {
            if part.start > inside.start {
                self.token(part.start - 1);
            }
            if self.source.at(part.start) == "..." {
                self.token(part.start);
            } else if self.starts_specifiers(part.start) {
                self.parameter(part);
            } else {
                self.error(format!("`{}` is not a type", self.source.at(part.start)), part.start);
                self.add("int x", part.start);
            }
        }
        self.token(inside.end)
    }

    /// Also a type name.
    pub fn parameter(&mut self, span: Span) {
        let (index, _) = self.specifiers(span.start);
        let (rest, name) = self.declarator(Span::new(index, span.end));
        if let Some(name) = name {
            self.declare(name, false);
        }
        if rest < span.end {
            self.error(format!("unexpected `{}`", self.source.at(rest)), rest);
        }
    }
}

#[derive(Default)]
struct FoundDeclarator {
    name: Option<usize>,
    name_word: u32,
    attributes: Vec<Span>,
}
