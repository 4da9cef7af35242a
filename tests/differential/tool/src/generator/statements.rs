//! Plain C statements, and the menu of all statements at each level.

use super::scope::{Access, Exit, Level, Loop, Scope};
use super::{FIELDS, Generator, Hazard};
use crate::tree::Statement;
use crate::value::{Type, Value};

/// Makes one kind of statement, or nothing where the scope does not allow it.
type Maker = fn(&mut Generator, &mut Scope) -> Option<Vec<Statement>>;

/// Each maker, after its weights at the serial, chunk and lane levels.
const SIMPLE: &[([usize; 3], Maker)] = &[
    ([10, 6, 10], Generator::declare_scalar),
    ([4, 8, 2], Generator::declare_scratch),
    ([1, 2, 0], Generator::declare_pointer_to_scratch),
    ([0, 2, 0], Generator::declare_pointer_to_memory),
    ([20, 12, 40], Generator::assignment),
    ([1, 3, 5], Generator::early_exit),
    ([1, 2, 2], Generator::count_atomically),
    ([3, 30, 2], Generator::ilp),
];

/// These draw on the budget.
const NESTING: &[([usize; 3], Maker)] = &[
    ([4, 5, 10], Generator::branch),
    ([4, 8, 6], Generator::inner_loop),
    ([0, 1, 1], Generator::switch),
    ([0, 1, 1], Generator::skip_by_goto),
    ([0, 0, 7], Generator::halo_guard),
    ([0, 2, 0], Generator::lane_mask),
    ([2, 12, 6], Generator::call_statement),
];

impl Generator {
    pub fn statements(&mut self, scope: &mut Scope, least: usize, most: usize) -> Vec<Statement> {
        (0..self.random.between(least, most)).flat_map(|_| self.statement(scope)).collect()
    }

    fn statement(&mut self, scope: &mut Scope) -> Vec<Statement> {
        let nesting = if self.budget > 0 { NESTING } else { &[] };
        let entries = SIMPLE.iter().map(|entry| (entry, 0)).chain(nesting.iter().map(|entry| (entry, 1)));
        let menu: Vec<_> =
            entries.map(|((weights, maker), cost)| (weights[scope.level as usize], (maker, cost))).collect();
        loop {
            let (maker, cost) = self.random.weighted(&menu);
            let budget = self.budget;
            self.budget = budget.saturating_sub(cost);
            match maker(self, scope) {
                Some(statements) => return statements,
                None => self.budget = budget,
            }
        }
    }

    /// A block that ends in an assignment, so that what it declares tends to matter.
    pub fn block(&mut self, head: String, mut scope: Scope) -> Statement {
        let mut body = self.statements(&mut scope, 0, 2);
        let last =
            if scope.level == Level::Chunk { self.ilp(&mut scope) } else { self.assignment(&mut scope) };
        body.extend(last.into_iter().flatten());
        Statement::Block { head, body }
    }

    pub fn declare_scalar(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let (name, ty) = (self.name("t"), self.any_type());
        let value = self.expression(scope, 2).assignable_to(ty);
        scope.add_variable(&name, ty);
        Some(vec![Statement::Line(format!("{ty} {name} = {};", value.text))])
    }

    pub fn scalar_place(&mut self, scope: &Scope) -> Option<Value> {
        let scalar = self.random.pick_where(&scope.scalars, |scalar| scalar.access != Access::ReadOnly)?;
        (scalar.access == Access::Writable || self.dares(Hazard::CarriedScalar)).then_some(scalar.value)
    }

    pub fn assignment(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let place = (0..4).find_map(|_| match self.random.below(3) {
            0 => self.scalar_place(scope),
            1 => self.scratch_place(scope),
            _ => self.memory_place(scope),
        })?;
        let depth = self.random.between(1, 3);
        let value = self.expression(scope, depth);
        Some(vec![self.update(place, value)])
    }

    /// Most updates keep a trace of the old value, so that earlier faults stay visible.
    fn update(&mut self, place: Value, value: Value) -> Statement {
        let ty = place.ty;
        Statement::Line(match self.random.below(10) {
            0..3 => format!("{place} = {};", value.assignable_to(ty).text),
            3..6 => {
                let factor = if ty.is_real() { Value::stored("0.75f", Type::Float) } else { Value::int(3) };
                let mixed = place.clone().arithmetic('*', factor).arithmetic('+', value);
                format!("{place} = {};", mixed.assignable_to(ty).text)
            }
            6 if !ty.is_real() => format!("{place}{};", self.random.pick(&["++", "--"])),
            _ => return accumulate(&place, self.random.pick(&["+=", "-="]), value),
        })
    }

