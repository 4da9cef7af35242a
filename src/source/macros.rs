//! The `#define` and `#undef` lines that `-dD` leaves in the preprocessed text.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::InclusionId;

#[derive(Debug)]
pub struct Definition<'a> {
    /// Its position in `Macros::definitions`.
    pub number: usize,
    pub name: &'a str,
    /// The parameters and the body. An `#undef` has none.
    pub rest: Option<&'a str>,
    /// The index of the token that follows it.
    pub before: usize,
    pub inclusion: InclusionId,
    pub line: u32,
    pub bytes: Range<usize>,
}

impl Definition<'_> {
    pub fn is_function_like(&self) -> bool {
        self.rest.is_some_and(|rest| rest.starts_with('('))
    }
}

#[derive(Default)]
pub struct Macros<'a> {
    pub definitions: Vec<Definition<'a>>,
    by_name: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> Macros<'a> {
    pub(super) fn add(&mut self, definition: Definition<'a>) {
        self.by_name.entry(definition.name).or_default().push(self.definitions.len());
        self.definitions.push(definition);
    }

    /// Each `#define` and `#undef` of the name, in order.
    pub fn history(&self, name: &str) -> impl DoubleEndedIterator<Item = &Definition<'a>> {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.definitions[index])
    }

    /// The definition in force at a token.
    pub fn at(&self, name: &str, token: usize) -> Option<&Definition<'a>> {
        self.history(name).rfind(|definition| definition.before <= token).filter(|found| found.rest.is_some())
    }

    /// The body of the name's first definition, which is how the compiler describes the machine.
    pub fn predefined(&self, name: &str) -> Option<&'a str> {
        Some(self.history(name).next()?.rest?.trim())
    }
}
