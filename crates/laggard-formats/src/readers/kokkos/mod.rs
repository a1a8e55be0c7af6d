//! Kokkos Tools: the space-time stack, and the simple kernel timer in its three forms.

mod kernel_timer;
mod kp_reader;
mod stack;

use laggard_model::{Kind, Run, Timer};

use crate::format::{Format, Reading, new_reader};
use crate::report;

const FORMAT_NAME: &str = "kokkos";

pub fn formats() -> Vec<Format> {
    let format = |name: &str, title: &str, how: &str, reading| Format {
        name: name.into(),
        title: title.into(),
        how: how.into(),
        usual_names: Vec::new(),
        reading,
    };
    vec![
        format(
            FORMAT_NAME,
            "Kokkos Tools' space-time stack",
            "Set KOKKOS_TOOLS_LIBS to libkp_space_time_stack.so, and keep the job's output.",
            Reading::lines(&stack::MARKERS, new_reader::<stack::Reader>),
        ),
        format(
            "kokkos-dat",
            "Kokkos Tools' simple kernel timer",
            "Set KOKKOS_TOOLS_LIBS to libkp_kernel_timer.so; each process writes HOST-PID.dat.",
            Reading::binary(kernel_timer::is_binary, kernel_timer::read_binary),
        ),
        format(
            "kokkos-json",
            "The same as JSON",
            "Also set KOKKOS_TOOLS_TIMER_JSON=1.",
            Reading::file(kernel_timer::is_json, kernel_timer::read_json),
        ),
        format(
            "kokkos-reader",
            "What Kokkos Tools' kp_reader prints",
            "kp_reader HOST-PID.dat. It adds up several files, so give laggard those instead.",
            Reading::lines(&kp_reader::MARKERS, new_reader::<kp_reader::Reader>),
        ),
    ]
}

/// A kernel is work, whatever its label says.
fn kind(is_kernel: bool) -> Kind {
    if is_kernel { Kind::Computation } else { Kind::Unknown }
}

/// Keeps the mean time that is outside all kernels.
fn keep_time_outside(run: &mut Run, total: Option<f64>, inside: f64, line: u64) {
    let outside = total.filter(|_| run.complete).map(|total| (total - inside).max(0.0));
    report::keep(run, "outside kernels", outside, "s", line);
}

/// The sum over a flat list's kernels, as a mean over all ranks.
fn time_in_kernels(run: &Run) -> f64 {
    let kernels = run.timers().iter().filter(|timer| timer.kind == Kind::Computation);
    kernels.filter_map(|timer: &Timer| Some(timer.mean()? * timer.share_of(run.ranks))).sum()
}
