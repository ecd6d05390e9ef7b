# For a machine with no compiler: conda-forge has hnswlib already built. In a clone:
#   conda env create --file environment.yml && conda activate trial-link
name: trial-link
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - hnswlib=0.8
  - lightgbm=4
  - pytorch-cpu>=2.9,<2.15
  - pip
  - pip: [.]
