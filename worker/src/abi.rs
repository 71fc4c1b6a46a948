//! The functions that the module exports and imports. `page/web/standalone/worker.js` has their counterparts.
#![allow(unsafe_code, reason = "Rust has no other way to export or import a function")]

use std::cell::RefCell;
use std::time::Duration;

use flockd_service::runtime;
use serde_json::Value;

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    /// Milliseconds since the worker began.
    safe fn elapsed() -> f64;
    /// Milliseconds since 1970.
    safe fn date() -> f64;
    /// The size of the font. It throws if the page has yet to send that.
    safe fn font_length() -> usize;
    fn copy_font(to: *mut u8);
    /// Copies a message out. It only reads.
    safe fn post(head: *const u8, head_length: usize, body: *const u8, body_length: usize);
}

thread_local! {
    static INCOMING: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Returns where to write the next message: its body, and then its head.
#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) -> *mut u8 {
    INCOMING.set(vec![0; length]);
    INCOMING.with_borrow_mut(|message| message.as_mut_ptr())
}

/// Takes in the message that has been written.
#[unsafe(no_mangle)]
extern "C" fn deliver(body_length: usize) {
    let mut body = INCOMING.take();
    let head = body.split_off(body_length);
    crate::receive(&head, body);
}

/// Does all that is due. Returns the milliseconds until more is.
#[unsafe(no_mangle)]
extern "C" fn turn() -> f64 {
    runtime::turn().map_or(f64::INFINITY, |wait| wait.as_secs_f64() * 1e3)
}

pub fn now() -> Duration {
    Duration::from_secs_f64(elapsed() / 1e3)
}

pub fn unix_time() -> u64 {
    (date() / 1e3) as u64
}

pub fn font() -> &'static [u8] {
    let font = vec![0; font_length()].leak();
    // SAFETY: the page writes as many bytes as it has just stated.
    unsafe { copy_font(font.as_mut_ptr()) };
    font
}

pub fn send(head: &Value, body: &[u8]) {
    let head = head.to_string();
    post(head.as_ptr(), head.len(), body.as_ptr(), body.len());
}
