//! A rank's rescue files: its timers as JSON, and its marks.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use serde::Serialize;

use crate::report::file::Draft;
use crate::report::profile::Frame;
use crate::session::{Progress, Session};
use crate::{Profile, marks, message, process, report};

#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Cause {
    #[serde(rename = "SIGTERM")]
    Signal,
    #[serde(rename = "exit")]
    Exit,
    #[serde(rename = "interval")]
    Interval,
}

/// Why a process's timers were rescued, and where its threads were then.
#[derive(Clone, Serialize)]
struct Stop {
    cause: Cause,
    elapsed: f64,
    threads: Vec<Whereabouts>,
}

#[derive(Clone, Serialize)]
struct Whereabouts {
    thread: u32,
    stack: Vec<Frame>,
}

#[derive(Serialize)]
struct Rescued<'a> {
    #[serde(flatten)]
    profile: &'a Profile,
    stop: &'a Stop,
}

pub struct Writer {
    directory: PathBuf,
    written: Vec<PathBuf>,
    /// It stands in later files too: the program's handler may leave the timers that the signal found it in.
    signalled: Option<Stop>,
    /// Timing has ended, so without timers that run there is nothing more to keep.
    has_ended: bool,
}

impl Writer {
    pub fn new(directory: PathBuf) -> Self {
        Self { directory, written: Vec::new(), signalled: None, has_ended: false }
    }

    pub fn write(&mut self, cause: Cause) {
        let session = Session::current().filter(|session| cause == Cause::Exit || !session.ended.load(Relaxed));
        if session.is_none() && self.has_ended {
            return;
        }
        let timers = session.map_or(Ok(()), |session| self.write_timers(&session, cause));
        for error in [timers, self.write_marks()].into_iter().filter_map(Result::err) {
            message::once(&error.to_string());
        }
    }

    fn draft(&mut self, file: PathBuf) -> io::Result<Draft> {
        // A job script may have emptied its run directory since. If this fails, so does the draft, and says why.
        let _ = std::fs::create_dir_all(&self.directory);
        let draft = Draft::create(&file);
        self.written.retain(|known| *known != file);
        self.written.push(file);
        draft
    }

    fn write_timers(&mut self, session: &Session, cause: Cause) -> io::Result<()> {
        let (profile, stacks) = session.profile_so_far();
        let threads = profile.threads.iter().zip(stacks).map(|(it, stack)| Whereabouts { thread: it.thread, stack });
        let stop = Stop { cause, elapsed: profile.facts.elapsed, threads: threads.collect() };
        // Launchers pass a signal on, so a rank may get it twice within moments.
        if cause == Cause::Signal && self.signalled.as_ref().is_none_or(|first| stop.elapsed - first.elapsed > 60.0) {
            self.signalled = Some(stop.clone());
        }
        let name = match profile.rank {
            Some(rank) => format!("rescue.{rank}.json"),
            None => format!("rescue-{}.json", std::process::id()),
        };
        let draft = self.draft(self.directory.join(name))?;
        let rescued = Rescued { profile: &profile, stop: self.signalled.as_ref().unwrap_or(&stop) };
        report::write_rescue(draft, process::place().map_or(Some(1), |place| place.ranks), &rescued)
    }

    fn write_marks(&mut self) -> io::Result<()> {
        if marks::exist() { marks::fill(self.draft(marks::file_in(&self.directory))?) } else { Ok(()) }
    }

    /// A report stands for the run unless timers still run, and the program went on after it or was told to stop.
    pub fn end(&mut self) {
        let Some(session) = Session::current() else {
            // A program that only makes marks writes them at exit anyway.
            if !self.has_ended {
                self.remove();
            }
            return;
        };
        let now = session.progress();
        let stands = |then: Progress| now.running == 0 || then.starts == now.starts && self.signalled.is_none();
        if session.reported().is_some_and(stands) {
            self.remove()
        } else {
            self.write(Cause::Exit)
        }
        self.has_ended = true;
    }

    fn remove(&mut self) {
        self.written.drain(..).for_each(|file| drop(std::fs::remove_file(file)));
    }
}
