//! Runs a nest in a fixed number of workers, each with its own partial results and scratch memory.

use super::build::{
    assignment, block, counting, define, define_count, scalar_count, section_range, size_of, substitute,
    writable,
};
use super::driver::Driver;
use super::entries::Loans;
use super::iterations::{counters_at, identity, loop_over};
use super::launch::{Axis, product};
use super::nest::Nest;
use super::scalars::Role;
use crate::analysis::loops;
use crate::ir::{
    BinaryOp, Conversion, Expr, Initializer, Item, Node, NodeMut, Program, Stmt, StmtKind, Stride, Type,
    TypeKind, VariableId, layout,
};
use crate::passes;
use crate::source::Span;
use crate::syntax::directives::Operator;

/// In bytes. A larger private array is in temporary memory, and not on a thread's stack.
const LARGEST_LOCAL: u64 = 16 << 10;

/// In bytes. Cores that write closer together than this slow each other down.
const CACHE_LINES: i128 = 128;

/// The pieces of a worker's code, and of the host's around the launch.
struct Crew {
    worker: Expr,
    count: Expr,
    /// The temporary memory that each worker needs.
    bytes: Expr,
    sizes: Vec<Stmt>,
    allocations: Vec<Stmt>,
    start: Vec<Stmt>,
    end: Vec<Stmt>,
    combinations: Vec<Stmt>,
    span: Span,
}

fn is_too_large(program: &Program, variable: VariableId) -> bool {
    let ty = &program.variables[variable].ty;
    ty.is_variable_length() || layout::of(program, ty).is_some_and(|it| it.size > LARGEST_LOCAL)
}

impl Driver<'_, '_> {
    fn local_arrays(&self, nest: &Nest) -> Vec<VariableId> {
        let mut found = Vec::new();
        Node::Stmt(&nest.body).walk(&mut |node| match node.as_statement() {
            Some(&StmtKind::Declare(variable, None))
                if self.lowering.is_apart() && is_too_large(self.lowering.program, variable) =>
            {
                found.push(variable)
            }
            _ => {}
        });
        found
    }

    pub(super) fn needs_scratch(&self, nest: &Nest) -> bool {
        nest.own_memory.iter().any(|it| is_too_large(self.lowering.program, it.0))
            || !self.local_arrays(nest).is_empty()
    }

    /// The first `shared` axes are divided among the workers.
    pub(super) fn in_workers(&mut self, nest: &Nest, axes: &[Axis], shared: usize) -> Vec<Stmt> {
        let (span, is_apart, program) =
            (axes[0].of.span, self.lowering.is_apart(), &mut *self.lowering.program);
        let (worker, count) = (
            program.add_variable("worker", program.machine.int(), span),
            program.add_variable("workers", program.machine.int().constant(), span),
        );
        let (worker_value, count_value, bytes) =
            (program.variable(worker, span), program.variable(count, span), program.int(0, span));
        let (sizes, allocations, start, end, combinations) = Default::default();
        let mut crew = Crew {
            worker: worker_value,
            count: count_value,
            bytes,
            sizes,
            allocations,
            start,
            end,
            combinations,
            span,
        };
        // On a CPU, the loops that keep their order stay outside, and each worker takes a strip of the parallel one.
        let (mut loans, mut body) =
            (Loans::default(), if is_apart { nest.iteration() } else { nest.body.clone() });
        if !is_apart {
            self.mark_inner_loops(&mut body);
        }
        let scratch = self.move_to_scratch(nest, &mut body, &mut crew);
        for (operator, item) in &nest.memory_reductions {
            self.reduce_array(*operator, item, &mut body, &mut crew);
        }
        for &(variable, role) in &nest.roles {
            if let Role::Reduction { operator, .. } = role {
                self.reduce_scalar(operator, variable, &mut crew, &mut loans);
            }
        }
        let work = loops::work(self.lowering.program, Node::Stmt(&nest.iteration())).unwrap_or(0);
        let statements = match nest.skipped.is_empty() || is_apart {
            true => {
                let iteration = self.iteration(nest, axes, body, &scratch, &mut loans);
                self.share(nest, axes, shared, &mut crew, iteration)
            }
            false => self.strip(nest, axes, body, &scratch, &mut crew, &mut loans),
        };
        let (program, total) = (&*self.lowering.program, product(self, &axes[..shared]));
        let work = program.calculate(
            product(self, &axes[shared..]),
            BinaryOp::Multiply,
            program.number(work.min(1 << 20).into(), span),
        );
        // A strip must be wide enough for vectors, and for cache lines of its own.
        let most = if nest.skipped.is_empty() || is_apart {
            total
        } else {
            program.calculate(
                program.calculate(total, BinaryOp::Divide, program.int(64, span)),
                BinaryOp::Add,
                program.int(1, span),
            )
        };
        let wanted = self.lowering.runtime_call(
            "tdp_worker_count",
            vec![most, work, crew.bytes.clone()],
            self.lowering.program.long_type(),
            span,
        );
        crew.sizes.push(Stmt::declare(count, Some(wanted.coerce(&crew.count.ty)), span));
        self.use_block_size(axes, &mut loans);
        self.report_schedule(axes, shared, false);
        let first = crew
            .allocations
            .first()
            .and_then(|it| Node::Stmt(it).declared_variable())
            .map(|it| self.lowering.program.variable(it, span));
        let release = first.map(|first| self.lowering.runtime_statement("tdp_release", vec![first], span));
        let (_, call) = self.entry(
            "loop",
            worker,
            crew.count,
            Stride::Task,
            [crew.start, statements, crew.end].concat(),
            span,
        );
        [
            crew.sizes,
            crew.allocations,
            loans.before,
            vec![call],
            loans.after,
            crew.combinations,
            Vec::from_iter(release),
        ]
        .concat()
    }

