//! Rewrites tokens in the small part of C that tree-sitter-c cannot misread.
//!
//! | Real tokens | Respelled |
//! |---|---|
//! | all of a declaration's specifiers, or the type in a cast | `int` |
//! | a declared name, present or not; a member; a label; a name that is assigned to | `x` |
//! | any other name, a literal, `sizeof(T)`, `_Generic(…)` | `1`, which cannot be a type |
//! | prefix `++`, `sizeof` | `!` |
//! | `__real__`, `__imag__` | `*`, which can be assigned to |
//! | postfix `++` | `. x`, which binds as it should |
//! | a TLP, an ILP, `case` | `for` |
//! | `switch` | `while` |
//! | attributes, qualifiers, `__extension__`, a launch's keyword | nothing |
//!
//! Each word remembers the tokens that it stands for, and the tree is read through those.

use rustc_hash::FxHashMap;

use super::ast::{BaseType, Specifiers, Storage};
use super::keywords;
use super::specifiers::{
    IsTypeName, after_attribute, enumerators, scan_specifiers, skip_attributes, starts_specifiers,
};
use crate::diagnostics::{Code, Diagnostic};
use crate::source::{Source, Span, TokenKind};

/// In bytes of respelled text. A shorter one is parsed faster than it is looked up.
const SHORTEST_SHARED_STATEMENT: usize = 12;

#[derive(Default)]
pub(super) struct Respelled {
    pub text: String,
    /// What each word stands for. An added word has an empty span.
    pub words: Vec<Span>,
    /// The word that each byte of the text belongs to.
    pub word_at: Vec<u32>,
    /// Where in the text the expression statements are that have no statements in them.
    pub statements: Vec<std::ops::Range<usize>>,
    /// By their first token.
    pub specifiers: FxHashMap<usize, Specifiers>,
    /// The attributes in each declarator, by the word that is its name.
    pub attributes: FxHashMap<u32, Vec<Span>>,
    pub errors: Vec<Diagnostic<Span>>,
}

pub(super) struct Respeller<'a> {
    source: &'a Source<'a>,
    outer: IsTypeName<'a>,
    /// Whether each name declared so far is a typedef.
    scopes: Vec<FxHashMap<&'a str, bool>>,
    pub output: Respelled,
}

impl<'a> Respeller<'a> {
    pub fn new(source: &'a Source<'a>, outer: IsTypeName<'a>) -> Self {
        Self { source, outer, scopes: vec![FxHashMap::default()], output: Respelled::default() }
    }

    /// Adds words that stand for no tokens.
    pub fn add(&mut self, words: &str, position: usize) {
        words.split(' ').for_each(|word| self.word(word, Span::new(position, position)));
    }

    fn word(&mut self, word: &str, span: Span) {
        let output = &mut self.output;
        output.text.push_str(word);
        output.text.push(' ');
        output.word_at.resize(output.text.len(), output.words.len() as u32);
        output.words.push(span);
    }

    fn token_as(&mut self, word: &str, index: usize) -> usize {
        self.word(word, Span::token(index));
        index + 1
    }

    fn token(&mut self, index: usize) -> usize {
        self.token_as(self.source.at(index), index)
    }

    fn error(&mut self, message: impl Into<String>, index: usize) {
        self.output.errors.push(Diagnostic::new(Code::Syntax, message).at(Span::token(index)));
    }

    /// Copies the token if it is the one wanted. If not, it reports that and goes on as if it were there.
    fn expect(&mut self, wanted: &str, index: usize, end: usize) -> usize {
        if index < end && self.source.at(index) == wanted {
            return self.token(index);
        }
        self.error(format!("expected `{wanted}` after this"), index.saturating_sub(1));
        self.add(wanted, index);
        index
    }

    fn is_type_name(&self, index: usize) -> bool {
        let name = self.source.at(index);
        self.scopes
            .iter()
            .rev()
            .find_map(|scope| scope.get(name).copied())
            .unwrap_or_else(|| (self.outer)(index))
    }

