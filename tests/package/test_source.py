"""The source archive, and parent projects that build it through FetchContent."""

import json
import re
import shutil
import tarfile
import unittest

from packaging_support import BUILD, CPACK, PRINTED, SOURCE, PackageTest, run

CHEAP = ["-DWHORL_CUDA=OFF", "-DWHORL_ORDERS=", "-DWHORL_SIMD=", "-DCMAKE_C_FLAGS=-O0"]
# What the parent's cache may gain: Whorl's own entries, and those of CMake and of the modules that it uses.
MAY_BE_CACHED = re.compile(
    r"(?i).*whorl|_|CMAKE_|Consumer_|FETCHCONTENT_|FIND_PACKAGE_|MPI|OpenMP_|PKG_CONFIG_|prefix_result"
    r"|RUN_RESULT|ARCHIVE|LANGUAGE"
)


class Source(PackageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run(CPACK, "--config", BUILD / "CPackSourceConfig.cmake", "-B", cls.folder, cwd=BUILD)
        (cls.archive,) = cls.folder.glob("whorl-*.tar.gz")

    def test_the_archive_holds_what_git_tracks(self):
        with tarfile.open(self.archive) as archive:
            names = {member.name.partition("/")[2] for member in archive if not member.isdir()}
        self.assertIn("CMakeLists.txt", names)
        self.assertEqual([name for name in names if re.search(r"CMakeCache|__pycache__|\.git/", name)], [])
        if (SOURCE / ".git").exists():
            tracked = run("git", "ls-files", "-z", cwd=SOURCE).split("\0")
            self.assertEqual(names, {name for name in tracked if (SOURCE / name).is_file()})

    def check_nothing_leaks(self, build):
        cache = dict(
            re.findall(r"^([\w.+-]+):\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE)
        )
        self.assertEqual((cache["CMAKE_BUILD_TYPE"], cache["CMAKE_C_FLAGS"]), ("", "-O0"))
        self.assertEqual([name for name in cache if not MAY_BE_CACHED.match(name)], [])
        for entry in json.loads((build / "compile_commands.json").read_text()):
            target = re.search(r"CMakeFiles/(\w+)\.dir", entry["command"])[1]
            self.assertRegex(target, "^(consumer$|whorl)")
            if target == "consumer":
                self.assertNotRegex(entry["command"], "-W|-O2|-std=|-fopenmp|-fPI|NDEBUG|XOPEN|WH_|hdf5")
        self.assertEqual(list(build.glob("CPack*")), [])
        for script in build.glob("_deps/whorl-build/**/cmake_install.cmake"):
            self.assertNotIn("file(INSTALL", script.read_text())

    def test_fetch_content(self):
        """Each parent starts with an empty cache, but finds the library's objects already compiled."""
        build = self.folder / "parent"
        for language in PRINTED:
            with self.subTest(language):
                (build / "CMakeCache.txt").unlink(missing_ok=True)
                for compilers in build.glob("CMakeFiles/[0-9]*"):
                    shutil.rmtree(compilers)
                options = [f"-DARCHIVE={self.archive}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *CHEAP]
                self.check_consumer(language, build, *options)
                self.check_nothing_leaks(build)


if __name__ == "__main__":
    unittest.main(verbosity=2)
