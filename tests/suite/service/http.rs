//! Just enough of an HTTP client to send what a careful one wouldn't, and of a server to be called. Both stay on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use serde_json::Value;

/// A request or a response.
#[derive(Clone, Debug, Default)]
pub struct Message {
    pub first_line: String,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Message {
    pub fn request(method: &str, path: &str) -> Self {
        Self { first_line: format!("{method} {path} HTTP/1.1"), ..Self::default() }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn with_body(self, kind: &str, body: impl ToString) -> Self {
        Self { body: body.to_string(), ..self }.with("content-type", kind)
    }

    pub fn with_json(self, body: &Value) -> Self {
        self.with_body("application/json", body)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn status(&self) -> u16 {
        self.first_line.split(' ').nth(1).unwrap().parse().unwrap()
    }

    #[track_caller]
    pub fn is(self, status: u16) -> Self {
        assert_eq!(self.status(), status, "{}", self.body);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("{self:?}"))
    }

    /// Sends the request, and leaves the response unread.
    pub fn begin(mut self, port: u16) -> io::Result<TcpStream> {
        let mut stream = TcpStream::connect(("127.0.0.1", port))?;
        stream.set_read_timeout(Some(Duration::from_secs(120)))?;
        if self.header("host").is_none() {
            self = self.with("host", &format!("127.0.0.1:{port}"));
        }
        self.write(&mut stream).map(|()| stream)
    }

    pub fn try_send(self, port: u16) -> io::Result<Self> {
        Self::read(&self.begin(port)?)
    }

    #[track_caller]
    pub fn send(self, port: u16) -> Self {
        self.try_send(port).unwrap()
    }

    fn write(&self, stream: &mut TcpStream) -> io::Result<()> {
        let mut head: String =
            self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        if self.header("content-length").or(self.header("transfer-encoding")).is_none() {
            head += &format!("content-length: {}\r\n", self.body.len());
        }
        stream.write_all(
            format!("{}\r\n{head}connection: close\r\n\r\n{}", self.first_line, self.body).as_bytes(),
        )
    }

    pub fn read(stream: &TcpStream) -> io::Result<Self> {
        let (mut reader, mut message) = (BufReader::new(stream), Self::default());
        let mut lines = reader.by_ref().lines();
        let mut line = || lines.next().unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()));
        message.first_line = line()?;
        while let Some((name, value)) = line()?.split_once(':') {
            message.headers.push((name.to_lowercase(), value.trim().to_owned()));
        }
        let is_response = message.first_line.starts_with("HTTP");
        let length = message.header("content-length").map(|length| length.parse().unwrap());
        let read = reader
            .take(length.unwrap_or(if is_response { u64::MAX } else { 0 }))
            .read_to_string(&mut message.body)?;
        if length.is_some_and(|length| length != read as u64) {
            Err(io::ErrorKind::UnexpectedEof.into())
        } else {
            Ok(message)
        }
    }
}

/// Answers each request with the status and body that `answer` gives, for as long as the tests run. Gives its port.
pub fn listen(mut answer: impl FnMut(Message) -> (u16, String) + Send + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let Ok(request) = Message::read(&stream) else { continue };
            let (status, body) = answer(request);
            let _ = Message { first_line: format!("HTTP/1.1 {status} Status"), headers: Vec::new(), body }
                .write(&mut stream);
        }
    });
    port
}
