//! gcc's `@FILE` arguments. Their quoting is not the shell's: a backslash escapes inside any quotes.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use crate::diagnostics::{Code, Diagnostic};
use crate::driver::report::Result;

/// gcc's own limit. It also ends a file that names itself.
const MOST_FILES: usize = 2000;

/// Replaces each `@FILE` by the words in it. As with gcc, one that cannot be read stays as it is.
pub fn expand(words: Vec<OsString>, read: impl Fn(&Path) -> Option<Vec<u8>>) -> Result<Vec<OsString>> {
    let mut pending: Vec<_> = words.into_iter().rev().collect();
    let mut expanded = Vec::new();
    let mut files = 0;
    while let Some(word) = pending.pop() {
        if word == "--" {
            // The rest belongs to the program that `--run` starts.
            expanded.push(word);
            expanded.extend(pending.into_iter().rev());
            break;
        }
        let path = word.as_bytes().strip_prefix(b"@").map(|name| Path::new(OsStr::from_bytes(name)));
        let Some(text) = path.and_then(&read) else {
            expanded.push(word);
            continue;
        };
        files += 1;
        if files > MOST_FILES {
            let message = format!("more than {MOST_FILES} response files, at `{}`", word.display());
            return Err(Diagnostic::new(Code::CommandLine, message)
                .help("look for a response file that names itself")
                .into());
        }
        pending.extend(split(&text).into_iter().rev());
    }
    Ok(expanded)
}

fn split(text: &[u8]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    let mut bytes = text.iter().copied().take_while(|&byte| byte != 0);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().extend(bytes.next()),
            _ if quote == Some(byte) => quote = None,
            b'\'' | b'"' if quote.is_none() => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            _ if quote.is_none() && is_space(byte) => words.extend(word.take().map(OsString::from_vec)),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.extend(word.map(OsString::from_vec));
    words
}

/// The text of a response file that holds `words`.
pub fn join(words: &[OsString]) -> Vec<u8> {
    let mut text = Vec::new();
    for word in words {
        text.push(b'"');
        for &byte in word.as_bytes() {
            if matches!(byte, b'"' | b'\\') {
                text.push(b'\\');
            }
            text.push(byte);
        }
        text.extend(b"\"\n");
    }
    text
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::driver::arguments::tests::seeded;

    #[test]
    fn quoting_follows_gcc() {
        assert_eq!(split(b" a\r\n'b c'\t\"d'e\" f\\ g ''"), ["a", "b c", "d'e", "f g", ""]);
        assert_eq!(split(br#"'a\'b' -DX="1 2"3 'open"#), ["a'b", "-DX=1 23", "open"]);
    }

    #[test]
    fn files_nest_and_missing_ones_stay() {
        let read = |path: &Path| match path.to_str()? {
            "outer" => Some(b"a @inner d".to_vec()),
            "inner" => Some(b"b c".to_vec()),
            _ => None,
        };
        let words = ["@outer", "@missing", "--", "@inner"].map(OsString::from).to_vec();
        assert_eq!(expand(words, read).unwrap(), ["a", "b", "c", "d", "@missing", "--", "@inner"]);
    }

    #[test]
    fn a_file_that_names_itself_is_refused() {
        assert!(expand(vec!["@loop".into()], |_| Some(b"@loop @loop".to_vec())).is_err());
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_words_survive_a_response_file(words in prop::collection::vec(prop::collection::vec(1..=255u8, 0..12), 0..8)) {
            let words: Vec<_> = words.into_iter().map(OsString::from_vec).collect();
            prop_assert_eq!(split(&join(&words)), words);
        }

        #[test]
        fn any_text_splits_to_words_that_a_process_can_take(text in "[a \\\\'\"\n\0@]{0,24}") {
            let words = split(text.as_bytes());
            prop_assert!(words.iter().all(|word| !word.as_bytes().contains(&0)));
            prop_assert_eq!(split(&join(&words)), words);
        }
    }
}
