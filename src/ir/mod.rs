//! Target code as one typed tree, with every conversion explicit.
//!
//! The tree keeps C's own constructs, so printing it without the implicit conversions gives C
//! with the user's meaning, even where a type is one that we know nothing about.

mod arithmetic;
mod build;
pub mod constant;
mod directive;
pub mod layout;
pub mod library;
mod machine;
mod tree;
mod types;
mod visit;

use std::rc::Rc;

use la_arena::{Arena, Idx};

pub use directive::*;
pub use machine::Machine;
pub use tree::*;
pub use types::*;
pub use visit::{Node, NodeMut};

use crate::diagnostics::Diagnostic;
use crate::source::Span;
pub use crate::syntax::ast::{Marks, Qualifiers};

pub type Name = Rc<str>;
pub type FunctionId = Idx<Function>;
pub type GlobalId = Idx<Global>;
pub type RecordId = Idx<Record>;
pub type VariableId = Idx<Variable>;

/// What target code reaches in one file.
#[derive(Clone)]
pub struct Program {
    pub machine: Machine,
    pub vvl: u32,
    pub functions: Arena<Function>,
    pub globals: Arena<Global>,
    pub records: Arena<Record>,
    pub variables: Arena<Variable>,
    /// The functions and `extern` variables that each function declares inside its own body.
    pub local_externals: Vec<(FunctionId, Symbol)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Function(FunctionId),
    Global(GlobalId),
}

impl Program {
    pub fn entry_signature(&self, name: &str) -> Option<&Signature> {
        let is_it = |function: &&Function| function.marks.entry && &*function.name == name;
        self.functions.values().find(is_it)?.ty.signature()
    }

    pub fn definitions(&self) -> impl Iterator<Item = (FunctionId, &Function, &Definition)> {
        self.functions.iter().filter_map(|(id, function)| Some((id, function, function.definition.as_ref()?)))
    }

    pub fn add_variable(&mut self, name: &str, ty: Type, span: Span) -> VariableId {
        self.variables.alloc(Variable { name: name.into(), ty, span, attributes: Attributes::default() })
    }

    pub fn variable(&self, id: VariableId, span: Span) -> Expr {
        Expr::new(ExprKind::Variable(id), self.variables[id].ty.clone(), span)
    }

    pub fn int(&self, value: i128, span: Span) -> Expr {
        Expr::integer(value, self.machine.int(), span)
    }

    /// `VVL`, by that name.
    pub fn vvl(&self, span: Span) -> Expr {
        self.int(self.vvl.into(), span).named("VVL".into())
    }

    /// The field that a member expression selects.
    pub fn field(&self, record: &Expr, index: usize) -> Option<&Field> {
        self.records[record.ty.record()?].fields.as_ref()?.get(index)
    }

    /// Adds a function for the target, with no result, that a pass has made.
    pub fn add_function(&mut self, name: &str, definition: Definition, span: Span) -> FunctionId {
        let marks = Marks { target: true, ..Marks::default() };
        self.functions.alloc(Function {
            marks,
            linkage: Linkage::Ours,
            ..self.outlined_function(name, definition, span)
        })
    }

    pub fn outlined_function(&self, name: &str, definition: Definition, span: Span) -> Function {
        let parameters = definition.parameters.iter().map(|&id| self.variables[id].ty.clone()).collect();
        let signature =
            Signature { result: Type::void(), parameters, is_variadic: false, is_prototype: true };
        Function {
            name: name.into(),
            ty: Type::new(TypeKind::Function(signature)),
            marks: Marks::default(),
            linkage: Linkage::Outlined,
            span: Span::token(span.start),
            library: None,
            definition: Some(definition),
            obstacles: Vec::new(),
        }
    }

    pub fn call(&self, function: FunctionId, arguments: Vec<Expr>, span: Span) -> Expr {
        let callee =
            Expr::new(ExprKind::Function(function), self.functions[function].ty.clone(), span).decay();
        let result = self.functions[function].signature().result.clone();
        Expr::new(ExprKind::Call(Box::new(callee), arguments), result, span)
    }

    pub fn push_parameter_type(&mut self, id: FunctionId, ty: Type) {
        let mut signature = self.functions[id].signature().clone();
        signature.parameters.push(ty);
        self.functions[id].ty = Type::new(TypeKind::Function(Signature { is_prototype: true, ..signature }));
    }

