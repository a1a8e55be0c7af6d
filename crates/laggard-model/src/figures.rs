//! The table `figures`: numbers that a program prints about a run, besides its timers.

use crate::{Origin, Run, Table, Unit};

pub struct PrintedFigure<'a> {
    pub name: &'a str,
    pub value: f64,
    pub unit: &'a str,
    pub line: Option<u64>,
}

impl<'a> PrintedFigure<'a> {
    const TABLE: &'static str = "figures";
    /// The mean count of floating-point operations, in any format.
    pub const OPERATIONS: &'static str = "operations a rank";

    /// The job's whole time, where its elapsed time is only that of its loops.
    pub const WALL_TIME: &'static str = "total wall time";
    /// The most resident memory of any one rank, in bytes.
    pub const PEAK_MEMORY: &'static str = "peak memory";

    pub fn into_table(self) -> Table {
        Table::of(Self::TABLE, &[self])
            .text("figure", |figure| figure.name)
            .real("value", Unit::Plain, |figure| figure.value)
            .text("unit", |figure| figure.unit)
            .integer("line", |figure| figure.line)
            .build()
    }

    /// Of several with that name, the first, which is that of the main part.
    pub fn of(run: &'a Run, name: &'a str) -> Option<Self> {
        let table = run.table(Self::TABLE)?;
        let row = (0..table.len()).find(|&row| table.cell("figure", row).text() == Some(name))?;
        let (value, unit) = (table.cell("value", row).real()?, table.cell("unit", row).text().unwrap_or_default());
        Some(Self { name, value, unit, line: table.cell("line", row).integer() })
    }

    pub fn peak_memory(run: &Run) -> Option<f64> {
        PrintedFigure::of(run, Self::PEAK_MEMORY).filter(|figure| figure.unit == "B").map(|figure| figure.value)
    }

    pub fn origin(&self, run: &Run) -> Origin {
        Origin { file: run.source().into(), line: self.line.unwrap_or(0) }
    }
}
