//! What each pointer in a function may point at, without regard to the order of statements.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::ir::{
    Definition, Expr, ExprKind, FunctionId, GlobalId, Node, Program, StmtKind, Type, TypeKind, UnaryOp,
    VariableId, constant,
};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Object {
    Variable(VariableId),
    /// A compound literal or the result of `alloca`, by where it stands.
    Temporary(Span),
    /// What a helper's parameter points at, which may be private to the caller.
    Argument(VariableId),
    /// What is reached from there through further pointers.
    Beyond(VariableId),
    Global(GlobalId),
    /// Target memory.
    Shared,
}

impl Object {
    /// Whether all chunks see the same object.
    pub fn is_shared(self) -> bool {
        matches!(self, Object::Global(_) | Object::Shared)
    }
}

pub type Objects = BTreeSet<Object>;

#[derive(Default)]
pub struct Pointers {
    held_by: FxHashMap<VariableId, Objects>,
    /// Objects whose addresses went where we cannot follow them.
    escaped: Objects,
    /// Those among them that were certainly put in memory, not just made an integer.
    pub stored_outside: Objects,
}

fn may_hold_pointer(program: &Program, ty: &Type) -> bool {
    match &*ty.innermost().kind {
        TypeKind::Void | TypeKind::Integer(_) | TypeKind::Float(_) | TypeKind::Complex(_) => false,
        TypeKind::Record(id) => (program.records[*id].fields.as_ref())
            .is_none_or(|all| all.iter().any(|field| may_hold_pointer(program, &field.ty))),
        _ => true,
    }
}

impl Pointers {
    /// `keeps_pointers` tells the callees that store their arguments where they outlast the call.
    pub fn new(
        program: &Program,
        definition: &Definition,
        is_entry: bool,
        keeps_pointers: &dyn Fn(FunctionId) -> bool,
    ) -> Self {
        let mut pointers = Self::default();
        for &parameter in &definition.parameters {
            if may_hold_pointer(program, &program.variables[parameter].ty) {
                pointers.held_by.insert(
                    parameter,
                    [if is_entry { Object::Shared } else { Object::Argument(parameter) }].into(),
                );
            }
        }
        let mut flows = Vec::new();
        Node::walk_all(&definition.body, &mut |node| {
            let moves_pointer = match (node, node.as_statement()) {
                (_, Some(StmtKind::Declare(variable, Some(_)))) => {
                    may_hold_pointer(program, &program.variables[*variable].ty)
                }
                (Node::Expr(expression), _) => match &expression.kind {
                    ExprKind::Assign(None, ..) | ExprKind::CompoundLiteral(_) => {
                        may_hold_pointer(program, &expression.ty)
                    }
                    ExprKind::Convert(_, operand) => {
                        operand.ty.is_pointer() && expression.ty.integer().is_some_and(|it| it.bytes >= 4)
                    }
                    kind => matches!(kind, ExprKind::Call(..)),
                },
                _ => false,
            };
            flows.extend(moves_pointer.then_some(node));
        });
        loop {
            let before = pointers.size();
            flows.iter().for_each(|&node| pointers.follow(program, node, keeps_pointers));
            if pointers.size() == before {
                return pointers;
            }
        }
    }

    fn size(&self) -> usize {
        self.escaped.len() + self.held_by.values().map(Objects::len).sum::<usize>()
    }

    fn follow(&mut self, program: &Program, node: Node, keeps_pointers: &dyn Fn(FunctionId) -> bool) {
        match (node.as_statement(), node.as_expression()) {
            (Some(StmtKind::Declare(variable, _)), _) => {
                self.store([Object::Variable(*variable)].into(), self.targets_of_children(program, node));
            }
            (_, Some(ExprKind::Assign(_, target, value))) => {
                self.store(self.objects(program, target), self.targets(program, value))
            }
            (_, Some(ExprKind::Call(callee, _))) => {
                // The callee may store any pointer that it can reach in anything that can hold one.
                let mut reached = self.reachable(self.targets_of_children(program, node));
                if callee.as_function().is_some_and(keeps_pointers) {
                    self.store([Object::Shared].into(), reached.clone());
                }
                let holders = reached.iter().copied().filter(|object| {
                    matches!(object, Object::Variable(id) if may_hold_pointer(program, &program.variables[*id].ty))
                });
                for holder in holders.collect::<Vec<_>>() {
                    reached.insert(Object::Shared);
                    self.store(
                        [holder].into(),
                        reached.iter().copied().filter(|&other| other != holder).collect(),
                    );
                }
            }
            _ => self
                .escaped
                .extend(self.targets_of_children(program, node).iter().filter(|target| !target.is_shared())),
        }
    }

