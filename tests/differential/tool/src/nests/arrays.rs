//! Arrays in each of C's forms. They are made when a statement wants one, and grow to hold its subscripts.

use super::Generator;
use super::bound::{Bound, operand};
use super::subscripts::Index;
use super::values::{Place, Storage, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Static,
    /// `s.data[i][j]`, in a static struct.
    StaticMember,
    /// A parameter such as `double a[n][m]`.
    VariableLength,
    /// `a[i * m + j]`.
    Pointer,
    Restrict,
    /// A pointer into the memory of the array with this number.
    View(usize),
    /// `a[i * m + j].x`.
    Pairs,
    /// `s.data[i * m + j]`.
    PointerMember,
    /// `a[i][j]`, through a table of pointers.
    Rows {
        are_shared: bool,
    },
    /// Its elements are subscripts, each less than its own length.
    Table,
}

impl Form {
    pub fn is_flat(self) -> bool {
        !matches!(self, Self::Static | Self::StaticMember | Self::VariableLength | Self::Rows { .. })
    }
}

/// What multiplies the subscripts before an axis of a flat array. It may be less than the axis's extent.
pub enum RowLength {
    Known(Bound),
    Parameter(String),
}

impl RowLength {
    fn text(&self) -> String {
        match self {
            Self::Known(length) => operand(&length.to_string()),
            Self::Parameter(name) => name.clone(),
        }
    }
}

pub struct Array {
    pub name: String,
    pub ty: Type,
    pub form: Form,
    pub extents: Vec<Bound>,
    /// For each axis but the first, if the form is flat.
    pub row_lengths: Vec<RowLength>,
    pub storage: usize,
    pub is_input: bool,
    /// Whether its subscripts leave its extent in doubt.
    pub needs_clause: bool,
    /// The last nest that used it.
    nest_number: usize,
}

impl Array {
    pub fn flat_subscript(&self, subscripts: &[String]) -> String {
        let axes = self.row_lengths.iter().zip(&subscripts[1..]);
        axes.fold(subscripts[0].clone(), |outer, (length, inner)| {
            format!("{} * {} + {inner}", operand(&outer), length.text())
        })
    }
}

#[derive(Clone)]
pub struct Element {
    pub array: usize,
    pub subscripts: Vec<Index>,
}

impl Generator {
    pub(super) fn any_form(&mut self, rank: usize) -> Form {
        let are_shared = self.dares();
        self.random.weighted(&[
            (5, Form::Static),
            (1, Form::StaticMember),
            (3, Form::VariableLength),
            (5, Form::Pointer),
            (5, Form::Restrict),
            (1, Form::Pairs),
            (1, Form::PointerMember),
            (if rank == 2 { 3 } else { 0 }, Form::Rows { are_shared }),
        ])
    }

    /// An element of a new array. A view takes its type from its owner.
    pub(super) fn new_array(
        &mut self,
        ty: Type,
        form: Form,
        is_input: bool,
        subscripts: Vec<Index>,
    ) -> Element {
        let stem = if is_input { "in" } else { "a" };
        let name = match form {
            Form::Static | Form::StaticMember => self.global_name(stem),
            Form::View(_) => self.fresh_name("view"),
            Form::Table => self.fresh_name("table"),
            _ => self.fresh_name(stem),
        };
        let (ty, storage) = match form {
            Form::View(owner) => {
                self.arrays[owner].needs_clause = true;
                (self.arrays[owner].ty, self.arrays[owner].storage)
            }
            _ if is_input => (ty, self.add_storage(Storage::INPUT)),
            _ => (ty, self.new_storage(ty)),
        };
        let row_length = |(axis, index): (usize, &Index)| match self.random.below(4) {
            0 => RowLength::Parameter(format!("{name}_row{axis}")),
            1 => RowLength::Known((index.most + 1).without_constant().join(Bound::default())),
            _ => RowLength::Known((index.most + 1).join(Bound::default())),
        };
        let row_lengths =
            subscripts.iter().enumerate().skip(1).filter(|_| form.is_flat()).map(row_length).collect();
        // C has no arrays of no elements.
        let least_extent = Bound::constant(i64::from(!form.is_flat() && !matches!(form, Form::Rows { .. })));
        self.arrays.push(Array {
            name,
            ty,
            form,
            extents: vec![least_extent; subscripts.len()],
            row_lengths,
            storage,
            is_input,
            needs_clause: matches!(form, Form::Rows { .. } | Form::PointerMember),
            nest_number: self.nest_number,
        });
        Element { array: self.arrays.len() - 1, subscripts }
    }

