//! Command lines as a shell writes them.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use anyhow::{Context, Result};

/// Splits a line into words, or returns `None` if a quote is left open.
pub fn split(line: &[u8]) -> Option<Vec<OsString>> {
    let words = shlex::bytes::split(line)?;
    Some(words.into_iter().map(OsString::from_vec).collect())
}

/// The command in an environment variable, if it holds one.
pub fn from_env(variable: &str) -> Result<Option<Vec<OsString>>> {
    let value = std::env::var_os(variable).unwrap_or_default();
    let words = split(value.as_bytes());
    let words = words.with_context(|| format!("{variable}={value:?}: a quote is not closed"))?;
    Ok(Some(words).filter(|words| !words.is_empty()))
}

/// A line that a shell splits into `words`.
///
/// Plain words stay bare, because scripts often split such a line at spaces alone.
pub fn quote(words: &[OsString]) -> Result<Vec<u8>> {
    let plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_+=,./:@".contains(byte);
    let mut quoted = Vec::new();
    for word in words.iter().map(|word| word.as_bytes()) {
        if !word.is_empty() && word.iter().all(plain) {
            quoted.push(word.into());
        } else {
            quoted.push(shlex::bytes::try_quote(word)?);
        }
    }
    Ok(quoted.join(&b' '))
}
