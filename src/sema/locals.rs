//! Declarations inside a function.

use super::Lifter;
use super::declarators::{Declared, type_of};
use super::scopes::Symbol;
use crate::diagnostics::{Code, Diagnostic};
use crate::ir::{
    BinaryOp, Conversion, Global, Initializer, Linkage, Node, Stmt, StmtKind, Type, Variable, constant,
    library,
};
use crate::source::Span;
use crate::syntax::ast::{self, BaseType, Specifiers, Storage};

impl Lifter<'_> {
    pub(super) fn declaration(&mut self, declaration: &ast::Declaration, span: Span) -> Vec<Stmt> {
        let specifiers = &declaration.specifiers;
        if let Some(BaseType::Tagged(tagged)) = &specifiers.base
            && declaration.declarators.iter().all(|(declarator, _)| declarator.name.is_none())
        {
            self.declare_tag(tagged);
        }
        let base = self.base_type(specifiers);
        let mut statements = Vec::new();
        for (declarator, initializer) in &declaration.declarators {
            let Some(name) = declarator.name else { continue };
            let mut declared = self.derive(&base, specifiers, declarator);
            declared.ty = self.freeze_lengths(&declared.ty, self.source.at(name), &mut statements);
            self.complete(&declared.ty);
            let takes_label_address =
                |token| self.source.at(token) == "&&" && matches!(self.source.at(token - 1), "{" | "," | "=");
            match specifiers.storage {
                Storage::Typedef => self.declare(name, Symbol::Typedef(declared.ty)),
                _ if declared.ty.signature().is_some() => self.external(name, specifiers, declared),
                Storage::Extern => self.external(name, specifiers, declared),
                // A table of labels cannot leave its function, and nothing writes to one.
                Storage::Static if !span.indices().any(takes_label_address) => {
                    self.static_local(name, specifiers, declared, initializer.as_ref());
                }
                _ => {
                    let is_inferred = matches!(specifiers.base, Some(BaseType::Auto));
                    statements.push(Stmt::new(
                        self.automatic(name, declared, is_inferred, initializer.as_ref()),
                        span,
                    ));
                }
            }
        }
        statements
    }

    pub(super) fn automatic(
        &mut self,
        name: usize,
        declared: Declared,
        is_inferred: bool,
        initializer: Option<&ast::Initializer>,
    ) -> StmtKind {
        let Declared { mut ty, attributes, .. } = declared;
        let span = Span::token(name);
        let scope = self.context.scopes.last();
        if let Some(Symbol::Variable(earlier)) =
            scope.and_then(|scope| scope.symbols.get(self.source.at(name)))
        {
            let error =
                Diagnostic::new(Code::Type, format!("`{}` is declared twice", self.source.at(name))).at(span);
            self.errors.push(error.label(self.program.variables[*earlier].span, "first here"));
        }
        let mut inferred = None;
        if let Some(ast::Initializer::Expr(value)) = initializer.filter(|_| is_inferred) {
            let value = self.value(value);
            let nothing = self.program.int(0, span).convert(Conversion::Cast, Type::void());
            let mut rvalue = nothing.binary(BinaryOp::Comma, value.clone());
            rvalue.ty = value.ty.unqualified();
            ty = type_of(rvalue).qualified(ty.qualifiers);
            inferred = Some((Initializer::Value(value), ty.clone()));
        }
        let variable = self.program.variables.alloc(Variable {
            name: self.name(name),
            ty: ty.clone(),
            span,
            attributes,
        });
        self.declare(name, Symbol::Variable(variable));
        let lifted = inferred.or_else(|| initializer.map(|initializer| self.initializer(&ty, initializer)));
        let Some((initializer, ty)) = lifted else { return StmtKind::Declare(variable, None) };
        if let Initializer::Value(value) = &initializer
            && ty.qualifiers.constant
            && !ty.qualifiers.volatile
            && let Some(value) = constant::integer_value_with(value, &|it| {
                self.constant_variables.get(&it.as_variable()?).copied()
            })
        {
            self.constant_variables.insert(variable, value);
        }
        self.program.variables[variable].ty = ty;
        StmtKind::Declare(variable, Some(initializer))
    }

    fn local_global(
        &self,
        name: usize,
        specifiers: &Specifiers,
        Declared { ty, attributes, .. }: Declared,
    ) -> Global {
        let is_defined = specifiers.storage == Storage::Static;
        Global {
            name: self.name(name),
            ty,
            marks: specifiers.marks,
            linkage: if is_defined { Linkage::Ours } else { Linkage::External },
            span: Span::token(name),
            is_defined,
            is_thread_local: specifiers.is_thread_local,
            attributes,
            initializer: None,
        }
    }

    /// It moves to file scope, because the function may be printed in several parts.
    fn static_local(
        &mut self,
        name: usize,
        specifiers: &Specifiers,
        declared: Declared,
        initializer: Option<&ast::Initializer>,
    ) {
        let ty = declared.ty.clone();
        let id = self.program.globals.alloc(self.local_global(name, specifiers, declared));
        self.declare(name, Symbol::Global(id));
        let Some((initializer, ty)) = initializer.map(|initializer| self.initializer(&ty, initializer))
        else {
            return;
        };
        let mut variable = None;
        Node::for_each_value(&initializer, &mut |value| {
            value.for_each_mention(&self.program, &mut |id| variable = Some(id))
        });
        if variable.is_some() {
            self.unsupported("a static variable whose initialiser uses a local one", Span::token(name));
        }
        let global = &mut self.program.globals[id];
        (global.initializer, global.ty) = (Some(initializer), ty);
    }

    /// A function or an `extern` variable. The lowered code declares it again if it has to.
    pub(super) fn external(&mut self, name: usize, specifiers: &Specifiers, declared: Declared) {
        let word = self.source.at(name);
        let symbol = self.file_symbol(word).unwrap_or_else(|| match declared.ty.signature() {
            Some(_) => Symbol::Function(self.add_function(
                name,
                declared.ty,
                specifiers.marks,
                Linkage::External,
                library::find(word),
            )),
            None => Symbol::Global(self.add_global(name, self.local_global(name, specifiers, declared))),
        });
        if let Some(function) = self.context.function {
            self.program.local_externals.push((
                function,
                match symbol {
                    Symbol::Function(id) => crate::ir::Symbol::Function(id),
                    Symbol::Global(id) => crate::ir::Symbol::Global(id),
                    _ => return,
                },
            ));
        }
        self.declare(name, symbol);
    }
}
