//! The pipeline: a pure function from preprocessed text and options to output and diagnostics.

use crate::diagnostics::Diagnostic;
use crate::{Options, ReadFile};

/// What a preprocessed file needs, judged from its names alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    /// It includes a `targetDP.h`, or uses a keyword, or an API name that it does not declare.
    pub uses_targetdp: bool,
    /// It saw our declarations before any use, so forcing them in would change nothing.
    pub has_api: bool,
    /// It uses the CUDA runtime's C API without having included it.
    pub needs_cuda_api: bool,
}

pub struct Translation {
    pub diagnostics: Vec<Diagnostic>,
    pub outcome: Outcome,
}

pub enum Outcome {
    /// The headers' macros are all that this file needs. Only `Form::Build` gives this.
    Unchanged,
    Lowered(Lowered),
    /// There were errors. The host compiler can look for more in `host_code`, which is
    /// preprocessed C without the parts that the errors are about.
    Failed {
        host_code: Option<Vec<u8>>,
    },
}

pub struct Lowered {
    /// C, or the IR's text for `Form::Ir`.
    pub host: Vec<u8>,
    /// CUDA, if the file has device code or target variables.
    pub device: Option<Vec<u8>>,
    /// False if the original text clashes with our headers, as a file that defines the API does.
    pub original_is_checkable: bool,
}

/// Looks at the output of `cc -E -dD`.
pub fn survey(preprocessed: &[u8]) -> Survey {
    let has = |word: &[u8]| preprocessed.windows(word.len()).any(|window| window == word);
    Survey {
        uses_targetdp: has(b"targetDP.h") || has(b"__target"),
        has_api: has(b"targetdp/api.h"),
        needs_cuda_api: false,
    }
}

/// Translates the output of `cc -E -dD`. The original files give columns, comments and macro names.
pub fn translate(_preprocessed: &[u8], _options: &Options, _read: ReadFile) -> Translation {
    Translation { diagnostics: Vec::new(), outcome: Outcome::Unchanged }
}
