//! Loads and stores as C. None touches memory that the lanes which run would not.

use super::types::{element, integer_literal};
use super::values::Operands;
use super::writer::{Extent, Writer};
use crate::vector::{Access, Level, Mask, Op, Polynomial, Scalar, Value};

impl Operands<'_, '_> {
    /// As a base, an offset that many accesses share, and a constant.
    pub fn address(&mut self, address: &Polynomial) -> String {
        let (graph, constant) = (&mut *self.writer.graph, address.constant_term());
        let is_offset =
            |value: Value| graph[value].level > Level::Row || matches!(graph[value].op, Op::Coordinate(_));
        let (offset, base) = address.minus(&constant.into()).partition(is_offset);
        let parts =
            [(base, Scalar::Pointer), (offset, Scalar::LONG)].into_iter().filter(|part| !part.0.is_zero());
        let parts: Vec<Value> = parts.map(|(part, ty)| graph.sum(part, ty, false)).collect();
        let text = parts.into_iter().map(|part| self.value(part)).collect::<Vec<_>>().join(" + ");
        match constant {
            _ if text.is_empty() => format!("(tdp_word){}", integer_literal(constant)),
            0 => text,
            ..0 => format!("{text} - {}", integer_literal(constant.wrapping_neg())),
            _ => format!("{text} + {}", integer_literal(constant)),
        }
    }

    /// With `fill`, the other lanes repeat the address of that mask's last one.
    pub fn lane_address(&mut self, address: &Polynomial, lane: u8, fill: Option<Mask>) -> String {
        let graph = &mut *self.writer.graph;
        let address = address.substitute(|value| match (graph.varies(value), fill) {
            (false, _) => value.into(),
            (true, None) if graph[value].op == Op::Lane => i64::from(lane).into(),
            (true, _) => {
                let ty = graph[value].ty;
                let value = fill.map_or(value, |mask| graph.add(Op::Fill(mask, value), ty));
                graph.add(Op::Pick(value, lane), ty).into()
            }
        });
        self.address(&address)
    }
}

impl Writer<'_> {
    /// Whether one instruction makes the access under any mask, even an empty one.
    pub fn can_mask(&self, access: &Access) -> bool {
        access.values.len() == 1 && access.bytes(self.graph) >= 4 && access.is_contiguous(self.graph)
    }

    /// Whether any lane must be kept from a load. One that runs a site again need not be.
    pub fn masks_load(&mut self, load: &Access, mask: Mask) -> bool {
        let may_repeat = self.extent == Extent::Overlapping && load.follows_site(self.graph);
        !(self.runs_all_lanes(mask) || may_repeat && self.graph.masks.within(mask, self.known) == Mask::ALL)
    }

    pub fn lane_addresses(&mut self, access: &Access, mask: Mask, is_masked: bool) -> Vec<String> {
        let (count, mut operands) = (self.lanes.0, Operands::new(self, mask));
        (0..count)
            .map(|lane| operands.lane_address(&access.address, lane, is_masked.then_some(mask)))
            .collect()
    }

    pub fn load(&mut self, access: &Access, mask: Mask) {
        if access.values.len() > 1 {
            return self.load_fields(access, mask);
        }
        let (ty, lanes, value) = (access.ty(self.graph), self.lanes, access.values[0]);
        let (own, vector) = (element(ty), lanes.vector(ty));
        let is_masked = self.masks_load(access, mask);
        let is_whole = access.is_contiguous(self.graph) && (!is_masked || self.can_mask(access));
        if let Some(array) =
            self.graph.root(&access.address).filter(|&it| matches!(self.graph[it].op, Op::Argument(_)))
        {
            self.graph.name(value, &self.hint(array).into());
        }
        let code = if is_whole || !self.graph.varies(value) {
            let address = Operands::new(self, mask).lane_address(&access.address, 0, None);
            match ty.bytes() {
                _ if !is_whole => format!("TDP_AT({own}, {address})"),
                bytes if is_masked => {
                    let (shape, active) = (lanes.shape(ty).to_uppercase(), self.active(mask, bytes));
                    format!("TDP_LOAD_{shape}({vector}, {active}, {address})")
                }
                bytes @ (1 | 2) => {
                    let (sign, size) =
                        (if ty.is_signed() { 's' } else { 'z' }, if bytes == 1 { 'b' } else { 'w' });
                    let packed = format!("TDP_AT(tdp_i{}x{}, {address})", 8 * bytes, lanes.0);
                    format!("TDP_APPLY({vector}, \"vpmov{sign}x{size}d\", \"m\", {packed})")
                }
                _ => format!("TDP_AT({vector}, {address})"),
            }
        } else {
            let addresses = self.lane_addresses(access, mask, is_masked);

            lanes.list(ty, |lane| format!("TDP_AT({own}, {})", addresses[usize::from(lane)]))
        };
        self.give(value, code);
    }

    fn is_streamed(&self, store: &Access) -> bool {
        let is_half = |line| matches!(store.address.minus(line).as_constant(), Some(0 | 32));
        store.bytes(self.graph) * i64::from(self.lanes.0) == 32 && self.streamed.iter().any(is_half)
    }

    pub fn store(&mut self, access: &Access, mask: Mask) {
        if access.values.len() > 1 {
            return self.store_fields(access, mask);
        }
        let (ty, lanes, is_masked) = (access.ty(self.graph), self.lanes, !self.runs_all_lanes(mask));
        if access.is_contiguous(self.graph) && (!is_masked || self.can_mask(access)) {
            let mut operands = Operands::new(self, mask);
            let (value, address) =
                (operands.vector(access.values[0]), operands.lane_address(&access.address, 0, None));
            let line = match ty.bytes() {
                bytes if is_masked => {
                    let (active, bits, floats) =
                        (self.active(mask, bytes), self.bits(mask), lanes.as_floats(ty));
                    format!("tdp_store_{}({address}, {active}, {bits}, ({floats}){value});", lanes.shape(ty))
                }
                bytes @ (1 | 2) => {
                    // gcc halves the lanes well, but does not quarter them.
                    let halve =
                        |value, bits| format!("__builtin_convertvector({value}, tdp_i{bits}x{})", lanes.0);
                    let packed = if bytes == 1 { halve(halve(value, 16), 8) } else { halve(value, 16) };
                    format!("TDP_AT(tdp_i{}x{}, {address}) = {packed};", 8 * bytes, lanes.0)
                }
                _ if mask == Mask::ALL && self.is_streamed(access) => {
                    format!("TDP_STREAM({address}, {value});")
                }
                _ => format!("TDP_AT({}, {address}) = {value};", lanes.vector(ty)),
            };
            return self.line(line);
        }
        let addresses = self.lane_addresses(access, mask, is_masked);
        let value = self.stored(access.values[0], mask);
        for (lane, address) in addresses.iter().enumerate() {
            self.line(format!("TDP_AT({}, {address}) = {value}[{lane}];", element(ty)));
        }
    }

    /// A vector for a scatter. Lanes that do not run have the last one's value, as they have its address.
    pub fn stored(&mut self, value: Value, mask: Mask) -> String {
        self.graph.name(value, &"value".into());
        let (ty, is_filled) = (self.graph[value].ty, !self.runs_all_lanes(mask) && self.graph.varies(value));
        let value = if is_filled { self.graph.add(Op::Fill(mask, value), ty) } else { value };
        self.vector(value, mask).code
    }
}
