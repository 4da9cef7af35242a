//! Private arrays, and pointers into them.

use super::memory::{Layout as MemoryLayout, Ownership};
use super::scope::{Access, Level, Scope};
use super::{Generator, Hazard};
use crate::tree::Statement;
use crate::value::{Type, Value};

/// Where the lane `v` and the row `k` stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// `s[v]`
    Lanes,
    /// `s[k][v]`
    RowsOfLanes,
    /// `s[k * VVL + v]`
    FlatRowsOfLanes,
    /// `s[v][k]`
    LanesOfRows,
    /// `s[v * rows + k]`
    FlatLanesOfRows,
    /// `s[v].row[k]`
    LanesOfStructs,
    /// `s.lanes[k][v]`
    StructOfLanes,
    /// `s[k]`
    NoLanes,
}

#[derive(Clone)]
pub struct Scratch {
    pub name: String,
    /// The variable whose storage this is. Empty for target memory, where lanes must keep apart.
    pub root: String,
    pub ty: Type,
    pub layout: Layout,
    pub rows: usize,
    /// Whether the lanes that do not run are set too.
    pub is_full: bool,
    pub access: Access,
}

impl Scratch {
    pub fn is_target_memory(&self) -> bool {
        self.root.is_empty()
    }

    pub fn has_struct(&self) -> bool {
        matches!(self.layout, Layout::LanesOfStructs | Layout::StructOfLanes)
    }

    pub fn declaration(&self) -> String {
        let Self { name, ty, rows, .. } = self;
        match self.layout {
            Layout::Lanes => format!("{ty} {name}[VVL]"),
            Layout::RowsOfLanes => format!("{ty} {name}[{rows}][VVL]"),
            Layout::FlatRowsOfLanes | Layout::FlatLanesOfRows => format!("{ty} {name}[{rows} * VVL]"),
            Layout::LanesOfRows => format!("{ty} {name}[VVL][{rows}]"),
            Layout::LanesOfStructs => format!("struct {{ {ty} row[{rows}]; char spare; }} {name}[VVL]"),
            Layout::StructOfLanes => format!("struct {{ {ty} lanes[{rows}][VVL]; }} {name}"),
            Layout::NoLanes => format!("{ty} {name}[{rows}]"),
        }
    }

    pub fn element(&self, row: &Value, lane: &str) -> Value {
        let (name, rows, k) = (&self.name, self.rows, &row.text);
        let term = if lane.contains(' ') { format!("({lane})") } else { lane.into() };
        let text = match self.layout {
            Layout::Lanes => format!("{name}[{lane}]"),
            Layout::RowsOfLanes => format!("{name}[{k}][{lane}]"),
            Layout::FlatRowsOfLanes => format!("{name}[{row} * VVL + {term}]"),
            Layout::LanesOfRows => format!("{name}[{lane}][{k}]"),
            Layout::FlatLanesOfRows => format!("{name}[{term} * {rows} + {row}]"),
            Layout::LanesOfStructs => format!("{name}[{lane}].row[{k}]"),
            Layout::StructOfLanes => format!("{name}.lanes[{k}][{lane}]"),
            Layout::NoLanes => format!("{name}[{k}]"),
        };
        Value::stored(text, self.ty)
    }

    fn is_flat(&self) -> bool {
        matches!(self.layout, Layout::FlatRowsOfLanes | Layout::FlatLanesOfRows)
    }
}

impl Generator {
    pub fn declare_scratch(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let wants_no_lanes = scope.level == Level::Lane || !scope.has_lanes;
        let layout = match wants_no_lanes {
            true => Layout::NoLanes,
            false => self.random.weighted(&[
                (5, Layout::Lanes),
                (5, Layout::RowsOfLanes),
                (5, Layout::FlatRowsOfLanes),
                (3, Layout::LanesOfRows),
                (if self.has_flat_lanes_of_rows { 8 } else { 0 }, Layout::FlatLanesOfRows),
                (1, Layout::LanesOfStructs),
                (1, Layout::StructOfLanes),
                (if self.allowed.contains(&Hazard::SharedScratch) { 15 } else { 2 }, Layout::NoLanes),
            ]),
        };
        let name = self.name("s");
        let rows = if layout == Layout::Lanes { 1 } else { self.random.between(2, 3) };
        let (ty, root, access) = (self.any_type(), name.clone(), Access::Writable);
        let mut scratch = Scratch { name: name.clone(), root, ty, layout, rows, is_full: true, access };
        let declaration = scratch.declaration();
        let statements = if self.random.percent(25) {
            vec![Statement::Line(format!("{declaration} = {{{}}};", self.random.pick(&[0, 0, 3])))]
        } else {
            let by_ilp = layout != Layout::NoLanes && !self.dares(Hazard::PlainLaneLoop);
            scratch.is_full = !by_ilp || scope.level == Level::Serial;
            vec![Statement::Unset { declaration, name }, self.fill(scope, &scratch, by_ilp)]
        };
        scope.scratches.push(scratch);
        Some(statements)
    }

