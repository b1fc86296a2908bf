//! `rlisp solve` on Moving AI maps and scenarios, and on layouts with several dots.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Folder, PROJECT, assert_fails, output};
use crate::common::Run;

const LAKE: &str = "type octile\nheight 3\nwidth 5\nmap\n.WWW.\n.TWW@\nGS...\n";
const DOTS: &str = "%%%%%%%\n%. P .%\n%G%%%o%\n%%%%%%%";

fn solve(folder: &Folder, line: &str) -> Run {
    folder.rlisp(&["solve"].into_iter().chain(line.split(' ')).collect::<Vec<_>>())
}

fn objects(run: &Run) -> Vec<Value> {
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn random_rows(seed: &mut u64, marks: &[u8], width: usize, height: usize) -> Vec<Vec<u8>> {
    let mut mark = || {
        *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        marks[(*seed >> 33) as usize % marks.len()]
    };
    (0..height).map(|_| (0..width).map(|_| mark()).collect()).collect()
}

fn text(rows: &[Vec<u8>]) -> String {
    String::from_utf8(rows.join(&b'\n')).unwrap()
}

#[test]
fn every_route_on_a_random_map_is_as_long_as_floyd_and_warshall_say() {
    let mut seed = 1;
    for separator in [" ", "\t", "  "] {
        let rows = random_rows(&mut seed, b".....GSWWWWT@O", 6, 5);
        let kind = |x: usize, y: usize| match rows[y][x] {
            b'.' | b'G' | b'S' => Some("land"),
            b'W' => Some("water"),
            _ => None,
        };
        let cells = (0..30).map(|i| (i % 6, i / 6)).filter(|&(x, y)| kind(x, y).is_some());
        let cells: Vec<_> = cells.collect();
        let step = |(x, y): (usize, usize), (u, v): (usize, usize)| {
            let is_clear = [kind(u, v), kind(x, v), kind(u, y)] == [kind(x, y); 3];
            let square = x.abs_diff(u).pow(2) + y.abs_diff(v).pow(2);
            if is_clear && square <= 2 { (square as f64).sqrt() } else { f64::INFINITY }
        };
        let mut best: Vec<Vec<_>> =
            cells.iter().map(|&a| cells.iter().map(|&b| step(a, b)).collect()).collect();
        let pairs = || (0..cells.len()).flat_map(|a| (0..cells.len()).map(move |b| (a, b)));
        for via in 0..cells.len() {
            pairs().for_each(|(a, b)| best[a][b] = best[a][b].min(best[a][via] + best[via][b]));
        }
        let lines = pairs().map(|(a, b)| {
            let ((x, y), (u, v)) = (cells[a], cells[b]);
            format!("0 maps/m.map 6 5 {x} {y} {u} {v} 0\r\n").replace(' ', separator)
        });
        let folder = Folder::new()
            .with("m.map", format!("type octile\nheight 5\nwidth 6\nmap\n{}", text(&rows)))
            .with("routes", format!("version 1\r\n{}", lines.collect::<String>()));
        let found = objects(&solve(&folder, "routes --json"));
        assert_eq!(found.len(), pairs().count());
        for ((a, b), object) in pairs().zip(found) {
            let cost = object["cost"].as_f64().unwrap_or(f64::INFINITY);
            assert!(cost == best[a][b] || (cost - best[a][b]).abs() < 1e-6, "{object}");
        }
    }
}

/// By breadth-first search over each cell and set of dots left.
fn fewest_moves(rows: &[Vec<u8>]) -> Option<usize> {
    let (cells, width) = (rows.concat(), rows[0].len());
    let dots: u64 = (0..cells.len()).filter(|&i| cells[i] == b'.').map(|i| 1 << i).sum();
    let mut edge = vec![(cells.iter().position(|&cell| cell == b'P')?, dots)];
    let (mut seen, mut moves) = (HashSet::new(), 0);
    while !edge.iter().any(|&(_, left)| left == 0) {
        edge.first()?;
        let around = |(at, left): (usize, u64)| {
            [at - 1, at + 1, at - width, at + width].map(|next| (next, left & !(1 << next)))
        };
        let next = edge.into_iter().flat_map(around);
        edge = next.filter(|&state| cells[state.0] != b'%' && seen.insert(state)).collect();
        moves += 1;
    }
    Some(moves)
}

#[test]
fn all_the_dots_of_a_random_layout_are_eaten_in_the_fewest_moves() {
    let (folder, mut seed) = (Folder::new(), 2);
    let (mut names, mut expected) = (Vec::new(), Vec::new());
    for number in 0..25 {
        let mut rows = random_rows(&mut seed, b"    Go..%%", 7, 6);
        (rows[0], rows[5]) = (vec![b'%'; 7], vec![b'%'; 7]);
        rows.iter_mut().for_each(|row| (row[0], row[6]) = (b'%', b'%'));
        (rows[2][3], rows[1][1]) = (b'P', b'.');
        names.push(format!("{number}.lay"));
        folder.write(&names[number], text(&rows));
        expected.push(json!(fewest_moves(&rows)));
    }
    let found = objects(&solve(&folder, &format!("{} -a a* --json", names.join(" "))));
    assert_eq!(found[..25].iter().map(|it| it["cost"].clone()).collect::<Vec<_>>(), expected);
    assert!(found[..25].iter().all(|it| it["findings"] == json!([])), "{found:?}");
    assert!(expected.contains(&Value::Null) && expected.iter().any(Value::is_number));
}

#[test]
fn maps_and_dots_are_drawn() {
    let folder = Folder::new().with("lake", LAKE).with("dots", DOTS);
    let pictures = "--svg p.svg --html p.html";
    let drawn = output(solve(&folder, &format!("lake --from 0,0 --to 4,2 {pictures}")));
    assert!(drawn.contains("S~~~\n*%~~%\n****G\n") && drawn.contains("~ water"), "{drawn}");
    assert!(folder.read("p.svg").contains("#2aa1b3"));
    assert!(folder.read("p.html").contains(r#""walls":"022200122100000""#));
    let drawn = output(solve(&folder, &format!("dots {pictures}")));
    assert!(drawn.contains("%o*S*o%\n") && drawn.contains("o dot"), "{drawn}");
    assert_eq!(folder.read("p.svg").matches("class=\"dot\"").count(), 2);
    assert!(folder.read("p.html").contains(r#""dots":[8,12]"#));
}

#[test]
fn scenarios_are_set_beside_their_published_lengths() {
    let rows = "version 1.0\n0 my lake.map 5 3 1 0 3 1 2.41\n\n0 my lake.map 5 3 0 0 0 2 3\n";
    let folder = Folder::new().with("lake", LAKE).with("s", rows);
    let table = output(solve(&folder, "lake s"));
    assert!(table.contains("2.4142     2.4100") && table.contains("length in 1 of 2"), "{table}");
    let second = &objects(&solve(&folder, "s lake --json"))[1];
    let fields = ["scenario", "from", "to", "published", "actions"].map(|name| &second[name]);
    assert_eq!(json!(fields), json!([2, [0, 0], [0, 2], 3.0, ["s", "s"]]));
    assert!(output(solve(&folder, "lake s --scenario 2")).contains("S~~~\n*%~~%\nG\n"));
}

#[test]
fn a_fault_is_named_with_its_place() {
    let folder = Folder::new()
        .with("lake", LAKE)
        .with("dots", DOTS)
        .with("empty", "")
        .with("short", LAKE.replace("GS...", "GS.."))
        .with("tall", LAKE.replace("height 3", "height 4"))
        .with("odd", LAKE.replace('T', "x"))
        .with("twins", DOTS.replace('o', "P"))
        .with("s", "version 1\n0 x.map 5 3 0 0 0 2 2\n")
        .with("large", "version 1\n0 x.map 9 9 0 0 0 2 2\n")
        .with("cut", "version 1\n0 x.map 5 3 0 0 0 2 2\n0 x.map 5 3 0 0 0\n");
    for (line, message) in [
        ("lake", "needs --from X,Y --to X,Y"),
        ("lake --from 1,1 --to 0,0", "the start 1,1 is blocked"),
        ("lake --from 0,0 --to 5,0", "the goal 5,0 is outside the map"),
        ("short --from 0,0 --to 0,1", "short, line 7: this row is 4 wide"),
        ("tall --from 0,0 --to 0,1", "tall, line 2: the header gives a height of 4"),
        ("odd --from 0,0 --to 0,1", "odd, line 6: unknown character 'x' in column 2"),
        ("dots --from 0,0 --to 0,1", "are for one Moving AI map"),
        ("twins", "twins, line 3: a second start"),
        ("s", "s, line 2: its map, x.map, is not beside it"),
        ("lake large", "large, line 2: this is for a map of 9 by 9"),
        ("lake empty", "empty: the file is empty"),
        ("lake cut", "cut, line 3: a scenario is"),
        ("lake s --scenario 2", "there is no scenario 2"),
        ("lake s --svg p.svg", "--scenario N"),
    ] {
        assert_fails(&solve(&folder, line), 2, message);
    }
    assert_eq!(solve(&folder, "lake --from 0,0 --to 1,0").status, Some(1));
}

#[test]
fn a_path_that_the_bundled_make_child_turned_round_is_put_down_to_it() {
    let search = std::fs::read_to_string(format!("{PROJECT}/tests/grade/lists/search.lisp"));
    let forwards = "(defun make-child (node next)
                      (list (first next) (append (second node) (list (second next)))
                            (+ (third node) (third next))))";
    let folder = Folder::new()
        .with("search.lisp", search.unwrap().replace("(reverse (second node))", "(second node)"))
        .with("child.lisp", forwards);
    let alone = output(solve(&folder, "tiny.lay --load search.lisp"));
    assert!(alone.contains("bundled make-child was used") && alone.contains("--load"), "{alone}");
    let both = solve(&folder, "tiny.lay --load child.lisp --load search.lisp --json");
    assert_eq!(objects(&both)[0]["findings"], json!([]));
}
