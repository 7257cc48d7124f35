# Builds every row of `doit matrix`, and releases the wheels on a tag. See docs/contributing/releasing.md.
name: wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:
    inputs:
      variant:
        description: One variant; leave empty for all
      python:
        description: One Python, such as 3.12; leave empty for all

permissions:
  contents: read

concurrency:
  group: wheels-${{ github.ref }}-${{ inputs.variant }}-${{ inputs.python }}

jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      first: ${{ steps.matrix.outputs.first }}
      rest: ${{ steps.matrix.outputs.rest }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: matrix
        env:
          VARIANT: ${{ inputs.variant }}
          PYTHON: ${{ inputs.python }}
        run: ./doit matrix to="$GITHUB_OUTPUT" ${VARIANT:+"variant=$VARIANT"} ${PYTHON:+"python=$PYTHON"}

  # One Python of each variant fills the compiler cache that the rest build from.
  first:
    name: ${{ matrix.variant }} ${{ matrix.python }}
    needs: plan
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.first) }}
    uses: ./.github/workflows/build.yml
    with:
      build: ${{ toJSON(matrix) }}
      fills-cache: true

  rest:
    name: ${{ matrix.variant }} ${{ matrix.python }}
    needs: [plan, first]
    # One variant's failure does not hold up the others.
    if: ${{ !cancelled() && needs.plan.result == 'success' && needs.plan.outputs.rest != '[]' }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.rest) }}
    uses: ./.github/workflows/build.yml
    with:
      build: ${{ toJSON(matrix) }}
      fills-cache: false

  release:
    needs: [first, rest]
    if: ${{ !cancelled() && !failure() && github.event_name == 'push' }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Make room for three copies of every wheel
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - uses: actions/download-artifact@9000827ccba6bdab643e8b6fd33ac0654aef8333 # v8.0.2
        with:
          pattern: wheels-*
          path: artifacts
      - name: Gather the verified wheels
        id: gather
        run: |
          ./doit publish to=dist/index
          ./doit release to=dist/release > dist/notes.md
          cat dist/notes.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        with:
          name: index
          path: dist/index
          compression-level: 0
          overwrite: true
      # A private repository has attestations only on GitHub Enterprise Cloud.
      - if: ${{ !github.event.repository.private || vars.ATTESTATIONS == 'true' }}
        uses: actions/attest-build-provenance@4d101475d8b20a2381f78447822ac1eab6504dd8 # v4.2.2
        with:
          subject-checksums: dist/release/SHA256SUMS
      - name: Release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/release/* --verify-tag --notes-file dist/notes.md
