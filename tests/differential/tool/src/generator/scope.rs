//! What a statement may use at one point of a kernel.

use super::MOST_SITES;
use super::memory::Array;
use super::scratch::Scratch;
use crate::tree::File;
use crate::value::{Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// Outside any TLP.
    Serial,
    /// In a TLP with a stride, and outside its ILPs.
    Chunk,
    /// In an ILP, a TLP with no stride, or a helper of either.
    Lane,
}

/// Who may write a private variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    Writable,
    /// It is declared outside the current ILP, so a write is a hazard.
    SharedByLanes,
}

#[derive(Clone)]
pub struct Scalar {
    pub value: Value,
    pub access: Access,
}

/// What `break` would leave.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loop {
    None,
    Tlp,
    Ilp,
    Plain,
}

/// What `return` would leave.
#[derive(Clone, Copy)]
pub enum Exit {
    Chunk,
    Function(Option<Type>),
}

#[derive(Clone)]
pub struct Scope {
    pub file: File,
    pub level: Level,
    pub innermost_loop: Loop,
    pub exit: Exit,
    /// Whether an ILP of this function encloses the point.
    pub is_in_ilp: bool,
    /// Whether ILPs and `targetLanes()` may be used.
    pub has_lanes: bool,
    pub call_depth: usize,
    /// The lattice's sites, its extents, and the struct that holds both.
    pub sites: Value,
    pub extent: String,
    pub shape: String,
    /// The site whose memory may be written. Outside an ILP, that is the chunk's first.
    pub site: Option<Value>,
    pub lane: Option<Value>,
    /// The site's coordinates, where it is known not to be in the halo.
    pub interior: Option<[String; 3]>,
    /// Arrays with each lane's coordinates, and with whether it is interior.
    pub lane_mask: Option<(String, String)>,
    pub has_neighbours: bool,
    pub has_histogram: bool,
    pub scalars: Vec<Scalar>,
    pub scratches: Vec<Scratch>,
    pub arrays: Vec<Array>,
}

impl Scope {
    /// The start of a function that has only the constants.
    pub fn new(file: File, level: Level, result: Option<Type>) -> Self {
        Self {
            file,
            level,
            innermost_loop: Loop::None,
            exit: Exit::Function(result),
            is_in_ilp: false,
            has_lanes: false,
            call_depth: 0,
            sites: Value::primary("tc_sites", Type::Int, (1, MOST_SITES)),
            extent: "tc_extent".into(),
            shape: "tc_shape".into(),
            site: None,
            lane: None,
            interior: None,
            lane_mask: None,
            has_neighbours: false,
            has_histogram: false,
            scalars: Vec::new(),
            scratches: Vec::new(),
            arrays: Vec::new(),
        }
    }

    pub fn add_variable(&mut self, name: &str, ty: Type) {
        self.scalars.push(Scalar { value: Value::stored(name, ty), access: Access::Writable });
    }

    pub fn add_constant(&mut self, value: Value) {
        self.scalars.push(Scalar { value, access: Access::ReadOnly });
    }

    /// Changes the access to all that is writable.
    pub fn restrict_writes(&mut self, access: Access) {
        let scalars = self.scalars.iter_mut().map(|scalar| &mut scalar.access);
        let scratches = self.scratches.iter_mut().map(|scratch| &mut scratch.access);
        scalars.chain(scratches).filter(|old| **old != Access::ReadOnly).for_each(|old| *old = access);
    }

    pub fn extent_along(&self, axis: usize) -> Value {
        Value::primary(format!("{}[{axis}]", self.extent), Type::Int, (1, 64))
    }

    pub fn steps(&self) -> Value {
        Value::primary(format!("{}.steps", self.shape), Type::Short, (0, 3))
    }
}
