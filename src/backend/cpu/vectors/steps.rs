//! Steps as C statements. A run of steps under one mask is skipped if no lane is in that.

use super::helper::letters;
use super::types::{element, real_literal};
use super::values::Operands;
use super::writer::Writer;
use crate::ir::Intrinsic;
use crate::vector::{Access, Action, Call, Callee, Carried, Level, Loop, Mask, Op, Scalar, Step, Value};

/// A shorter run of computations takes less time than a branch that may be mispredicted.
const SHORTEST_SKIPPED: usize = 8;

impl Writer<'_> {
    pub fn steps(&mut self, mut steps: &[Step]) {
        while let [step, rest @ ..] = steps {
            self.token = step.span.start;
            let count = self.guarded_run(steps);
            if count == 0 {
                self.step(step);
            }
            steps = if count == 0 { rest } else { &steps[count..] };
        }
    }

    /// Writes the first steps in an `if`, if they need one or are worth one, and gives their number.
    fn guarded_run(&mut self, steps: &[Step]) -> usize {
        let masks = &mut self.graph.masks;
        let mask = masks.within(steps[0].mask, self.known);
        let (uniform, some) = (masks.project(mask, Level::Vector), masks.and(self.entered, self.known));
        let uniform = masks.within(uniform, self.known);
        let guard = match mask {
            Mask::NONE => return 1,
            _ if uniform != Mask::ALL => uniform,
            _ if masks.implies(some, mask) => return 0,
            _ => mask,
        };
        let is_inside = |step: &&Step| {
            let own = masks.and(step.mask, self.known);
            masks.implies(own, guard)
        };
        let run = &steps[..steps.iter().take_while(is_inside).count()];
        let is_needed = match &steps[0].action {
            Action::Compute(_) => false,
            Action::Load(access) | Action::Store(access) => guard == uniform || !self.can_mask(access),
            _ => true,
        };
        let is_slow = |step: &Step| matches!(step.action, Action::Compute(value) if matches!(self.graph[value].op, Op::Maths(..)));
        if !is_needed
            && !run.iter().any(is_slow)
            && run.len() < if guard == uniform { 2 } else { SHORTEST_SKIPPED }
        {
            return 0;
        }
        let heading = format!("if ({})", self.any(guard));
        self.block(&heading, guard, |this| {
            match guard == uniform {
                true => this.known = this.graph.masks.and(this.known, guard),
                false => this.entered = guard,
            }
            this.steps(run);
        });
        run.len()
    }

    fn step(&mut self, step: &Step) {
        match &step.action {
            Action::Compute(value) => _ = self.value(*value, step.mask),
            Action::Load(access) => self.load(access, step.mask),
            Action::Store(access) => self.store(access, step.mask),
            Action::Accumulate(operation, access) => self.accumulate(*operation, access, step.mask),
            Action::Call(call) => self.call(call, step.mask),
            Action::Loop(inner) => self.inner_loop(inner, step.mask),
        }
    }

    fn call(&mut self, call: &Call, mask: Mask) {
        let spell = |ty| if ty == Scalar::Pointer { "void *" } else { element(ty) };
        let types: Vec<&str> =
            call.arguments.iter().map(|&argument| spell(self.graph[argument].ty)).collect();
        call.arguments.iter().for_each(|&argument| self.graph.name(argument, &"argument".into()));
        let result = call.result.map(|result| self.graph[result].ty);
        let mut operands = Operands::new(self, mask);
        let mut arguments: Vec<String> =
            call.arguments.iter().map(|&it| operands.in_lane(it, "tdp_lane")).collect();
        let callee = match call.callee {
            Callee::Function(function) => operands.writer.program.functions[function].name.to_string(),
            Callee::Atomic(operation) => {
                arguments[0] = format!("({} *){}", types[1], arguments[0]);
                operation.spelling().to_owned()
            }
            Callee::Pointer(pointer) => {
                let parameters = if types.is_empty() { "void".into() } else { types.join(", ") };
                format!(
                    "(({} (*)({parameters})){})",
                    result.map_or("void", spell),
                    operands.in_lane(pointer, "tdp_lane")
                )
            }
        };
        let test = if self.runs_all_lanes(mask) {
            String::new()
        } else {
            format!("if ({} >> tdp_lane & 1) ", self.bits(mask))
        };
        let target = call.result.map_or(String::new(), |value| {
            let ty = self.graph[value].ty;
            format!(
                "{}[tdp_lane] = ({})",
                self.give(value, format!("({}){{0}}", self.lanes.vector(ty))),
                element(ty)
            )
        });
        if let Some(shapes) = &call.shapes {
            self.call_with_vectors(call, &letters(shapes), mask);
        }
        let otherwise = if call.shapes.is_some() { "else " } else { "" };
        let each = format!("{otherwise}for (tdp_lane = 0; tdp_lane < {}; tdp_lane++)", self.lanes.0);
        self.line(format!("{each} {test}{target}{callee}({});", arguments.join(", ")));
    }

    /// The `if` that calls the callee's form for vectors, where it has one for these arguments and all lanes run.
    fn call_with_vectors(&mut self, call: &Call, shapes: &str, mask: Mask) {
        let function = match call.callee {
            Callee::Pointer(pointer) => self.value(pointer, mask).code,
            Callee::Function(id) => format!("(tdp_word)&{}", self.program.functions[id].name),
            Callee::Atomic(_) => return,
        };

        let (helper, slots, count) =
            (self.fresh_name("helper"), self.fresh_name("slots"), call.arguments.len());
        let lookup = format!("tdp_helper *{helper} = tdp_find_helper({function}, \"{shapes}\");");
        if self.hoists {
            self.launch.line(lookup, self.token)
        } else {
            self.line(lookup)
        }
        self.line(format!("tdp_i64x4 {slots}[{}];", count + 1));
        for (position, &argument) in call.arguments.iter().enumerate() {
            let (ty, vector) = (self.lanes.vector(self.graph[argument].ty), self.vector(argument, mask).code);
            self.line(format!("TDP_AT({ty}, {slots} + {position}) = {vector};"));
        }
        let is_whole =
            if self.runs_all_lanes(mask) { String::new() } else { format!("{} == 15 && ", self.bits(mask)) };
        let result = call.result.map_or("(void)0".into(), |result| {
            format!("{} = TDP_AT({}, {slots} + {count})", self.value(result, mask).code, self.type_of(result))
        });
        self.line(format!("if ({is_whole}{helper} && {helper}({slots})) {result};"));
    }

    fn accumulate(&mut self, operation: Intrinsic, access: &Access, mask: Mask) {
        let (ty, lanes) = (access.ty(self.graph), self.lanes);
        let (least, most) = if ty.is_signed() { ty.range() } else { (0, -1) };
        let neutral = match (operation, ty.is_float()) {
            (Intrinsic::AtomicAdd, true) => real_literal(-0.0, ty),
            (Intrinsic::AtomicMin, true) => real_literal(f64::INFINITY, ty),
            (_, true) => real_literal(f64::NEG_INFINITY, ty),
            (Intrinsic::AtomicAdd, false) => "0".into(),
            (Intrinsic::AtomicMin, false) => format!("{:#x}ul", most as u64),
            (_, false) => format!("{:#x}ul", least as u64),
        };
        let (total, is_used, vector) =
            (self.fresh_name("total"), self.fresh_name("is_used"), lanes.vector(ty));
        self.launch.line(format!("{vector} {total} = {};", lanes.splat(ty, &neutral)), self.token);
        self.launch.line(format!("int {is_used} = 0;"), self.token);
        self.graph.name(access.values[0], &"value".into());
        let mut operands = Operands::new(self, mask);
        let (value, address) = (operands.vector(access.values[0]), operands.address(&access.address));
        let unsigned = lanes.vector(Scalar::Unsigned(ty.bytes()));
        let mut next = match operation {
            Intrinsic::AtomicAdd if ty.is_float() => format!("{total} + {value}"),
            Intrinsic::AtomicAdd => format!("({vector})(({unsigned}){total} + ({unsigned}){value})"),
            Intrinsic::AtomicMin => lanes.select(ty, &format!("{value} < {total}"), &value, &total),
            _ => lanes.select(ty, &format!("{value} > {total}"), &value, &total),
        };
        if !self.runs_all_lanes(mask) {
            next = lanes.select(ty, &self.active(mask, ty.bytes()), &next, &total);
        }
        self.line(format!("{total} = {next}, {is_used} = 1;"));
        let (name, own, count) = (operation.spelling(), element(ty), lanes.0);
        self.endings.push(format!(
            "for (tdp_lane = 0; {is_used} && tdp_lane < {count}; tdp_lane++) {name}(({own} *)({address}), {total}[tdp_lane]);"
        ));
    }

    /// As the variable `like` holds it.
    fn as_held_by(&mut self, like: Value, value: Value, demand: Mask) -> String {
        if self.graph.varies(like) { self.vector(value, demand).code } else { self.value(value, demand).code }
    }

    fn inner_loop(&mut self, inner: &Loop, mask: Mask) {
        let truth = self.lanes.bytes(Scalar::Truth);
        let running = inner.running.map(|test| {
            let first = self.active(mask, truth);
            self.give(test, first)
        });
        let mut carried = Vec::new();
        for &Carried { current, first, .. } in &inner.carried {
            let first = self.as_held_by(current, first, mask);
            carried.push(self.give(current, first));
        }
        let results: Vec<String> = inner
            .results
            .iter()
            .map(|&(result, _)| self.give(result, format!("({}){{0}}", self.type_of(result))))
            .collect();
        self.block("for (;;)", Mask::NONE, |this| {
            let is_running =
                inner.running.map_or(Mask::ALL, |test| this.graph.masks.of_test(test, Level::Lane));
            this.entered = this.graph.masks.and(mask, is_running);
            this.steps(&inner.body);
            let heading = format!("if (!{})", this.any(inner.again));
            this.block(&heading, Mask::NONE, |this| {
                for (name, &(result, last)) in results.iter().zip(&inner.results) {
                    let last = this.as_held_by(result, last, inner.leaving);
                    this.line(format!("{name} = {last};"));
                }
                this.line("break;");
            });
            // All are worked out before any is assigned, since each may read another.
            let mut nexts = Vec::new();
            for (name, it) in carried.iter().zip(&inner.carried) {
                nexts.push((name, this.type_of(it.current), this.as_held_by(it.current, it.next, it.mask)));
            }
            nexts.extend(
                running
                    .iter()
                    .map(|name| (name, this.lanes.vector(Scalar::Truth), this.active(inner.again, truth))),
            );
            let mut assignments = Vec::new();
            for (name, ty, next) in nexts {
                let copy = this.fresh_name("next");
                this.line(format!("{ty} {copy} = {next};"));
                assignments.push(format!("{name} = {copy};"));
            }
            assignments.into_iter().for_each(|assignment| this.line(assignment));
        });
    }
}
