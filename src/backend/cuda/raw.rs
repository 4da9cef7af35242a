//! A C file that has raw CUDA goes to nvcc whole, if it has no TLP, ILP or launch to translate.

use crate::source::{Source, encoding};
use crate::syntax::ast::Storage;
use crate::syntax::{DeclaredKind, Outline, keywords};

/// CUDA that includes the user's file, which the macro `TDP_USER_FILE` must name. The rest of the
/// program is C, so the file gets C linkage.
pub fn wrapper(source: &Source, outline: &Outline) -> Option<String> {
    if source.tokens.iter().any(|token| keywords::is_loop(token.text) || keywords::is_launch(token.text)) {
        return None;
    }
    let mut registrations = String::new();
    for item in outline.items.iter().filter(|item| item.specifiers.storage != Storage::Extern) {
        for name in
            item.declared.iter().filter(|it| it.kind == DeclaredKind::Object).map(|it| source.at(it.name))
        {
            let marks = outline.marks(name);
            if marks.target || marks.constant {
                let quoted = encoding::quoted(name);
                registrations += &format!(
                    "  tdp_register_variable({quoted}, &{name}, sizeof {name}, (const void *)&{name});\n"
                );
            }
        }
    }
    Some(format!(
        "#include \"targetdp/raw.cuh\"\nextern \"C\" {{\n#include TDP_USER_FILE\n}}\n\
         __attribute__((constructor(101))) static void tdp_register_variables() {{\n{registrations}}}\n"
    ))
}
