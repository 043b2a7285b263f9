sizediff_stage(api USES ci)
