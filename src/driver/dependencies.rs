//! Make rules for `-M` and `-MD`. They leave out our headers, so that `make` survives a cleared cache.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::arguments::{Input, Invocation, Stage};
use super::context::Context;
use super::files::write_output;
use super::report::Result;

const WHILE_COMPILING: &[&str] = &["-MD", "-MMD", "-Wp,-MD,*", "-Wp,-MMD,*"];

/// Where the rule goes, if the user wants one beside the real output.
pub fn file(invocation: &Invocation, input: &Input) -> Option<PathBuf> {
    let request = invocation.last(WHILE_COMPILING)?;
    let in_request =
        request.words[0].as_bytes().splitn(3, |&byte| byte == b',').nth(2).map(OsStr::from_bytes);
    let named = invocation.last(&["-MF"]).map(|flag| flag.value.as_os_str()).or(in_request);
    Some(match (named, invocation.output()) {
        (Some(name), _) => name.into(),
        (None, Some(output)) => output.with_extension("d"),
        (None, None) => input.renamed(".d"),
    })
}

/// Flags that write to `destination` the rule that the user's own command would, whatever our `-o` is.
pub fn flags(invocation: &Invocation, input: &Input, destination: &Path) -> Vec<OsString> {
    let kind = if invocation.has(&["-MMD", "-Wp,-MMD,*"]) { "-MMD" } else { "-MD" };
    let mut flags = vec![kind.into(), "-MF".into(), destination.into()];
    flags.extend(invocation.named(&["-MT", "-MQ", "-MP"]).flat_map(|flag| flag.words.clone()));
    if !invocation.has(&["-MT", "-MQ"]) {
        let output = invocation.output().filter(|_| invocation.stage() != Stage::Preprocess);
        flags.extend(["-MQ".into(), output.map_or_else(|| input.renamed(".o"), Path::to_owned).into()]);
    }
    flags
}

pub fn write(context: &Context, destination: &Path, rule: &[u8]) -> Result<()> {
    write_output(destination, &without_folder(rule, &context.cache()?.include_folder()))
}

fn without_folder(rules: &[u8], folder: &Path) -> Vec<u8> {
    let folder = escaped(folder.as_os_str().as_bytes());
    let mut text = Vec::new();
    for mut rule in split(rules) {
        // The empty rule that -MP adds for one of our headers goes whole.
        rule.retain(|word| !word.starts_with(&folder));
        if !rule.is_empty() {
            text.extend(rule.iter().take(2).copied().collect::<Vec<_>>().join(&b' '));
            rule.iter().skip(2).for_each(|word| text.extend([b" \\\n ", *word].concat()));
            text.push(b'\n');
        }
    }
    text
}

/// The words of each rule, still escaped.
fn split(text: &[u8]) -> Vec<Vec<&[u8]>> {
    let mut rules = Vec::new();
    let mut words = Vec::new();
    let mut start = 0;
    for end in 0..=text.len() {
        let byte = text.get(end).copied().unwrap_or(b'\n');
        let is_escaped = text[start..end].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
        if byte != b'\n' && (byte != b' ' || is_escaped) {
            continue;
        }
        let word = &text[start..end - usize::from(is_escaped)];
        start = end + 1;
        words.extend((!word.is_empty()).then_some(word));
        if byte == b'\n' && !is_escaped {
            rules.push(std::mem::take(&mut words));
        }
    }
    rules
}

fn escaped(path: &[u8]) -> Vec<u8> {
    let escape = |&byte: &u8| match byte {
        b' ' | b'\t' | b'#' => vec![b'\\', byte],
        b'$' => vec![byte, byte],
        _ => vec![byte],
    };
    path.iter().flat_map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_headers_leave_the_rule_and_its_phony_targets() {
        let rules =
            b"a.o: a.c /my\\ cache/api.h \\\n my\\ b.h /my\\ cache/x.h\n\n/my\\ cache/api.h:\nmy\\ b.h:\n";
        let kept = without_folder(rules, Path::new("/my cache"));
        assert_eq!(String::from_utf8_lossy(&kept), "a.o: a.c \\\n my\\ b.h\nmy\\ b.h:\n");
    }
}
