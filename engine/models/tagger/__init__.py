"""The linear-chain CRF: words in, `ChainScores` out."""
