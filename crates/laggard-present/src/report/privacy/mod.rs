//! What a report does not tell whoever is sent it: where its inputs lie, and who ran them.

mod folders;
mod users;

use std::path::Path;

use itertools::Itertools;
use laggard_model::{Diagnostic, Run};

use self::folders::Folders;
use self::users::Users;

pub struct Privacy {
    folders: Folders,
    users: Option<Users>,
    folder: Option<String>,
}

impl Privacy {
    /// `given` are the paths that the runs were read from.
    pub fn new(given: &[String], runs: &[&Run], diagnostics: &[Diagnostic], masks_users: bool) -> Self {
        let folders = Folders::new(given, runs.iter().flat_map(|run| run.files()).map(String::as_str));
        let holds_a_run = |path: &&String| {
            runs.iter().any(|run| Path::new(run.source()).parent().is_some_and(|it| it.starts_with(path)))
        };
        let folder =
            given.iter().exactly_one().ok().filter(holds_a_run).and_then(|path| Path::new(path).file_name()?.to_str());
        Self { folders, folder: folder.map(str::to_owned), users: masks_users.then(|| Users::of(runs, diagnostics)) }
    }

    /// The name of the folder, if all that was given is one.
    pub(super) fn folder(&self) -> Option<&str> {
        self.folder.as_deref()
    }

    /// None if `text` tells neither.
    pub(super) fn masked(&self, text: &str) -> Option<String> {
        let short = text.contains('/').then(|| self.folders.shortened(text)).flatten();
        self.users.as_ref().and_then(|users| users.masked(short.as_deref().unwrap_or(text))).or(short)
    }
}
