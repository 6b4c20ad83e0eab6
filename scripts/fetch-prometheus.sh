#!/bin/sh
# Usage: fetch-prometheus.sh CACHE
# Prints the folder that holds Debian's Prometheus, promtool and node_exporter. They are unpacked into the cache and not
# installed, so that no service is started or enabled.
set -eu

tools=$1/prometheus
if [ ! -d "$tools" ]; then
	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	(cd "$work" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download prometheus prometheus-node-exporter) >&2
	# Later releases have promtool in a package of its own.
	(cd "$work" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download promtool) >/dev/null 2>&1 || true
	for package in "$work"/*.deb; do dpkg-deb -x "$package" "$tools.$$"; done
	mv "$tools.$$" "$tools"
fi
echo "$tools/usr/bin"
