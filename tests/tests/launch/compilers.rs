//! `oshcc` and `oshc++`, by hand and under build systems.

use farside_tests::{Outcome, bin, prefix, scratch};

use crate::HELLO_FROM_TWO;

#[track_caller]
fn shell(script: &str) -> Outcome {
    crate::shell(&bin(""), scratch().path(), script)
}

/// Runs a script that builds `hello`, and then that program.
#[track_caller]
fn builds_hello(script: &str) {
    let outcome = shell(&format!("{{ {script}\n}} >&2; oshrun -n 2 ./hello"));
    assert_eq!(outcome.sorted_lines(), HELLO_FROM_TWO, "{outcome}");
}

#[test]
fn every_way_to_call_a_compiler_builds_a_program_that_runs() {
    builds_hello("oshcc -c $HELLO; oshcc hello.o -o hello");
    builds_hello("oshcc -E $HELLO >hello.i; farside cc hello.i -o hello");
    builds_hello("oshcc -x c - -o hello <$HELLO");
    builds_hello("oshc++ -x c++ $HELLO -o hello");
    builds_hello(
        "oshcc -shared -fPIC $HELLO -Dmain=inner -o libinner.so
         echo 'int inner(void); int main(void) { return inner(); }' >main.c
         cc main.c ./libinner.so -o hello",
    );
    builds_hello("ln -s $(which oshcc) first; ln -s first second; ./second $HELLO -o hello");
}

#[test]
fn another_compiler_sees_no_unused_options() {
    builds_hello(
        "export FARSIDE_CC='clang -Werror'; oshcc -c $HELLO; oshcc hello.o -o hello; grep clang hello",
    );
}

#[test]
fn queries_answer_as_the_compiler_does() {
    for query in [
        "--version",
        "-v",
        "-dumpmachine",
        "-print-prog-name=ld",
        "--help",
        "",
    ] {
        let [ours, plain] = ["oshcc", "cc"].map(|compiler| shell(&format!("{compiler} {query}")));
        assert_eq!(
            (ours.status, ours.stdout),
            (plain.status, plain.stdout),
            "{query}"
        );
    }
}

#[test]
fn show_prints_a_command_that_works_and_runs_nothing() {
    builds_hello(
        "cp $HELLO 'a b.c'; oshcc --show 'a b.c' -o hello >line; test ! -e hello; sh line",
    );
    builds_hello("cc $(oshcc --showme:compile) $HELLO $(oshcc --showme:link) -o hello");
    assert!(!shell("oshcc -show -c a.c").success().contains("-lshmem"));
}

#[test]
fn mistakes_are_explained() {
    shell("FARSIDE_CC=no-such-cc oshcc a.c").failure(1, "cannot run the compiler no-such-cc");
    shell("FARSIDE_CC=oshcc oshcc a.c").failure(1, "FARSIDE_CC must name a real compiler");
    shell("oshcc -static $HELLO").failure(1, "cannot be linked with -static");
    shell("cp $(which farside) .; ./farside cc $HELLO").failure(1, "shmem.h is missing");
}

#[test]
fn autoconf_finds_the_header_and_tells_real_functions_from_absent_ones() {
    builds_hello(
        "cat >configure.ac <<'END'
AC_INIT([hello], [1])
AC_PROG_CC
AC_PROG_CPP
AC_CHECK_HEADER([mpp/shmem.h], [], [AC_MSG_ERROR([no header])])
AC_CHECK_FUNC([shmem_init], [], [AC_MSG_ERROR([no function])])
AC_CHECK_FUNC([shmem_absent], [AC_MSG_ERROR([a false function])])
AC_CHECK_LIB([sma], [start_pes], [], [AC_MSG_ERROR([no libsma])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
END
         printf 'CC = @CC@\\nLDLIBS = @LIBS@\\n' >Makefile.in; cp $HELLO .
         autoconf; ./configure CC=oshcc; make hello",
    );
}

#[test]
fn cmake_builds_with_the_wrapper_and_with_the_package() {
    let project = "printf '%s\\n' 'cmake_minimum_required(VERSION 3.13)' 'project(hello C)' \
                   \"add_executable(hello $HELLO)\" >CMakeLists.txt";
    builds_hello(&format!("{project}; CC=oshcc cmake .; make"));
    builds_hello(&format!(
        "{project}; printf '%s\\n' 'find_package(farside 0.1 REQUIRED)' 'enable_testing()' \
         'target_link_libraries(hello farside::shmem)' \
         'add_test(NAME two COMMAND farside::oshrun -n 2 ./hello)' >>CMakeLists.txt
         cmake .; make; ctest --no-tests=error"
    ));
}

#[test]
fn pkg_config_and_the_link_names_build_a_program_that_runs() {
    let prefix = prefix().display();
    builds_hello(&format!(
        "cc $HELLO $(PKG_CONFIG_PATH={prefix}/lib/pkgconfig pkg-config --cflags --libs farside-shmem) -o hello"
    ));
    builds_hello(&format!(
        "cc $HELLO -I{prefix}/include -L{prefix}/lib -Wl,-rpath,{prefix}/lib -loshmem -o hello
         readelf -d hello | grep -F '[libshmem.so.1]'"
    ));
}
