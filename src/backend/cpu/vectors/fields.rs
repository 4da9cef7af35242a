//! Neighbouring fields of an AoS layout, which move in pieces of 16 bytes and are transposed in registers.

use super::values::Operands;
use super::writer::Writer;
use crate::vector::{Access, Mask};

const PIECE: i64 = 16;

impl Writer<'_> {
    /// An access for each piece. The last may overlap the one before.
    fn pieces(&self, access: &Access) -> Vec<Access> {
        let bytes = usize::from(access.ty(self.graph).bytes());
        let count = PIECE as usize / bytes;
        let piece = |first: usize| {
            let first = first.min(access.values.len() - count);
            let address = access.address.plus(&((first * bytes) as i64).into());
            Access { address, values: access.values[first..first + count].into() }
        };
        (0..access.values.len()).step_by(count).map(piece).collect()
    }

    /// If the access covers whole sites of an odd number of doubles, the addresses of the pieces that two
    /// sites make: each for the first two lanes, and for the last two.
    fn pieces_of_pairs(&mut self, access: &Access, mask: Mask) -> Option<Vec<[String; 2]>> {
        let (count, stride) =
            (access.values.len() as i64, self.graph.stride(&access.address)?.as_constant()?);
        let is_whole =
            access.ty(self.graph).bytes() == 8 && count % 2 == 1 && stride == access.bytes(self.graph);
        let mut operands = Operands::new(self, mask);
        let mut piece = |number: i64| {
            [0, 2]
                .map(|lane| operands.lane_address(&access.address.plus(&(number * PIECE).into()), lane, None))
        };
        is_whole.then(|| (0..count).map(&mut piece).collect())
    }

    fn array(&mut self, ty: &str, rows: impl Iterator<Item = String>) -> String {
        let name = self.fresh_name("fields");
        self.line(format!(
            "{ty} {name}[] = {{{}}};",
            rows.map(|row| format!("({ty}){row}")).collect::<Vec<_>>().join(", ")
        ));
        name
    }

    pub fn load_fields(&mut self, access: &Access, mask: Mask) {
        let (ty, is_masked) = (access.ty(self.graph), self.masks_load(access, mask));
        let (floats, own) = (self.lanes.as_floats(ty), self.lanes.vector(ty));
        if !is_masked && let Some(pieces) = self.pieces_of_pairs(access, mask) {
            let rows =
                self.array(&floats, pieces.iter().map(|[low, high]| format!("TDP_HALVES({low}, {high})")));
            for (field, &value) in access.values.iter().enumerate() {
                let [even, odd] = [field, field + pieces.len()].map(|element| (element / 2, element % 2));
                self.give(value, format!("({own}){}", mix(&rows, even, odd)));
            }
            return;
        }
        for piece in self.pieces(access) {
            let (addresses, count) = (self.lane_addresses(&piece, mask, is_masked), piece.values.len());
            let row = |lane: usize| match addresses.get(lane + count) {
                Some(high) => format!("TDP_HALVES({}, {high})", addresses[lane]),
                None => format!("TDP_AT({floats}, {})", addresses[lane]),
            };
            let rows = self.array(&floats, (0..count).map(row));
            self.line(format!("tdp_transpose_{}({rows});", self.lanes.shape(ty)));
            for (position, &value) in piece.values.iter().enumerate() {
                self.give(value, format!("({own}){rows}[{position}]"));
            }
        }
    }

    pub fn store_fields(&mut self, access: &Access, mask: Mask) {
        let (ty, is_masked) = (access.ty(self.graph), !self.runs_all_lanes(mask));
        let rows_of = |this: &mut Self, access: &Access| {
            let values: Vec<String> = access.values.iter().map(|&value| this.stored(value, mask)).collect();
            this.array(&this.lanes.as_floats(ty), values.into_iter())
        };
        if !is_masked && let Some(pieces) = self.pieces_of_pairs(access, mask) {
            let (rows, count) = (rows_of(self, access), pieces.len());
            for half in 0..2 {
                for (number, addresses) in pieces.iter().enumerate() {
                    let [first, second] =
                        [2 * number, 2 * number + 1].map(|element| (element % count, element / count));
                    self.line(format!(
                        "TDP_AT(tdp_f32x4, {}) = TDP_HALF({}, {half});",
                        addresses[half],
                        mix(&rows, first, second)
                    ));
                }
            }
            return;
        }
        for piece in self.pieces(access) {
            let (addresses, count) = (self.lane_addresses(&piece, mask, is_masked), piece.values.len());
            let rows = rows_of(self, &piece);
            self.line(format!("tdp_transpose_{}({rows});", self.lanes.shape(ty)));
            for (lane, address) in addresses.iter().enumerate() {
                let row = format!("{rows}[{}]", lane % count);
                let value =
                    if addresses.len() > count { format!("TDP_HALF({row}, {})", lane / count) } else { row };
                self.line(format!("TDP_AT(tdp_f32x4, {address}) = {value};"));
            }
        }
    }
}

/// In each half, a double from one row and then one from another. Each is a row and a place in its halves.
fn mix(rows: &str, (a, first): (usize, usize), (b, second): (usize, usize)) -> String {
    format!(
        "TDP_MIX(tdp_i64x4, {rows}[{a}], {rows}[{b}], {first}, {}, {}, {})",
        4 + second,
        2 + first,
        6 + second
    )
}
