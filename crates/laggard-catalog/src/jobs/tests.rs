use laggard_model::{Digest, JobEvidence, JoinReason, Part, Run, Timer};

use super::join;

fn report(source: &str, id: Option<&str>, seconds: f64) -> Run {
    let directory = source.split_inclusive('/').take(1).collect();
    let job = JobEvidence { id: id.map(Into::into), directory, start_up: Some(31.25), ..JobEvidence::default() };
    let part = Part { timers: vec![Timer { max: seconds.into(), ..Timer::default() }], ..Part::default() };
    Run { job, ranks: Some(8), elapsed: Some(seconds), parts: vec![part], ..Run::new("gptl", source) }
}

fn digest() -> Run {
    let mut run = Run { date: Some("2026-01-02T03:00:00".into()), ..report("case/profile", Some("77"), 99.0) };
    run.job.digest = Some(Digest::default());
    run
}

#[test]
fn a_run_records_why_each_report_is_in_it() {
    let reports = vec![digest(), report("case/copy", Some("77"), 100.0), report("run/original", None, 100.0)];
    let [run] = &join(reports, &mut Vec::new())[..] else { panic!("not one run") };
    assert_eq!(run.sources, ["run/original", "case/copy", "case/profile"]);
    let joins: Vec<_> = run.joins.iter().map(|join| (&*join.source, join.reason)).collect();
    assert_eq!(joins, [("case/copy", JoinReason::SameStartUp), ("case/profile", JoinReason::SameId)]);
}

#[test]
fn a_contradiction_keeps_reports_apart_and_is_noted() {
    let elsewhere = || report("run/original", None, 100.0);
    let cases = [
        (vec![Run { ranks: Some(1024), ..elsewhere() }], "their ranks are 1024 and 8"),
        (vec![Run { ranks: Some(4), ..report("case/copy", Some("77"), 100.0) }], "their ranks are 4 and 8"),
        (vec![report("run/original", Some("78"), 100.0)], "their job ids differ"),
        (vec![Run { date: Some("2026-01-02T09:00:00".into()), ..elsewhere() }], "their dates differ"),
        (vec![report("case/copy", Some("77"), 101.0), elsewhere()], "their timers differ"),
    ];
    for (mut reports, why) in cases {
        reports.push(digest());
        let mut notes = Vec::new();
        assert_eq!(join(reports, &mut notes).len(), 2, "{why}");
        assert!(matches!(&notes[..], [note] if note.text.ends_with(why)), "{notes:?}");
    }
}

#[test]
fn a_job_may_have_ranks_that_its_layout_leaves_idle() {
    for measured in [report("case/copy", Some("77"), 100.0), report("run/original", None, 100.0)] {
        let mut digest = digest();
        digest.coupling.charged_cores = Some(12.0);
        digest.job.digest = Some(Digest { ranks_per_node: Some(4), ..Digest::default() });
        let runs = join(vec![digest, Run { ranks: Some(12), ..measured }], &mut Vec::new());
        assert_eq!(runs.iter().map(|run| (run.ranks, run.nodes)).collect::<Vec<_>>(), [(Some(12), Some(3))]);
    }
}

#[test]
fn a_start_up_time_that_three_jobs_share_joins_none() {
    let reports = vec![digest(), report("a/original", None, 100.0), report("b/original", None, 101.0)];
    assert_eq!(join(reports, &mut Vec::new()).len(), 3);
}

#[test]
fn the_steps_decide_between_a_digest_s_two_lengths() {
    for (steps, days) in [(240.0, 5.0), (192.0, 4.0)] {
        let mut digest = Run { simulated_days: Some(5.0), ..digest() };
        digest.job.digest = Some(Digest { days_if_steps_disagree: Some(4.0), ..Digest::default() });
        let reports = vec![digest, Run { steps: Some(steps), ..report("case/copy", Some("77"), 100.0) }];
        assert_eq!(join(reports, &mut Vec::new())[0].simulated_days, Some(days));
    }
}
