//! What `report` puts in its page. `tests/browser` has what a reader can do with it.

use std::io::Read;

use base64::Engine;
use itertools::Itertools;
use regex::Regex;
use serde_json::Value;

use crate::changes::list;
use crate::support::*;

pub struct Report {
    page: String,
    views: Vec<Value>,
}

fn all(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

fn elements<'v>(view: &'v Value, title: &str) -> impl Iterator<Item = &'v Value> {
    all(&all(&view["sections"]).find(|section| section["title"] == title).unwrap()["elements"])
}

fn first<'v>(view: &'v Value, title: &str, kind: &str) -> &'v Value {
    elements(view, title).find(|element| element["is"] == kind).unwrap()
}

fn cell<'t>(table: &'t Value, row: &str, heading: &str) -> &'t str {
    let at = all(&table["columns"][0]["cells"]).position(|name| name.as_str().unwrap().trim() == row).unwrap();
    all(&table["columns"]).find(|column| column["heading"] == heading).unwrap()["cells"][at].as_str().unwrap()
}

impl Report {
    pub fn of(arguments: &[&str]) -> Self {
        let outcome = laggard(&[&["report", "-o", "-"], arguments].concat());
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        let unpack = |text: &str| -> Vec<Value> {
            let Ok(packed) = base64::engine::general_purpose::STANDARD.decode(text) else {
                return serde_json::from_str(text).unwrap();
            };
            let mut json = String::new();
            flate2::read::GzDecoder::new(&packed[..]).read_to_string(&mut json).unwrap();
            serde_json::from_str(&json).unwrap()
        };
        let bundles = outcome.stdout.split("class=\"bundle\">").skip(1);
        let views = bundles.flat_map(|rest| unpack(rest.split_once("</script>").unwrap().0)).collect();
        Self { page: outcome.stdout, views }
    }

    /// All that a reader could find in the data.
    pub fn text(&self) -> String {
        let index = self.page.split_once("id=\"index\">").unwrap().1.split_once("</script>").unwrap().0;
        self.views.iter().flat_map(strings).chain([index]).join("\n")
    }

    /// The titles and sentences of one view.
    pub fn prose(&self, view: usize) -> Vec<&str> {
        fn of_section(section: &Value) -> Vec<&str> {
            let words = all(&section["elements"]).flat_map(|element| {
                let cards = all(&element["cards"]).flat_map(|card| ["lead", "text", "advice"].map(|it| &card[it]));
                [&element["text"], &element["title"]].into_iter().chain(cards)
            });
            [&section["title"]].into_iter().chain(words).filter_map(Value::as_str).collect()
        }
        all(&self.views[view]["sections"]).flat_map(of_section).chain(strings(&self.views[view]["lacking"])).collect()
    }

    fn view(&self, key: &str) -> &Value {
        self.views.iter().find(|view| view["key"] == key).unwrap_or_else(|| panic!("there is no view {key}"))
    }

    fn sections(&self, view: usize) -> String {
        all(&self.views[view]["sections"]).map(|section| section["title"].as_str().unwrap()).join(", ")
    }
}

#[test]
fn a_view_has_the_sections_that_apply_and_says_why_not_the_others() {
    let series = Report::of(&["examples/mpip-strong"]);
    assert_eq!(series.sections(0), "Scaling, Losses, Prediction, POP metrics, Runs");
    assert_eq!((series.views.len(), &*series.sections(1)), (5, "Overview, Timers, Call tree, Ranks"));
    let run = Report::of(&["fixtures/timestamps/solver"]);
    assert_eq!(run.sections(0), "Overview, Timers, Call tree, Ranks, Phases");
    assert_has(&run.prose(0).join(" "), "I/O It has no Darshan log.");
    assert_has(&Report::of(&["examples/coupled"]).sections(0), "Layout");
}

/// Every link leads to a view, and no sentence tells its reader to use a flag.
#[test]
fn the_report_of_every_fixture_stands_on_its_own() {
    fn links(value: &Value, found: &mut Vec<String>) {
        let is_subject = |pair: &&Value| ["view", "run", "experiment", "compare"].iter().any(|it| pair[0] == *it);
        let pairs = all(value).take_while(is_subject).filter_map(|it| Some((it[0].as_str()?, it[1].as_str()?)));
        let key = pairs.map(|(name, value)| format!("{name}={value}")).join("\n");
        found.extend(Some(key).filter(|key| !key.is_empty()));
        all(value).chain(value.as_object().into_iter().flat_map(|it| it.values())).for_each(|it| links(it, found));
    }
    let help = ["report", "show", "diff", "layout", "ranks", "phases", "compare"].map(|it| laggard(&[it, "-h"]).stdout);
    let flags = Regex::new(r"--[a-z-]+").unwrap().find_iter(&help.concat()).map(|it| it.as_str().to_owned()).join("|");
    let flag = Regex::new(&format!(r".*(^| )({flags}|-s (weak|strong|says))\b.*")).unwrap();
    let report = Report::of(&["fixtures", "examples"]);
    let sentences = (0..report.views.len()).flat_map(|view| report.prose(view));
    let facts = report.views.iter().flat_map(|view| strings(&view["sections"][0])).filter(|it| it.contains("(see"));
    assert_eq!(sentences.chain(facts).filter(|it| flag.is_match(it)).unique().collect_vec(), [""; 0]);
    let mut found = Vec::new();
    for section in report.views.iter().flat_map(|view| all(&view["sections"])) {
        all(&section["elements"]).filter(|it| it["is"] != "facts").for_each(|element| links(element, &mut found));
    }
    assert!(found.len() > 1000);
    found.iter().unique().for_each(|key| _ = report.view(key));
}

