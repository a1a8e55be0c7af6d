//! GPTL's text files, and the JSON file beside each.

pub mod collective;
pub mod file;
mod nesting;
pub mod profile;
mod stats;
mod summary;
mod tree;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde::Serialize;
use serde_json::json;

use self::file::Draft;
use self::summary::Summary;
use crate::clock::Clock;
use crate::session::Session;
use crate::sync::heap;
use crate::{Profile, message, process};

/// Raised when a change would mislead a reader of the old version. New fields alone do not raise it.
const JSON_VERSION: u32 = 1;
/// A reader of version 1 would take a rescued run for a whole one.
const RESCUE_VERSION: u32 = 2;

/// GPTL's append mode. It concerns the text: the JSON file holds the latest totals.
pub static APPEND: AtomicBool = AtomicBool::new(false);

/// What the files of one report share.
struct Heading<'a> {
    /// Only a report that the ranks make together has one.
    id: Option<&'a str>,
    ranks: Option<u32>,
}

/// A text file and its JSON file, which several ranks may write in turn.
struct Pair {
    text: Draft,
    json: Option<Draft>,
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Up to the first process.
fn begin_json(json: &mut Draft, version: u32, heading: &Heading, summary: Option<&Summary>) -> io::Result<()> {
    let (id, ranks, clock) = (json!(heading.id), json!(heading.ranks), Clock::get().name);
    write!(json, r#"{{"format":"laggard-timers","version":{version},"report":{id},"#)?;
    write!(json, "\"ranks\":{ranks},\"clock\":\"{clock}\",\n\"summary\":")?;
    serde_json::to_writer(&mut *json, &summary)?;
    write!(json, ",\n\"processes\":[")
}

fn publish_json(mut json: Draft) -> io::Result<()> {
    json.write_all(b"]}\n")?;
    json.publish()
}

impl Pair {
    fn open(path: &Path, id: &str, begin: bool) -> io::Result<Self> {
        let text = Draft::open(path, id, begin)?;
        let json = (!file::is_stream(path)).then(|| Draft::open(&with_suffix(path, ".json"), &format!("{id}j"), begin));
        Ok(Self { text, json: json.transpose()? })
    }

    fn begin(path: &Path, id: &str, heading: &Heading, summary: Option<&Summary>) -> io::Result<Self> {
        let mut pair = Self::open(path, id, true)?;
        if APPEND.load(Relaxed) {
            pair.text.keep_contents()?;
        }
        if let Some(summary) = summary {
            stats::write(&mut pair.text, summary, heading.ranks.unwrap_or(1))?;
        }
        if let Some(json) = &mut pair.json {
            begin_json(json, JSON_VERSION, heading, summary)?;
        }
        Ok(pair)
    }

    /// `world_rank` gives the text a `PROCESS` line.
    fn add(&mut self, session: &Session, profile: &Profile, world_rank: Option<u32>, first: bool) -> io::Result<()> {
        tree::write(&mut self.text, profile, world_rank, &session.options)?;
        if let Some(json) = &mut self.json {
            json.write_all(if first { b"\n" } else { b",\n" })?;
            serde_json::to_writer(json, profile)?;
        }
        Ok(())
    }

    fn hand_over(self) -> io::Result<()> {
        self.json.map_or(Ok(()), Draft::hand_over)?;
        self.text.hand_over()
    }

    /// The JSON goes first: readers prefer it, so it must never be the older of the two.
    fn publish(mut self) -> io::Result<()> {
        self.text.flush()?;
        self.json.map_or(Ok(()), publish_json)?;
        self.text.publish()
    }
}

/// Writes one process's trees, without a word to other ranks. `rank` is the one in the file's name.
pub fn write_tree(session: &Session, path: &Path, rank: Option<u32>) -> io::Result<()> {
    let _heap = heap::Scope::enter();
    let mut profile = session.profile();
    profile.rank = rank.or(profile.rank);
    let place = process::place().filter(|place| Some(place.rank) == profile.rank);
    let id = file::unique_id();
    let heading = Heading { id: None, ranks: place.and_then(|place| place.ranks) };
    let mut pair = Pair::begin(path, &id, &heading, None)?;
    pair.add(session, &profile, None, true)?;
    session.note_report(pair.publish())
}

pub fn write_rescue(mut json: Draft, ranks: Option<u32>, process: &impl Serialize) -> io::Result<()> {
    begin_json(&mut json, RESCUE_VERSION, &Heading { id: None, ranks }, None)?;
    serde_json::to_writer(&mut json, process)?;
    publish_json(json)
}

/// Each line starts with a word, so that no script takes it for a timer's row.
fn write_notes(out: &mut impl Write, overlapping: &BTreeSet<String>, unmatched: &BTreeSet<String>) -> io::Result<()> {
    let notes = [
        (overlapping, "went on after the timer around it had stopped; both are timed rightly"),
        (unmatched, "was stopped while it was not running; that stop was ignored"),
    ];
    for (names, what) in notes {
        names.iter().try_for_each(|name| writeln!(out, "Note: {} {what}.", quoted(name)))?;
    }
    Ok(())
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", message::one_line(name))
}

/// The width of a column of names. One long name pushes only its own row to the right.
fn name_width(lengths: impl Iterator<Item = usize>) -> usize {
    lengths.filter(|&length| length <= 160).fold(4, usize::max)
}

/// As C's `%.Ne`.
fn scientific(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$e}");
    match text.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None => text,
    }
}
