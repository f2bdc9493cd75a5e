#!/usr/bin/env bash
# Builds target/files-agent_<version>_<arch>.deb, with completions, the man page and a systemd unit. Needs dpkg-dev.
# An argument names a binary to package in place of a fresh release build.
set -euo pipefail
binary=$(realpath -m "${1:-$(dirname "$0")/../target/release/files-agent}")
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || cargo build --locked --release

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export FILES_AGENT_HOME="$work/home"
usr="$work/package/usr"
put() { install -D -m 644 /dev/stdin "$usr/share/$1"; }

umask 022
install -D -m 755 "$binary" "$usr/bin/files-agent"
"$binary" completions bash | put bash-completion/completions/files-agent
"$binary" completions zsh | put zsh/vendor-completions/_files-agent
"$binary" completions fish | put fish/vendor_completions.d/files-agent.fish
"$binary" man | gzip -9n | put man/man1/files-agent.1.gz
put doc/files-agent/copyright <LICENSE
bash scripts/notices.sh | put doc/files-agent/NOTICES.txt
install -D -m 644 scripts/files-agent.service "$usr/lib/systemd/system/files-agent.service"
cp -r README.md docs "$usr/share/doc/files-agent/"

version=$("$binary" --version | cut -d' ' -f2)
architecture=$(dpkg --print-architecture)
mkdir "$work/debian" "$work/package/DEBIAN"
touch "$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps -O package/usr/bin/files-agent)
cat >"$work/package/DEBIAN/control" <<END
Package: files-agent
Version: $version
Architecture: $architecture
Maintainer: The files-agent authors
Section: utils
Priority: optional
Installed-Size: $(du -sk "$usr" | cut -f1)
Depends: ${libraries#shlibs:Depends=}
Recommends: ca-certificates, tesseract-ocr
Description: filing agent for a shared drive
 Finds the current drawing and files what lands in Incoming. It asks a person
 when the evidence is thin, never deletes, and can undo.
END
mkdir -p target
dpkg-deb --root-owner-group --build "$work/package" "target/files-agent_${version}_$architecture.deb"
