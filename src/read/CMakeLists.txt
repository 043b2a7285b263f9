sizediff_stage(read USES names NEEDS lief dw zlib zstd)
