//! Prints kernels as targetDP, and as the sequential C that says what they mean.

use crate::Family;
use crate::tree::{Buffer, File, Function, Item, Kernel, Linkage, Statement, Tlp};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    TargetDp,
    Sequential,
}

/// The C files of one program, by name.
pub fn sources(kernels: &[Kernel]) -> Vec<(&'static str, String)> {
    let targetdp = |file| kernels.iter().map(|kernel| targetdp(kernel, file)).collect::<String>();
    let table = |name: &str| {
        format!("\nconst kernel {name}[] = {{\n{}  {{0}}}};\n", kernels.iter().map(row).collect::<String>())
    };
    let sequential: String = kernels.iter().map(sequential).collect();
    vec![
        ("element.h", include_str!("../c/element.h").into()),
        ("trials.h", include_str!("../c/trials.h").into()),
        ("harness.c", include_str!("../c/harness.c").into()),
        ("harness.h", include_str!("../c/harness.h").into()),
        ("constants.h", include_str!("../c/constants.h").into()),
        ("sequential.h", include_str!("../c/sequential.h").into()),
        (
            "kernels.c",
            format!(
                "#define DEFINE_CONSTANTS\n#include \"constants.h\"\n{}{}",
                targetdp(File::Kernels),
                table("translated_kernels")
            ),
        ),
        ("helpers.c", format!("#include \"constants.h\"\n{}", targetdp(File::Helpers))),
        ("sequential.c", format!("#include \"sequential.h\"\n{sequential}{}", table("sequential_kernels"))),
    ]
}

/// A kernel's row in the harness's table.
fn row(kernel: &Kernel) -> String {
    let describe = |Buffer { ty, content, fields, block }: &Buffer| {
        let ty = ty.map_or("CELL".into(), |ty| format!("TYPE({ty})"));
        format!("{{{ty}, {content}, {fields}, {block}}}")
    };
    let buffers = kernel.buffers.iter().map(describe).collect::<Vec<_>>().join(", ");
    let (seed, [nx, ny, nz]) = (kernel.seed, kernel.fixed_extent);
    let takes_huge_lattice = u8::from(Family::of(seed) == Family::Clean);
    format!("  {{{seed}u, launch_{seed}, {takes_huge_lattice}, {{{nx}, {ny}, {nz}}}, {{{buffers}}}}},\n")
}

/// The seed of the kernel that a line of `kernels.c` belongs to.
pub fn seed_at(source: &str, line: usize) -> Option<u64> {
    let seed = |line: &str| line.strip_prefix("/* Seed ")?.split('.').next()?.parse().ok();
    source.lines().take(line).filter_map(seed).last()
}

/// One kernel as targetDP, for a person to read.
pub fn listing(kernel: &Kernel) -> String {
    let helpers = targetdp(kernel, File::Helpers);
    let heading = if helpers.is_empty() { "" } else { "\n/* In helpers.c: */\n" };
    format!("{}{heading}{helpers}", targetdp(kernel, File::Kernels))
}

fn targetdp(kernel: &Kernel, file: File) -> String {
    let mut printer = Printer::new(Dialect::TargetDp);
    if file == File::Kernels {
        printer.line(&format!("\n/* Seed {}. {}. */", kernel.seed, kernel.description));
    }
    for item in &kernel.items {
        match item {
            Item::Function(function) if function.file == file => printer.function(function),
            Item::Function(Function { linkage: Linkage::External, signature, .. }) => {
                printer.line(&format!("\n__target__ {signature};"));
            }
            Item::Variable { file: home, keyword, declaration } if *home == file => {
                printer.line(&format!("\nstatic {keyword} {declaration};"));
            }
            _ => {}
        }
    }
    if file == File::Kernels {
        let keyword = if kernel.launch_has_stride { "__targetLaunch__" } else { "__targetLaunchNoStride__" };
        printer.launch(kernel, &format!(" {keyword}({})", kernel.launch_extent));
    }
    printer.text
}

fn sequential(kernel: &Kernel) -> String {
    let mut printer = Printer::new(Dialect::Sequential);
    for item in &kernel.items {
        match item {
            Item::Function(function) => printer.function(function),
            Item::Variable { declaration, .. } => printer.line(&format!("\nstatic {declaration};")),
        }
    }
    printer.launch(kernel, "");
    printer.text
}

