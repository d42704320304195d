#!/bin/sh
# Installs those of these Debian packages that are missing: apt.sh PACKAGE...
set -eu

wanted=
for package; do
    case $package in
    # Debian's would conflict with a Node from elsewhere, and Ubuntu's browsers are snaps.
    npm) command -v npm >/dev/null || wanted="$wanted nodejs npm" ;;
    chromium) command -v chromium >/dev/null || ! grep -qsx ID=debian /etc/os-release || wanted="$wanted chromium" ;;
    firefox) command -v firefox >/dev/null || ! grep -qsx ID=debian /etc/os-release || wanted="$wanted firefox-esr" ;;
    *) wanted="$wanted $package" ;;
    esac
done

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    [ -z "$wanted" ] || echo "This needs what Debian calls:$wanted" >&2
    exit 0
fi

missing=
for package in $wanted; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root=
if [ "$(id -u)" -ne 0 ]; then
    if ! command -v sudo >/dev/null; then
        echo "Installing needs root, and there is no sudo. Ask for: apt-get install$missing" >&2
        exit 1
    fi
    as_root=sudo
fi
echo "Installing:$missing"
# One unreachable source must not stop the install, which fails by itself if it has to.
$as_root apt-get update -qq || true
# shellcheck disable=SC2086 # a list of words
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
