"""Downloading closing quotes and stock prices from ThetaData's terminal. docs/thetadata.md is the manual."""
