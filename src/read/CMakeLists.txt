sizediff_stage(read USES names NEEDS dw flatbuffers zlib zstd)
