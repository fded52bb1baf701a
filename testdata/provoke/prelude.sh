# shellcheck shell=bash
# What the RUN lines of the files in source/ and ir/ may use. Each command compiles that file, and
# leaves its remarks in remarks/.
set -exo pipefail
ulimit -t 30
PATH=$1:$PATH
source=$2
mkdir remarks
record() { mktemp remarks/XXXXXX.opt.yaml; }

# Some remarks are made only when they are asked for by name.
cc() {
  clang --target=x86_64-linux-gnu -w -gline-tables-only -foptimization-record-file="$(record)" \
    -Rpass-missed=inline -Rpass-analysis='stack-frame-layout|memsize' -Rpass=kernel-info "$@" -c "$source" -o out.o 2>&1 |
    sed -n "/error/p" >&2
}

ir() { cc -emit-llvm "$@"; }

# lto full|thin FLAGS
lto() {
  cc -fPIC -flto="$1" "${@:2}"
  ld.lld -shared out.o -o out.so -mllvm -pass-remarks=wholeprogramdevirt \
    -mllvm -enable-memprof-context-disambiguation -mllvm -supports-hot-cold-new --opt-remarks-filename "$(record)"
}

# device FLAGS compiles the OpenMP target regions for a GPU.
device() {
  ir -fopenmp --offload-arch=gfx90a --offload-device-only -nogpulib -nogpuinc "$@"
}

opt() { command opt -disable-output -pass-remarks-output="$(record)" "$@" "$source"; }
llc() { command llc -o out.s -pass-remarks-output="$(record)" "$@" "$source"; }
