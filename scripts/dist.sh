#!/usr/bin/env bash
# Writes a tarball and a .deb, with prebuilt plugins, to dist/ or the folder given.
set -euo pipefail
umask 022

out=$(realpath -m "${1:-$(dirname "$0")/../dist}")
cd "$(dirname "$0")/.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
prefix=$stage/root/usr
whyopt=$prefix/bin/whyopt

declare -a link_flags=(-s -w -E=github.com/whyopt/whyopt/internal/toolchain/startup.Entry)
if tag=$(git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null); then
  link_flags+=(-X "github.com/whyopt/whyopt/internal/ui/cli.release=${tag#v}")
fi
CGO_ENABLED=0 go build -trimpath -ldflags "${link_flags[*]}" -o "$whyopt" ./cmd/whyopt
version=$("$whyopt" --version | awk '{print $NF}')
arch=$(go env GOARCH)

# The command looks for ../lib/whyopt/FOLDER/whyopt.so, where FOLDER is named as in its cache.
read -ra versions <plugin/versions
for llvm in "${versions[@]}"; do
  if ! plugin=$("$whyopt" plugin-path "$llvm"); then
    echo "The packages have no plugin for LLVM $llvm; whyopt will build it where it is needed" >&2
    continue
  fi
  install -Dsm644 "$plugin" "$prefix/lib/whyopt/$(basename "$(dirname "$plugin")")/whyopt.so"
done

"$whyopt" completion bash | install -Dm644 /dev/stdin "$prefix/share/bash-completion/completions/whyopt"
"$whyopt" completion zsh | install -Dm644 /dev/stdin "$prefix/share/zsh/vendor-completions/_whyopt"
"$whyopt" completion fish | install -Dm644 /dev/stdin "$prefix/share/fish/vendor_completions.d/whyopt.fish"
mkdir -p "$prefix/share/doc/whyopt"
for item in README.md LICENSE docs examples; do
  [[ ! -e $item ]] || cp -r "$item" "$prefix/share/doc/whyopt"
done

mkdir -p "$out" "$stage/root/DEBIAN"
name=whyopt-$version-linux-$arch
tar --sort=name --owner=0 --group=0 --transform "s,^usr,$name," -C "$stage/root" -czf "$out/$name.tar.gz" usr

# In a Debian version, ~ sorts before the release.
deb_version=${version/-dev/\~dev}
cat >"$stage/root/DEBIAN/control" <<EOF
Package: whyopt
Version: $deb_version
Architecture: $arch
Maintainer: whyopt <whyopt@localhost>
Section: devel
Priority: optional
Installed-Size: $(du -sk "$prefix" | cut -f1)
Depends: libc6 (>= $(getconf GNU_LIBC_VERSION | cut -d' ' -f2)), libstdc++6
Recommends: clang-22 | clang-21 | clang-20 | clang-19 | clang-18 | gcc
Suggests: lld-22 | lld-21 | lld-20 | lld-19 | lld-18
Description: explain what the optimizer did to a program's hottest code
 whyopt carries compiler remarks into the binary, joins them to a profile,
 names the cause of each hotspot and tests the fix.
EOF
deb=$out/whyopt_${deb_version}_$arch.deb
dpkg-deb --root-owner-group -Zgzip --build "$stage/root" "$deb" >/dev/null
printf '%s\n' "$out/$name.tar.gz" "$deb"
