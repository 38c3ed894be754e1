//! Fake instructions: short sequences of real ones, written as one.

/// The high and the low half of a register pair.
pub fn halves(pair: &str) -> Option<(&'static str, &'static str)> {
    Some(match pair {
        "bc" => ("b", "c"),
        "de" => ("d", "e"),
        "hl" => ("h", "l"),
        "ix" => ("ixh", "ixl"),
        "iy" => ("iyh", "iyl"),
        _ => return None,
    })
}

/// The register in a memory operand such as `(ix+1)`, in lower case, and the text after it.
pub fn pointer(operand: &str) -> Option<(String, &str)> {
    let inside = operand.strip_prefix(['(', '['])?.strip_suffix([')', ']'])?.trim();
    let (register, offset) = inside.split_at_checked(2)?;
    let (register, offset) = (register.to_ascii_lowercase(), offset.trim_start());
    let may_have_offset = register.starts_with('i') && offset.starts_with(['+', '-']);
    (halves(&register).is_some() && (offset.is_empty() || may_have_offset))
        .then_some((register, offset))
}

/// The statements, one a line, that a fake instruction stands for.
pub fn expansion(mnemonic: &str, operands: &[&str]) -> Option<String> {
    let lower: Vec<String> = operands.iter().map(|it| it.to_ascii_lowercase()).collect();
    let lower: Vec<&str> = lower.iter().map(String::as_str).collect();
    Some(match (mnemonic, &lower[..]) {
        ("sla", ["hl"]) => "add hl,hl".into(),
        (_, [pair @ ("bc" | "de" | "hl")]) => {
            let (high, low) = halves(pair)?;
            match mnemonic {
                "rl" | "sla" | "sll" | "sli" => format!("{mnemonic} {low}\nrl {high}"),
                "rr" | "sra" | "srl" => format!("{mnemonic} {high}\nrr {low}"),
                _ => return None,
            }
        }
        ("sub", ["hl", other @ ("bc" | "de" | "hl" | "sp")]) => format!("or a\nsbc hl,{other}"),
        ("add" | "adc" | "sbc" | "sub", ["de", other @ ("bc" | "de" | "hl" | "sp")]) => {
            let swapped = match *other {
                "de" => "hl",
                "hl" => "de",
                other => other,
            };
            let (first, real) = if mnemonic == "sub" { ("or a\n", "sbc") } else { ("", mnemonic) };
            format!("{first}ex de,hl\n{real} hl,{swapped}\nex de,hl")
        }
        ("ld", [to, from]) if halves(to).is_some() && halves(from).is_some() => {
            let ((to_high, to_low), (high, low)) = (halves(to)?, halves(from)?);
            match to != from && [to, from].iter().all(|it| matches!(**it, "hl" | "ix" | "iy")) {
                true => format!("push {from}\npop {to}"),
                false => format!("ld {to_high},{high}\nld {to_low},{low}"),
            }
        }
        ("ld" | "ldi" | "ldd", [_, _]) => transfer(mnemonic, operands)?,
        _ => return None,
    })
}

/// A load to or from memory that moves a pair, or steps the pointer.
fn transfer(mnemonic: &str, operands: &[&str]) -> Option<String> {
    let side = operands.iter().position(|it| pointer(it).is_some())?;
    let (memory, other) = (operands[side], operands[1 - side]);
    let (register, offset) = pointer(memory)?;
    let load = |memory: &str, other: &str| match side {
        0 => format!("ld {memory},{other}"),
        _ => format!("ld {other},{memory}"),
    };
    let pair = other.to_ascii_lowercase();
    let Some((high, low)) = halves(&pair) else {
        let step = if mnemonic == "ldi" { "inc" } else { "dec" };
        return (mnemonic != "ld").then(|| format!("{}\n{step} {register}", load(memory, other)));
    };
    let is_indexed = register.starts_with('i');
    if pair.starts_with('i') || !is_indexed && (register != "hl" || pair == "hl") {
        return None;
    }
    let (first, second) = (load(memory, low), load(memory, high));
    Some(match mnemonic {
        "ld" if is_indexed => {
            format!("{first}\n{}", load(&format!("({register}+(0{offset})+1)"), high))
        }
        "ld" => format!("{first}\ninc hl\n{second}\ndec hl"),
        "ldi" => format!("{first}\ninc {register}\n{second}\ninc {register}"),
        _ => return None,
    })
}
