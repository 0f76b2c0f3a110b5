//! The one shape of every refusal and warning: which field, what value, what is wrong and what to do.

use std::fmt::{self, Display};

/// Longest value quoted in a message. gRPC carries errors in headers, which are small.
const MAX_QUOTED_CHARS: usize = 80;
const MAX_PATH_CHARS: usize = 300;

/// Why something was refused. Each is a canonical gRPC code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    InvalidArgument,
    NotFound,
    AlreadyExists,
    FailedPrecondition,
    ResourceExhausted,
    Aborted,
    OutOfRange,
    DataLoss,
    Unauthenticated,
    PermissionDenied,
    Unavailable,
    Internal,
}

/// A place in a scene's text. Lines and columns start at 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub file: String,
    pub line: u64,
    pub column: u64,
}

/// Something wrong with an input, as an error or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(Box<Parts>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Parts {
    kind: FaultKind,
    field: String,
    value: String,
    problem: String,
    remedy: String,
    location: Option<Location>,
}

/// How tickd makes one.
#[doc(hidden)]
impl Fault {
    pub fn new(kind: FaultKind, problem: impl Into<String>) -> Self {
        let (field, value, remedy) = Default::default();
        Self(Box::new(Parts { kind, field, value, problem: problem.into(), remedy, location: None }))
    }

    pub fn invalid(field: &str, problem: impl Into<String>) -> Self {
        Self::new(FaultKind::InvalidArgument, problem).within(field)
    }

    /// Puts the field under a parent: `mass` within `bodies[2]` is `bodies[2].mass`.
    #[must_use]
    pub fn within(mut self, parent: impl Display) -> Self {
        let parent = parent.to_string();
        let field = &self.0.field;
        let dot = if parent.is_empty() || field.is_empty() || field.starts_with('[') { "" } else { "." };
        self.0.field = format!("{parent}{dot}{field}");
        self
    }

    /// Replaces the field.
    #[must_use]
    pub fn with_field(mut self, field: impl Into<String>) -> Self {
        self.0.field = field.into();
        self
    }

    #[must_use]
    pub fn with_value(mut self, value: impl Display) -> Self {
        self.0.value = shortened(value.to_string());
        self
    }

    #[must_use]
    pub fn with_number(self, number: f64) -> Self {
        self.with_value(brief(number))
    }

    /// Gives the value as quoted text, with control characters escaped.
    #[must_use]
    pub fn with_text(self, text: &str) -> Self {
        self.with_value(format_args!("{text:?}"))
    }

    #[must_use]
    pub fn with_remedy(mut self, remedy: impl Into<String>) -> Self {
        self.0.remedy = remedy.into();
        self
    }

    #[must_use]
    pub fn at(mut self, location: Option<Location>) -> Self {
        self.0.location = location.map(|location| Location { file: printable(&location.file), ..location });
        self
    }
}

impl Fault {
    pub fn kind(&self) -> FaultKind {
        self.0.kind
    }

    /// The path of the field, such as `bodies[2].mass`. Empty when no one field is at fault.
    pub fn field(&self) -> &str {
        &self.0.field
    }

    pub fn value(&self) -> &str {
        &self.0.value
    }

    pub fn problem(&self) -> &str {
        &self.0.problem
    }

    pub fn remedy(&self) -> &str {
        &self.0.remedy
    }

    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }
}

impl Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file.as_str() {
            "" => write!(f, "line {}, column {}", self.line, self.column),
            file => write!(f, "{file}:{}:{}", self.line, self.column),
        }
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parts { field, value, problem, remedy, location, .. } = &*self.0;
        if let Some(location) = location {
            write!(f, "{location}: ")?;
        }
        match (field.as_str(), value.as_str()) {
            ("", "") => {}
            (subject, "") | ("", subject) => write!(f, "{subject}: ")?,
            _ => write!(f, "{field} = {value}: ")?,
        }
        f.write_str(problem)?;
        if !remedy.is_empty() {
            write!(f, "; {remedy}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Fault {}

/// A number for a message: 1e30 rather than its 31 digits.
pub fn brief(number: f64) -> String {
    let is_plain = number == 0.0 || (1e-3..1e6).contains(&number.abs());
    if is_plain { number.to_string() } else { format!("{number:e}") }
}

/// Somebody's path or name, made safe for a message or a log: its end, with no control characters.
pub fn printable(name: &str) -> String {
    let skipped = name.chars().count().saturating_sub(MAX_PATH_CHARS);
    name.chars().skip(skipped).map(|it| if it.is_control() { '?' } else { it }).collect()
}

/// Somebody's text, cut to a length that a message can hold.
pub fn shortened(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(MAX_QUOTED_CHARS) {
        text.replace_range(end.., "…");
    }
    text
}

/// A remedy that names the candidate nearest to a misspelt word, if one is near.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    if word.len() > MAX_QUOTED_CHARS {
        return None;
    }
    let word = word.to_lowercase();
    let near_enough = (word.len() / 3).max(1);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= near_enough)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= near_enough)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| format!("did you mean {candidate:?}?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_gives_place_field_value_problem_and_remedy() {
        let location = Location { file: "a.yaml".into(), line: 3, column: 11 };
        let fault = Fault::invalid("mass", "must be positive").with_value(-1).with_remedy("give kilograms");
        let fault = fault.within("[2]").within("bodies").at(Some(location));
        assert_eq!(fault.to_string(), "a.yaml:3:11: bodies[2].mass = -1: must be positive; give kilograms");
    }

    #[test]
    fn a_long_value_is_cut_on_a_character() {
        let fault = Fault::invalid("name", "is too long").with_value("é".repeat(500));
        assert_eq!(fault.value(), "é".repeat(MAX_QUOTED_CHARS) + "…");
    }

    #[test]
    fn an_extreme_number_has_an_exponent() {
        assert_eq!([1e300, -1e-300, 0.25, 0.0].map(brief), ["1e300", "-1e-300", "0.25", "0"]);
    }

    #[test]
    fn only_a_near_word_is_suggested() {
        assert_eq!(did_you_mean("postion", ["mass", "position"]).unwrap(), "did you mean \"position\"?");
        assert_eq!(did_you_mean("wheel", ["mass", "position"]), None);
    }
}
