//! One function: its scopes, its registers and its frame of local memory.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::symbols::Symbols;
use crate::ptx::{Function, Operand, Space, Statement, Type, Variable};
use crate::{Result, fail};

/// What a name means. The strings are C.
#[derive(Clone)]
pub enum Binding<'a> {
    Register {
        variable: String,
        of: Type,
    },
    /// `address` is where device code sees it, and is there only if the code asks for it.
    Parameter {
        pointer: String,
        size: u64,
        address: Option<String>,
    },
    Local {
        offset: u64,
    },
    Symbol(usize),
    Label(String),
    BranchTargets(&'a [&'a str]),
}

#[derive(Default)]
struct Scope<'a> {
    names: FxHashMap<&'a str, Binding<'a>>,
    /// Register families by their prefix, each with the prefix of its C variables.
    families: FxHashMap<&'a str, (String, Type)>,
}

pub struct Body<'a, 'module> {
    pub symbols: &'module mut Symbols<'a>,
    index: usize,
    scopes: Vec<Scope<'a>>,
    names_made: usize,
    /// Only the registers in use are declared: nvcc's families are sparse.
    register_declarations: BTreeSet<String>,
    frame_size: u64,
    frame_alignment: u64,
    pub allocates_on_stack: bool,
    code: String,
}

pub fn translate<'a>(function: &'a Function<'a>, symbols: &mut Symbols<'a>) -> Result<String> {
    let (Some(statements), Some(index)) = (&function.body, symbols.find(function.name)) else {
        return Ok(String::new());
    };
    let mut body = Body {
        symbols,
        index,
        scopes: vec![Scope::default()],
        names_made: 0,
        register_declarations: BTreeSet::new(),
        frame_size: 0,
        frame_alignment: 1,
        allocates_on_stack: false,
        code: String::new(),
    };
    body.bind_parameters(function, statements);
    body.block(statements)?;

    let mut code =
        format!("/* {} */\nstatic void function_{index}(u8 *result, u8 **arguments) {{\n", function.name);
    code += "_Bool carry = 0;\n";
    code.extend(body.register_declarations);
    // Entering a frame also guards the host's stack against endless recursion.
    if function.is_kernel && body.frame_size == 0 && !body.allocates_on_stack {
        return Ok(code + &body.code + "leave:;\n}\n\n");
    }
    Ok(format!(
        "{code}u64 stack = executor_stack_save();\nu64 frame = executor_stack_allocate({}, {});\n\
         {}leave:\nexecutor_stack_restore(stack);\n}}\n\n",
        body.frame_size, body.frame_alignment, body.code
    ))
}

