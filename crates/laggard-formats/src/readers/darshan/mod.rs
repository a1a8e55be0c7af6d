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

pub const BINARY_NAME: &str = "darshan";

pub fn binary() -> Format {
    Format {
    name: BINARY_NAME.into(),
    title: "Darshan 3 log, with AutoPerf's MPI times if it has them".into(),
    how: "Load your site's darshan module, or set LD_PRELOAD to libdarshan.so. `darshan-config --log-path` says where \
          logs go.".into(),
    usual_names: ["*.darshan", "*.darshan_partial"].map(String::from).into(),
    reading: Reading::binary( header::recognise, binary::read ),
}
}

pub fn text() -> Format {
    Format {
        name: "darshan-text".into(),
        title: "Output of darshan-parser or darshan-dxt-parser".into(),
        how: "darshan-parser --show-incomplete LOG > FILE. The log itself is quicker to read, and more precise.".into(),
        usual_names: Vec::new(),
        reading: Reading::lines(&[text::MARKER], new_reader::<text::Reader>),
    }
}
