//! The part of the instructor's page that shows similar programs side by side.

use std::ops::Range;

use maud::{Markup, html};

use super::page::{CUT_SHORT, shown_part};
use super::{Author, LARGE_PART, Pair, THRESHOLD};

/// Each pair that is shown side by side repeats two programs.
const MOST_PAIRS_SHOWN: usize = 30;
const MOST_PAIRS_LISTED: usize = 500;

pub(super) fn similar(pairs: &[Pair]) -> Markup {
    html! {
        h2 { "Similar pairs" }
        p {
            "Pairs in which at least " ((100.0 * THRESHOLD).round() as u32) "% of one program is in "
            "the other, or which have long definitions of " (LARGE_PART) " tokens in common. Names, "
            "comments, layout, the order of definitions and the starter code do not count. This is evidence for a person to weigh, and has changed no mark."
        }
        @if pairs.is_empty() { p { "There are none." } }
        @for (rank, pair) in pairs.iter().take(MOST_PAIRS_LISTED).enumerate() {
            @let [one, other] = pair.authors;
            @if rank < MOST_PAIRS_SHOWN {
                details.pair open[rank == 0] {
                    summary { (shares(pair)) }
                    div.sides { (side(one, other)) (side(other, one)) }
                }
            } @else {
                div.pair { (shares(pair)) }
            }
        }
        @if pairs.len() > MOST_PAIRS_LISTED {
            p { (pairs.len() - MOST_PAIRS_LISTED) " more pairs are less alike than these." }
        }
    }
}

fn shares(Pair { authors: [one, other], shares, whole_tokens }: &Pair) -> Markup {
    let [first, second] = shares.map(|share| (100.0 * share).floor() as u32);
    html! {
        b { (one.title) } " (" (first) "%) and " b { (other.title) } " (" (second) "%)"
        @if *whole_tokens >= LARGE_PART { ", with " (whole_tokens) " tokens in whole definitions" }
    }
}

/// The files of `author`, with what is also in those of `other` marked.
fn side(author: &Author, other: &Author) -> Markup {
    let passages = author.prints.passages_in(&other.prints);
    html! {
        section {
            @for (index, file) in author.files.iter().enumerate() {
                @let shared = passages.iter().filter(|(own, _)| *own == index);
                h4 { (author.title) ": " (file.name) }
                pre { (highlighted(&file.text, shared.map(|(_, range)| range))) }
            }
        }
    }
}

/// The start of `whole`, with the `ranges`, which are in order, marked.
fn highlighted<'a>(whole: &str, ranges: impl Iterator<Item = &'a Range<usize>>) -> Markup {
    let text = shown_part(whole);
    let (mut pieces, mut shown) = (Vec::new(), 0);
    for range in ranges.filter(|range| range.end <= text.len()) {
        pieces.push((&text[shown..range.start], &text[range.clone()]));
        shown = range.end;
    }
    html! {
        @for (plain, shared) in pieces { (plain) mark { (shared) } }
        (&text[shown..])
        @if text.len() < whole.len() { "\n" (CUT_SHORT) }
    }
}
