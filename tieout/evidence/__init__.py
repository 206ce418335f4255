"""Records, contracts, the journal and digests: the ground that everything else stands on."""
