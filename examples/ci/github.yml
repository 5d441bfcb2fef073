# For .github/workflows. your-org/qamesh stands for your copy of this repository.
name: Browser tests
on: [push, workflow_dispatch]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
      - uses: your-org/qamesh@main
        env:
          PASSWORD: ${{ secrets.QA_PASSWORD }}
        with:
          paths: flows
          base-url: ${{ vars.STAGING_URL }}
          wait-for: /health
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
          args: |
            --secret=PASSWORD
            --json=shard/results.json
            --data-dir=shard/data
            --github=annotations
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          overwrite: true
          path: |
            shard/results.json
            shard/data/evidence

  merge:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: report
      - uses: your-org/qamesh@main
        with:
          command: merge
          paths: report/*/results.json
          args: |
            --html=report/index.html
            --junit=report/junit.xml
            --github=summary
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          overwrite: true
          path: report
