sizediff_stage(ci USES report NEEDS curl json yaml)
