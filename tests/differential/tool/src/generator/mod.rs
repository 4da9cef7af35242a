//! Makes a general kernel from a seed. Its text does not depend on VVL.
//!
//! Three rules keep it well defined. `Value` tracks ranges, so nothing overflows. `Scope` lists only what
//! has been set. And in each TLP, an element of target memory either belongs to one site or is not written.

mod entry;
mod expressions;
mod helpers;
mod lanes;
mod lattice;
mod memory;
mod scope;
mod scratch;
mod statements;

use std::collections::BTreeSet;

pub use statements::accumulate;

use crate::random::Random;
use crate::tree::{Index, Item, Kernel, Statement};
use crate::value::Type;

/// The generator's ranges hold up to this VVL.
pub const MOST_LANES: usize = 64;
/// These three agree with the harness.
const MOST_SITES: i128 = 4096;
const FIELDS: usize = 3;
const BINS: usize = 8;

/// A legal way to tie a chunk's lanes together. A kernel has none, one or a few, so that no hazard
/// hides an optimiser's blindness to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Hazard {
    /// An ILP updates a scalar that is declared outside it.
    CarriedScalar,
    /// What the last lane left in a temporary is read after the ILP.
    LastValue,
    /// An ILP writes an array that has no lane subscript.
    SharedScratch,
    ReadAcrossLanes,
    WriteAcrossLanes,
    /// Two pointers reach the same scratch array, perhaps at different offsets.
    AliasedScratch,
    /// `break` or `return` in an ILP.
    LeavingIlp,
    /// Code outside an ILP reads target memory that a lane writes.
    ChunkReadsMemory,
    ChunkWritesMemory,
    /// A `for` over the lanes, in place of an ILP.
    PlainLaneLoop,
    NestedIlp,
}

const HAZARDS: &[Hazard] = &[
    Hazard::CarriedScalar,
    Hazard::LastValue,
    Hazard::SharedScratch,
    Hazard::ReadAcrossLanes,
    Hazard::WriteAcrossLanes,
    Hazard::AliasedScratch,
    Hazard::LeavingIlp,
    Hazard::ChunkReadsMemory,
    Hazard::ChunkWritesMemory,
    Hazard::PlainLaneLoop,
    Hazard::NestedIlp,
];

struct Generator {
    seed: u64,
    random: Random,
    allowed: Vec<Hazard>,
    used: BTreeSet<Hazard>,
    /// These four are harmless, but a cautious optimiser gives up on them, which would hide what it makes
    /// of a hazard. So most kernels go without.
    has_opaque_calls: bool,
    has_lane_counts: bool,
    has_reads_outside_ilps: bool,
    has_flat_lanes_of_rows: bool,
    /// The percentage of variables that are not doubles.
    type_mixture: usize,
    /// How many more statements may hold others.
    budget: usize,
    names: usize,
    items: Vec<Item>,
    /// Declarations for the top of the current function.
    hoisted: Vec<Statement>,
}

pub fn generate(seed: u64) -> Kernel {
    let mut random = Random::new(seed);
    let hazards = random.weighted(&[(30, 0), (50, 1), (12, 2), (8, 6)]);
    let allowed: Vec<Hazard> = (0..hazards).map(|_| random.pick(HAZARDS)).collect();
    loop {
        let mut generator = Generator {
            seed,
            allowed: allowed.clone(),
            used: BTreeSet::new(),
            has_opaque_calls: random.percent(20),
            has_lane_counts: random.percent(15),
            has_reads_outside_ilps: random.percent(20),
            has_flat_lanes_of_rows: random.percent(20),
            type_mixture: random.pick(&[10, 40, 80]),
            budget: random.between(3, 12),
            names: 0,
            items: Vec::new(),
            hoisted: Vec::new(),
            random,
        };
        let kernel = generator.kernel();
        if allowed.is_empty() || !generator.used.is_empty() {
            return kernel;
        }
        random = generator.random;
    }
}

impl Generator {
    /// Whether to use a hazard here. One use is the hardest to notice, so later ones are rarer.
    fn dares(&mut self, hazard: Hazard) -> bool {
        let chance = if self.used.contains(&hazard) { 25 } else { 60 };
        let dares = self.allowed.contains(&hazard) && self.random.percent(chance);
        self.used.extend(dares.then_some(hazard));
        dares
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn global_name(&mut self, stem: &str) -> String {
        self.name(&format!("{stem}_{}_", self.seed))
    }

    /// A loop index, declared by its loop or at the top of the function.
    fn index(&mut self, stem: &str, ty: &str) -> Index {
        let name = self.name(stem);
        if self.random.percent(50) {
            return Index { name, declared_as: Some(ty.into()) };
        }
        self.hoisted.push(Statement::Line(format!("{ty} {name};")));
        Index { name, declared_as: None }
    }

    fn any_type(&mut self) -> Type {
        if !self.random.percent(self.type_mixture) {
            return Type::Double;
        }
        self.random.weighted(&[
            (6, Type::Float),
            (6, Type::Int),
            (4, Type::Unsigned),
            (2, Type::Long),
            (2, Type::UnsignedLong),
            (1, Type::Short),
            (1, Type::UnsignedShort),
            (1, Type::SignedChar),
            (1, Type::UnsignedChar),
        ])
    }
}
