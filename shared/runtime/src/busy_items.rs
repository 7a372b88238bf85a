//! Caches the records that every request or message of a spike needs, such as its post.
//!
//! One key would otherwise get more reads than a partition allows. Only a busy record is cached,
//! and any other is read fresh.

use std::sync::Arc;

use jiff::Timestamp;
use teahouse_store::{Read, Record, Result, Store};

use crate::{RequestRates, ShortCache};

/// The cache is small, because each record can be 400 KB.
const BUSY_TARGETS: usize = 32;

pub struct BusyItemCache<T: Record> {
    demand: RequestRates<T::Id>,
    busy: ShortCache<T::Id, Option<Arc<T>>>,
}

impl<T: Record> Default for BusyItemCache<T> {
    fn default() -> Self {
        Self { demand: RequestRates::default(), busy: ShortCache::new(BUSY_TARGETS) }
    }
}

impl<T: Record> BusyItemCache<T> {
    pub async fn get(&self, store: &Store, id: T::Id, now: Timestamp) -> Result<Option<Arc<T>>> {
        let load = async { Ok(store.get::<T>(&id, Read::Strong).await?.map(Arc::new)) };
        if self.demand.is_busy(id.clone(), now) {
            return self.busy.get_or_load(&id, now, load).await;
        }
        load.await
    }
}
