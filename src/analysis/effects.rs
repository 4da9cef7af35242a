//! A summary of each function, made callees first.

use rustc_hash::{FxHashMap, FxHashSet};

use super::accesses::{AccessKind, Memory, ValueClass};
use super::pointers::{Object, Pointers};
use crate::ir::library::Effect;
use crate::ir::{ExprKind, FunctionId, GlobalId, Intrinsic, Node, Piece, Program, StmtKind, UnaryOp};

/// What a piece of code does, with all that it calls in this file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    /// It calls through a pointer, into another file or itself, or has assembly.
    pub runs_unseen_code: bool,
    /// It prints, allocates or may stop the program.
    pub has_outside_effects: bool,
    /// It has atomics, volatile accesses or pragmas, whose order may matter.
    pub synchronises: bool,
    /// It has an ILP, or asks for the number of lanes.
    pub uses_lanes: bool,
    pub has_tlp: bool,
    /// It has a loop other than an ILP.
    pub has_loop: bool,
    /// It declares an array or a struct, or takes a local's address.
    pub has_private_memory: bool,
    /// The number of nodes, were every call inlined.
    pub size: usize,
}

impl Traits {
    fn include(&mut self, callee: Traits) {
        self.runs_unseen_code |= callee.runs_unseen_code;
        self.has_outside_effects |= callee.has_outside_effects;
        self.synchronises |= callee.synchronises;
        self.uses_lanes |= callee.uses_lanes;
        self.has_tlp |= callee.has_tlp;
        self.has_loop |= callee.has_loop;
        self.has_private_memory |= callee.has_private_memory;
        self.size = self.size.saturating_add(callee.size);
    }

    /// Whether the accesses that we can list are all that it does.
    pub fn is_transparent(self) -> bool {
        !(self.runs_unseen_code || self.has_outside_effects || self.synchronises)
    }

    /// Whether the number of running lanes may matter to it.
    pub fn may_use_lanes(self) -> bool {
        self.uses_lanes || self.runs_unseen_code
    }
}

#[derive(Default)]
pub(super) struct Summary {
    /// Those that a caller can see, in order, and whether each is in an ILP.
    pub accesses: Vec<(Object, AccessKind, ValueClass, bool)>,
    traits: Traits,
}

#[derive(Default)]
pub struct Effects {
    pointers: FxHashMap<FunctionId, Pointers>,
    summaries: FxHashMap<FunctionId, Summary>,
    started: FxHashSet<FunctionId>,
    /// At least one function of each cycle of calls.
    recursive: FxHashSet<FunctionId>,
}

impl Effects {
    pub fn new(program: &Program) -> Self {
        let mut effects = Self::default();
        effects.add_new_functions(program);
        effects
    }

    /// Summarises those that a pass has added. The summaries of the others stay as they were.
    pub fn add_new_functions(&mut self, program: &Program) {
        program.definitions().for_each(|(id, ..)| self.summarise(program, id));
    }

    /// Only for one function and what it calls.
    pub fn of(program: &Program, function: FunctionId) -> Self {
        let mut effects = Self::default();
        effects.summarise(program, function);
        effects
    }

    /// For a function that has a definition.
    pub fn memory<'p>(&'p self, program: &'p Program, function: FunctionId) -> Memory<'p> {
        Memory { program, effects: self, pointers: &self.pointers[&function] }
    }

    pub fn of_function(&self, function: FunctionId) -> Traits {
        let unseen = Traits { runs_unseen_code: true, ..Traits::default() };
        self.summary(function).map_or(unseen, |summary| summary.traits)
    }

    /// The static variables that a function, or one that it calls, is certain to have a write to.
    pub fn written_globals(&self, function: FunctionId) -> impl Iterator<Item = GlobalId> {
        let accesses = self.summary(function).into_iter().flat_map(|summary| &summary.accesses);
        accesses.filter_map(|access| {
            if let (Object::Global(global), AccessKind::Write, ..) = access { Some(*global) } else { None }
        })
    }

    /// Whether a call's only effect is its result, which depends on its arguments' values alone.
    pub fn is_pure(&self, program: &Program, id: FunctionId) -> bool {
        let function = &program.functions[id];
        let is_constant = |object: Object| matches!(object, Object::Global(it) if program.globals[it].ty.innermost().qualifiers.constant);
        match (function.library, self.summary(id)) {
            (Some(library), _) => {
                library.effect == Effect::ArgumentsOnly
                    && !function.signature().parameters.iter().any(|it| it.is_pointer())
            }
            (None, Some(summary)) => {
                summary.traits.is_transparent() && summary.accesses.iter().all(|it| is_constant(it.0))
            }
            (None, None) => false,
        }
    }