    fn branch(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let head = format!("if ({})", self.condition(scope).text);
        let mut statements = vec![self.block(head, scope.clone())];
        if self.random.percent(40) {
            statements.push(self.block("else".into(), scope.clone()));
        }
        Some(statements)
    }

    /// The head of a loop from 0 to below `count`, and its counter, which joins the scope.
    pub fn counted_loop(&mut self, scope: &mut Scope, count: Value) -> (String, Value) {
        let index = self.index("k", "int");
        let name = &index.name;
        let head = match self.random.below(8) {
            0 => format!("for ({index} = (int){count} - 1; {name} >= 0; {name}--)"),
            _ => format!("for ({index} = 0; {name} < {count}; {name}++)"),
        };
        let counter = Value::primary(name, Type::Int, (0, (count.range.1 - 1).max(0)));
        scope.add_constant(counter.clone());
        scope.innermost_loop = Loop::Plain;
        (head, counter)
    }

    pub fn trip_count(&mut self, scope: &Scope) -> Value {
        match self.random.below(6) {
            0 => scope.steps(),
            1 => self.leaf(scope).wrapped(Value::int(FIELDS + 1)),
            _ => Value::int(self.random.between(2, FIELDS)),
        }
    }

    fn inner_loop(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let mut inner = scope.clone();
        if self.random.percent(15) {
            let (fuel, condition) = (self.name("fuel"), self.condition(scope));
            inner.innermost_loop = Loop::Plain;
            let repeat = self.block(format!("while ({condition} && {fuel}-- > 0)"), inner);
            return Some(vec![Statement::Line(format!("int {fuel} = 3;")), repeat]);
        }
        let count = self.trip_count(scope);
        let (head, _) = self.counted_loop(&mut inner, count);
        Some(vec![self.block(head, inner)])
    }

    fn switch(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let head = format!("switch ({})", self.leaf(scope).reduced(3).text);
        let mut body = Vec::new();
        for label in ["case 0:", "case 1:", "default:"] {
            body.push(self.block(label.into(), scope.clone()));
            body.extend(self.random.percent(60).then(|| Statement::Line("break;".into())));
        }
        Some(vec![Statement::Block { head, body }])
    }

    fn skip_by_goto(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let label = self.name("skip");
        let jump = Statement::Line(format!("if ({}) goto {label};", self.condition(scope).text));
        Some(vec![jump, self.block(String::new(), scope.clone()), Statement::Line(format!("{label}:;"))])
    }

    fn early_exit(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let exit = self.exit(scope)?;
        Some(vec![Statement::Block {
            head: format!("if ({})", self.condition(scope).text),
            body: vec![exit],
        }])
    }

    /// `continue`, `break` or `return`.
    pub fn exit(&mut self, scope: &Scope) -> Option<Statement> {
        let line = |text: &str| Some(Statement::Line(text.into()));
        match (self.random.below(3), scope.innermost_loop) {
            (0, Loop::Tlp | Loop::Ilp | Loop::Plain) => line("continue;"),
            (1, Loop::Plain) => line("break;"),
            (1, Loop::Ilp) if self.dares(Hazard::LeavingIlp) => line("break;"),
            (2, _) if !scope.is_in_ilp || self.dares(Hazard::LeavingIlp) => match scope.exit {
                Exit::Chunk => Some(Statement::EndChunk),
                Exit::Function(None) => line("return;"),
                Exit::Function(Some(ty)) => Some(self.return_value(scope, ty)),
            },
            _ => None,
        }
    }

    pub fn return_value(&mut self, scope: &Scope, ty: Type) -> Statement {
        Statement::Line(format!("return {};", self.expression(scope, 2).assignable_to(ty).text))
    }
}

/// `+=` or `-=`, with a term too small to make a signed integer overflow.
pub fn accumulate(place: &Value, operator: &str, term: Value) -> Statement {
    let term = match place.ty {
        ty if ty.is_real() => term,
        ty if ty.wraps() => term.whole(),
        _ => term.reduced(251),
    };
    Statement::Line(format!("{place} {operator} {};", term.text))
}
