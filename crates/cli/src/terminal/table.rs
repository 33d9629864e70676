//! Text in columns.

use super::escaping::one_line;

/// Lines of cells, with each column but the last padded to its widest.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    /// One long cell pushes only its own row out of line.
    const WIDEST: usize = 44;
    let width = |column: usize| {
        rows.iter().map(|row| row[column].chars().count()).filter(|width| *width <= WIDEST).max().unwrap_or(0)
    };
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let cells: Vec<String> =
            row.iter().zip(widths).map(|(cell, width)| format!("{:width$}", one_line(cell))).collect();
        format!("{}\n", cells.join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}
