//! "Did you mean".

/// The candidate that `word` is most likely a slip for, ignoring letter case. The first wins a tie.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    /// Longer words are not typed by hand, and comparing them takes quadratic time.
    const LONGEST: usize = 64;
    if word.len() > LONGEST {
        return None;
    }
    let word = word.to_lowercase();
    let most = (word.len() / 3).clamp(1, 3);
    let close = candidates.into_iter().filter(|it| it.len().abs_diff(word.len()) <= most);
    let scored = close.map(|it| (strsim::osa_distance(&word, &it.to_lowercase()), it));
    let likely = scored.filter(|&(distance, _)| distance <= most && distance < word.len());
    likely.min_by_key(|&(distance, _)| distance).map(|(_, it)| it)
}
