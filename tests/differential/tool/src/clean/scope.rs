//! What a statement may use at one point of a clean kernel.

use crate::tree::{File, Statement};
use crate::value::{Type, Value};

/// A variable, and how a helper that mentions it declares its parameter.
#[derive(Clone)]
pub struct Name {
    pub name: String,
    pub declaration: String,
}

impl Name {
    pub fn new(ty: &str, name: &str, dimensions: &str) -> Self {
        let space = if ty.ends_with('*') { "" } else { " " };
        Self { name: name.into(), declaration: format!("{ty}{space}{name}{dimensions}") }
    }
}

/// A private array, all of which has been set.
#[derive(Clone)]
pub struct Local {
    /// An element, with `#` for the subscript.
    pub pattern: String,
    pub ty: Type,
    pub length: usize,
}

impl Local {
    pub fn element(&self, subscript: &str) -> Value {
        Value::stored(self.pattern.replace('#', subscript), self.ty)
    }
}

/// How many sites are known to lie between a site and a face of the lattice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Margin {
    None,
    Fixed(usize),
    /// The width that is set at run time, which may be zero.
    Halo,
}

/// Towards the low and the high face on each axis.
pub type Margins = [[Margin; 2]; 3];

#[derive(Clone)]
pub struct Scope {
    pub file: File,
    pub call_depth: usize,
    pub names: Vec<Name>,
    pub site: Value,
    /// In two dimensions, the first is a literal zero.
    pub at: [Value; 3],
    pub margins: Margins,
    /// False while the site may be outside the lattice.
    pub may_read: bool,
    pub may_write: bool,
    /// Whether only sites of one parity write, and this is one of them.
    pub is_red: bool,
    /// Statements that skip the rest of the current block.
    pub exits: Vec<Statement>,
    pub constants: Vec<Value>,
    pub variables: Vec<Value>,
    pub locals: Vec<Local>,
    /// The first variable and the first local that may be written.
    pub first_writable: (usize, usize),
    /// Variables that nothing has read yet. The next store takes them in, so that they matter.
    pub unread: Vec<Value>,
}

impl Scope {
    /// Outside a TLP, where there is no site.
    pub fn new() -> Self {
        Self {
            file: File::Kernels,
            call_depth: 0,
            names: Vec::new(),
            site: Value::int(0),
            at: [0; 3].map(Value::int),
            margins: [[Margin::None; 2]; 3],
            may_read: true,
            may_write: true,
            is_red: false,
            exits: Vec::new(),
            constants: Vec::new(),
            variables: Vec::new(),
            locals: Vec::new(),
            first_writable: (0, 0),
            unread: Vec::new(),
        }
    }

    /// For a block inside this one.
    pub fn inner(&self) -> Self {
        Self { unread: Vec::new(), ..self.clone() }
    }

    pub fn declare(&mut self, ty: &str, name: &str, dimensions: &str) -> String {
        let name = Name::new(ty, name, dimensions);
        self.names.push(name.clone());
        name.declaration
    }

    pub fn add_variable(&mut self, variable: Value) {
        self.unread.push(variable.clone());
        self.variables.push(variable);
    }
}
