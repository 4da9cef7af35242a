//! The entry: its parameters, its TLPs, and the statements between them.

use super::memory::{Array, Layout, Ownership};
use super::scope::{Access, Exit, Level, Loop, Scope};
use super::{FIELDS, Generator, MOST_SITES};
use crate::tree::{Buffer, File, Function, Item, Kernel, Linkage, Statement, Tlp};
use crate::value::{Type, Value};

/// A TLP's index types, with their weights and spellings.
const INDEX_TYPES: &[(usize, (&str, Type))] = &[
    (24, ("int", Type::Int)),
    (3, ("unsigned", Type::Unsigned)),
    (3, ("long", Type::Long)),
    (3, ("size_t", Type::UnsignedLong)),
    (1, ("long long", Type::Long)),
    (1, ("unsigned long long", Type::UnsignedLong)),
    (1, ("short", Type::Short)),
    (1, ("unsigned short", Type::UnsignedShort)),
    (1, ("signed char", Type::SignedChar)),
    (1, ("unsigned char", Type::UnsignedChar)),
];

impl Generator {
    pub fn kernel(&mut self) -> Kernel {
        let mut scope = Scope::new(File::Kernels, Level::Serial, None);
        scope.has_lanes = true;
        let mut parameters = vec![("int n".to_owned(), "p->n".to_owned())];
        let mut buffers = self.array_parameters(&mut scope, &mut parameters);
        self.other_parameters(&mut scope, &mut parameters, &mut buffers);

        let mut body = Vec::new();
        let is_simple = self.random.percent(55);
        let tlps = if is_simple { 1 } else { self.random.between(1, 3) };
        for _ in 0..tlps {
            if !is_simple {
                body.extend(self.statements(&mut scope, 0, 2));
            }
            body.extend(match self.random.below(if is_simple { 1 } else { 4 }) {
                0 | 1 => self.tlp(&scope, is_simple),
                _ => vec![self.tlp_under_control(&scope)],
            });
        }
        if !is_simple && self.random.percent(50) {
            body.extend(self.assignment(&mut scope).into_iter().flatten());
        }
        body.splice(0..0, self.hoisted.drain(..));

        let (declarations, arguments): (Vec<_>, Vec<_>) = parameters.into_iter().unzip();
        let signature = format!("void kernel_{}({})", self.seed, declarations.join(", "));
        self.items.push(Item::Function(Function {
            file: File::Kernels,
            linkage: Linkage::Entry,
            signature,
            body,
        }));
        let hazards: Vec<_> = self.used.iter().map(|hazard| format!("{hazard:?}")).collect();
        Kernel {
            seed: self.seed,
            description: format!(
                "Hazards: {}",
                if hazards.is_empty() { "none".into() } else { hazards.join(", ") }
            ),
            fixed_extent: [0; 3],
            items: std::mem::take(&mut self.items),
            buffers,
            launch_has_stride: self.random.percent(75),
            launch_extent: self.random.pick(&["p->n", "p->n", "p->shape.sites", "p->n / 3", "0"]).into(),
            arguments: arguments.join(", "),
        }
    }

    /// The first array is always written.
    fn array_parameters(&mut self, scope: &mut Scope, parameters: &mut Vec<(String, String)>) -> Vec<Buffer> {
        let mut buffers = Vec::new();
        for position in 0..self.random.between(2, 5) {
            let is_const = position > 0 && self.random.percent(55);
            let name = self.name(if is_const { "in" } else { "out" });
            let array = match self.random.pick_where(&scope.arrays, |_| true) {
                Some(same) if self.random.percent(15) => Array { name, is_const, ..same },
                _ => {
                    let ty = self.any_type();
                    let layout = self
                        .random
                        .weighted(&[(3, Layout::StructureOfArrays), (1, Layout::ArrayOfStructures)]);
                    buffers.push(Buffer { ty: Some(ty), content: "VALUES", fields: FIELDS, block: "1" });
                    let (buffer, ownership) = (buffers.len() - 1, Ownership::Same);
                    Array { name, is_const, buffer, ty, layout, ownership, written_fields: FIELDS }
                }
            };
            scope.arrays.push(array);
        }
        let has_restrict = self.random.percent(30);
        for array in &scope.arrays {
            let is_alone = scope.arrays.iter().filter(|other| other.buffer == array.buffer).count() == 1;
            let qualifier = if has_restrict && is_alone { "restrict " } else { "" };
            parameters.push((array.declaration(qualifier), format!("p->buffer[{}]", array.buffer)));
        }
        buffers
    }

