//! The costliest files and file systems of one job, and its accesses by size.

use itertools::Itertools;
use laggard_model::statistics::descending;
use laggard_model::{IoFlow, IoLayer, IoPlace, Table, Unit, units};
use laggard_page::Answer;

use crate::Style;

const FILE_SYSTEMS_SHOWN: usize = 6;

pub fn describe(layers: &[IoLayer], style: Style, answer: &mut Answer) {
    let top = super::files_shown(style);
    let mut section = |heading: &str, table: Table| {
        if !table.is_empty() {
            answer.heading(heading);
            answer.display(table);
        }
    };
    // A file is listed once, under the layer in which it cost most.
    let files = layers.iter().flat_map(|layer| layer.files.iter().take(top).map(move |file| (layer, file)));
    let files = files.filter(|(_, file)| file.time > 0.0).sorted_by(|a, b| b.1.time.total_cmp(&a.1.time));
    let files = files.unique_by(|(_, file)| file.id).take(top).collect_vec();
    let is_cut = style.is_report && files.len() == top;
    section(
        &if is_cut { format!("The {top} costliest files") } else { "Costliest files".to_owned() },
        Table::of("files", &files)
            .text("file", |(_, file)| file.name.clone().unwrap_or_else(|| format!("id {}", file.id).into()))
            .text("layer", |(layer, _)| layer.name.clone())
            .seconds("time", |(_, file)| file.time)
            .real("read", Unit::Bytes, |(_, file)| file.read as f64)
            .real("written", Unit::Bytes, |(_, file)| file.written as f64)
            .integer("ranks", |(_, file)| file.ranks)
            .optional()
            .build(),
    );
    let stored = || layers.iter().filter(|layer| layer.place != IoPlace::Library);
    let systems = stored().flat_map(|layer| layer.file_systems.iter().map(move |system| (layer, system)));
    let systems = systems.sorted_by(|a, b| descending(a.1.time, b.1.time));
    let (all, systems) = (systems.len(), systems.take(style.top.unwrap_or(FILE_SYSTEMS_SHOWN)).collect_vec());
    section(
        &if all > systems.len() {
            format!("File systems: {} of {all}", systems.len())
        } else {
            "File systems".to_owned()
        },
        Table::of("file_systems", &systems)
            .text("mount", |(_, system)| system.name.clone())
            .maybe_text("type", |(_, system)| system.kind.clone())
            .text("layer", |(layer, _)| layer.name.clone())
            .integer("files", |(_, system)| Some(system.files))
            .real("bytes", Unit::Bytes, |(_, system)| system.bytes as f64)
            .seconds("all ranks", |(_, system)| system.time.filter(|&time| time >= 0.0))
            .build(),
    );
    let classed = layers.iter().filter(|layer| layer.classes.len() > 1).collect_vec();
    let mut classes = Table::of("classes", &classed).text("layer", |layer| layer.name.clone());
    for (at, class) in classed.first().into_iter().flat_map(|layer| layer.classes.iter().enumerate().skip(1)) {
        classes = classes.maybe_text(&class.name.replace('_', " "), |layer| {
            let class = layer.classes.get(at).filter(|class| class.files > 0)?;
            Some(format!("{} ({})", class.files, units::bytes(class.bytes as f64)))
        });
    }
    section("Files by class", classes.build());
    let flows = layers.iter().filter_map(|layer| Some((layer, layer.sums?))).flat_map(|(layer, sums)| {
        [("reads", sums.read), ("writes", sums.write)]
            .map(|(verb, flow)| Some((format!("{} {verb}", layer.name), flow.by_size?)))
    });
    let flows = flows.flatten().filter(|(_, counts)| counts.iter().any(|&count| count > 0)).collect_vec();
    let bins = (0..IoFlow::SIZES.len()).filter(|&bin| flows.iter().any(|(_, counts)| counts[bin] > 0)).collect_vec();
    let sizes = Table::of("sizes", &bins).text("size", |&bin| IoFlow::SIZES[bin].0);
    let sizes = flows
        .iter()
        .fold(sizes, |sizes, (name, counts)| sizes.integer(name, |&bin| Some(counts[bin]).filter(|&n| n > 0)));
    section("Accesses by size", sizes.build());
}
