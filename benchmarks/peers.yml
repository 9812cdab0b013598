# The optional peer: micromamba env create --prefix .env-peers --file benchmarks/peers.yml
channels: [conda-forge, nodefaults]
dependencies: [r-base, r-pcapp]
