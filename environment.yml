# For platforms on which GUDHI has no wheel, such as Linux on ARM. pip then installs the rest.
name: venule
channels:
  - conda-forge
dependencies:
  - python=3.14
  - gudhi>=3.11,<3.14
  - pip
  - pip:
      - .
