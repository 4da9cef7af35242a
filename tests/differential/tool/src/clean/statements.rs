//! The statements of one site.

use super::guards::Duty;
use super::memory::{Layout, RECORDS};
use super::scope::{Local, Scope};
use super::{Generator, MOST_SITES, block, line};
use crate::generator::accumulate;
use crate::tree::Statement;
use crate::value::{Type, Value};

/// Makes one kind of statement, or nothing where the scope does not allow it.
type Maker = fn(&mut Generator, &mut Scope) -> Option<Vec<Statement>>;

/// Each maker, after its weight and what it takes from the budget.
const MENU: &[(usize, (usize, Maker))] = &[
    (14, (0, Generator::declare_scalar)),
    (8, (0, Generator::declare_array)),
    (4, (0, Generator::declare_record)),
    (2, (0, Generator::declare_quotient)),
    (2, (0, Generator::declare_other_coordinates)),
    (14, (0, Generator::assignment)),
    (6, (0, Generator::store_and_reload)),
    (3, (0, Generator::early_exit)),
    (12, (1, Generator::branch)),
    (16, (1, Generator::inner_loop)),
    (5, (1, Generator::switch)),
    (6, (1, Generator::inner_guard)),
    (12, (1, Generator::call_statement)),
];

impl Generator {
    pub fn statements(&mut self, scope: &mut Scope, least: usize, most: usize) -> Vec<Statement> {
        (0..self.random.between(least, most)).flat_map(|_| self.statement(scope)).collect()
    }

    fn statement(&mut self, scope: &mut Scope) -> Vec<Statement> {
        loop {
            let (cost, maker) = self.random.weighted(MENU);
            let Some(left) = self.budget.checked_sub(cost) else { continue };
            self.budget = left;
            match maker(self, scope) {
                Some(statements) => return statements,
                None => self.budget += cost,
            }
        }
    }

    /// The inside of a block, which ends in something that can be seen from outside it.
    pub fn contents(&mut self, scope: &Scope) -> Vec<Statement> {
        let mut inner = scope.inner();
        let mut body = self.statements(&mut inner, 0, 1);
        let mut outer_places = inner.clone();
        outer_places.variables.truncate(scope.variables.len());
        outer_places.locals.truncate(scope.locals.len());
        body.extend(self.effect(&mut outer_places));
        body
    }

    pub fn effect(&mut self, scope: &mut Scope) -> Vec<Statement> {
        self.assignment(scope).unwrap_or_default()
    }

    /// An expression that takes in the variables which nothing has read.
    pub fn result(&mut self, scope: &mut Scope) -> Value {
        let depth = self.random.weighted(&[(2, 0), (5, 1), (3, 2)]);
        let value = self.expression(scope, depth);
        scope.unread.drain(..).fold(value, |sum, term| sum.arithmetic('+', term))
    }

    pub fn private_place(&mut self, scope: &Scope) -> Option<Value> {
        let variable = self.random.pick_where(&scope.variables[scope.first_writable.0..], |_| true);
        match variable {
            Some(variable) if self.random.percent(65) => Some(variable),
            _ => self.local_element(scope, scope.first_writable.1).or(variable),
        }
    }

    fn assignment(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let private = self.private_place(scope).map(|place| (place, false));
        let (place, is_write_only) = match private {
            Some(place) if self.random.percent(65) => place,
            _ => self.memory_place(scope).or(private)?,
        };
        let unread = scope.unread.clone();
        let value = self.result(scope);
        scope.unread = unread;
        Some(vec![self.update(&place, value, is_write_only)])
    }

    /// Most updates keep a trace of the old value, so that earlier faults stay visible.
    fn update(&mut self, place: &Value, value: Value, is_write_only: bool) -> Statement {
        let value = match self.random.below(10) {
            _ if is_write_only => value,
            0..3 => value,
            3..5 => place.clone().arithmetic('*', Value::int(3)).arithmetic('+', value),
            _ => return accumulate(place, self.random.pick(&["+=", "+=", "-="]), value),
        };
        line(format!("{place} = {};", value.assignable_to(place.ty).text))
    }

    /// Stores to every field that the site owns.
    pub fn publish(&mut self, scope: &mut Scope) -> Vec<Statement> {
        let mut statements = Vec::new();
        for array in self.arrays.clone().iter().filter(|array| array.written_fields > 0) {
            let Some(site) = self.own_site(scope, array) else { continue };
            let count = array.written_fields;
            if count > 1 && !matches!(array.layout, Layout::Records(_)) && self.random.percent(70) {
                let mut inner = scope.clone();
                let (head, counter) = self.counted_loop(&mut inner, Value::int(count));
                let (place, value) = (self.element(array, &counter, &site, true), self.result(&mut inner));
                statements.push(block(head, vec![self.update(&place, value, array.is_write_only)]));
                scope.unread.clear();
                continue;
            }
            let first = self.random.below(count);
            for field in (first..first + count.min(if self.is_plain { 3 } else { 2 }))
                .map(|field| Value::int(field % count))
            {
                let (place, value) = (self.element(array, &field, &site, true), self.result(scope));
                statements.push(self.update(&place, value, array.is_write_only));
            }
        }
        statements
    }