    /// A core takes one run of neighbouring iterations.
    fn range(&mut self, total: Expr, crew: &mut Crew) -> [Expr; 2] {
        let program = &mut *self.lowering.program;
        [("first", 0), ("end", 1)].map(|(name, next)| {
            let number = program.calculate(crew.worker.clone(), BinaryOp::Add, program.int(next, crew.span));
            let edge = program.calculate(
                program.calculate(total.clone(), BinaryOp::Multiply, number),
                BinaryOp::Divide,
                crew.count.clone(),
            );
            define_count(program, &mut crew.start, name, Expr { span: crew.span, ..edge })
        })
    }

    fn share(
        &mut self,
        nest: &Nest,
        axes: &[Axis],
        shared: usize,
        crew: &mut Crew,
        iteration: Vec<Stmt>,
    ) -> Vec<Stmt> {
        let (total, span) = (product(self, &axes[..shared]), crew.span);
        let body = self.inside_loops(nest, &axes[shared..], iteration);
        // A GPU's neighbouring threads take neighbouring iterations.
        let range = match self.lowering.is_apart() {
            true => [crew.worker.clone(), total, crew.count.clone()],
            false => {
                let [first, end] = self.range(total, crew);
                if shared == 1 {
                    let mut whole = loop_over(self.lowering.program, &axes[0], [first, end], body);
                    if axes.len() == 1 {
                        self.mark_simd(&mut whole, nest, axes[0].of.stores_contiguously, false);
                    }
                    return vec![whole];
                }
                [first, end, self.lowering.program.int(1, span)]
            }
        };
        let program = &mut *self.lowering.program;
        let site = program.add_variable("site", program.long_type(), span);
        let body = [counters_at(program, &axes[..shared], program.variable(site, span)), body].concat();
        vec![counting(program, site, range, false, body)]
    }

    /// Inside the skipped loops, the worker's part of the outermost parallel one.
    fn strip(
        &mut self,
        nest: &Nest,
        axes: &[Axis],
        body: Stmt,
        scratch: &[VariableId],
        crew: &mut Crew,
        loans: &mut Loans,
    ) -> Vec<Stmt> {
        let inner = self.inside_loops_plainly(&axes[1..], vec![body]);
        let range = self.range(axes[0].count.clone(), crew);
        let strip = loop_over(self.lowering.program, &axes[0], range, inner);
        let whole = nest.skipped.iter().rev().fold(strip, |body, (skipped, _)| skipped.around(body));
        // The last worker runs the last iteration, so its variables end as the sequential loops' do.
        let last_worker = Axis {
            count: crew.count.clone(),
            of: axes[0].of.counting(crew.worker.as_variable(), self.lowering.program),
        };
        self.iteration(nest, &[last_worker], block(vec![whole], crew.span), scratch, loans)
    }

    fn inside_loops_plainly(&self, axes: &[Axis], statements: Vec<Stmt>) -> Vec<Stmt> {
        let program = &*self.lowering.program;
        axes.iter().rev().fold(statements, |body, axis| {
            vec![loop_over(program, axis, [program.int(0, axis.of.span), axis.count.clone()], body)]
        })
    }

    /// Memory for `length` numbers for each worker. Gives all of it, and this worker's part.
    fn allocate(&mut self, name: &str, element: &Type, length: Expr, crew: &mut Crew) -> [Expr; 2] {
        let (program, span) = (&*self.lowering.program, crew.span);
        let each = program.calculate(length.clone(), BinaryOp::Multiply, size_of(program, element, span));
        crew.bytes = program.calculate(crew.bytes.clone(), BinaryOp::Add, each.clone());
        let storage = self
            .lowering
            .temporary(self.lowering.program.calculate(each, BinaryOp::Multiply, crew.count.clone()), span);
        let all =
            define(self.program(), &mut crew.allocations, name, writable(element).pointer_to(), storage);
        [
            all.clone(),
            all.offset(self.lowering.program.calculate(crew.worker.clone(), BinaryOp::Multiply, length)),
        ]
    }

