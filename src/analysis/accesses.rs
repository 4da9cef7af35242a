//! The reads and writes that a piece of code makes, those of its callees among them.

use super::effects::Effects;
use super::pointers::{Object, Objects, Pointers};
use crate::ir::{
    Expr, ExprKind, Float, Intrinsic, Node, Piece, Program, Stmt, StmtKind, Type, TypeKind, UnaryOp,
    VariableId,
};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AccessKind {
    Read,
    Write,
    /// By code that we cannot see, or through a pointer that may lead elsewhere.
    MaybeWrite,
}

/// By C's rules, accesses of two different classes are to different objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ValueClass {
    Integer(u8),
    Float(Float),
    Pointer,
    Any,
}

impl ValueClass {
    pub fn of(program: &Program, place: &Expr) -> Self {
        let is_in_union = std::iter::successors(place.enclosing_object(), |whole| whole.enclosing_object())
            .any(|whole| whole.ty.record().is_some_and(|record| program.records[record].is_union));
        match *place.ty.kind {
            _ if is_in_union => Self::Any,
            TypeKind::Integer(integer) if integer.bytes > 1 => Self::Integer(integer.bytes),
            TypeKind::Float(float) => Self::Float(float),
            TypeKind::Pointer(_) => Self::Pointer,
            _ => Self::Any,
        }
    }

    pub fn may_overlap(self, other: Self) -> bool {
        self == other || self == Self::Any || other == Self::Any
    }
}

#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub object: Object,
    pub kind: AccessKind,
    pub class: ValueClass,
    pub is_in_ilp: bool,
    /// An lvalue that holds all that is touched, where one is written out.
    pub place: Option<&'a Expr>,
    pub span: Span,
}

impl Access<'_> {
    pub fn is_read(&self) -> bool {
        self.kind == AccessKind::Read
    }

    pub fn variable(&self) -> Option<VariableId> {
        if let Object::Variable(variable) = self.object { Some(variable) } else { None }
    }
}

/// One function's view of memory.
#[derive(Clone, Copy)]
pub struct Memory<'p> {
    pub(super) program: &'p Program,
    pub(super) effects: &'p Effects,
    pub(super) pointers: &'p Pointers,
}

impl Memory<'_> {
    /// In an order that they could happen in, if every branch were taken once.
    pub fn accesses<'a>(self, node: Node<'a>) -> Vec<Access<'a>> {
        let mut collector = Collector { memory: self, is_in_ilp: false, found: Vec::new() };
        collector.node(node);
        collector.found
    }

    pub fn accesses_in<'a>(self, statements: &'a [Stmt]) -> Vec<Access<'a>> {
        statements.iter().flat_map(|statement| self.accesses(Node::Stmt(statement))).collect()
    }

    /// The objects that pointers lead to from a variable, in any number of steps.
    pub fn reachable_from(self, variable: VariableId) -> impl Iterator<Item = Object> {
        self.pointers.reachable(self.pointers.held_by(Object::Variable(variable))).into_iter()
    }

    /// Whether the object's address may have been stored outside the function's own variables.
    pub fn has_escaped(self, object: Object) -> bool {
        self.pointers.stored_outside.contains(&object)
    }

    /// The objects that pointers stored in a variable may point at.
    pub fn held_by(self, variable: VariableId) -> impl Iterator<Item = Object> {
        self.pointers.held_by(Object::Variable(variable)).into_iter()
    }
}

struct Collector<'p, 'a> {
    memory: Memory<'p>,
    is_in_ilp: bool,
    found: Vec<Access<'a>>,
}

