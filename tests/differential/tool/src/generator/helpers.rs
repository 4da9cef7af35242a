//! Calls. Each makes a new helper, whose scope is what the call passes to it.

use super::memory::Ownership;
use super::scope::{Access, Exit, Level, Scalar, Scope};
use super::scratch::{Layout, Scratch};
use super::{Generator, Hazard};
use crate::tree::{File, Function, Item, Linkage, Statement};
use crate::value::{Type, Value};

const DEEPEST_CALL: usize = 3;

/// A call that is being made.
struct Call {
    caller_file: File,
    linkage: Linkage,
    scope: Scope,
    parameters: Vec<String>,
    arguments: Vec<String>,
}

impl Call {
    fn pass(&mut self, parameter: String, argument: &str) {
        self.parameters.push(parameter);
        self.arguments.push(argument.into());
    }
}

impl Generator {
    fn begin_call(&mut self, caller: &Scope, level: Level, result: Option<Type>) -> Call {
        let external = if self.has_opaque_calls { 8 } else { 0 };
        let linkage = self.random.weighted(&[
            (5, Linkage::Static),
            (2, Linkage::Inline),
            (1, Linkage::Unmarked),
            (external, Linkage::External),
        ]);
        let file = match (linkage, caller.file) {
            (Linkage::External, File::Kernels) => File::Helpers,
            (Linkage::External, File::Helpers) => File::Kernels,
            (_, file) => file,
        };
        let scope = Scope { call_depth: caller.call_depth + 1, ..Scope::new(file, level, result) };
        Call { caller_file: caller.file, linkage, scope, parameters: Vec::new(), arguments: Vec::new() }
    }

    fn pass_value(&mut self, call: &mut Call, value: Value) {
        let (name, ty) = (self.name("a"), self.any_type());
        call.scope.add_variable(&name, ty);
        call.pass(format!("{ty} {name}"), &value.assignable_to(ty).text);
    }

    /// Defines the helper, and returns the text of the call.
    fn finish_call(&mut self, caller: &Scope, call: Call) -> String {
        let mut callee = self.define_helper(&call);
        if self.has_opaque_calls && self.random.percent(20) {
            callee = format!("({} ? {callee} : {})", self.condition(caller), self.define_helper(&call));
        } else if self.has_opaque_calls && self.random.percent(25) {
            let pointer = self.global_name("pointer");
            let declaration = format!("{} = {callee}", signature(&call, &format!("(*{pointer})")));
            self.items.push(Item::Variable { file: call.caller_file, keyword: "__target__", declaration });
            callee = pointer;
        }
        format!("{callee}({})", call.arguments.join(", "))
    }

    fn define_helper(&mut self, call: &Call) -> String {
        let callers_hoisted = std::mem::take(&mut self.hoisted);
        let mut scope = call.scope.clone();
        let mut body = self.statements(&mut scope, 0, 2);
        let last = if scope.has_lanes && scope.level != Level::Lane {
            self.ilp(&mut scope)
        } else {
            self.assignment(&mut scope)
        };
        body.extend(last.into_iter().flatten());
        if let Exit::Function(Some(ty)) = scope.exit {
            body.push(self.return_value(&scope, ty));
        }
        body.splice(0..0, std::mem::replace(&mut self.hoisted, callers_hoisted));
        let name = self.global_name("helper");
        let signature = signature(call, &name);
        self.items.push(Item::Function(Function {
            file: scope.file,
            linkage: call.linkage,
            signature,
            body,
        }));
        name
    }

    /// A call with no side effect, which takes `argument`.
    pub fn pure_call(&mut self, caller: &Scope, argument: Value) -> Value {
        if caller.call_depth >= DEEPEST_CALL || self.budget == 0 {
            return argument;
        }
        self.budget -= 1;
        let ty = self.any_type();
        let mut call = self.begin_call(caller, Level::Lane, Some(ty));
        let second = self.leaf(caller);
        self.pass_value(&mut call, argument);
        self.pass_value(&mut call, second);
        Value::stored(self.finish_call(caller, call), ty)
    }

