sizediff_stage(ledger USES attribute NEEDS zstd)
