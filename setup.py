"""Has CMake build the compiled module, for `pip install .`."""

import os
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Beside build/release, so that both have the same paths and share the compiler's cache.
BUILD = Path("build/wheel")


class BuildWithCMake(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        options = ["-DFLOTILLA_TESTS=OFF", "-DFLOTILLA_WHEEL=ON"]
        options.append(f"-DPython_EXECUTABLE={sys.executable}")
        self.spawn(["cmake", "--preset", "release", "-B", str(BUILD), *options])
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
        self.spawn(["cmake", "--build", str(BUILD), "--target", "python_module", "-j", jobs])
        target = Path(self.get_ext_fullpath(extension.name))
        self.mkpath(str(target.parent))
        self.spawn(["strip", "-x", "-o", str(target), str(BUILD / "python/flotilla" / target.name)])


setup(ext_modules=[Extension("flotilla._native", [])], cmdclass={"build_ext": BuildWithCMake})
