//! Layouts, aliases, and reads and writes of target memory that cannot race.

use super::Generator;
use super::geometry::position;
use super::scope::{Margin, Scope};
use crate::tree::Buffer;
use crate::value::{Type, Value};

const VECTOR: &[(&str, Type)] = &[("x", Type::Double), ("y", Type::Double), ("z", Type::Double)];
const CELL: &[(&str, Type)] = &[
    ("mass", Type::Double),
    ("flow[0]", Type::Float),
    ("flow[1]", Type::Float),
    ("kind", Type::Int),
    ("age", Type::Short),
    ("flag", Type::SignedChar),
    ("tag", Type::UnsignedChar),
];

/// A struct of the harness, and its members.
pub type Record = (&'static str, &'static [(&'static str, Type)]);
pub const RECORDS: [Record; 2] = [("vector", VECTOR), ("cell", CELL)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    StructureOfArrays,
    ArrayOfStructures,
    Blocked(&'static str),
    Records(Record),
}

/// Which element of each written field belongs to a site.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ownership {
    Same,
    Reversed,
    Rotated,
    Permuted,
    /// That of the next site along an axis, where there is known to be one.
    Pushed(usize),
}

/// A pointer parameter. It points `lead` elements before its array, and then `first_field` fields into it.
#[derive(Clone)]
struct View {
    name: String,
    is_const: bool,
    lead: usize,
    first_field: usize,
}

#[derive(Clone)]
pub struct Array {
    views: Vec<View>,
    pub ty: Type,
    pub layout: Layout,
    pub fields: usize,
    /// The current TLP may write the fields below this one, and read the others at any site.
    pub written_fields: usize,
    pub ownership: Ownership,
    /// Whether the current TLP never reads what it may write.
    pub is_write_only: bool,
}

impl Array {
    pub fn has_const_views_only(&self) -> bool {
        self.views.iter().all(|view| view.is_const)
    }
}

impl Generator {
    /// The first array may always be written.
    pub fn choose_arrays(&mut self) {
        let has_restrict = self.random.percent(20);
        for number in 0..self.random.weighted(&[(1, 1), (6, 2), (4, 3), (2, 4), (1, 6)]) {
            let layout = match self.random.below(20) {
                0..12 => Layout::StructureOfArrays,
                12..16 => Layout::ArrayOfStructures,
                16..18 => Layout::Blocked(self.random.pick(&["VVL", "VVL", "2", "3", "4", "8", "16"])),
                _ => Layout::Records(self.random.pick(&RECORDS)),
            };
            let (mut ty, mut fields) =
                (self.any_type(), self.random.weighted(&[(6, 1), (3, 2), (4, 3), (1, 4), (1, 5)]));
            let (mut element, mut block) = (ty.to_string(), "1");
            match layout {
                Layout::Records((name, members)) => {
                    (ty, fields, element) = (Type::Double, members.len(), name.into())
                }
                Layout::Blocked(sites) => block = sites,
                _ => {}
            }
            self.buffers.push(match element.as_str() {
                "cell" => Buffer { ty: None, content: "VALUES", fields: 1, block },
                _ => Buffer { ty: Some(ty), content: "VALUES", fields, block },
            });

            let is_const = number > 0 && self.random.percent(if number == 1 { 85 } else { 60 });
            let is_aliased = self.random.percent(if is_const { 4 } else { 28 });
            let mut views = Vec::new();
            for is_alias in [false, true].into_iter().take(1 + usize::from(is_aliased)) {
                let is_const = is_const || (is_alias && self.random.percent(50));
                let name = self.name(if is_const { "in" } else { "out" });
                let mut view = View { name, is_const, lead: 0, first_field: 0 };
                let mut argument = format!("({element} *)p->buffer[{number}]");
                match (self.random.below(4), layout) {
                    (0, _) if is_alias => {
                        view.lead = self.random.pick(&[1, 1, 2, 4, 9]);
                        argument += &format!(" - {}", view.lead);
                    }
                    (1, Layout::StructureOfArrays | Layout::ArrayOfStructures) if is_alias && fields > 1 => {
                        view.first_field = 1;
                        argument +=
                            if layout == Layout::StructureOfArrays { " + p->shape.sites" } else { " + 1" };
                    }
                    _ => {}
                }
                let constness = if is_const { "const " } else { "" };
                let restrict = if has_restrict && !is_aliased { "restrict" } else { "" };
                self.offer(&format!("{constness}{element} *{restrict}"), &view.name, &argument);
                views.push(view);
            }
            let ownership = Ownership::Same;
            self.arrays.push(Array {
                views,
                ty,
                layout,
                fields,
                written_fields: 0,
                ownership,
                is_write_only: false,
            });
        }
    }

    /// Decides, for one TLP, which elements of each array belong to which site.
    pub fn share_out_memory(&mut self, is_first_tlp: bool) {
        let has_inputs = self.arrays.len() > 1;
        let has_other_output = self.arrays[1..].iter().any(|array| !array.has_const_views_only());
        for (number, array) in self.arrays.iter_mut().enumerate() {
            let is_input = array.has_const_views_only() || (number == 0 && !is_first_tlp && has_other_output);
            array.written_fields = match self.random.percent(70) {
                _ if is_input => 0,
                true => array.fields,
                false => self.random.between(1, array.fields),
            };
            array.is_write_only = has_inputs
                && array.views.len() == 1
                && self.random.percent(if self.is_plain { 75 } else { 40 });
            let pushed = Ownership::Pushed(self.random.between(self.geometry.first_axis, 2));
            array.ownership = self.random.weighted(&[
                (if self.is_plain { 300 } else { 25 }, Ownership::Same),
                (1, Ownership::Reversed),
                (1, Ownership::Rotated),
                (3, Ownership::Permuted),
                (if number > 0 { 8 } else { 0 }, pushed),
            ]);
        }
    }

    /// The field of a record must be a literal.
    pub fn element(&mut self, array: &Array, field: &Value, site: &Value, is_written: bool) -> Value {
        let Layout::Records((_, members)) = array.layout else {
            return Value::stored(self.subscripted(array, field, site, is_written), array.ty);
        };
        let (member, ty) = members[field.range.0 as usize];
        Value::stored(format!("{}.{member}", self.subscripted(array, field, site, is_written)), ty)
    }

    /// An element, or a whole record.
    pub fn subscripted(&mut self, array: &Array, field: &Value, site: &Value, is_written: bool) -> String {
        let suits = |view: &View| !(is_written && view.is_const) && field.range.0 >= view.first_field as i128;
        let view = self.random.pick_where(&array.views, suits).expect("the first view has every field");
        let field = match view.first_field {
            0 => field.clone(),
            _ => Value::int(field.range.0 as usize - view.first_field),
        };
        let (sites, fields) = (&self.geometry.sites, array.fields);
        let index = match array.layout {
            Layout::Records(_) => site.to_string(),
            Layout::Blocked(block) => {
                format!("{site} / {block} * ({block} * {fields}) + {field} * {block} + {site} % {block}")
            }
            _ if fields == 1 => site.to_string(),
            Layout::StructureOfArrays if field.text == "0" => site.to_string(),
            Layout::StructureOfArrays => format!("{field} * {sites} + {site}"),
            Layout::ArrayOfStructures => format!("{fields} * {site} + {field}"),
        };
        match view.lead {
            0 if index == site.to_string() => format!("{}[{}]", view.name, site.text),
            0 => format!("{}[{index}]", view.name),
            lead => format!("{}[{index} + {lead}]", view.name),
        }
    }

    pub fn own_site(&mut self, scope: &Scope, array: &Array) -> Option<Value> {
        let (site, sites) = (&scope.site, self.geometry.sites.clone());
        Some(match array.ownership {
            Ownership::Same if self.random.percent(8) => self.site_at(&scope.at),
            Ownership::Same => site.clone(),
            Ownership::Reversed => position(format!("{sites} - 1 - {site}")),
            Ownership::Rotated => position(format!("({site} + 5) % {sites}")),
            Ownership::Permuted => {
                position(format!("{}[{}]", self.table("permutation", Type::Int, "PERMUTATION"), site.text))
            }
            Ownership::Pushed(axis) => match scope.margins[axis][1] {
                Margin::Fixed(_) => self.moved(scope, &[(axis, 1, Value::int(1))]),
                _ => return None,
            },
        })
    }

    fn field(&mut self, scope: &Scope, array: &Array, first: usize, end: usize) -> Value {
        match array.layout {
            Layout::Records(_) => Value::int(self.random.between(first, end - 1)),
            _ if first > 0 => Value::int(self.random.between(first, end - 1)),
            _ => self.subscript(scope, end),
        }
    }

    pub fn memory_place(&mut self, scope: &Scope) -> Option<(Value, bool)> {
        let array =
            self.random.pick_where(&self.arrays, |array| scope.may_write && array.written_fields > 0)?;
        let (field, site) =
            (self.field(scope, &array, 0, array.written_fields), self.own_site(scope, &array)?);
        Some((self.element(&array, &field, &site, true), array.is_write_only))
    }

    pub fn read_memory(&mut self, scope: &Scope) -> Option<Value> {
        let is_readable =
            |array: &Array| scope.may_read && (array.written_fields < array.fields || !array.is_write_only);
        let array = self.random.pick_where(&self.arrays, is_readable)?;
        let written = array.written_fields;
        if written == array.fields || (written > 0 && !array.is_write_only && self.random.percent(50)) {
            let (axis, side) = (self.random.between(self.geometry.first_axis, 2), self.random.below(2));
            let has_black_neighbour = scope.is_red && matches!(scope.margins[axis][side], Margin::Fixed(_));
            let site = match has_black_neighbour && array.ownership == Ownership::Same {
                true => self.moved(scope, &[(axis, side, Value::int(1))]),
                false => self.own_site(scope, &array)?,
            };
            let field = self.field(scope, &array, 0, written);
            return Some(self.element(&array, &field, &site, false));
        }
        let field = self.field(scope, &array, written, array.fields);
        if !self.is_plain && self.random.percent(14) {
            return Some(self.guarded_read(scope, &array, &field));
        }
        let site = self.any_site(scope);
        Some(self.element(&array, &field, &site, false))
    }

    pub fn any_site(&mut self, scope: &Scope) -> Value {
        let (site, sites) = (&scope.site, self.geometry.sites.clone());
        let has_margin = scope.margins.as_flattened().iter().any(|margin| *margin != Margin::None);
        if self.random.percent(if has_margin { 70 } else { 20 }) {
            return self.neighbour(scope);
        }
        position(match self.random.below(if self.is_plain { 150 } else { 24 }) {
            0 | 1 => format!("{}[{}]", self.table("neighbour", Type::Int, "NEIGHBOURS"), site.text),
            2 => "0".into(),
            3 => format!("{sites} - 1"),
            4 => format!("{sites} - 1 - {site}"),
            5 => format!("{site} / 2"),
            6 => format!("({site} + {}) % {sites}", self.geometry.start()),
            7 | 8 => scope.at[self.random.between(self.geometry.first_axis, 2)].text.clone(),
            _ => return site.clone(),
        })
    }

    /// A read that would fault without its condition.
    fn guarded_read(&mut self, scope: &Scope, array: &Array, field: &Value) -> Value {
        let (site, sites) = (&scope.site, self.geometry.sites.clone());
        let (condition, target) = match self.random.below(7) {
            0 | 1 => {
                let link = format!("{}[{}]", self.table("link", Type::Int, "LINKS"), site.text);
                (format!("{link} >= 0"), link)
            }
            2 => (format!("{site} + 1 < {sites}"), format!("{site} + 1")),
            3 => (
                format!("{site} >= {}", self.geometry.start()),
                format!("{site} - {}", self.geometry.start()),
            ),
            _ => return self.optional_read(scope),
        };
        let value = self.element(array, field, &position(target), false);
        Value::choice(&Value::truth(condition), value, Value::int(2))
    }

    /// Through a pointer that is null where the halo has no width.
    fn optional_read(&mut self, scope: &Scope) -> Value {
        let ty = self.real;
        if self.parameters.iter().all(|(parameter, _)| parameter.name != "optional") {
            let argument = format!("p->shape.halo ? p->buffer[{}] : NULL", self.buffers.len());
            self.offer(&format!("const {ty} *"), "optional", &argument);
            self.buffers.push(Buffer::table(ty, "VALUES"));
        }
        let (halo, z) = (self.geometry.halo(), &scope.at[2]);
        let conditions = [
            "optional != NULL".into(),
            format!("{halo} > 0"),
            format!("{z} < {halo}"),
            format!("{} % 3 < {halo}", scope.site),
        ];
        let subscript = self.random.pick(&[&scope.site.text, "0"]);
        let value = Value::stored(format!("optional[{subscript}]"), ty);
        Value::choice(&Value::truth(self.random.pick(&conditions)), value, Value::int(3))
    }

    /// The site's element of a mask array.
    pub fn mask(&mut self, scope: &Scope) -> Value {
        let (name, ty) = self.random.pick(&[("solid", Type::SignedChar), ("status", Type::Int)]);
        Value::primary(format!("{}[{}]", self.table(name, ty, "MASK"), scope.site.text), ty, (-128, 256))
    }
}
