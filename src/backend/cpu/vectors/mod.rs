//! A kernel's vectorised form, as one C function for AVX2. It stands at the end of the file, where all
//! that its helpers name has been declared. It gives 0 for a launch that plain code must run.

mod masks;
mod maths;
mod memory;
mod remarks;
mod steps;
mod tiles;
mod types;
mod values;
mod writer;

use super::Backend;
use crate::backend::Input;
use crate::backend::names::Names;
use crate::backend::printer::{Dialect, Printer};
use crate::diagnostics::Diagnostic;
use crate::ir::{FunctionId, Kernel, Linkage, Name, Program, Symbol};
use crate::source::Span;
use crate::vector::{self, Ends, Obstacle, Plan, Setup};
use writer::{Section, Writer};

/// In instructions. Below this, waking a team of threads takes longer than the work.
const LEAST_SHARED_WORK: u64 = 12_000;

pub struct Vectorised {
    plan: Plan,
    chunk: FunctionId,
    argument_count: usize,
    pub name: Name,
    span: Span,
}

/// Why no kernel of this file is vectorised, if none is.
fn general_obstacle(input: Input, program: &Program) -> Option<&'static str> {
    let Input { source, options, .. } = input;
    let version = |name| source.macros.predefined(name).and_then(|text| text.parse::<u32>().ok());
    let has_avx2 = options.dispatch || source.macros.predefined("__AVX2__").is_some();
    match () {
        _ if !options.optimise || !options.vectorise => Some("a flag that asks for plain code"),
        _ if !program.machine.is_x86 || program.machine.long_bytes != 8 || !has_avx2 => {
            Some("a processor without AVX2")
        }
        _ if version("__clang_major__").or(version("__GNUC__")).is_none_or(|major| major < 9) => {
            Some("a compiler older than gcc 9 or clang 9")
        }
        _ => None,
    }
}

/// `rewritten` are the functions whose static variables move to file scope.
pub fn plan(
    backend: &Backend,
    program: &Program,
    rewritten: &[FunctionId],
    kernel: &Kernel,
    tlp: Span,
) -> (Option<Plan>, Diagnostic<Span>) {
    let Input { source, outline, options } = backend.input;
    let name = |symbol| match symbol {
        Symbol::Function(id) => &*program.functions[id].name,
        Symbol::Global(id) => &*program.globals[id].name,
    };
    let is_weak = |symbol| {
        let name = name(symbol);
        let mut headings = outline
            .declarations(name)
            .map(|(item, _)| item.span.start..item.body.map_or(item.span.end, |it| it.start));
        headings.any(|mut heading| heading.any(|token| matches!(source.at(token), "weak" | "__weak__")))
            || source.pragmas.iter().any(|pragma| pragma.starts_with(&["weak", name]))
    };
    let can_name = |symbol| match symbol {
        Symbol::Global(id) if program.globals[id].linkage == Linkage::Ours => {
            let mut owners = rewritten.iter().filter_map(|&id| program.functions[id].definition.as_ref());
            let token = program.globals[id].span.start;
            owners.any(|owner| owner.braces.contains(token))
                || program.functions[kernel.chunk]
                    .definition
                    .as_ref()
                    .is_some_and(|it| it.braces.contains(token))
        }
        _ => outline.declares(name(symbol)) || name(symbol).starts_with("__builtin_"),
    };
    let wraps_signed_integers = options.wraps_signed_integers();
    let source = vector::Source { program, wraps_signed_integers, is_weak: &is_weak, can_name: &can_name };
    let refuse = |what: &str| Err(Obstacle { what: what.into(), span: tlp });
    let plan =
        general_obstacle(backend.input, program).map_or_else(|| vector::vectorise(&source, kernel), refuse);
    let plan = plan.and_then(|plan| match plan.cost.vector > plan.cost.scalar && !has_nest(&plan) {
        true => refuse("its gathers and calls, which vectors would make slower"),
        false => Ok(plan),
    });
    match plan {
        Ok(plan) => {
            let remark = remarks::description(tlp, &plan);
            (Some(plan), remark)
        }
        Err(obstacle) => (None, remarks::refusal(tlp, &obstacle)),
    }
}

fn has_nest(plan: &Plan) -> bool {
    plan.setup.iter().any(|check| matches!(check, Setup::Nest { .. }))
}

impl Vectorised {
    pub fn new(plan: Plan, kernel: &Kernel, name: Name, span: Span) -> Self {
        Self { plan, chunk: kernel.chunk, argument_count: kernel.arguments.len(), name, span }
    }

