"""Learning Black-Scholes from noisy prices on a grid."""
