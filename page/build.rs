//! Has Cargo watch the folder `web`. By itself it watches only the files of the last build, and misses a new one.

fn main() {
    println!("cargo::rerun-if-changed=web");
}
