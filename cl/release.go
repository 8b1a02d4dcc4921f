package cl

// Release is Trefoil's version. The build reads it here for the packages.
const Release = "0.2.0"
