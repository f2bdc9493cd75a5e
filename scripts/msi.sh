#!/usr/bin/env bash
# Packs the files-agent.exe that is named as target/files-agent-<version>-x64.msi. Runs on Linux, and needs wixl and msitools.
set -euo pipefail
binary=$(realpath "${1:?Name the files-agent.exe to pack.}")
cd "$(dirname "$0")/.."
version=$(cargo pkgid | sed 's/.*[#@]//')
source="$PWD/scripts/files-agent.wxs"
msi="$PWD/target/files-agent-$version-x64.msi"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$binary" "$work/files-agent.exe"
cp LICENSE "$work/LICENSE.txt"
bash scripts/notices.sh "${2:-x86_64-pc-windows-gnu}" >"$work/NOTICES.txt"
mkdir -p target
cd "$work"
wixl --arch x64 --define "Version=$version" --output "$msi" "$source"

# wixl 0.101 has no Environment element. "=-*" sets the system's variable and takes our part out again, and "[~]" is the rest of it.
printf '%s\t%s\t%s\t%s\r\n' Environment Name Value Component_ s72 l255 L255 s72 >Environment.idt
printf 'Environment\tEnvironment\r\nOnPath\t=-*PATH\t[~];[INSTALLDIR]\tProgram\r\n' >>Environment.idt
msibuild "$msi" -i Environment.idt \
    -q "INSERT INTO InstallExecuteSequence (Action, Sequence) VALUES ('RemoveEnvironmentStrings', 3300)" \
    -q "INSERT INTO InstallExecuteSequence (Action, Sequence) VALUES ('WriteEnvironmentStrings', 5200)"
echo "$msi"
