//! The profiler's formats: what the translator tells the runtime, what the runtime saves, and the page made of that.

pub mod model;
pub mod notes;
mod page;
mod saved;

pub use page::page;
pub use saved::Profile;
