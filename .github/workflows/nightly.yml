name: Nightly GPU run
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
concurrency: nightly
env:
  TENSORPARITY_HOST_NAME: ci # Jittor names its cache after the host
jobs:
  deep:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 1380
    outputs:
      publish: ${{ steps.report.outputs.publish }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - id: machine
        name: Identify the compilers, the CPU and the card
        run: |
          nvidia-smi
          id=$({ g++ -march=native -Q --help=target; nvcc --version || true; nvidia-smi --query-gpu=name --format=csv; } | sha256sum)
          echo "id=${id:0:16}" >> "$GITHUB_OUTPUT"
      - id: kernels
        uses: actions/cache/restore@v5
        with:
          path: |
            ~/.cache/jittor
            ~/.cache/tensorparity/jittor
          key: gpu-${{ steps.machine.outputs.id }}-${{ hashFiles('pyproject.toml') }}-${{ github.run_id }}
          restore-keys: gpu-${{ steps.machine.outputs.id }}-${{ hashFiles('pyproject.toml') }}-
      - run: python -m pip install --upgrade pip tox
      - run: tox -e gpu
      - name: The bridge on the card
        if: ${{ !cancelled() }}
        run: tox -e gpu-bridge
      - name: Keep the kernels, also after a red run
        if: always() && steps.kernels.outcome == 'success'
        uses: actions/cache/save@v5
        with:
          path: |
            ~/.cache/jittor
            ~/.cache/tensorparity/jittor
          key: ${{ steps.kernels.outputs.cache-primary-key }}
      - id: report
        name: Publish a complete run, red or green, in which some GPU target ran
        if: always() && hashFiles('reports/latest/results.jsonl') != ''
        run: .tox/gpu/bin/python .github/publishable.py reports/latest >> "$GITHUB_OUTPUT"
      - name: Fetch the last published night
        if: always()
        uses: actions/cache/restore@v5
        with:
          path: reports/last-night
          key: night-${{ github.run_id }}
          restore-keys: night-
      - name: Say what changed since then, or on the first night since the baseline
        if: always() && hashFiles('reports/latest/results.jsonl') != ''
        run: |
          old=reports/last-night
          [ -d "$old" ] || old=reports/baseline
          .tox/gpu/bin/tensorparity diff "$old" reports/latest --markdown --html reports/latest/diff.html >> "$GITHUB_STEP_SUMMARY"
      - if: always() && steps.report.outputs.publish == 'true'
        run: install -D -t reports/last-night reports/latest/results.jsonl
      - if: always() && steps.report.outputs.publish == 'true'
        uses: actions/cache/save@v5
        with:
          path: reports/last-night
          key: night-${{ github.run_id }}
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: report
          path: reports/latest
      - uses: actions/upload-pages-artifact@v5
        if: always() && steps.report.outputs.publish == 'true'
        with:
          path: reports/latest
  publish:
    needs: deep
    if: always() && needs.deep.outputs.publish == 'true'
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
