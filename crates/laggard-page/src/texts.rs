//! Rewrites every text of a page, chart or view.

use laggard_model::{Name, Table, Values};

use crate::{Block, Card, Chart, Document, Element, Link, Listing, Marks, Meaning, Section, Subject, View};

/// Gives a text's new form, or None to leave it.
pub type Edit<'e> = &'e dyn Fn(&str) -> Option<String>;

pub trait Texts {
    fn rewrite(&mut self, edit: Edit<'_>);
}

impl Texts for String {
    fn rewrite(&mut self, edit: Edit<'_>) {
        if let Some(new) = edit(self) {
            *self = new;
        }
    }
}

impl Texts for Name {
    fn rewrite(&mut self, edit: Edit<'_>) {
        if let Some(new) = edit(self) {
            *self = new.into();
        }
    }
}

impl<T: Texts> Texts for [T] {
    fn rewrite(&mut self, edit: Edit<'_>) {
        self.iter_mut().for_each(|each| each.rewrite(edit));
    }
}

impl<T: Texts> Texts for Vec<T> {
    fn rewrite(&mut self, edit: Edit<'_>) {
        self[..].rewrite(edit);
    }
}

impl<T: Texts> Texts for Option<T> {
    fn rewrite(&mut self, edit: Edit<'_>) {
        self.as_mut_slice().rewrite(edit);
    }
}

impl<A: Texts, B: Texts> Texts for (A, B) {
    fn rewrite(&mut self, edit: Edit<'_>) {
        self.0.rewrite(edit);
        self.1.rewrite(edit);
    }
}

/// For a struct, in the fields that are named.
macro_rules! in_fields {
    ($($type:ty: $($field:ident),+;)+) => {$(
        impl Texts for $type {
            fn rewrite(&mut self, edit: Edit<'_>) {
                $(self.$field.rewrite(edit);)+
            }
        }
    )+};
}

in_fields! {
    Link: subject, timer;
    Meaning: text, link;
    crate::Point: meaning;
    crate::Area: meaning;
    crate::Curve: name, points;
    crate::Fill: name, marks;
    crate::Bar: name, meaning;
    crate::Branch: name, meaning;
    crate::Conclusion: text;
    Card: text, advice, evidence, links;
    Listing: table, links, factors;
    Section: elements;
    View: subject, title, trail, sections, lacking;
}

impl Texts for Document {
    fn rewrite(&mut self, edit: Edit<'_>) {
        self.title.rewrite(edit);
        self.start.rewrite(edit);
        self.experiments.iter_mut().for_each(|(name, _)| name.rewrite(edit));
    }
}

impl Texts for Subject {
    fn rewrite(&mut self, edit: Edit<'_>) {
        match self {
            Subject::Folder | Subject::Baseline => {}
            Subject::Experiment(name) | Subject::Run(name) => name.rewrite(edit),
            Subject::Comparison(names) => names.rewrite(edit),
        }
    }
}

impl Texts for Table {
    fn rewrite(&mut self, edit: Edit<'_>) {
        for column in &mut self.columns {
            column.name.rewrite(edit);
            if let Values::Text(cells) = &mut column.values {
                cells.rewrite(edit);
            }
        }
    }
}

impl Texts for Block {
    fn rewrite(&mut self, edit: Edit<'_>) {
        match self {
            Block::Title(text) | Block::Heading(text) | Block::Text(text) | Block::Note(text) => text.rewrite(edit),
            Block::Facts(facts) | Block::Commands(facts) => facts.rewrite(edit),
            Block::Code(lines) => lines.rewrite(edit),
            Block::Findings(findings) => findings.rewrite(edit),
            Block::Table(table) => table.rewrite(edit),
        }
    }
}

impl Texts for Marks {
    fn rewrite(&mut self, edit: Edit<'_>) {
        if let Marks::Blocks(areas) | Marks::Tiles(areas) = self {
            areas.rewrite(edit);
        }
    }
}

impl Texts for Chart {
    fn rewrite(&mut self, edit: Edit<'_>) {
        match self {
            Chart::Plane(plane) => {
                [&mut plane.title, &mut plane.x.label, &mut plane.y.label].into_iter().for_each(|it| it.rewrite(edit));
                plane.x.ticks.iter_mut().chain(&mut plane.y.ticks).for_each(|(_, label)| label.rewrite(edit));
                plane.curves.rewrite(edit);
                plane.fills.rewrite(edit);
            }
            Chart::Bars(bars) => {
                bars.title.rewrite(edit);
                bars.bars.rewrite(edit);
            }
        }
    }
}

impl Texts for Element {
    fn rewrite(&mut self, edit: Edit<'_>) {
        match self {
            Element::Block(block) => block.rewrite(edit),
            Element::Findings(cards) => cards.rewrite(edit),
            Element::Chart(chart) => chart.rewrite(edit),
            Element::Listing(listing) => listing.rewrite(edit),
            Element::Tree(branches) => branches.rewrite(edit),
            Element::Links(links) => links.rewrite(edit),
        }
    }
}