    fn padded(&self, length: Expr, element: &Type) -> Expr {
        let (program, span) = (&*self.lowering.program, length.span);
        let padding = if self.lowering.is_apart() {
            0
        } else {
            CACHE_LINES / layout::of(program, element).map_or(1, |it| it.size.max(1).into())
        };
        program.calculate(length, BinaryOp::Add, program.int(padding, span))
    }

    fn move_to_scratch(&mut self, nest: &Nest, body: &mut Stmt, crew: &mut Crew) -> Vec<VariableId> {
        let mut arrays: Vec<VariableId> = nest
            .own_memory
            .iter()
            .map(|it| it.0)
            .filter(|&it| is_too_large(self.lowering.program, it))
            .collect();
        // A local array can move too, if the host can work out its lengths.
        for array in self.local_arrays(nest) {
            let (mut lengths, mut found) = (Vec::new(), Vec::new());
            self.lowering.program.variables[array]
                .ty
                .for_each_mention(self.lowering.program, &mut |it| lengths.push(it));
            let mut is_known = true;
            Node::Stmt(body).walk(&mut |node| match node {
                Node::Stmt(it @ Stmt { kind: StmtKind::Declare(length, value), .. })
                    if lengths.contains(length) =>
                {
                    is_known &=
                        matches!(value, Some(Initializer::Value(value)) if self.is_launch_value(value, nest));
                    found.push(it.clone());
                }
                _ => {}
            });
            if is_known {
                NodeMut::Stmt(body).rewrite(&mut |node| match node {
                    NodeMut::Stmt(it)
                        if Node::Stmt(it)
                            .declared_variable()
                            .is_some_and(|it| it == array || lengths.contains(&it)) =>
                    {
                        it.kind = StmtKind::Empty
                    }
                    _ => {}
                });
                crew.sizes.extend(found);
                arrays.push(array);
            }
        }
        for &array in &arrays {
            let own = self.lowering.program.variables[array].clone();
            let length =
                self.padded(scalar_count(self.lowering.program, &own.ty, crew.span), own.ty.innermost());
            let [all, part] =
                self.allocate(&format!("{}_scratch", own.name), own.ty.innermost(), length, crew);
            crew.allocations.extend(self.lowering.name_temporary(&all, array, false));
            let ty = self.lowering.program.variable(array, crew.span).start().ty;
            let pointer = define(
                self.program(),
                &mut crew.start,
                &own.name,
                ty.clone(),
                part.convert(Conversion::Cast, ty),
            );
            pointer.as_variable().into_iter().for_each(|it| {
                passes::reach_through_pointer(self.lowering.program, std::slice::from_mut(body), array, it)
            });
        }
        arrays
    }

    /// The last arguments of the runtime's `tdp_combine`.
    fn operation(&self, operator: Operator, ty: &Type, span: Span) -> [Expr; 3] {
        let operation = match operator {
            Operator::Add => "TDP_ADD",
            Operator::Multiply => "TDP_MULTIPLY",
            Operator::Min => "TDP_LEAST",
            Operator::Max => "TDP_MOST",
            Operator::BitAnd => "TDP_BIT_AND",
            Operator::BitOr => "TDP_BIT_OR",
            Operator::BitXor => "TDP_BIT_XOR",
            Operator::And => "TDP_AND",
            Operator::Or => "TDP_OR",
        };
        let kind = match *ty.kind {
            TypeKind::Integer(integer) if integer.max() == 1 => "TDP_BOOLEAN",
            TypeKind::Integer(integer) if integer.is_signed => "TDP_SIGNED",
            TypeKind::Integer(_) => "TDP_UNSIGNED",
            TypeKind::Complex(_) => "TDP_COMPLEX",
            _ => "TDP_REAL",
        };
        let named = |name: &str| self.lowering.program.int(0, span).named(name.into());
        [named(operation), named(kind), size_of(self.lowering.program, ty, span)]
    }

    fn reduce_scalar(
        &mut self,
        operator: Operator,
        variable: VariableId,
        crew: &mut Crew,
        loans: &mut Loans,
    ) {
        let (span, name) =
            (crew.span, format!("{}_partials", self.lowering.program.variables[variable].name));
        let value = self.lowering.program.variable(variable, span);
        let start = if matches!(operator, Operator::Add | Operator::Multiply | Operator::BitXor) {
            value.clone()
        } else {
            self.start_of(variable, loans, span)
        };
        let [partials, _] =
            self.allocate(&name, &value.ty.unqualified(), self.lowering.program.int(1, span), crew);
        crew.start.push(Stmt::declare(
            variable,
            Some(identity(self.lowering.program, operator, start)),
            span,
        ));
        crew.end.push(assignment(partials.clone().subscript(crew.worker.clone()), value.clone()));
        let arguments = [value.clone().address(), partials, crew.count.clone()]
            .into_iter()
            .chain(self.operation(operator, &value.ty, span));
        crew.combinations.push(self.lowering.runtime_statement("tdp_combine", arguments.collect(), span));
    }

