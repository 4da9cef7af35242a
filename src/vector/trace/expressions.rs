//! Expressions. One of a struct's type has a value for each scalar in it, and a void one has none.

use super::state::Cell;
use super::{Traced, Tracer};
use crate::ir::{
    BinaryOp, Expr, ExprKind, Initializer, Rank, StmtKind, Symbol, Type, TypeKind, UnaryOp, constant,
};
use crate::vector::{Mask, Op, Polynomial, Scalar, Value, remedies};

impl Tracer<'_> {
    pub(super) fn value(&mut self, expression: &Expr) -> Traced<Value> {
        match self.evaluate(expression)?[..] {
            [value] if expression.ty.is_scalar() => Ok(value),
            _ => self.unsupported_type(&expression.ty),
        }
    }

    /// The lanes where it is not zero.
    pub(super) fn condition(&mut self, expression: &Expr) -> Traced<Mask> {
        match &expression.kind {
            ExprKind::Unary(UnaryOp::Not, operand) => {
                let mask = self.condition(operand)?;
                Ok(self.graph.masks.not(mask))
            }
            ExprKind::Binary(operator, left, right) if operator.is_logical() => {
                let (first, is_and) = (self.condition(left)?, *operator == BinaryOp::And);
                let mut second = if is_and { Mask::ALL } else { Mask::NONE };
                self.branch(first, |this, holds| {
                    if holds == is_and {
                        second = this.condition(right)?;
                    }
                    Ok(())
                })?;
                Ok(if is_and {
                    self.graph.masks.and(first, second)
                } else {
                    self.graph.masks.or(first, second)
                })
            }
            ExprKind::Binary(operator, left, right) if operator.is_comparison() => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                let right = self.convert(right, self.graph[left].ty);
                Ok(self.compare(*operator, left, right))
            }
            _ => {
                let value = self.value(expression)?;
                Ok(self.truth(value))
            }
        }
    }

    pub(super) fn evaluate(&mut self, expression: &Expr) -> Traced<Vec<Value>> {
        self.at(expression.span, |this| this.evaluate_here(expression))
    }

    fn evaluate_here(&mut self, expression: &Expr) -> Traced<Vec<Value>> {
        self.count_work()?;
        let ty = &expression.ty;
        let value = match &expression.kind {
            ExprKind::Integer(number, _) | ExprKind::Query(_, Some(number)) => {
                self.graph.integer(*number as i64, self.scalar(ty)?)
            }
            ExprKind::Float(number, spelling) => {
                // Rounded twice, a float's last bit may be wrong.
                let single = spelling.strip_suffix(['f', 'F']).and_then(|digits| digits.parse::<f32>().ok());
                self.graph.real(single.map_or(*number, f64::from), self.scalar(ty)?)
            }
            ExprKind::Named(_, value) | ExprKind::Unary(UnaryOp::Plus, value) => return self.evaluate(value),
            ExprKind::Variable(variable) if ty.is_scalar() && !self.storage.contains_key(variable) => {
                self.read_cell(*variable, Cell::at(0), self.scalar(ty)?)?
            }
            ExprKind::Global(id) if let Some(&position) = self.constants.get(id) => {
                self.graph.add(Op::Argument(position), self.scalar(ty)?)
            }
            ExprKind::CompoundLiteral(initializer) => return self.initial_values(ty, Some(initializer)),
            ExprKind::Member(whole, index) if !whole.outermost_object().is_lvalue() => {
                let (values, start) = (self.evaluate(whole)?, self.member_offset(&whole.ty, *index)?);
                let first = self.leaves(&whole.ty)?.partition_point(|leaf| leaf.0 < start);
                return Ok(values.into_iter().skip(first).take(self.leaves(ty)?.len()).collect());
            }
            _ if expression.is_lvalue() => {
                let address = self.address(expression)?;
                return self.load(&address, ty);
            }
            ExprKind::Unary(UnaryOp::AddressOf, place) => self.address(place).map(|it| self.pointer(it))?,
            _ if let Some(array) = expression.decayed_operand().filter(|_| ty.is_pointer()) => {
                self.address(array).map(|address| self.pointer(address))?
            }
            ExprKind::Convert(_, operand) if ty.is_void() => {
                // `assert` names its condition in a `sizeof`, and unused arrays are cast to void.
                if !matches!(operand.kind, ExprKind::Query(..) | ExprKind::Variable(_)) {
                    self.evaluate(operand)?;
                }
                return Ok(Vec::new());
            }
            ExprKind::Convert(_, operand) if ty.is_aggregate() && ty.matches(&operand.ty) => {
                return self.evaluate(operand);
            }
            ExprKind::Convert(_, operand) => self.value(operand).and_then(|value| self.cast(value, ty))?,
            ExprKind::Unary(UnaryOp::Negate, operand) => {
                self.value(operand).and_then(|it| self.negate(it))?
            }
            ExprKind::Unary(UnaryOp::Complement, operand) => {
                let (value, ones) = (self.value(operand)?, self.graph.integer(-1, self.scalar(ty)?));
                self.arithmetic(BinaryOp::BitXor, value, ones)?
            }
            ExprKind::Binary(BinaryOp::Comma, first, second) => {
                self.evaluate(first)?;
                return self.evaluate(second);
            }
            ExprKind::Binary(operator, left, right)
                if !operator.is_comparison() && !operator.is_logical() =>
            {
                let (a, b) = (self.value(left)?, self.value(right)?);
                self.operate(*operator, (a, &left.ty), (b, &right.ty))?
            }
            ExprKind::Binary(..) | ExprKind::Unary(UnaryOp::Not, _) => {
                let mask = self.condition(expression)?;
                self.graph.flag(mask, Scalar::INT)
            }
            ExprKind::Assign(None, target, value) => {
                let (values, address) = (self.evaluate(value)?, self.address(target)?);
                self.at(target.span, |this| this.store(&address, &target.ty, &values))?;
                return Ok(values);
            }
            ExprKind::Assign(Some(operator), target, operand) => {
                let value = self.value(operand)?;
                self.update(target, *operator, value, &operand.ty)?.1
            }
            ExprKind::Step(step, target) => {
                let is_promoted = ty.integer().is_some_and(|integer| integer.rank < Rank::Int);
                let one_type = if is_promoted || ty.is_pointer() { &self.program.machine.int() } else { ty };
                let one = self.graph.number(1, self.scalar(one_type)?);
                let operator = if step.is_increment { BinaryOp::Add } else { BinaryOp::Subtract };
                let (old, new) = self.update(target, operator, one, one_type)?;
                if step.is_postfix { old } else { new }
            }
            ExprKind::Conditional(condition, Some(then), otherwise) => {
                let condition = self.condition(condition)?;
                self.branch(condition, |this, holds| {
                    let values = this.evaluate(if holds { then } else { otherwise })?;
                    this.state.pass(&values);
                    Ok(())
                })?;
                return self.passed(ty);
            }
            ExprKind::Statements(statements) => {
                let last = statements.iter().rposition(|it| !matches!(it.kind, StmtKind::Empty)).unwrap_or(0);
                return match statements.get(last).map(|last| &last.kind) {
                    _ if ty.is_void() => self.statements(statements).map(|()| Vec::new()),
                    Some(StmtKind::Expr(value)) => {
                        self.statements(&statements[..last])?;
                        if self.is_reached() { self.evaluate(value) } else { self.passed(ty) }
                    }
                    _ => self.obstacle("this statement in an expression", remedies::PLAIN_C),
                };
            }
            ExprKind::Call(callee, arguments) => return self.call(callee, arguments, ty),
            ExprKind::Intrinsic(intrinsic, arguments) => return self.intrinsic(*intrinsic, arguments, ty),
            _ => return self.obstacle("an expression that only the C compiler knows", remedies::PLAIN_C),
        };
        Ok(vec![value])
    }

    /// What the paths that have just met brought. Where none did, it does not matter.
    pub(super) fn passed(&mut self, ty: &Type) -> Traced<Vec<Value>> {
        let values = self.state.take_passed();
        let leaves = if ty.is_void() { Vec::new() } else { self.leaves(ty)? };
        let is_right = values.len() == leaves.len() && self.is_reached();
        Ok(if is_right {
            values
        } else {
            leaves.iter().map(|leaf| self.graph.add(Op::Unset, leaf.1)).collect()
        })
    }

    pub(super) fn cast(&mut self, value: Value, ty: &Type) -> Traced<Value> {
        let scalar = self.scalar(ty)?;
        if ty.integer().is_some_and(|integer| integer.rank == Rank::Bool) {
            let mask = self.truth(value);
            return Ok(self.graph.flag(mask, scalar));
        }
        Ok(self.convert(value, scalar))
    }

    /// A compound assignment. Gives the old value and the new one.
    fn update(
        &mut self,
        target: &Expr,
        operator: BinaryOp,
        operand: Value,
        ty: &Type,
    ) -> Traced<(Value, Value)> {
        let address = self.address(target)?;
        let old = self.at(target.span, |this| this.load_scalar(address.clone(), this.scalar(&target.ty)?))?;
        let common = match self.graph[old].ty {
            Scalar::Pointer => Scalar::Pointer,
            own if operator.is_shift() && own.bytes() >= 4 => own,
            _ if operator.is_shift() => Scalar::INT,
            _ => self.graph[operand].ty,
        };
        let left = self.convert(old, common);
        let new = self.operate(operator, (left, &target.ty), (operand, ty))?;
        let new = self.cast(new, &target.ty)?;
        self.at(target.span, |this| this.store_scalar(address, new))?;
        Ok((old, new))
    }

    fn operate(&mut self, operator: BinaryOp, left: (Value, &Type), right: (Value, &Type)) -> Traced<Value> {
        let sign = if operator == BinaryOp::Subtract { -1 } else { 1 };
        let address = match (left.1.pointee(), right.1.pointee()) {
            (None, None) => return self.arithmetic(operator, left.0, right.0),
            (Some(element), None) => self.element_address(left.0, right.0, element, sign)?,
            (None, Some(element)) => self.element_address(right.0, left.0, element, sign)?,
            (Some(element), Some(_)) => {
                let (bytes, size) = (self.exact(left.0).minus(&self.exact(right.0)), self.size(element)?);
                let (bytes, size) = (self.graph.long(bytes), self.graph.long(size));
                return self.arithmetic(BinaryOp::Divide, bytes, size);
            }
        };
        Ok(self.pointer(address))
    }

    fn element_address(
        &mut self,
        pointer: Value,
        index: Value,
        element: &Type,
        sign: i64,
    ) -> Traced<Polynomial> {
        let size = self.size(element)?;
        let Some(offset) = self.exact(index).times(&size).or_else(|| size.times(&index.into())) else {
            return self.unsupported_type(element);
        };
        Ok(self.exact(pointer).plus_multiple(&offset, sign))
    }

    pub(super) fn address(&mut self, place: &Expr) -> Traced<Polynomial> {
        let op = match &place.kind {
            ExprKind::Variable(variable) => return Ok(self.variable_address(*variable)),
            ExprKind::Global(id) if self.program.globals[*id].is_thread_local => {
                return self.obstacle("a thread-local variable", remedies::AN_ARGUMENT);
            }
            ExprKind::Global(id) => Op::Address(Symbol::Global(*id)),
            ExprKind::Function(id) => Op::Address(Symbol::Function(*id)),
            ExprKind::String(spelling) => Op::String(spelling.clone()),
            ExprKind::Named(_, inner) => return self.address(inner),
            ExprKind::Unary(UnaryOp::Dereference, pointer) => {
                let pointer = self.value(pointer)?;
                return Ok(self.exact(pointer));
            }
            ExprKind::Index(pointer, index) if pointer.ty.is_pointer() => {
                let (pointer, index) = (self.value(pointer)?, self.value(index)?);
                return self.element_address(pointer, index, &place.ty, 1);
            }
            ExprKind::Member(whole, index) => {
                let address = self.address(whole)?;
                self.note_struct(&address, &whole.ty)?;
                return Ok(address.plus(&self.member_offset(&whole.ty, *index)?.into()));
            }
            _ => return self.obstacle("the address of a temporary value", remedies::PLAIN_C),
        };
        Ok(self.graph.add(op, Scalar::Pointer).into())
    }

    /// Without an initialiser, they are zero.
    pub(super) fn initial_values(
        &mut self,
        ty: &Type,
        initializer: Option<&Initializer>,
    ) -> Traced<Vec<Value>> {
        let leaves = self.leaves(ty)?;
        let parts = match initializer {
            None => return Ok(leaves.iter().map(|leaf| self.graph.number(0, leaf.1)).collect()),
            Some(Initializer::Value(value)) if !ty.is_array() => return self.evaluate(value),
            Some(Initializer::Value(_)) => {
                return self.obstacle("an array that a string initialises", remedies::PLAIN_C);
            }
            Some(Initializer::List(parts)) => parts,
        };
        let types: Vec<&Type> = match &*ty.kind {
            TypeKind::Array(element, length) => vec![element; length.count().unwrap_or(0) as usize],
            TypeKind::Record(id) => {
                self.program.records[*id].fields.iter().flatten().map(|it| &it.ty).collect()
            }
            _ => vec![ty],
        };
        let mut values = Vec::new();
        for (position, ty) in (0..).zip(types) {
            values.extend(self.initial_values(ty, parts.get(&position))?);
        }
        Ok(values)
    }

    /// The number that an initialiser of nested arrays puts at an offset.
    pub(super) fn initial_value(
        &mut self,
        ty: &Type,
        whole: &Initializer,
        offset: i64,
    ) -> Traced<Option<Value>> {
        match (whole, ty.element()) {
            (Initializer::Value(value), None)
                if offset == 0 && ty.is_arithmetic() && constant::is_constant(value) =>
            {
                self.value(value).map(Some)
            }
            (Initializer::List(parts), Some(element)) if offset >= 0 => {
                let size = self.constant_size(element)?.max(1);
                let part = parts.get(&((offset / size) as u64));
                part.map_or(Ok(None), |part| self.initial_value(element, part, offset % size))
            }
            _ => Ok(None),
        }
    }
}
