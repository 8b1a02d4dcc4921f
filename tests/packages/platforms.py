"""Prints the names of the platforms that PyOpenCL finds, in order."""
import pyopencl

print(", ".join(sorted(platform.name for platform in pyopencl.get_platforms())))
