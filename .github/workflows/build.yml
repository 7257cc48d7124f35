# One build, in as many jobs as it needs: GitHub ends a hosted job after 6 hours.
name: build

on:
  workflow_call:
    inputs:
      build:
        description: A row of `doit matrix`, as JSON
        type: string
        required: true
      fills-cache:
        description: Whether to save the compiler cache for the variant's other Pythons
        type: boolean
        required: true

permissions:
  contents: read

jobs:
  part-1:
    # Without such a runner, its job would wait for a day and then fail the release.
    if: ${{ !contains(inputs.build, 'self-hosted') || vars.SELF_HOSTED_RUNNERS == 'true' }}
    uses: ./.github/workflows/build-part.yml
    with:
      build: ${{ inputs.build }}
      fills-cache: ${{ inputs.fills-cache }}
      part: 1

  part-2:
    needs: part-1
    if: ${{ needs.part-1.outputs.unfinished }}
    uses: ./.github/workflows/build-part.yml
    with:
      build: ${{ inputs.build }}
      fills-cache: ${{ inputs.fills-cache }}
      part: 2
      resume: ${{ needs.part-1.outputs.unfinished }}

  part-3:
    needs: part-2
    if: ${{ needs.part-2.outputs.unfinished }}
    uses: ./.github/workflows/build-part.yml
    with:
      build: ${{ inputs.build }}
      fills-cache: ${{ inputs.fills-cache }}
      part: 3
      resume: ${{ needs.part-2.outputs.unfinished }}

  part-4:
    needs: part-3
    if: ${{ needs.part-3.outputs.unfinished }}
    uses: ./.github/workflows/build-part.yml
    with:
      build: ${{ inputs.build }}
      fills-cache: ${{ inputs.fills-cache }}
      part: 4
      resume: ${{ needs.part-3.outputs.unfinished }}

  # A cross build's wheels reach the release only through this job.
  verify-on-intel:
    needs: [part-1, part-2, part-3, part-4]
    if: ${{ !cancelled() && contains(join(needs.*.outputs.not-run), 'not-run') }}
    runs-on: macos-26-intel
    continue-on-error: ${{ fromJSON(inputs.build).optional }}
    env:
      RELIGHT_VARIANT: ${{ fromJSON(inputs.build).variant }}
      RELIGHT_PYTHON: ${{ fromJSON(inputs.build).python }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ env.RELIGHT_PYTHON }}
      - uses: actions/download-artifact@9000827ccba6bdab643e8b6fd33ac0654aef8333 # v8.0.2
        with:
          name: not-run-${{ env.RELIGHT_VARIANT }}-py${{ env.RELIGHT_PYTHON }}
          path: built
      - name: Install and verify
        id: verify
        run: |
          python -m venv "$RUNNER_TEMP/env"
          folder=$(dirname built/*/not-run.json)
          status=0
          ./doit install wheels="$folder/wheels" into="$RUNNER_TEMP/env" device=cpu || status=$?
          cp artifacts/_installs/*/{verify.json,report.html} "$folder"
          exit "$status"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        with:
          name: ${{ steps.verify.outcome == 'success' && 'wheels' || 'failed' }}-${{ env.RELIGHT_VARIANT }}-py${{ env.RELIGHT_PYTHON }}
          path: built
          compression-level: 0
          overwrite: true

  out-of-time:
    needs: part-4
    if: ${{ needs.part-4.outputs.unfinished }}
    runs-on: ubuntu-24.04
    continue-on-error: ${{ fromJSON(inputs.build).optional }}
    steps:
      - run: |
          echo "::error::Four jobs were not enough. Add a part to .github/workflows/build.yml."
          exit 1
