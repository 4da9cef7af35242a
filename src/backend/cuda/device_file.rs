//! Lowers and prints everything that runs on the GPU.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::declarations::Declarations;
use super::entries::{Entry, Version};
use super::stubs::{self, GridLoop, Launch, Stub};
use super::{cpp, frames, lanes, reserved, rows};
use crate::backend::Input;
use crate::backend::names::Names;
use crate::backend::printer::{Dialect, Printer};
use crate::ir::library::{self, OnDevice};
use crate::ir::{
    ExprKind, Function, FunctionId, Global, GlobalId, Kernel, Linkage, Node, NodeMut, Program, RecordId,
    Stmt, StmtKind, Symbol, layout,
};
use crate::passes;
use crate::source::{Span, lexer};
use crate::validate::DeviceCode;

/// A program has 64 KB of constant memory in all. Larger `__targetConst__` objects go in global memory.
const LARGEST_CONSTANT: u64 = 16 << 10;

pub struct DeviceFile {
    pub text: String,
    /// The target variables that the host must register.
    pub variables: Vec<GlobalId>,
    /// The records whose layout both sides rely on.
    pub records: Vec<RecordId>,
}

struct Lowered {
    /// The user's functions and the chunks, then the kernels.
    functions: IndexSet<FunctionId>,
    kernels: FxHashSet<FunctionId>,
    loops: Vec<GridLoop>,
    launches: Vec<Vec<Launch>>,
    globals: Vec<GlobalId>,
}

pub fn generate(
    input: Input,
    program: &mut Program,
    device_code: &DeviceCode,
    entries: &[Entry],
    unit: &str,
) -> Option<DeviceFile> {
    if device_code.functions().next().is_none() && device_code.globals().next().is_none() {
        return None;
    }
    let lowered = lower(input, program, device_code, entries);
    let mut declarations = Declarations::default();
    for &id in &lowered.functions {
        let function = &program.functions[id];
        declarations.add_type(program, &function.ty, function.library.is_none());
        function
            .definition
            .iter()
            .for_each(|it| Node::walk_all(&it.body, &mut |node| declarations.add_node(program, node)));
    }
    for global in lowered.globals.iter().map(|&id| &program.globals[id]) {
        declarations.add_type(program, &global.ty, true);
        global.initializer.iter().for_each(|it| {
            Node::for_each_value(it, &mut |value| {
                value.walk(&mut |node| declarations.add_node(program, node))
            })
        });
    }
    entries
        .iter()
        .for_each(|entry| declarations.add_type(program, &program.functions[entry.function].ty, true));
    let mut names = name_symbols(program, &lowered);
    let is_users = |name: &str| {
        input.source.macros.history(name).all(|it| {
            name == "VVL" || !input.source.inclusion(it.inclusion).is_system && !name.starts_with('_')
        })
    };
    declarations.name(program, &mut names, &is_users);

    let is_registered = |id: &GlobalId| matches!(&program.globals[*id], global if global.is_on_target() && global.is_defined && global.linkage != Linkage::Ours);
    let variables: Vec<GlobalId> = lowered.globals.iter().copied().filter(is_registered).collect();
    let file = File { input, program, names: &names, lowered: &lowered };
    let mut parts = vec![file.print(|printer| declarations.print(program, &names, printer))];
    parts.extend(file.code());
    for (entry, launches) in entries.iter().zip(&lowered.launches) {
        parts.push(file.print(|printer| Stub { program, entry, launches, unit }.print(printer)));
    }
    if !variables.is_empty() {
        let symbols: Vec<_> = variables.iter().map(|&id| names.symbol(program, Symbol::Global(id))).collect();
        parts.push(file.print(|printer| stubs::print_variables(printer, unit, &symbols)));
    }
    let code: String =
        parts.iter().filter(|part| !part.is_empty()).map(|part| format!("{}\n\n", part.trim_end())).collect();
    let macros: IndexSet<&str> =
        lexer::identifiers(&code).filter(|name| reserved::may_be_macro(name)).collect();
    let undefinitions: String = macros.into_iter().map(|name| format!("#undef {name}\n")).collect();
    // Device symbols have host symbols too, which must not clash with the user's own.
    let text = format!("{undefinitions}namespace tdp_device {{\n\n{code}}}  // namespace tdp_device\n");
    Some(DeviceFile { text, variables, records: declarations.records.into_iter().collect() })
}

