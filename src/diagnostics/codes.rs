//! Every diagnostic's code and explanation. `docs/diagnostics.md` is generated from this table.

use std::fmt::Write;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    /// About speed alone. `-Werror` leaves it be.
    Remark,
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
    // C.

    /// Target code, or a declaration that it needs, is not well-formed C.
    Syntax = "E0101",
    /// Target code uses a name that is not declared at that point.
    Undeclared = "E0102",
    /// An operand, a member or a conversion in target code breaks C's rules for types.
    Type = "E0103",
    /// A call or a launch has too many arguments, or too few.
    ArgumentCount = "E0104",
    /// A function that has a TLP or an ILP, or that the GPU needs, uses a rare extension that the
    /// translator cannot carry over, such as a nested function or `asm goto`.
    Unsupported = "E0105",
    /// Brackets are nested more than 2,000 deep, or an expression or a statement more than 10,000.
    TooDeep = "E0106",

    // Keywords.

    /// A keyword stands where it means nothing. `__targetEntry__` and `__targetHost__` mark functions,
    /// `__targetConst__` marks static variables, and `__target__` marks either.
    MisplacedKeyword = "E0201",
    /// A keyword is defined as a macro, as the macro library did. That would hide kernels from the
    /// translator. Remove the definition, or put it under `#ifndef`.
    KeywordRedefined = "E0202",
    /// `VVL` is not a whole number from 1 up, or changes within the file.
    BadVvl = "E0203",
    /// A TLP's or an ILP's index is not a local integer variable, or a TLP's extent is not an integer.
    LoopHeader = "E0204",
    /// A TLP stands outside a `__targetEntry__` function, or is reached from inside another TLP.
    MisplacedTlp = "E0205",
    /// `break`, `goto` or `switch` leaves or enters a TLP, whose chunks run in no order, or enters an ILP.
    Jump = "E0206",
    /// What is launched is not a `__targetEntry__` function, the launch is malformed, or it stands in
    /// target code.
    Launch = "E0207",
    /// Target code writes to a `__targetConst__` variable. Only `copyConstToTarget` can.
    ConstantWritten = "E0208",
    /// A variable that a TLP wrote is read after it. Each chunk wrote a copy of its own, so there is no
    /// one value. Store a value for each site and reduce with `targetDoubleSum` or its kin, or use
    /// `targetAtomicAdd` on target memory.
    ReadAfterTlp = "E0209",
    /// A TLP writes one of the entry's variables, and a pointer that was made beforehand cannot follow each
    /// chunk's copy: it is in target memory, it is one of more than 256 in a variable, or it points at a
    /// compound literal. Declare the variable in the TLP.
    SharedPrivate = "E0210",
    /// An ILP stands in another. It runs as a plain loop over the lanes.
    NestedIlp = "W0201",
    /// Code outside an ILP reads a scratch element that an ILP writes. In the last chunk, lanes past the
    /// extent do not run, and leave their elements unset. Read up to `targetLanes()`.
    SkippedLaneRead = "W0202",
    /// An ILP stands in a `__targetTLPNoStride__`, so at a VVL above 1 the lanes of neighbouring chunks
    /// stand for the same sites.
    IlpWithoutStride = "W0203",
    /// A variable is read after a TLP that may have written it through a pointer. It has the value from
    /// before the TLP.
    MaybeReadAfterTlp = "W0204",
    /// A `;` follows the header of a TLP or an ILP, so the statement after it is not part of the loop.
    EmptyLoop = "W0206",

    // CUDA.

    /// Device code calls a function that is not compiled for the device. Mark it `__target__` in its
    /// prototype and its definition, or define it in the same file.
    HostFunctionOnDevice = "E0301",
    /// Device code uses a variable in host memory. Mark it `__targetConst__` or `__target__`, or pass its
    /// value as an argument.
    HostVariableOnDevice = "E0302",
    /// Device code needs something that a GPU lacks, such as `long double`, `_Complex`, a
    /// variable-length array on the stack, or inline assembly.
    NotOnDevice = "E0303",
    /// A C file has raw CUDA, such as `__global__`, `<<<…>>>` or `threadIdx`. nvcc compiles such a
    /// file as it is, so it cannot also have a TLP, an ILP or a launch, and `--emit` has nothing to show.
    RawCuda = "E0304",
    /// Host code uses the value of a target variable. With CUDA the host has a separate copy, which
    /// kernels neither see nor change. Use `copyConstToTarget` and `copyConstFromTarget`.
    TargetVariableOnHost = "W0301",
    /// At a VVL above 1, each lane of a TLP normally gets a GPU thread of its own. Here something ties the
    /// lanes together, so one thread runs them all and neighbouring threads touch sites VVL apart. The result
    /// is right, but slower than at VVL 1.
    LanesNotSpread = "R0301",

    // The CPU's optimiser, under `--info`.

    /// A TLP, or a helper for other files, runs several sites at once. The remark says how, and points at what still costs time:
    /// a strided layout, a gather, or a call that each lane makes.
    Vectorised = "R0401",
    /// A TLP runs one chunk at a time, with only those vectors that the C compiler finds. The remark points at
    /// what stands in the way.
    NotVectorised = "R0402",

    // Directives.

    /// A directive or a clause is not well formed, or names something that it cannot take.
    MalformedDirective = "E0501",
    /// A directive, a clause or a modifier is unknown, or is not supported there. None is ever ignored.
    UnsupportedDirective = "E0502",
    /// A directive stands where it cannot, or lacks the statement that it needs; or a jump leaves a compute region.
    MisplacedDirective = "E0503",
    /// PGI's sections are `[first:last]` and OpenACC's are `[first:length]`. One directive mixes the two dialects,
    /// or an `update` could belong to either.
    Dialects = "E0504",
    /// Under `default(none)`, a region uses a variable that no clause names.
    NoDataClause = "E0505",
    /// The statement after `atomic` has none of the forms that the directive allows.
    BadAtomic = "E0506",
    /// A directive says that a loop is parallel, or leaves out a reduction or a barrier, and analysis proves it wrong.
    /// The program gets the result that it would without directives. Other compilers may give a wrong one.
    BrokenPromise = "W0501",
    /// A directive that takes no statement is the unbraced body of an `if` or a loop.
    DirectiveAsBody = "W0502",
    /// Nothing in the file shows whether an `update` is OpenACC's or PGI's, so its sections are read as OpenACC's.
    /// To settle it, include `openacc.h` or `accel.h`.
    DialectAssumed = "W0503",
    /// A directive says that a loop is parallel, but its number of iterations is not known when it starts, so one
    /// thread runs it. Count with one integer, up to a bound that the loop does not change, and leave by no `break`.
    NotCounted = "R0501",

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
    /// A sub-option of another compiler's flag, such as `cc20` in `-ta=nvidia,cc20`, is accepted and has no effect.
    IgnoredSubOption = "R0901",
}

impl Code {
    pub fn severity(self) -> Severity {
        match self.name().as_bytes()[0] {
            b'W' => Severity::Warning,
            b'R' => Severity::Remark,
            _ => Severity::Error,
        }
    }
}

/// The text of `docs/diagnostics.md`.
pub fn reference_page() -> String {
    let mut page = String::from(
        "# Diagnostics\n\n\
         Codes that start with E are errors, with W warnings, and with R remarks about speed. `-w` hides\n\
         all but errors, and `-Werror` makes warnings errors. Faults in host code are reported by the host compiler, in its own words.\n\n\
         This page is generated from `src/diagnostics/codes.rs`.\n\n\
         | Code | Meaning |\n|---|---|\n",
    );
    for code in Code::ALL {
        let _ = writeln!(page, "| {} | {} |", code.name(), code.explanation());
    }
    page
}
