<!DOCTYPE qgis>
<qgis styleCategories="Symbology" version="3.22.0">
 <pipe>
  <rasterrenderer alphaBand="-1" type="paletted" band="1" nodataColor="" opacity="1">
   <minMaxOrigin>
    <limits>None</limits>
    <extent>WholeRaster</extent>
    <statAccuracy>Estimated</statAccuracy>
    <cumulativeCutLower>0.02</cumulativeCutLower>
    <cumulativeCutUpper>0.98</cumulativeCutUpper>
    <stdDevFactor>2</stdDevFactor>
   </minMaxOrigin>
   <colorPalette>
    <paletteEntry value="10" label="Broadleaf" color="#4c9a2a" alpha="255"/>
    <paletteEntry value="20" label="Conifer" color="#14532d" alpha="255"/>
    <paletteEntry value="30" label="Pasture" color="#d4e157" alpha="255"/>
    <paletteEntry value="40" label="Crops" color="#e8a0d8" alpha="255"/>
    <paletteEntry value="80" label="Water" color="#1f5fbf" alpha="255"/>
    <paletteEntry value="90" label="Marsh" color="#19a7a0" alpha="255"/>
    <paletteEntry value="99" label="Cloud" color="#f2f2f2" alpha="255"/>
   </colorPalette>
  </rasterrenderer>
 </pipe>
</qgis>
