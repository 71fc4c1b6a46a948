//! The server's own measurements, for Prometheus.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

pub struct Stats {
    registry: Registry,
    tick: Histogram,
    lag: Histogram,
    refusals: Family<[(&'static str, String); 1], Counter>,
    pub viewers: Gauge,
    pub connections: Gauge,
    pub rooms: Gauge,
    pub boids: Gauge,
    pub bytes: Counter,
    pub frames: Counter,
    pub skipped: Counter,
}

impl Default for Stats {
    fn default() -> Self {
        let mut registry = Registry::with_prefix("flockd");
        macro_rules! metric {
            ($name:literal, $help:literal, $metric:expr) => {{
                let metric = $metric;
                registry.register($name, $help, Clone::clone(&metric));
                metric
            }};
        }
        let seconds = || Histogram::new(exponential_buckets(0.000_025, 4.0, 9));
        Self {
            tick: metric!("tick_seconds", "The time that a tick takes", seconds()),
            lag: metric!("lag_seconds", "How late a tick starts", seconds()),
            refusals: metric!("refusals", "Requests and commands refused, by code", Family::default()),
            viewers: metric!("viewers", "Open streams", Gauge::default()),
            connections: metric!("connections", "Open HTTP connections", Gauge::default()),
            rooms: metric!("rooms", "Rooms that this server runs", Gauge::default()),
            boids: metric!("boids", "Boids in those rooms", Gauge::default()),
            bytes: metric!("sent_bytes", "Bytes of messages sent on streams", Counter::default()),
            frames: metric!("sent_frames", "Frames sent", Counter::default()),
            skipped: metric!("skipped_frames", "Frames that viewers were too slow for", Counter::default()),
            registry,
        }
    }
}

impl Stats {
    pub fn ticked(&self, took: Duration, late: Duration) {
        self.tick.observe(took.as_secs_f64());
        self.lag.observe(late.as_secs_f64());
    }

    pub fn refused(&self, code: &str) {
        self.refusals.get_or_create(&[("code", code.into())]).inc();
    }

    pub fn render(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).expect("writing to memory does not fail");
        text
    }
}
