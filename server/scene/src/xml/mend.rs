//! Rewrites sloppy XML as sound XML. Every line keeps its number, and nearly every character its column.

use std::collections::HashSet;

/// Stands for the colon of a prefix, which then needs no declaration.
pub const COLON: &str = "\u{b7}";

/// What cannot be mended is left as it is, for the parser to refuse.
pub fn mend(text: &str) -> String {
    let text = text.replace(|it: char| it < ' ' && !matches!(it, '\t' | '\n'), " ");
    let mut mender = Mender { rest: &text, mended: String::new(), has_entities: text.contains("<!ENTITY") };
    let mut depth = 0_usize;
    while !mender.rest.is_empty() {
        let rest = mender.rest;
        let through = |end: &str| rest.find(end).map_or(rest.len(), |start| start + end.len());
        if rest.starts_with("<!--") {
            mender.blank(through("-->"));
        } else if rest.starts_with("<?") {
            mender.blank(through(">"));
        } else if rest.starts_with("<![CDATA[") {
            mender.keep(through("]]>"));
        } else if rest.starts_with("<!") {
            let has_subset = rest[..through(">")].contains('[');
            mender.keep(through(if has_subset { "]>" } else { ">" }));
        } else if rest.starts_with('<') {
            depth = depth.saturating_add_signed(mender.tag());
            if depth == 0 {
                break;
            }
        } else {
            let length = rest.find('<').unwrap_or(rest.len());
            if depth == 0 { mender.blank(length) } else { mender.escape(length) }
        }
    }
    mender.mended
}

struct Mender<'a> {
    rest: &'a str,
    mended: String,
    has_entities: bool,
}

impl<'a> Mender<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn length_until(&self, is_end: impl Fn(char) -> bool) -> usize {
        self.rest.find(is_end).unwrap_or(self.rest.len())
    }

    fn keep(&mut self, length: usize) {
        let taken = self.take(length);
        self.mended.push_str(taken);
    }

    fn keep_spaces(&mut self) {
        let length = self.length_until(|it| !it.is_whitespace());
        self.blank(length);
    }

    fn blank(&mut self, length: usize) {
        let taken = self.take(length);
        self.mended.extend(blanked(taken));
    }

    fn escape(&mut self, length: usize) {
        let taken = self.take(length);
        for (index, character) in taken.char_indices() {
            let is_reference = || {
                let known = ["&amp;", "&lt;", "&gt;", "&quot;", "&apos;", "&#"];
                self.has_entities || known.iter().any(|name| taken[index..].starts_with(name))
            };
            match character {
                '<' => self.mended.push_str("&lt;"),
                '&' if !is_reference() => self.mended.push_str("&amp;"),
                _ => self.mended.push(character),
            }
        }
    }

    fn name(&mut self) -> &'a str {
        let name = self.take(self.length_until(|it| it.is_whitespace() || matches!(it, '=' | '/' | '>' | '<')));
        self.mended.push_str(&name.replace(':', COLON));
        name
    }

    /// Mends one tag, and says how it changes the depth.
    fn tag(&mut self) -> isize {
        let is_closing = self.rest.starts_with("</");
        self.keep(if is_closing { 2 } else { 1 });
        self.keep_spaces();
        self.name();
        let mut seen = HashSet::new();
        loop {
            self.keep_spaces();
            if self.rest.starts_with("/>") {
                self.keep(2);
                return 0;
            }
            if self.rest.starts_with('>') {
                self.keep(1);
                return if is_closing { -1 } else { 1 };
            }
            if !self.mended.ends_with([' ', '\n']) {
                self.mended.push(' ');
            }
            let start = self.mended.len();
            let name = self.name();
            self.keep_spaces();
            if !self.rest.starts_with('=') {
                self.keep(self.rest.len());
                return 0;
            }
            self.keep(1);
            self.keep_spaces();
            self.value();
            if !seen.insert(name) {
                let repeated = self.mended.split_off(start);
                self.mended.extend(blanked(&repeated));
            }
        }
    }

    fn value(&mut self) {
        if let Some(quote) = self.rest.chars().next().filter(|it| matches!(it, '"' | '\'')) {
            self.keep(1);
            self.escape(self.length_until(|it| it == quote));
            self.keep(self.rest.len().min(1));
        } else {
            self.mended.push('"');
            self.escape(self.length_until(|it| it.is_whitespace() || matches!(it, '/' | '>')));
            self.mended.push('"');
        }
    }
}

fn blanked(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|it| if it == '\n' { it } else { ' ' })
}
