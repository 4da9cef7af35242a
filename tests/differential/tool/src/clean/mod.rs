//! Makes a clean kernel from a seed: a small lattice kernel whose lanes are independent, so that a vectoriser
//! should take it. Its text does not depend on VVL.
//!
//! The rules of the general kernels hold here too. Besides, `Scope` records how far the site is known to be
//! from each face of the lattice, and no neighbour is touched beyond that.

mod entry;
mod expressions;
mod geometry;
mod guards;
mod helpers;
mod memory;
mod scope;
mod statements;

use crate::random::Random;
use crate::tree::{Buffer, Item, Kernel, Statement};
use crate::value::Type;
use geometry::Geometry;
use memory::Array;
use scope::Name;

/// The harness's largest lattice, with room for the sites that a TLP has beyond it.
const MOST_SITES: i128 = 1 << 17;

struct Generator {
    seed: u64,
    random: Random,
    geometry: Geometry,
    /// The type of most arrays and variables, and the percentage that have another.
    real: Type,
    type_mixture: usize,
    /// A plain kernel has few statements and reads memory in regular ways. It is quick to build, and nothing
    /// in it keeps an optimiser from its fastest paths.
    is_plain: bool,
    /// How many more statements may hold others.
    budget: usize,
    names: usize,
    items: Vec<Item>,
    arrays: Vec<Array>,
    buffers: Vec<Buffer>,
    /// What the entry may take, each with its argument. It takes those that it mentions.
    parameters: Vec<(Name, String)>,
}

pub fn generate(seed: u64) -> Kernel {
    let mut random = Random::new(seed);
    let is_plain = random.percent(40);
    let mut generator = Generator {
        seed,
        geometry: Geometry::new(&mut random),
        real: random.weighted(&[(12, Type::Double), (5, Type::Float), (1, Type::Int)]),
        type_mixture: random.pick(&[0, 0, 20, 70]),
        is_plain,
        budget: if is_plain { random.below(2) } else { random.weighted(&[(5, 1), (4, 2), (1, 4)]) },
        names: 0,
        items: Vec::new(),
        arrays: Vec::new(),
        buffers: Vec::new(),
        parameters: Vec::new(),
        random,
    };
    generator.kernel()
}

fn line(text: impl Into<String>) -> Statement {
    Statement::Line(text.into())
}

fn block(head: impl Into<String>, body: Vec<Statement>) -> Statement {
    Statement::Block { head: head.into(), body }
}

impl Generator {
    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn global_name(&mut self, stem: &str) -> String {
        self.name(&format!("{stem}_{}_", self.seed))
    }

    /// Lets the entry take a parameter, unless it has one of that name.
    fn offer(&mut self, ty: &str, name: &str, argument: &str) {
        if self.parameters.iter().all(|(parameter, _)| parameter.name != name) {
            self.parameters.push((Name::new(ty, name, ""), argument.into()));
        }
    }

    /// The name of a table with an integer for each site.
    fn table(&mut self, name: &'static str, ty: Type, content: &'static str) -> &'static str {
        if self.parameters.iter().all(|(parameter, _)| parameter.name != name) {
            self.offer(&format!("const {ty} *"), name, &format!("p->buffer[{}]", self.buffers.len()));
            self.buffers.push(Buffer::table(ty, content));
        }
        name
    }

    fn any_type(&mut self) -> Type {
        if !self.random.percent(self.type_mixture) {
            return self.real;
        }
        self.random.weighted(&[
            (5, Type::Double),
            (6, Type::Float),
            (6, Type::Int),
            (3, Type::Unsigned),
            (3, Type::Long),
            (1, Type::UnsignedLong),
            (2, Type::Short),
            (1, Type::UnsignedShort),
            (2, Type::SignedChar),
            (1, Type::UnsignedChar),
        ])
    }
}
