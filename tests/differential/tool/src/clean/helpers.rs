//! Calls. A helper's body is made as if it stood in the caller, and it takes each variable that it mentions.

use super::scope::{Name, Scope};
use super::{Generator, line};
use crate::tree::{File, Function, Item, Linkage, Statement};
use crate::value::Value;

const DEEPEST_CALL: usize = 2;

pub type Home = (File, Linkage);

impl Generator {
    pub fn helper_home(&mut self, caller: &Scope) -> Home {
        let linkages =
            [(5, Linkage::Static), (3, Linkage::Inline), (1, Linkage::Unmarked), (3, Linkage::External)];
        match self.random.weighted(&linkages) {
            Linkage::External => (File::Helpers, Linkage::External),
            linkage => (caller.file, linkage),
        }
    }

    /// Where a new helper goes, and the scope of its body.
    pub fn enter_helper(&mut self, caller: &Scope, exit: Statement) -> (Home, Scope) {
        let home = self.helper_home(caller);
        (home, Scope { file: home.0, call_depth: caller.call_depth + 1, exits: vec![exit], ..caller.inner() })
    }

    /// Defines a helper, and returns the text of its call. `extra` is a parameter that the caller has no variable
    /// for, with its argument.
    pub fn call(
        &mut self,
        caller: &Scope,
        (file, linkage): Home,
        result: &str,
        body: Vec<Statement>,
        extra: Option<(Name, String)>,
    ) -> String {
        let visible = self.parameters.iter().map(|(name, _)| name).chain(&caller.names);
        let used = visible.filter(|it| body.iter().any(|statement| statement.mentions(&it.name)));
        let (mut parameters, arguments): (Vec<_>, Vec<_>) = used
            .map(|it| (it.clone(), it.name.clone()))
            .chain(extra)
            .map(|(it, argument)| (it.declaration, argument))
            .unzip();
        if parameters.is_empty() {
            parameters.push("void".into());
        }
        let signature = |name: &str| format!("{result} {name}({})", parameters.join(", "));
        let mut callee = self.global_name("helper");
        self.items.push(Item::Function(Function { file, linkage, signature: signature(&callee), body }));
        if self.random.percent(8) {
            let pointer = self.global_name("pointer");
            let constness = self.random.pick(&["", "const "]);
            let declaration = format!("{} = {callee}", signature(&format!("(*{constness}{pointer})")));
            self.items.push(Item::Variable { file: caller.file, keyword: "__target__", declaration });
            callee = pointer;
        }
        format!("{callee}({})", arguments.join(", "))
    }

    /// A call with no side effect.
    pub fn pure_call(&mut self, caller: &Scope) -> Value {
        if caller.call_depth >= DEEPEST_CALL {
            return self.leaf(caller);
        }
        self.budget -= 1;
        let ty = self.any_type();
        let (home, mut scope) = self.enter_helper(caller, line("return 4;"));
        scope.may_write = false;
        scope.first_writable = (scope.variables.len(), scope.locals.len());
        let mut body = Vec::new();
        if self.random.percent(50) {
            let (condition, value) = (self.condition(&scope), self.leaf(&scope).assignable_to(ty));
            body.push(line(format!("if ({}) return {};", condition.text, value.text)));
        }
        body.extend(self.statements(&mut scope, 0, 1));
        body.push(line(format!("return {};", self.result(&mut scope).assignable_to(ty).text)));
        Value::stored(self.call(caller, home, &ty.to_string(), body, None), ty)
    }

    /// A call that writes memory, the caller's arrays, or a variable whose address it is given.
    pub fn call_statement(&mut self, caller: &mut Scope) -> Option<Vec<Statement>> {
        if caller.call_depth >= DEEPEST_CALL {
            return None;
        }
        let mut statements = if self.random.percent(60) { self.declare_scalar(caller)? } else { Vec::new() };
        let (home, mut scope) = self.enter_helper(caller, line("return;"));
        scope.first_writable.0 = scope.variables.len();
        let output = self.private_place(caller).map(|place| {
            let name = self.name("result");
            scope.declare(&format!("{} *", place.ty), &name, "");
            scope.variables.push(Value::stored(format!("(*{name})"), place.ty));
            (Name::new(&format!("{} *", place.ty), &name, ""), format!("&{place}"))
        });
        let mut body = Vec::new();
        if self.random.percent(50) {
            body.extend(self.effect(&mut scope));
            body.push(line(format!("if ({}) return;", self.condition(&scope).text)));
        }
        body.extend(self.contents(&scope));
        statements.push(line(self.call(caller, home, "void", body, output) + ";"));
        Some(statements)
    }
}
