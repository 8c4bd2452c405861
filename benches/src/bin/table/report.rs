//! Markdown tables, printed a row at a time.

use setwise_benches::measure::duration_text;

/// Starts a new table whenever the columns change.
#[derive(Default)]
pub struct Table {
    columns: Vec<String>,
}

impl Table {
    /// Prints a row of cells, each with its column's title.
    pub fn row(&mut self, cells: &[(&str, String)]) {
        let (columns, cells): (Vec<String>, Vec<&str>) =
            cells.iter().map(|(column, cell)| ((*column).into(), cell.as_str())).unzip();
        if columns != self.columns {
            println!("\n| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
            self.columns = columns;
        }
        println!("| {} |", cells.join(" | "));
    }

    /// Prints a row of the peer's seconds and setwise's.
    pub fn beside(&mut self, work: &str, peer: &str, [theirs, ours]: [f64; 2], target: Option<usize>) {
        self.row(&[
            ("Work", work.into()),
            ("Peer", peer.into()),
            ("Peer's time", duration_text(theirs)),
            ("setwise", duration_text(ours)),
            ("Ratio", judged(theirs / ours, theirs / ours >= target.unwrap_or(0) as f64)),
            ("Target", target.map_or_else(String::new, |target| format!("{}x", grouped(target)))),
        ]);
    }
}

/// A ratio, in bold and marked if it misses its target.
pub fn judged(ratio: f64, met: bool) -> String {
    if met { times(ratio) } else { format!("**{} (miss)**", times(ratio)) }
}

/// A ratio, to about three figures.
pub fn times(ratio: f64) -> String {
    match ratio {
        ..3.5 => format!("{ratio:.2}x"),
        ..100.0 => format!("{ratio:.1}x"),
        _ => format!("{}x", grouped(ratio.round() as usize)),
    }
}

/// A number with its thousands set apart.
pub fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// Bytes, as megabytes.
pub fn megabytes(bytes: f64) -> String {
    format!("{:.0} MB", bytes / 1e6)
}
