# For --sdm conda. lrlm.post-deploy.sh then installs lrlm itself, at the versions in constraints.txt.
channels: [conda-forge]
dependencies:
  - python=3.15
  - pip
