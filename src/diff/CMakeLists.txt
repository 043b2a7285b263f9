sizediff_stage(diff USES ledger)
