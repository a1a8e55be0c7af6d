use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use laggard_analysis::layout;
use laggard_model::{Name, Piece, TaskLimit};
use laggard_page::Answer;
use laggard_present::layout::{self as present, Paste};

use crate::{Session, Source, values};

/// The options of [`Session::layout`].
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Layout {
    /// The nodes to lay out; any more are tabled beside the first. By default the largest run's
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    pub nodes: Vec<NonZeroU32>,
    /// How many ranks a node holds, if the runs do not say
    #[arg(long, value_name = "K")]
    pub ranks_per_node: Option<NonZeroU32>,
    /// Instead of --nodes, find the fewest for so many simulated years a day
    #[arg(long, value_name = "YEARS", value_parser = values::positive)]
    pub throughput: Option<f64>,
    /// Predict a layout of your own too, as in ATM=1350@0,OCN=512@1408. Components that it leaves out stay where the
    /// largest run has them
    #[arg(long, value_name = "NAME=TASKS@ROOT,...", value_delimiter = ',', value_parser = values::placement)]
    pub own: Vec<(Name, u32, u32)>,
    /// The only task counts that a component may have, as in OCN=256,354,500; may be repeated
    #[arg(long, value_name = "NAME=N,...", value_parser = values::counts)]
    pub tasks: Vec<(Name, Vec<u32>)>,
    /// What a component's tasks must be a multiple of, as in ICE=16; may be repeated
    #[arg(long, value_name = "NAME=N", value_parser = values::counts)]
    pub multiple: Vec<(Name, Vec<u32>)>,
    /// The atmosphere's spectral elements, if the runs do not show them
    #[arg(long, value_name = "N")]
    pub elements: Option<NonZeroU32>,
    /// What to end with. By default xmlchange, or petlist for UFS
    #[arg(long, value_name = "xmlchange|config_pes|petlist", value_parser = values::paste)]
    pub paste: Option<Paste>,
    /// Draw the measured and the advised layout, as .png or .svg
    #[arg(long, value_name = "FILE", value_parser = values::figure)]
    pub plot: Option<PathBuf>,
}

impl Layout {
    fn limits(&self) -> Vec<TaskLimit> {
        let of = |name: &str, reason: String| TaskLimit {
            component: Some(name.into()),
            reason: vec![Piece::Text(reason)],
            ..TaskLimit::default()
        };
        let lists = self.tasks.iter().map(|(name, counts)| TaskLimit {
            counts: counts.clone(),
            ..of(name, "--tasks has no larger count".into())
        });
        let multiples = self
            .multiple
            .iter()
            .map(|(name, counts)| TaskLimit { multiple: counts.first().copied(), ..of(name, String::new()) });
        let elements = self.elements.map(|count| TaskLimit {
            most: Some(count.get()),
            is_of_pieces: true,
            ..of("ATM", format!("it has {count} elements"))
        });
        lists.chain(multiples).chain(elements).collect()
    }
}

impl Session {
    /// How many ranks each component of a coupled model should get.
    pub fn layout(&mut self, source: &Source, given: &Layout) -> Result<Answer> {
        ensure!(
            given.nodes.is_empty() || given.throughput.is_none(),
            "--throughput finds the nodes, so it takes no --nodes"
        );
        ensure!(
            given.multiple.iter().all(|(_, counts)| counts.len() == 1),
            "--multiple takes one number for a component"
        );
        let (runs, style) = (&self.load(source)?, self.style(None));
        let options = layout::Options {
            nodes: given.nodes.iter().map(|nodes| nodes.get()).collect(),
            ranks_per_node: given.ranks_per_node.map(u32::from),
            throughput: given.throughput,
            limits: given.limits(),
            own: given.own.clone(),
        };
        let advice = self.analyse(|notices| layout::layout(runs.iter(), &options, notices))?;
        self.plot(&given.plot, present::charts(&advice, style))?;
        self.deliver(present::answer(&advice, given.paste, style))
    }
}
