# Links C and C++ programs in every mode with the compilers PREFIXgcc and PREFIXg++, and runs them.
# usage: programs.sh PREFIX 'OPTIONS FOR EACH TLS DIALECT' [EMULATOR...]
set -eu
inputs=$(dirname "$0") prefix=$1 dialects=$2
shift 2
mkdir -p bin
ln -sf "$(command -v ld)" bin/ld
cc() { "${prefix}gcc" -Bbin -O1 -g -pthread "$@"; }
cxx() { "${prefix}g++" -Bbin -O1 -g -pthread "$@"; }
emulator=("$@")
check() { LD_LIBRARY_PATH=. "${emulator[@]}" "./$1" || { echo "$1 failed with status $?" && exit 1; }; }
cc -Wl,--version 2>&1 | grep elfwright >/dev/null

for dialect in $dialects; do
  options=${dialect//,/ }
  cc -c -fPIC $options -ffunction-sections -fdata-sections -gz "$inputs/library.c" "$inputs/main.c"
  cc -shared library.o -Wl,--version-script="$inputs/library.map" -o libshared.so
  cc -shared library.o -Wl,-Bsymbolic,-z,now,--hash-style=sysv -o plugin.so
  cc main.o -Wl,--wrap=answer -L. -lshared -o dynamic
  check dynamic
  cc main.o -Wl,--wrap=answer,--gc-sections,-z,pack-relative-relocs library.o -o pie
  check pie
  cc main.o -Wl,--wrap=answer,--gc-sections library.o -static -o static
  check static
done
cc -fno-pie -no-pie "$inputs/main.c" -Wl,--wrap=answer -L. -lshared -o fixed
check fixed
cc -r -nostdlib main.o library.o -Wl,--wrap=answer,--gc-sections,-u,main -o both.o
cc both.o -o relinked
check relinked
if [[ $(cc -print-file-name=rcrt1.o) == /* ]]; then
  cc main.o -Wl,--wrap=answer library.o -static-pie -o static-pie
  check static-pie
fi

cxx -c -fPIC -ffunction-sections "$inputs/thrower.cpp" "$inputs/catcher.cpp"
cxx -shared thrower.o -o libthrower.so
cxx catcher.o -L. -lthrower -o exceptions
check exceptions
cxx catcher.o thrower.o -static -Wl,--gc-sections -o static-exceptions
check static-exceptions
