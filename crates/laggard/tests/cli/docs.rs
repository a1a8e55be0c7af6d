//! Holds every Markdown page to the product. CONTRIBUTING.md says how to write an example.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use itertools::Itertools;
use rayon::prelude::*;
use regex::{Captures, Regex};

use crate::support::*;

const REWRITE: &str = "LAGGARD_REWRITE_DOCS";
/// As the last line of an output, it stands for all further paragraphs.
const AND_SO_ON: &str = "...\n";

fn pages() -> Vec<(PathBuf, String)> {
    let top = fs::read_dir(root()).unwrap().map(|entry| entry.unwrap().path());
    let trees = ["benchmarks", "crates", "docs", "examples"].map(|name| walkdir::WalkDir::new(root().join(name)));
    let below = trees.into_iter().flatten().map(|entry| entry.unwrap().into_path());
    let pages = top.chain(below).filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages.map(|path| (path.canonicalize().unwrap(), fs::read_to_string(path).unwrap())).collect()
}

/// Stands in for the repository's root, so that what an example writes is thrown away.
struct Terminal(Scratch);

impl Terminal {
    fn new() -> Self {
        let scratch = Scratch::new();
        for name in ["examples", "fixtures"] {
            std::os::unix::fs::symlink(root().join(name), scratch.path(name)).unwrap();
        }
        Self(scratch)
    }

    /// What the user sees, and the exit status.
    fn run(&self, command: &str) -> (String, i32) {
        let binaries = Path::new(env!("CARGO_BIN_EXE_laggard")).parent().unwrap();
        let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("exec 2>&1\n{command}")]).current_dir(self.0.path(""));
        let output = shell.env_clear().env("PATH", path).env("COLUMNS", "100").output().unwrap();
        (String::from_utf8(output.stdout).unwrap(), output.status.code().unwrap())
    }

    /// The block with today's output under each of its commands.
    fn replay(&self, block: &str) -> String {
        let block = format!("\n{block}");
        assert!(block.starts_with("\n$ "), "a console block starts with `$ `:{block}");
        let replay = |example: &str| {
            let example = format!("{}\n", example.trim_end_matches('\n'));
            let end = example.match_indices('\n').find(|(at, _)| !example[..*at].ends_with('\\')).unwrap().0;
            let (command, shown) = example.split_at(end + 1);
            let is_allowed = ["laggard ", "cat ", "printf "].iter().any(|program| command.starts_with(program));
            assert!(is_allowed, "console blocks are run, so put this in an sh block: {command}");
            let (output, status) = self.run(command);
            // A rewrite must not turn a broken example into a passing one.
            let ending = if status == 0 { String::new() } else { format!("[exit status {status}]\n") };
            let Some(shown) = shown.strip_suffix(&ending) else {
                panic!("{command}gave status {status}, which the page does not show:\n{output}")
            };
            format!("$ {command}{}{ending}", shortened(output, shown))
        };
        block.split("\n$ ").skip(1).map(replay).collect()
    }
}

fn shortened(output: String, shown: &str) -> String {
    let Some(kept) = shown.strip_suffix(AND_SO_ON) else { return output };
    match output.match_indices("\n\n").nth(kept.matches("\n\n").count()) {
        Some((end, _)) => format!("{}\n{AND_SO_ON}", &output[..end]),
        None => output,
    }
}

#[test]
fn the_output_that_pages_show_is_the_product_s() {
    let blocks = Regex::new(r"(?ms)^```console\n(.*?)^```$").unwrap();
    let pages = pages();
    assert!(pages.iter().map(|(_, text)| blocks.find_iter(text).count()).sum::<usize>() > 30);
    let check = |(path, text): &(PathBuf, String)| {
        let terminal = Terminal::new();
        let fresh =
            blocks.replace_all(text, |block: &Captures| format!("```console\n{}```", terminal.replay(&block[1])));
        let (line, (old, new)) = text.split('\n').zip(fresh.split('\n')).find_position(|(old, new)| old != new)?;
        if env::var_os(REWRITE).is_some() {
            fs::write(path, &*fresh).unwrap();
            return None;
        }
        Some(format!("{}:{}\n  shown:   {old}\n  printed: {new}\n", path.display(), line + 1))
    };
    let stale: String = pages.par_iter().filter_map(check).collect();
    assert!(stale.is_empty(), "{stale}If that is meant, run: {REWRITE}=1 cargo test --test cli docs::");
}

#[test]
fn commands_on_the_examples_work_where_no_output_is_shown() {
    let commands = Regex::new(r"(?m)^laggard(?: .*)? (?:examples|fixtures).*(?:\\\n.*)?").unwrap();
    let (terminal, text) = (Terminal::new(), pages().into_iter().map(|(_, text)| text).join("\n"));
    assert!(commands.find_iter(&text).count() > 5);
    for command in commands.find_iter(&text) {
        let (output, status) = terminal.run(command.as_str());
        assert_eq!(status, 0, "{}: {output}", command.as_str());
    }
}

/// As GitHub makes it from a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.trim_start_matches('#').trim().chars().filter(|it| it.is_alphanumeric() || " -_".contains(*it));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

#[test]
fn links_lead_to_a_file_and_a_heading() {
    let links = Regex::new(r"\]\(([^)#:\s]*)(?:#([^)]*))?\)").unwrap();
    let mut broken = Vec::new();
    for (page, text) in pages() {
        for link in links.captures_iter(&text) {
            let target = if link[1].is_empty() { page.clone() } else { page.with_file_name(&link[1]) };
            let has_heading = |name: &str| {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == name)
            };
            if !target.exists() || link.get(2).is_some_and(|name| !has_heading(name.as_str())) {
                broken.push(format!("{}: {}", page.display(), &link[0]));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
