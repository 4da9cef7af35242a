//! From the IR to edits of the user's file and, for CUDA, a device file.

mod advice;
mod check;
mod cpu;
mod cuda;
mod directives;
mod host;
mod listing;
mod names;
mod printer;
mod probes;

pub use advice::merge_remarks;
pub use cpu::is_vectorised;
pub use cuda::raw::wrapper as raw_cuda_wrapper;
pub use host::add_common_edits;
pub use listing::listing;
pub use names::first_free;
pub use printer::{describe_expression, describe_type};

use crate::analysis::Effects;
use crate::diagnostics::Diagnostic;
use crate::ir::{Function, Linkage, Program};
use crate::offload::Offloaded;
use crate::output::Edit;
use crate::source::{Origins, Source, Span};
use crate::syntax::Outline;
use crate::{Form, Options, Target};

/// What every back end works from, besides the program.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub source: &'a Source<'a>,
    pub outline: &'a Outline<'a>,
    pub options: &'a Options,
}

impl Input<'_> {
    /// Compilers get `#line`, so that debuggers and profilers show the user's file. Readers do not.
    fn marks_lines(&self) -> bool {
        self.options.form == Form::Build
    }
}

pub struct Generated {
    pub edits: Vec<Edit>,
    /// CUDA, without its preamble.
    pub device: Option<String>,
    /// What stood in the way of an optimisation.
    pub remarks: Vec<Diagnostic<Span>>,
}

/// The program must have passed validation. `refusals` are what the vectoriser has already said of directives' loops.
pub fn generate<'a>(
    input: Input<'a>,
    origins: &'a Origins<'a>,
    program: Program,
    effects: Effects,
    offloaded: &Offloaded,
    refusals: &[Diagnostic<Span>],
) -> Generated {
    let [early, late] = directives::edits(input, &program, offloaded);
    let is_users = |(_, function, _): &(_, &Function, _)| {
        function.linkage != Linkage::Outlined && input.options.target == Target::Cpu
    };
    let target_code: Vec<Span> =
        program.definitions().filter(is_users).map(|(.., definition)| definition.item).collect();
    let mut probes = probes::Probes::new(input, origins, &program, offloaded);
    probes.add_remarks(refusals);
    let generated = match input.options.target {
        Target::Cpu => cpu::generate(input, program, effects, probes),
        Target::Check => check::generate(input, program, &effects),
        Target::Cuda => cuda::generate(input, program, probes),
    };
    let mut edits = [early, generated.edits, late].concat();
    add_common_edits(input, &target_code, &mut edits);
    Generated { edits, ..generated }
}
