//! What I/O costs a run, or each of many.

use laggard_model::Run;

use crate::findings::{self, Finding};
use crate::measures::io::Cost;
use crate::{Error, Notice, Result};

pub struct IoReport<'a> {
    /// The runs whose I/O was watched, each with the slowest rank's time in it. Never empty.
    pub jobs: Vec<(&'a Run, Option<Cost<'a>>)>,
    /// Of several jobs, the largest.
    pub findings: Vec<Finding<'a>>,
}

pub fn io<'a>(runs: impl IntoIterator<Item = &'a Run>, notices: &mut Vec<Notice<'a>>) -> Result<'a, IoReport<'a>> {
    let (watched, others): (Vec<&Run>, Vec<&Run>) = runs.into_iter().partition(|run| run.io.is_some());
    if watched.is_empty() {
        return Err(Error::NoIo(others));
    }
    notices.extend((!others.is_empty()).then_some(Notice::WithoutIo(others.len())));
    let findings = watched.iter().flat_map(|run| findings::choose_for(run, findings::io::proposals(run)));
    Ok(IoReport {
        findings: findings::largest(findings),
        jobs: watched.into_iter().map(|run| (run, Cost::of(run))).collect(),
    })
}
