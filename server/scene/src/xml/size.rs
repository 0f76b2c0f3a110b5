//! Holds a text to the limits before it is parsed, since the parser recurses and keeps every element.

use tickd_proto::Fault;
use tickd_proto::limits::{XML_ELEMENTS, XML_NESTING};

/// The error has the offset of the element that is too many or too deep.
pub fn check(text: &str) -> Result<(), (usize, Fault)> {
    let (mut at, mut depth, mut elements) = (0, 0_usize, 0_usize);
    while let Some(start) = text[at..].find('<').map(|offset| at + offset) {
        let rest = &text[start..];
        let past = |end: &str| rest.find(end).map_or(rest.len(), |offset| offset + end.len());
        let length = match rest.as_bytes().get(1) {
            Some(b'!') if rest.starts_with("<!--") => past("-->"),
            Some(b'!') if rest.starts_with("<![CDATA[") => past("]]>"),
            Some(b'!') => 1,
            Some(b'?') => past("?>"),
            Some(b'/') => {
                depth = depth.saturating_sub(1);
                1
            }
            _ => {
                elements += 1;
                XML_ELEMENTS.check(elements).and_then(|()| XML_NESTING.check(depth + 1)).map_err(|it| (start, it))?;
                let length = tag_length(rest);
                depth += usize::from(!rest[..length].ends_with("/>"));
                length
            }
        };
        at = start + length;
    }
    Ok(())
}

/// Up to its `>`, which an attribute's value may hold too, or to the next `<` if it has none.
fn tag_length(tag: &str) -> usize {
    let mut quote = None;
    for (index, byte) in tag.bytes().enumerate().skip(1) {
        match (quote, byte) {
            (None, b'>') => return index + 1,
            (None, b'<') => return index,
            (None, b'"' | b'\'') => quote = Some(byte),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
    }
    tag.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_open_elements_count_as_depth() {
        let deep = XML_NESTING.size() + 1;
        for flat in ["<a/>", "<a></a>", "<!-- <a> -->", "<![CDATA[<a>]]>", "<?a <b> ?>", "<a b='>'/>"] {
            assert_eq!(check(&flat.repeat(deep)), Ok(()), "{flat}");
        }
        for open in ["<a>", "<a b='/>'>", "<a><!-- </a> -->"] {
            assert_eq!(check(&open.repeat(deep - 1)), Ok(()), "{open}");
            assert_eq!(check(&open.repeat(deep)), Err((open.len() * (deep - 1), XML_NESTING.exceeded())), "{open}");
        }
    }
}
