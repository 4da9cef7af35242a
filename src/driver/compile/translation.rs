//! Calls the translator on one file, and shows what it has to say.

use super::lowered;
use crate::driver::arguments::Input;
use crate::driver::context::Context;
use crate::driver::preprocess::Preprocessed;
use crate::driver::report::{Failure, Result, catch_panic, print_error};
use crate::{Lowered, Outcome, translate};

pub enum Translated {
    /// The host compiler takes the file as it is.
    Unchanged,
    Lowered(Lowered),
    /// See `Outcome::RawCuda`.
    RawCuda(Vec<u8>),
}

pub fn translate_and_report(
    context: &Context,
    input: &Input,
    preprocessed: &Preprocessed,
) -> Result<Translated> {
    let options = context.invocation.translation_options();
    let translation = catch_panic(&format!("the translation of `{}`", input.path.display()), || {
        Ok(translate(&preprocessed.text, &options, &context.reader()))
    })?;
    print_error(translation.feedback.as_bytes());
    let shown = context.show(translation.diagnostics);
    match translation.outcome {
        Outcome::Unchanged => shown.map(|()| Translated::Unchanged),
        Outcome::Lowered(lowered) => shown.map(|()| Translated::Lowered(lowered)),
        Outcome::RawCuda(wrapper) => shown.map(|()| Translated::RawCuda(wrapper)),
        Outcome::Failed { host_code } => {
            if let Some(host_code) = host_code.filter(|_| !preprocessed.lacks_cuda_header) {
                lowered::check_host_code(context, input, preprocessed, &host_code)?;
            }
            Err(Failure::Reported)
        }
    }
}
