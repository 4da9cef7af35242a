//! Builds the syntax tree, and refuses any directive whose effect the executor would lose.

use super::{
    Function, Initialiser, Instruction, Linkage, Module, Operand, Space, Statement, Type, Variable, lexer,
};
use crate::{Result, fail};

pub fn parse(text: &str) -> Result<Module<'_>> {
    Parser { tokens: lexer::tokens(text), position: 0 }.module()
}

struct Parser<'a> {
    tokens: Vec<&'a str>,
    position: usize,
}

impl<'a> Parser<'a> {
    /// Empty at the end of the text.
    fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.position + ahead).copied().unwrap_or_default()
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek(0);
        self.position += 1;
        token
    }

    fn accept(&mut self, token: &str) -> bool {
        let matches = self.peek(0) == token;
        self.position += usize::from(matches);
        matches
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.accept(token) { Ok(()) } else { self.unknown() }
    }

    fn unknown<T>(&self) -> Result<T> {
        if self.position >= self.tokens.len() {
            fail!("the PTX ends too early");
        }
        let context = &self.tokens[self.position.saturating_sub(6)..self.tokens.len().min(self.position + 6)];
        fail!("the executor does not know `{}` in the PTX `{}`", self.peek(0), context.join(" "))
    }

    fn skip_through(&mut self, end: &str) -> Result<()> {
        while !self.peek(0).is_empty() && self.peek(0) != end {
            self.position += 1;
        }
        self.expect(end)
    }

    fn name(&mut self) -> Result<&'a str> {
        let starts_name = |first: char| first.is_ascii_alphabetic() || "_$%".contains(first);
        if self.peek(0).starts_with(starts_name) { Ok(self.next()) } else { self.unknown() }
    }

    fn integer(&mut self) -> Result<u64> {
        let negative = self.accept("-");
        let digits = self.peek(0).trim_end_matches('U');
        let (digits, radix) = match digits.split_at_checked(2) {
            Some(("0x" | "0X", rest)) => (rest, 16),
            Some(("0b" | "0B", rest)) => (rest, 2),
            _ => (digits, if digits.starts_with('0') { 8 } else { 10 }),
        };
        let Ok(value) = u64::from_str_radix(digits, radix) else { return self.unknown() };
        self.position += 1;
        Ok(if negative { value.wrapping_neg() } else { value })
    }

    fn displacement(&mut self) -> Result<u64> {
        if self.accept("+") || self.peek(0) == "-" { self.integer() } else { Ok(0) }
    }

    fn type_name(&mut self) -> Result<Type> {
        let Some(named) = self.peek(0).strip_prefix('.').and_then(Type::named) else { return self.unknown() };
        self.position += 1;
        Ok(named)
    }

    /// Items with commas between them, up to and including `end`.
    fn list<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.accept(end) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn module(&mut self) -> Result<Module<'a>> {
        let mut module = Module { architecture: 0, variables: Vec::new(), functions: Vec::new() };
        while !self.peek(0).is_empty() {
            if self.accept(".version") {
                self.next();
            } else if self.accept(".target") {
                let digits = self.peek(0).trim_matches(|character: char| !character.is_ascii_digit());
                let Ok(architecture) = digits.parse() else { return self.unknown() };
                module.architecture = architecture;
                self.next();
                if self.accept(",") {
                    self.expect("debug")?;
                }
            } else if self.accept(".address_size") {
                self.expect("64")?;
            } else if self.accept(".section") {
                // Sections hold only DWARF.
                self.skip_through("}")?;
            } else {
                let linkage = self.linkage();
                if matches!(self.peek(0), ".entry" | ".func") {
                    module.functions.push(self.function(linkage)?);
                } else {
                    module.variables.push(self.variable(linkage)?);
                    self.expect(";")?;
                }
            }
        }
        Ok(module)
    }

    fn linkage(&mut self) -> Linkage {
        let linkage = match self.peek(0) {
            ".visible" => Linkage::Visible,
            ".weak" | ".common" => Linkage::Weak,
            ".extern" => Linkage::Extern,
            _ => return Linkage::Local,
        };
        self.position += 1;
        linkage
    }

    fn variable(&mut self, linkage: Linkage) -> Result<Variable<'a>> {
        let space = match self.peek(0) {
            ".global" => Space::Global,
            ".const" => Space::Constant,
            ".shared" => Space::Shared,
            ".local" => Space::Local,
            ".param" => Space::Parameter,
            _ => return self.unknown(),
        };
        self.position += 1;
        let is_managed = self.accept(".attribute");
        if is_managed {
            ["(", ".managed", ")"].into_iter().try_for_each(|token| self.expect(token))?;
        }
        let alignment = if self.accept(".align") { self.integer()? } else { 1 };
        let element = self.type_name()?;
        // What a kernel's pointer points to is a hint; every access is checked anyway.
        if self.accept(".ptr") {
            self.accept(".global");
            if self.accept(".align") {
                self.integer()?;
            }
        }
        let name = self.name()?;
        let mut count = 1;
        while self.accept("[") {
            count *= if self.peek(0) == "]" { 0 } else { self.integer()? };
            self.expect("]")?;
        }
        let initialiser = if !self.accept("=") {
            Vec::new()
        } else if self.accept("{") {
            self.list("}", |parser| parser.initialiser(element))?
        } else {
            vec![self.initialiser(element)?]
        };
        let size = count.max(initialiser.len() as u64) * element.bytes();
        let alignment = alignment.max(element.bytes());
        Ok(Variable { name, linkage, space, is_managed, element, size, alignment, initialiser })
    }

    fn initialiser(&mut self, element: Type) -> Result<Initialiser<'a>> {
        if !self.is_at_number() {
            return self.initial_address(0);
        }
        Ok(match self.number()? {
            Operand::Integer(mask) if self.accept("(") => {
                let address = self.initial_address(mask.trailing_zeros() / 8)?;
                self.expect(")")?;
                address
            }
            Operand::Integer(bits) if !element.is_float() => Initialiser::Bits(bits),
            Operand::Single(value) if element.bits == 32 => Initialiser::Bits(value.to_bits().into()),
            Operand::Double(value) if element.bits == 64 => Initialiser::Bits(value.to_bits()),
            _ => fail!("the executor does not convert the type of an initialiser"),
        })
    }

    /// Global and constant addresses are the same as generic ones here.
    fn initial_address(&mut self, first_byte: u32) -> Result<Initialiser<'a>> {
        let mut symbol = self.name()?;
        if symbol == "generic" && self.accept("(") {
            symbol = self.name()?;
            self.expect(")")?;
        }
        Ok(Initialiser::Address { symbol, addend: self.displacement()?, first_byte })
    }

    fn function(&mut self, linkage: Linkage) -> Result<Function<'a>> {
        let is_kernel = self.next() == ".entry";
        let mut result = None;
        if self.accept("(") {
            result = Some(self.variable(Linkage::Local)?);
            self.expect(")")?;
        }
        let name = self.name()?;
        let parameters = if self.accept("(") {
            self.list(")", |parser| parser.variable(Linkage::Local))?
        } else {
            Vec::new()
        };
        let mut most_threads = None;
        loop {
            if self.accept(".maxntid") {
                let mut product = self.integer()?;
                while self.accept(",") {
                    product *= self.integer()?;
                }
                most_threads = Some(product);
            } else if self.accept(".minnctapersm") || self.accept(".maxnreg") {
                // These steer only register allocation.
                self.integer()?;
            } else if !self.accept(".noreturn") {
                break;
            }
        }
        let body = if self.accept(";") { None } else { Some(self.block()?) };
        Ok(Function { name, linkage, is_kernel, result, parameters, most_threads, body })
    }

    fn block(&mut self) -> Result<Vec<Statement<'a>>> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.accept("}") {
            if self.peek(0) == "{" {
                statements.push(Statement::Block(self.block()?));
            } else if self.accept(".reg") {
                let of = self.type_name()?;
                statements.extend(self.list(";", |parser| parser.register(of))?);
            } else if self.accept(".pragma") {
                // Pragmas steer only the optimiser.
                self.skip_through(";")?;
            } else if self.peek(0).starts_with('.') {
                statements.push(Statement::Variable(self.variable(Linkage::Local)?));
                self.expect(";")?;
            } else if self.peek(1) == ":" {
                statements.extend(self.labelled()?);
            } else if !self.accept(";") {
                let guard = if self.accept("@") { Some(self.operand()?) } else { None };
                let mnemonic = self.name()?;
                let operands = self.list(";", Self::operand)?;
                statements.push(Statement::Instruction(Instruction { guard, mnemonic, operands }));
            }
        }
        Ok(statements)
    }

    fn register(&mut self, of: Type) -> Result<Statement<'a>> {
        let name = self.name()?;
        let family = self.accept("<");
        if family {
            self.integer()?;
            self.expect(">")?;
        }
        Ok(Statement::Register { name, family, of })
    }

    fn labelled(&mut self) -> Result<Option<Statement<'a>>> {
        let name = self.name()?;
        self.expect(":")?;
        if self.accept(".callprototype") {
            // A call's own arguments say all that its prototype does.
            self.skip_through(";")?;
            Ok(None)
        } else if self.accept(".branchtargets") {
            Ok(Some(Statement::BranchTargets { name, labels: self.list(";", Self::name)? }))
        } else {
            Ok(Some(Statement::Label(name)))
        }
    }

    fn is_at_number(&self) -> bool {
        self.peek(0).starts_with(|first: char| first.is_ascii_digit() || first == '-')
    }

    fn number(&mut self) -> Result<Operand<'a>> {
        let token = self.peek(0);
        let float = match token.split_at_checked(2) {
            Some(("0f" | "0F", digits)) => {
                u32::from_str_radix(digits, 16).ok().map(f32::from_bits).map(Operand::Single)
            }
            Some(("0d" | "0D", digits)) => {
                u64::from_str_radix(digits, 16).ok().map(f64::from_bits).map(Operand::Double)
            }
            _ if token.contains('.') => token.parse().ok().map(Operand::Double),
            _ => return self.integer().map(Operand::Integer),
        };
        let Some(float) = float else { return self.unknown() };
        self.position += 1;
        Ok(float)
    }

    fn operand(&mut self) -> Result<Operand<'a>> {
        Ok(if self.is_at_number() {
            self.number()?
        } else if self.accept("!") {
            Operand::Negated(self.name()?)
        } else if self.accept("{") {
            Operand::Vector(self.list("}", Self::operand)?)
        } else if self.accept("(") {
            Operand::List(self.list(")", Self::operand)?)
        } else if self.accept("[") {
            let base = if self.is_at_number() {
                Operand::Integer(self.integer()?)
            } else {
                Operand::Name(self.name()?)
            };
            let address = Operand::Address(Box::new(base), self.displacement()?);
            self.expect("]")?;
            address
        } else {
            let name = self.name()?;
            if self.accept("|") {
                Operand::Pair(Box::new([Operand::Name(name), Operand::Name(self.name()?)]))
            } else if self.accept("+") {
                Operand::Displaced(name, self.integer()?)
            } else {
                Operand::Name(name)
            }
        })
    }
}
