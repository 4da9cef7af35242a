//! Calls the translator on one file, and shows what it has to say.

use super::lowered;
use crate::driver::arguments::Input;
use crate::driver::context::Context;
use crate::driver::preprocess::Preprocessed;
use crate::driver::report::{Failure, Result, catch_panic};
use crate::{Lowered, Outcome, translate};

/// Gives nothing for a file that compiles as it is.
pub fn translate_and_report(
    context: &Context,
    input: &Input,
    preprocessed: &Preprocessed,
) -> Result<Option<Lowered>> {
    let options = context.invocation.translation_options();
    let translation = catch_panic(&format!("the translation of `{}`", input.path.display()), || {
        Ok(translate(&preprocessed.text, &options, &context.reader()))
    })?;
    let shown = context.show(translation.diagnostics);
    match translation.outcome {
        Outcome::Unchanged => shown.map(|()| None),
        Outcome::Lowered(lowered) => shown.map(|()| Some(lowered)),
        Outcome::Failed { host_code } => {
            if let Some(host_code) = host_code.filter(|_| !preprocessed.lacks_cuda_header) {
                lowered::check_host_code(context, input, preprocessed, &host_code)?;
            }
            Err(Failure::Reported)
        }
    }
}
