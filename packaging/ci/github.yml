# Save as .github/workflows/cuda.yml, and name the repository and the commit that you take cudalint from.
name: CUDA checks
on: [push, pull_request]

permissions:
  actions: read # upload-sarif needs this in a private repository
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/cudalint@COMMIT
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: cudalint-reports
          path: cudalint-reports
