"""Recording how a wheel was built: the manifest and the SBOM."""
