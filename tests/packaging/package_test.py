"""Each way to get heddle must generate, compile and run a sample."""

import os
import re
import shutil
import unittest

from workspace import BUILD, HEDDLE, ROOT, SAMPLES, Workspace

RIGHT = "smoothed 100003 samples with 5 taps: 0 wrong\n"


class Packages(Workspace):
    def pack(self, generator):
        self.execute("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator,
                     "-B", self.folder / "packed")
        [package] = (self.folder / "packed").glob("heddle*")
        return package

    def check_prefix(self, prefix):
        for file in (prefix / "lib").rglob("*.cmake"):
            self.assertNotIn(str(ROOT), file.read_text())
        self.assertNotIn(str(BUILD), self.execute("readelf", "-d", prefix / "bin/heddle"))
        self.use_prefix(prefix)
        shutil.copytree(prefix / "share/doc/heddle/samples/cmake_project", self.folder,
                        dirs_exist_ok=True)
        self.configure("-DKERNELS=cpu")
        self.assertIn(f"heddle_DIR:PATH={prefix}/", self.read("build/CMakeCache.txt"))
        self.build()
        self.assertEqual(self.execute("build/smooth_signal"), RIGHT)

    def test_deb(self):
        self.require("dpkg-shlibdeps")
        package = self.pack("DEB")
        depends = re.findall(r"(?:^|, )([^ ,\n]+)", self.execute("dpkg", "-f", package, "Depends"))
        self.execute("dpkg", "-x", package, "root")
        self.check_prefix(self.folder / "root/usr")

        # Whatever it loads, and whichever of Clang's headers it reads, is declared.
        self.write("a.c", "#include <stddef.h>\n" + (SAMPLES / "saxpy.c").read_text())
        self.execute("heddle", "gen", "a.c", "-o", "a.cu", "--depfile", "a.d")
        header = re.search(r"\S+/stddef.h", self.read("a.d")).group()
        owner = self.execute("dpkg", "-S", os.path.realpath(header)).split(":")[0]
        self.assertLessEqual({owner, "libclang-cpp19", "libllvm19", "libgmp10"}, set(depends))

    def test_tarball(self):
        self.execute("tar", "xf", self.pack("TGZ"))
        [prefix] = self.folder.glob("heddle-*")
        self.check_prefix(prefix)

    def test_clangs_headers_are_sought_beside_its_library(self):
        library = re.search(r"libclang-cpp\S+ => (\S+)", self.execute("ldd", HEDDLE)).group(1)
        self.write("elsewhere/clang/19/include/only_here.h", "typedef float real;\n")
        (self.folder / "elsewhere" / os.path.basename(library)).symlink_to(library)
        self.write("a.c", "#include <only_here.h>\n" + (SAMPLES / "saxpy.c").read_text())
        self.execute(HEDDLE, "gen", "a.c", fails=True)
        self.environment["LD_LIBRARY_PATH"] = str(self.folder / "elsewhere")
        self.execute(HEDDLE, "gen", "a.c")


class Fetching(Workspace):
    def fetch_and_run(self, *options):
        """Returns the heddle that the sample's build has made."""
        self.require("git")
        # Without tests/, so that a build of them would fail.
        for part in ("cmake", "generator", "ir", "templates"):
            shutil.copytree(ROOT / part, self.folder / "origin" / part)
        shutil.copy(ROOT / "CMakeLists.txt", self.folder / "origin")
        for words in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "All"]):
            self.execute("git", "-c", "user.name=test", "-c", "user.email=", *words, cwd="origin")

        self.copy_sample("cmake_project")
        self.edit("CMakeLists.txt", "find_package(heddle 0.1 REQUIRED)", f"""
            add_compile_definitions(N=4 T=5)
            include(FetchContent)
            FetchContent_Declare(heddle GIT_REPOSITORY "{(self.folder / 'origin').as_uri()}"
                                 GIT_TAG main)
            FetchContent_MakeAvailable(heddle)""")
        self.configure("-DKERNELS=cpu", *options)
        for target, has_macro in (("heddle", False), ("smooth_signal", True)):
            commands = self.execute("ninja", "-C", "build", "-t", "commands", target)
            self.assertEqual("-DN=4" in commands, has_macro)
        self.build("--parallel", str(os.cpu_count()))
        self.assertEqual(self.execute("build/smooth_signal"), RIGHT)
        self.execute("cmake", "--install", "build", "--prefix", "prefix")
        self.assertFalse((self.folder / "prefix").exists())
        return self.folder / "build/_deps/heddle-build/heddle"


class Fetched(Fetching):
    def test_with_the_objects_of_this_build(self):
        launcher = f"{ROOT / 'tests/packaging/reuse_object'};{BUILD}"
        self.fetch_and_run(f"-DCMAKE_CXX_COMPILER_LAUNCHER={launcher}",
                           f"-DCMAKE_C_COMPILER={os.environ['HEDDLE_CC']}",
                           f"-DCMAKE_CXX_COMPILER={os.environ['HEDDLE_CXX']}",
                           f"-DCMAKE_EXE_LINKER_FLAGS={os.environ['HEDDLE_LINKER_FLAGS']}")


@unittest.skipUnless(os.environ.get("HEDDLE_REBUILD") == "1",
                     "it compiles all of heddle again; set HEDDLE_REBUILD=1")
class Rebuilt(Fetching):
    def test_another_build_type_gives_the_same_bytes(self):
        other = "Release" if os.environ["HEDDLE_BUILD_TYPE"] == "Debug" else "Debug"
        rebuilt = self.fetch_and_run(f"-DCMAKE_BUILD_TYPE={other}")
        sources = sorted(SAMPLES.glob("*.c"))
        for target in ("cuda", "hip", "cpu"):
            self.execute(HEDDLE, "gen", *sources, "--target", target, "-o", "all")
            self.execute(rebuilt, "gen", *sources, "--target", target, "-o", "all", "--check")


if __name__ == "__main__":
    unittest.main(verbosity=2)
