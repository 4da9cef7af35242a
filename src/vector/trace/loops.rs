//! Loops: unrolled if their rounds are constant and few, and otherwise kept.

use std::collections::BTreeMap;

use super::state::{Cell, Object, State, Target};
use super::{Traced, Tracer};
use crate::analysis::loops::trip_count;
use crate::ir::{BinaryOp, Expr, Stmt, StmtKind, constant};
use crate::vector::{Action, Carried, Level, Loop, Mask, Op, Polynomial, Scalar, Value, remedies};

const MOST_ROUNDS: u64 = 40;
/// Of a loop that some lanes leave early.
const MOST_ROUNDS_WITH_EXITS: u64 = 8;
/// In nodes of the IR that are visited.
const MOST_UNROLLED_WORK: usize = 30_000;

#[derive(Clone, Copy)]
struct Parts<'a> {
    before: Option<&'a Expr>,
    body: &'a Stmt,
    step: Option<&'a Expr>,
    after: Option<&'a Expr>,
    depth: usize,
}

/// How often each cell that a round hands to the next may change.
type Guesses = BTreeMap<(Object, Cell), (Scalar, Level)>;

/// A cell at the start of a round.
struct Start {
    place: (Object, Cell),
    current: Value,
    /// If all lanes move an index by the same amount, only that amount is carried.
    base: Option<Polynomial>,
    value: Value,
}

