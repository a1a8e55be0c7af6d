//! What a file's name says about the job that wrote it.

use std::sync::LazyLock;

use laggard_model::JobEvidence;
use regex::Regex;

use super::checkpoints::Stamp;
use crate::fields::{compile, integer};
use crate::sink::Sink;

/// CIME's copies end in the job's LID: `[job.[server.]]yymmdd-hhmmss`.
static COPY: LazyLock<Regex> =
    LazyLock::new(|| compile(r"(?:_stats|[._]summary)(?:_[0-9]{4})?\.((?:[!-~]+\.)?[0-9]{6}-[0-9]{6})$"));
/// One of several drivers in an ensemble.
static INSTANCE: LazyLock<Regex> = LazyLock::new(|| compile(r"(?:timing|Profile|stats|summary)(_[0-9]{4})[._]"));
static CHECKPOINT: LazyLock<Regex> = LazyLock::new(|| compile(r"timing(?:_[0-9]{4})?(_([0-9]{8,10})_([0-9]{5}))$"));
static RANK: LazyLock<Regex> =
    LazyLock::new(|| compile(r"\.([0-9]{1,7})(?:\.out|\.json)?$|^PET([0-9]+)\.ESMF_LogFile$"));

#[derive(Clone)]
pub struct FileName {
    /// The same for all files of one report.
    pub report: String,
    pub checkpoint: Option<Stamp>,
    pub evidence: JobEvidence,
}

/// The number that ends a name such as `timing.0007`, `log.0007.out` or `PET7.ESMF_LogFile`.
pub fn rank_in_name(sink: &Sink) -> Option<u32> {
    let found = RANK.captures(sink.directory_and_name().1)?;
    integer(found.get(1).or(found.get(2))?.as_str())
}

/// A LID ends in the time at which its job started.
pub fn date_of(lid: &str) -> Option<String> {
    Some(jiff::civil::DateTime::strptime("%y%m%d-%H%M%S", lid.rsplit('.').next()?).ok()?.to_string())
}

/// For a file that CIME wrote or copied for the job of this LID.
pub fn evidence_of_lid(lid: &str, sink: &Sink) -> JobEvidence {
    let (directory, name) = sink.directory_and_name();
    let (id, member) = ((!lid.is_empty()).then(|| lid.into()), INSTANCE.captures(name).map(|found| found[1].into()));
    JobEvidence { id, member, directory: directory.to_owned(), ..JobEvidence::default() }
}

impl FileName {
    /// `rank` is that of a file which one rank wrote.
    pub fn of(sink: &Sink, rank: Option<u32>) -> Self {
        let (directory, name) = sink.directory_and_name();
        let name = name.strip_suffix(".json").unwrap_or(name);
        if let Some(copy) = COPY.captures(name) {
            let evidence = evidence_of_lid(&copy[1], sink);
            return Self { report: evidence.id_key().unwrap_or_default(), checkpoint: None, evidence };
        }
        let stem = match RANK.find(name).filter(|_| rank.is_some() && rank == rank_in_name(sink)) {
            Some(found) if found.start() == 0 => "ESMF_Profile",
            Some(found) => &name[..found.start()],
            None => name.strip_suffix("_stats").or(name.strip_suffix(".summary")).unwrap_or(name),
        };
        let evidence = |directory: &str| JobEvidence { directory: directory.to_owned(), ..JobEvidence::default() };
        let Some(found) = CHECKPOINT.captures(stem) else {
            return Self { report: format!("{directory}{stem}"), checkpoint: None, evidence: evidence(directory) };
        };
        let directory = directory.strip_suffix("checkpoints/").unwrap_or(directory);
        let checkpoint = integer(&found[2]).zip(integer(&found[3])).map(|(date, second)| Stamp { date, second });
        Self {
            report: format!("{directory}{}", &stem[..stem.len() - found[1].len()]),
            checkpoint,
            evidence: evidence(directory),
        }
    }
}
