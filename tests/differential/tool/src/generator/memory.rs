//! Reads and writes of target memory that cannot race.

use super::scope::{Level, Scope};
use super::{BINS, FIELDS, Generator, Hazard, MOST_SITES};
use crate::tree::Statement;
use crate::value::{Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    StructureOfArrays,
    ArrayOfStructures,
}

/// Which element of each written field belongs to a site.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ownership {
    Same,
    Reversed,
    Rotated,
    Permuted,
}

/// A pointer to FIELDS values for each site. Pointers to one buffer agree on all but name and constness.
#[derive(Clone)]
pub struct Array {
    pub name: String,
    pub is_const: bool,
    pub buffer: usize,
    pub ty: Type,
    pub layout: Layout,
    pub ownership: Ownership,
    /// The current TLP may write the fields below this one, and read the others at any site.
    pub written_fields: usize,
}

impl Array {
    pub fn is_writable(&self) -> bool {
        !self.is_const && self.written_fields > 0
    }

    pub fn declaration(&self, qualifier: &str) -> String {
        format!("{}{} *{qualifier}{}", if self.is_const { "const " } else { "" }, self.ty, self.name)
    }

    fn element(&self, scope: &Scope, field: &Value, site: &Value) -> Value {
        let index = match self.layout {
            Layout::StructureOfArrays if field.text == "0" => site.text.clone(),
            Layout::StructureOfArrays if site.text.contains(['?', '%', '-']) => {
                format!("{field} * {} + {site}", scope.sites)
            }
            Layout::StructureOfArrays => format!("{field} * {} + {}", scope.sites, site.text),
            Layout::ArrayOfStructures => format!("{site} * FIELDS + {field}"),
        };
        Value::stored(format!("{}[{index}]", self.name), self.ty)
    }

    pub fn own_element(&self, scope: &Scope, field: &Value, site: &Value) -> Value {
        let position = match self.ownership {
            Ownership::Same => site.clone(),
            Ownership::Reversed => site_at(format!("{} - 1 - {site}", scope.sites)),
            Ownership::Rotated => site_at(format!("({site} + 5) % {}", scope.sites)),
            Ownership::Permuted => Value::stored(format!("permutation[{}]", site.text), Type::Int),
        };
        self.element(scope, field, &position)
    }
}

/// For subscripts only, where the exact type does not matter.
fn site_at(text: String) -> Value {
    Value::compound(text, Type::Int, (0, MOST_SITES))
}

impl Generator {
    pub fn read_memory(&mut self, scope: &Scope) -> Option<Value> {
        let array = self.random.pick_where(&scope.arrays, |_| true)?;
        let first_free = if scope.level == Level::Serial { 0 } else { array.written_fields };
        if let Some(site) = &scope.site
            && first_free > 0
            && match scope.level {
                Level::Chunk => self.dares(Hazard::ChunkReadsMemory),
                _ => first_free == FIELDS || self.random.percent(50),
            }
        {
            return Some(array.own_element(scope, &self.subscript(scope, FIELDS), site));
        }
        if scope.level == Level::Chunk && !self.has_reads_outside_ilps {
            return None;
        }
        let field = match first_free {
            0 => self.subscript(scope, FIELDS),
            FIELDS => return None,
            _ => Value::int(self.random.between(first_free, FIELDS - 1)),
        };
        Some(array.element(scope, &field, &self.any_site(scope)))
    }

    pub fn memory_place(&mut self, scope: &Scope) -> Option<Value> {
        let array = self.random.pick_where(&scope.arrays, Array::is_writable)?;
        let field = self.subscript(scope, array.written_fields);
        match (scope.level, &scope.site) {
            (Level::Serial, _) => Some(array.element(scope, &field, &self.any_site(scope))),
            (Level::Chunk, Some(_)) if !self.dares(Hazard::ChunkWritesMemory) => None,
            (_, site) => Some(array.own_element(scope, &field, site.as_ref()?)),
        }
    }

    fn any_site(&mut self, scope: &Scope) -> Value {
        let sites = &scope.sites;
        let Some(site) = scope.site.as_ref().filter(|_| self.random.percent(93)) else {
            return match self.random.below(4) {
                0 => site_at(format!("{sites} - 1")),
                1 => self.leaf(scope).wrapped(sites.clone()),
                _ => Value::int(0),
            };
        };
        if let Some([x, y, z]) = scope.interior.as_ref().filter(|_| self.random.percent(80)) {
            let sign = self.random.pick(&['+', '-']);
            let (rows, row) = (scope.extent_along(1), scope.extent_along(2));
            return site_at(match self.random.below(5) {
                0 => format!("{site} {sign} 1"),
                1 => format!("{site} {sign} {row}"),
                2 => format!("{site} {sign} {rows} * {row}"),
                3 => format!("(({x} {sign} 1) * {rows} + {y}) * {row} + {z} - 1"),
                _ => format!("targetIndex3D({x}, {y} {sign} 1, {z} + 1, {})", scope.extent),
            });
        }
        match self.random.below(12) {
            0 | 1 if scope.has_neighbours => Value::stored(format!("neighbour[{}]", site.text), Type::Int),
            2 => site_at(format!("({site} + {}) % {sites}", self.random.between(1, 9))),
            3 => site_at(format!("{site} > 0 ? {site} - 1 : 0")),
            4 => site_at(format!("{sites} - 1 - {site}")),
            5 => site_at(format!("{site} / 2")),
            _ => site.clone(),
        }
    }

    /// Shows whether a statement ran exactly as often as it should.
    pub fn count_atomically(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        if !scope.has_histogram || (scope.level == Level::Chunk && !self.dares(Hazard::ChunkWritesMemory)) {
            return None;
        }
        let bin = self.leaf(scope).wrapped(Value::int(BINS));
        Some(vec![Statement::Line(format!("targetAtomicAdd(&histogram[{}], 1);", bin.text))])
    }
}
