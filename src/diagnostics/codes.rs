//! Every diagnostic's code and explanation. `docs/diagnostics.md` is generated from this table.

use std::fmt::Write;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

macro_rules! codes {
    ($($(#[doc = $doc:literal])+ $variant:ident = $name:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $($(#[doc = $doc])+ $variant,)+
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)+
                }
            }

            pub fn explanation(self) -> &'static str {
                match self {
                    $(Code::$variant => concat!($($doc),+).trim_start(),)+
                }
            }
        }
    };
}

codes! {
    /// Target code, or a declaration that it needs, is not well-formed C.
    Syntax = "E0101",

    // The driver.

    /// The command line cannot be understood.
    CommandLine = "E0901",
    /// An input is missing, is a folder, or cannot be read.
    UnreadableInput = "E0902",
    /// A source file is saved as UTF-16 or UTF-32, which C compilers do not read.
    WideEncoding = "E0903",
    /// The output cannot be written, or would replace an input.
    UnwritableOutput = "E0904",
    /// The host compiler, nvcc or another tool is missing or does not work.
    MissingTool = "E0905",
    /// The cache folder or the temporary folder cannot be written.
    NoWorkingSpace = "E0906",
    /// The runtime does not compile with the chosen compiler and flags.
    RuntimeBuild = "E0907",
    /// The files of one program were built for different targets, VVLs or GPU architectures.
    MismatchedObjects = "E0908",
    /// Device code uses a function or variable that no linked file defines for the GPU.
    UndefinedDeviceSymbol = "E0909",
    /// The device code of the linked files cannot be joined.
    DeviceLink = "E0910",
    /// A file that uses targetDP was preprocessed before it reached the translator.
    AlreadyPreprocessed = "E0911",
    /// There were warnings, and `-Werror` makes them errors.
    WarningsAreErrors = "E0912",
    /// The translator crashed, or wrote code that a compiler refuses. This is a bug in targetdp-cc.
    TranslatorBug = "E0999",
    /// `-S` gives the host half of a file that also has device code.
    HostAssemblyOnly = "W0901",
    /// A shared library hides its copy of the runtime, so it cannot share target memory with the program.
    PrivateRuntime = "W0902",
}

impl Code {
    pub fn severity(self) -> Severity {
        if self.name().starts_with('W') { Severity::Warning } else { Severity::Error }
    }
}

/// The text of `docs/diagnostics.md`.
pub fn reference_page() -> String {
    let mut page = String::from(
        "# Diagnostics\n\n\
         Codes that start with E are errors, and those with W are warnings. `-w` hides the warnings, and\n\
         `-Werror` makes them errors. Faults in host code are reported by the host compiler, in its own words.\n\n\
         This page is generated from `src/diagnostics/codes.rs`.\n\n\
         | Code | Meaning |\n|---|---|\n",
    );
    for code in Code::ALL {
        let _ = writeln!(page, "| {} | {} |", code.name(), code.explanation());
    }
    page
}
