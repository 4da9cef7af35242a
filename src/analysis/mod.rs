//! What code reads and writes. Analyses change nothing and report nothing.

mod accesses;
mod effects;
pub mod lanes;
pub mod loops;
mod pointers;

pub use accesses::{Access, AccessKind, Memory, ValueClass};
pub use effects::Effects;
pub use pointers::Object;
