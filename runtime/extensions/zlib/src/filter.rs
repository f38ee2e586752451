//! The stream filters `zlib.deflate` and `zlib.inflate`.

use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;
use std::rc::Rc;

use sengi_core::error::{notice, warning};
use sengi_core::{Array, Str, Throws, Value, View, register};
use sengi_files::filter::{self, Creation, FACTORIES, Factory, Filter, Verdict};
use sengi_libz::{Deflater, Flush, Inflater, Status, Tuning, window};

register!(FACTORIES, Factory, Factory { pattern: "zlib.*", create });

/// The size of the buckets that come out, which a program's own filter further on can see.
const BUCKET_SIZE: usize = 0x8000;

fn create(name: &Str, params: Option<&Value>) -> Creation {
    let options = match params.map(Value::view) {
        Some(View::Array(options)) => options.clone(),
        Some(View::Object(options)) => options.to_array()?,
        _ => Array::new(),
    };
    match name.lowercase().as_bytes() {
        b"zlib.inflate" => {
            let inflater = Inflater::new(window_option(&options, window::ZLIB_OR_GZIP)?);
            Ok(inflater.map(|inflater| Rc::new(Expander { inflater: inflater.into(), has_ended: false.into() }) as _))
        }
        b"zlib.deflate" => {
            let deflater = Deflater::new(tuning(&options, params)?);
            Ok(deflater.map(|deflater| Rc::new(Compressor { deflater: deflater.into(), is_flushed: true.into() }) as _))
        }
        _ => Ok(None),
    }
}

/// A number that is out of range gets a warning, and counts as missing.
fn within(given: Option<Value>, range: RangeInclusive<i32>, complaint: &str) -> Throws<Option<i32>> {
    let Some(number) = given.map(|given| given.to_int()).transpose()? else { return Ok(None) };
    match i32::try_from(number) {
        Ok(number) if range.contains(&number) => Ok(Some(number)),
        _ => warning(format_args!("{complaint} ({number})")).map(|()| None),
    }
}

fn window_option(options: &Array, most: i32) -> Throws<i32> {
    let given = within(options.get("window"), window::RAW..=most, "Invalid parameter given for window size")?;
    Ok(given.unwrap_or(window::RAW))
}

fn tuning(options: &Array, params: Option<&Value>) -> Throws<Tuning> {
    let memory = within(options.get("memory"), 1..=9, "Invalid parameter given for memory level")?;
    let window = window_option(options, window::GZIP)?;
    let level = match params.map(Value::view) {
        None | Some(View::Array(_) | View::Object(_)) => options.get("level"),
        Some(View::Int(_) | View::Float(_) | View::String(_)) => params.cloned(),
        Some(_) => warning("Invalid filter parameter, ignored").map(|()| None)?,
    };
    let usual = Tuning::new(within(level, -1..=9, "Invalid compression level specified.")?.unwrap_or(-1), window);
    Ok(Tuning { memory: memory.unwrap_or(usual.memory), ..usual })
}

fn passed(output: &[u8], input: &[Str]) -> (Verdict, usize) {
    let buckets: Vec<_> = output.chunks(BUCKET_SIZE).map(Str::new).collect();
    let verdict = if buckets.is_empty() { Verdict::FeedMe } else { Verdict::PassOn(buckets) };
    (verdict, input.iter().map(|bucket| bucket.len()).sum())
}

struct Compressor {
    deflater: RefCell<Deflater>,
    is_flushed: Cell<bool>,
}

impl Filter for Compressor {
    fn pass(&self, buckets: Vec<Str>, flush: filter::Flush) -> Throws<(Verdict, usize)> {
        let (mut deflater, mut output) = (self.deflater.borrow_mut(), Vec::new());
        let each = match flush {
            filter::Flush::No => Flush::None,
            filter::Flush::Partial => Flush::Sync,
            filter::Flush::Final => Flush::Full,
        };
        for bucket in &buckets {
            if !deflater.deflate(bucket, each, &mut output).can_go_on() {
                return Ok((Verdict::Fatal, 0));
            }
            self.is_flushed.set(each != Flush::None);
        }
        if flush == filter::Flush::Final {
            deflater.deflate(b"", Flush::Finish, &mut output);
        } else if flush == filter::Flush::Partial && !self.is_flushed.replace(true) {
            deflater.deflate(b"", Flush::Sync, &mut output);
        }
        Ok(passed(&output, &buckets))
    }
}

struct Expander {
    inflater: RefCell<Inflater>,
    has_ended: Cell<bool>,
}

impl Filter for Expander {
    fn pass(&self, buckets: Vec<Str>, _flush: filter::Flush) -> Throws<(Verdict, usize)> {
        let mut output = Vec::new();
        for bucket in &buckets {
            if self.has_ended.get() {
                break;
            }
            let status = self.inflater.borrow_mut().inflate(&mut &bucket[..], Flush::Sync, &mut output, usize::MAX);
            self.has_ended.set(status == Status::END);
            if status != Status::END && !status.can_go_on() {
                notice(format_args!("zlib: {}", status.message()))?;
                return Ok((Verdict::Fatal, 0));
            }
        }
        Ok(passed(&output, &buckets))
    }
}
