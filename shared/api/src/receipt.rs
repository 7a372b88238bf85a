//! Receipts: which hot list a reader was served, signed so that their report of it can be trusted.

use serde::{Deserialize, Serialize};
use teahouse_domain::{
    Day, Invalid, UserId,
    ranking::{Arm, Scope},
};

use crate::{Result, Services};

/// A receipt includes its day, so that a report that is retried after midnight counts once.
#[derive(Serialize, Deserialize)]
pub struct Receipt {
    pub scope: Scope,
    pub day: Day,
    pub arm: Option<Arm>,
}

impl Receipt {
    pub fn seal(&self, api: &Services, reader: &UserId) -> Result<String> {
        api.cursors.seal(&format!("receipt/{reader}"), self)
    }

    pub fn open(api: &Services, reader: &UserId, text: &str) -> Result<Self> {
        let opened = api.cursors.open::<Self>("receipt", &format!("receipt/{reader}"), text);
        let (code, detail) = match opened {
            Ok(receipt) if receipt.day >= api.today().previous() => return Ok(receipt),
            Ok(_) => ("receipt_expired", "receipt: is from before yesterday"),
            Err(_) => ("invalid_receipt", "receipt: was altered, or was given to another user"),
        };
        Err(Invalid::new(code, detail).into())
    }
}
