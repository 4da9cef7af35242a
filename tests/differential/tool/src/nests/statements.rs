//! What the bodies of loops do.

use super::Generator;
use super::arrays::Form;
use super::bound::Bound;
use super::subscripts::Index;
use super::values::{Place, Type, Value};

/// Blocks that are nested deeper than this, beside the loops, hold only stores.
const DEEPEST_BRANCH: usize = 2;

/// An array that an induction variable walks through has at most this many steps.
const LONGEST_WALK: i64 = 50_000;

const SCRATCH_LENGTH: i64 = 3;

type Maker = fn(&mut Generator);

impl Generator {
    pub(super) fn statements(&mut self, least: usize, most: usize) {
        for _ in 0..self.random.between(least, most) {
            let branches = usize::from(self.indentation - self.scope.counters.len() < DEEPEST_BRANCH);
            let risk = self.daring.div_ceil(10);
            let menu: [(usize, Maker); 15] = [
                (20, Self::store),
                (8, Self::update),
                (6, Self::temporary),
                (2, Self::index_variable),
                (7, Self::outer_reduction),
                (4, Self::inner_reduction),
                (2, Self::last_value),
                (2, Self::scratch_array),
                (2, Self::call_with_effect),
                (1, Self::store_through_pointer),
                (1 + risk, Self::induction),
                (1 + risk / 2, Self::jump),
                (risk, Self::carried_scalar),
                (3 * branches, Self::branch),
                (3 * branches, Self::guarded),
            ];
            self.random.weighted(&menu)(self);
        }
    }

    pub(super) fn statement_between_nests(&mut self) {
        let menu: [Maker; 4] = [Self::store, Self::temporary, Self::temporary, Self::assign_scalar];
        self.random.pick(&menu)(self);
    }

    /// Stores `value` in an array, so that it is seen.
    pub(super) fn observe(&mut self, value: Value) {
        let place = self.place_to_write();
        let value = value.within(self.storages[place.storage].assigned);
        self.line(format!("{} = {};", place.text, value.text));
    }

    fn place_to_write(&mut self) -> Place {
        let element = self.element_to_write();
        self.place_of(&element)
    }

    fn store(&mut self) {
        let place = self.place_to_write();
        self.assign(&place);
    }

    fn assign(&mut self, place: &Place) {
        let value = self.value_for(place);
        self.line(format!("{} = {};", place.text, value.text));
    }

    /// Changes an element by way of itself, or of its neighbour.
    fn update(&mut self) {
        let element = self.element_to_write();
        let place = self.place_of(&element);
        let target = &place.text;
        if self.random.percent(20) {
            let value = self.value_for(&place).operand();
            let relation = self.random.pick(&["<", ">"]);
            return self.line(format!("if ({target} {relation} {value}) {target} = {value};"));
        }
        let source = self.nearby(element);
        let source = self.place_of(&source);
        let sign = self.random.pick(&["+", "+", "-"]);
        match self.amount_for(&place) {
            None => self.line(format!("{target} = -{};", source.text)),
            Some(amount) if source.text == *target && self.random.percent(70) => {
                self.line(format!("{target} {sign}= {};", amount.text));
            }
            Some(amount) => self.line(format!("{target} = {} {sign} {};", source.text, amount.operand())),
        }
    }

    fn temporary(&mut self) {
        let (name, value) = (self.fresh_name("x"), self.any_value());
        let ty = self.random.pick(&[Type::Int, Type::Long, Type::Float, Type::Double]);
        self.define(ty.name(), &name, &value.text);
        let mut bound = value.bound;
        if self.random.percent(25) {
            let (condition, other) = (self.condition(), self.any_value());
            self.line(format!("if ({condition}) {name} = {};", other.text));
            bound = bound.max(other.bound);
        }
        self.scope.values.push(Value { text: name, bound, is_real: ty.is_real() });
        self.store();
    }

    /// A subscript in a variable, which may still hold the last iteration's counter.
    fn index_variable(&mut self) {
        let (name, counter) = (self.fresh_name("at"), self.random.pick(&self.scope.counters));
        let is_stale = self.dares();
        let index = if is_stale {
            self.declare_outside("int", &name, "0", 50);
            Index::irregular(&name, counter.most)
        } else {
            let index = self.one_to_one(counter.clone());
            self.define("int", &name, &index.text);
            Index { text: name.clone(), is_affine: false, ..index }
        };
        let mut subscripts = self.scope.counters.clone();
        subscripts.iter_mut().filter(|it| it.text == counter.text).for_each(|it| *it = index.clone());
        let place = self.place_in_new_array(subscripts);
        self.assign(&place);
        if is_stale {
            self.line(format!("{name} = {};", counter.text));
        }
        self.scope.indices.push(index);
    }

    fn place_in_new_array(&mut self, subscripts: Vec<Index>) -> Place {
        let (ty, form) = (self.any_type(), self.any_form(subscripts.len()));
        let element = self.new_array(ty, form, false, subscripts);
        self.place_of(&element)
    }

    fn any_scalar(&mut self) -> Place {
        if let Some(scalar) =
            self.random.pick_where(&self.scalars, |_| true).filter(|_| self.random.percent(50))
        {
            return scalar;
        }
        let (name, ty) = (self.fresh_name("s"), self.any_type());
        let text = if self.random.percent(15) {
            self.declarations.push(format!("{}_pair {name} = {{1, 2}};", ty.name()));
            self.endings.push(format!("KEEP({name}.x), KEEP({name}.y);"));
            format!("{name}.y")
        } else {
            self.declare_outside(ty.name(), &name, "3", 80);
            name
        };
        let scalar = Place { text, ty, storage: self.new_storage(ty) };
        self.scalars.push(scalar.clone());
        scalar
    }

