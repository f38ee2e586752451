//! The entries under `.phar/`, in which tar and zip files hold what the phar format has fields for.

use std::io::Read;

use sengi_core::{Raw, Str};
use sengi_ext_zip::source::Fields;

use crate::Fallible;
use crate::archive::{Archive, Entry};
use crate::catalog::is_valid_alias;
use crate::signature::{Algorithm, Signature};

pub const SIGNATURE: &[u8] = b".phar/signature.bin";
const STUB: &[u8] = b".phar/stub.php";
const ALIAS: &[u8] = b".phar/alias.txt";
const METADATA: &[u8] = b".phar/.metadata.bin";
/// An entry's metadata is between these, with the entry's name.
const ENTRY_METADATA: [&[u8]; 2] = [b".phar/.metadata/", b"/.metadata.bin"];
/// These entries are read into memory, which a compressed one could fill. It is the limit of a phar's manifest.
pub const LARGEST: u64 = 100 << 20;

fn contents(archive: &Archive, name: &[u8], entry: &Entry) -> Fallible<Str> {
    if entry.size > LARGEST {
        return Err(format!("phar error: \"{}\" cannot be larger than 100 MB in phar \"{}\"", Raw(name), archive.path));
    }
    entry.bytes().map(Str::from).map_err(|failure| archive.damage(name, failure))
}

fn take(archive: &mut Archive, name: &[u8]) -> Fallible<Option<Str>> {
    archive.remove(name).map(|entry| contents(archive, name, &entry)).transpose()
}

/// Moves the magic entries into the archive's fields.
pub fn absorb(archive: &mut Archive) -> Fallible<()> {
    archive.stub = take(archive, STUB)?;
    archive.is_data = archive.stub.is_none();
    archive.alias = take(archive, ALIAS)?;
    if let Some(alias) = archive.alias.as_ref().filter(|alias| !is_valid_alias(alias)) {
        return Err(format!(
            "phar error: invalid alias \"{alias}\" in {}-based phar \"{}\"",
            archive.format.name(),
            archive.path
        ));
    }
    archive.metadata = take(archive, METADATA)?.or(archive.metadata.take());
    let [prefix, suffix] = ENTRY_METADATA;
    let names: Vec<_> = archive.below(&prefix[..prefix.len() - 1]).map(<[u8]>::to_vec).collect();
    for name in names {
        let metadata = take(archive, &name)?;
        if let Some(owner) = name[prefix.len()..].strip_suffix(suffix).and_then(|owner| archive.get_mut(owner)) {
            owner.metadata = metadata;
        }
    }
    Ok(())
}

pub fn verify(archive: &mut Archive, entry: &Entry, signed: &mut dyn Read) -> Fallible<()> {
    let bytes = contents(archive, SIGNATURE, entry)?;
    let mut fields = Fields(&bytes);
    let algorithm = fields.u32().and_then(|number| Algorithm::numbered(number.into()));
    let signature =
        algorithm.zip(fields.u32()).map(|(algorithm, _length)| Signature::new(algorithm, fields.0.to_vec()));
    let failed = |why: &str| {
        format!(
            "phar error: {}-based phar \"{}\" signature could not be verified: {why}",
            archive.format.name(),
            archive.path
        )
    };
    let signature = signature.ok_or_else(|| failed("broken or unsupported signature"))?;
    signature.verify(signed, &archive.path).map_err(|why| failed(&why))?;
    archive.signature = Some(signature);
    Ok(())
}

fn entry(bytes: &[u8]) -> Entry {
    Entry { permissions: 0o666, ..Entry::of_bytes(bytes) }
}

pub fn stub_and_alias(archive: &Archive) -> Vec<(Vec<u8>, Entry)> {
    let fields =
        if archive.is_data { Vec::new() } else { vec![(ALIAS, &archive.alias), (STUB, &archive.stub)] }.into_iter();
    fields.filter_map(|(name, bytes)| Some((name.to_vec(), entry(bytes.as_ref()?)))).collect()
}

pub fn metadata(archive: &Archive) -> Vec<(Vec<u8>, Entry)> {
    let of_entries = archive.in_order().into_iter().map(|(name, owner)| (ENTRY_METADATA.join(name), &owner.metadata));
    let all = [(METADATA.to_vec(), &archive.metadata)].into_iter().chain(of_entries);
    all.filter_map(|(name, bytes)| Some((name, entry(bytes.as_ref()?)))).collect()
}

pub fn signature(signature: &Signature) -> Entry {
    let numbers = [signature.algorithm as u32, signature.bytes.len() as u32].map(u32::to_le_bytes);
    entry(&[numbers.as_flattened(), &signature.bytes].concat())
}
