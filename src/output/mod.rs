//! Applies edits, which are placed by tokens, to the preprocessed text or to the user's own.

pub mod api;
mod excerpt;
mod expanded;
pub mod indentation;
mod preamble;
mod spliced;

pub use preamble::{LOWERED_MARK, device_file};

use crate::source::{Origins, Source, Span};
use crate::{Form, Options};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Whole lines, ahead of a declaration and of its comment.
    Above(usize),
    Before(usize),
    Instead(Span),
    /// A specifier keyword, which an empty macro removes as well as an edit does.
    Keyword(usize),
    /// By its position in `Source::pragmas`.
    HostPragma(usize),
    /// Instead of a directive, likewise.
    Pragma(usize),
    /// Right after a token, ahead of any pragma.
    After(usize),
    End,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub place: Place,
    pub text: String,
}

impl Edit {
    pub fn new(place: Place, text: impl Into<String>) -> Self {
        Self { place, text: text.into() }
    }

    /// The tokens that it replaces, which for an insertion are none.
    fn tokens(&self, source: &Source) -> Span {
        let at = |token| Span::new(token, token);
        match self.place {
            Place::Above(token) | Place::Before(token) => at(token),
            Place::Instead(span) => span,
            Place::Keyword(token) => Span::token(token),
            Place::HostPragma(index) | Place::Pragma(index) => at(source.pragmas[index].before),
            Place::After(token) => at(token + 1),
            Place::End => at(source.tokens.len()),
        }
    }
}

/// The edited file, as C that needs nothing from the user's command line. With `origins` it is the user's
/// own text, or nothing if an edit cannot be traced to that.
pub fn host_file(
    source: &Source,
    origins: Option<&Origins>,
    options: &Options,
    vvl: u32,
    mut edits: Vec<Edit>,
) -> Option<String> {
    edits.sort_by_key(|edit| {
        (
            edit.tokens(source),
            match edit.place {
                Place::After(_) => (0, 0),
                Place::HostPragma(index) | Place::Pragma(index) => (1, index),
                Place::Above(_) => (2, 0),
                _ => (3, 0),
            },
        )
    });
    if options.form == Form::Build {
        let text = expanded::render(source, &edits, true);
        return Some(preamble::for_build(source, options, vvl, &text) + &text);
    }
    Some(match origins {
        Some(origins) => {
            let text = indentation::apply(&spliced::render(source, origins, &edits)?);
            preamble::for_reading(source, origins, options, vvl, &text) + &text
        }
        None => {
            let text = indentation::apply(&expanded::render(source, &edits, false));
            preamble::for_expanded_reading(source, options, vvl, &text) + &text
        }
    })
}

/// The preprocessed text as it is, but for its macro definitions.
pub fn unedited(source: &Source) -> String {
    expanded::render(source, &[], true)
}