    fn other_parameters(
        &mut self,
        scope: &mut Scope,
        parameters: &mut Vec<(String, String)>,
        buffers: &mut Vec<Buffer>,
    ) {
        let mut table = |content| {
            buffers.push(Buffer::table(Type::Int, content));
            format!("p->buffer[{}]", buffers.len() - 1)
        };
        let mut pass =
            |declaration: &str, argument: &str| parameters.push((declaration.into(), argument.into()));
        let ty = self.random.pick(&[Type::Double, Type::Float, Type::Int]);
        pass(&format!("{ty} factor"), "p->shape.scale * 3");
        scope.add_variable("factor", ty);
        scope.add_constant(Value::primary("n", Type::Int, (-5, MOST_SITES)));
        pass("const int *permutation", &table("PERMUTATION"));
        scope.has_neighbours = self.random.percent(60);
        if scope.has_neighbours {
            pass("const int *neighbour", &table("NEIGHBOURS"));
        }
        scope.has_histogram = self.random.percent(25);
        if scope.has_histogram {
            pass("int *histogram", &table("HISTOGRAM"));
        }
        match self.random.below(4) {
            0 => {
                pass("lattice shape", "p->shape");
                (scope.shape, scope.extent) = ("shape".into(), "shape.extent".into());
                scope.sites.text = "shape.sites".into();
            }
            1 => {
                pass("int sites", "p->shape.sites");
                scope.sites.text = "sites".into();
            }
            2 => (scope.extent, scope.sites.text) = ("tc_shape.extent".into(), "tc_shape.sites".into()),
            _ => {}
        }
    }

    /// A TLP in a loop or a branch.
    fn tlp_under_control(&mut self, scope: &Scope) -> Statement {
        let mut inner = scope.clone();
        let head = if self.random.percent(65) {
            let count = self.trip_count(scope);
            self.counted_loop(&mut inner, count).0
        } else {
            format!("if ({})", self.condition(scope).text)
        };
        let mut body = self.statements(&mut inner, 0, 1);
        body.extend(self.tlp(&inner, false));
        body.extend(self.statements(&mut inner, 0, 1));
        Statement::Block { head, body }
    }

    /// Later code may not read what a TLP wrote. So it writes only the variables that are set up just
    /// for it, and a parameter if nothing follows.
    fn tlp(&mut self, outer: &Scope, ends_entry: bool) -> Vec<Statement> {
        let mut scope = outer.clone();
        if !ends_entry {
            scope.restrict_writes(Access::ReadOnly);
        }
        let mut statements = Vec::new();
        for _ in 0..self.random.weighted(&[(5, 0), (3, 1), (2, 3)]) {
            let declare = self.random.weighted(&[
                (4, Self::declare_scalar as fn(&mut Self, &mut Scope) -> _),
                (3, Self::declare_scratch),
                (1, Self::declare_pointer_to_scratch),
            ]);
            statements.extend(declare(self, &mut scope).into_iter().flatten());
        }
        let scalars = scope.scalars.iter().map(|scalar| (&scalar.value.text, scalar.access));
        let scratches = scope.scratches.iter().map(|scratch| (&scratch.name, scratch.access));
        let writable = scalars.chain(scratches).filter(|(_, access)| *access != Access::ReadOnly);
        let privates = writable.map(|(name, _)| name.clone()).collect();

        let has_stride = self.random.percent(if self.allowed.is_empty() { 65 } else { 95 });
        let (spelling, ty) = self.random.weighted(INDEX_TYPES);
        let extent = self.extent(&scope, ty);
        let index = self.index(if has_stride { "base" } else { "i" }, spelling);
        scope.site = Some(Value::primary(&index.name, ty, (0, MOST_SITES.min(ty.range().1))));
        scope.level = if has_stride { Level::Chunk } else { Level::Lane };
        scope.has_lanes = has_stride;
        scope.innermost_loop = Loop::Tlp;
        scope.exit = Exit::Chunk;
        if !has_stride {
            scope.scratches.retain(|scratch| scratch.is_full);
        }
        self.share_out_memory(&mut scope);

        let mut body = Vec::new();
        for _ in 0..self.random.below(3) {
            body.extend(self.declare_scratch(&mut scope).into_iter().flatten());
        }
        body.extend(self.statements(&mut scope, 1, 4));
        body.extend(self.publish(&scope));
        statements.push(Statement::Tlp(Tlp { index, extent, has_stride, privates, body }));
        statements
    }

    /// At most the lattice's sites, and at most what the index holds.
    fn extent(&mut self, scope: &Scope, index_type: Type) -> String {
        let sites = &scope.sites;
        let extent = match self.random.below(12) {
            0 | 1 => sites.text.clone(),
            2 => format!("({sites} - 2)"),
            3 => "(n / 2)".into(),
            4 => "(long)n".into(),
            5 => format!("(size_t){sites}"),
            // The TLP may write what this reads, but it is evaluated once.
            6 => format!("({sites} - (int){})", self.leaf(scope).wrapped(Value::int(4))),
            _ => "n".into(),
        };
        match index_type.range().1 {
            most if most < MOST_SITES => format!("{extent} < {most} ? {extent} : {most}"),
            _ => extent,
        }
    }

    /// Decides, for one TLP, which elements of each buffer belong to which site.
    fn share_out_memory(&mut self, scope: &mut Scope) {
        for buffer in 0..scope.arrays.len() {
            let may_be_written = scope.arrays.iter().any(|array| array.buffer == buffer && !array.is_const);
            let written_fields = match may_be_written {
                true => {
                    self.random.weighted(&[(6, FIELDS), (1, 2), (1, 1), (if buffer == 0 { 0 } else { 3 }, 0)])
                }
                false => 0,
            };
            let ownership = self.random.weighted(&[
                (12, Ownership::Same),
                (1, Ownership::Reversed),
                (1, Ownership::Rotated),
                (2, Ownership::Permuted),
            ]);
            for array in scope.arrays.iter_mut().filter(|array| array.buffer == buffer) {
                (array.written_fields, array.ownership) = (written_fields, ownership);
            }
        }
    }
}