    fn assign_scalar(&mut self) {
        let scalar = self.any_scalar();
        self.assign(&scalar);
    }

    /// The scalar is read before it is written, or is written only sometimes.
    fn carried_scalar(&mut self) {
        let scalar = self.any_scalar();
        let is_read_first = self.random.percent(50);
        if is_read_first {
            self.observe(self.read(&scalar));
            self.assign(&scalar);
        } else {
            let condition = self.condition();
            self.block(&format!("if ({condition})"), |this| this.assign(&scalar));
            self.observe(self.read(&scalar));
        }
    }

    fn last_value(&mut self) {
        let (name, value) = (self.fresh_name("last"), self.any_value());
        let ty = self.random.pick(&["int", "float", "double"]);
        self.declare_outside(ty, &name, "-1", 100);
        let guard =
            if self.random.percent(60) { format!("if ({}) ", self.condition()) } else { String::new() };
        self.line(format!("{guard}{name} = {};", value.text));
    }

    /// A variable that steps through an array, in every iteration or only in some.
    fn induction(&mut self) {
        if self.scope.runs > LONGEST_WALK {
            return self.store();
        }
        let (name, step) = (self.fresh_name("next"), self.random.pick(&[1, 1, 2]));
        self.declare_outside("int", &name, "0", 70);
        let is_in_subscript = step == 1 && self.random.percent(50);
        let text = if is_in_subscript { format!("{name}++") } else { name.clone() };
        let (ty, most) = (self.any_type(), Bound::constant(step * self.scope.runs));
        let form = self.random.pick(&[Form::Static, Form::Restrict]);
        let walk = |this: &mut Self| {
            // The value comes first, so that it cannot read the array that is walked.
            let value = this.any_value();
            let element = this.new_array(ty, form, false, vec![Index::irregular(text, most)]);
            let place = this.place_of(&element);
            let value = value.within(this.storages[place.storage].assigned);
            this.line(format!("{} = {};", place.text, value.text));
            if !is_in_subscript {
                this.line(format!("{name} += {step};"));
            }
        };
        if self.dares() {
            let condition = self.condition();
            self.block(&format!("if ({condition})"), walk);
        } else {
            walk(self);
        }
    }

    /// A small array that each iteration fills and reads. If it is filled only in part, it carries values.
    fn scratch_array(&mut self) {
        let name = self.fresh_name("scratch");
        let ty = self.random.pick(&[Type::Int, Type::Float, Type::Double]);
        let declaration = format!("{} {name}[{SCRATCH_LENGTH}]", ty.name());
        let is_outside = self.random.percent(50);
        if is_outside {
            self.declarations.push(format!("{declaration} = {{0}};"));
            self.endings.extend(self.random.percent(40).then(|| format!("KEEP({name}[1]);")));
        } else {
            self.line(format!("{declaration};"));
        }
        let is_partial = is_outside && self.dares();
        let bound = self.plain_loop(Bound::constant(SCRATCH_LENGTH), |this| {
            let guard = if is_partial { format!("if ({}) ", this.condition()) } else { String::new() };
            let value = this.any_value();
            let counter = &this.scope.counters[this.scope.counters.len() - 1].text;
            this.line(format!("{guard}{name}[{counter}] = {};", value.text));
            value.bound
        });
        let counter = self.random.pick(&self.scope.counters).text;
        for subscript in ["0".to_owned(), format!("{counter} % {SCRATCH_LENGTH}")] {
            self.scope.values.push(Value {
                text: format!("{name}[{subscript}]"),
                bound,
                is_real: ty.is_real(),
            });
        }
        self.observe(self.scope.values[self.scope.values.len() - 1].clone());
    }

    fn call_with_effect(&mut self) {
        let function = self.global_name("put");
        let place = if self.dares() { self.any_scalar() } else { self.place_whose_address_is_taken() };
        let (ty, value) = (place.ty.name(), self.value_for(&place));
        let mut body =
            self.random.pick(&["*where = value;", "if (value > *where) *where = value;"]).to_owned();
        // On a device, a function's global variable would need directives of its own.
        let has_global = self.dares() && !self.has_own_memory;
        if has_global {
            let hash = format!("{function}_hash");
            self.helpers.push(format!("static unsigned {hash};"));
            self.declarations.push(format!("{hash} = 0;"));
            self.endings.push(format!("KEEP({hash});"));
            body += &format!(" {hash} = 31 * {hash} + (int)value;");
        }
        self.helper(format!("static void {function}({ty} *where, {ty} value) {{ {body} }}"), !has_global);
        self.line(format!("{function}(&{}, {});", place.text, value.text));
    }

    fn store_through_pointer(&mut self) {
        let (name, place) = (self.fresh_name("to"), self.place_whose_address_is_taken());
        self.line(format!("{} *{name} = &{};", place.ty.name(), place.text));
        self.assign(&Place { text: format!("*{name}"), ..place });
    }

    fn place_whose_address_is_taken(&mut self) -> Place {
        let element = self.element_to_write();
        self.arrays[element.array].needs_clause = true;
        self.place_of(&element)
    }

    fn jump(&mut self) {
        let keyword = if self.dares() { "break" } else { "continue" };
        let condition = self.condition();
        self.line(format!("if ({condition}) {keyword};"));
        self.store();
    }

    fn branch(&mut self) {
        let condition = self.condition();
        self.block(&format!("if ({condition})"), |this| this.statements(1, 2));
        if self.random.percent(40) {
            self.block("else", |this| this.statements(1, 1));
        }
    }

    /// Statements that keep off an edge, and so may reach over to it.
    fn guarded(&mut self) {
        self.scoped(|this| {
            let guard = this.edge_guard();
            this.block(&format!("if ({guard})"), |this| this.statements(1, 2));
        });
    }
}
