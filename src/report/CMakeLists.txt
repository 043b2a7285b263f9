sizediff_stage(report USES explain NEEDS json zlib)
