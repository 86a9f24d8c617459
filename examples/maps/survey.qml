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
    <paletteEntry value="1" label="Water" color="#3b78b5" alpha="255"/>
    <paletteEntry value="2" label="Wetland" color="#7cc4c0" alpha="255"/>
    <paletteEntry value="3" label="Farmland" color="#e6d58a" alpha="255"/>
    <paletteEntry value="4" label="Grassland" color="#a3c46c" alpha="255"/>
    <paletteEntry value="5" label="Forest" color="#2f6b3a" alpha="255"/>
   </colorPalette>
  </rasterrenderer>
 </pipe>
</qgis>
