sizediff_stage(read USES names NEEDS archive dw flatbuffers lz4 zlib zstd)
