//! Finding runs by what their journals say.
//!
//! This is the one place where a store looks inside the text that it keeps. What it finds is not verified.

use serde::Deserialize;

use super::{Store, StoreError};

/// The status that a run with none is found by.
pub(crate) const UNFINISHED: &str = "unfinished";

/// What a run must have in order to be found.
#[derive(Clone, Debug, Default)]
pub struct Search {
    pub(crate) since_ms: Option<i64>,
    pub(crate) until_ms: Option<i64>,
    pub(crate) id_start: Option<String>,
    pub(crate) session: Option<String>,
    pub(crate) status: Option<&'static str>,
    pub(crate) capability: Option<&'static str>,
    /// `*` stands for any characters.
    pub(crate) target: Option<String>,
    pub(crate) decision: Option<&'static str>,
    /// Only runs that are older than this place.
    pub(crate) before: Option<Place>,
    pub(crate) limit: usize,
}

/// Where a run comes in a listing: when it started, and then the store's own number for it.
pub type Place = (i64, i64);

/// What a head says of its run.
#[derive(Default, Deserialize)]
pub(super) struct RunFacts {
    run_id: String,
    pub started_ms: i64,
    pub session: Option<String>,
    status: Option<String>,
}

impl RunFacts {
    pub fn of(head: &str) -> Self {
        #[derive(Deserialize)]
        struct Head {
            summary: RunFacts,
        }
        unsigned::<Head>(head).map(|head| head.summary).unwrap_or_default()
    }

    pub fn status(&self) -> &str {
        self.status.as_deref().unwrap_or(UNFINISHED)
    }
}

/// What a record says of its request.
#[derive(Deserialize)]
pub(super) struct RequestFacts {
    pub capability: String,
    pub target: String,
    pub decision: String,
}

impl RequestFacts {
    pub fn of(record: &str) -> Option<Self> {
        #[derive(Deserialize)]
        struct Record {
            event: RequestFacts,
        }
        // Other records can be large, and are not worth parsing.
        let start = &record[..record.floor_char_boundary(160)];
        start
            .contains(r#""event":{"event":"requested""#)
            .then(|| unsigned::<Record>(record))?
            .map(|it| it.event)
    }
}

fn unsigned<'a, T: Deserialize<'a>>(line: &'a str) -> Option<T> {
    serde_json::from_str(line.split_once(' ')?.1).ok()
}

impl Search {
    /// For a store with no index: reads every head, and the journals of those that fit.
    pub(super) fn scan<S: Store + ?Sized>(
        &self,
        store: &S,
        tenant: &str,
    ) -> Result<Vec<(Place, String)>, StoreError> {
        let with_facts = |(number, head): (i64, String)| (RunFacts::of(&head), number, head);
        let mut runs: Vec<_> = (0..).zip(store.heads(tenant)?).map(with_facts).collect();
        runs.sort_by_key(|(facts, number, _)| std::cmp::Reverse((facts.started_ms, *number)));
        let mut found = Vec::new();
        for (facts, number, head) in runs {
            if found.len() == self.limit {
                break;
            }
            let place = (facts.started_ms, number);
            if self.fits_run(&facts, place) && self.has_request(store, tenant, &facts.run_id)? {
                found.push((place, head));
            }
        }
        Ok(found)
    }

    fn fits_run(&self, run: &RunFacts, place: Place) -> bool {
        self.before.is_none_or(|before| place < before)
            && self.since_ms.is_none_or(|since| run.started_ms >= since)
            && self.until_ms.is_none_or(|until| run.started_ms < until)
            && self.id_start.as_ref().is_none_or(|start| run.run_id.starts_with(start))
            && (self.session.is_none() || self.session == run.session)
            && self.status.is_none_or(|status| status == run.status())
    }

    fn is_about_requests(&self) -> bool {
        self.capability.is_some() || self.target.is_some() || self.decision.is_some()
    }

    fn has_request<S: Store + ?Sized>(&self, store: &S, tenant: &str, run: &str) -> Result<bool, StoreError> {
        if !self.is_about_requests() {
            return Ok(true);
        }
        let (_, records) = store.load(tenant, run)?.unwrap_or_default();
        Ok(records.iter().filter_map(|record| RequestFacts::of(record)).any(|request| {
            self.capability.is_none_or(|capability| capability == request.capability)
                && self.decision.is_none_or(|decision| decision == request.decision)
                && self.target.as_ref().is_none_or(|pattern| matches(pattern, &request.target))
        }))
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, others)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    let between = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let after_all =
        |rest| middle.split('*').try_fold(rest, |rest: &str, part| Some(rest.split_once(part)?.1));
    between.and_then(after_all).is_some()
}

/// The same search in SQL.
#[cfg(feature = "sqlite")]
pub(super) mod sql {
    use super::Search;

    /// How a database names its tables, and matches patterns.
    pub struct Dialect {
        /// What goes before the name of a table.
        pub schema: &'static str,
        pub operator: &'static str,
        /// From a pattern in which only `*` is special to one for the operator.
        pub pattern: fn(&str) -> String,
    }

    pub enum Value {
        Text(String),
        Number(i64),
    }

    impl Search {
        /// All that follows `FROM`, for a row `run` with a tenant, number, start, session and status.
        pub(in crate::store) fn to_sql(&self, tenant: &str, dialect: &Dialect) -> (String, Vec<Value>) {
            let (mut values, Dialect { schema, operator, pattern }) = (Vec::new(), dialect);
            let mut bind = |value| {
                values.push(value);
                format!("${}", values.len())
            };
            let text = |text: &str| Value::Text(text.to_owned());
            let mut all = vec![format!("run.tenant = {}", bind(text(tenant)))];
            all.extend(
                self.since_ms.map(|since| format!("run.started_ms >= {}", bind(Value::Number(since)))),
            );
            all.extend(self.until_ms.map(|until| format!("run.started_ms < {}", bind(Value::Number(until)))));
            all.extend(self.before.map(|(started, number)| {
                let (started, number) = (bind(Value::Number(started)), bind(Value::Number(number)));
                format!("(run.started_ms, run.number) < ({started}, {number})")
            }));
            all.extend(self.session.as_deref().map(|name| format!("run.session = {}", bind(text(name)))));
            all.extend(self.status.map(|status| format!("run.status = {}", bind(text(status)))));
            all.extend(self.id_start.as_deref().map(|start| {
                let (from, to) = (bind(text(start)), bind(Value::Text(format!("{start}{}", char::MAX))));
                let ids = format!("tenant = $1 AND id >= {from} AND id < {to}");
                format!("run.number IN (SELECT number FROM {schema}runs WHERE {ids})")
            }));
            if self.is_about_requests() {
                let mut one = vec!["request.run = run.number".to_owned()];
                one.extend(self.capability.map(|name| format!("capability = {}", bind(text(name)))));
                one.extend(self.decision.map(|name| format!("decision = {}", bind(text(name)))));
                one.extend(self.target.as_deref().map(|target| match target.contains('*') {
                    true => format!("target {operator} {}", bind(Value::Text(pattern(target)))),
                    false => format!("target = {}", bind(text(target))),
                }));
                all.push(format!(
                    "EXISTS (SELECT 1 FROM {schema}requests AS request WHERE {})",
                    one.join(" AND ")
                ));
            }
            let (all, limit) = (all.join(" AND "), i64::try_from(self.limit).unwrap_or(i64::MAX));
            (format!("WHERE {all} ORDER BY run.started_ms DESC, run.number DESC LIMIT {limit}"), values)
        }
    }
}
