# Written anew at every start.
cluster_name: scheduler-local
partitioner: org.apache.cassandra.dht.Murmur3Partitioner
endpoint_snitch: GossipingPropertyFileSnitch
dynamic_snitch: ${clustered}
num_tokens: 1
auto_bootstrap: ${bootstrap}
hinted_handoff_enabled: ${clustered}

listen_address: ${host}
storage_port: ${internalPort}
rpc_address: ${host}
native_transport_port: ${port}
seed_provider:
  - class_name: org.apache.cassandra.locator.SimpleSeedProvider
    parameters:
      - seeds: "${seeds}"

# With no replica to fall back on, periodic syncing loses acknowledged writes in a crash.
commitlog_sync: batch
# Bounds both the disk used and the replay after a crash.
commitlog_total_space: 1024MiB
auto_snapshot: false
# Direct writes are synced too, and cost less than a mapped file's page faults.
commitlog_disk_access_mode: ${commitLogAccess}
# Commits share the disk with flushes and compactions, and would stall behind one large sync.
trickle_fsync: true
trickle_fsync_interval: 2MiB

# The formats of Cassandra 5, which look up an absent row in about half the time.
storage_compatibility_mode: NONE
sstable:
  selected_format: bti
column_index_size: 1KiB
memtable:
  configurations:
    default:
      class_name: TrieMemtable
memtable_allocation_type: offheap_objects
default_compaction:
  class_name: UnifiedCompactionStrategy
  parameters:
    # Most rows are never read, so it pays to merge files seldom.
    scaling_parameters: T8

# Nothing here uses these caches.
key_cache_size: 0MiB
counter_cache_size: 0MiB

# The default provider is a native library that the Maven artifact leaves out.
crypto_provider:
  - class_name: org.apache.cassandra.security.JREProvider
