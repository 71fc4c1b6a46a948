//! Has Cargo watch the folder `web`, and takes in the blank web page of the site that `FLOCKD_SITE` names, if any.

use std::path::Path;
use std::{env, fs};

fn main() {
    // By itself Cargo watches only the files of the last build, and misses a new one.
    println!("cargo::rerun-if-changed=web");
    println!("cargo::rerun-if-env-changed=FLOCKD_SITE");
    let blank = env::var_os("FLOCKD_SITE").map_or_else(Vec::new, |site| {
        let path = Path::new(&site).join("flockd.html");
        println!("cargo::rerun-if-changed={}", path.display());
        fs::read(&path).unwrap_or_else(|error| {
            panic!(
                "FLOCKD_SITE: cannot read {}: {error}. Give the full path of what scripts/site wrote.",
                path.display()
            )
        })
    });
    let out = env::var_os("OUT_DIR").expect("Cargo sets it");
    fs::write(Path::new(&out).join("flockd.html"), blank).expect("the build folder can be written");
}