fn lower(input: Input, program: &mut Program, device_code: &DeviceCode, entries: &[Entry]) -> Lowered {
    passes::drop_unused_variables(program);
    let versions: Vec<FunctionId> =
        entries.iter().flat_map(|entry| &entry.versions).map(|version| version.function).collect();
    let exported = device_code
        .functions()
        .filter(|&id| is_exported(&program.functions[id]) && program.functions[id].definition.is_some());
    let mut globals: Vec<GlobalId> = device_code.globals().collect();
    globals.sort_by_key(|&id| program.globals[id].span);
    let (mut functions, pointed_at) =
        reach(program, exported.chain(versions.iter().copied()).collect(), &globals);

    for &id in &functions {
        let result = program.functions[id].signature().result.clone();
        program.edit(id, |program, definition| {
            if input.options.optimise {
                passes::hint_unrolling(&mut definition.body, &|_, _| Some("unroll".into()));
            }
            if rows::has_rows(definition) {
                rows::flatten(program, definition);
            }
            cpp::adapt(program, definition, &result);
        });
    }
    for &id in &globals {
        let (ty, mut initializer) = (program.globals[id].ty.clone(), program.globals[id].initializer.take());
        initializer.iter_mut().for_each(|initializer| cpp::adapt_initializer(program, initializer, &ty));
        program.globals[id].initializer = initializer;
    }
    rows::flatten_declarations(program);
    let all: Vec<FunctionId> = functions.iter().copied().collect();
    lanes::lower(program, &all, &versions.iter().copied().collect(), &pointed_at);

    functions.retain(|id| !versions.contains(id));
    functions.sort_by_key(|&id| program.functions[id].span);
    let mut lowered = Lowered {
        functions,
        kernels: FxHashSet::default(),
        loops: Vec::new(),
        launches: Vec::new(),
        globals,
    };
    for entry in entries {
        let is_fallback = |position: usize| entry.versions.len() > 1 && position > 0;
        let launches =
            entry.versions.iter().enumerate().map(|(position, version)| {
                lower_version(program, &mut lowered, version, is_fallback(position))
            });
        let launches = launches.collect();
        lowered.launches.push(launches);
    }
    for &id in &lowered.functions {
        program
            .edit(id, |program, definition| cpp::split_skipped_initializers(program, &mut definition.body));
    }
    lowered
}

fn is_exported(function: &Function) -> bool {
    function.marks.target && function.linkage == Linkage::External
}

/// The functions that are still in use after inlining, and those among them whose address is taken.
fn reach(
    program: &Program,
    mut functions: IndexSet<FunctionId>,
    globals: &[GlobalId],
) -> (IndexSet<FunctionId>, FxHashSet<FunctionId>) {
    fn visit(node: Node, functions: &mut IndexSet<FunctionId>, pointed_at: &mut FxHashSet<FunctionId>) {
        match (node.as_statement(), node.as_expression()) {
            (_, Some(ExprKind::Call(callee, arguments))) if let Some(callee) = callee.as_function() => {
                functions.insert(callee);
                return arguments
                    .iter()
                    .for_each(|argument| visit(Node::Expr(argument), functions, pointed_at));
            }
            (_, Some(ExprKind::Function(id))) => _ = (functions.insert(*id), pointed_at.insert(*id)),
            (Some(StmtKind::Kernel(kernel)), _) => _ = functions.insert(kernel.chunk),
            _ => {}
        }
        node.for_each_child(&mut |child| visit(child, functions, pointed_at));
    }
    let mut pointed_at = FxHashSet::default();
    for initializer in globals.iter().filter_map(|&id| program.globals[id].initializer.as_ref()) {
        Node::for_each_value(initializer, &mut |value| visit(value, &mut functions, &mut pointed_at));
    }
    let mut next = 0;
    while let Some(&id) = functions.get_index(next) {
        let body = program.functions[id].definition.iter().flat_map(|definition| &definition.body);
        body.for_each(|statement| visit(Node::Stmt(statement), &mut functions, &mut pointed_at));
        next += 1;
    }
    (functions, pointed_at)
}

fn lower_version(
    program: &mut Program,
    lowered: &mut Lowered,
    version: &Version,
    is_fallback: bool,
) -> Launch {
    let name = format!(
        "{}{}",
        program.functions[version.function].name,
        if is_fallback { "_overlapping" } else { "" }
    );
    let mut sites = Vec::new();
    let mut grid_call = |program: &mut Program, kernel: Kernel, span: Span| {
        let known = lowered.loops.iter().position(|grid_loop| grid_loop.chunk == kernel.chunk);
        let position = known.unwrap_or_else(|| {
            lowered.loops.push(GridLoop::new(program, &kernel, &name, span));
            lowered.loops.len() - 1
        });
        let grid_loop = &lowered.loops[position];
        sites.push(grid_loop.sites_for_each_thread(program));
        let arguments = kernel.arguments.into_iter().chain([kernel.extent]).collect();
        Stmt::expression(program.call(grid_loop.declared, arguments, span))
    };
    let (frame, grids) = match version.is_one_kernel {
        false => frames::split(program, version.function, &mut grid_call)
            .map_or((None, Vec::new()), |(frame, grids)| (Some(frame), grids)),
        true => {
            program.edit(version.function, |program, definition| {
                NodeMut::rewrite_all(&mut definition.body, &mut |node| {
                    if let NodeMut::Stmt(statement) = node
                        && let StmtKind::Kernel(kernel) = &statement.kind
                    {
                        statement.kind = grid_call(program, (**kernel).clone(), statement.span).kind;
                    }
                });
            });
            (None, vec![version.function])
        }
    };
    for (number, &kernel) in (1..).zip(&grids) {
        program.functions[kernel].name =
            format!("{name}_kernel{}", if grids.len() > 1 { number.to_string() } else { String::new() })
                .into();
    }
    let serial = frame.as_ref().map(|frame| frame.serial);
    serial.into_iter().for_each(|serial| program.functions[serial].name = format!("{name}_serial").into());
    lowered.kernels.extend(serial.iter().chain(&grids));
    lowered.functions.extend(serial.iter().chain(&grids));
    Launch { separate: version.separate.clone(), grids: grids.into_iter().zip(sites).collect(), frame }
}

