//! Where TLPs, ILPs, launches and jumps may stand, and what target code may write.

use rustc_hash::FxHashMap;

use super::Findings;
use crate::analysis::{AccessKind, Effects, Object};
use crate::diagnostics::{Code, Diagnostic};
use crate::ir::{
    Expr, ExprKind, Function, FunctionId, Ilp, Intrinsic, Label, Name, Node, Piece, Program, Stmt, StmtKind,
    Stride, Tlp,
};
use crate::source::{Span, lexer};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Construct {
    Tlp(Span, Stride),
    Ilp(Span),
    Loop,
    Switch,
}

pub fn check(program: &Program, effects: &Effects, id: FunctionId, findings: &mut Findings) {
    let function = &program.functions[id];
    let Some(definition) = &function.definition else { return };
    let mut checker = Checker {
        program,
        effects,
        function,
        findings,
        enclosing: Vec::new(),
        labels: FxHashMap::default(),
        gotos: Vec::new(),
    };
    definition.body.iter().for_each(|statement| checker.node(Node::Stmt(statement)));
    checker.check_gotos();
    if function.runs_on_target()
        && effects.written_globals(id).any(|global| program.globals[global].marks.constant)
    {
        definition
            .body
            .iter()
            .for_each(|statement| constant_writes(program, effects, id, statement, findings));
    }
}

fn constant_writes(
    program: &Program,
    effects: &Effects,
    id: FunctionId,
    statement: &Stmt,
    findings: &mut Findings,
) {
    for access in effects.memory(program, id).accesses(Node::Stmt(statement)) {
        let Object::Global(global) = access.object else { continue };
        let global = &program.globals[global];
        // A marked callee is reported for itself.
        let is_call_of_marked = |node: Node| match node {
            Node::Expr(Expr { kind: ExprKind::Call(callee, _), span, .. }) if *span == access.span => {
                callee.as_function().is_some_and(|callee| program.functions[callee].runs_on_target())
            }
            _ => false,
        };
        if global.marks.constant
            && access.kind == AccessKind::Write
            && !Node::Stmt(statement).any(&is_call_of_marked)
        {
            let message =
                format!("target code cannot write to the `__targetConst__` variable `{}`", global.name);
            let error = Diagnostic::new(Code::ConstantWritten, message)
                .at(access.span)
                .label(global.span, "declared here");
            findings.push(
                error.help("set it from the host with `copyConstToTarget`, or mark it `__target__` instead"),
            );
        }
    }
}

struct Checker<'a> {
    program: &'a Program,
    effects: &'a Effects,
    function: &'a Function,
    findings: &'a mut Findings,
    enclosing: Vec<Construct>,
    /// The TLPs and ILPs around each label and each `goto`.
    labels: FxHashMap<Name, Vec<Construct>>,
    gotos: Vec<(Name, Span, Vec<Construct>)>,
}

