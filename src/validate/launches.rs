//! Launches. They stand in host code, which is not parsed; the host compiler checks their types.

use super::Findings;
use crate::diagnostics::{Code, Diagnostic};
use crate::ir::Program;
use crate::sema::wrong_argument_count;
use crate::source::{Source, Span};
use crate::syntax::{DeclaredKind, Launch, Outline, keywords};

pub fn check(source: &Source, outline: &Outline, findings: &mut Findings) {
    for keyword in (0..source.tokens.len()).filter(|&token| keywords::is_launch(source.at(token))) {
        let Some(item) =
            outline.item_at(keyword).filter(|item| item.body.is_some_and(|body| body.contains(keyword)))
        else {
            continue;
        };
        let Some(launch) = Launch::at(source, keyword) else {
            let word = source.at(keyword);
            let first = if word == keywords::LAUNCH_ALL { "group" } else { "extent" };
            let message = format!("expected the form `function {word}({first}) (arguments)`");
            findings.push(Diagnostic::new(Code::Launch, message).at(Span::token(keyword)));
            continue;
        };
        // Through a pointer, the entry is not known.
        let name = source.at(launch.callee.start);
        let is_named = launch.callee.len() == 1 && !outline.may_be_local(source, item, launch.callee.start);
        let fault = is_named.then(|| check_callee(source, outline, name, &launch)).flatten();
        let is_function =
            is_named && outline.declarations(name).all(|(_, it)| it.kind == DeclaredKind::Function);
        if fault.is_none() && !is_function && launch.is_on_all_devices(source) {
            findings.push(unknown_parameters(&launch));
        }
        findings.extend(fault);
    }
}

/// What only the entry's type shows.
pub fn check_on_all_devices(source: &Source, program: &Program, findings: &mut Findings) {
    for launch in Launch::on_all_devices(source) {
        let Some(signature) = program.entry_signature(source.at(launch.callee.start)) else { continue };
        let arguments = source.split(launch.arguments.inside(), ",").len();
        if signature.is_variadic || (!signature.is_prototype && signature.parameters.len() != arguments) {
            findings.push(unknown_parameters(&launch));
        }
    }
}

fn unknown_parameters(launch: &Launch) -> Diagnostic<Span> {
    Diagnostic::new(Code::Launch, "a launch on all devices must know the types of its entry's parameters")
        .at(launch.callee)
        .help("name an entry that has a prototype at file scope, with no `...`, rather than a pointer to one")
}

fn check_callee(source: &Source, outline: &Outline, name: &str, launch: &Launch) -> Option<Diagnostic<Span>> {
    let mut visible = outline.declarations(name).filter(|(_, declared)| declared.name < launch.callee.start);
    let Some((_, first)) = visible.clone().next() else {
        let error = Diagnostic::new(Code::Undeclared, format!("`{name}` is not declared")).at(launch.callee);
        return Some(error.help("declare it as a `__targetEntry__` function before the launch"));
    };
    if first.kind == DeclaredKind::Function && !outline.marks(name).entry {
        let error = Diagnostic::new(Code::Launch, format!("`{name}` is launched, but is not an entry"))
            .at(launch.callee);
        return Some(error.label(Span::token(first.name), "declared here").help("mark it `__targetEntry__`"));
    }
    let is_prototype = |list: &Span| {
        list.len() > 2
            && (list.start + 1..list.end).any(|token| {
                !source.is_identifier(token) || source.at(token) == "void" || source.is_identifier(token + 1)
            })
    };
    let list = visible.find_map(|(_, declared)| declared.parameters.filter(is_prototype))?;
    let parameters = source.split(list.inside(), ",");
    let is_alone =
        |word: &str| parameters.last().is_some_and(|last| last.len() == 1 && source.at(last.start) == word);
    let wanted = parameters.len() - usize::from(is_alone("void") || is_alone("..."));
    let given = source.split(launch.arguments.inside(), ",").len();
    let is_wrong = given < wanted || (given > wanted && !is_alone("..."));
    let whole = Span::new(launch.callee.start, launch.arguments.end);
    is_wrong.then(|| {
        wrong_argument_count(&format!("`{name}`"), wanted, given, whole).label(list, "its parameters")
    })
}
