//! Finds the fatbins in an ELF file, and the PTX in a fatbin.
//!
//! A fatbin is a 16-byte header followed by entries, each with a header and one payload of PTX or
//! machine code. NVIDIA does not document the layout; the offsets are those that nvcc 12 and 13 write.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::{Error, Result, fail};

const SECTIONS: [&[u8]; 2] = [b".nv_fatbin", b"__nv_relfatbin"];
const MAGIC: usize = 0xba55_ed50;
const HEADER_SIZE: usize = 16;
const KIND_PTX: usize = 1;
const FLAG_LZ4: usize = 0x2000;
const FLAG_ZSTD: usize = 0x8000;
/// The compute capability that the stand-in reports.
const DEVICE_ARCHITECTURE: usize = 90;

pub struct Fatbin(Vec<u8>);

pub fn read_all(path: &Path) -> Result<Vec<Fatbin>> {
    let mut fatbins = Vec::new();
    for section in read_sections(&File::open(path)?, &SECTIONS)? {
        let mut rest = section.as_slice();
        // The linker may pad between the contributions of different objects.
        while let Some(start) = rest.iter().position(|&byte| byte != 0) {
            rest = &rest[start..];
            if number(rest, 0, 4)? != MAGIC {
                fail!("a fatbin section holds something else");
            }
            let size = HEADER_SIZE.saturating_add(number(rest, 8, 8)?);
            fatbins.push(Fatbin(slice(rest, 0, size)?.to_vec()));
            rest = &rest[size..];
        }
    }
    Ok(fatbins)
}

/// The stand-in needs it to find a static CUDA runtime.
pub fn has_symbol_table(path: &Path) -> Result<bool> {
    Ok(!read_sections(&File::open(path)?, &[b".symtab"])?.is_empty())
}

fn read_sections(file: &File, wanted: &[&[u8]]) -> Result<Vec<Vec<u8>>> {
    let file_size = file.metadata()?.len() as usize;
    let read = |offset: usize, size: usize| -> Result<Vec<u8>> {
        if offset.saturating_add(size) > file_size {
            fail!("this is not a whole 64-bit ELF file");
        }
        let mut bytes = vec![0; size];
        file.read_exact_at(&mut bytes, offset as u64)?;
        Ok(bytes)
    };
    let header = read(0, 64)?;
    if !header.starts_with(b"\x7fELF\x02\x01") {
        fail!("this is not a 64-bit little-endian ELF file");
    }
    let table = read(number(&header, 40, 8)?, 64 * number(&header, 60, 2)?)?;
    let contents = |section: &[u8]| read(number(section, 24, 8)?, number(section, 32, 8)?);
    let names = contents(slice(&table, 64 * number(&header, 62, 2)?, 64)?)?;
    let mut found = Vec::new();
    for section in table.chunks(64) {
        let name = names.get(number(section, 0, 4)?..).and_then(|rest| rest.split(|&byte| byte == 0).next());
        if name.is_some_and(|name| wanted.contains(&name)) {
            found.push(contents(section)?);
        }
    }
    Ok(found)
}

impl Fatbin {
    /// FNV-1a, which the stand-in computes too when the program registers this fatbin.
    pub fn fingerprint(&self) -> u64 {
        self.0
            .iter()
            .fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    }

    /// The newest PTX that the simulated device could run.
    pub fn ptx(&self) -> Result<Option<String>> {
        let mut best: Option<(usize, &[u8])> = None;
        let mut rest = &self.0[HEADER_SIZE..];
        while !rest.is_empty() {
            let entry = slice(rest, 0, number(rest, 4, 4)?.max(64).saturating_add(number(rest, 8, 8)?))?;
            let architecture = number(entry, 28, 4)?;
            if number(entry, 0, 2)? == KIND_PTX
                && architecture <= DEVICE_ARCHITECTURE
                && best.is_none_or(|(other, _)| other < architecture)
            {
                best = Some((architecture, entry));
            }
            rest = &rest[entry.len()..];
        }
        best.map(|(_, entry)| unpack(entry)).transpose()
    }
}

fn unpack(entry: &[u8]) -> Result<String> {
    let payload = &entry[number(entry, 4, 4)?..];
    let compressed = slice(payload, 0, number(entry, 16, 4)?)?;
    let flags = number(entry, 40, 8)?;
    let damaged = |error: &dyn std::fmt::Display| Error(format!("compressed PTX is damaged: {error}"));
    let mut text = Vec::new();
    if flags & FLAG_ZSTD != 0 {
        let mut decoder =
            ruzstd::decoding::StreamingDecoder::new(compressed).map_err(|error| damaged(&error))?;
        decoder.read_to_end(&mut text).map_err(|error| damaged(&error))?;
    } else if flags & FLAG_LZ4 != 0 {
        text = lz4_flex::block::decompress(compressed, number(entry, 56, 8)?)
            .map_err(|error| damaged(&error))?;
    } else {
        text.extend(payload);
    }
    Ok(String::from_utf8_lossy(&text).trim_end_matches('\0').to_owned())
}

fn slice(bytes: &[u8], offset: usize, size: usize) -> Result<&[u8]> {
    match bytes.get(offset..offset.saturating_add(size)) {
        Some(part) => Ok(part),
        None => fail!("a header points outside its file or fatbin"),
    }
}

fn number(bytes: &[u8], offset: usize, size: usize) -> Result<usize> {
    Ok(slice(bytes, offset, size)?.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte)))
}
