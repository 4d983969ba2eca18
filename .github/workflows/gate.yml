name: CPU gate
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
env:
  TENSORPARITY_HOST_NAME: ci # Jittor names its cache after the host
  PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu # else PyTorch brings 3 GB of CUDA
jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - id: machine
        name: Identify the compiler and the CPU, since kernels are built with -march=native
        run: echo "id=$({ g++ --version; g++ -march=native -Q --help=target; } | sha256sum | cut -c1-16)" >> "$GITHUB_OUTPUT"
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cache/jittor
            ~/.cache/tensorparity/jittor
          key: cpu-${{ steps.machine.outputs.id }}-${{ hashFiles('pyproject.toml') }}-${{ github.run_id }}
          restore-keys: cpu-${{ steps.machine.outputs.id }}-${{ hashFiles('pyproject.toml') }}-
      - run: .ci/run
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: report
          path: reports/latest
