<PAMDataset>
  <PAMRasterBand band="1">
    <Description>F1, Bog, 3 × 3 cells (30 m)</Description>
    <Histograms>
      <HistItem>
        <HistMin>-0.006944444444444444</HistMin>
        <HistMax>1.006944444444444</HistMax>
        <BucketCount>72</BucketCount>
        <IncludeOutOfRange>0</IncludeOutOfRange>
        <Approximate>0</Approximate>
        <HistCounts>12|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|1|0|0|0|2|0|0|0|2|0|0|0|4|0|0|2|0|0|0|3|0|0|0|5|0|0|0|0|0|0|0|0|0|6|0|0|0|0|0|0|0|0|0|0|0|0|0|4</HistCounts>
      </HistItem>
    </Histograms>
    <Metadata>
      <MDI key="STATISTICS_MINIMUM">0</MDI>
      <MDI key="STATISTICS_MAXIMUM">1</MDI>
      <MDI key="STATISTICS_MEAN">0.46454792560601</MDI>
      <MDI key="STATISTICS_STDDEV">0.33913235748777</MDI>
      <MDI key="STATISTICS_VALID_PERCENT">56.94</MDI>
    </Metadata>
  </PAMRasterBand>
  <PAMRasterBand band="2">
    <Description>F1, Bog, 5 × 5 cells (50 m)</Description>
    <Histograms>
      <HistItem>
        <HistMin>0.2821428699211942</HistMin>
        <HistMax>0.8035714404864444</HistMax>
        <BucketCount>72</BucketCount>
        <IncludeOutOfRange>0</IncludeOutOfRange>
        <Approximate>0</Approximate>
        <HistCounts>1|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|1|0|2|0|0|0|2|0|0|0|2|0|0|0|2|0|0|0|0|2|0|0|0|0|0|0|0|0|0|0|0|0|0|2|0|0|0|0|1|1|0|0|0|0|2|0|0|0|0|0|0|2</HistCounts>
      </HistItem>
    </Histograms>
    <Metadata>
      <MDI key="STATISTICS_MINIMUM">0.28571429848671</MDI>
      <MDI key="STATISTICS_MAXIMUM">0.80000001192093</MDI>
      <MDI key="STATISTICS_MEAN">0.58036882579327</MDI>
      <MDI key="STATISTICS_STDDEV">0.13982635737739</MDI>
      <MDI key="STATISTICS_VALID_PERCENT">27.78</MDI>
    </Metadata>
  </PAMRasterBand>
  <PAMRasterBand band="3">
    <Description>F1, Fen, 3 × 3 cells (30 m)</Description>
    <Histograms>
      <HistItem>
        <HistMin>-0.006944444444444444</HistMin>
        <HistMax>1.006944444444444</HistMax>
        <BucketCount>72</BucketCount>
        <IncludeOutOfRange>0</IncludeOutOfRange>
        <Approximate>0</Approximate>
        <HistCounts>10|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|2|0|0|0|0|0|3|0|0|0|4|0|0|0|4|0|0|0|3|0|0|2|0|1|0|3|0|0|0|4|0|0|0|0|1|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|0|4</HistCounts>
      </HistItem>
    </Histograms>
    <Metadata>
      <MDI key="STATISTICS_MINIMUM">0</MDI>
      <MDI key="STATISTICS_MAXIMUM">1</MDI>
      <MDI key="STATISTICS_MEAN">0.42034280808961</MDI>
      <MDI key="STATISTICS_STDDEV">0.30050856617691</MDI>
      <MDI key="STATISTICS_VALID_PERCENT">56.94</MDI>
    </Metadata>
  </PAMRasterBand>
  <PAMRasterBand band="4">
    <Description>F1, Fen, 5 × 5 cells (50 m)</Description>
  </PAMRasterBand>
</PAMDataset>