    pub fn define(&mut self, scope: &mut Scope, ty: Type, value: Value) -> Statement {
        let name = self.name("t");
        scope.add_variable(Value::stored(&name, ty));
        line(format!("{} = {};", scope.declare(&ty.to_string(), &name, ""), value.assignable_to(ty).text))
    }

    pub fn declare_scalar(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let (ty, depth) = (self.any_type(), self.random.below(3));
        let value = self.expression(scope, depth);
        Some(vec![self.define(scope, ty, value)])
    }

    fn declare_quotient(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let numerator = self.random.pick(&[scope.site.clone(), self.geometry.start(), Value::int(1000)]);
        let quotient = self.guarded_division(scope, numerator);
        Some(vec![self.define(scope, Type::Int, quotient)])
    }

    /// The coordinates of another index, which may be negative, or in a lattice of another shape.
    fn declare_other_coordinates(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let (mut extent, mut index) = (self.geometry.extent.clone(), scope.site.clone());
        if self.geometry.is_signed() && self.random.percent(65) {
            let text = format!("{index} - {}", self.geometry.start());
            index = Value::compound(text, index.ty, (-MOST_SITES, MOST_SITES));
        } else {
            extent.swap(1, 2);
        }
        let (statements, at) = self.coordinates(scope, &index, &extent, None);
        let [x, y, z] = at;
        let least = self.random.pick(&["0", "1"]);
        let is_inside = Value::truth(format!("{z} >= {least} && {y} < {} - 1", extent[1]));
        scope.unread.push(Value::choice(&is_inside, x, y.arithmetic('*', Value::int(7)).arithmetic('+', z)));
        Some(statements)
    }

    fn declare_array(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let (name, ty, length) = (self.name("f"), self.any_type(), self.random.between(2, 5));
        let mut local = Local { pattern: format!("{name}[#]"), ty, length };
        let statements = if self.random.percent(35) {
            let given = self.random.between(1, length.min(3));
            let values: Vec<_> = (0..given).map(|_| self.leaf(scope).assignable_to(ty).text).collect();
            let declaration = scope.declare(&ty.to_string(), &name, &format!("[{length}]"));
            vec![line(format!("{declaration} = {{{}}};", values.join(", ")))]
        } else {
            let mut dimensions = format!("[{length}]");
            if length == 4 && self.random.percent(50) {
                (dimensions, local.pattern) = ("[2][2]".into(), format!("{name}[(#) / 2][(#) % 2]"));
            }
            let mut inner = scope.inner();
            let (head, counter) = self.counted_loop(&mut inner, Value::int(length));
            let value = self.leaf(&inner).arithmetic('+', counter.clone()).assignable_to(ty);
            let fill = block(head, vec![line(format!("{} = {};", local.element(&counter.text), value.text))]);
            vec![
                Statement::Unset { declaration: scope.declare(&ty.to_string(), &name, &dimensions), name },
                fill,
            ]
        };
        self.add_local(scope, local);
        Some(statements)
    }

    pub fn add_local(&mut self, scope: &mut Scope, local: Local) {
        for _ in 0..2 {
            let subscript = self.subscript(scope, local.length);
            scope.unread.push(local.element(&subscript.text));
        }
        scope.locals.push(local);
    }

    /// A struct, which may be loaded whole, changed and stored whole.
    fn declare_record(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let name = self.name("s");
        let array = self
            .random
            .pick_where(&self.arrays, |array| scope.may_read && matches!(array.layout, Layout::Records(_)));
        let ((record, members), value, site) = match array.as_ref().map(|array| (array, array.layout)) {
            Some((array, Layout::Records(record))) => {
                let site = if array.written_fields > 0 {
                    self.own_site(scope, array)?
                } else {
                    self.any_site(scope)
                };
                (record, self.subscripted(array, &Value::int(0), &site, false), Some(site))
            }
            _ => (self.random.pick(&RECORDS), String::new(), None),
        };
        let value = match (site.is_some(), record) {
            (true, _) => value,
            (_, "cell") => format!("{{{}, {{1, (float){}}}}}", self.leaf(scope).text, self.leaf(scope)),
            _ => format!("{{.z = {}, .x = {}}}", self.leaf(scope).text, self.leaf(scope).text),
        };
        let mut statements = vec![line(format!("{} = {value};", scope.declare(record, &name, "")))];
        let member = |(member, ty)| Value::stored(format!("{name}.{member}"), ty);
        let changed = member(self.random.pick(members));
        statements.push(accumulate(&changed, "+=", self.leaf(scope)));
        scope.add_variable(changed);
        scope.add_variable(member(members[0]));
        if record == "cell" {
            scope.locals.push(Local { pattern: format!("{name}.flow[#]"), ty: Type::Float, length: 2 });
        }
        if let Some((array, site)) =
            array.zip(site).filter(|(array, _)| scope.may_write && array.written_fields == array.fields)
        {
            statements
                .push(line(format!("{} = {name};", self.subscripted(&array, &Value::int(0), &site, true))));
        }
        Some(statements)
    }

