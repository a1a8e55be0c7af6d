use laggard_model::Name;

/// What a view of the report is about. Runs go by their labels, and experiments by their names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Subject {
    #[default]
    Folder,
    /// The runs against their baseline.
    Baseline,
    Experiment(String),
    /// The experiments are in the order of [`Document::experiments`](crate::Document::experiments).
    Comparison(Vec<String>),
    Run(String),
}

/// A place in the report.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Link {
    pub subject: Subject,
    /// The title of one of its view's sections, instead of the first.
    pub section: Option<&'static str>,
    /// The timer to point out there.
    pub timer: Option<Name>,
}

impl Link {
    pub fn to(subject: Subject) -> Self {
        Self { subject, ..Self::default() }
    }

    pub fn to_run(label: &str) -> Self {
        Self::to(Subject::Run(label.to_owned()))
    }

    pub fn at(self, section: &'static str) -> Self {
        Self { section: Some(section), ..self }
    }
}
