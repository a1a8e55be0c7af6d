//! Prints the seconds that sorting a folder's runs into experiments takes. The benchmark `survey` calls it.

use std::path::PathBuf;
use std::time::Instant;

use laggard::catalog::{self, Sorting};

fn main() {
    let mut runs = laggard::read(&std::env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()).runs;
    let start = Instant::now();
    catalog::sort(&mut runs, &Sorting::default());
    println!("{}", start.elapsed().as_secs_f64());
}
