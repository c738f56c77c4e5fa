//! Event logs: tables with one event a row.

use crate::reading::{reads, refuses, saved_forms, summary};

const LOG: &str = "\
case,activity,timestamp
NA,log in,2024-05-01T10:00:00Z
7,pay,2024-05-01T10:00:03Z
7,log in,2024-05-01T10:00:01Z
NA,NA,2024-05-01T10:00:02Z
";
const TRACES: &[&str] = &["log␣in NA", "log␣in pay"];

/// A log of one case, whose events `a`, `b`, ... have these times.
fn timed(times: &[&str]) -> String {
    let row = |(event, time)| format!("1;{event};{time}\n");
    "case;event;time\n".to_owned() + &('a'..).zip(times).map(row).collect::<String>()
}

#[test]
fn the_way_a_table_is_saved_changes_nothing() {
    let quoted = LOG.lines().map(|row| format!("\"{}\"\n", row.replace(',', "\", \""))).collect();
    let mut tables = vec![
        quoted,
        LOG.replace("log in", " log \u{a0} in "),
        LOG.replace('\n', ",\n") + ",,,\n",
        format!("Every case event of May\nExported,2024-06-01,by,\"x\n\n{LOG}"),
        "Title\nof the\nexport made for all\nof us in May\nby\nthe help desk\n".to_owned() + LOG,
        format!("sep=,\n{LOG}"),
        LOG.replace("7,log in", "case,activity,timestamp\n7,log in"),
    ];
    tables.extend([",", ";", "\t", "|", ", "].map(|separator| LOG.replace(',', separator)));
    for table in tables {
        for name in ["t.csv", "t.TSV", "t.log", "-"] {
            saved_forms(&table).iter().for_each(|bytes| reads(name, bytes, TRACES));
        }
    }
    reads("t.log", "session  event\n1        a\n2        b\n1        c\n", &["a c", "b"]);
}

#[test]
fn columns_are_found_by_their_usual_names() {
    let headers = [
        "case:concept:name,concept:name,time:timestamp",
        "Case ID,Activity,Complete Timestamp",
        "SESSION,EVENT,Time",
        "ff_id, ff_symb, ts",
        "id:user,symb:verb,date",
    ];
    for header in headers {
        reads("t.csv", LOG.replace("case,activity,timestamp", header), TRACES);
    }
    reads("t.csv", "id,session,message,event\n1,s,hello,a\n2,s,bye,b\n", &["a b"]);
}

#[test]
fn flags_name_columns_and_join_them() {
    let table = "host,port,Verb,Code\nh,1,GET,200\nh,2,PUT,\nh,1,GET,404\n";
    let flags = "--case host --case port --event verb --event CODE";
    reads(&format!("t.csv {flags}"), table, &["GET/200 GET/404", "PUT/"]);
    reads(&format!("t.log {flags}"), table, &["GET/200 GET/404", "PUT/"]);
    reads("t.csv --no-case --event Verb --split-on PUT", table, &["GET", "GET"]);
    reads("t.csv --no-case", "event\na\nb\n", &["a b"]);
    reads("t.csv", "id,symb:verb,symb:code\n1,GET,200\n", &["GET/200"]);
}

#[test]
fn when_it_cannot_tell_it_lists_the_columns_and_the_flag() {
    let table = "A title\n\nwho,what\n1,a\n";
    refuses("t.csv", table, &["t.csv:3", "`who`, `what`", "--event"]);
    refuses("t.csv --event what", table, &["`who`, `what`", "--case", "--no-case"]);
    refuses("t.csv --event what --case whom", table, &["`whom`", "`who`, `what`"]);
    refuses("t.csv", "case,event,activity\n1,a,b\n", &["`event` or `activity`", "--event"]);
    refuses("t.csv", "case,event,start time,end time\n1,a,1,2\n", &["--time"]);
    refuses("t.csv", "id,event\n1,a\n2,b\n3,a\n4,b\n", &["`id`", "--case"]);
}

#[test]
fn labels_belong_to_cases() {
    let table = "case,event,label\n1,a,good\n2,b,\n2,c,0\n3,d,\n4,e,-1\n5,f,TRUE\n";
    reads("t.csv", table, &["a", "- b c", "? d", "? e", "f"]);
    reads("t.csv --no-label", table, &["a", "b c", "d", "e", "f"]);
    reads("t.csv", "id,symb,type\n1,a,0\n", &["- a"]);
    reads("t.csv", "ff_id, ff_symb, ff_ttype, ff_sattr:s/val\n1, a, 0, 1.0\n", &["- a"]);
    reads("t.csv", "case,event,type\n1,a,0\n", &["a"]);
    refuses("t.csv", "case,event,label\n1,a,1\n1,b,0\n", &["t.csv:3", "line 2"]);
    refuses("t.csv", "case,event,label\n1,a,blue\n", &["t.csv:2", "`blue`", "--no-label"]);
}

