# Copy to .github/workflows/, and set the repository variable SCHEDSPEC_SOURCE to what pip should
# install, such as git+https://HOST/schedspec@TAG.
name: Scheduling conformance

on: [push, pull_request]

permissions:
  contents: read

jobs:
  kind:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install "$SOURCE"
        env:
          SOURCE: ${{ vars.SCHEDSPEC_SOURCE }}
      # A profile that is claimed and cannot run fails the job.
      - run: >-
          schedspec run --target kind --kube-version 1.34.3 --koordinator-version 1.8.0 -n 4 --report report
          --profile dra --profile koordinator-reservations --profile koordinator-devices
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report
