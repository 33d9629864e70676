//! Suggestions for a misspelt name.

/// Names longer than this get no suggestion, which bounds the work.
const LONGEST: usize = 64;

/// The candidate that `name` is most likely a misspelling of, if one is near enough.
pub fn closest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = (name.len() <= LONGEST).then_some((name.len() / 3).clamp(1, 3))?;
    let near =
        candidates.take(2000).filter(|known| *known != name && known.len().abs_diff(name.len()) <= allowed);
    let scored = near.map(|known| (distance(name.as_bytes(), known.as_bytes()), known));
    scored
        .filter(|(distance, _)| *distance <= allowed && *distance < name.len())
        .min()
        .map(|(_, known)| known)
}

/// The edits between two names, with a swap of neighbours as one and letter case as none.
fn distance(a: &[u8], b: &[u8]) -> usize {
    let same = |i: usize, j: usize| a[i].eq_ignore_ascii_case(&b[j]);
    let mut rows = [core::array::from_fn::<u8, { LONGEST + 4 }, _>(|column| column as u8); 3];
    for i in 0..a.len() {
        rows.rotate_left(1);
        rows[2][0] = i as u8 + 1;
        for j in 0..b.len() {
            let mut best = (rows[1][j] + u8::from(!same(i, j))).min(rows[1][j + 1] + 1).min(rows[2][j] + 1);
            if i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j) {
                best = best.min(rows[0][j - 1] + 1);
            }
            rows[2][j + 1] = best;
        }
    }
    rows[2][b.len()].into()
}
