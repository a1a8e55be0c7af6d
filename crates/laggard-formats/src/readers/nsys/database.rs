//! Reads an SQLite file that may be damaged or made to mislead: stored columns of real tables, in bounded time.

use std::cell::Cell;
use std::io::{self, Read};

use itertools::Itertools;
use laggard_model::{Name, units};
use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, MAIN_DB, OpenFlags, Params, Row};

use crate::input::OnDisk;
use crate::limits::{self, MEBIBYTE};

pub const MAGIC: &[u8] = b"SQLite format 3\0";
/// What may be spent for each byte of the file: SQLite's instructions, and bytes of text. A sound file needs under one.
const EFFORT_A_BYTE: u64 = 4;
const INSTRUCTIONS_A_CHECK: i32 = 1000;

pub struct Database {
    connection: Connection,
    tables: Vec<String>,
    text_left: Cell<u64>,
}

fn damaged(cause: impl ToString) -> io::Error {
    io::Error::other(format!("the SQLite file is damaged: {}", cause.to_string()))
}

/// SQLite's own words can quote the file.
fn refused(error: rusqlite::Error) -> io::Error {
    match error.sqlite_error_code() {
        Some(rusqlite::ErrorCode::OperationInterrupted) => damaged("it has more rows than fit in it"),
        _ => damaged("its tables cannot be read"),
    }
}

pub fn start_of(stream: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    stream.take(MEBIBYTE).read_to_end(&mut start).map(|_| start)
}

/// The address by which SQLite opens the file with no locks, and its size. None for one that has been read whole.
fn address(OnDisk { path, size, open }: &OnDisk) -> Option<(String, u64)> {
    let path = open.as_ref().and(std::path::absolute(path).ok())?;
    let escaped = path.to_str()?.replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    Some((format!("file://{escaped}?immutable=1"), *size))
}

fn check_size(header: &[u8], size: u64) -> io::Result<()> {
    let header: &[u8; 100] = header.first_chunk().ok_or_else(|| damaged("it ends in its header"))?;
    let number = |at: usize, bytes| header[at..at + bytes].iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
    let page = Some(number(16, 2)).filter(|&bytes| bytes != 1).unwrap_or(1 << 16);
    // The count of pages holds only if the writer that made the last change kept it.
    let stated = if number(24, 4) == number(92, 4) { page * number(28, 4) } else { size.next_multiple_of(page.max(1)) };
    let [has, of] = [size, stated].map(|bytes| units::bytes(bytes as f64));
    if size < stated {
        Err(io::Error::other(format!("the SQLite file is cut short: it has {has} of {of}")))
    } else {
        Ok(())
    }
}

impl Database {
    /// `rest` follows `start`, and is read only if the file cannot be opened where it lies.
    pub fn open(on_disk: Option<&OnDisk>, start: &[u8], rest: &mut dyn Read) -> io::Result<Self> {
        let (mut connection, size) = match on_disk.and_then(address) {
            Some((address, size)) => {
                check_size(start, size)?;
                let flags =
                    OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
                (Connection::open_with_flags(address, flags).map_err(refused)?, size)
            }
            None => {
                let mut bytes = limits::read_whole(&mut start.chain(rest))?;
                check_size(start, bytes.len() as u64)?;
                // In memory there can be no write-ahead log.
                bytes[18..20].fill(1);
                let mut connection = Connection::open_in_memory().map_err(refused)?;
                connection.deserialize_read_exact(MAIN_DB, &bytes[..], bytes.len(), true).map_err(refused)?;
                (connection, bytes.len() as u64)
            }
        };
        let effort = EFFORT_A_BYTE * size.max(MEBIBYTE);
        restrain(&mut connection, effort).map_err(refused)?;
        let mut database = Self { connection, tables: Vec::new(), text_left: effort.into() };
        let mut tables = Vec::new();
        let real_tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND sql LIKE 'CREATE TABLE%'";
        database
            .query(real_tables, [], |row| database.text(row, 0).map(|name| tables.extend(name.map(String::from))))?;
        database.tables = tables;
        Ok(database)
    }

