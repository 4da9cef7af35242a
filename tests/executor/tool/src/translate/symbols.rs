//! The table of a module's functions and variables, by which the stand-in links and loads it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::ptx::{Function, Initialiser, Linkage, Module, Space, Variable};
use crate::{Result, fail};

#[derive(Clone, Copy)]
pub enum Symbol<'a> {
    Function(&'a Function<'a>),
    Variable(&'a Variable<'a>),
}

pub struct Symbols<'a> {
    symbols: Vec<Symbol<'a>>,
    by_name: FxHashMap<&'a str, usize>,
    /// For each function, the symbols that it names.
    uses: FxHashMap<usize, BTreeSet<usize>>,
}

impl<'a> Symbols<'a> {
    pub fn collect(module: &'a Module<'a>) -> Self {
        let mut table =
            Symbols { symbols: Vec::new(), by_name: FxHashMap::default(), uses: FxHashMap::default() };
        for variable in &module.variables {
            table.declare(variable.name, Symbol::Variable(variable), variable.linkage != Linkage::Extern);
        }
        for function in &module.functions {
            table.declare(function.name, Symbol::Function(function), function.body.is_some());
        }
        table
    }

    fn declare(&mut self, name: &'a str, symbol: Symbol<'a>, is_definition: bool) {
        match self.find(name) {
            Some(index) if is_definition => self.symbols[index] = symbol,
            Some(_) => {}
            None => {
                self.by_name.insert(name, self.symbols.len());
                self.symbols.push(symbol);
            }
        }
    }

    /// Adds a variable of static storage whose name is in scope only inside one function.
    pub fn add_unnamed(&mut self, variable: &'a Variable<'a>) -> usize {
        self.symbols.push(Symbol::Variable(variable));
        self.symbols.len() - 1
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn get(&self, index: usize) -> Symbol<'a> {
        self.symbols[index]
    }

    pub fn note_use(&mut self, function: usize, symbol: usize) {
        self.uses.entry(function).or_default().insert(symbol);
    }

    pub fn declarations(&self) -> String {
        let mut code = format!("static u64 addresses[{}];\n", self.symbols.len() + 1);
        for (index, symbol) in self.symbols.iter().enumerate() {
            if let Symbol::Function(Function { body: Some(_), .. }) = symbol {
                code += &format!("static device_code function_{index};\n");
            }
        }
        code
    }

    pub fn table(&self, architecture: u32) -> Result<String> {
        let mut code = String::from("static const struct symbol symbols[] = {\n");
        for (index, symbol) in self.symbols.iter().enumerate() {
            let (name, linkage, fields) = match symbol {
                Symbol::Function(function) => {
                    let linkage = if function.body.is_some() { function.linkage } else { Linkage::Extern };
                    (function.name, linkage, self.function_fields(index, function))
                }
                Symbol::Variable(variable) => {
                    (variable.name, variable.linkage, self.variable_fields(variable)?)
                }
            };
            let linkage = match linkage {
                Linkage::Local => "LINKAGE_LOCAL",
                Linkage::Visible => "LINKAGE_VISIBLE",
                Linkage::Weak => "LINKAGE_WEAK",
                Linkage::Extern => "LINKAGE_EXTERN",
            };
            code += &format!("    {{.name = \"{name}\", .linkage = {linkage}, {fields}}},\n");
        }
        let count = self.symbols.len();
        Ok(code
            + &format!(
                "}};\n\nconst struct module ptx_module = {{{architecture}, {count}, symbols, addresses}};\n"
            ))
    }

    fn function_fields(&self, index: usize, function: &Function<'_>) -> String {
        let mut fields =
            format!(".kind = {}", if function.is_kernel { "SYMBOL_KERNEL" } else { "SYMBOL_FUNCTION" });
        if function.body.is_some() {
            fields +=
                &format!(", .code = function_{index}, .parameter_count = {}", function.parameters.len());
        }
        if function.is_kernel {
            let mut end = 0u64;
            let mut layout = String::new();
            for parameter in &function.parameters {
                let offset = end.next_multiple_of(parameter.alignment);
                layout += &format!("{{{offset}, {}}}, ", parameter.size);
                end = offset + parameter.size;
            }
            fields += &format!(
                ", .size = {end}, .parameters = (const struct parameter[]){{{layout}{{0}}}}, \
                 .most_threads = {}, .shared_size = {}",
                function.most_threads.unwrap_or(1024),
                self.shared_size(index)
            );
        }
        fields
    }

    /// The shared variables that a kernel reaches within this module.
    fn shared_size(&self, kernel: usize) -> u64 {
        let mut reached = BTreeSet::from([kernel]);
        let mut pending = vec![kernel];
        while let Some(function) = pending.pop() {
            pending
                .extend(self.uses.get(&function).into_iter().flatten().filter(|&&used| reached.insert(used)));
        }
        let size = |index: usize| match self.symbols[index] {
            Symbol::Variable(variable) if variable.space == Space::Shared => variable.size,
            _ => 0,
        };
        reached.into_iter().map(size).sum()
    }

    fn variable_fields(&self, variable: &Variable<'_>) -> Result<String> {
        let kind = match variable.space {
            Space::Global if variable.is_managed => "SYMBOL_MANAGED",
            Space::Global => "SYMBOL_GLOBAL",
            Space::Constant => "SYMBOL_CONSTANT",
            Space::Shared if variable.size == 0 => "SYMBOL_DYNAMIC_SHARED",
            Space::Shared => "SYMBOL_SHARED",
            Space::Local | Space::Parameter => fail!("`{}` is declared outside any function", variable.name),
        };
        let width = variable.element.bytes() as usize;
        let mut bytes = String::new();
        let mut relocations = Vec::new();
        for (position, initialiser) in variable.initialiser.iter().enumerate() {
            let bits = match *initialiser {
                Initialiser::Bits(bits) => bits,
                Initialiser::Address { symbol, addend, first_byte } => {
                    let Some(index) = self.find(symbol) else { fail!("`{symbol}` is not declared") };
                    relocations
                        .push(format!("{{{}, {index}, {addend}u, {first_byte}, {width}}}", position * width));
                    0
                }
            };
            bytes.extend(bits.to_le_bytes()[..width].iter().map(|byte| format!("\\x{byte:02x}")));
        }
        let mut fields = format!(
            ".kind = {kind}, .size = {}, .initial_bytes = \"{bytes}\", .initial_size = {}",
            variable.size,
            variable.initialiser.len() * width
        );
        if !relocations.is_empty() {
            fields += &format!(
                ", .relocation_count = {}, .relocations = (const struct relocation[]){{{}}}",
                relocations.len(),
                relocations.join(", ")
            );
        }
        Ok(fields)
    }
}
