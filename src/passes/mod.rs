//! Changes to the IR that keep its meaning, one to a file. Each back end lists those that it wants.

mod drop_unused_variables;
mod hint_unrolling;
mod inline_calls;
mod lower_lanes;
mod mark_independent_lanes;
mod outline_kernels;
mod pass_constants;
mod replace_divisions;
mod spread_lanes;

pub use drop_unused_variables::drop_unused_variables;
pub use hint_unrolling::hint_unrolling;
pub use inline_calls::{inline_calls, once};
pub use lower_lanes::lower_lanes;
pub use mark_independent_lanes::mark_independent_lanes;
pub use outline_kernels::{outline_kernels, outline_kernels_of, reach_through_pointer};
pub use pass_constants::pass_constants;
pub use replace_divisions::replace_divisions;
pub use spread_lanes::spread_lanes;

use crate::ir::{FunctionId, Program};

fn defined_functions(program: &Program) -> Vec<FunctionId> {
    program.definitions().map(|(id, ..)| id).collect()
}