    pub fn tables(&self) -> impl Iterator<Item = &str> {
        self.tables.iter().map(String::as_str)
    }

    fn query(
        &self,
        sql: &str,
        values: impl Params,
        mut each: impl FnMut(&Row<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut statement = self.connection.prepare(sql).map_err(refused)?;
        let mut rows = statement.query(values).map_err(refused)?;
        while let Some(row) = rows.next().map_err(refused)? {
            each(row)?;
        }
        Ok(())
    }

    /// A query for those `columns`, with null for any that the table lacks. None if it lacks one of the `keys`.
    fn selection(&self, table: &str, columns: &[&str], keys: &[&str]) -> io::Result<Option<String>> {
        let mut stored = Vec::new();
        if self.tables().contains(&table) {
            // A generated column is a program, and is hidden.
            self.query(&format!("PRAGMA table_xinfo({table})"), [], |row| {
                self.text(row, 1).map(|name| stored.extend(name.filter(|_| integer(row, 6) == Some(0))))
            })?;
        }
        let is_stored = |column: &&str| stored.iter().any(|name| name == column);
        let columns =
            columns.iter().map(|it| if is_stored(it) { format!("\"{it}\"") } else { "NULL".into() }).join(", ");
        Ok((!stored.is_empty() && keys.iter().all(is_stored)).then(|| format!("SELECT {columns} FROM {table}")))
    }

    /// Gives `each` all rows. A table that is absent has none.
    pub fn scan(&self, table: &str, columns: &[&str], each: impl FnMut(&Row<'_>) -> io::Result<()>) -> io::Result<()> {
        self.selection(table, columns, &[])?.map_or(Ok(()), |sql| self.query(&sql, [], each))
    }

    /// The column `value` of the rows whose `name` matches a glob. No other row's leaves the database.
    pub fn values(&self, table: &str, glob: &str) -> io::Result<Vec<Name>> {
        let mut values = Vec::new();
        if let Some(sql) = self.selection(table, &["value"], &["name"])? {
            self.query(&(sql + " WHERE name GLOB ?1"), [glob], |row| self.text(row, 0).map(|it| values.extend(it)))?;
        }
        Ok(values)
    }

    /// The column `value` of the rows with these ids, in their order.
    pub fn values_by_id(&self, table: &str, ids: impl Iterator<Item = i64>) -> io::Result<Vec<Option<Name>>> {
        let sql = self.selection(table, &["value"], &["id"])?.ok_or_else(|| damaged(format!("{table} has no ids")))?;
        let mut statement = self.connection.prepare(&(sql + " WHERE id = ?1")).map_err(refused)?;
        ids.map(|id| {
            let mut rows = statement.query([id]).map_err(refused)?;
            rows.next().map_err(refused)?.map_or(Ok(None), |row| self.text(row, 0))
        })
        .collect()
    }

    pub fn text(&self, row: &Row<'_>, column: usize) -> io::Result<Option<Name>> {
        let Ok(ValueRef::Text(bytes)) = row.get_ref(column) else { return Ok(None) };
        let left = self.text_left.get().checked_sub(bytes.len() as u64);
        self.text_left.set(left.ok_or_else(|| damaged("it has more text than fits in it"))?);
        Ok(Some(String::from_utf8_lossy(bytes).trim().into()))
    }
}

pub fn integer(row: &Row<'_>, column: usize) -> Option<i64> {
    row.get_ref(column).ok()?.as_i64().ok()
}

fn restrain(connection: &mut Connection, instructions: u64) -> rusqlite::Result<()> {
    let mut checks_left = instructions / INSTRUCTIONS_A_CHECK as u64;
    let is_spent = move || {
        checks_left = checks_left.saturating_sub(1);
        checks_left == 0
    };
    connection.progress_handler(INSTRUCTIONS_A_CHECK, Some(is_spent))?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    connection.execute_batch("PRAGMA cell_size_check = ON")
}