    fn starts_specifiers(&self, index: usize) -> bool {
        starts_specifiers(self.source, index, &|index| self.is_type_name(index))
    }

    fn declare(&mut self, name: usize, is_typedef: bool) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(self.source.at(name), is_typedef);
        }
    }

    fn in_scope<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(FxHashMap::default());
        let result = action(self);
        self.scopes.pop();
        result
    }

    pub fn block(&mut self, open: usize) -> usize {
        let close = self.source.skip(open) - 1;
        let mut index = self.token(open);
        self.in_scope(|this| {
            while index < close {
                index = this.statement(index, close).max(index + 1);
            }
        });
        self.token(close)
    }

    /// Gives the index after the statement, which lies before `end`.
    fn statement(&mut self, mut index: usize, end: usize) -> usize {
        let source = self.source;
        let word = source.at(index);
        if index >= end {
            self.error("expected a statement after this", index - 1);
            self.add(";", index);
            return index;
        }
        match word {
            "{" => self.block(index),
            "if" | "while" | "switch" => {
                index = self.token_as(if word == "if" { "if" } else { "while" }, index);
                index = self.condition(index, end);
                index = self.statement(index, end);
                if word == "if" && index < end && source.at(index) == "else" {
                    index = self.token(index);
                    index = self.statement(index, end);
                }
                index
            }
            "do" => {
                index = self.token(index);
                index = self.statement(index, end);
                index = self.expect("while", index, end);
                index = self.condition(index, end);
                self.expect(";", index, end)
            }
            _ if word == "for" || keywords::is_loop(word) => {
                self.in_scope(|this| this.loop_statement(index, end))
            }
            "case" => self.case(index, end),
            _ if source.is_identifier(index) && source.at(index + 1) == ":" => {
                index = self.token_as("x", index);
                index = self.token(index);
                self.labelled(skip_attributes(source, index, &mut Vec::new()), end)
            }
            "goto" if source.at(index + 1) == "*" => {
                self.word("return", Span::new(index, index + 2));
                self.expression_statement(index + 2, end)
            }
            "goto" if source.is_identifier(index + 1) => {
                index = self.token(index);
                index = self.token_as("x", index);
                self.expect(";", index, end)
            }
            "return" | "break" | "continue" | "goto" => {
                index = self.token(index);
                self.expression_statement(index, end)
            }
            "else" => {
                self.error("this `else` has no `if`", index);
                index + 1
            }
            _ if keywords::is_asm(source.keyword_at(index))
                || matches!(word, "_Static_assert" | "__label__") =>
            {
                let semicolon = source.find(Span::new(index, end), &[";"]);
                self.word("1", Span::new(index, semicolon));
                self.expect(";", semicolon, end)
            }
            _ => {
                let after_attributes = skip_attributes(source, index, &mut Vec::new());
                if source.at(after_attributes) == ";" {
                    self.word(";", Span::new(index, after_attributes + 1));
                    after_attributes + 1
                } else if self.starts_specifiers(index) || self.starts_specifiers(after_attributes) {
                    let semicolon = self.declaration(Span::new(index, end), false);
                    let ends_function =
                        source.at(semicolon - 1) == "}" && source.at(source.opener(semicolon - 1) - 1) == ")";
                    if ends_function && source.at(semicolon) != ";" {
                        semicolon
                    } else {
                        self.expect(";", semicolon, end)
                    }
                } else if self.starts_with_unknown_type(index) {
                    self.error(format!("`{word}` is not a type"), index);
                    (source.find(Span::new(index, end), &[";"]) + 1).min(end)
                } else {
                    self.expression_statement(after_attributes, end)
                }
            }
        }
    }

    /// As in `name x` or `name *x = …`, which can be no expression.
    fn starts_with_unknown_type(&self, index: usize) -> bool {
        let source = self.source;
        let stars = (index + 1..).take_while(|&next| source.at(next) == "*").count();
        let declared = index + 1 + stars;
        let is_plain_name = source.is_identifier(index)
            && source.at(index) != "sizeof"
            && !source.at(index).starts_with("__");
        is_plain_name
            && source.is_identifier(declared)
            && !keywords::is_launch(source.at(declared))
            && (stars == 0 || source.at(declared + 1) == "=")
    }

    /// gcc lets a label stand before a declaration, and at the end of a block.
    fn labelled(&mut self, index: usize, end: usize) -> usize {
        if index >= end || (self.starts_specifiers(index) && self.source.at(index + 1) != ":") {
            self.add(";", index);
            return index;
        }
        self.statement(index, end)
    }

    fn condition(&mut self, open: usize, end: usize) -> usize {
        if open >= end || self.source.at(open) != "(" {
            self.expect("(", open, end);
            self.add("1 )", open);
            return open;
        }
        self.token(open);
        let inside = self.source.group(open).inside();
        self.expression(inside);
        self.token(inside.end)
    }

    fn expression_statement(&mut self, start: usize, end: usize) -> usize {
        let source = self.source;
        let ends_it =
            |&index: &usize| source.at(index) == ";" || keywords::is_statement_keyword(source.at(index));
        let semicolon = source.outermost(Span::new(start, end)).find(ends_it).unwrap_or(end);
        let first_byte = self.output.text.len();
        self.expression(Span::new(start, semicolon));
        let text = &self.output.text[first_byte..];
        if text.len() > SHORTEST_SHARED_STATEMENT && !text.contains('{') {
            self.output.statements.push(first_byte..self.output.text.len() - 1);
        }
        self.expect(";", semicolon, end)
    }

    fn loop_statement(&mut self, keyword: usize, end: usize) -> usize {
        let source = self.source;
        let (separator, count, form) = match source.at(keyword) {
            "for" => (";", 3, "for (start; condition; step)".to_owned()),
            keywords::ILP => (",", 1, format!("{}(lane)", keywords::ILP)),
            tlp => (",", 2, format!("{tlp}(index, extent)")),
        };
        let has_header = source.at(keyword + 1) == "(";
        let header = source.group(keyword + 1);
        let parts = source.split(header.inside(), separator);
        if !has_header
            || parts.len() != count
            || (separator == "," && parts.iter().any(|part| part.is_empty()))
        {
            self.error(format!("expected the form `{form}`"), keyword);
            return self.statement(if has_header { header.end } else { keyword + 1 }, end);
        }
        self.token_as("for", keyword);
        self.token(header.start);
        for position in 0..3 {
            match parts.get(position) {
                Some(&part) if position == 0 && !part.is_empty() && self.starts_specifiers(part.start) => {
                    let rest = self.declaration(part, false);
                    self.expression(Span::new(rest, part.end));
                }
                Some(&part) => self.expression(part),
                None => {}
            }
            let after = parts.get(position).map_or(header.end - 1, |part| part.end);
            self.add(if position < 2 { ";" } else { ")" }, after);
        }
        self.statement(header.end, end)
    }

    fn case(&mut self, keyword: usize, end: usize) -> usize {
        let mut open_conditionals = 0;
        let colon = self.source.outermost(Span::new(keyword, end)).find(|&index| {
            let word = self.source.at(index);
            open_conditionals += i32::from(word == "?") - i32::from(word == ":");
            open_conditionals < 0
        });
        let Some(colon) = colon else {
            self.error("expected `:` after this case's value", keyword);
            return self.expression_statement(keyword + 1, end);
        };
        let dots = self.source.find(Span::new(keyword, colon), &["..."]);
        self.token_as("for", keyword);
        self.add("( ;", keyword + 1);
        self.expression(Span::new(keyword + 1, dots));
        self.add(";", dots);
        self.expression(Span::new(dots + 1, colon));
        self.token_as(")", colon);
        self.labelled(colon + 1, end)
    }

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

#[derive(Default)]
struct FoundDeclarator {
    name: Option<usize>,
    name_word: u32,
    attributes: Vec<Span>,
}
