# What every installation must be able to do, wherever it has been moved to.

source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

consumer=$root/tests/install/consumer.c

# documented LANGUAGE: that block of docs/install.md, so that what users copy is what is tested.
documented() {
    awk -v fence="\`\`\`$1" '/^```/ { inside = $0 == fence; next } inside' "$root/docs/install.md"
}

# install_and_move BUILD TREE
install_and_move() {
    meson install -C "$1" --no-rebuild --quiet --destdir "$scratch/before the move"
    mv "$scratch/before the move" "$2"
}

check_version() {
    [[ $("$@") == *"$version" ]] || die "$1 did not run with version $version"
}

check_pkg_config() {
    local libdir shared static cpc dialect compiler
    PKG_CONFIG_LIBDIR=$(dirname "$(find_installed "$1" hwcount.pc)")
    export PKG_CONFIG_LIBDIR
    unset PKG_CONFIG_PATH
    libdir=$(realpath -m "$(pkg-config --variable libdir hwcount)")
    [[ $libdir == "$(realpath "$1")"/* ]] || die "hwcount.pc points to $libdir, outside $1"
    check_version pkg-config --modversion hwcount

    read -ra shared <<<"$(pkg-config --cflags --libs hwcount) -Wl,-rpath,$libdir"
    read -ra static <<<"$(pkg-config --cflags --libs --static hwcount) -static -Wl,--fatal-warnings"
    for dialect in 'cc -x c -std=c99' 'cc -x c -std=c11' 'c++ -x c++ -std=c++11'; do
        read -ra compiler <<<"$dialect -Wall -Wextra -pedantic -Werror -o consumer"
        "${compiler[@]}" "$consumer" -x none "${shared[@]}"
        check_version ./consumer
        "${compiler[@]}" "$consumer" -x none "${static[@]}"
        check_version ./consumer
    done

    read -ra cpc <<<"$(pkg-config --cflags --libs libcpc) -Wl,-rpath,$libdir"
    cc -Wall -Wextra -Werror "$root/examples/solaris.c" -o solaris "${cpc[@]}"
    check_solaris ./solaris
}

check_solaris() {
    [[ $("$1" nonsense 2>&1) == *'cpc_set_add_request: cannot count nonsense'* ]] ||
        die "a program for libcpc does not run"
}

check_cmake() {
    mkdir project
    cp "$consumer" project/app.c
    cp "$root/examples/solaris.c" project
    cat >project/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.13)
project(app C)
$(documented cmake)
add_executable(alone app.c)
target_link_libraries(alone hwcount::static)
add_executable(solaris solaris.c)
target_link_libraries(solaris hwcount::cpc)
find_package(hwcount 99 QUIET)
if(hwcount_FOUND)
  message(FATAL_ERROR "any version will do")
endif()
END
    cmake -S project -B project/build -G Ninja "-DCMAKE_PREFIX_PATH=$1"
    cmake --build project/build
    check_version project/build/app
    check_version project/build/alone
    check_solaris project/build/solaris
}

check_profiler() {
    local command=$1
    cc -g -O1 -DHWCOUNT_DISABLE "-I$root/include" "$root/tests/cli/app.c" -o app
    ROUNDS=20 "$command" record -e cpu-clock -F 5000 -o app.data -- ./app
    [[ $("$command" report -i app.data) == *solve* ]] || die "the profile lacks the hot function"
}

# Through a link, as from ~/bin.
check_command() {
    ln -s "$1/bin/hwcount" linked
    check_version ./linked --version
    [[ $(readelf --dynamic "$1"/bin/*) != *@(RPATH|RUNPATH)* ]] || die "a program has a library path"
    [[ $(./linked list --chip amd-k8) == *DC_miss* ]] || die "the command lacks its data"
    [[ $(./linked stat -- true 2>&1) == *elapsed* ]] || die "stat does not run"
    find_installed "$1/share" _hwcount

    local subcommand subcommands
    subcommands=$(./linked --complete '' | sed 1d | cut -f1)
    for subcommand in $subcommands; do
        ./linked "$subcommand" --help >/dev/null || die "$subcommand does not find its helper"
        find_installed "$1/share" "hwcount-$subcommand.1*"
    done

    if ! ./linked stat -e task-clock -- true 2>/dev/null; then
        say "this user may count nothing, so nothing is recorded"
    elif [[ $subcommands == *record* && $subcommands == *report* ]]; then
        check_profiler "$PWD/linked"
    fi
}

# check_installation TREE
check_installation() {
    local prefix
    prefix=$(realpath "$(dirname "$(find_installed "$1" hwcount.h)")/..")
    find_installed "$prefix/share" 'hwcount_open.3*'
    find_installed "$prefix/share" LICENSE
    check_pkg_config "$prefix"
    check_cmake "$prefix"
    check_command "$prefix"
}

# make_packages KIND: into the folder `packages`.
make_packages() {
    git -C "$root" ls-files --error-unmatch meson.build &>/dev/null || skip "this is no git checkout"
    HWCOUNT_BUILDS=$scratch "$root/dev" package "$1"
}

require pkg-config cc c++ cmake
[[ -e $build/cli/hwcount ]] || skip "the command was not built"
version=$("$build/cli/hwcount" --version | cut -d' ' -f2)
