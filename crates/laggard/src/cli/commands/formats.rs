use crate::formats::Registry;
use crate::model::Table;
use crate::page::{Answer, Block};
use anyhow::Result;

use crate::cli::output::Output;
use crate::cli::session::Session;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: &Arguments, session: &mut Session) -> Result<()> {
    let mut answer = Answer::default();
    answer.title("Formats");
    let formats = Registry::default();
    let describe =
        |format: &crate::formats::Format| (format.name.to_owned(), format!("{}. {}", format.title, format.how));
    answer.page.push(Block::Facts(formats.all().iter().map(describe).collect()));
    answer.note("Files are known by content. They may be compressed (gzip, xz, bzip2, zstd), in a tar archive, or carry a launcher's labels.");
    let table =
        Table::of("formats", formats.all()).text("format", |format| &format.name).text("title", |format| &format.title);
    answer.add_table(table.text("how", |format| &format.how).build());
    arguments.output.print(answer, session)
}
