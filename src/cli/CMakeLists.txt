sizediff_stage(cli USES api NEEDS cli11)