    /// Makes a function's type agree with the parameters of its definition.
    pub fn refresh_signature(&mut self, id: FunctionId) {
        let function = &self.functions[id];
        let Some(definition) = &function.definition else { return };
        let parameters = definition.parameters.iter().map(|&id| self.variables[id].ty.clone()).collect();
        let signature = Signature { parameters, is_prototype: true, ..function.signature().clone() };
        self.functions[id].ty = Type::new(TypeKind::Function(signature));
    }

    /// Runs `change` on a function's definition while the rest of the program stays at hand.
    pub fn edit<T>(
        &mut self,
        id: FunctionId,
        change: impl FnOnce(&mut Program, &mut Definition) -> T,
    ) -> Option<T> {
        let mut definition = self.functions[id].definition.take()?;
        let result = change(self, &mut definition);
        self.functions[id].definition = Some(definition);
        Some(result)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    External,
    Internal,
    /// A static local that moves to file scope, or a function that a pass made. We print its declaration.
    Ours,
    /// Made of a part of a directive's region. All of it is printed, above the function that it came from.
    Outlined,
}

#[derive(Clone)]
pub struct Function {
    pub name: Name,
    pub ty: Type,
    pub marks: Marks,
    pub linkage: Linkage,
    /// Its name, in the definition if there is one.
    pub span: Span,
    /// Set for the C library's functions and the compiler's builtins that we know.
    pub library: Option<library::Function>,
    pub definition: Option<Definition>,
    /// Why a definition in this file could not be lifted. It matters only if the device needs it.
    pub obstacles: Vec<Diagnostic<Span>>,
}

impl Function {
    pub fn signature(&self) -> &Signature {
        self.ty.signature().expect("a function has a function's type")
    }

    pub fn runs_on_target(&self) -> bool {
        self.marks.entry || self.marks.target
    }
}

#[derive(Clone)]
pub struct Definition {
    pub parameters: Vec<VariableId>,
    pub body: Vec<Stmt>,
    /// The user's whole definition that this one comes from.
    pub item: Span,
    /// The braces in `item`.
    pub braces: Span,
}

/// A variable with static storage.
#[derive(Clone)]
pub struct Global {
    pub name: Name,
    pub ty: Type,
    pub marks: Marks,
    pub linkage: Linkage,
    pub span: Span,
    pub is_defined: bool,
    pub is_thread_local: bool,
    pub attributes: Attributes,
    /// Lifted only where it is needed: for the device, for a static local, and for a `const` scalar or small table.
    pub initializer: Option<Initializer>,
}

impl Global {
    /// Whether it is a number whose value the file shows.
    pub fn is_known_constant(&self) -> bool {
        let qualifiers = self.ty.qualifiers;
        self.ty.is_arithmetic()
            && qualifiers.constant
            && !qualifiers.volatile
            && self.initializer.is_some()
            && !self.marks.constant
    }

    pub fn is_on_target(&self) -> bool {
        self.marks.target || self.marks.constant
    }
}

/// A parameter, or a local with automatic storage.
#[derive(Clone)]
pub struct Variable {
    pub name: Name,
    pub ty: Type,
    pub span: Span,
    pub attributes: Attributes,
}

#[derive(Clone, Debug, Default)]
pub struct Attributes {
    /// As written, to be printed again in C.
    pub spellings: Vec<Name>,
    pub alignment: Option<u64>,
    pub is_packed: bool,
    /// `vector_size` or `mode`, which make another type of the one declared.
    pub changes_type: bool,
    /// `cleanup`, which runs code when the variable's scope ends.
    pub has_cleanup: bool,
    /// The threads of a GPU's block share it.
    pub is_shared: bool,
}

/// A struct or a union.
#[derive(Clone)]
pub struct Record {
    pub is_union: bool,
    /// Its tag, or else the name of its typedef.
    pub name: Option<Name>,
    /// How C at file scope names it. One defined inside a function has none, and is printed anew.
    pub spelling: Option<Name>,
    /// None while it is incomplete.
    pub fields: Option<Vec<Field>>,
    pub attributes: Attributes,
    /// From `#pragma pack`.
    pub most_alignment: Option<u64>,
    pub is_local: bool,
    pub span: Span,
}

#[derive(Clone)]
pub struct Field {
    pub name: Option<Name>,
    pub ty: Type,
    pub bit_width: Option<u64>,
    pub attributes: Attributes,
}

impl Field {
    pub fn is_padding(&self) -> bool {
        self.name.is_none() && self.bit_width.is_some()
    }
}
