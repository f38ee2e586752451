//! Keeps the machine code of a program's functions from one build to the next.
//!
//! There is a file for each script and set of options, which holds what its last build used. The chain works out
//! the keys, so a build is the same with the cache and without it. Whatever goes wrong costs only time.

mod stored;

use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use sengi_abi::module::digest;
use sengi_cache::Folder;
use sengi_passes::chain::Store;
use sengi_passes::machine::encode::Code;

use crate::Options;
use crate::runtime::Runtime;

const LARGEST_FOLDER: u64 = 1 << 30;
/// Fewer functions compile about as fast as their file is written.
const FEWEST_FUNCTIONS: usize = 200;
/// The file is written anew once one function in so many is missing from it. Until then, compiling those is cheaper.
const STALE_SHARE: usize = 32;
/// A record is a key, the length of its code, and the code.
const KEY: usize = size_of::<u128>();
const LENGTH: usize = size_of::<u32>();

pub struct BuildCache {
    folder: Folder,
    name: u128,
    earlier: Vec<u8>,
    /// Where each record is in `earlier`.
    records: FxHashMap<u128, Range<usize>>,
    symbols: stored::Shared,
    used: Mutex<Used>,
}

/// The records of this build.
#[derive(Default)]
struct Used {
    found: Vec<Range<usize>>,
    added: Vec<Vec<u8>>,
}

impl BuildCache {
    /// `None` where there is no cache, or where something has to see every function go through the chain.
    pub fn open(script: &Path, options: &Options, runtime: &Runtime) -> Option<BuildCache> {
        if !options.cache || options.verify || options.debug || options.explain || !options.insertions.is_empty() {
            return None;
        }
        // The runtime holds the chain, so its digest stands for the compiler's.
        let identity = format!("{:?}", (runtime.digest, std::path::absolute(script).ok()?, options));
        let (folder, name) = (Folder::named("build", LARGEST_FOLDER)?, digest(identity.as_bytes()));
        let earlier = folder.read(name).map(|(_, records)| records).unwrap_or_default();
        Some(BuildCache {
            folder,
            name,
            records: records_in(&earlier),
            earlier,
            symbols: Mutex::default(),
            used: Mutex::default(),
        })
    }

    pub fn save(self) {
        let Used { found, added } = &*self.used();
        let count = found.len() + added.len();
        if count < FEWEST_FUNCTIONS || added.len() * STALE_SHARE < count {
            return;
        }
        let found = found.iter().map(|record| &self.earlier[record.clone()]);
        let records: Vec<_> = found.chain(added.iter().map(Vec::as_slice)).collect();
        if self.folder.write(self.name, &records).is_ok() {
            self.folder.trim().ok();
        }
    }

    fn used(&self) -> MutexGuard<'_, Used> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store for BuildCache {
    fn find(&self, key: u128) -> Option<Code> {
        let record = self.records.get(&key)?;
        self.used().found.push(record.clone());
        Some(stored::decode(&self.earlier[record.clone()][KEY + LENGTH..], &self.symbols))
    }

    fn keep(&self, key: u128, code: &Code) {
        let encoded = stored::encode(code);
        let record = [&key.to_le_bytes()[..], &(encoded.len() as u32).to_le_bytes(), &encoded].concat();
        self.used().added.push(record);
    }
}

fn records_in(bytes: &[u8]) -> FxHashMap<u128, Range<usize>> {
    let (mut records, mut start) = (FxHashMap::default(), 0);
    while let Some((key, rest)) = bytes[start..].split_first_chunk()
        && let Some(length) = rest.first_chunk()
    {
        let end = start + KEY + LENGTH + u32::from_le_bytes(*length) as usize;
        records.insert(u128::from_le_bytes(*key), start..end);
        start = end;
    }
    records
}