    pub fn call_statement(&mut self, caller: &mut Scope) -> Option<Vec<Statement>> {
        if caller.call_depth >= DEEPEST_CALL {
            return None;
        }
        let result = self.random.percent(30).then(|| self.any_type());
        let mut call = self.begin_call(caller, caller.level, result);
        call.scope.has_lanes = caller.has_lanes;
        let value = self.leaf(caller);
        self.pass_value(&mut call, value);
        if self.random.percent(60) {
            self.pass_memory(&mut call, caller);
        }
        if let Some(lane) = &caller.lane {
            call.pass("int lane".into(), &lane.text);
            call.scope.lane = Some(Value::primary("lane", Type::Int, lane.range));
        }
        self.pass_scratches(&mut call, caller);
        if let Some(place) = self.random.percent(50).then(|| self.scalar_place(caller)).flatten() {
            let name = self.name("state");
            call.pass(format!("{} *{name}", place.ty), &format!("&{place}"));
            call.scope.scalars.push(Scalar {
                value: Value::stored(format!("(*{name})"), place.ty),
                access: Access::Writable,
            });
        }
        let text = self.finish_call(caller, call);
        let Some(ty) = result else { return Some(vec![Statement::Line(format!("{text};"))]) };
        let name = self.name("t");
        caller.add_variable(&name, ty);
        Some(vec![Statement::Line(format!("{ty} {name} = {text};"))])
    }

    fn pass_memory(&mut self, call: &mut Call, caller: &Scope) {
        if let Some(site) = &caller.site {
            call.pass("int site".into(), &site.text);
            call.scope.site = Some(Value::primary("site", Type::Int, site.range));
        }
        for array in caller.arrays.iter().filter(|_| self.random.percent(60)) {
            call.pass(array.declaration(""), &array.name);
            call.scope.arrays.push(array.clone());
        }
        if call.scope.arrays.iter().any(|array| array.ownership == Ownership::Permuted) {
            call.pass("const int *permutation".into(), "permutation");
        }
    }

    fn pass_scratches(&mut self, call: &mut Call, caller: &Scope) {
        let mut passed: Vec<(String, Scratch, bool)> = Vec::new();
        for _ in 0..self.random.between(1, 3) {
            let again = passed
                .last()
                .and_then(|(_, last, _)| caller.scratches.iter().find(|it| it.root == last.root));
            let scratch = match again.filter(|_| self.dares(Hazard::AliasedScratch)) {
                Some(again) => Some(again.clone()),
                None => self
                    .random
                    .pick_where(&caller.scratches, |it| passed.iter().all(|(_, old, _)| old.root != it.root)),
            };
            let Some(scratch) = scratch else { break };
            let name = self.name("p");
            let row =
                self.random.percent(70).then(|| self.row_pointer(caller, &scratch, name.clone())).flatten();
            match row {
                Some((pointer, view)) => passed.push((pointer, view, true)),
                None if scratch.has_struct() => {}
                None => passed.push((scratch.name.clone(), Scratch { name, ..scratch }, false)),
            }
        }
        for (argument, view, is_pointer) in &passed {
            let is_alone = !view.is_target_memory()
                && passed.iter().filter(|(_, it, _)| it.root == view.root).count() == 1;
            let restrict = if is_alone && self.random.percent(30) { "restrict " } else { "" };
            let is_pointer = *is_pointer || (view.layout == Layout::NoLanes && self.random.percent(50));
            call.pass(
                if is_pointer { format!("{} *{restrict}{}", view.ty, view.name) } else { view.declaration() },
                argument,
            );
            call.scope.scratches.push(view.clone());
        }
    }
}

fn signature(call: &Call, name: &str) -> String {
    let result = if let Exit::Function(Some(ty)) = call.scope.exit { ty.to_string() } else { "void".into() };
    format!("{result} {name}({})", call.parameters.join(", "))
}