#[test]
fn events_go_in_time_order() {
    let later_and_earlier = [
        ["10", "9.5"],
        ["1,5", "1,25"],
        ["1714557600000000001", "1714557600000000000"],
        ["2024-05-01 10:00", "2024-05-01T09:59:59.5"],
        ["2024-05-01T09:00:00Z", "2024-05-01T10:00:00+0200"],
        ["2024-05-01 09:00:00 UTC", "2024-05-01 10:00:00+05:30"],
        ["2024/10/01 00:00:00.000", "2024/9/30 23:00:00.000"],
        ["01.10.2024 08:00", "02.09.2024 08:00"],
        ["01/10/2024 08:00", "30/09/2024 08:00"],
        ["10/1/2024 1:00 PM", "9/30/2024 11:00 PM"],
        ["1/2/24 1:00 PM", "1/2/24 11:00 AM"],
        ["1 Oct 2024", "2 Sep 2024"],
    ];
    for times in later_and_earlier {
        reads("t.csv", timed(&times), &["b a"]);
        reads("t.csv --no-time", timed(&times), &["a b"]);
    }
    reads("t.csv", timed(&["2", "1", "2", "1"]), &["b d a c"]);
    reads("t.csv", "case,event,date,time\n1,a,2024-05-02,01:00\n1,b,2024-05-01,23:00\n", &["b a"]);
    reads("t.csv --time-format %b␣%d␣%T", timed(&["Mar 01 00:00:00", "Feb 29 12:00:00"]), &["b a"]);
}

#[test]
fn an_ambiguous_time_gets_a_message() {
    let either = timed(&["01/02/2024 10:00", "02/01/2024 10:00"]);
    refuses("t.csv", &either, &["t.csv:2", "01/02/2024", "--time-format"]);
    reads("t.csv --time-format %d/%m/%Y␣%H:%M", &either, &["b a"]);
    reads("t.csv --time-format %m/%d/%Y␣%H:%M", &either, &["a b"]);
    reads("t.csv", either + "2;c;13/01/2024 10:00\n", &["b a", "c"]);

    reads("t.csv", timed(&["23:58:00", "23:59:00"]), &["a b"]);
    refuses("t.csv", timed(&["23:59:00", "00:01:00"]), &["midnight", "--no-time"]);
    refuses("t.csv", timed(&["2024-05-01T10:00Z", "2024-05-01T11:00"]), &["t.csv:3", "11:00`"]);
    refuses("t.csv", timed(&["1", "soon"]), &["t.csv:3", "`soon`"]);
    refuses("t.csv", timed(&["1", ""]), &["t.csv:3", "empty", "--no-time"]);
}

#[test]
fn a_damaged_row_is_told_with_its_line() {
    for line_end in ["\n", "\r\n"] {
        let table = |row: &str| {
            format!("Title\ncase,event\n1,\"two\nlines\"\n\n{row}\n1,z\n").replace('\n', line_end)
        };
        reads("t.csv", table("1,\"a, \"\"b\"\"\""), &["two␣lines a,␣\"b\" z"]);
        refuses("t.csv", table("1,a,b"), &["t.csv:6", "3 cells"]);
        refuses("t.csv", table("1"), &["t.csv:6", "1 cell"]);
        refuses("t.csv", table("1,\"a"), &["t.csv:6", "never closed"]);
        refuses("t.csv", table("1,\"\n1,b\n1,\""), &["t.csv:6", "several rows"]);
    }
}

#[test]
fn a_data_row_is_never_the_header() {
    refuses("t.csv", "Unit,Phase\ndisk,mount\ncase,event\nfan,spin\n", &["t.csv:1", "`Unit`"]);
    let table = "Row,Unit,Phase\n1,disk,mount\n2,action,begin\n3,fan,spin\n";
    refuses("t.csv --no-case", table, &["t.csv:1", "`Row`, `Unit`, `Phase`", "--event"]);
    refuses("t.csv --no-case", "Unit,Phase\ndisk,mount\naction,begin\n", &["t.csv:1", "--event"]);
    refuses("t.csv", "Row,Unit,Phase\n1,disk,mount\n2,session,event\n", &["t.csv:1", "--event"]);
    refuses(
        "t.csv",
        "Row,Text\n1,ready\n2,\"slow, hot\"\n3,ready\n",
        &["t.csv:1", "`Row`, `Text`"],
    );
}