    pub fn is_recursive(&self, function: FunctionId) -> bool {
        self.recursive.contains(&function)
    }

    pub fn traits(&self, program: &Program, root: Node) -> Traits {
        let mut traits = Traits::default();
        root.walk(&mut |node| {
            traits.size = traits.size.saturating_add(1);
            match node {
                Node::Stmt(statement) => {
                    traits.synchronises |= statement.pragmas.iter().any(|pragma| Piece::is_openmp(pragma));
                    match &statement.kind {
                        StmtKind::Ilp(_) => traits.uses_lanes = true,
                        StmtKind::Tlp(_) | StmtKind::Kernel(_) => traits.has_tlp = true,
                        StmtKind::Declare(id, _) => {
                            let variable = &program.variables[*id];
                            traits.has_private_memory |= !variable.ty.is_scalar();
                            traits.runs_unseen_code |= variable.attributes.has_cleanup;
                        }
                        kind => traits.has_loop |= statement.is_loop() || matches!(kind, StmtKind::Goto(_)),
                    }
                }
                Node::Expr(expression) => {
                    traits.synchronises |=
                        expression.ty.qualifiers.volatile || expression.ty.qualifiers.atomic;
                    match &expression.kind {
                        ExprKind::Call(callee, _) => {
                            traits.include(self.of_callee(program, callee.as_function()))
                        }
                        ExprKind::Intrinsic(Intrinsic::Lanes, _) => traits.uses_lanes = true,
                        ExprKind::Intrinsic(intrinsic, _) => traits.synchronises |= intrinsic.synchronises(),
                        ExprKind::Verbatim(_) => traits.runs_unseen_code = true,
                        ExprKind::CompoundLiteral(_) => traits.has_private_memory = true,
                        ExprKind::Variable(_) => {
                            traits.has_private_memory |= expression.ty.record().is_some()
                        }
                        ExprKind::Unary(UnaryOp::AddressOf, place) => {
                            traits.has_private_memory |= place.outermost_object().as_variable().is_some();
                        }
                        _ => {}
                    }
                }
            }
        });
        traits
    }

    fn of_callee(&self, program: &Program, callee: Option<FunctionId>) -> Traits {
        match (callee, callee.and_then(|callee| program.functions[callee].library)) {
            (_, Some(library)) => Traits {
                has_outside_effects: library.effect == Effect::Outside,
                size: 10,
                ..Traits::default()
            },
            (Some(callee), None) => self.of_function(callee),
            (None, _) => Traits { runs_unseen_code: true, ..Traits::default() },
        }
    }

    pub(super) fn summary(&self, function: FunctionId) -> Option<&Summary> {
        self.summaries.get(&function)
    }

    fn summarise(&mut self, program: &Program, id: FunctionId) {
        let Some(definition) = &program.functions[id].definition else { return };
        if !self.started.insert(id) {
            if !self.summaries.contains_key(&id) {
                self.recursive.insert(id);
            }
            return;
        }
        Node::walk_all(&definition.body, &mut |node| {
            if let Some(ExprKind::Call(callee, _)) = node.as_expression()
                && let Some(callee) = callee.as_function()
            {
                self.summarise(program, callee);
            }
        });
        let keeps_pointers = |callee| {
            let stored = self.pointers.get(&callee).into_iter().flat_map(|pointers| &pointers.stored_outside);
            stored.into_iter().any(|object| matches!(object, Object::Argument(_) | Object::Beyond(_)))
        };
        let pointers = Pointers::new(program, definition, program.functions[id].marks.entry, &keeps_pointers);
        self.pointers.insert(id, pointers);
        let mut summary = Summary::default();
        let mut seen = std::collections::BTreeSet::new();
        for statement in &definition.body {
            summary.traits.include(self.traits(program, Node::Stmt(statement)));
            let accesses = self.memory(program, id).accesses(Node::Stmt(statement)).into_iter();
            let visible = accesses
                .filter(|access| !matches!(access.object, Object::Variable(_) | Object::Temporary(_)));
            let keys = visible.map(|access| (access.object, access.kind, access.class, access.is_in_ilp));
            summary.accesses.extend(keys.filter(|&key| seen.insert(key)));
        }
        self.summaries.insert(id, summary);
    }
}
