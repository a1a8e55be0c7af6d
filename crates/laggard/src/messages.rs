//! What the command prints on standard error.

use std::io::Write;

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use laggard_model::{Diagnostic, Level};
use laggard_render::visible;

/// More like notes or warnings than this are printed as the first and a count. JSON holds all.
const MOST_ALIKE: usize = 3;

/// What a message says, without its names and numbers.
fn gist(diagnostic: &Diagnostic) -> (Level, Vec<&str>) {
    let words = diagnostic.text.split(' ').map(|word| word.trim_end_matches([',', ';', ':']));
    (diagnostic.level, words.filter(|word| word.chars().all(char::is_alphabetic)).collect())
}

fn folded(alike: Vec<&Diagnostic>) -> Vec<Diagnostic> {
    match alike[..] {
        [first, ..] if alike.len() > MOST_ALIKE && first.level != Level::Error => {
            let text = format!("{} (and {} more like it; --format json has all)", first.text, alike.len() - 1);
            vec![Diagnostic { text, ..first.clone() }]
        }
        _ => alike.into_iter().cloned().collect(),
    }
}

pub fn print<'d>(diagnostics: impl Iterator<Item = &'d Diagnostic>) {
    let mut stderr = anstream::stderr().lock();
    for diagnostic in
        laggard_catalog::in_groups(diagnostics, |&diagnostic| gist(diagnostic)).into_iter().flat_map(folded)
    {
        let style = match diagnostic.level {
            Level::Note => Style::new().dimmed(),
            Level::Warning => AnsiColor::Yellow.on_default(),
            Level::Error => AnsiColor::Red.on_default().bold(),
        };
        // A message about a study file spans lines; a file's name must not.
        let text = diagnostic.to_string();
        let text =
            if diagnostic.file.is_some() { visible(&text).into_owned() } else { text.lines().map(visible).join("\n") };
        // There is nowhere left to report a failure to write here.
        _ = writeln!(stderr, "{style}{}{style:#}: {text}", diagnostic.level.name());
    }
}
