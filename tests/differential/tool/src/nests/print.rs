//! Puts a region into a function, with its data clauses, and writes the function that makes its arguments.

use super::arrays::{Array, Form, RowLength};
use super::bound::{Bound, SIZES};
use super::loops::MOST_STEPS;
use super::subscripts::LARGEST_SHIFT;
use super::{Generator, generate};
use crate::Target;

/// The C files of one program, by name.
pub fn sources(seeds: &[u64], target: Target) -> Vec<(&'static str, String)> {
    let nests: String = seeds.iter().map(|&seed| listing(seed, target)).collect();
    let rows: String = seeds.iter().map(|seed| format!("  {{{seed}u, run_{seed}}},\n")).collect();
    vec![
        ("element.h", include_str!("../../c/element.h").into()),
        ("trials.h", include_str!("../../c/trials.h").into()),
        ("nests.h", include_str!("../../c/nests.h").into()),
        ("nest-harness.c", include_str!("../../c/nest-harness.c").into()),
        ("nests.c", format!("#include \"nests.h\"\n{nests}\nconst nest NESTS[] = {{\n{rows}  {{0}}}};\n")),
        ("sequential.c", "#define NESTS sequential_nests\n#include \"nests.c\"\n".into()),
    ]
}

pub fn listing(seed: u64, target: Target) -> String {
    generate(seed, target == Target::Cuda)
}

/// The two functions' parts, as the arrays add to them.
#[derive(Default)]
struct Parts {
    globals: Vec<String>,
    /// Each with the name of the variable that is passed.
    parameters: Vec<(String, String)>,
    locals: Vec<String>,
    /// The caller works out all sizes before it allocates.
    sizes: Vec<String>,
    allocations: Vec<String>,
}

impl Parts {
    fn pass_number(&mut self, ty: &str, name: &str, value: &str) {
        self.sizes.push(format!("{ty} {name} = {value};"));
        self.parameters.push((format!("{ty} {name}"), name.into()));
    }

    fn pass_memory(&mut self, parameter: String, name: &str, value: &str) {
        self.allocations.push(format!("void *{name} = {value};"));
        self.parameters.push((parameter, name.into()));
    }
}

impl Generator {
    pub(super) fn text(mut self) -> String {
        let mut parts = Parts::default();
        let size_type = if self.random.percent(85) { "int" } else { "long" };
        for size in SIZES {
            parts.pass_number(size_type, size, &format!("size_up_to({})", self.largest_size));
        }
        parts.pass_number("int", "shift", &format!("choose(0, {LARGEST_SHIFT})"));
        parts.pass_number("int", "steps", &format!("choose(0, {MOST_STEPS})"));
        for array in &self.arrays {
            self.declare(array, &mut parts);
        }
        let directives = self.directives();

        let seed = self.seed;
        let lines = |indentation: &str, lists: &[&[String]]| -> String {
            lists.concat().iter().map(|line| format!("{indentation}{line}\n")).collect()
        };
        let (parameters, arguments): (Vec<_>, Vec<_>) = parts.parameters.into_iter().unzip();
        let parameters: Vec<_> = parameters.chunks(SIZES.len() + 2).map(|row| row.join(", ")).collect();
        [
            format!("\n/* Seed {seed}. */\n"),
            lines("", &[&parts.globals, &self.helpers]),
            format!("static void nest_{seed}({}) {{\n", parameters.join(",\n    ")),
            lines("  ", &[&parts.locals, &self.declarations]),
            lines("#pragma acc ", &[&directives]),
            format!("  {{\n{}  }}\n", lines("    ", &[&self.region])),
            lines("  ", &[&self.endings]),
            format!("}}\n\nstatic void run_{seed}(void) {{\n"),
            lines("  ", &[&parts.sizes, &parts.allocations]),
            format!("  nest_{seed}({});\n}}\n", arguments.join(", ")),
        ]
        .concat()
    }

