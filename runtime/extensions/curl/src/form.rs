//! Arrays as `CURLOPT_POSTFIELDS`, with `CURLFile` and `CURLStringFile`.

use std::rc::Rc;

use sengi_core::process::system::c_string;
use sengi_core::{Array, Class, Object, Path, Resource, Str, Throws, Value, basedir, builtin};
use sengi_files::wrapper::registry::scheme_of;
use sengi_files::{Stream, path, status};
use sengi_libcurl::{Content, Part, Source};

use crate::handle::Handle;

/// A file that is not there fails the transfer, and not the setting of the option.
struct Upload {
    opened: Option<Resource>,
}

impl Upload {
    fn new(url: Str) -> Throws<Upload> {
        let may_exist = scheme_of(&url).is_some() || status::quietly(&url)?.is_some();
        let opened = if may_exist { sengi_files::open(&url, b"rb", false, None)? } else { None };
        Ok(Upload { opened: opened.map(|opened| opened.resource) })
    }

    fn stream(&self) -> Option<Rc<Stream>> {
        sengi_core::error::check_pending().ok()?;
        self.opened.as_ref()?.state()
    }
}

impl Source for Upload {
    fn size(&self) -> Option<i64> {
        Some(self.stream()?.device.status().ok()??.field("size")).filter(|&size| size > 0)
    }

    fn read(&self, into: &mut [u8]) -> Option<usize> {
        let bytes = self.stream()?.read(into.len()).ok()??;
        into[..bytes.len()].copy_from_slice(&bytes);
        Some(bytes.len())
    }

    fn seek(&self, offset: i64, whence: i32) -> bool {
        self.stream().is_some_and(|stream| stream.seek(offset, whence.into()).is_ok_and(|has_moved| has_moved))
    }
}

fn file_part(name: &Str, file: &Object) -> Throws<Option<Part>> {
    let field = |name: &str| file.get(&name.into(), None)?.to_str();
    let (mut file_name, mut media_type) = (field("postname")?, field("mime")?);
    let content = if file.is_a("CURLFile") {
        let url = field("name")?;
        if scheme_of(&url).is_none() && !basedir::check(&url)? {
            return Ok(None);
        }
        if file_name.is_empty() {
            file_name = path::last_part(&url).into();
        }
        if media_type.is_empty() {
            media_type = "application/octet-stream".into();
        }
        Content::Source(Box::new(Upload::new(url)?))
    } else {
        Content::Bytes(field("data")?.to_vec())
    };
    Ok(Some(Part {
        name: c_string(name),
        file_name: Some(c_string(&file_name)),
        media_type: Some(c_string(&media_type)),
        content,
    }))
}

pub fn set(handle: &Handle, fields: &Array) -> Throws<bool> {
    let mut parts = Vec::new();
    for (name, value) in fields.iter() {
        let name = name.to_str();
        if let Some(file) = value.as_object().filter(|object| object.is_a("CURLFile") || object.is_a("CURLStringFile"))
        {
            let Some(part) = file_part(&name, file)? else { return Ok(false) };
            parts.push(part);
            continue;
        }
        for value in value.as_array().cloned().unwrap_or_else(|| Array::of([value.clone()])).values() {
            parts.push(Part {
                name: c_string(&name),
                file_name: None,
                media_type: None,
                content: Content::Bytes(value.to_str()?.to_vec()),
            });
        }
    }
    Ok(handle.note(handle.easy.set_form(parts)))
}

#[builtin(name = "CURLFile::__construct", returns = "")]
fn construct(
    this: &Object,
    filename: Path,
    #[default(null)] mime_type: Option<&Str>,
    #[default(null)] posted_filename: Option<&Str>,
) -> Throws<()> {
    for (property, text) in [("name", Some(filename.0)), ("mime", mime_type), ("postname", posted_filename)] {
        text.map(|text| this.set(&property.into(), Value::from(text), None)).transpose()?;
    }
    Ok(())
}

#[builtin(returns = "CURLFile")]
fn curl_file_create(
    filename: Path,
    #[default(null)] mime_type: Option<&Str>,
    #[default(null)] posted_filename: Option<&Str>,
) -> Throws<Object> {
    let file = Class::builtin("CURLFile").instantiate_builtin();
    construct(&file, filename, mime_type, posted_filename).map(|()| file)
}
