sizediff_stage(read USES names NEEDS archive dw flatbuffers zlib zstd)