impl<'a> Body<'a, '_> {
    fn bind_parameters(&mut self, function: &'a Function<'a>, statements: &[Statement<'_>]) {
        if let Some(result) = &function.result {
            self.bind(
                result.name,
                Binding::Parameter { pointer: "result".into(), size: result.size, address: None },
            );
        }
        let mut moved = BTreeSet::new();
        collect_moved_names(statements, &mut moved);
        for (position, parameter) in function.parameters.iter().enumerate() {
            let pointer = format!("arguments[{position}]");
            let size = parameter.size;
            let binding = if function.is_kernel {
                let address = Some(format!("((u64){pointer} - BACKING_SHIFT)"));
                Binding::Parameter { pointer, size, address }
            } else if moved.contains(parameter.name) {
                // PTX moves a function's parameter to local memory when its address is taken.
                let address = format!("(frame + {})", self.reserve_in_frame(parameter));
                let copy = format!("copy_{position}");
                self.code += &format!(
                    "u8 *{copy} = __builtin_memcpy(executor_reach_local({address}, 1, 1), {pointer}, {size});\n"
                );
                Binding::Parameter { pointer: copy, size, address: Some(address) }
            } else {
                Binding::Parameter { pointer, size, address: None }
            };
            self.bind(parameter.name, binding);
        }
    }

    fn block(&mut self, statements: &'a [Statement<'a>]) -> Result<()> {
        self.scopes.push(Scope::default());
        self.code += "{\n";
        for statement in statements {
            match statement {
                Statement::Label(name) => {
                    let label = self.fresh_name("label");
                    self.bind(name, Binding::Label(label));
                }
                Statement::BranchTargets { name, labels } => self.bind(name, Binding::BranchTargets(labels)),
                _ => {}
            }
        }
        for statement in statements {
            self.statement(statement)?;
        }
        self.code += "}\n";
        self.scopes.pop();
        Ok(())
    }

    fn statement(&mut self, statement: &'a Statement<'a>) -> Result<()> {
        match statement {
            Statement::Block(statements) => self.block(statements)?,
            Statement::Label(name) => {
                let label = self.label(name)?;
                self.code += &format!("{label}:;\n");
            }
            Statement::Register { name, family, of } => {
                let variable = self.fresh_name("r");
                let of = if of.is_signed() { of.unsigned() } else { *of };
                if *family {
                    self.innermost().families.insert(name, (variable, of));
                } else {
                    self.register_declarations.insert(format!("{of} {variable};\n"));
                    self.bind(name, Binding::Register { variable, of });
                }
            }
            Statement::Variable(variable) => self.declare(variable),
            Statement::BranchTargets { .. } => {}
            Statement::Instruction(instruction) => {
                let code = super::instruction(self, instruction)
                    .map_err(|error| error.within(format_args!("`{}`", instruction.mnemonic)))?;
                self.code += &code;
                self.code.push('\n');
            }
        }
        Ok(())
    }

    fn declare(&mut self, variable: &'a Variable<'a>) {
        let binding = match variable.space {
            Space::Local => Binding::Local { offset: self.reserve_in_frame(variable) },
            Space::Parameter => {
                let pointer = self.fresh_name("parameter");
                self.code += &format!("_Alignas(16) u8 {pointer}[{}];\n", variable.size);
                Binding::Parameter { pointer, size: variable.size, address: None }
            }
            Space::Global | Space::Constant | Space::Shared => {
                Binding::Symbol(self.symbols.add_unnamed(variable))
            }
        };
        self.bind(variable.name, binding);
    }

    fn reserve_in_frame(&mut self, variable: &Variable<'_>) -> u64 {
        let offset = self.frame_size.next_multiple_of(variable.alignment);
        self.frame_size = offset + variable.size;
        self.frame_alignment = self.frame_alignment.max(variable.alignment);
        offset
    }

    fn fresh_name(&mut self, stem: &str) -> String {
        self.names_made += 1;
        format!("{stem}{}", self.names_made)
    }

    fn innermost(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("the parameters' scope is never left")
    }

    fn bind(&mut self, name: &'a str, binding: Binding<'a>) {
        self.innermost().names.insert(name, binding);
    }

    pub fn look_up(&mut self, name: &str) -> Option<Binding<'a>> {
        let (prefix, number) = name.split_at(name.trim_end_matches(|last: char| last.is_ascii_digit()).len());
        let in_scope = self.scopes.iter().rev().find_map(|scope| {
            scope.names.get(name).cloned().or_else(|| {
                let (family, of) = scope.families.get(prefix).filter(|_| !number.is_empty())?;
                let variable = format!("{family}_{number}");
                self.register_declarations.insert(format!("{of} {variable};\n"));
                Some(Binding::Register { variable, of: *of })
            })
        });
        let binding = in_scope.or_else(|| self.symbols.find(name).map(Binding::Symbol))?;
        if let Binding::Symbol(symbol) = binding {
            self.symbols.note_use(self.index, symbol);
        }
        Some(binding)
    }

    pub fn label(&mut self, name: &str) -> Result<String> {
        match self.look_up(name) {
            Some(Binding::Label(label)) => Ok(label),
            _ => fail!("`{name}` is not a label"),
        }
    }
}

/// The names whose value or address some `mov` or `cvta` takes.
fn collect_moved_names<'a>(statements: &[Statement<'a>], names: &mut BTreeSet<&'a str>) {
    for statement in statements {
        match statement {
            Statement::Block(inner) => collect_moved_names(inner, names),
            Statement::Instruction(instruction)
                if ["mov", "cvta"].iter().any(|it| instruction.mnemonic.starts_with(it)) =>
            {
                if let [_, Operand::Name(name) | Operand::Displaced(name, _)] = instruction.operands[..] {
                    names.insert(name);
                }
            }
            _ => {}
        }
    }
}