#[test]
fn a_table_without_a_header_has_numbered_columns() {
    for separator in ["\t", ",", " "] {
        let table = "0|HELO\n0|QUIT\n1|HELO\n".replace('|', separator);
        reads("t.txt --no-header --case 1 --event 2", &table, &["HELO QUIT", "HELO"]);
        refuses("t.tsv --case 1 --event 2", &table, &["--no-header"]);
    }
}

#[test]
fn the_limit_on_columns_is_exact() {
    let table = |width: usize| {
        let others: String = (2..width).map(|column| format!(",x{column}")).collect();
        format!("case,event{others}\n1,a{others}\n")
    };
    reads("t.csv", table(1000), &["a"]);
    refuses("t.csv", table(1001), &["t.csv:1", "1,001 columns", "1,000"]);
}

#[test]
fn rows_without_an_event_or_a_case_are_skipped_and_counted() {
    let table = "tcp.stream\tverb\n0\t\n0\tHELO\n\tNOOP\n0\t\n0\tQUIT\n";
    reads("t.tsv --event verb", table, &["HELO QUIT"]);
    let told = summary("t.tsv --event verb", table);
    assert!(told.contains("skipped 2 rows with no `verb`"), "{told}");
    assert!(told.contains("skipped 1 row with no `tcp.stream`"), "{told}");
}

#[test]
fn events_are_never_sorted_on_a_part_of_their_time() {
    let dated =
        "case,event,Start Date,Start Time\n1,b,2025-03-02,08:00:00\n1,a,2025-03-01,09:00:00\n";
    reads("t.csv", dated, &["a b"]);
    reads("t.csv", "case,event,Day,Time\n1,a,9,235950\n1,b,10,000010\n", &["a b"]);
    refuses(
        "t.csv",
        "case,event,Month,Time\n1,a,9,235950\n1,b,10,000010\n",
        &["`Month`", "--time"],
    );
    let new_year = timed(&["Dec 31 23:59:50", "Jan 1 00:00:10"]);
    refuses("t.csv --time-format %b␣%d␣%T", &new_year, &["New Year", "--no-time"]);
    refuses("t.csv", &new_year, &["New Year"]);
    let wireshark = ["Mar  2, 2025 10:00:00.200000000 UTC", "Mar  2, 2025 10:00:00.100000000 UTC"];
    reads("t.csv", timed(&wireshark), &["b a"]);
}

#[test]
fn the_good_label_can_be_chosen_and_is_told() {
    let table = "case,event,label\n1,a,0\n2,a,0\n3,b,1\n";
    assert!(summary("t.csv", table).contains("took the label `1` as good, and not `0`: 1 of 3"));
    reads("t.csv --good-label 0", table, &["a", "a", "- b"]);
    let dashes = "case,event,label\n1,a,-\n";
    assert!(summary("t.csv", dashes).contains("only `-` occurs; choose with --good-label"));
    reads("t.csv --good-label -", format!("{dashes}2,b,KERNEL\n"), &["a", "- b"]);
    reads("t.dat --no-label", "2 2\n0 1 x\n0 1 y\n", &["x", "y"]);
    reads("t.dat --good-label 0", "2 2\n0 1 x\n2 1 y\n", &["x", "- y"]);
}

#[test]
fn the_names_of_other_tools_are_known() {
    reads(
        "t.csv",
        "id:host,id,symb:verb,symb\nh,1,GET,200\nh,2,PUT,404\n",
        &["GET/200", "PUT/404"],
    );
    let drain = "LineId,Date,Time,Pid,EventId\n1,250302,100001,7,E1\n2,250302,100002,7,E2\n";
    reads("t.csv --case Pid", drain, &["E1 E2"]);
    let process = "case,concept:name,lifecycle:transition\n1,pack,start\n1,pack,complete\n";
    assert!(summary("t.csv", process).contains("--where lifecycle:transition=VALUE"));
}

#[test]
fn a_table_may_be_cut_off_in_its_last_row() {
    for cut in ["2", "2,lo"] {
        let table = format!("case,event,user\n1,log in,x\n{cut}");
        reads("t.csv", &table, &["log␣in"]);
        assert!(summary("t.csv", &table).contains("skipped 1 row below the last whole record"));
    }
}

#[test]
fn zeek_names_its_columns_in_a_comment() {
    let log = "#separator \\x09\n#unset_field\t-\n#path\thttp\n#fields\tts\tuid\tmethod\n\
        #types\ttime\tstring\tstring\n1.5\tC1\tGET\n2.5\tC2\t-\n3.5\tC1\tPUT\n#close\tnow\n";
    reads("t.log --case uid --event method", log, &["GET PUT"]);
    refuses("t.log", log, &["`ts`, `uid`, `method`"]);
}