impl<'a> Collector<'_, 'a> {
    fn node(&mut self, node: Node<'a>) {
        let statement = match node {
            Node::Expr(expression) => return self.value(expression),
            Node::Stmt(statement) => statement,
        };
        match &statement.kind {
            StmtKind::Declare(variable, Some(_)) => {
                self.children(node);
                self.define(*variable, statement.span);
            }
            StmtKind::For(parts) => {
                parts.start.iter().for_each(|start| self.node(Node::Stmt(start)));
                parts.condition.iter().for_each(|condition| self.value(condition));
                self.node(Node::Stmt(&parts.body));
                parts.step.iter().for_each(|step| self.value(step));
            }
            StmtKind::Tlp(tlp) => {
                self.value(&tlp.extent);
                self.define(tlp.index.variable, tlp.index.span);
                self.node(Node::Stmt(&tlp.body));
            }
            StmtKind::Ilp(ilp) => {
                self.define(ilp.lane.variable, ilp.lane.span);
                let was_in_ilp = std::mem::replace(&mut self.is_in_ilp, true);
                self.node(Node::Stmt(&ilp.body));
                self.is_in_ilp = was_in_ilp;
            }
            // A name in a pragma is no access.
            _ => {
                let named = statement
                    .pragmas
                    .iter()
                    .flatten()
                    .filter(|piece| matches!(piece, Piece::Expr(_)))
                    .count();
                let mut seen = 0;
                node.for_each_child(&mut |child| {
                    seen += 1;
                    if seen > named {
                        self.node(child);
                    }
                });
            }
        }
    }

    fn children(&mut self, node: Node<'a>) {
        node.for_each_child(&mut |child| self.node(child));
    }

    fn define(&mut self, variable: VariableId, span: Span) {
        self.add([Object::Variable(variable)].into(), AccessKind::Write, ValueClass::Any, None, span);
    }

    fn add(
        &mut self,
        objects: Objects,
        kind: AccessKind,
        class: ValueClass,
        place: Option<&'a Expr>,
        span: Span,
    ) {
        let kind = if kind == AccessKind::Write && objects.len() > 1 { AccessKind::MaybeWrite } else { kind };
        let is_in_ilp = self.is_in_ilp;
        self.found.extend(objects.into_iter().map(|object| Access {
            object,
            kind,
            class,
            is_in_ilp,
            place,
            span,
        }));
    }

    fn touch(&mut self, place: &'a Expr, kind: AccessKind) {
        let Memory { program, pointers, .. } = self.memory;
        // Most accesses are these, which need no set.
        if let Some(variable) = place.outermost_object().as_variable() {
            let (object, class, is_in_ilp) =
                (Object::Variable(variable), ValueClass::of(program, place), self.is_in_ilp);
            return self.found.push(Access {
                object,
                kind,
                class,
                is_in_ilp,
                place: Some(place),
                span: place.span,
            });
        }
        self.add(
            pointers.objects(program, place),
            kind,
            ValueClass::of(program, place),
            Some(place),
            place.span,
        );
    }

    /// Evaluates what an lvalue's address depends on.
    fn locate(&mut self, place: &'a Expr) {
        match (&place.kind, place.enclosing_object()) {
            (ExprKind::Index(_, index), Some(whole)) => {
                self.locate(whole);
                self.value(index);
            }
            (_, Some(whole)) => self.locate(whole),
            _ if place.is_lvalue() => self.children(Node::Expr(place)),
            _ => self.value(place),
        }
    }

    fn value(&mut self, value: &'a Expr) {
        if let Some(array) = value.decayed_operand() {
            return self.locate(array);
        }
        match &value.kind {
            ExprKind::Unary(UnaryOp::AddressOf, place) => self.locate(place),
            _ if value.is_lvalue() => {
                self.locate(value);
                self.touch(value, AccessKind::Read);
            }
            ExprKind::Assign(None, target, new) => {
                self.value(new);
                self.locate(target);
                self.touch(target, AccessKind::Write);
            }
            ExprKind::Assign(Some(_), target, _) | ExprKind::Step(_, target) => {
                self.children(Node::Expr(value));
                self.touch(target, AccessKind::Write);
            }
            ExprKind::Call(callee, arguments) => {
                self.children(Node::Expr(value));
                self.call(callee, arguments, value.span);
            }
            ExprKind::Intrinsic(intrinsic, arguments) => {
                self.children(Node::Expr(value));
                self.intrinsic(*intrinsic, arguments);
            }
            ExprKind::Verbatim(_) => Node::Expr(value).for_each_child(&mut |child| {
                self.node(child);
                if let Node::Expr(operand) = child {
                    self.touch(operand, AccessKind::MaybeWrite);
                    self.unseen_use(operand);
                }
            }),
            _ => self.children(Node::Expr(value)),
        }
    }

    /// An access to what an argument points at.
    fn through(&mut self, argument: &'a Expr, kind: AccessKind, class: ValueClass) {
        let Memory { program, pointers, .. } = self.memory;
        let mut pointer = argument;
        while let (ExprKind::Convert(_, inner), None) = (&pointer.kind, pointer.decayed_operand()) {
            pointer = inner;
        }
        let whole_variable = match &pointer.kind {
            ExprKind::Unary(UnaryOp::AddressOf, place) if place.as_variable().is_some() => Some(&**place),
            _ => None,
        };
        self.add(
            pointers.targets(program, argument),
            kind,
            class,
            pointer.decayed_operand().or(whole_variable),
            argument.span,
        );
    }

    fn beyond(&mut self, argument: &'a Expr, kind: AccessKind, class: ValueClass) {
        let Memory { program, pointers, .. } = self.memory;
        let holders = pointers.targets(program, argument).into_iter();
        self.add(
            pointers.reachable(holders.flat_map(|holder| pointers.held_by(holder)).collect()),
            kind,
            class,
            None,
            argument.span,
        );
    }

    fn unseen_use(&mut self, argument: &'a Expr) {
        self.through(argument, AccessKind::Read, ValueClass::Any);
        if !is_read_only(&argument.ty) {
            self.through(argument, AccessKind::MaybeWrite, ValueClass::Any);
        }
        self.beyond(argument, AccessKind::Read, ValueClass::Any);
        self.beyond(argument, AccessKind::MaybeWrite, ValueClass::Any);
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &'a [Expr]) {
        let int = ValueClass::Integer(4);
        match (intrinsic, arguments) {
            (Intrinsic::Coords3D, [coords, extent, _]) => {
                self.through(extent, AccessKind::Read, int);
                self.through(coords, AccessKind::Write, int);
            }
            (Intrinsic::Index3D, [.., extent]) => self.through(extent, AccessKind::Read, int),
            (Intrinsic::Copy, [to, from, _]) => {
                self.through(from, AccessKind::Read, ValueClass::Any);
                self.through(to, AccessKind::Write, ValueClass::Any);
            }
            (Intrinsic::AtomicLoad, [number]) => self.through(number, AccessKind::Read, ValueClass::Any),
            (Intrinsic::AtomicReplace, [number, expected, wanted]) => {
                for address in [number, expected] {
                    self.through(address, AccessKind::Read, ValueClass::Any);
                    self.through(address, AccessKind::Write, ValueClass::Any);
                }
                self.through(wanted, AccessKind::Read, ValueClass::Any);
            }
            (_, [number, _]) if intrinsic.synchronises() => {
                self.through(number, AccessKind::Read, ValueClass::Any);
                self.through(number, AccessKind::Write, ValueClass::Any);
            }
            _ => {}
        }
    }

    fn call(&mut self, callee: &Expr, arguments: &'a [Expr], span: Span) {
        let Memory { program, effects, pointers } = self.memory;
        let function = callee.as_function();
        if let Some(library) = function.and_then(|function| program.functions[function].library) {
            let ty = library.ty(&program.machine);
            let parameters = ty.signature().map_or(&[][..], |signature| &signature.parameters);
            let is_output = |position: usize| {
                parameters.get(position).is_some_and(|ty| ty.is_pointer() && !is_read_only(ty))
            };
            for (position, argument) in arguments.iter().enumerate().rev() {
                self.through(
                    argument,
                    if is_output(position) { AccessKind::Write } else { AccessKind::Read },
                    ValueClass::Any,
                );
            }
            return;
        }
        let known = function.and_then(|function| {
            Some((effects.summary(function)?, program.functions[function].definition.as_ref()?))
        });
        let Some((summary, definition)) = known else {
            arguments.iter().for_each(|argument| self.unseen_use(argument));
            for kind in [AccessKind::Read, AccessKind::MaybeWrite] {
                self.add(pointers.held_by(Object::Shared), kind, ValueClass::Any, None, span);
            }
            return;
        };
        arguments.iter().skip(definition.parameters.len()).for_each(|extra| self.unseen_use(extra));
        let was_in_ilp = self.is_in_ilp;
        let argument_for =
            |parameter| arguments.get(definition.parameters.iter().position(|&own| own == parameter)?);
        for &(object, kind, class, is_in_ilp) in &summary.accesses {
            self.is_in_ilp = was_in_ilp || is_in_ilp;
            match object {
                Object::Argument(parameter) => {
                    argument_for(parameter).into_iter().for_each(|it| self.through(it, kind, class))
                }
                Object::Beyond(parameter) => {
                    argument_for(parameter).into_iter().for_each(|it| self.beyond(it, kind, class))
                }
                Object::Shared => self.add(pointers.held_by(Object::Shared), kind, class, None, span),
                _ => self.add([object].into(), kind, class, None, span),
            }
        }
        self.is_in_ilp = was_in_ilp;
    }
}

fn is_read_only(pointer: &Type) -> bool {
    pointer.pointee().is_some_and(|pointee| pointee.innermost().qualifiers.constant)
}
