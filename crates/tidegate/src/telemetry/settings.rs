//! The `OTEL_*` variables that the SDK leaves to its user, or would pass over in silence.

use std::time::Duration;

const CAPTURE: &str = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT";
const SAMPLERS: [&str; 3] = ["always_on", "always_off", "traceidratio"];

pub(super) struct Settings {
    /// Whether spans have arguments, results, and whatever may quote them.
    pub(super) captures_content: bool,
    pub(super) timeout: Duration,
}

/// An empty variable counts as unset.
pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The name and value of the exporter's setting for traces, or else of the one for every signal.
fn of_exporter(setting: &str) -> Option<(String, String)> {
    let names = [format!("OTEL_EXPORTER_OTLP_TRACES_{setting}"), format!("OTEL_EXPORTER_OTLP_{setting}")];
    names.into_iter().find_map(|name| variable(&name).map(|value| (name, value)))
}

impl Settings {
    pub(super) fn from_env() -> Result<Option<Self>, String> {
        let lower = |name| variable(name).map(|value| value.to_lowercase());
        match (lower("OTEL_TRACES_EXPORTER").as_deref(), of_exporter("ENDPOINT")) {
            _ if lower("OTEL_SDK_DISABLED").as_deref() == Some("true") => return Ok(None),
            (Some("none"), _) | (None, None) => return Ok(None),
            (Some(names), _) if !names.split(',').any(|name| name.trim() == "otlp") => {
                return Err(format!("OTEL_TRACES_EXPORTER is {names:?}, and Tidegate has only \"otlp\""));
            }
            (_, Some((name, url)))
                if !url::Url::parse(&url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) =>
            {
                return Err(format!("{name} must be a URL, such as http://localhost:4318"));
            }
            _ => {}
        }
        if let Some((name, protocol)) =
            of_exporter("PROTOCOL").filter(|(_, protocol)| protocol != "http/protobuf")
        {
            return Err(format!(
                "{name} is {protocol:?}, and Tidegate speaks only \"http/protobuf\", which collectors take on port 4318"
            ));
        }
        if let Some((name, _)) = of_exporter("CERTIFICATE") {
            return Err(format!("{name} is not supported; name the certificates to trust in SSL_CERT_FILE"));
        }
        if let Some((name, _)) = of_exporter("CLIENT_KEY").or_else(|| of_exporter("CLIENT_CERTIFICATE")) {
            return Err(format!("{name} is not supported; authenticate with OTEL_EXPORTER_OTLP_HEADERS"));
        }
        check_sampler()?;
        let timeout = match of_exporter("TIMEOUT") {
            Some((name, value)) => {
                value.parse().map_err(|_| format!("{name} must be a number of milliseconds"))?
            }
            None => 10_000,
        };
        let captures_content = match lower(CAPTURE).as_deref() {
            Some("true" | "span_only" | "span_and_event") => true,
            None | Some("false" | "no_content" | "event_only") => false,
            Some(other) => return Err(format!("{CAPTURE} must be \"true\" or \"false\", not {other:?}")),
        };
        Ok(Some(Self { captures_content, timeout: Duration::from_millis(timeout) }))
    }
}

/// The SDK would send everything in place of a sample that it doesn't understand.
fn check_sampler() -> Result<(), String> {
    let Some(sampler) = variable("OTEL_TRACES_SAMPLER") else { return Ok(()) };
    let kind = sampler.strip_prefix("parentbased_").unwrap_or(&sampler);
    let is_ratio = |text: String| text.parse().is_ok_and(|ratio: f64| (0.0..=1.0).contains(&ratio));
    if !SAMPLERS.contains(&kind) {
        let known = SAMPLERS.join(", ");
        Err(format!(
            "OTEL_TRACES_SAMPLER is {sampler:?}; choose from {known}, with or without `parentbased_`"
        ))
    } else if kind == "traceidratio" && !variable("OTEL_TRACES_SAMPLER_ARG").is_none_or(is_ratio) {
        Err("OTEL_TRACES_SAMPLER_ARG must be a number from 0 to 1".to_owned())
    } else {
        Ok(())
    }
}
