//! An OpenTelemetry collector on loopback, which decodes with the official protobuf definitions.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value as Any;
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue};
use prost::Message;
use serde_json::{Value, json};

pub struct Collector {
    pub url: String,
    spans: Arc<Mutex<Vec<Value>>>,
}

impl Collector {
    /// It gives these statuses to its first requests, and accepts the rest.
    pub fn start(statuses: &'static [u16]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let collector =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), spans: Arc::default() };
        let spans = Arc::clone(&collector.spans);
        std::thread::spawn(move || {
            for (stream, status) in listener.incoming().zip(statuses.iter().chain(std::iter::repeat(&200))) {
                let mut stream = stream.unwrap();
                let received = read_spans(&stream);
                spans.lock().unwrap().extend(received.into_iter().filter(|_| *status == 200));
                write!(stream, "HTTP/1.1 {status} X\r\ncontent-length: 0\r\nconnection: close\r\n\r\n")
                    .unwrap();
            }
        });
        collector
    }

    /// The spans since the last call, in the order in which they ended. Each has its own attributes and its
    /// resource's, the request's `http` head, and `name`, `trace`, `id`, `parent`, `start`, `end` and `error`.
    pub fn take(&self) -> Vec<Value> {
        std::mem::take(&mut self.spans.lock().unwrap())
    }
}

fn read_spans(stream: &TcpStream) -> Vec<Value> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    let mut found = Vec::new();
    for batch in ExportTraceServiceRequest::decode(&*body).unwrap().resource_spans {
        let resource = batch.resource.unwrap().attributes;
        for span in batch.scope_spans.into_iter().flat_map(|scope| scope.spans) {
            let hex = |id: &[u8]| id.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
            let mut fields: BTreeMap<_, _> = span.attributes.iter().map(attribute).collect();
            assert_eq!(fields.len(), span.attributes.len(), "a key is repeated in {span:?}");
            fields.extend(resource.iter().map(attribute));
            let error = span.status.filter(|status| status.code == 2).map(|status| status.message);
            let mut all = json!({
                "name": span.name, "trace": hex(&span.trace_id), "id": hex(&span.span_id), "parent": hex(&span.parent_span_id),
                "start": span.start_time_unix_nano, "end": span.end_time_unix_nano, "error": error, "http": head,
            });
            all.as_object_mut().unwrap().extend(fields);
            found.push(all);
        }
    }
    found
}

fn attribute(pair: &KeyValue) -> (String, Value) {
    (pair.key.clone(), plain(pair.value.as_ref().unwrap()))
}

fn plain(value: &AnyValue) -> Value {
    match value.value.as_ref().unwrap() {
        Any::StringValue(text) => json!(text),
        Any::BoolValue(flag) => json!(flag),
        Any::IntValue(number) => json!(number),
        Any::ArrayValue(items) => items.values.iter().map(plain).collect(),
        other => panic!("{other:?}"),
    }
}
