//! A network between a client and a test's server, which can be slow, or break.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use url::Url;

#[derive(Clone, Copy, Default)]
pub struct Conditions {
    /// Added to each round trip.
    pub delay: Duration,
    /// Breaks once the client has sent this many bytes, and the server has got them.
    pub breaks_after: Option<usize>,
    /// Breaks at the client's `COMMIT`, which the server gets or not.
    pub delivers_commit: Option<bool>,
    /// Says so as it breaks, as a pooler does: with an error of this severity.
    pub poolers_word: Option<&'static str>,
}

#[derive(Default)]
pub struct Traffic {
    /// By the client.
    pub bytes_sent: AtomicUsize,
    /// By the server.
    pub bytes_received: AtomicUsize,
    /// How often the server spoke after the client.
    pub round_trips: AtomicUsize,
    awaits_reply: AtomicBool,
    is_closed: AtomicBool,
    clients: Mutex<Vec<TcpStream>>,
}

pub struct Relay {
    /// The server's, with the relay's port.
    pub url: Url,
    pub traffic: Arc<Traffic>,
}

impl Relay {
    pub fn to(server: &Url, conditions: Conditions) -> Relay {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (mut url, port, traffic) = (
            server.clone(),
            server.port().unwrap(),
            Arc::<Traffic>::default(),
        );
        url.set_port(Some(listener.local_addr().unwrap().port()))
            .unwrap();
        let relay = Relay {
            url,
            traffic: traffic.clone(),
        };
        std::thread::spawn(move || {
            for client in listener
                .incoming()
                .flatten()
                .take_while(|_| !traffic.is_closed.load(SeqCst))
            {
                let Ok(server) = TcpStream::connect(("127.0.0.1", port)) else {
                    continue;
                };
                traffic
                    .clients
                    .lock()
                    .unwrap()
                    .push(client.try_clone().unwrap());
                for (from, to, is_upward) in [(&client, &server, true), (&server, &client, false)] {
                    let (ends, traffic) = (
                        [from, to].map(|it| it.try_clone().unwrap()),
                        traffic.clone(),
                    );
                    std::thread::spawn(move || carry(ends, is_upward, conditions, &traffic));
                }
            }
        });
        relay
    }

    /// Breaks the connections that it has now.
    pub fn cut(&self) {
        for client in self.traffic.clients.lock().unwrap().drain(..) {
            let _ = client.shutdown(Shutdown::Both);
        }
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.traffic.is_closed.store(true, SeqCst);
        // Wakes the listener.
        let _ = TcpStream::connect(("127.0.0.1", self.url.port().unwrap()));
    }
}

fn carry(
    [mut from, mut to]: [TcpStream; 2],
    is_upward: bool,
    conditions: Conditions,
    traffic: &Traffic,
) {
    to.set_nodelay(true).unwrap();
    let (in_flight, arrivals) = mpsc::sync_channel::<(Instant, Vec<u8>)>(256);
    std::thread::spawn(move || {
        for (due, bytes) in arrivals {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            let _ = to.write_all(&bytes);
        }
        let _ = to.shutdown(Shutdown::Write);
    });
    let mut buffer = vec![0; 1 << 20];
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        let (bytes, mut kept) = (&buffer[..length], None);
        if is_upward {
            traffic.awaits_reply.store(true, SeqCst);
            let before = traffic.bytes_sent.fetch_add(length, SeqCst);
            let at_commit = conditions
                .delivers_commit
                .filter(|_| bytes.ends_with(b"COMMIT\0"));
            let at_limit = conditions
                .breaks_after
                .map(|it| it.saturating_sub(before))
                .filter(|&it| it <= length);
            kept = at_commit
                .map(|is_delivered| if is_delivered { length } else { 0 })
                .or(at_limit);
        } else {
            traffic.bytes_received.fetch_add(length, SeqCst);
            let is_reply = traffic.awaits_reply.swap(false, SeqCst);
            traffic.round_trips.fetch_add(is_reply.into(), SeqCst);
        }
        if kept.is_some() {
            if let Some(severity) = conditions.poolers_word {
                let fields = format!("S{severity}\0C08P01\0Mserver conn crashed?\0\0");
                let length = (4 + fields.len() as u32).to_be_bytes();
                let _ = from
                    .write_all(&[b"E", &length[..], fields.as_bytes(), b"Z\0\0\0\x05I"].concat());
                std::thread::sleep(Duration::from_millis(50));
            }
            let _ = from.shutdown(Shutdown::Both);
        }
        let _ = in_flight.send((
            Instant::now() + conditions.delay / 2,
            bytes[..kept.unwrap_or(length)].to_vec(),
        ));
        if kept.is_some() {
            break;
        }
    }
}