    fn store(&mut self, holders: Objects, targets: Objects) {
        for holder in holders {
            match holder {
                Object::Variable(variable) => self.held_by.entry(variable).or_default().extend(&targets),
                _ => {
                    let private = targets.iter().filter(|target| !target.is_shared());
                    self.escaped.extend(private.clone());
                    self.stored_outside.extend(private.filter(|_| holder.is_shared()));
                }
            }
        }
    }

    /// What the pointers stored in an object may point at.
    pub fn held_by(&self, holder: Object) -> Objects {
        let own = match holder {
            Object::Variable(variable) => return self.held_by.get(&variable).cloned().unwrap_or_default(),
            Object::Argument(parameter) | Object::Beyond(parameter) => Object::Beyond(parameter),
            Object::Temporary(_) | Object::Global(_) | Object::Shared => Object::Shared,
        };
        self.escaped.iter().copied().chain([own]).collect()
    }

    /// These objects, and all that pointers lead to from them.
    pub fn reachable(&self, mut objects: Objects) -> Objects {
        let mut pending: Vec<Object> = objects.iter().copied().collect();
        while let Some(holder) = pending.pop() {
            pending.extend(self.held_by(holder).into_iter().filter(|&held| objects.insert(held)));
        }
        objects
    }

    /// The objects that an lvalue may lie in.
    pub fn objects(&self, program: &Program, place: &Expr) -> Objects {
        match &place.outermost_object().kind {
            ExprKind::Variable(variable) => [Object::Variable(*variable)].into(),
            ExprKind::Global(global) => [Object::Global(*global)].into(),
            ExprKind::CompoundLiteral(_) => [Object::Temporary(place.outermost_object().span)].into(),
            ExprKind::Index(pointer, _) | ExprKind::Unary(UnaryOp::Dereference, pointer) => {
                self.targets(program, pointer)
            }
            _ => Objects::new(),
        }
    }

    /// What the pointers in a value may point at.
    pub fn targets(&self, program: &Program, value: &Expr) -> Objects {
        if !may_hold_pointer(program, &value.ty) {
            return Objects::new();
        }
        if let Some(array) = value.decayed_operand() {
            return self.objects(program, array);
        }
        match &value.kind {
            ExprKind::Unary(UnaryOp::AddressOf, place) => self.objects(program, place),
            _ if value.is_lvalue() => {
                self.objects(program, value).into_iter().flat_map(|holder| self.held_by(holder)).collect()
            }
            ExprKind::Convert(_, number) if number.ty.is_integer() && !constant::is_constant(number) => {
                self.held_by(Object::Shared)
            }
            ExprKind::Call(callee, _)
                if callee.as_function().is_some_and(|id| program.functions[id].name.ends_with("alloca")) =>
            {
                [Object::Temporary(value.span)].into()
            }
            ExprKind::Call(..) | ExprKind::Verbatim(_) => {
                let mut reached = self.reachable(self.targets_of_children(program, Node::Expr(value)));
                reached.insert(Object::Shared);
                reached
            }
            ExprKind::Conditional(_, Some(then), otherwise) => {
                &self.targets(program, then) | &self.targets(program, otherwise)
            }
            _ => self.targets_of_children(program, Node::Expr(value)),
        }
    }

    fn targets_of_children(&self, program: &Program, node: Node) -> Objects {
        let mut all = Objects::new();
        node.for_each_child(&mut |child| {
            all.extend(match child {
                Node::Expr(value) => self.targets(program, value),
                Node::Stmt(_) => self.targets_of_children(program, child),
            });
        });
        all
    }
}
