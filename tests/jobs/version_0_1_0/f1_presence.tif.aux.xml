<PAMDataset>
  <PAMRasterBand band="1">
    <Description>F1, 3 × 3 cells (30 m)</Description>
    <Histograms>
      <HistItem>
        <HistMin>0.2447916666666667</HistMin>
        <HistMax>1.005208333333333</HistMax>
        <BucketCount>72</BucketCount>
        <IncludeOutOfRange>0</IncludeOutOfRange>
        <Approximate>0</Approximate>
        <HistCounts>1|0|0|0|0|0|0|0|2|0|0|0|0|0|0|0|0|0|3|0|0|0|0|0|0|0|0|0|0|0|2|0|0|3|0|0|0|0|0|6|0|0|0|0|0|6|0|0|0|0|0|0|1|0|0|0|0|4|0|7|0|0|0|0|0|1|0|0|0|0|0|6</HistCounts>
      </HistItem>
    </Histograms>
    <Metadata>
      <MDI key="STATISTICS_MINIMUM">0.25</MDI>
      <MDI key="STATISTICS_MAXIMUM">1</MDI>
      <MDI key="STATISTICS_MEAN">0.73455337754318</MDI>
      <MDI key="STATISTICS_STDDEV">0.19595169321553</MDI>
      <MDI key="STATISTICS_VALID_PERCENT">58.33</MDI>
    </Metadata>
  </PAMRasterBand>
  <PAMRasterBand band="2">
    <Description>F1, 5 × 5 cells (50 m)</Description>
    <Histograms>
      <HistItem>
        <HistMin>0.6864872686564922</HistMin>
        <HistMax>0.8343460448086262</HistMax>
        <BucketCount>72</BucketCount>
        <IncludeOutOfRange>0</IncludeOutOfRange>
        <Approximate>0</Approximate>
        <HistCounts>1|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|2|0|0|3|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|1|0|0|0|3|0|2|0|0|0|0|2|0|0|0|0|0|1|0|0|0|0|0|1|0|0|0|0|2|0|0|0|0|2</HistCounts>
      </HistItem>
    </Histograms>
    <Metadata>
      <MDI key="STATISTICS_MINIMUM">0.6875</MDI>
      <MDI key="STATISTICS_MAXIMUM">0.83333331346512</MDI>
      <MDI key="STATISTICS_MEAN">0.77434353530407</MDI>
      <MDI key="STATISTICS_STDDEV">0.039631951870608</MDI>
      <MDI key="STATISTICS_VALID_PERCENT">27.78</MDI>
    </Metadata>
  </PAMRasterBand>
</PAMDataset>
