"""Usage: __main__.py SETTINGS launch|cache-miss [--inputs=DIGEST] COMPILER ARGUMENT..."""

import os
import sys


def main() -> int:
    sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__)))))
    from relight.launcher.settings import LauncherSettings

    settings, step, words = LauncherSettings(sys.argv[1]), sys.argv[2], sys.argv[3:]
    if step == "cache-miss":
        from relight.launcher.cache_miss import compile_now

        return compile_now(settings, words)

    from relight.launcher.launch import launch

    # The digest is only there to make ninja recompile when the compiler or the tuning changes.
    return launch(settings, words[1:] if words[0].startswith("--inputs=") else words)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as error:
        sys.exit(f"relight: error: {error}")
