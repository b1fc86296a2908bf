//! The optimiser's passes, and their order. Each is run once or twice, and none until nothing changes.

mod bounds;
mod dead_code;
mod hoisting;
mod redundancy;
mod sinking;
mod small_doubles;
mod small_integers;
mod tidying;
mod types;
mod unboxing;

use super::ssa::Graph;
use crate::value::Heap;

struct Pass {
    name: &'static str,
    run: fn(&mut Graph, &Heap),
}

const PASSES: [Pass; 9] = [
    Pass { name: "building", run: |graph, _| tidying::run(graph) },
    Pass { name: "types", run: |graph, _| types::run(graph) },
    Pass {
        name: "redundancy",
        run: |graph, heap| {
            redundancy::run(graph, heap);
            tidying::run(graph);
        },
    },
    Pass { name: "hoisting", run: hoisting::run },
    Pass {
        // Hoisting has checked what enters each loop, so the types now show which guards must stay.
        name: "small-integers",
        run: |graph, heap| {
            types::run(graph);
            small_integers::run(graph, heap);
        },
    },
    Pass {
        // Hoisting has also brought alike instructions together.
        name: "unboxing",
        run: |graph, heap| {
            types::run(graph);
            unboxing::run(graph);
            redundancy::run(graph, heap);
            tidying::run(graph);
            types::run(graph);
        },
    },
    Pass { name: "bounds", run: |graph, _| bounds::run(graph) },
    Pass {
        name: "sinking",
        run: |graph, _| {
            dead_code::run(graph);
            sinking::run(graph);
        },
    },
    Pass { name: "small-doubles", run: small_doubles::run },
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name)
}

/// Runs the passes as far as the one named `last`, or else all of them.
pub(super) fn run(graph: &mut Graph, heap: &Heap, last: Option<&str>) {
    for pass in &PASSES {
        (pass.run)(graph, heap);
        if last == Some(pass.name) {
            return;
        }
    }
}
