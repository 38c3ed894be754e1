//! The rows of the table.

use std::time::Duration;

/// The times of one job on a small input and on one ten times as large.
#[derive(Clone, Copy)]
pub struct Pair {
    pub small: Duration,
    pub large: Duration,
    /// The size of the large input, in `unit`s.
    pub size: usize,
    pub unit: &'static str,
}

impl Pair {
    /// The time for each unit of the large input, as a multiple of another job's.
    pub fn against(self, other: Self) -> f64 {
        self.large.div_duration_f64(other.large) * other.size as f64 / self.size as f64
    }

    pub fn print(self, name: &str, remark: &str) {
        let size = format!("{} {}", self.size, self.unit);
        let growth = format!("{:.1}", self.large.div_duration_f64(self.small));
        print([name, &size, &milliseconds(self.small), &milliseconds(self.large), &growth, remark]);
    }
}

pub fn head() {
    print(["Job", "Input", "A tenth, ms", "Whole, ms", "Growth", "Remark"]);
    print(["---", "---:", "---:", "---:", "---:", "---"]);
}

/// Prints the row of a job that has only one size.
pub fn single(name: &str, time: Duration, remark: &str) {
    print([name, "", "", &milliseconds(time), "", remark]);
}

fn milliseconds(time: Duration) -> String {
    format!("{:.2}", time.as_secs_f64() * 1e3)
}

fn print([name, size, small, large, growth, remark]: [&str; 6]) {
    println!("| {name:<44} | {size:>16} | {small:>11} | {large:>9} | {growth:>6} | {remark} |");
}
