//! Hands a chunk the values of the scalar `__targetConst__` variables that it reads. The C compiler
//! would otherwise load them again after each store, in case the store had changed them.

use indexmap::IndexMap;

use crate::ir::{Expr, ExprKind, GlobalId, Kernel, Node, NodeMut, Program, StmtKind, UnaryOp};

pub fn pass_constants(program: &mut Program) {
    for function in super::defined_functions(program) {
        program.edit(function, |program, definition| {
            NodeMut::rewrite_all(&mut definition.body, &mut |node| {
                if let NodeMut::Stmt(statement) = node
                    && let StmtKind::Kernel(kernel) = &mut statement.kind
                {
                    pass_to(program, kernel);
                }
            });
        });
    }
}

fn pass_to(program: &mut Program, kernel: &mut Kernel) {
    program.edit(kernel.chunk, |program, chunk| {
        let mut uses: IndexMap<GlobalId, Option<Expr>> = IndexMap::new();
        Node::walk_all(&chunk.body, &mut |node| match (node, node.as_expression()) {
            (_, Some(ExprKind::Unary(UnaryOp::AddressOf, place))) => {
                if let ExprKind::Global(id) = place.outermost_object().kind {
                    uses.insert(id, None);
                }
            }
            (Node::Expr(read), Some(ExprKind::Global(id))) => {
                let is_plain =
                    read.ty.is_scalar() && !read.ty.qualifiers.volatile && !read.ty.qualifiers.constant;
                uses.entry(*id)
                    .or_insert((is_plain && program.globals[*id].marks.constant).then(|| read.clone()));
            }
            _ => {}
        });
        let mut parameters = IndexMap::new();
        for (id, read) in uses.into_iter().filter_map(|(id, read)| Some((id, read?))) {
            let parameter =
                program.add_variable(&program.globals[id].name.clone(), read.ty.constant(), read.span);
            chunk.parameters.insert(kernel.arguments.len(), parameter);
            kernel.arguments.push(read);
            parameters.insert(id, parameter);
        }
        NodeMut::rewrite_all(&mut chunk.body, &mut |node| {
            if let NodeMut::Expr(read) = node
                && let ExprKind::Global(id) = read.kind
                && let Some(&parameter) = parameters.get(&id)
            {
                read.kind = ExprKind::Variable(parameter);
            }
        });
    });
    program.refresh_signature(kernel.chunk);
}
