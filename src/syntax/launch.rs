//! The parts of a launch, found by its brackets.

use super::keywords;
use crate::source::{Source, Span};

pub struct Launch {
    /// A name or any other postfix expression.
    pub callee: Span,
    /// With its parentheses. In a launch on all devices, it is the group.
    pub extent: Span,
    /// With their parentheses.
    pub arguments: Span,
}

impl Launch {
    /// The launch whose keyword is at `keyword`, if it is well formed.
    pub fn at(source: &Source, keyword: usize) -> Option<Self> {
        let extent = source.group(keyword + 1);
        let arguments = source.group(extent.end);
        let is_well_formed = source.at(extent.start) == "("
            && source.at(arguments.start) == "("
            && source.split(extent.inside(), ",").len() == 1;
        let callee = Span::new(postfix_start(source, keyword.checked_sub(1)?)?, keyword);
        is_well_formed.then_some(Self { callee, extent, arguments })
    }

    pub fn is_on_all_devices(&self, source: &Source) -> bool {
        source.at(self.callee.end) == keywords::LAUNCH_ALL
    }

    /// The file's launches on all devices that have one name for a callee.
    pub fn on_all_devices<'a>(source: &'a Source) -> impl Iterator<Item = Self> + 'a {
        (0..source.tokens.len())
            .filter(|&token| source.at(token) == keywords::LAUNCH_ALL)
            .filter_map(|keyword| Self::at(source, keyword))
            .filter(|launch| launch.callee.len() == 1)
    }
}

/// The first token of the postfix expression whose last token is `last`.
fn postfix_start(source: &Source, last: usize) -> Option<usize> {
    let before = |token: usize| postfix_start(source, token.checked_sub(1)?);
    match source.at(last) {
        "]" => before(source.opener(last)),
        ")" => {
            let open = source.opener(last);
            // After `if (…)` or a cast, these parentheses are not a call's.
            let previous = open.checked_sub(1)?;
            if source.at(previous) == ")" { Some(open) } else { before(open).or(Some(open)) }
        }
        word if !source.is_identifier(last) || keywords::is_statement_keyword(word) => None,
        _ if last > 0 && matches!(source.at(last - 1), "." | "->") => before(last - 1),
        _ => Some(last),
    }
}
