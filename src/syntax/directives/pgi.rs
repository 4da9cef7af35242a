//! The PGI Accelerator model, whose sections are `[first:last]`.

use super::vocabulary::Construct::*;
use super::vocabulary::Form::{Anything, Items, Nothing, OneValue, OptionalValues};
use super::vocabulary::{Construct, Dialect, Mapping, Meaning, Table, clause};

const WITH_DATA: &[Construct] = &[Kernels, Data, Declare];

pub const TABLE: Table = Table {
    dialect: Dialect::Pgi,
    directives: &[
        ("region", &[Kernels]),
        ("region for", &[Kernels, Loop]),
        ("for", &[Loop]),
        ("data region", &[Data]),
        ("update", &[Update]),
        // Data clauses with no directive hold until their function returns.
        ("", &[Declare]),
    ],
    clauses: &[
        clause("copy", Meaning::Map(Mapping::Copy), Items, WITH_DATA),
        clause("copyin", Meaning::Map(Mapping::In), Items, WITH_DATA),
        clause("copyout", Meaning::Map(Mapping::Out), Items, WITH_DATA),
        clause("local", Meaning::Map(Mapping::Create), Items, WITH_DATA),
        clause("updatein", Meaning::Map(Mapping::UpdateIn), Items, &[Kernels, Data]),
        clause("updateout", Meaning::Map(Mapping::UpdateOut), Items, &[Kernels, Data]),
        clause("device", Meaning::Map(Mapping::In), Items, &[Update]),
        clause("host", Meaning::Map(Mapping::Out), Items, &[Update]),
        clause("deviceptr", Meaning::DevicePointer, Items, WITH_DATA),
        clause("if", Meaning::If, OneValue, &[Kernels, Data, Update]),
        clause("async", Meaning::Async, OptionalValues, &[Kernels, Update]),
        clause("parallel", Meaning::Gang, OptionalValues, &[Loop]),
        clause("vector", Meaning::Vector, OptionalValues, &[Loop]),
        clause("host seq", Meaning::Sequential, OptionalValues, &[Loop]),
        clause("independent", Meaning::Independent, Nothing, &[Loop]),
        clause("private", Meaning::Private, Items, &[Loop]),
        clause("unroll", Meaning::Hint, OneValue, &[Loop]),
        clause("kernel shortloop", Meaning::Hint, Nothing, &[Loop]),
        clause("cache", Meaning::Hint, Anything, &[Loop]),
    ],
};
