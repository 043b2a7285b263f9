sizediff_stage(read USES names NEEDS dw zlib zstd)
