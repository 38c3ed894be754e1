//! Recognises axx's macro layer, so that it is refused and not misread.

/// The error, with the option that makes axx expand this kind of file.
pub fn refusal(option: &str) -> String {
    let cure = format!("use the file that `axx.py {option}` expands this one to");
    format!("axx's macro layer (`!def`, `!if`, `!{{ }}`) is not supported; {cure}")
}

/// The words that follow the `!` of a statement that can come first in a file.
const WORDS: [&str; 10] =
    ["def", "if", "while", "set", "local", "include", "undef", "error", "warning", "echo"];

/// Whether a line, without its comment and indentation, is a macro statement or substitutes a value.
pub fn uses_macros(code: &str) -> bool {
    let word = code.strip_prefix('!').and_then(|it| it.split([' ', '\t', '(']).next());
    let substitutes = |at: usize| code[..at].ends_with('!') && !code[..at].ends_with("\\!");
    word.is_some_and(|word| WORDS.iter().any(|it| it.eq_ignore_ascii_case(word)))
        || memchr::memchr_iter(b'{', code.as_bytes()).any(substitutes)
}
