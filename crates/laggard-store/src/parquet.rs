//! One table as a Parquet file.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use laggard_model::Table;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};

use crate::{FORMAT_VERSION, arrow};

pub fn write_table(out: &mut dyn Write, table: &Table) -> Result<()> {
    let batch = arrow::record_batch(table)?;
    // Arrow's own metadata has the units too, but only Arrow's readers can see it.
    let units = table
        .columns
        .iter()
        .filter_map(|column| Some((column.name.to_string(), arrow::unit_name(column.unit)?.into())));
    let notes = [
        ("laggard.format_version", FORMAT_VERSION.to_string()),
        ("laggard.table", table.name.to_string()),
        ("laggard.units", serde_json::Value::Object(units.collect()).to_string()),
    ];
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_key_value_metadata(Some(notes.map(|(key, text)| KeyValue::new(key.to_owned(), text)).to_vec()));
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build()))?;
    writer.write(&batch)?;
    Ok(out.write_all(&writer.into_inner()?)?)
}

pub fn read_table(path: &Path, name: &str) -> Result<Table> {
    let reader = ParquetRecordBatchReaderBuilder::try_new(File::open(path)?)?;
    let mut table = arrow::table(name, &arrow_array::RecordBatch::new_empty(reader.schema().clone()))?;
    for batch in reader.with_batch_size(1 << 16).build()? {
        table.append(arrow::table(name, &batch?)?);
    }
    Ok(table)
}