    fn fill(&mut self, scope: &Scope, scratch: &Scratch, by_ilp: bool) -> Statement {
        let mut inner = scope.clone();
        let (row_head, row) = match scratch.rows {
            1 => (None, Value::int(0)),
            rows => {
                let (head, row) = self.counted_loop(&mut inner, Value::int(rows));
                (Some(head), row)
            }
        };
        let over_rows = |statement| match row_head.clone() {
            Some(head) => Statement::Block { head, body: vec![statement] },
            None => statement,
        };
        let index = by_ilp.then(|| self.enter_ilp(&mut inner));
        let lane = index.as_ref().map_or("each", |index| &index.name);
        let value = self.expression(&inner, 1).assignable_to(scratch.ty);
        let store = Statement::Line(format!("{} = {};", scratch.element(&row, lane), value.text));
        match index {
            Some(lane) if self.random.percent(30) => Statement::Ilp { lane, body: vec![over_rows(store)] },
            Some(lane) => over_rows(Statement::Ilp { lane, body: vec![store] }),
            None if scratch.layout == Layout::NoLanes => over_rows(store),
            None => over_rows(Statement::Block {
                head: "for (int each = 0; each < VVL; each++)".into(),
                body: vec![store],
            }),
        }
    }

    pub fn read_scratch(&mut self, scope: &Scope) -> Option<Value> {
        let scratch = self.recent(&scope.scratches)?;
        let hazard =
            if scratch.is_target_memory() { Hazard::ChunkReadsMemory } else { Hazard::ReadAcrossLanes };
        self.scratch_element(scope, &scratch, hazard)
    }

    pub fn scratch_place(&mut self, scope: &Scope) -> Option<Value> {
        let scratch =
            self.random.pick_where(&scope.scratches, |scratch| scratch.access != Access::ReadOnly)?;
        let is_shared = scratch.layout == Layout::NoLanes && scratch.access == Access::SharedByLanes;
        if is_shared && !self.dares(Hazard::SharedScratch) {
            return None;
        }
        let hazard =
            if scratch.is_target_memory() { Hazard::ChunkWritesMemory } else { Hazard::WriteAcrossLanes };
        self.scratch_element(scope, &scratch, hazard)
    }

    /// The lane's own element, or with the hazard another that is set.
    fn scratch_element(&mut self, scope: &Scope, scratch: &Scratch, hazard: Hazard) -> Option<Value> {
        let row = self.subscript(scope, scratch.rows);
        let Some(v) = scope.lane.as_ref().filter(|_| scratch.layout != Layout::NoLanes) else {
            let last = self.lane_count(scratch).map_or("0".into(), |count| format!("{count} - 1"));
            let is_free = scratch.layout == Layout::NoLanes || scope.level != Level::Chunk;
            return (is_free || self.dares(hazard))
                .then(|| scratch.element(&row, self.random.pick(&["0", &last])));
        };
        if scratch.is_target_memory() || !self.dares(hazard) {
            return Some(scratch.element(&row, &v.text));
        }
        if scratch.is_flat() && scratch.is_full && self.random.percent(50) {
            let index = match self.random.below(3) {
                0 => format!("{v} + {row}"),
                1 => format!("{row} * VVL + {v}"),
                _ => format!("{v} * {} + {row}", scratch.rows),
            };
            return Some(Value::stored(format!("{}[{index}]", scratch.name), scratch.ty));
        }
        let other = match (self.random.below(6), self.lane_count(scratch)) {
            (0 | 1, Some(count)) => format!("({v} + 1) % {count}"),
            (2, Some(count)) => format!("{count} - 1 - {v}"),
            (0 | 3, _) => format!("{v} / 2"),
            (4, _) => "0".into(),
            _ => format!("{v} > 0 ? {v} - 1 : 0"),
        };
        Some(scratch.element(&row, &other))
    }

    /// How many lanes of the array are set, if the kernel may ask.
    fn lane_count(&self, scratch: &Scratch) -> Option<&'static str> {
        if scratch.is_full { Some("VVL") } else { self.has_lane_counts.then_some("targetLanes()") }
    }

    /// A pointer to one element for each lane, and how it may be used under `name`.
    pub fn row_pointer(
        &mut self,
        scope: &Scope,
        scratch: &Scratch,
        name: String,
    ) -> Option<(String, Scratch)> {
        let (whole, row) = (&scratch.name, self.subscript(scope, scratch.rows));
        let pointer = match scratch.layout {
            _ if scratch.is_flat() && scratch.is_full && self.dares(Hazard::AliasedScratch) => {
                format!("{whole} + 1")
            }
            Layout::Lanes => whole.clone(),
            Layout::RowsOfLanes => format!("{whole}[{}]", row.text),
            Layout::FlatRowsOfLanes => format!("{whole} + {row} * VVL"),
            Layout::StructOfLanes => format!("&{}", scratch.element(&row, "0")),
            _ => return None,
        };
        Some((pointer, Scratch { name, layout: Layout::Lanes, rows: 1, ..scratch.clone() }))
    }

    pub fn declare_pointer_to_scratch(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let scratch = self.recent(&scope.scratches)?;
        let name = self.name("row");
        let (pointer, view) = self.row_pointer(scope, &scratch, name)?;
        let declaration = format!("{} *{} = {pointer};", view.ty, view.name);
        scope.scratches.push(view);
        Some(vec![Statement::Line(declaration)])
    }

    /// A pointer to the chunk's part of a field.
    pub fn declare_pointer_to_memory(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let array = self.random.pick_where(&scope.arrays, |array| {
            array.is_writable()
                && array.layout == MemoryLayout::StructureOfArrays
                && array.ownership == Ownership::Same
        })?;
        let first =
            array.own_element(scope, &self.subscript(scope, array.written_fields), scope.site.as_ref()?);
        let (name, ty) = (self.name("part"), array.ty);
        let declaration = format!("{ty} *{name} = &{first};");
        let (root, layout, access) = (String::new(), Layout::Lanes, Access::Writable);
        scope.scratches.push(Scratch { name, root, ty, layout, rows: 1, is_full: false, access });
        Some(vec![Statement::Line(declaration)])
    }
}
