//! Masks as C: an `int` if all lanes agree, and otherwise a vector.

use super::writer::{Extent, Key, Text, Writer};
use crate::vector::{Level, Mask, Scalar};

impl Writer<'_> {
    pub fn mask(&mut self, mask: Mask, demand: Mask) -> Text {
        let Some(decision) = self.graph.masks.decision(mask) else {
            return Text { code: u8::from(mask == Mask::ALL).to_string(), valid: Mask::ALL };
        };
        if let Some(known) = self.recall(Key::Mask(mask), demand) {
            return known;
        }
        let (level, test) = (self.graph.masks.level(mask), self.value(decision.test, demand));
        if (decision.then, decision.otherwise) == (Mask::ALL, Mask::NONE) {
            return test;
        }
        let holds = self.graph.masks.of_test(decision.test, decision.test_level);
        let demands = (self.graph.masks.and(demand, holds), self.graph.masks.without(demand, holds));
        let (then, otherwise) =
            (self.mask(decision.then, demands.0), self.mask(decision.otherwise, demands.1));
        let widen = |text: &Text, own: Level| match level == Level::Lane && own < Level::Lane {
            true => self.lanes.splat(Scalar::Truth, &format!("-{}", text.code)),
            false => text.code.clone(),
        };
        let t = widen(&test, decision.test_level);
        let (a, b) = (
            widen(&then, self.graph.masks.level(decision.then)),
            widen(&otherwise, self.graph.masks.level(decision.otherwise)),
        );
        let not = if level == Level::Lane { "~" } else { "!" };
        let code = match (decision.then, decision.otherwise) {
            (Mask::NONE, Mask::ALL) => format!("{not}{t}"),
            (Mask::ALL, _) => format!("{t} | {b}"),
            (Mask::NONE, _) => format!("({not}{t}) & {b}"),
            (_, Mask::ALL) => format!("({not}{t}) | {a}"),
            (_, Mask::NONE) => format!("{t} & {a}"),
            _ => format!("({t} & {a}) | (({not}{t}) & {b})"),
        };
        let arms = self.graph.masks.choose(holds, then.valid, otherwise.valid);
        let valid = self.graph.masks.and(test.valid, arms);
        let ty = if level == Level::Lane { self.lanes.vector(Scalar::Truth) } else { "int".into() };
        self.remember(Key::Mask(mask), level, &ty, "mask", Text { code, valid })
    }

    pub fn resize_mask(&self, mask: &str, bytes: u8) -> String {
        self.lanes.convert(mask, Scalar::Signed(self.lanes.bytes(Scalar::Truth)), Scalar::Signed(bytes))
    }

    pub fn runs_all_lanes(&mut self, mask: Mask) -> bool {
        self.extent == Extent::Whole && self.graph.masks.within(mask, self.known) == Mask::ALL
    }

    /// The lanes of the mask that are to run, for values of this size.
    pub fn active(&mut self, mask: Mask, bytes: u8) -> String {
        let (mask, own) = (self.graph.masks.within(mask, self.known), self.lanes.bytes(Scalar::Truth));
        if let Some(known) = self.recall(Key::Active(mask, bytes), Mask::ALL) {
            return known.code;
        }
        let code = if bytes == own {
            let code = self.mask(mask, Mask::ALL).code;
            let is_vector = self.graph.masks.level(mask) == Level::Lane;
            let lanes = if is_vector { code } else { self.lanes.splat(Scalar::Truth, &format!("-{code}")) };
            match self.extent {
                Extent::Whole if is_vector => return lanes,
                Extent::Whole => lanes,
                _ if mask == Mask::ALL => return "tdp_fresh".into(),
                _ => format!("{lanes} & tdp_fresh"),
            }
        } else {
            let whole = self.active(mask, own);
            self.resize_mask(&whole, bytes)
        };
        let (ty, text) = (self.lanes.vector(Scalar::Signed(bytes)), Text { code, valid: self.known });
        self.remember(Key::Active(mask, bytes), Level::Lane, &ty, "mask", text).code
    }

    pub fn bits(&mut self, mask: Mask) -> String {
        let mask = self.graph.masks.within(mask, self.known);
        if let Some(known) = self.recall(Key::Bits(mask), Mask::ALL) {
            return known.code;
        }
        let active = self.active(mask, self.lanes.bytes(Scalar::Truth));
        let code = format!("TDP_BITS{}({active})", self.lanes.0);
        self.remember(Key::Bits(mask), Level::Lane, "int", "lanes", Text { code, valid: self.known }).code
    }

    /// A condition that holds if any lane of the mask is to run.
    pub fn any(&mut self, mask: Mask) -> String {
        let mask = self.graph.masks.within(mask, self.known);
        if self.graph.masks.level(mask) == Level::Lane {
            self.bits(mask)
        } else {
            self.mask(mask, Mask::ALL).code
        }
    }
}
