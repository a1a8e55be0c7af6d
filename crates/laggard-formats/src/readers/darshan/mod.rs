//! Darshan logs, binary or as darshan-parser prints them. Both forms fill a [`log::Log`].

mod apmpi;
mod binary;
mod files;
mod header;
mod job;
mod layer;
mod layout;
mod log;
mod modules;
mod records;
mod region;
mod rows;
mod text;
mod timers;

use crate::format::{Format, Reading, new_reader};

pub const BINARY: Format = Format {
    name: "darshan",
    title: "Darshan 3 log, with AutoPerf's MPI times if it has them",
    how: "Load your site's darshan module, or set LD_PRELOAD to libdarshan.so. `darshan-config --log-path` says where \
          logs go.",
    usual_names: &["*.darshan", "*.darshan_partial"],
    reading: Reading::Binary { recognise: header::recognise, read: binary::read },
};

pub const TEXT: Format = Format {
    name: "darshan-text",
    title: "Output of darshan-parser or darshan-dxt-parser",
    how: "darshan-parser --show-incomplete LOG > FILE. The log itself is quicker to read, and more precise.",
    usual_names: &[],
    reading: Reading::Lines { markers: &[text::MARKER], reader: new_reader::<text::Reader> },
};
