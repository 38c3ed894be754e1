//! The ZX Spectrum's `.tap` files.

/// A block between its length and its parity.
pub(crate) fn block(flag: u8, data: &[u8]) -> Result<Vec<u8>, &'static str> {
    let length =
        u16::try_from(data.len() + 2).map_err(|_| "a block on tape holds at most 65533 bytes")?;
    let parity = data.iter().fold(flag, |parity, byte| parity ^ byte);
    Ok([&length.to_le_bytes()[..], &[flag], data, &[parity]].concat())
}

/// A header and its data. The `kind` is 0 for BASIC, 1 or 2 for an array, and 3 for code.
pub(crate) fn file(
    kind: u8,
    name: &[u8],
    words: [u16; 2],
    data: &[u8],
) -> Result<Vec<u8>, &'static str> {
    let words = [data.len() as u16, words[0], words[1]].map(u16::to_le_bytes);
    let header = [&[kind], &super::padded::<10>(name, b' ')[..], words.as_flattened()].concat();
    Ok([block(0, &header)?, block(0xFF, data)?].concat())
}