/// What other files see keeps a fixed name. Functions get a suffix, since C linkage has no namespaces.
fn name_symbols(program: &Program, lowered: &Lowered) -> Names {
    let mut names = Names::apart(reserved::words().map(Into::into));
    for &id in &lowered.functions {
        let function = &program.functions[id];
        let fixed = match function.library.map(|library| library.on_device) {
            Some(OnDevice::Cuda) => library::without_builtin_prefix(&function.name).to_owned(),
            Some(OnDevice::Ours) => format!("tdp_{}", library::without_builtin_prefix(&function.name)),
            None if is_exported(function) => format!("{}_on_device", function.name),
            None => continue,
        };
        names.fix_symbol(Symbol::Function(id), fixed.into());
    }
    for &id in lowered.globals.iter().filter(|&&id| is_shared(&program.globals[id])) {
        let name = &program.globals[id].name;
        names.fix_symbol(
            Symbol::Global(id),
            if names.is_reserved(name) { format!("{name}_").into() } else { name.clone() },
        );
    }
    lowered.globals.iter().for_each(|&id| names.name_symbol(Symbol::Global(id), &program.globals[id].name));
    let functions =
        lowered.functions.iter().copied().chain(lowered.loops.iter().map(|grid_loop| grid_loop.declared));
    functions.for_each(|id| names.name_symbol(Symbol::Function(id), &program.functions[id].name));
    names
}

/// Whether other files' device code may name it.
fn is_shared(global: &Global) -> bool {
    global.is_on_target() && global.linkage == Linkage::External
}

struct File<'a> {
    input: Input<'a>,
    program: &'a Program,
    names: &'a Names,
    lowered: &'a Lowered,
}

impl File<'_> {
    fn print(&self, print: impl FnOnce(&mut Printer)) -> String {
        let printer = Printer::new(self.program, self.names, Dialect::Cuda)
            .marking_lines(self.input.marks_lines().then_some(self.input.source));
        let mut printer = printer.passing_lanes(self.program.vvl > 1);
        print(&mut printer);
        printer.finish()
    }

    fn prefix(&self, id: FunctionId) -> &'static str {
        let function = &self.program.functions[id];
        match function.linkage {
            _ if self.lowered.kernels.contains(&id) => "static __global__ ",
            _ if is_exported(function) => "extern \"C\" __device__ ",
            Linkage::Ours => "static __device__ __forceinline__ ",
            _ => "static __device__ ",
        }
    }

    fn code(&self) -> Vec<String> {
        let Self { program, lowered, .. } = *self;
        let name = |id| self.names.symbol(program, Symbol::Function(id));
        let is_users = |id: &&FunctionId| {
            program.functions[**id].library.is_none() && program.functions[**id].linkage != Linkage::Ours
        };
        let mut parts = vec![self.print(|printer| {
            for &id in lowered.functions.iter().filter(is_users) {
                let heading =
                    printer.in_scope(|printer| printer.heading(&program.functions[id], name(id), &[]));
                printer.lines.line(&format!("{}{heading};", self.prefix(id)));
            }
            printer.lines.blank();
            lowered.globals.iter().for_each(|&id| printer.global(&self.global_prefix(id), id));
        })];
        for &id in lowered.functions.iter().filter(|&&id| program.functions[id].definition.is_some()) {
            parts.push(
                self.print(|printer| printer.function(self.prefix(id), &program.functions[id], name(id))),
            );
            for grid_loop in lowered.loops.iter().filter(|grid_loop| grid_loop.chunk == id) {
                parts.push(self.print(|printer| {
                    grid_loop.print(
                        program,
                        self.input.source,
                        self.input.options.masks_lanes(program.vvl),
                        printer,
                    )
                }));
            }
        }
        parts
    }

    fn global_prefix(&self, id: GlobalId) -> String {
        let global = &self.program.globals[id];
        let is_constant = global.ty.innermost().qualifiers.constant;
        let is_small =
            layout::of(self.program, &global.ty).is_none_or(|layout| layout.size <= LARGEST_CONSTANT);
        let space = if global.marks.constant && is_small { "__constant__" } else { "__device__" };
        // In C++, a `const` variable is static unless it says otherwise.
        let storage = match is_shared(global) {
            true if !global.is_defined || is_constant => "extern ",
            true => "",
            false => "static ",
        };
        format!("{storage}{space} ")
    }
}
