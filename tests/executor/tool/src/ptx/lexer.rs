//! Splits PTX into tokens, and drops comments and line information.

pub fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let length_through = |end: &str| rest[1..].find(end).map_or(rest.len(), |at| 1 + at + end.len());
        let token = &rest[..token_length(rest)];
        let length = if rest.starts_with("//") || token == ".loc" || token == ".file" {
            length_through("\n")
        } else if rest.starts_with("/*") {
            length_through("*/")
        } else {
            let length = if token == "\"" { length_through("\"") } else { token.len() };
            tokens.push(&rest[..length]);
            length
        };
        rest = rest[length..].trim_start();
    }
    tokens
}

/// A mnemonic keeps its modifiers, but directives such as `.reg.b32` come apart at their dots.
fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
    let is_directive = bytes[0] == b'.';
    if !is_word(bytes[0]) && !is_directive && bytes[0] != b'%' {
        return text.chars().next().map_or(1, char::len_utf8);
    }
    let mut length = 1;
    loop {
        length += match bytes[length..] {
            [b':', b':', ..] => 2,
            [b'.', ..] if !is_directive => 1,
            [byte, ..] if is_word(byte) => 1,
            _ => return length,
        };
    }
}