    fn declare(&self, array: &Array, parts: &mut Parts) {
        let Array { name, extents, .. } = array;
        let ty = array.ty.name();
        let numbers = |count: &str| format!("new_numbers(\"{name}\", {count}, ELEMENT({ty}))");
        let pointee = format!("{}{ty}", if array.is_input { "const " } else { "" });
        let size = format!("{name}_size");
        if array.form.is_flat() {
            for (length, extent) in array.row_lengths.iter().zip(&extents[1..]) {
                if let RowLength::Parameter(length) = length {
                    parts.pass_number("int", length, &format!("row_length_near({extent})"));
                }
            }
            let last: Vec<_> = extents.iter().map(|extent| (*extent + -1).to_string()).collect();
            parts.pass_number("int", &size, &format!("larger(0, {} + 1)", array.flat_subscript(&last)));
        }
        match array.form {
            Form::Static | Form::StaticMember => {
                let brackets: String =
                    extents.iter().map(|it| format!("[{}]", it.at(self.largest_size))).collect();
                let (declaration, data) = match array.form {
                    Form::Static => (format!("{ty} {name}{brackets}"), name.clone()),
                    _ => (
                        format!("struct {{ char tag; {ty} data{brackets}; }} {name}"),
                        format!("{name}.data"),
                    ),
                };
                parts.globals.push(format!("static {declaration};"));
                parts.allocations.push(format!("WATCH({data}, {ty});"));
            }
            Form::VariableLength => {
                let brackets: String = extents.iter().map(|extent| format!("[{extent}]")).collect();
                let count = format!("sizeof(char{brackets})");
                parts.pass_memory(format!("{ty} {name}{brackets}"), name, &numbers(&count));
            }
            Form::Pointer => parts.pass_memory(format!("{pointee} *{name}"), name, &numbers(&size)),
            Form::Restrict => parts.pass_memory(format!("{pointee} *restrict {name}"), name, &numbers(&size)),
            Form::View(owner) => {
                let owner = &self.arrays[owner].name;
                parts.sizes.push(format!("int {name}_start = start_of_view({owner}_size);"));
                parts.sizes.push(format!("{owner}_size = larger({owner}_size, {name}_start + {size} + 1);"));
                parts.pass_memory(format!("{ty} *{name}"), name, &format!("({ty} *){owner} + {name}_start"));
            }
            Form::Pairs => {
                parts.pass_memory(format!("{pointee}_pair *{name}"), name, &numbers(&format!("2 * {size}")))
            }
            Form::PointerMember => {
                parts.locals.push(format!(
                    "struct {{ int size; {pointee} *data; }} {name} = {{{size}, {name}_data}};"
                ));
                parts.pass_memory(
                    format!("{pointee} *{name}_data"),
                    &format!("{name}_data"),
                    &numbers(&size),
                );
            }
            Form::Rows { are_shared } => {
                let (rows, columns, are_shared) = (extents[0], extents[1], u8::from(are_shared));
                let value = format!("new_rows(\"{name}\", {rows}, {columns}, ELEMENT({ty}), {are_shared})");
                parts.pass_memory(format!("{ty} **{name}"), name, &value);
            }
            Form::Table => parts.pass_memory(
                format!("const int *{name}"),
                name,
                &format!("new_table(\"{name}\", {size})"),
            ),
        }
    }

    /// The region's directive, and maybe that of a data region around it.
    fn directives(&mut self) -> Vec<String> {
        let is_pgi = self.random.percent(20);
        let chance_of_clause = self.random.pick(&[0, 0, 50, 100]);
        let mut clauses = String::new();
        for array in &self.arrays {
            if self.random.percent(chance_of_clause) || (self.has_own_memory && array.needs_clause) {
                clauses.extend(clause(array, is_pgi).map(|clause| format!(" {clause}")));
            }
        }
        let (data, compute) = if is_pgi { ("data region", "region") } else { ("data", "kernels") };
        match self.random.percent(25) && !clauses.is_empty() {
            true => vec![format!("{data}{clauses}"), compute.into()],
            false => vec![format!("{compute}{clauses}")],
        }
    }
}

/// A view has none, since its owner's covers it.
fn clause(array: &Array, is_pgi: bool) -> Option<String> {
    let name = &array.name;
    let action = if array.is_input { "copyin" } else { "copy" };
    let axis = |extent: &Bound| format!("[0:{}]", *extent + -i64::from(is_pgi));
    let flat = format!("[0:{name}_size{}]", if is_pgi { " - 1" } else { "" });
    Some(match array.form {
        Form::View(_) => return None,
        Form::Static | Form::StaticMember => format!("{action}({name})"),
        Form::VariableLength | Form::Rows { .. } => {
            format!("{action}({name}{})", array.extents.iter().map(axis).collect::<String>())
        }
        Form::PointerMember => format!("copyin({name}) {action}({name}.data{flat})"),
        Form::Pointer | Form::Restrict | Form::Pairs | Form::Table => format!("{action}({name}{flat})"),
    })
}
