//! What a log says of the job as a whole.

use itertools::Itertools;
use laggard_model::{Name, Run, Table};

use super::layout::{Record, until_nul};
use crate::set_up;

const METADATA_BYTES: usize = 1024;

pub struct Mount {
    pub point: Name,
    pub kind: Name,
}

#[derive(Default)]
pub struct Job {
    pub format: String,
    pub command: String,
    pub uid: Option<i64>,
    pub id: Option<i64>,
    /// Unix seconds.
    pub start: Option<i64>,
    /// The process never reached its end, where Darshan writes the end time.
    pub is_unfinished: bool,
    pub elapsed: Option<f64>,
    pub ranks: Option<u32>,
    pub metadata: Vec<(String, String)>,
    pub mounts: Vec<Mount>,
}

impl Job {
    pub fn decode(record: Record<'_>, format: u32) -> Option<Self> {
        let has_nanoseconds = format >= 341;
        let [start, end, ranks, id, metadata] = if has_nanoseconds { [8, 24, 40, 48, 56] } else { [8, 16, 24, 32, 40] };
        let text = String::from_utf8_lossy(until_nul(record.bytes.get(metadata + METADATA_BYTES..)?));
        let (command, mounts) = text.split_once('\n').unwrap_or((&text, ""));
        let mounts = mounts.split('\n').filter_map(|line| line.split_once('\t'));
        let metadata = String::from_utf8_lossy(record.text(metadata, METADATA_BYTES));
        let metadata = metadata.split('\n').filter_map(|line| line.split_once('='));
        let difference = |at: usize| record.integer(end + at) as f64 - record.integer(start + at) as f64;
        Some(Self {
            format: format!("{}.{:02}", format / 100, format % 100),
            command: command.to_owned(),
            uid: Some(record.integer(0)),
            id: Some(record.integer(id)),
            start: Some(record.integer(start)),
            is_unfinished: record.integer(end) == 0,
            // Darshan counts both the first and the last of the whole seconds.
            elapsed: Some(difference(0) + if has_nanoseconds { difference(8) / 1e9 } else { 1.0 }),
            ranks: record.integer(ranks).try_into().ok(),
            metadata: metadata.map(|(key, value)| (key.to_owned(), value.to_owned())).collect(),
            mounts: mounts.map(|(kind, point)| Mount { point: point.into(), kind: kind.into() }).collect(),
        })
    }

    pub fn has_whole_seconds(&self) -> bool {
        self.format.as_str() < "3.41"
    }

    /// The position of the longest mount point that holds the file.
    pub fn mount_of(&self, file: &[u8]) -> Option<usize> {
        let holds = |point: &[u8]| {
            // An anonymised name can be a mount point with digits after it.
            let is_boundary = |rest: &[u8]| rest.first() == Some(&b'/') || rest.iter().all(u8::is_ascii_digit);
            file.get(point.len()..).is_some_and(|rest| point.ends_with(b"/") || is_boundary(rest))
                && file.starts_with(point)
        };
        let holders = self.mounts.iter().enumerate().filter(|(_, mount)| holds(mount.point.as_bytes()));
        holders.min_by_key(|(_, mount)| std::cmp::Reverse(mount.point.len())).map(|(at, _)| at)
    }

    pub fn describe(&self, run: &mut Run) {
        let (program, arguments) = self.command.trim().split_once(' ').unwrap_or((self.command.trim(), ""));
        run.case = program.rsplit('/').next().filter(|name| !name.is_empty()).map(str::to_owned);
        run.arguments = Some(arguments.trim()).filter(|arguments| !arguments.is_empty()).map(str::to_owned);
        run.date = self.start.and_then(set_up::date_of_unix_time);
        run.ranks = self.ranks.filter(|&ranks| ranks > 0);
        run.elapsed = self.elapsed.filter(|&seconds| seconds >= 0.0 && !self.is_unfinished);
        run.job.id = self.id.map(|id| id.to_string().into());
        self.id.iter().for_each(|id| run.remark("job", id.to_string()));
        let release = self.metadata.iter().find(|(key, _)| key == "lib_ver").map(|(_, release)| format!("{release}, "));
        let tool = format!("{}log format {}", release.unwrap_or_default(), self.format);
        run.remark("Darshan", tool);
        if self.has_whole_seconds() {
            run.remark("precision", "elapsed time is up to 2 s too long");
        }
    }

    pub fn table(&self) -> Table {
        Table::of("darshan_job", std::slice::from_ref(self))
            .integer("job", |job| job.id)
            .integer("uid", |job| job.uid)
            .integer("start", |job| job.start)
            .text("log_format", |job| &job.format)
            .text("command", |job| &job.command)
            .text("metadata", |job| job.metadata.iter().map(|(key, value)| format!("{key}={value}")).join("\n"))
            .build()
    }

    pub fn mount_table(&self) -> Table {
        Table::of("mounts", &self.mounts.iter().sorted_by_key(|mount| &mount.point).collect_vec())
            .text("mount", |mount| mount.point.clone())
            .text("fs_type", |mount| mount.kind.clone())
            .build()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mount_point_holds_whole_directories_only() {
        let mounts = ["/", "/scratch", "/scratch/fast"].map(|point| Mount { point: point.into(), kind: "xfs".into() });
        let job = Job { mounts: mounts.into(), ..Job::default() };
        let files = ["/scratch/fast/a", "/scratch/faster/a", "/scratch2/a", "/scratch12345", "<STDOUT>"];
        assert_eq!(files.map(|file| job.mount_of(file.as_bytes())), [Some(2), Some(1), Some(0), Some(1), None]);
    }
}
