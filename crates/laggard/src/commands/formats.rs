use anyhow::Result;
use laggard_formats::Registry;
use laggard_model::Table;
use laggard_page::{Answer, Block};

use crate::Session;

impl Session {
    /// What can be read, and how to make a program write it.
    pub fn formats(&mut self) -> Result<Answer> {
        let (registry, mut answer) = (Registry::default(), Answer::default());
        answer.title("Formats");
        let facts =
            registry.all().iter().map(|format| (format.name.to_string(), format!("{}. {}", format.title, format.how)));
        answer.page.push(Block::Facts(facts.collect()));
        answer.note(
            "Files are known by content. They may be compressed (gzip, xz, bzip2, zstd), in a tar archive, or carry a \
             launcher's labels.",
        );
        let table = Table::of("formats", registry.all())
            .text("format", |format| &format.name)
            .text("title", |format| &format.title);
        answer.add_table(table.text("how", |format| &format.how).build());
        self.deliver(answer)
    }
}