impl Checker<'_> {
    fn report(&mut self, code: Code, message: impl Into<String>, span: Span, help: &str) {
        self.findings.push(Diagnostic::new(code, message).at(span).help(help));
    }

    fn tlp(&self) -> Option<(Span, Stride)> {
        self.enclosing.iter().rev().find_map(|construct| {
            if let Construct::Tlp(span, stride) = *construct { Some((span, stride)) } else { None }
        })
    }

    fn ilp(&self) -> Option<Span> {
        self.enclosing
            .iter()
            .rev()
            .find_map(|construct| if let Construct::Ilp(span) = *construct { Some(span) } else { None })
    }

    fn parallel_constructs(&self) -> Vec<Construct> {
        self.enclosing
            .iter()
            .copied()
            .filter(|construct| matches!(construct, Construct::Tlp(..) | Construct::Ilp(_)))
            .collect()
    }

    fn node(&mut self, node: Node) {
        let construct = match node {
            Node::Stmt(statement) => self.statement(statement),
            Node::Expr(expression) => {
                self.expression(expression);
                None
            }
        };
        self.enclosing.extend(construct);
        node.for_each_child(&mut |child| self.node(child));
        if construct.is_some() {
            self.enclosing.pop();
        }
    }

    fn statement(&mut self, statement: &Stmt) -> Option<Construct> {
        let keyword = Span::token(statement.span.start);
        match &statement.kind {
            StmtKind::Tlp(tlp) => {
                self.check_tlp(statement, tlp, keyword);
                self.check_has_body(&tlp.body, "TLP");
                return Some(Construct::Tlp(keyword, tlp.stride));
            }
            StmtKind::Ilp(ilp) => {
                self.check_ilp(ilp, keyword);
                self.check_has_body(&ilp.body, "ILP");
                return Some(Construct::Ilp(keyword));
            }
            StmtKind::Switch(..) => return Some(Construct::Switch),
            StmtKind::Break if matches!(self.enclosing.last(), Some(Construct::Tlp(..))) => {
                let help = "chunks run in no order; `continue` ends this one";
                self.report(Code::Jump, "`break` cannot leave a TLP", keyword, help);
            }
            StmtKind::Break if self.enclosing.is_empty() => {
                self.report(
                    Code::Jump,
                    "this `break` is not in a loop or a `switch`",
                    keyword,
                    "use `return`",
                );
            }
            StmtKind::Continue if self.enclosing.iter().all(|construct| *construct == Construct::Switch) => {
                self.report(Code::Jump, "this `continue` is not in a loop", keyword, "use `return`");
            }
            StmtKind::Goto(label) => {
                self.gotos.push((label.clone(), statement.span, self.parallel_constructs()))
            }
            StmtKind::Labelled(Label::Named(label), _) => {
                _ = self.labels.insert(label.clone(), self.parallel_constructs())
            }
            StmtKind::Labelled(..) => {
                let innermost = self.enclosing.iter().rfind(|construct| **construct != Construct::Loop);
                if matches!(innermost, Some(Construct::Tlp(..) | Construct::Ilp(_))) {
                    self.report(
                        Code::Jump,
                        "a `switch` cannot jump into a TLP or an ILP",
                        keyword,
                        "put the whole `switch` inside it",
                    );
                }
            }
            _ => {}
        }
        statement.is_loop().then_some(Construct::Loop)
    }

    fn check_has_body(&mut self, body: &Stmt, construct: &str) {
        if matches!(body.kind, StmtKind::Empty) && body.span.len() == 1 {
            let message = format!("this `;` is all that the {construct} runs");
            self.report(
                Code::EmptyLoop,
                message,
                body.span,
                "remove it, or write `{}` if nothing is meant to run",
            );
        }
    }

    fn check_tlp(&mut self, statement: &Stmt, tlp: &Tlp, keyword: Span) {
        let name = if tlp.stride == Stride::Vvl { "`__targetTLP__`" } else { "`__targetTLPNoStride__`" };
        if let Some(outer) = self.tlp().map(|(span, _)| span).or(self.ilp()) {
            let within = if self.tlp().is_some() { "another TLP" } else { "an ILP" };
            let error =
                Diagnostic::new(Code::MisplacedTlp, format!("{name} cannot stand in {within}")).at(keyword);
            self.findings.push(
                error
                    .label(outer, "inside this")
                    .help("make it a `for` loop, or use one TLP over the product of the extents"),
            );
        } else if !self.function.marks.entry {
            let error = Diagnostic::new(
                Code::MisplacedTlp,
                format!("{name} must stand in a `__targetEntry__` function"),
            )
            .at(keyword);
            self.findings.push(
                error
                    .label(self.function.span, "this is not one")
                    .help("mark it `__targetEntry__`, and launch it"),
            );
        }
        let is_loop_pragma = |pragma: &Vec<Piece>| {
            matches!(&pragma[..], [Piece::Text(text), ..] if text.starts_with("omp")
                && lexer::identifiers(text).any(|word| matches!(word, "for" | "simd" | "loop")))
        };
        if statement.pragmas.iter().any(is_loop_pragma) {
            self.report(
                Code::MisplacedTlp,
                "an OpenMP loop directive cannot apply to a TLP",
                keyword,
                "remove it: a TLP is parallel already",
            );
        }
    }

    fn check_ilp(&mut self, ilp: &Ilp, keyword: Span) {
        let lane = &self.program.variables[ilp.lane.variable];
        if lane.ty.integer().is_some_and(|integer| integer.max() < self.program.vvl.into()) {
            let message = format!("`{}` cannot count to VVL, which is {}", lane.name, self.program.vvl);
            self.report(Code::LoopHeader, message, ilp.lane.span, "make it an `int`");
        }
        if let Some(outer) = self.ilp() {
            let warning = Diagnostic::new(
                Code::NestedIlp,
                "`__targetILP__` is nested in another, and runs as a plain loop",
            );
            self.findings.push(
                warning
                    .at(keyword)
                    .label(outer, "inside this")
                    .help("remove one of them, or write it as a `for` loop"),
            );
        } else if let Some((tlp, Stride::One)) = self.tlp().filter(|_| self.program.vvl > 1) {
            let warning = Diagnostic::new(
                Code::IlpWithoutStride,
                "the lanes of this ILP overlap those of the next chunks",
            );
            self.findings.push(
                warning
                    .at(keyword)
                    .label(tlp, "this steps by 1")
                    .help("use `__targetTLP__`, which steps by VVL"),
            );
        }
    }

    fn expression(&mut self, expression: &Expr) {
        let is_in_kernel = self.tlp().is_some() || self.function.marks.target;
        match &expression.kind {
            ExprKind::Intrinsic(Intrinsic::Launch, _) if is_in_kernel || self.function.marks.entry => {
                self.report(
                    Code::Launch,
                    "target code cannot launch an entry",
                    expression.span,
                    "launch it from host code",
                );
            }
            ExprKind::Call(callee, _) if is_in_kernel => {
                let Some(id) = callee.as_function() else { return };
                let callee = &self.program.functions[id];
                let has_tlp = self.effects.of_function(id).has_tlp
                    || (callee.marks.entry && callee.definition.is_none());
                if has_tlp && !callee.marks.target {
                    let message = format!(
                        "`{}` has a TLP, so a TLP or a `__target__` function cannot call it",
                        callee.name
                    );
                    self.report(
                        Code::MisplacedTlp,
                        message,
                        expression.span,
                        "move the work for one site to a `__target__` function",
                    );
                }
            }
            ExprKind::Verbatim(pieces) => {
                if let [_, Piece::Label(label)] = &pieces[..] {
                    self.gotos.push((label.clone(), expression.span, self.parallel_constructs()));
                }
            }
            _ => {}
        }
    }

    fn check_gotos(&mut self) {
        for (label, span, from) in std::mem::take(&mut self.gotos) {
            let Some(to) = self.labels.get(&label) else {
                self.findings
                    .push(Diagnostic::new(Code::Undeclared, format!("there is no label `{label}`")).at(span));
                continue;
            };
            if !from.starts_with(to) {
                self.report(Code::Jump, "`goto` cannot enter a TLP or an ILP", span, "jump to before it");
            } else if from[to.len()..].iter().any(|left| matches!(left, Construct::Tlp(..))) {
                self.report(
                    Code::Jump,
                    "`goto` cannot leave a TLP",
                    span,
                    "chunks run in no order; `return` ends this one",
                );
            }
        }
    }
}
