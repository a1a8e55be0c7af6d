//! A recipe as TOML, a column to a line, for editing.

use std::fmt;

use itertools::Itertools;

use super::{KINDS, Occurs, Recipe, Sequence, Source};

fn quoted(text: &str) -> toml::Value {
    text.into()
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Edit this, and give it to any command with --recipe FILE.")?;
        for (key, value) in [("name", &self.name), ("final_step", &self.final_step)] {
            value.iter().try_for_each(|value| writeln!(f, "{key} = {}", quoted(value)))?;
        }
        self.tables.iter().try_for_each(|table| write!(f, "\n{table}"))
    }
}

impl fmt::Display for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let occurs = match self.occurs {
            Occurs::Once => "once",
            Occurs::Repeatedly => "repeatedly",
            Occurs::Recursively => "recursively",
        };
        writeln!(f, "[[table]]\nname = {}\noccurs = \"{occurs}\"", quoted(&self.name))?;
        let lines = self.steps.chunks(4).map(|steps| steps.iter().map(|step| quoted(step)).join(", ")).collect_vec();
        match &lines[..] {
            [line] => writeln!(f, "steps = [{line}]")?,
            _ => writeln!(f, "steps = [\n  {},\n]", lines.join(",\n  "))?,
        }
        self.counted_by.iter().try_for_each(|step| writeln!(f, "counted_by = {}", quoted(step)))?;
        writeln!(f, "columns = [")?;
        let step = |at: &usize| quoted(&self.steps[*at]);
        for (name, source) in &self.columns {
            write!(f, "  {{ name = {}, ", quoted(name))?;
            match source {
                Source::Time(at) => write!(f, "time = {}", step(at))?,
                Source::Data(at) => write!(f, "data = {}", step(at))?,
                Source::Text(at) => write!(f, "text = {}", step(at))?,
                Source::Duration { from, to, phase, kind } => {
                    write!(f, "from = {}, to = {}", step(from), step(to))?;
                    match phase {
                        None => write!(f, ", phase = false")?,
                        Some(phase) if phase != name => write!(f, ", phase = {}", quoted(phase))?,
                        Some(_) => {}
                    }
                    if let Some((kind, _)) = KINDS.iter().find(|(_, known)| known == kind) {
                        write!(f, ", kind = \"{kind}\"")?;
                    }
                }
            }
            writeln!(f, " }},")?;
        }
        writeln!(f, "]")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_printed_recipe_reads_back_the_same() {
        let recipe = Recipe::built_in("eventselection").unwrap();
        assert_eq!(Recipe::parse(&recipe.to_string()).unwrap(), recipe);
    }
}
