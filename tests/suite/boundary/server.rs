//! An HTTP server on loopback, for one test.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

pub struct Server {
    /// Like `http://127.0.0.1:4000`.
    pub origin: String,
    received: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `respond` gets the path and the whole request. If it gives nothing, the client is left waiting.
    pub fn start(respond: impl Fn(&str, &str) -> Option<Vec<u8>> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { origin: format!("http://{}", listener.local_addr().unwrap()), received: Arc::default() };
        let received = Arc::clone(&server.received);
        std::thread::spawn(move || {
            let mut waiting = Vec::new();
            for stream in listener.incoming() {
                let (mut stream, mut request) = (BufReader::new(stream.unwrap()), String::new());
                while !request.ends_with("\r\n\r\n")
                    && stream.read_line(&mut request).is_ok_and(|length| length > 0)
                {}
                let length = request
                    .lines()
                    .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
                stream.by_ref().take(length.unwrap_or(0)).read_to_string(&mut request).unwrap();
                received.lock().unwrap().push(request.clone());
                match respond(request.split(' ').nth(1).unwrap_or_default(), &request) {
                    // The client may hang up on a response that is too long.
                    Some(response) => drop(stream.get_mut().write_all(&response)),
                    None => waiting.push(stream),
                }
            }
        });
        server
    }

    pub fn received(&self) -> Vec<String> {
        self.received.lock().unwrap().clone()
    }
}

/// `head` is the status, and then any header lines.
pub fn response(head: &str, body: impl AsRef<[u8]>) -> Option<Vec<u8>> {
    let head =
        format!("HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.as_ref().len());
    Some([head.as_bytes(), body.as_ref()].concat())
}
