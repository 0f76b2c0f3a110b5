//! Lists of numbers, as people and exporters write them.

/// `N` numbers, and what had to be forgiven to read them.
pub fn parse<const N: usize>(text: &str) -> Option<([f64; N], Option<&'static str>)> {
    let text = text.replace('\u{2212}', "-");
    let spaced: Vec<_> = text.split_whitespace().collect();
    let is_decimal = |word: &&str| word.matches(',').count() <= 1 && !word.starts_with(',') && !word.ends_with(',');
    let (words, mut repair): (Vec<_>, _) = if !text.contains(',') {
        (spaced.into_iter().map(Into::into).collect(), None)
    } else if spaced.len() == N && spaced.iter().all(is_decimal) {
        (spaced.iter().map(|word| word.replace(',', ".")).collect(), Some("has commas, taken as decimal points"))
    } else {
        let words: Vec<_> = text.replace(',', " ").split_whitespace().map(String::from).collect();
        // With any other count, some of the commas may be decimal points.
        (Some(words).filter(|words| words.len() == N)?, Some("has commas, taken as spaces"))
    };

    let mut numbers = Vec::new();
    for word in &words {
        numbers.push(word.parse().ok().or_else(|| {
            repair = Some("has a stray character after a number, which is ignored");
            word.trim_end_matches(['f', 'F', '.', ';', '}', ')']).parse().ok()
        })?);
    }
    if numbers.len() > N {
        repair = Some("has too many numbers, and the last are ignored");
    }
    Some((*numbers.first_chunk()?, repair))
}
