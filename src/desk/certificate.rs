//! The desk's certificate: the office's own, or one that it makes and keeps.

use std::io;
use std::path::Path;

use axum_server::tls_rustls::RustlsConfig;
use jiff::{ToSpan, ZonedDateTime};
use rcgen::{CertificateParams, DnType, ExtendedKeyUsagePurpose, KeyPair};
use serde::{Deserialize, Serialize};
use store::{Store, storage_error};
use supervision::{Code, Error, Result};

use super::Reach;

const FORMAT: u32 = 1;
/// Apple's devices refuse a certificate that lasts longer than 825 days.
const LIFE_DAYS: i64 = 820;
/// A start within this many days of its end makes a new one.
const RENEWAL_DAYS: i64 = 90;

#[derive(Serialize, Deserialize)]
struct Made {
    format: u32,
    ends: jiff::civil::Date,
    fingerprint: String,
    certificate: String,
    key: String,
}

impl Made {
    async fn config(&self) -> io::Result<RustlsConfig> {
        RustlsConfig::from_pem(self.certificate.clone().into(), self.key.clone().into()).await
    }
}

/// With the fingerprint of one that was made here.
pub async fn choose(reach: &Reach, store: &Store) -> Result<(Option<RustlsConfig>, Option<String>)> {
    if let Some((certificate, key)) = reach.tls_cert.as_ref().zip(reach.tls_key.as_ref()) {
        let config = RustlsConfig::from_pem_file(certificate, key).await.map_err(|cause| {
            let message = format!("{} and {} cannot be used: {cause}.", certificate.display(), key.display());
            Error::new(
                Code::BadConfig,
                message,
                "Both must be PEM, and the key must be the certificate's and have no passphrase.",
            )
        });
        return Ok((Some(config?), None));
    }
    if !reach.has_own_tls() {
        return Ok((None, None));
    }
    let names = Vec::from_iter(reach.names().iter().map(|name| name.trim_matches(['[', ']']).to_owned()));
    let path = store.certificates().join(format!("{}.json", store::short_digest(names.join(" "))));
    let today = ZonedDateTime::now().date();
    if let Some(kept) = kept(store, &path)?.filter(|it| today.saturating_add(RENEWAL_DAYS.days()) < it.ends)
        && let Ok(config) = kept.config().await
    {
        return Ok((Some(config), Some(kept.fingerprint)));
    }
    let failed = |cause| storage_error("keep a certificate in", &path, &cause);
    let made = make(names, today).map_err(io::Error::other).map_err(failed)?;
    let bytes = serde_json::to_vec_pretty(&made).map_err(io::Error::from);
    bytes.and_then(|bytes| store.disk.put(&path, &bytes, true)).map_err(failed)?;
    Ok((Some(made.config().await.map_err(failed)?), Some(made.fingerprint)))
}

/// `None` if there is none, or it is damaged. One that only cannot be read now is not given up, as browsers trust it.
fn kept(store: &Store, path: &Path) -> Result<Option<Made>> {
    match store.disk.read(path) {
        Ok(bytes) => Ok(serde_json::from_slice(&bytes).ok().filter(|it: &Made| it.format == FORMAT)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(storage_error("read the certificate", path, &cause)),
    }
}

fn make(names: Vec<String>, today: jiff::civil::Date) -> Result<Made, rcgen::Error> {
    let midnight = |date: jiff::civil::Date| {
        rcgen::date_time_ymd(date.year().into(), date.month().cast_unsigned(), date.day().cast_unsigned())
    };
    let (ends, key) = (today.saturating_add(LIFE_DAYS.days()), KeyPair::generate()?);
    let mut params = CertificateParams::new(names)?;
    params.distinguished_name.push(DnType::CommonName, "Filing desk");
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    (params.not_before, params.not_after) = (midnight(today.saturating_sub(2.days())), midnight(ends));
    let certificate = params.self_signed(&key)?;
    let fingerprint = store::digest(certificate.der());
    Ok(Made { format: FORMAT, ends, fingerprint, certificate: certificate.pem(), key: key.serialize_pem() })
}
