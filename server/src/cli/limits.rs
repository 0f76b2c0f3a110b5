//! The flag `--limit`, and the verb that lists the limits.

use std::collections::BTreeMap;

use anyhow::{Context, anyhow};
use bytesize::ByteSize;
use clap::Args;
use serde_json::json;
use tickd_proto::limits::{ALL, Limit, NO_CEILING, Unit};

use super::{print, table};

const VARIABLE: &str = "TICKD_LIMITS";

#[derive(Args)]
pub struct LimitFlags {
    /// Set a limit, as in bodies=100000 or file-bytes=1GiB; `tickd limits` lists them. May be given more than once
    /// [env: TICKD_LIMITS]
    #[arg(long = "limit", value_name = "NAME=VALUE", value_delimiter = ',')]
    limits: Vec<String>,
}

impl LimitFlags {
    /// Must come before anything that reads a limit. The flags add to the variable, where clap would drop it.
    pub fn set(&self) -> anyhow::Result<()> {
        let variable = std::env::var_os(VARIABLE).unwrap_or_default().to_string_lossy().into_owned();
        let inherited = variable.split(',').filter(|it| !it.trim().is_empty()).map(|it| (VARIABLE, it));
        let mut chosen = BTreeMap::new();
        for (source, setting) in inherited.chain(self.limits.iter().map(|it| ("--limit", it.as_str()))) {
            let (limit, value) = parse(setting).context(source)?;
            chosen.insert(limit.name(), (limit, value, source));
        }
        chosen.into_values().try_for_each(|(limit, value, source)| limit.set(value).context(source))
    }
}

fn parse(setting: &str) -> anyhow::Result<(&'static Limit, u64)> {
    let (name, text) = setting.split_once('=').with_context(|| format!("{setting:?} is not NAME=VALUE"))?;
    let (limit, text) = (Limit::named(name.trim())?, text.trim());
    let (value, wanted) = match limit.unit {
        Unit::Bytes => (text.parse().ok().map(|size: ByteSize| size.as_u64()), "a size, such as 64MiB"),
        Unit::Count | Unit::Seconds => (text.parse().ok(), "a whole number"),
    };
    value.map(|value| (limit, value)).ok_or_else(|| anyhow!("{} = {text:?}: must be {wanted}", limit.name()))
}

#[derive(Args)]
pub struct Limits {
    #[command(flatten)]
    limits: LimitFlags,
    /// Print them as JSON
    #[arg(long)]
    json: bool,
}

impl Limits {
    pub fn run(self) -> anyhow::Result<()> {
        self.limits.set()?;
        if self.json {
            return Ok(print(serde_json::Value::from_iter(ALL.iter().map(|it| as_json(it))))?);
        }
        let row = |it: &&Limit| {
            let ceiling = ceiling(it).map_or("-".to_owned(), |most| it.show(most));
            [it.name().to_owned(), it.show(it.get()), ceiling, it.meaning.to_owned()]
        };
        Ok(print(table::aligned(["NAME", "VALUE", "CEILING", "LIMITS"], ALL.iter().map(row)))?)
    }
}

fn ceiling(limit: &Limit) -> Option<u64> {
    Some(limit.ceiling).filter(|&it| it != NO_CEILING)
}

fn as_json(limit: &Limit) -> serde_json::Value {
    let unit = match limit.unit {
        Unit::Count => "count",
        Unit::Bytes => "bytes",
        Unit::Seconds => "seconds",
    };
    json!({
        "name": limit.name(),
        "value": limit.get(),
        "default": limit.default,
        "ceiling": ceiling(limit),
        "unit": unit,
        "meaning": limit.meaning,
    })
}
