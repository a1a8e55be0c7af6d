//! A document as one HTML file that needs nothing else.

use std::io::{self, Write};

use itertools::Itertools;
use laggard_model::{Cell, Node, Table, Values};
use laggard_page::{Block, Document, Section, TimeUnit};

use crate::cells::{self, Grade};
use crate::delimited;
use crate::figure::{escape, interactive_svg};

/// Tables of more rows scroll, and can be searched.
const LONG_TABLE: usize = 25;
/// The page may load nothing, whatever a name in it says.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

pub fn write_document(out: &mut dyn Write, document: &Document, unit: TimeUnit) -> io::Result<()> {
    let title = escape(&document.title);
    let link = |(at, section): (usize, &Section)| format!(r##"<a href="#s{at}">{}</a>"##, escape(&section.title));
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<link rel="icon" href="data:,">
<title>{title} · Laggard</title>
<style>{}</style>
<header><h1>{title}</h1><nav>{}</nav></header>
<main>
"#,
        include_str!("page.css"),
        document.sections.iter().enumerate().map(link).join("")
    )?;
    for (at, section) in document.sections.iter().enumerate() {
        writeln!(out, r#"<section id="s{at}"><h2>{}</h2>"#, escape(&section.title))?;
        // Pictures go between the opening words and the tables.
        let words =
            section.page.iter().position(|block| matches!(block, Block::Table(_) | Block::Note(_) | Block::Heading(_)));
        let (before, after) = section.page.split_at(words.unwrap_or(section.page.len()));
        before.iter().try_for_each(|block| write_block(out, block, unit))?;
        section.charts.iter().try_for_each(|chart| writeln!(out, "<figure>{}</figure>", interactive_svg(chart)))?;
        write_tree(out, &section.tree, unit)?;
        after.iter().try_for_each(|block| write_block(out, block, unit))?;
        writeln!(out, "</section>")?;
    }
    writeln!(out, "</main>\n<div id=\"tip\" hidden></div>\n<script>{}</script>\n</html>", include_str!("page.js"))
}

fn write_block(out: &mut dyn Write, block: &Block, unit: TimeUnit) -> io::Result<()> {
    match block {
        Block::Title(text) => writeln!(out, r#"<p class="lead">{}</p>"#, escape(text)),
        Block::Heading(text) => writeln!(out, "<h3>{}</h3>", escape(text)),
        Block::Text(text) => writeln!(out, "<p>{}</p>", escape(text)),
        Block::Note(text) => writeln!(out, r#"<p class="note">{}</p>"#, escape(text)),
        Block::Facts(facts) => {
            let facts =
                facts.iter().map(|(label, text)| format!("<dt>{}</dt><dd>{}</dd>", escape(label), escape(text)));
            writeln!(out, "<dl>{}</dl>", facts.format(""))
        }
        Block::Findings(findings) => {
            let items = findings
                .iter()
                .map(|finding| format!("<li>{} <span>{}</span></li>", escape(&finding.text), escape(&finding.advice)));
            writeln!(out, r#"<ol class="findings">{}</ol>"#, items.format(""))
        }
        Block::Table(table) => write_table(out, table, unit),
    }
}

fn write_table(out: &mut dyn Write, table: &Table, unit: TimeUnit) -> io::Result<()> {
    let is_long = table.len() > LONG_TABLE;
    // Sorting would take indented rows from their parents.
    let is_indented = |row| matches!(table.columns[0].cell(row), Cell::Text(text) if text.starts_with(' '));
    let is_sortable = table.len() > 2 && !(0..table.len()).any(is_indented);
    let search =
        if is_long { r#"<input type="search" placeholder="Search" aria-label="Search this table">"# } else { "" };
    write!(
        out,
        r#"<div class="table{}" data-name="{}">{search}<div class="rows"><table><thead><tr>"#,
        if is_long { " long" } else { "" },
        escape(&table.name)
    )?;
    let class =
        |column: &laggard_model::Column| if matches!(column.values, Values::Text(_)) { r#" class="text""# } else { "" };
    for column in &table.columns {
        let heading = escape(&cells::heading(column, unit));
        let heading = if is_sortable { format!("<button>{heading}</button>") } else { heading };
        write!(out, "<th{}>{heading}</th>", class(column))?;
    }
    write!(out, "</tr></thead><tbody>")?;
    for row in 0..table.len() {
        write!(out, "<tr>")?;
        for column in &table.columns {
            let class = match cells::grade(column, row) {
                Some(Grade::Good) => r#" class="good""#,
                Some(Grade::Fair) => r#" class="fair""#,
                Some(Grade::Poor) => r#" class="poor""#,
                None => class(column),
            };
            let value = match column.cell(row) {
                Cell::Real(value) => format!(r#" data-v="{value:.6e}""#),
                Cell::Range(bounds) => format!(r#" data-v="{:.6e}""#, bounds.middle()),
                Cell::Integer(value) => format!(r#" data-v="{value}""#),
                _ => String::new(),
            };
            write!(out, "<td{class}{value}>{}", escape(&cells::text(column, row, unit)))?;
        }
        writeln!(out)?;
    }
    let mut csv = Vec::new();
    delimited::write_table(&mut csv, table, b',')?;
    let csv = String::from_utf8_lossy(&csv).replace('&', "&amp;").replace('<', "&lt;");
    writeln!(out, r#"</tbody></table></div><button class="save">Save as CSV</button><template>{csv}</template></div>"#)
}

/// The script draws these as an icicle.
fn write_tree(out: &mut dyn Write, tree: &[Node], unit: TimeUnit) -> io::Result<()> {
    if tree.is_empty() {
        return Ok(());
    }
    let nodes = tree.iter().map(|node| {
        serde_json::json!([cells::visible(&node.name), node.parent, node.seconds, unit.format(node.seconds)])
    });
    writeln!(
        out,
        r#"<div class="icicle" data-nodes="{}"></div>"#,
        escape(&serde_json::Value::from_iter(nodes).to_string())
    )
}
