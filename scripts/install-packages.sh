#!/bin/sh
# Usage: install-packages.sh PACKAGE...
# Installs those of the Debian packages that are missing, with sudo when not root.
# A package that ends in ? is left out where the distribution has none of that name.
set -eu

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

is_installed() {
	[ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

is_offered() {
	apt-cache policy "$1" | grep -q 'Candidate: [0-9]'
}

missing=
for package; do
	is_installed "${package%\?}" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
	echo "This is not Debian or Ubuntu. Install what these packages hold, then leave out \`setup\`:$missing" >&2
	exit 1
fi
set -f
export LC_ALL=C
as_root apt-get update -qq
wanted=
for package in $missing; do
	if [ "$package" = "${package%\?}" ] || is_offered "${package%\?}"; then
		wanted="$wanted ${package%\?}"
	fi
done
[ -n "$wanted" ] || exit 0
echo "Installing$wanted"
# shellcheck disable=SC2086 # one word for each package
log=$(as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $wanted 2>&1) || {
	printf '%s\n' "$log" >&2
	exit 1
}
