//! The few attributes that change a type or a layout. C gets all of them back as written.

use super::Lifter;
use crate::ir::{Attributes, constant, layout};
use crate::source::Span;

/// What `aligned` asks for when it has no argument.
const BIGGEST_ALIGNMENT: u64 = 16;

impl Lifter<'_> {
    pub(super) fn attributes<'s>(&mut self, spans: impl IntoIterator<Item = &'s Span>) -> Attributes {
        let source = self.source;
        let mut attributes = Attributes::default();
        for &span in spans {
            let parentheses = source.group(span.start + 1);
            let mut spelling = source.spelling(span);
            if source.at(span.start) == "_Alignas" {
                let alignment = self.alignment(parentheses.inside());
                attributes.alignment = attributes.alignment.max(alignment);
                // Unlike `_Alignas`, this may follow the declarator.
                let operand = source.spelling(parentheses);
                let value = if self.starts_type_name(parentheses.start + 1) {
                    format!("(__alignof__{operand})")
                } else {
                    operand
                };
                spelling =
                    format!("__attribute__((aligned{}))", alignment.map_or(value, |n| format!("({n})")));
            } else if source.at(span.start).starts_with("__attribute") {
                for attribute in source.split(parentheses.inside().inside(), ",") {
                    match source.at(attribute.start).trim_matches('_') {
                        "aligned" if attribute.len() == 1 => attributes.alignment = Some(BIGGEST_ALIGNMENT),
                        "aligned" => {
                            let alignment = self.alignment(source.group(attribute.start + 1).inside());
                            attributes.alignment = attributes.alignment.max(alignment);
                        }
                        "packed" => attributes.is_packed = true,
                        "vector_size" | "ext_vector_type" | "mode" => attributes.changes_type = true,
                        "cleanup" => attributes.has_cleanup = true,
                        _ => {}
                    }
                }
            } else {
                continue;
            }
            attributes.spellings.push(spelling.into());
        }
        attributes
    }

    fn alignment(&mut self, operand: Span) -> Option<u64> {
        let alignment = if self.starts_type_name(operand.start) {
            let ty = self.type_name(operand);
            layout::of(&self.program, &ty)?.alignment
        } else {
            u64::try_from(constant::integer_value(&self.expression_at(operand))?).ok()?
        };
        (alignment.is_power_of_two() && alignment <= 1 << 28).then_some(alignment)
    }
}
