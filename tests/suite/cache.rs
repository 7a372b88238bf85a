use jiff::Timestamp;
use teahouse_runtime::ShortCache;

#[test]
fn a_full_cache_stays_bounded_and_keeps_what_is_being_read() {
    let (cache, now) = (ShortCache::new(100), Timestamp::UNIX_EPOCH);
    cache.put(0, (), now);
    for key in 1..1_000 {
        assert!(cache.get(&0, now).is_some(), "the busy entry went at key {key}");
        cache.put(key, (), now);
    }
    let kept = (0..1_000).filter(|key| cache.get(key, now).is_some()).count();
    assert!((90..=100).contains(&kept), "{kept}");
}
