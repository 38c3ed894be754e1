//! `OPT`.

use super::{state, unsupported};
use crate::extension::*;

/// The options that change what a statement means.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// `--syntax=a`: `,,` parts the operands of two instructions.
    pub double_commas: bool,
    /// `--syntax=M`: `m` is `(hl)`.
    pub m_is_memory: bool,
    /// `--syntax=F`.
    pub no_fakes: bool,
    /// `--syntax=s`: substitution does not look inside names.
    pub whole_words: bool,
    pub reverse_pop: bool,
    pub directives_at_margin: bool,
}

#[derive(Default)]
pub struct Options {
    pub now: Settings,
    pushed: Vec<Settings>,
}

pub fn change(host: &mut dyn Host, Given { text, .. }: Given) -> Result<()> {
    let words = host.written(text).to_owned();
    let Options { now, pushed } = &mut state(host).options;
    for word in words.split_whitespace() {
        match word.to_ascii_lowercase().as_str() {
            "push" => pushed.push(*now),
            "pop" => {
                *now = pushed.pop().ok_or_else(|| Fault::new(text, "no `OPT push` is left"))?
            }
            "reset" => *now = Settings::default(),
            "--reversepop" => now.reverse_pop = true,
            "--dirbol" => now.directives_at_margin = true,
            "--nofakes" => now.no_fakes = true,
            // These change no byte. Each instruction that only the Next has is an error by itself.
            "listoff" | "liston" | "listall" | "listact" | "listmc" | "--cleanonerror" => {}
            "--zxnext" | "--zxnext=cspect" => {}
            _ if word.starts_with("-W") => {}
            _ => {
                let unknown = || Fault::new(text, format!("unknown option {}", quoted(word)));
                for letter in word.strip_prefix("--syntax=").ok_or_else(unknown)?.chars() {
                    match letter {
                        'a' => now.double_commas = true,
                        'M' => now.m_is_memory = true,
                        'F' | 'f' => now.no_fakes = letter == 'F',
                        's' => now.whole_words = true,
                        'b' | 'i' | 'l' | 'L' | 'w' | 'm' => {}
                        _ => return Err(unsupported(text, &format!("`--syntax={letter}`"))),
                    }
                }
            }
        }
    }
    Ok(())
}
