//! The inputs on which timestampr fails, or silently gives wrong tables.

use super::*;

/// Of an event's first row in the sample logs.
const fn line_of_event(event: usize) -> usize {
    9 + 4 * event
}

fn sample(rank: usize) -> String {
    fixture_text(&format!("timestamps/eventselection/timing_{rank}_2_5.dat"))
}

struct Edited(Scratch);

impl Edited {
    fn new(logs: [String; 2]) -> Self {
        let scratch = Scratch::new();
        for (rank, log) in logs.iter().enumerate() {
            scratch.write(&format!("timing_{rank}_2_5.dat"), log);
        }
        Self(scratch)
    }

    /// The sample run, with only those of rank 1's lines that `keep` allows by number and text.
    fn keeping(keep: impl Fn(usize, &str) -> bool) -> Self {
        let log = sample(1);
        let kept = (1..).zip(log.split_inclusive('\n')).filter(|(number, line)| keep(*number, line));
        Self::new([sample(0), kept.map(|(_, line)| line).collect()])
    }

    fn column(&self, name: &str, of: &str) -> Value {
        column(&table(name, &["phases", &self.0.path("")]), of)
    }

    #[track_caller]
    fn assert_fault(&self, message: &str) {
        assert_has(&laggard(&["phases", &self.0.path("")]).stderr, message);
        assert!(!is_complete(&self.0.path("")));
    }
}

#[test]
fn more_than_ten_ranks_keep_their_own_data() {
    let scratch = Scratch::new();
    for rank in 0..12 {
        scratch.write(&format!("timing_{rank}_12_5.dat"), sample(0).replace(",1000,", &format!(",{rank},")));
    }
    let firsts = table("events", &["phases", &scratch.path("")]).into_iter().step_by(5).collect_vec();
    assert_eq!([column(&firsts, "rank"), column(&firsts, "nbytes")], [(); 2].map(|()| json!((0..12).collect_vec())));
}

#[test]
fn rows_of_all_ranks_sorted_by_time_give_the_same_events() {
    let rows = (0..2).flat_map(|rank| sample(rank).lines().map(|line| format!("{line},{rank}\n")).collect_vec());
    let time = |line: &String| line.split(',').next().unwrap().parse::<f64>().unwrap();
    let sorted = rows.sorted_by(|a, b| time(a).total_cmp(&time(b))).join("");
    let scratch = Scratch::new();
    let all = scratch.write("all.csv", format!("ts,data,step,rank\n{sorted}"));
    assert_eq!(table("events", &["phases", &all]), table("events", &["phases", EVENTS]));
}

#[test]
fn a_missing_row_loses_one_event() {
    for missing in 0..4 {
        let run = Edited::keeping(|line, _| line != line_of_event(1) + missing);
        assert_eq!(run.column("events", "evt"), json!([0, 1, 2, 3, 4, 100, 102, 103, 104]));
        run.assert_fault(&format!("timing_1_2_5.dat:{}: rank 1: ", line_of_event(1) + missing));
    }
}

#[test]
fn a_rank_cut_inside_an_event_keeps_its_earlier_ones_in_their_place() {
    let run = Edited::keeping(|line, _| line <= line_of_event(2) + 1);
    assert_eq!(run.column("events", "evt"), json!([0, 1, 2, 3, 4, 100, 101]));
    run.assert_fault(":18: rank 1: the log ends where `post_create_records` is due");
    assert!(outline(&[&run.0.path("")]).contains(&"total > executeblock > load 7 3.5".to_owned()));
}

#[test]
fn a_rank_cut_between_events_is_reported_and_costs_the_others_nothing() {
    let run = Edited::keeping(|line, _| line < line_of_event(2));
    run.assert_fault(":16: rank 1: the log ends without `finish`");
    assert_eq!(run.column("rank", "finish"), json!([6.28125, null]));
}

#[test]
fn four_rows_missing_across_two_events_are_noticed_by_the_count() {
    let run = Edited::keeping(|line, _| !(line_of_event(1) + 2..line_of_event(2) + 2).contains(&line));
    run.assert_fault("rank 1: `post_process_block` counts 5 records of events and the log has 4");
}

#[test]
fn four_different_steps_missing_in_four_events_lose_those_four() {
    let run = Edited::keeping(|line, _| (0..4).all(|event| line != line_of_event(event) + event));
    assert_eq!(run.column("events", "evt"), json!([0, 1, 2, 3, 4, 104]));
    assert_eq!(run.column("events", "load"), json!(vec![0.5; 6]));
}

#[test]
fn a_once_only_step_that_one_rank_lacks_is_null_for_that_rank() {
    let run = Edited::keeping(|_, line| !line.contains("post_execute_block"));
    assert_eq!(run.column("global", "executeblock"), json!([4.8125, null]));
    assert_eq!(run.column("rank", "post_execute_block"), json!([5.5625, null]));
    assert_has(&laggard(&["phases", &run.0.path("")]).stdout, "executeblock +");
    assert!(row(&table("timers", &["export", &run.0.path("")]), "timer", "total")["self"].is_null());
    run.assert_fault(":7: rank 1: no single `post_execute_block` comes after `pre_execute_block`");
}

