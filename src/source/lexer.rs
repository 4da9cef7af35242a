//! Splits text into preprocessing tokens. It accepts anything, since `#if 0` may hide prose.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Keywords too.
    Identifier,
    Number,
    Character,
    String,
    Punctuator,
    Comment,
    Newline,
    /// A character that C has no use for, such as `@` or a lone quote.
    Stray,
}

#[derive(Clone, Copy, Debug)]
pub struct Lexeme<'a> {
    pub kind: TokenKind,
    /// The spelling, with a digraph given as the bracket that it stands for.
    pub text: &'a str,
    pub start: usize,
    pub end: usize,
}

pub struct Lexer<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0 }
    }

    /// Skips to the end of the line, and gives the offset there.
    pub fn skip_line(&mut self) -> usize {
        self.position += line_length(&self.text[self.position..]);
        self.position
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Lexeme<'a>;

    fn next(&mut self) -> Option<Lexeme<'a>> {
        let blanks = self.text.as_bytes()[self.position..].iter();
        self.position +=
            blanks.take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | 0x0B | 0x0C | 0)).count();
        let start = self.position;
        let rest = &self.text[start..];
        let (kind, length) = match rest.as_bytes() {
            [] => return None,
            [b'\n', ..] => (TokenKind::Newline, 1),
            [b'/', b'/', ..] => (TokenKind::Comment, line_length(rest)),
            [b'/', b'*', ..] => (TokenKind::Comment, rest[2..].find("*/").map_or(rest.len(), |end| end + 4)),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                (TokenKind::Number, number_length(rest.as_bytes()))
            }
            [b'"' | b'\'', ..] => literal(rest, 0).unwrap_or((TokenKind::Stray, 1)),
            [b'\\', b'u' | b'U', ..] => word(rest),
            [first, ..] if is_word_byte(*first) => word(rest),
            bytes => punctuator_length(bytes).map_or((TokenKind::Stray, 1), |n| (TokenKind::Punctuator, n)),
        };
        self.position += length;
        let text = match &rest[..length] {
            "<:" => "[",
            ":>" => "]",
            "<%" => "{",
            "%>" => "}",
            "%:" => "#",
            "%:%:" => "##",
            text => text,
        };
        Some(Lexeme { kind, text, start, end: self.position })
    }
}

/// The tokens of a piece of text, without its comments and line ends.
pub fn tokens(text: &str) -> impl Iterator<Item = Lexeme<'_>> {
    Lexer::new(text).filter(|lexeme| !matches!(lexeme.kind, TokenKind::Comment | TokenKind::Newline))
}

pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    Lexer::new(text).filter(|lexeme| lexeme.kind == TokenKind::Identifier).map(|lexeme| lexeme.text)
}

fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// An identifier, or a literal with a prefix.
fn word(text: &str) -> (TokenKind, usize) {
    let bytes = text.as_bytes();
    let mut length = 0;
    loop {
        match bytes[length..] {
            [byte, ..] if is_word_byte(byte) => length += 1,
            [b'\\', b'u' | b'U', ..] => length += 2,
            _ => break,
        }
    }
    let prefixed = match (bytes.get(length), &text[..length]) {
        (Some(b'"' | b'\''), "L" | "u" | "U" | "u8") => literal(text, length),
        (Some(b'"'), "R" | "LR" | "uR" | "UR" | "u8R") => raw_string(text, length),
        _ => None,
    };
    prefixed.unwrap_or((TokenKind::Identifier, length))
}

fn literal(text: &str, open: usize) -> Option<(TokenKind, usize)> {
    let bytes = text.as_bytes();
    let kind = if bytes[open] == b'"' { TokenKind::String } else { TokenKind::Character };
    let mut position = open + 1;
    loop {
        match *bytes.get(position)? {
            b'\n' => return None,
            b'\\' => position += 2,
            byte if byte == bytes[open] => return Some((kind, position + 1)),
            _ => position += 1,
        }
    }
}

/// gcc takes C++'s raw strings in its GNU dialects of C.
fn raw_string(text: &str, open: usize) -> Option<(TokenKind, usize)> {
    let delimiter_length = text[open + 1..].bytes().take(17).position(|byte| byte == b'(')?;
    let closing = format!("){}\"", &text[open + 1..open + 1 + delimiter_length]);
    Some((TokenKind::String, text.find(&closing)? + closing.len()))
}

fn number_length(bytes: &[u8]) -> usize {
    let mut length = 1;
    loop {
        match bytes[length..] {
            [b'+' | b'-', ..] if matches!(bytes[length - 1], b'e' | b'E' | b'p' | b'P') => length += 1,
            [byte, ..] if byte == b'.' || is_word_byte(byte) => length += 1,
            [b'\'', digit, ..] if digit.is_ascii_hexdigit() => length += 2,
            _ => return length,
        }
    }
}

fn punctuator_length(bytes: &[u8]) -> Option<usize> {
    Some(match bytes {
        [b'%', b':', b'%', b':', ..] => 4,
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [b'-', b'>', ..] | [b'<', b':' | b'%', ..] | [b':', b'>', ..] | [b'%', b'>' | b':', ..] => 2,
        [first @ (b'+' | b'-' | b'<' | b'>' | b'&' | b'|' | b'#'), second, ..] if first == second => 2,
        [first, b'=', ..] if b"+-*/%&|^<>=!".contains(first) => 2,
        [first, ..] if b"()[]{},;.+-*/%&|^<>=!~?:#".contains(first) => 1,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn check(text: &str, expected: &[&str]) {
        assert_eq!(tokens(text).map(|lexeme| lexeme.text).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn takes_the_longest_token() {
        check("a+++b>>=1e-3+0x1p+4", &["a", "++", "+", "b", ">>=", "1e-3", "+", "0x1p+4"]);
        check("10*/* c */2 // d", &["10", "*", "2"]);
        check(r#"L"a\"b" u8 'x' R"z(")z""#, &[r#"L"a\"b""#, "u8", "'x'", r#"R"z(")z""#]);
        check("a<:0:> don't", &["a", "[", "0", "]", "don", "'", "t"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn loses_nothing_but_blanks(text in r#"[a-zRLé0-9 \n\\"'/*.<>%:=()+-]{0,40}"#) {
            let kept: String = Lexer::new(&text).map(|lexeme| &text[lexeme.start..lexeme.end]).collect();
            prop_assert_eq!(kept.replace(' ', ""), text.replace(' ', ""));
        }
    }
}
