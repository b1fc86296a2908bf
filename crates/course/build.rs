//! A release build embeds two folders, so it must notice a new file there. Others read them.

#[expect(clippy::disallowed_methods, reason = "this runs at build time")]
fn main() {
    let is_release = std::env::var("PROFILE").is_ok_and(|profile| profile == "release");
    let watched: &[&str] = if is_release { &["lisp", "../../lisp"] } else { &["build.rs"] };
    for path in watched {
        println!("cargo::rerun-if-changed={path}");
    }
}
