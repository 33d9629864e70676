//! The images in a report's value, for a host that can show a model more than text.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tidegate_capability::Data;

use super::Report;

const MOST_IMAGES: usize = 8;
const LONGEST_IMAGE: usize = 5 << 20;
const KINDS: [&str; 4] = ["image/gif", "image/jpeg", "image/png", "image/webp"];

/// One of MCP's image blocks.
#[derive(Debug, PartialEq, Eq)]
pub struct Image {
    /// In base64.
    pub data: String,
    /// Such as `image/png`.
    pub mime_type: String,
}

impl Report {
    /// [`render`](Self::render), with the data of the value's image blocks taken out and given apart.
    /// An image is given only if the text shows the note in its place, so one that is kept from the model stays so.
    #[doc(hidden)]
    pub fn render_with_images(mut self, max_bytes: usize) -> (String, Vec<Image>) {
        let (before, mut images) = (self.render(max_bytes), Vec::new());
        self.ending.value = std::mem::take(&mut self.ending.value).map(|mut data| {
            take(&mut data, &mut images);
            data
        });
        if images.is_empty() {
            return (before, images);
        }
        let text = self.render(max_bytes);
        // A script can print such a note by itself.
        let is_shown =
            |number: &usize| text.matches(&note(*number)).count() > before.matches(&note(*number)).count();
        images.truncate((1..=images.len()).take_while(is_shown).count());
        (text, images)
    }
}

fn note(number: usize) -> String {
    format!("[image {number}, attached]")
}

fn take(data: &mut Data, images: &mut Vec<Image>) {
    let number = image_in(data).and_then(|image| {
        let known = images.iter().position(|other| *other == image);
        if known.is_none() && images.len() < MOST_IMAGES {
            images.push(image);
            return Some(images.len());
        }
        Some(known? + 1)
    });
    match data {
        Data::List(items) => items.iter_mut().for_each(|item| take(item, images)),
        Data::Map(fields) => fields.iter_mut().for_each(|(key, field)| match number {
            Some(number) if key == "data" => *field = note(number).into(),
            _ => take(field, images),
        }),
        _ => {}
    }
}

/// A client may fail the whole conversation over an image that its model can't take.
fn image_in(block: &Data) -> Option<Image> {
    let field = |name| block.get(name)?.as_str();
    let (data, mime_type) = (field("data")?, field("mimeType")?);
    let is_image = field("type")? == "image"
        && KINDS.contains(&mime_type)
        && (1..=LONGEST_IMAGE).contains(&data.len())
        && BASE64_STANDARD.decode(data).is_ok();
    is_image.then(|| Image { data: data.to_owned(), mime_type: mime_type.to_owned() })
}