    /// Also for a scalar in memory. A section of several dimensions counts as all of its rows.
    fn reduce_array(&mut self, operator: Operator, item: &Item, body: &mut Stmt, crew: &mut Crew) {
        let (span, base) = (crew.span, Expr { span: crew.span, ..item.base.clone() });
        let program = &*self.lowering.program;
        let whole = [program.int(0, span), super::build::element_count(program, &base.ty, span)];
        let [mut first, mut rows] = item
            .sections
            .first()
            .map_or(whole, |it| section_range(program, &base.ty, it, span))
            .map(|it| Expr { span, ..it });
        let is_indexed = base.ty.is_array() || !item.sections.is_empty();
        let mut pointer = if is_indexed { base.clone().decay() } else { base.clone().address() };
        let is_named = matches!(base.kind, crate::ir::ExprKind::Variable(_));
        self.fetch(
            [("first", &mut first), ("rows", &mut rows)]
                .into_iter()
                .chain((!is_named).then_some(("reduced", &mut pointer)))
                .collect(),
            &mut crew.sizes,
        );
        let program = &mut *self.lowering.program;
        let source = self.lowering.input.source;
        let row = pointer.ty.pointee().cloned().unwrap_or_else(Type::unknown);
        let (element, name) = (
            row.innermost().unqualified(),
            item.span.indices().find(|&it| source.is_identifier(it)).map_or("reduced", |it| source.at(it)),
        );
        let first = define_count(program, &mut crew.sizes, "first", first);
        let length = program.calculate(rows, BinaryOp::Multiply, scalar_count(program, &row, span));
        let length = define_count(program, &mut crew.sizes, &format!("{name}_length"), length);
        let result = define(
            program,
            &mut crew.sizes,
            &format!("{name}_result"),
            element.pointer_to(),
            pointer.clone().offset(first.clone()).convert(Conversion::Cast, element.pointer_to()),
        );
        let [partials, mut part] = self.allocate(&format!("{name}_partials"), &element, length.clone(), crew);
        let each_number = |program: &mut Program, statement: &dyn Fn(&Program, Expr) -> Stmt| {
            let number = program.add_variable("number", program.long_type(), span);
            counting(
                program,
                number,
                [program.int(0, span), length.clone(), program.int(1, span)],
                false,
                vec![statement(program, program.variable(number, span))],
            )
        };
        if !is_indexed {
            let program = &mut *self.lowering.program;
            let start = identity(program, operator, result.clone().dereference());
            let total = define(program, &mut crew.start, "total", element.clone(), start);
            substitute(body, &base, &total);
            crew.end.push(assignment(part.dereference(), total));
            return self.combine_arrays(operator, [result, partials, length], crew);
        }
        if !self.lowering.is_apart() {
            let [_, apart] = self.allocate(
                &format!("{name}_scratch"),
                &element,
                self.padded(length.clone(), &element),
                crew,
            );
            crew.end.push(each_number(self.program(), &|_, it| {
                assignment(part.clone().subscript(it.clone()), apart.clone().subscript(it))
            }));
            part = apart;
        }
        let program = &mut *self.lowering.program;
        crew.start.push(each_number(program, &|program, it| {
            assignment(
                part.clone().subscript(it.clone()),
                identity(program, operator, result.clone().subscript(it)),
            )
        }));
        let shifted =
            part.convert(Conversion::Cast, pointer.ty.unqualified()).binary(BinaryOp::Subtract, first);
        let own = define(program, &mut crew.start, &format!("{name}_own"), pointer.ty.unqualified(), shifted);
        let replacement = if base.ty.is_array() {
            own.convert(Conversion::Cast, base.ty.pointer_to()).dereference()
        } else {
            own
        };
        substitute(body, &base, &replacement);
        self.combine_arrays(operator, [result, partials, length], crew);
    }

    fn combine_arrays(&mut self, operator: Operator, [result, partials, length]: [Expr; 3], crew: &mut Crew) {
        let operation = self.operation(operator, &result.clone().dereference().ty, crew.span);
        let arguments = [result, partials, crew.count.clone(), length].into_iter().chain(operation);
        crew.combinations.push(self.lowering.runtime_statement(
            "tdp_combine_arrays",
            arguments.collect(),
            crew.span,
        ));
    }
}