impl Tracer<'_> {
    pub(super) fn loop_statement(&mut self, statement: &Stmt) -> Traced<()> {
        let depth = self.enclosing.len();
        let simple = |body| Parts { before: None, body, step: None, after: None, depth };
        let (parts, rounds) = match &statement.kind {
            StmtKind::While(condition, body) => (Parts { before: Some(condition), ..simple(body) }, None),
            StmtKind::DoWhile(body, condition) => (Parts { after: Some(condition), ..simple(body) }, None),
            StmtKind::For(parts) => {
                self.statements(&parts.start)?;
                let (before, step) = (parts.condition.as_ref(), parts.step.as_ref());
                (Parts { before, step, ..simple(&parts.body) }, trip_count(parts))
            }
            _ => return self.obstacle("this loop", remedies::STRUCTURED),
        };
        let is_endless = parts
            .before
            .or(parts.after)
            .is_none_or(|test| constant::integer_value(test).is_some_and(|it| it != 0));
        self.enclosing.push((Target::Break(depth), Some(Target::Continue(depth))));
        if is_endless || rounds.is_some_and(|rounds| rounds > MOST_ROUNDS) || !self.unroll(parts)? {
            self.keep(parts)?;
        }
        self.enclosing.pop();
        self.resume(&Target::Break(depth));
        Ok(())
    }

    /// Gives whether all lanes that were here agreed.
    fn leave_unless(&mut self, test: Option<&Expr>, depth: usize) -> Traced<bool> {
        let Some(test) = test.filter(|_| self.is_reached()) else { return Ok(true) };
        let condition = self.condition(test)?;
        let condition = self.graph.masks.within(condition, self.state.mask);
        if condition != Mask::ALL {
            self.branch(condition, |this, holds| {
                (!holds).then(|| this.park(Target::Break(depth)));
                Ok(())
            })?;
        }
        Ok(matches!(condition, Mask::ALL | Mask::NONE))
    }

    fn body_and_step(&mut self, parts: Parts) -> Traced<()> {
        self.statement(parts.body)?;
        self.resume(&Target::Continue(parts.depth));
        parts.step.filter(|_| self.is_reached()).map_or(Ok(()), |step| self.evaluate(step).map(drop))
    }

    fn unroll(&mut self, parts: Parts) -> Traced<bool> {
        let (entry, steps, parked) = (self.state.clone(), self.steps.len(), self.parked.clone());
        let (has_called_host, work) = (self.shared.has_called_host, self.work);
        for round in 0..=MOST_ROUNDS {
            if !self.leave_unless(parts.before, parts.depth)? {
                break;
            }
            self.body_and_step(parts)?;
            if !self.leave_unless(parts.after, parts.depth)? {
                break;
            }
            if !self.is_reached() {
                return Ok(true);
            }
            let has_exits = self.parked.len() > parked.len();
            if self.work - work > MOST_UNROLLED_WORK || (has_exits && round >= MOST_ROUNDS_WITH_EXITS) {
                break;
            }
        }
        (self.state, self.parked, self.shared.has_called_host) = (entry, parked, has_called_host);
        self.steps.truncate(steps);
        Ok(false)
    }

    /// Guesses that nothing changes, and traces a round again until the guess is right.
    fn keep(&mut self, parts: Parts) -> Traced<()> {
        let (mut entry, steps) = (self.state.clone(), self.steps.len());
        let (mut guesses, mut is_varying) = (Guesses::new(), false);
        self.loop_starts.push(steps);
        // A load may come after a store of the round before.
        self.shared.has_stored = true;
        loop {
            let running = is_varying.then(|| self.graph.define(Scalar::Truth, Level::Lane));
            let is_running = running.map_or(Mask::ALL, |test| self.graph.masks.of_test(test, Level::Lane));
            self.state = entry.clone();
            self.state.mask = self.narrowed(entry.mask, is_running);
            let starts = self.start_round(&guesses);
            let (start, outer) = (self.state.clone(), std::mem::take(&mut self.parked));
            let round = self.round(parts);
            self.drop_avoided_paths();
            let exits = std::mem::replace(&mut self.parked, outer);
            round?;
            let again = self.narrowed(self.state.mask, Mask::ALL);
            let together = self.graph.masks.within(again, start.mask);
            let parts_ways = self.graph.masks.level(together) == Level::Lane;
            let is_right =
                !self.is_reached() || self.check_guesses(&mut guesses, &mut entry, &start, &starts);
            if is_right && (is_varying || !parts_ways) {
                let carried = self.carried(&entry, &starts, again);
                let body = self.steps.split_off(steps);
                let again = if is_varying { again } else { together };
                let kept = Loop { carried, running, body, again, leaving: entry.mask, results: Vec::new() };
                self.loop_starts.pop();
                return self.leave(kept, entry, exits);
            }
            is_varying |= parts_ways;
            self.steps.truncate(steps);
        }
    }

    fn round(&mut self, parts: Parts) -> Traced<()> {
        self.leave_unless(parts.before, parts.depth)?;
        self.body_and_step(parts)?;
        self.leave_unless(parts.after, parts.depth).map(drop)
    }

    fn start_round(&mut self, guesses: &Guesses) -> Vec<Start> {
        let start = |(&(object, cell), &(ty, level)): (&(Object, Cell), &(Scalar, Level))| {
            let first = self.state.get(object, cell).filter(|_| !ty.is_float() && level < Level::Lane);
            let base = first.map(|first| self.graph.polynomial(first));
            let current = self.graph.define(if base.is_some() { Scalar::LONG } else { ty }, level);
            let value =
                base.as_ref().map_or(current, |base| self.graph.sum(base.plus(&current.into()), ty, false));
            if let Object::Variable(variable) = object {
                self.graph.name(current, &self.program.variables[variable].name);
            }
            self.state.set(object, cell, value);
            Start { place: (object, cell), current, base, value }
        };
        guesses.iter().map(start).collect()
    }

    fn next(&mut self, start: &Start) -> Value {
        let value = self.state.get(start.place.0, start.place.1).unwrap_or(start.value);
        let value = self.graph.within(value, self.state.mask);
        match &start.base {
            Some(base) => self.graph.long(self.graph.polynomial(value).minus(base)),
            None => value,
        }
    }

    fn check_guesses(
        &mut self,
        guesses: &mut Guesses,
        entry: &mut State,
        start: &State,
        starts: &[Start],
    ) -> bool {
        let mut is_right = true;
        for (object, cell, value) in self.state.changes_from(start) {
            let (place, first) = ((object, cell), entry.get(object, cell));
            if first == Some(self.poison) {
                continue;
            }
            if value == self.poison {
                entry.set(object, cell, value);
                guesses.remove(&place);
                is_right = false;
                continue;
            }
            let ty = self.graph[value].ty;
            let varies = match starts.iter().find(|start| start.place == place) {
                Some(start) => {
                    let next = self.next(start);
                    self.graph.varies(next)
                }
                None if ty.is_float() => {
                    self.graph.varies(value) || first.is_some_and(|it| self.graph.varies(it))
                }
                None => first.is_none() && self.graph.varies(value),
            };
            let level = if varies { Level::Lane } else { Level::Vector };
            if guesses.get(&place).is_none_or(|guess| guess.1 < level) {
                guesses.insert(place, (ty, level));
                is_right = false;
            }
        }
        is_right
    }

    fn carried(&mut self, entry: &State, starts: &[Start], mask: Mask) -> Vec<Carried> {
        let carried = |start: &Start| {
            let first = match entry.get(start.place.0, start.place.1) {
                _ if start.base.is_some() => self.graph.integer(0, Scalar::LONG),
                Some(first) => first,
                None => self.graph.add(Op::Unset, self.graph[start.current].ty),
            };
            let next = if self.is_reached() { self.next(start) } else { start.current };
            Carried { current: start.current, first, next, mask }
        };
        starts.iter().map(carried).collect()
    }

    /// Each lane keeps what it had in the round that it left in, and goes where it was going.
    fn leave(&mut self, mut kept: Loop, mut entry: State, exits: Vec<(Target, State)>) -> Traced<()> {
        let mut targets: Vec<Target> = Vec::new();
        let body = std::mem::replace(&mut self.steps, std::mem::take(&mut kept.body));
        self.state.mask = Mask::NONE;
        for (target, mut state) in exits.into_iter().rev() {
            let number = targets.iter().position(|known| *known == target).unwrap_or(targets.len());
            targets.extend((number == targets.len()).then_some(target));
            state.set(Object::Exit, Cell::at(0), self.graph.integer(number as i64, Scalar::INT));
            self.join(state);
        }
        kept.body = std::mem::replace(&mut self.steps, body);
        if !self.is_reached() {
            return self.obstacle("a loop that never ends", remedies::AN_EXIT);
        }
        for (object, cell, value) in self.state.changes_from(&entry) {
            if value == self.poison || self.graph[value].level == Level::Constant && object == Object::Exit {
                entry.set(object, cell, value);
                continue;
            }
            let (ty, mut last) = (self.graph[value].ty, value);
            if kept.running.is_some() {
                let (current, first) = (self.graph.define(ty, Level::Lane), self.graph.add(Op::Unset, ty));
                last = self.graph.add(Op::Select(self.state.mask, value, current), ty);
                kept.carried.push(Carried { current, first, next: last, mask: entry.mask });
            }
            let result = self.graph.define(ty, self.graph[last].level);
            if let Object::Variable(variable) = object {
                self.graph.name(result, &self.program.variables[variable].name);
            }
            kept.results.push((result, last));
            entry.set(object, cell, result);
        }
        if kept.running.is_none() {
            kept.leaving = self.graph.masks.without(entry.mask, kept.again);
        }
        let exit = entry.get(Object::Exit, Cell::at(0)).unwrap_or(self.poison);
        entry.clear(Object::Exit);
        self.state = entry;
        self.push(Action::Loop(Box::new(kept)));
        let last = targets.pop();
        for (number, target) in (0..).zip(targets) {
            let number = self.graph.integer(number, Scalar::INT);
            let is_taken = self.compare(BinaryOp::Equal, exit, number);
            self.branch(is_taken, |this, holds| {
                holds.then(|| this.go_on_to(target.clone()));
                Ok(())
            })?;
        }
        last.into_iter().for_each(|target| self.go_on_to(target));
        Ok(())
    }

    fn go_on_to(&mut self, target: Target) {
        if !matches!(target, Target::Return(_)) {
            self.state.clear(Object::Passing);
        }
        self.park(target);
    }
}
