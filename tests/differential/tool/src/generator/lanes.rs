//! ILPs.

use super::scope::{Access, Level, Loop, Scope};
use super::statements::accumulate;
use super::{Generator, Hazard, MOST_LANES};
use crate::tree::{Index, Statement};
use crate::value::{Type, Value};

impl Generator {
    /// Turns a scope into that of an ILP's body.
    pub fn enter_ilp(&mut self, scope: &mut Scope) -> Index {
        let ty =
            self.random.weighted(&[(20, Type::Int), (1, Type::Unsigned), (1, Type::Long), (1, Type::Short)]);
        let index = self.index("v", &ty.to_string());
        let lane = Value::primary(&index.name, ty, (0, MOST_LANES as i128 - 1));
        if scope.level == Level::Chunk {
            scope.site = scope.site.take().map(|base| base.arithmetic('+', lane.clone()));
        } else {
            // These lanes stand for no sites of their own.
            scope.site = None;
            scope.interior = None;
            scope.arrays.clear();
            scope.scratches.retain(|scratch| !scratch.is_target_memory());
        }
        scope.restrict_writes(Access::SharedByLanes);
        scope.lane = Some(lane);
        scope.level = Level::Lane;
        scope.innermost_loop = Loop::Ilp;
        scope.is_in_ilp = true;
        index
    }

    pub fn ilp(&mut self, scope: &mut Scope) -> Option<Vec<Statement>> {
        let is_nested = scope.level == Level::Lane;
        if !scope.has_lanes || (is_nested && !self.dares(Hazard::NestedIlp)) {
            return None;
        }
        let mut inner = scope.clone();
        let lane = self.enter_ilp(&mut inner);
        let mut body = Vec::new();
        if self.random.percent(25) {
            body.push(self.outer_temporary(scope, &mut inner));
        }
        body.extend(self.statements(&mut inner, 0, 2));
        body.extend(self.assignment(&mut inner).into_iter().flatten());
        if scope.level == Level::Chunk && self.dares(Hazard::PlainLaneLoop) {
            let head = format!("for ({lane} = 0; {0} < targetLanes(); {0}++)", lane.name);
            return Some(vec![Statement::Block { head, body }]);
        }
        Some(vec![Statement::Ilp { lane, body }])
    }

    /// A variable from the top of the function, which each lane sets before it reads it.
    fn outer_temporary(&mut self, outer: &mut Scope, inner: &mut Scope) -> Statement {
        let (name, ty) = (self.name("t"), self.any_type());
        self.hoisted.push(Statement::Unset { declaration: format!("{ty} {name}"), name: name.clone() });
        let value = self.expression(inner, 2).assignable_to(ty);
        inner.add_variable(&name, ty);
        if self.dares(Hazard::LastValue) {
            outer.add_variable(&name, ty);
        }
        Statement::Line(format!("{name} = {};", value.text))
    }

    /// Adds the private variables into target memory, where the harness sees them.
    pub fn publish(&mut self, scope: &Scope) -> Vec<Statement> {
        let mut inner = scope.clone();
        let index = (scope.level == Level::Chunk).then(|| self.enter_ilp(&mut inner));
        let lane = index.as_ref().map_or("0", |index| &index.name);
        let scalars = scope.scalars.iter().filter(|scalar| scalar.access != Access::ReadOnly);
        let mut values: Vec<Value> = scalars.map(|scalar| scalar.value.clone()).collect();
        for scratch in scope.scratches.iter().filter(|scratch| scratch.name == scratch.root) {
            values.extend((0..scratch.rows).map(|row| scratch.element(&Value::int(row), lane)));
        }
        let mut body = Vec::new();
        for group in values.chunks(3) {
            // A huge integer would round the other terms away.
            let terms = group
                .iter()
                .map(|term| if term.ty.is_real() { term.clone() } else { term.clone().reduced(8191) });
            let sum = terms.reduce(|sum, term| sum.arithmetic('+', term));
            body.extend(self.memory_place(&inner).zip(sum).map(|(place, sum)| accumulate(&place, "+=", sum)));
        }
        match index {
            Some(lane) if !body.is_empty() => vec![Statement::Ilp { lane, body }],
            _ => body,
        }
    }
}
