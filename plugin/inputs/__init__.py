"""From a tool's parameters and layers to the plain values that jobs take."""