#[test]
fn a_step_whose_total_equals_the_rank_count_is_not_once_per_rank() {
    let rows = table("rank", &["phases", &run_of(&["start retry retry finish", "start finish"]).path("")]);
    assert_eq!(
        json!(rows),
        json!([{"rank": 0, "start": 0.0, "finish": 3.0}, {"rank": 1, "start": 0.0, "finish": 1.0}])
    );
}

#[test]
fn a_step_that_is_absent_everywhere_gives_nulls_or_no_rows() {
    let is_kept = |line: &&str| !["enqueue", "dequeue_loop", "partners"].iter().any(|word| line.contains(word));
    let run = Edited::new([0, 1].map(|rank| sample(rank).split_inclusive('\n').filter(is_kept).collect()));
    assert_eq!(run.column("global", "makepartners"), json!([null, null]));
    assert_eq!(
        [run.column("reduction_loop1", "round"), run.column("reduction_loop1", "ndq")],
        [json!([null, null]), json!([15, 15])]
    );
    assert_eq!(run.column("reduction_loop2", "rank"), json!([]));
    assert!(is_complete(&run.0.path("")));
}

#[test]
fn the_first_layout_has_a_rank_table() {
    assert_eq!(column(&table("rank", &["phases", EVENTS]), "start"), json!([0.0, 0.5]));
}

#[test]
fn an_empty_file_is_a_rank_that_died_and_an_absent_one_is_not() {
    Edited::keeping(|_, _| false).assert_fault("rank 1 left an empty log");
    let one = format!("{SOLVER}/timing_1_4_1.dat");
    assert_has(&laggard(&["phases", &one]).stderr, "no log of ranks 0, 2-3");
    assert_eq!(table("timers", &["export", &one])[0]["covers"], "some ranks");
    assert!(is_complete(&one));
}

#[test]
fn two_files_of_one_rank_are_not_merged() {
    let run = Edited::keeping(|_, _| true);
    run.0.write("timing_1_2_5.dat.gz", sample(0));
    assert_eq!(run.column("events", "evt"), json!([0, 1, 2, 3, 4, 100, 101, 102, 103, 104]));
    assert_has(&laggard(&["phases", &run.0.path("")]).stderr, "dat.gz: left out as another log of rank 1");
}

#[test]
fn a_cut_last_line_makes_no_step() {
    for cut in [3, 7, 12] {
        let run = Edited::new([sample(0), sample(1)[..sample(1).len() - cut].to_owned()]);
        assert_eq!(run.column("raw", "step").as_array().unwrap().last().unwrap(), "post_reduction");
        run.assert_fault("timing_1_2_5.dat:47: left out");
    }
}

#[test]
fn a_header_line_changes_nothing() {
    let run = Edited::new([0, 1].map(|rank| format!("ts,data,step\n{}", sample(rank))));
    assert_eq!(table("events", &["phases", &run.0.path("")]), table("events", &["phases", EVENTS]));
}

#[test]
fn a_comma_in_the_text_belongs_to_it() {
    assert_eq!(column(&table("read", &["phases", SOLVER])[..2], "sdata"), json!(["mesh", "field<double,3>"]));
}

#[test]
fn text_that_is_empty_throughout_is_null() {
    let outcome =
        laggard_fed(&["phases", "-", "--table", "raw", "--format", "csv"], b"9.5e-05,0,,start\n1.000095,0,,finish\n");
    assert_eq!(outcome.stdout, "ts,data,sdata,step,rank\n0,0,,start,0\n1,0,,finish,0\n");
}

#[test]
fn a_clock_that_goes_back_gives_no_negative_duration() {
    let run = Edited::new([sample(0), sample(1).replace("1700000002.0625,", "1700000001.5,")]);
    assert!(run.column("events", "load")[5].is_null());
    run.assert_fault(":10: rank 1: the time goes back");
}

#[test]
fn inference_survives_lost_rows_and_notices_a_run_that_was_cut_everywhere() {
    let run =
        run_of(&["start post_a pre_b post_b pre_b pre_b post_b finish", "start pre_a post_a pre_b post_b finish"]);
    assert_eq!(outline(&[&run.path("")]), ["total 2 12", "total > a 1 1", "total > b 3 3"]);
    assert!(!is_complete(&run_of(&["pre_run pre_a post_a"]).path("")));
}

#[test]
fn too_many_step_names_are_refused() {
    let log: String = (0..70_000).map(|at| format!("{at}.5,0,step{at}\n")).collect();
    let scratch = Scratch::new();
    assert_has(&laggard(&["phases", &scratch.write("log", log)]).stderr, "over 65535 step names");
}
