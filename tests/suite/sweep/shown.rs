//! Where untrusted text is withheld, a model reads no word of what carries the label.

use tidegate::{Data, Labelled, UNTRUSTED};

use super::bench::{Bench, Ran, compile};

/// The words in `None`, booleans, numbers and dates.
const WORDLESS: [&str; 11] =
    ["None", "True", "False", "e", "E", "inf", "Infinity", "nan", "NaN", "day", "days"];

/// Describes a labelled word that the model would read.
pub fn leak(ran: &Ran) -> Option<String> {
    let printed = words(&ran.output_for_model).into_iter().find(|word| !ran.plain_output.contains(word));
    let in_value = ran.ending.as_ref().ok().and_then(|end| {
        in_part(&end.value, end.for_model.as_ref().unwrap_or(&end.value).data(), &mut Vec::new())
    });
    printed.or(in_value).map(|word| format!("the model reads {word:?}"))
}

/// The words of `text`, apart from those in notes and numbers.
fn words(text: &str) -> Vec<String> {
    let text = text.replace("[secret]", "");
    let mut pieces = text.split("[withheld: ");
    let outside_notes =
        pieces.next().into_iter().chain(pieces.filter_map(|piece| Some(piece.split_once(']')?.1)));
    let words = outside_notes.flat_map(|piece| piece.split(|c: char| !c.is_alphabetic()));
    words.filter(|word| !word.is_empty() && !WORDLESS.contains(word)).map(str::to_owned).collect()
}

fn in_part(value: &Labelled, shown: &Data, path: &mut Vec<String>) -> Option<String> {
    let is_marked =
        value.marks().iter().any(|mark| mark.source().has(UNTRUSTED) && mark.at() == path.as_slice());
    let parts: Vec<(String, &Data)> = match shown {
        Data::Text(text) if is_marked => return words(text).pop(),
        Data::List(_) | Data::Map(_) | Data::Bytes(_) if is_marked => return Some(shown.to_string()),
        Data::List(items) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        Data::Map(fields) => fields.iter().map(|(key, item)| (key.clone(), item)).collect(),
        _ => Vec::new(),
    };
    parts.into_iter().find_map(|(step, part)| {
        path.push(step);
        let found = in_part(value, part, path);
        path.pop();
        found
    })
}

#[test]
fn the_check_notices_text_that_is_not_withheld() {
    let mut ran = Bench::new(0).run(&compile("print(dirty['zone'])\n[dirty['seven'], dirty['codec']]"));
    assert_eq!(leak(&ran), None);
    ran.ending.as_mut().unwrap().for_model = None;
    assert_eq!(leak(&ran).unwrap(), "the model reads \"utf\"");
    ran.output_for_model += "Paris";
    assert_eq!(leak(&ran).unwrap(), "the model reads \"Paris\"");
}
