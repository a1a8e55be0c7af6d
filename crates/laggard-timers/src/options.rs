/// What is measured. Fixed when timing begins.
#[derive(Clone, Debug)]
pub struct Options {
    /// Timers nested deeper than this on their thread are ignored.
    pub depth_limit: u32,
    /// Timing is off while the detail level, which starts at 0, is above this.
    pub detail_limit: i32,
    /// Appends the detail level to each name, as `_01`.
    pub add_detail: bool,
    /// Measures each thread's user and system time too.
    pub cpu_time: bool,
    /// PAPI events, and GPTL's ratios of them such as `GPTL_IPC`.
    pub counters: Vec<String>,
    /// Patterns with `*` and `?` for the timers that count those events. None means all.
    pub counted_timers: Vec<String>,
    pub layout: Layout,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            depth_limit: u32::MAX,
            detail_limit: 1,
            add_detail: false,
            cpu_time: false,
            counters: Vec::new(),
            counted_timers: Vec::new(),
            layout: Layout::default(),
        }
    }
}

impl Options {
    /// Lets a job script choose counters without a rebuild.
    pub(crate) fn with_environment(mut self) -> Self {
        for (variable, list) in
            [("LAGGARD_COUNTERS", &mut self.counters), ("LAGGARD_COUNTED_TIMERS", &mut self.counted_timers)]
        {
            if let Ok(text) = std::env::var(variable) {
                *list = split_list(&text).collect();
            }
        }
        self
    }
}

pub(crate) fn split_list(text: &str) -> impl Iterator<Item = String> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from)
}

/// What the text of a call tree holds.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub method: TreeMethod,
    pub preamble: bool,
    pub percent_column: bool,
    pub overhead_column: bool,
    /// The library's total cost, under the `PROCESS` line.
    pub overhead_line: bool,
    pub thread_comparison: bool,
    pub parent_counts: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            method: TreeMethod::MostFrequent,
            preamble: true,
            percent_column: false,
            overhead_column: true,
            overhead_line: false,
            thread_comparison: true,
            parent_counts: true,
        }
    }
}

/// Where the text puts a timer that has several parents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TreeMethod {
    FirstParent,
    LastParent,
    MostFrequent,
    /// Under each of them.
    FullTree,
}