    /// Loads and stores of one element, each through any of the pointers to it.
    fn store_and_reload(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let array = self
            .random
            .pick_where(&self.arrays, |it| scope.may_write && it.written_fields > 0 && !it.is_write_only)?;
        let (field, site) =
            (Value::int(self.random.below(array.written_fields)), self.own_site(scope, &array)?);
        let mut statements = Vec::new();
        for step in self.random.pick(&["sl", "lsl", "ssl", "scl", "lcl"]).chars() {
            let element = self.element(&array, &field, &site, step != 'l');
            if step == 'l' {
                statements.push(self.define(scope, element.ty, element));
                continue;
            }
            let store = line(format!("{element} = {};", self.leaf(scope).assignable_to(element.ty).text));
            statements.push(match step {
                'c' => block(format!("if ({})", self.condition(scope).text), vec![store]),
                _ => store,
            });
        }
        Some(statements)
    }

    fn early_exit(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let exit = self.random.pick_where(&scope.exits, |_| true)?;
        Some(vec![block(format!("if ({})", self.condition(scope).text), vec![exit])])
    }

    /// A variable for what follows to change, unless there is one.
    fn accumulator(&mut self, scope: &mut Scope) -> Vec<Statement> {
        if scope.variables.len() > scope.first_writable.0 {
            return Vec::new();
        }
        let (ty, value) = (self.any_type(), self.leaf(scope));
        vec![self.define(scope, ty, value)]
    }

    fn branch(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let mut statements = self.accumulator(scope);
        statements.push(block(format!("if ({})", self.condition(scope).text), self.contents(scope)));
        if self.random.percent(15) {
            statements.push(block(format!("else if ({})", self.condition(scope).text), self.contents(scope)));
        }
        if self.random.percent(40) {
            statements.push(block("else", self.contents(scope)));
        }
        Some(statements)
    }

    fn inner_guard(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let mut statements = self.accumulator(scope);
        let guard = self.guard(scope, Duty::None);
        statements.extend(self.guarded(&scope.inner(), &guard, |this, inside| this.contents(inside)));
        Some(statements)
    }

    /// The head of a loop from 0 to below `count`, and its counter, which joins the scope.
    pub fn counted_loop(&mut self, scope: &mut Scope, count: Value) -> (String, Value) {
        let name = self.name("k");
        let k = scope.declare("int", &name, "");
        let head = match self.random.below(10) {
            0 => format!("for ({k} = (int){count} - 1; {name} >= 0; {name}--)"),
            _ => format!("for ({k} = 0; {name} < {count}; {name}++)"),
        };
        let counter = Value::primary(name, Type::Int, (0, (count.range.1 - 1).max(0)));
        scope.constants.push(counter.clone());
        (head, counter)
    }

    fn inner_loop(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let mut statements = self.accumulator(scope);
        let mut inner = scope.inner();
        inner.exits.retain(|exit| !matches!(exit, Statement::Line(text) if text == "continue;"));
        inner.exits.extend([line("continue;"), line("break;")]);
        let count = match self.random.below(20) {
            0..8 => Value::int(self.random.between(2, 3)),
            8 => Value::int(self.random.pick(&[1, 5, 40])),
            9..13 => self.geometry.steps(),
            13..15 if scope.may_read => self.mask(scope).bitwise('&', Value::int(3)),
            13..17 => scope.at[2].clone().wrapped(Value::int(4)),
            form => {
                let rounds = self.name("rounds");
                statements.push(line(format!("int {rounds} = 0;")));
                scope.declare("int", &rounds, "");
                let condition = format!("while ({} && {rounds}++ < 3)", self.condition(scope));
                let body = self.contents(&inner);
                statements.extend(match form {
                    17 => vec![block("do", body), line(condition + ";")],
                    _ => vec![block(condition, body)],
                });
                scope.unread.push(Value::primary(rounds, Type::Int, (0, 4)));
                return Some(statements);
            }
        };
        let (head, _) = self.counted_loop(&mut inner, count);
        let mut body = self.contents(&inner);
        if self.random.percent(35) {
            let exit = self.early_exit(&mut inner)?;
            let at = if self.random.percent(60) { 0 } else { body.len() };
            body.splice(at..at, exit);
        }
        statements.push(block(head, body));
        Some(statements)
    }

    fn switch(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let mut statements = self.accumulator(scope);
        let selector = match self.random.below(4) {
            0 => self.geometry.steps(),
            1 if scope.may_read => self.mask(scope),
            2 => scope.at[2].clone(),
            _ => self.leaf(scope).reduced(4),
        };
        let mut labels =
            ["case 0:", "case 1: case 3:", self.random.pick(&["default:", "default:", "case 2:"])];
        labels.rotate_left(self.random.below(3));
        let mut body = Vec::new();
        for label in labels {
            body.push(block(label, self.effect(&mut scope.inner())));
            match self.random.below(10) {
                0..7 => body.push(line("break;")),
                7 => body.extend(self.random.pick_where(&scope.exits, |_| true)),
                _ => {}
            }
        }
        statements.push(block(format!("switch ({})", selector.text), body));
        Some(statements)
    }
}
