//! Views as the script takes them. `browser/src/data.d.ts` has the types.

use itertools::Itertools;
use laggard_page::{Block, Branch, Card, Document, Element, Link, Listing, Subject, TimeUnit, View};
use serde_json::{Map, Value, json};

use super::{charts, tables};
use crate::cells::visible;

/// The parameters of its address.
fn parameters(subject: &Subject) -> Vec<(&str, &str)> {
    match subject {
        Subject::Folder => vec![("view", "folder")],
        Subject::Baseline => vec![("view", "baseline")],
        Subject::Experiment(name) => vec![("experiment", name)],
        Subject::Comparison(names) => names.iter().map(|name| ("compare", &**name)).collect(),
        Subject::Run(label) => vec![("run", label)],
    }
}

/// What the script finds a view by. A line break cannot be in a name that is visible.
pub fn key(subject: &Subject) -> String {
    parameters(subject).into_iter().map(|(name, value)| format!("{name}={}", visible(value))).join("\n")
}

pub fn link(Link { subject, section, timer }: &Link) -> Value {
    let place = section.map(|title| ("tab", title)).into_iter().chain(timer.as_deref().map(|name| ("timer", name)));
    parameters(subject).into_iter().chain(place).map(|(name, value)| json!([name, visible(value)])).collect()
}

fn links(links: &[(String, Link)]) -> Value {
    links.iter().map(|(text, to)| json!([visible(text), link(to)])).collect()
}

fn facts(facts: &[(String, String)]) -> Value {
    facts.iter().map(|(label, text)| json!([visible(label), visible(text)])).collect()
}

pub fn index(
    Document { title, start, experiments, absences }: &Document,
    is_whole: bool,
    bundles: Map<String, Value>,
) -> Value {
    json!({
        "title": visible(title),
        "start": link(start),
        "experiments": Value::from_iter(experiments.iter().map(|(name, program)| json!([visible(name), program]))),
        "absences": {
            "view": if is_whole { &absences.unknown } else { &absences.left_out },
            "comparison": absences.comparison,
            "ofUnlikePrograms": absences.of_unlike_programs,
        },
        "markers": charts::markers(),
        "bundles": bundles,
    })
}

/// An object that holds `fields` themselves. `json!` would copy them, and they can be large.
pub fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    fields.into_iter().filter(|(_, value)| !value.is_null()).collect()
}

pub fn view(view: &View, unit: TimeUnit) -> Value {
    let sections = view.sections.iter().map(|section| {
        let elements = section.elements.iter().map(|each| element(each, view.has_data, unit));
        object([("title", section.title.into()), ("elements", elements.collect())])
    });
    object([
        ("key", key(&view.subject).into()),
        ("title", visible(&view.title).into()),
        ("trail", links(&view.trail)),
        ("sections", sections.collect()),
        ("lacking", facts(&view.lacking)),
    ])
}

fn findings(cards: impl Iterator<Item = Value>) -> Value {
    object([("is", "findings".into()), ("cards", cards.collect())])
}

fn card(Card { lead, text, advice, evidence, links: places }: &Card) -> Value {
    object([
        ("lead", lead.as_deref().into()),
        ("text", visible(text).into()),
        ("advice", visible(advice).into()),
        ("evidence", facts(evidence)),
        ("links", links(places)),
    ])
}

fn branch(Branch { name, parent, start, width, meaning }: &Branch) -> Value {
    // A reader can zoom far in.
    let [start, width] = [start, width].map(|fraction| (fraction * 1e7).round() as i64);
    json!([visible(name), parent, start, width, visible(meaning)])
}

fn element(element: &Element, has_data: bool, unit: TimeUnit) -> Value {
    let words = |kind: &str, text: &str| json!({ "is": kind, "text": visible(text) });
    match element {
        Element::Block(Block::Title(text)) => words("title", text),
        Element::Block(Block::Heading(text)) => words("heading", text),
        Element::Block(Block::Text(text)) => words("text", text),
        Element::Block(Block::Note(text)) => words("note", text),
        Element::Block(Block::Code(lines)) => {
            json!({ "is": "code", "text": lines.iter().map(|line| visible(line)).join("\n") })
        }
        Element::Block(Block::Facts(all) | Block::Commands(all)) => json!({ "is": "facts", "facts": facts(all) }),
        Element::Block(Block::Findings(all)) => findings(all.iter().map(|finding| card(&finding.into()))),
        Element::Block(Block::Table(table)) => tables::listing(&Listing::from(table.clone()), has_data, unit),
        Element::Findings(cards) => findings(cards.iter().map(card)),
        Element::Chart(chart) => charts::chart(chart),
        Element::Listing(listing) => tables::listing(listing, has_data, unit),
        Element::Tree(all) => object([("is", "tree".into()), ("branches", all.iter().map(branch).collect())]),
        Element::Links(all) => json!({ "is": "links", "links": links(all) }),
    }
}
