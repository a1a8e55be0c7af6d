//! A report as one HTML file that needs nothing else. Its views are data, which the script in `browser/` draws.

mod charts;
mod tables;
mod views;

use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use itertools::Itertools;
use laggard_page::{Document, TimeUnit, View};
use maud::{DOCTYPE, PreEscaped, html};
use rayon::prelude::*;
use serde_json::{Map, Value};

use crate::cells::visible;

/// The page may load nothing and make no markup of text, whatever a name in it says.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; \
                      require-trusted-types-for 'script'";
/// Each after those that it imports.
const MODULES: [&str; 9] = [
    include_str!("../../browser/src/dom.js"),
    include_str!("../../browser/src/address.js"),
    include_str!("../../browser/src/store.js"),
    include_str!("../../browser/src/pointing.js"),
    include_str!("../../browser/src/chart.js"),
    include_str!("../../browser/src/tree.js"),
    include_str!("../../browser/src/table.js"),
    include_str!("../../browser/src/section.js"),
    include_str!("../../browser/src/main.js"),
];
/// So many views are made before it is seen whether there is room for more.
const BATCH: usize = 128;
/// In bytes of JSON. A bundle is unpacked whole to show one of its views, and a small one packs badly.
const BUNDLE: usize = 96 << 10;
/// Bundles stay plain, so that `grep` can read a small report, as long as they come to no more than this.
const MOST_PLAIN: usize = 400 << 10;

/// Views as a JSON list, or that in gzip and Base64.
struct Bundle {
    keys: Vec<String>,
    text: String,
}

/// Gathers a report's views, and then writes it.
pub struct Writer {
    unit: TimeUnit,
    bundles: Vec<Bundle>,
    bytes: usize,
    /// No view was left out.
    is_whole: bool,
}

/// JSON in which nothing can end the element around it.
fn embedded(value: &Value) -> String {
    value.to_string().replace('<', r"\u003c")
}

fn packed(json: &str) -> io::Result<String> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::new(4));
    gzip.write_all(json.as_bytes())?;
    Ok(STANDARD.encode(gzip.finish()?))
}

/// The modules as one. They need no bundler, since no two declare the same name.
fn script() -> String {
    let without_imports = |mut module: &'static str| {
        while let Some((_, rest)) = module.trim_start().strip_prefix("import ").and_then(|it| it.split_once(";\n")) {
            module = rest;
        }
        module
    };
    MODULES.map(without_imports).concat()
}

impl Writer {
    pub fn new(unit: TimeUnit) -> Self {
        Self { unit, bundles: Vec::new(), bytes: 0, is_whole: true }
    }

    /// Adds the view of each subject in turn, until the views so far would take more than `most_bytes`.
    pub fn add<T: Sync>(
        &mut self,
        subjects: &[T],
        most_bytes: usize,
        of: impl Fn(&T) -> View + Sync,
    ) -> io::Result<()> {
        for batch in subjects.chunks(BATCH) {
            let written = |view: View| (views::key(&view.subject), embedded(&views::view(&view, self.unit)));
            let views: Vec<_> = batch.par_iter().map(&of).map(written).collect();
            for bundle in self.bundled(views)? {
                if self.bytes + bundle.text.len() > most_bytes {
                    self.is_whole = false;
                    return Ok(());
                }
                self.bytes += bundle.text.len() + bundle.keys.iter().map(|key| key.len() + 8).sum::<usize>();
                self.bundles.push(bundle);
            }
        }
        Ok(())
    }

    fn bundled(&self, views: Vec<(String, String)>) -> io::Result<Vec<Bundle>> {
        let mut bundles: Vec<Bundle> = Vec::new();
        for (key, json) in views {
            match bundles.last_mut().filter(|last| last.text.len() + json.len() <= BUNDLE) {
                Some(last) => {
                    last.keys.push(key);
                    last.text.extend([",\n", &json]);
                }
                None => bundles.push(Bundle { keys: vec![key], text: json }),
            }
        }
        let ends = bundles.iter().scan(self.bytes, |sum, it| Some(*sum + it.text.len()).inspect(|end| *sum = *end));
        let plain = ends.take_while(|&end| end <= MOST_PLAIN).count();
        let finish = |(at, Bundle { keys, text }): (usize, Bundle)| {
            let list = format!("[{text}]");
            Ok(Bundle { keys, text: if at < plain { list } else { packed(&list)? } })
        };
        bundles.into_par_iter().enumerate().map(finish).collect()
    }

    pub fn write(&self, out: &mut dyn Write, document: &Document) -> io::Result<()> {
        let places = self.bundles.iter().enumerate().flat_map(|(at, it)| it.keys.iter().map(move |key| (key, at)));
        let places: Map<_, _> = places.map(|(key, bundle)| (key.clone(), bundle.into())).collect();
        let title = visible(&document.title);
        let bundles = self.bundles.iter().format_with("\n", |bundle, write| {
            write(&html! { script type="text/plain" class="bundle" { (PreEscaped(&bundle.text)) } }.0)
        });
        let page = html! {
            (DOCTYPE) "\n"
            html lang="en" {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (title) " · Laggard" } "\n"
                style { (PreEscaped(include_str!("../../browser/page.css"))) } "\n"
                main {
                    noscript { h1 { (title) } p { "Save this file and open it in a browser, with JavaScript on." } }
                }
                "\n" script type="application/json" id="index" { (PreEscaped(embedded(&views::index(document, self.is_whole, places)))) }
                "\n" (PreEscaped(bundles.to_string()))
                "\n" script type="module" { (PreEscaped(script())) }
            }
        };
        writeln!(out, "{}", page.into_string())
    }
}