struct Printer {
    dialect: Dialect,
    text: String,
    depth: usize,
    tlps: usize,
}

impl Printer {
    fn new(dialect: Dialect) -> Self {
        Self { dialect, text: String::new(), depth: 0, tlps: 0 }
    }

    fn line(&mut self, line: &str) {
        self.text += &format!("{}{line}\n", "  ".repeat(self.depth));
    }

    fn braces(&mut self, head: &str, inside: impl FnOnce(&mut Self)) {
        self.line(&if head.is_empty() { "{".into() } else { format!("{head} {{") });
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        self.line("}");
    }

    fn block(&mut self, head: &str, body: &[Statement]) {
        self.braces(head, |printer| body.iter().for_each(|statement| printer.statement(statement)));
    }

    fn launch(&mut self, kernel: &Kernel, keyword: &str) {
        self.braces(&format!("\nstatic void launch_{}(const problem *p)", kernel.seed), |printer| {
            printer.line(&format!("kernel_{}{keyword}({});", kernel.seed, kernel.arguments));
        });
    }

    fn function(&mut self, function: &Function) {
        let specifiers = match (self.dialect, function.linkage) {
            (Dialect::Sequential, _) | (_, Linkage::Unmarked) => "static",
            (_, Linkage::Static) => "__target__ static",
            (_, Linkage::Inline) => "static inline __targetHost__ __target__",
            (_, Linkage::External) => "__target__",
            (_, Linkage::Entry) => "__targetEntry__",
        };
        self.block(&format!("\n{specifiers} {}", function.signature), &function.body);
    }

    fn statement(&mut self, statement: &Statement) {
        match (statement, self.dialect) {
            (Statement::Line(line), _) => self.line(line),
            (Statement::Block { head, body }, _) => self.block(head, body),
            (Statement::Unset { declaration, .. }, Dialect::TargetDp) => {
                self.line(&format!("{declaration};"))
            }
            (Statement::Unset { declaration, name }, Dialect::Sequential) => {
                self.line(&format!("{declaration}; POISON({name});"));
            }
            (Statement::Ilp { lane, body }, Dialect::TargetDp) => {
                self.block(&format!("__targetILP__({lane})"), body)
            }
            (Statement::Ilp { lane, body }, Dialect::Sequential) => {
                self.block(&format!("for ({lane} = 0; {0} < lanes; {0}++)", lane.name), body);
            }
            (Statement::Tlp(tlp), Dialect::TargetDp) => {
                let keyword = if tlp.has_stride { "__targetTLP__" } else { "__targetTLPNoStride__" };
                self.block(&format!("{keyword}({}, {})", tlp.index, tlp.extent), &tlp.body);
            }
            (Statement::Tlp(tlp), Dialect::Sequential) => {
                self.braces("", |printer| printer.sequential_tlp(tlp))
            }
            (Statement::EndChunk, Dialect::TargetDp) => self.line("return;"),
            (Statement::EndChunk, Dialect::Sequential) => {
                self.line(&format!("goto end_of_chunk_{};", self.tlps))
            }
        }
    }

    fn sequential_tlp(&mut self, tlp: &Tlp) {
        self.tlps += 1;
        let stride = if tlp.has_stride { "VVL" } else { "1" };
        self.line(&format!("const long extent = {}, stride = {stride};", tlp.extent));
        self.line("const long chunks = extent > 0 ? (extent + stride - 1) / stride : 0;");
        tlp.privates.iter().for_each(|name| self.line(&format!("SAVE({name});")));
        self.braces("for (long chunk = 0; chunk < chunks; chunk++)", |printer| {
            printer.line("const long first = (is_backwards ? chunks - 1 - chunk : chunk) * stride;");
            printer.line("lanes = extent - first < stride ? extent - first : stride;");
            tlp.privates.iter().for_each(|name| printer.line(&format!("RESTORE({name});")));
            printer.line(&format!("{} = first;", tlp.index));
            printer.block("", &tlp.body);
            printer.line(&format!("end_of_chunk_{}:;", printer.tlps));
        });
        self.line("lanes = VVL;");
    }
}