#[test]
fn a_share_has_one_value_in_the_table_the_tree_and_the_phases() {
    // Two ranks of 64 left a log, and only one of them writes.
    let scratch = Scratch::new();
    for (rank, last) in [(0, "3.0,0,pre_write\n9.0,0,post_write\n"), (40, "")] {
        let steps = format!("1.0,0,pre_solve\n3.0,0,post_solve\n{last}");
        scratch.write(&format!("timing_{rank}_64_1.dat"), format!("0.0,0,start\n{steps}10.0,0,finish\n"));
    }
    let report = Report::of(&[&scratch.path("")]);
    let view = &report.views[0];
    let (timers, phases) = (first(view, "Timers", "table"), first(view, "Phases", "table"));
    assert_eq!(cell(timers, "write", "of its ranks' time"), "60.0%");
    assert_eq!([timers, phases].map(|table| cell(table, "write", "of all ranks' time")), ["30.0%"; 2]);
    let write = all(&first(view, "Call tree", "tree")["branches"]).find(|branch| branch[0] == "write").unwrap();
    assert_eq!(
        (write[3].as_i64(), write[4].as_str()),
        (Some(3_000_000), Some("mean 6.00 s on 1 rank, 30% of all ranks' time"))
    );
    let timeline = strings(first(view, "Phases", "plane")).join("\n");
    assert_has(&timeline, "100% of the time of rank 40 from");
}

#[test]
fn any_two_experiments_are_compared_as_compare_does() {
    let scratch = Scratch::new();
    for (machine, slowness) in [("alder", 1.0), ("birch", 1.5), ("cedar", 2.0)] {
        for ranks in [2, 4, 8] {
            let time = slowness * 80.0 / f64::from(ranks);
            scratch
                .write(&format!("{machine}/np{ranks}/log"), list(ranks, &[("total", 1.0, time), ("solve", 1.0, time)]));
        }
    }
    let (report, [birch, cedar]) = (Report::of(&[&scratch.path("")]), ["birch", "cedar"].map(|it| scratch.path(it)));
    let view = report.view("compare=birch\ncompare=cedar");
    assert_eq!(view["title"], "cedar against birch");
    let gap = "cedar is 33% slower than birch";
    assert_has(&strings(view).join(" "), gap);
    assert_has(&laggard(&["compare", &birch, &cedar]).words(), gap);
    report.view("compare=alder\ncompare=birch\ncompare=cedar");
}

#[test]
fn a_report_does_not_tell_where_its_inputs_lie_or_whose_they_are() {
    let scratch = Scratch::new();
    let log = "darshan/halo-np4-slow-rank2.darshan";
    scratch.write("home/quill/secret plan/runs/quill_halo_id77-1_1-2-3_1.darshan", fixture(log));
    scratch.write("home/quill/secret plan/runs/broken.darshan", &fixture(log)[..400]);
    let (runs, store) = (scratch.path("home/quill/secret plan/runs"), scratch.path("store"));
    laggard(&["export", &runs, "--dataset", &store]);
    for input in [&runs, &store] {
        let text = Report::of(&[input]).text();
        assert_has(&text, "runs/user1_halo_id77");
        for private in ["quill", "secret", &scratch.path("")] {
            assert!(!text.contains(private), "{private} in the report of {input}");
        }
    }
    let text = Report::of(&[&runs, "--unmask"]).text();
    assert!(text.contains("runs/quill_halo_id77") && !text.contains("secret"));
}

#[test]
fn what_is_cut_says_so_and_the_threads_change_nothing() {
    let scratch = Scratch::new();
    let names = (0..2600).map(|timer| format!("step{timer}")).collect_vec();
    let rows = names.iter().zip(1..).map(|(name, time)| (&**name, 1.0, f64::from(time)));
    scratch.write("log", list(4, &[("total", 1.0, 4e6)].into_iter().chain(rows).collect_vec()));
    assert_has(&Report::of(&[&scratch.path("log")]).text(), "These are the largest 2500 of 2601 timers.");
    let [one, two] = ["1", "3"].map(|threads| Report::of(&["examples", "-j", threads]).page);
    assert!(one == two);
}