    /// Spells an element, and makes room for it.
    pub(super) fn place_of(&mut self, element: &Element) -> Place {
        let array = &mut self.arrays[element.array];
        array.nest_number = self.nest_number;
        for (extent, index) in array.extents.iter_mut().zip(&element.subscripts) {
            *extent = extent.join(index.most + 1);
            array.needs_clause |= !index.is_affine;
        }
        let texts: Vec<_> = element.subscripts.iter().map(|index| index.text.clone()).collect();
        let brackets = if array.form.is_flat() { array.flat_subscript(&texts) } else { texts.join("][") };
        let text = match array.form {
            Form::StaticMember | Form::PointerMember => format!("{}.data[{brackets}]", array.name),
            Form::Pairs => format!("{}[{brackets}].{}", array.name, self.random.pick(&["x", "y"])),
            Form::Pointer if self.random.percent(5) => format!("(*({} + ({brackets})))", array.name),
            _ => format!("{}[{brackets}]", array.name),
        };
        Place { text, ty: array.ty, storage: array.storage }
    }

    /// A subscript from a table, which may or may not be a permutation.
    pub(super) fn looked_up(&mut self, index: &Index) -> Index {
        let element = self.new_array(Type::Int, Form::Table, true, vec![index.clone()]);
        let text = self.place_of(&element).text;
        Index::irregular(text, self.arrays[element.array].extents[0] + -1)
    }

    pub(super) fn element_to_write(&mut self) -> Element {
        let element = match self.random.below(10) {
            0 | 1 => self.written_element(),
            2..=4 => self.element_of_old_array(false),
            5 if self.dares() => self.element_of_view(),
            _ => None,
        };
        let element = element.unwrap_or_else(|| self.element_of_new_array(false));
        self.scope.elements.push(element.clone());
        element
    }

    pub(super) fn element_to_read(&mut self) -> Element {
        let element = match self.random.below(10) {
            0..=2 => self.written_element(),
            3 | 4 => self.element_of_old_array(false),
            5 if self.dares() => self.element_of_view(),
            _ => None,
        };
        let element = element.or_else(|| self.random.percent(65).then(|| self.element_of_old_array(true))?);
        element.unwrap_or_else(|| self.element_of_new_array(true))
    }

    /// The element itself or, at one level or two, its neighbour.
    pub(super) fn nearby(&mut self, mut element: Element) -> Element {
        for _ in 0..2 {
            if self.dares() {
                let axis = self.random.below(element.subscripts.len());
                element.subscripts[axis] = self.neighbour(&element.subscripts[axis]);
            }
        }
        element
    }

    fn written_element(&mut self) -> Option<Element> {
        let element = self.random.pick_where(&self.scope.elements, |_| true)?;
        Some(self.nearby(element))
    }

    fn element_of_new_array(&mut self, is_input: bool) -> Element {
        let full_rank = self.scope.counters.len().clamp(1, self.depth);
        let is_lower = self.random.percent(if is_input { 30 } else { 5 + self.daring / 2 });
        let rank = if is_lower { self.random.between(1, full_rank) } else { full_rank };
        let (ty, form, subscripts) = (self.any_type(), self.any_form(rank), self.subscripts(rank, is_input));
        self.new_array(ty, form, is_input, subscripts)
    }

    fn element_of_old_array(&mut self, is_input: bool) -> Option<Element> {
        let may_depend = is_input || self.dares();
        let (numbers, arrays) = (Vec::from_iter(0..self.arrays.len()), &self.arrays);
        let array = self.random.pick_where(&numbers, |&number| {
            let array = &arrays[number];
            array.form != Form::Table
                && array.is_input == is_input
                && (may_depend || array.nest_number != self.nest_number)
        })?;
        Some(Element { array, subscripts: self.subscripts(self.arrays[array].extents.len(), is_input) })
    }

    fn element_of_view(&mut self) -> Option<Element> {
        let is_pointer = |element: &Element| self.arrays[element.array].form == Form::Pointer;
        let Element { array, subscripts } = self.random.pick_where(&self.scope.elements, is_pointer)?;
        Some(self.new_array(Type::Int, Form::View(array), false, subscripts))
    }
}
