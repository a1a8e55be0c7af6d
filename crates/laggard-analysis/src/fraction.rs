use std::str::FromStr;

use serde::{Deserialize, Deserializer};

/// A share that people write as `5%` or `0.05`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fraction(pub f64);

impl FromStr for Fraction {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let percent = text.trim().strip_suffix('%');
        match percent.unwrap_or(text).trim().parse::<f64>() {
            Ok(value @ 0.0..f64::INFINITY) if percent.is_some() => Ok(Self(value / 100.0)),
            Ok(value @ 0.0..1.0) => Ok(Self(value)),
            Ok(value @ 1.0..) => {
                Err(format!("{value} could be a percentage or a factor; write \"{value}%\" or a fraction below 1"))
            }
            _ => Err(format!("`{text}` is not a share such as 5% or 0.05")),
        }
    }
}

impl<'de> Deserialize<'de> for Fraction {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let value = toml::Value::deserialize(input)?;
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse).map_err(serde::de::Error::custom)
    }
}
