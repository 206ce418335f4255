"""Price files, venue snapshots and seeded generators."""
