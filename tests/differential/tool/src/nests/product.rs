//! Nests in the shape of a matrix product, which the translator tiles.
//!
//! The factors are single digits, so no sum of 101 by 101 products is inexact, even where rows are shared.

use super::Generator;
use super::arrays::Form;
use super::bound::Bound;
use super::subscripts::Index;
use super::values::Type;

const LARGEST_MATRIX: i64 = 101;

/// The three axes of a product: its rows, its columns, and the one that is summed over.
const ROW: usize = 0;
const COLUMN: usize = 1;
const INNER: usize = 2;

struct Product {
    limits: [Bound; 3],
    /// The axis of each loop, outermost first.
    order: [usize; 3],
    ty: Type,
    result: String,
    term: String,
}

impl Generator {
    pub(super) fn matrix_product(&mut self) {
        self.largest_size = LARGEST_MATRIX;
        let product = self.choose_product();
        let (result, term) = (&product.result, &product.term);
        let add = |this: &mut Self, sum: &str| {
            let update = this.random.pick(&[
                format!("{sum} += {term};"),
                format!("{sum} += {term};"),
                format!("{sum} = {sum} + {term};"),
                format!("{sum} -= {term};"),
            ]);
            this.line(update);
        };
        let limits = product.order.map(|axis| product.limits[axis]);
        let sums_innermost = product.order[2] == INNER;
        let style = self.random.below(4);
        self.plain_loop(limits[0], |this| {
            if product.order == [ROW, INNER, COLUMN] && style == 0 {
                // This loop has the counter of the second level, and the result is spelled with the third's.
                this.line(format!("for (int k = 0; k < {}; k++) {result} = 0;", limits[2]));
            }
            this.plain_loop(limits[1], |this| match style {
                0 | 1 if sums_innermost => {
                    let initial = this.random.pick(&["0", "0", result]);
                    this.define(product.ty.name(), "sum", initial);
                    this.innermost_of_product(limits[2], |this| add(this, "sum"));
                    let ending = match initial {
                        "0" => this.random.pick(&[
                            "= sum",
                            "= sum",
                            "+= sum",
                            "+= 2 * sum",
                            "= sum > 0 ? sum : 0",
                        ]),
                        _ => "= sum",
                    };
                    this.line(format!("{result} {ending};"));
                }
                _ => {
                    if sums_innermost && style == 2 {
                        this.line(format!("{result} = 0;"));
                    }
                    this.innermost_of_product(limits[2], |this| add(this, result));
                }
            });
        });
    }

    /// Sometimes it runs downwards, is strided or is triangular.
    fn innermost_of_product(&mut self, limit: Bound, body: impl FnOnce(&mut Self)) {
        match self.random.below(12) {
            0 => self.block(&format!("for (int k = {}; k >= 0; k--)", limit + -1), body),
            1 => self.block(&format!("for (int k = 1; k < {limit}; k += 2)"), body),
            2 => self.block(&format!("for (int k = i; k < {limit}; k++)"), body),
            _ => self.plain_loop(limit, body),
        }
    }

    fn choose_product(&mut self) -> Product {
        let is_square = self.random.percent(30);
        let limits = [ROW, COLUMN, INNER].map(|axis| match self.random.percent(10) {
            true => Bound::constant(self.random.between(1, LARGEST_MATRIX as usize) as i64),
            false => Bound::size(if is_square { 0 } else { axis }),
        });
        let mut order = [ROW, COLUMN, INNER];
        if self.random.percent(55) {
            order.swap(2, self.random.below(3));
            order.swap(1, self.random.below(2));
        }
        let subscripts = |this: &mut Self, mut axes: [usize; 2]| {
            if this.random.percent(25) {
                axes.reverse();
            }
            let index = |axis: usize| {
                let level = order.iter().position(|other| *other == axis).unwrap_or_default();
                Index::affine(["i", "j", "k"][level], 0, limits[axis] + -1)
            };
            axes.map(index).to_vec()
        };

        // Where the result overlaps a factor, only a type that wraps is safe.
        let overlaps = self.random.percent(10);
        let any_type = self.random.weighted(&[(1, Type::Int), (3, Type::Float), (3, Type::Double)]);
        let ty = if overlaps { Type::Unsigned } else { any_type };
        let usual_form = self.any_form(2);
        let matrix = |this: &mut Self, axes, form: Option<Form>, is_input| {
            let subscripts = subscripts(this, axes);
            let own_form = if this.random.percent(80) { usual_form } else { this.any_form(2) };
            let element = this.new_array(ty, form.unwrap_or(own_form), is_input, subscripts);
            this.place_of(&element).text
        };
        let result = matrix(self, [ROW, COLUMN], overlaps.then_some(Form::Pointer), false);
        let left = matrix(self, [ROW, INNER], overlaps.then_some(Form::View(0)), !overlaps);
        let right = matrix(self, [INNER, COLUMN], None, true);
        let term = match self.random.below(10) {
            0 => format!("2 * {left} * {right}"),
            1 => format!("({left} - {right})"),
            2 | 3 => format!("{right} * {left}"),
            _ => format!("{left} * {right}"),
        };
        Product { limits, order, ty, result, term }
    }
}
