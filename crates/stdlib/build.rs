//! A release build embeds `lisp/`, so it must notice a new file there. Others read the folder.

#[expect(clippy::disallowed_methods, reason = "this runs at build time")]
fn main() {
    let is_release = std::env::var("PROFILE").is_ok_and(|profile| profile == "release");
    println!("cargo::rerun-if-changed={}", if is_release { "lisp" } else { "build.rs" });
}
