sizediff_stage(explain USES diff NEEDS yaml)
