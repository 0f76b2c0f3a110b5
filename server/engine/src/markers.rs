//! What clients have viewers draw. None of it is a world's state.

use rpds::RedBlackTreeMapSync;
use tickd_proto::Fault;
use tickd_proto::limits::{MARKER_POINTS, MARKERS};
use tickd_proto::v1::{Color, Marker, MarkerKind, Markers};
use wildmatch::WildMatch;

use crate::door::values::{choice, color, each, name, number, vector};
use crate::limits::{COORDINATE_M, MARKER_SIZE, MAX_MARKER_TEXT_BYTES, MAX_WILDCARD_PATTERNS};

const YELLOW: Color = Color { red: 255, green: 210, blue: 0, alpha: Some(255) };

/// Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct MarkerSet {
    markers: RedBlackTreeMapSync<String, Marker>,
    points: usize,
    version: u64,
}

impl MarkerSet {
    /// Removes, and then adds: all of it, or none.
    pub fn change(&mut self, remove: &[String], markers: Vec<Marker>) -> Result<(), Fault> {
        let (patterns, names): (Vec<_>, Vec<_>) = remove.iter().partition(|it| it.contains(['*', '?']));
        if patterns.len() > MAX_WILDCARD_PATTERNS {
            return Err(Fault::invalid(
                "remove",
                format!("must hold at most {MAX_WILDCARD_PATTERNS} wildcard patterns"),
            ));
        }
        remove.iter().try_for_each(|pattern| name("remove", pattern))?;
        let patterns: Vec<_> = patterns.into_iter().map(|it| WildMatch::new(it)).collect();
        let matched = patterns.iter().flat_map(|pattern| self.markers.keys().filter(|name| pattern.matches(name)));
        let mut changed = Self { version: self.version + 1, ..self.clone() };
        names.into_iter().chain(matched).for_each(|name| changed.remove(name));
        for marker in each("markers", markers, &mut Vec::new(), |marker, _| admit(marker))? {
            changed.remove(&marker.name);
            changed.points += marker.points.len();
            changed.markers.insert_mut(marker.name.clone(), marker);
        }
        let fits = MARKERS.check(changed.markers.size()).and_then(|()| MARKER_POINTS.check(changed.points));
        fits.map_err(|fault| fault.within("markers"))?;
        *self = changed;
        Ok(())
    }

    pub fn clear(&mut self) {
        *self = Self { version: self.version + 1, ..Self::default() };
    }

    /// Rises with each change.
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn to_message(&self) -> Markers {
        Markers { markers: self.markers.values().cloned().collect() }
    }

    fn remove(&mut self, name: &str) {
        self.points -= self.markers.get(name).map_or(0, |marker| marker.points.len());
        self.markers.remove_mut(name);
    }
}

fn admit(marker: Marker) -> Result<Marker, Fault> {
    name("name", &marker.name)?;
    if !marker.body.is_empty() {
        name("body", &marker.body)?;
    }
    let count = marker.points.len();
    let (size, wanted) = match choice("kind", marker.kind)? {
        MarkerKind::Unspecified => return Err(Fault::invalid("kind", "is required")),
        MarkerKind::Points => (6.0, (count == 0).then_some("at least one point")),
        MarkerKind::Path => (2.0, (count == 0).then_some("at least one point")),
        MarkerKind::Lines | MarkerKind::Arrows => (2.0, (count == 0 || count % 2 == 1).then_some("pairs of points")),
        MarkerKind::Text => (14.0, (count != 1).then_some("one point")),
    };
    if let Some(wanted) = wanted {
        return Err(Fault::invalid("points", format!("must hold {wanted}, but holds {count}")));
    }
    each("points", marker.points.clone(), &mut Vec::new(), |point, _| vector("", Some(point), COORDINATE_M))?;
    if marker.kind() != MarkerKind::Text && !marker.text.is_empty() {
        return Err(Fault::invalid("text", "is only for a marker of the kind text").with_text(&marker.text));
    }
    if marker.text.len() > MAX_MARKER_TEXT_BYTES {
        return Err(
            Fault::invalid("text", format!("must be at most {MAX_MARKER_TEXT_BYTES} bytes")).with_text(&marker.text)
        );
    }
    Ok(Marker {
        color: Some(color("color", marker.color.unwrap_or(YELLOW))?),
        size: Some(number("size", marker.size.unwrap_or(size), MARKER_SIZE)?),
        ..marker
    })
}