    /// The fewest sites that are worth a team of threads, if that is known.
    pub fn least_shared_extent(&self) -> Option<u64> {
        let Plan { cost, lanes, stages, .. } = &self.plan;
        let work = cost.vector + cost.traffic.bytes * u64::from(*lanes) / 16;
        cost.is_bounded.then(|| {
            if stages.is_empty() {
                i32::MAX as u64
            } else {
                LEAST_SHARED_WORK * u64::from(*lanes) / work.max(1)
            }
        })
    }

    pub fn heading(&self, parameters: &str) -> String {
        format!("TDP_FOR_VECTORS int {}({parameters}long tdp_extent, int tdp_is_shared)", self.name)
    }

    /// `plain` runs a range of chunks.
    pub fn print(mut self, input: Input, program: &Program, names: &Names, plain: &str) -> String {
        let (source, token) = (input.source, self.span.start);
        let printer = Printer::new(program, names, Dialect::C).placed_at(source, source.tokens.len());
        let mut printer = printer.marking_lines(input.marks_lines().then_some(source));
        let chunk = &program.functions[self.chunk];
        let Some(definition) = &chunk.definition else { return String::new() };
        printer.avoid_symbols();
        let heading = self.heading(&printer.parameter_list(chunk, self.argument_count, &[""]));
        let arguments = printer.variable_names(&definition.parameters[..self.argument_count]);

        let Plan {
            graph,
            lanes,
            setup,
            assumed,
            stages,
            is_paired,
            hides_order,
            ends,
            any_site,
            scratch,
            cost,
            ..
        } = &mut self.plan;

        let mut writer = Writer::new(program, names, graph, *lanes, &arguments);
        writer.token = token;
        if !input.options.wants_same_bits() {
            writer.vector_library = maths::vector_library(source);
        }
        writer.launch.line("tdp_walk tdp_sites;", token);
        writer.launch.line("tdp_word tdp_y, tdp_z, tdp_lane TDP_UNUSED;", token);
        for (number, bytes) in scratch.iter().enumerate() {
            let bytes = bytes * u64::from(*lanes);
            writer
                .launch
                .line(format!("char tdp_scratch_{number}[{bytes}] __attribute__((__aligned__(64)));"), token);
        }
        let width = *lanes * if *is_paired { 2 } else { 1 };
        writer.setup(setup, width);
        writer.known = *assumed;
        let mut tile = Section::default();
        tile.line(
            "const tdp_word tdp_x TDP_UNUSED = tdp_sites.x, tdp_is_large TDP_UNUSED = tdp_sites.is_large;",
            token,
        );
        tile.line("const tdp_word tdp_y_first = tdp_sites.y_first, tdp_y_end = tdp_sites.y_end;", token);
        tile.line(
            format!("const tdp_word tdp_first = tdp_sites.z_first, tdp_last = tdp_sites.z_end - {width};"),
            token,
        );
        stages
            .iter()
            .for_each(|stage| tile.append(writer.stage(stage, width, matches!(ends, Ends::Overlap), token)));
        if let Ends::Steps(steps) = ends {
            tile.append(writer.ends(steps, token));
        }
        let mut edge = Section::default();
        match any_site {
            Some(steps) => edge = writer.edge(steps, token),
            None => edge.line(
                format!(
                    "{plain}({}tdp_sites.edge);",
                    arguments.iter().map(|it| format!("{it}, ")).collect::<String>()
                ),
                token,
            ),
        }
        tile.block("while (tdp_next_edge(&tdp_sites))", edge, token);

        let Writer { mut launch, mut externals, mut endings, .. } = writer;
        if !stages.is_empty() {
            let (bytes, may_turn) = (cost.traffic.bytes, u8::from(*hides_order));
            let ends = match ends {
                Ends::Plain => "TDP_PLAIN_ENDS",
                Ends::Overlap => "TDP_OVERLAPPED_ENDS",
                Ends::Steps(_) => "TDP_VECTOR_ENDS",
            };
            launch.line(
                format!("tdp_share_tiles(&tdp_sites, tdp_is_shared, {ends}, {bytes}, {may_turn});"),
                token,
            );
            launch.block("while (tdp_next_tile(&tdp_sites))", tile, token);
            endings.dedup();
            endings.into_iter().for_each(|ending| launch.line(ending, token));
        }
        launch.line("return 1;", token);
        let (mut whole, (file, line)) = (Section::default(), source.file_and_line(token));
        externals.sort_unstable();
        externals.dedup();
        externals.into_iter().for_each(|external| whole.line(external, token));
        let file = file.rsplit('/').next().unwrap_or(file);
        whole.line(format!("/* The TLP at {file}:{line}, {lanes} sites at a time. */"), token);
        whole.block(heading, launch, token);
        whole.print(&mut printer.lines);
        printer.finish()
    }
}
