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
