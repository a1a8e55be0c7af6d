# The command and the Python module, built from the source tree that holds this file. docs/install.md has the commands.
context:
  version: ${{ load_from_file("../../Cargo.toml").workspace.package.version }}

package:
  name: laggard
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  python:
    version_independent: true
    entry_points:
      - laggard = laggard.__main__:main
  script:
    env:
      MATURIN_PEP517_ARGS: --strip --profile ${{ env.get("PROFILE", default="release") }}
    content:
      - $PYTHON -m pip install --no-deps --no-build-isolation --verbose .
      - packaging/install-manuals "$PREFIX"

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - ${{ compiler("rust") }}
  host:
    - maturin >=1.9.4,<2
    - pip
    - python ${{ python_min }}.*
    - python-abi3
  run:
    - python >=${{ python_min }}

tests:
  - python:
      imports:
        - laggard
  - script:
      - laggard examples/mpip-strong | grep "strong scaling"
      - test -s "$PREFIX/share/man/man1/laggard-scale.1"
    files:
      source:
        - examples/mpip-strong/

about:
  summary: Says where an HPC run's time goes, why it does not scale and what got slower
  license: MIT OR Apache-2.0
  license_file:
    - LICENSE-APACHE
    - LICENSE-MIT
