<PAMDataset>
  <PAMRasterBand band="1">
    <Description>F1, 0, 1 × 1 cells (10 m)</Description>
    <Histograms>
      <HistItem>
        <HistMin>-0.03333333333333333</HistMin>
        <HistMax>1.033333333333333</HistMax>
        <BucketCount>15</BucketCount>
        <IncludeOutOfRange>0</IncludeOutOfRange>
        <Approximate>0</Approximate>
        <HistCounts>3|0|0|0|0|0|0|0|0|0|0|0|0|0|3</HistCounts>
      </HistItem>
    </Histograms>
    <Metadata>
      <MDI key="STATISTICS_MINIMUM">0</MDI>
      <MDI key="STATISTICS_MAXIMUM">1</MDI>
      <MDI key="STATISTICS_MEAN">0.5</MDI>
      <MDI key="STATISTICS_STDDEV">0.5</MDI>
      <MDI key="STATISTICS_VALID_PERCENT">40</MDI>
    </Metadata>
  </PAMRasterBand>
  <PAMRasterBand band="2">
    <Description>F1, 0, 3 × 3 cells (30 m)</Description>
    <Histograms>
      <HistItem>
        <HistMin>-0.03333333333333333</HistMin>
        <HistMax>1.033333333333333</HistMax>
        <BucketCount>15</BucketCount>
        <IncludeOutOfRange>0</IncludeOutOfRange>
        <Approximate>0</Approximate>
        <HistCounts>2|0|0|0|0|0|0|0|0|0|0|0|0|0|1</HistCounts>
      </HistItem>
    </Histograms>
    <Metadata>
      <MDI key="STATISTICS_MINIMUM">0</MDI>
      <MDI key="STATISTICS_MAXIMUM">1</MDI>
      <MDI key="STATISTICS_MEAN">0.33333333333333</MDI>
      <MDI key="STATISTICS_STDDEV">0.47140452079103</MDI>
      <MDI key="STATISTICS_VALID_PERCENT">20</MDI>
    </Metadata>
  </PAMRasterBand>
  <PAMRasterBand band="3">
    <Description>F1, 1, 1 × 1 cells (10 m)</Description>
    <Histograms>
      <HistItem>
        <HistMin>-0.03333333333333333</HistMin>
        <HistMax>1.033333333333333</HistMax>
        <BucketCount>15</BucketCount>
        <IncludeOutOfRange>0</IncludeOutOfRange>
        <Approximate>0</Approximate>
        <HistCounts>3|0|0|0|0|0|0|0|0|0|0|0|0|0|3</HistCounts>
      </HistItem>
    </Histograms>
    <Metadata>
      <MDI key="STATISTICS_MINIMUM">0</MDI>
      <MDI key="STATISTICS_MAXIMUM">1</MDI>
      <MDI key="STATISTICS_MEAN">0.5</MDI>
      <MDI key="STATISTICS_STDDEV">0.5</MDI>
      <MDI key="STATISTICS_VALID_PERCENT">40</MDI>
    </Metadata>
  </PAMRasterBand>
  <PAMRasterBand band="4">
    <Description>F1, 1, 3 × 3 cells (30 m)</Description>
  </PAMRasterBand>
  <PAMRasterBand band="5">
    <Description>F1, 2, 1 × 1 cells (10 m)</Description>
  </PAMRasterBand>
  <PAMRasterBand band="6">
    <Description>F1, 2, 3 × 3 cells (30 m)</Description>
  </PAMRasterBand>
</PAMDataset>
