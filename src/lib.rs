//! Translates C with targetDP keywords to OpenMP+SIMD C or to CUDA, and drives the compilers.
//!
//! Only [`driver`] touches files and processes. `ARCHITECTURE.md` maps the rest.

pub mod diagnostics;
pub mod driver;
mod options;
mod translate;

pub use options::{Form, Options, Tail, Target};
pub use translate::{Lowered, Outcome, Survey, Translation, survey, translate};

/// Gives the bytes of a source file, if it can be read.
pub type ReadFile<'a> = &'a (dyn Fn(&std::path::Path) -> Option<Vec<u8>> + Sync);
